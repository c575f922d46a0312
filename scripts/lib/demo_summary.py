"""Prints the pion's effective mass and the residual mass from a result file of jobs/demo.toml."""
import math
import sys

import h5py


def folded(correlator: list[float]) -> list[float]:
    """The mean of C(t) and C(T - t)."""
    return [(value + correlator[-t]) / 2 for t, value in enumerate(correlator)]


def effective_mass(correlator: list[float], t: int) -> float:
    """The m for which C is cosh(m (t - T/2)) on three neighbouring slices."""
    ratio = (correlator[t - 1] + correlator[t + 1]) / (2 * correlator[t])
    return math.acosh(ratio) if ratio >= 1 else math.nan


def main(path: str) -> None:
    with h5py.File(path, "r") as results:
        pion = folded(results["pion/correlator"][:, 0, 0, :].real.mean(axis=0).tolist())
        pp = folded(results["mres/pp"][()].mean(axis=0).tolist())
        pj5q = folded(results["mres/pj5q"][()].mean(axis=0).tolist())
    middle = len(pion) // 2
    print("\n  t  pion correlator  effective mass  residual mass")
    for t in range(1, middle + 1):
        print(f"{t:3} {pion[t]:16.6e} {effective_mass(pion, t):15.4f} {pj5q[t] / pp[t]:14.3e}")
    print("\nMasses are in lattice units, from one small configuration.")
    print(f"The results are in {path}")


if __name__ == "__main__":
    main(sys.argv[1])

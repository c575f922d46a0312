"""What the examples share: their command line, their correlators and their output."""
import argparse
import sys
from typing import Any

import numpy as np

import modqcd

ENSEMBLE = "ensemble"  # pyerrors takes observables with the same name to be correlated


def explain(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    """Results that lack what a script needs get one line, and not a traceback."""
    if isinstance(error, (modqcd.ResultsError, KeyError, OSError)):
        print("error:", error.args[0] if kind is KeyError else error, file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)


sys.excepthook = explain


def command_line(description: str | None, with_plateau: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", help="a job's output directory, or its collected file")
    if with_plateau:
        parser.add_argument("first", type=int, help="the first time slice of the plateau")
        parser.add_argument("last", type=int, help="its last time slice")
    return parser


def folded(results: modqcd.Results, path: str, **channel: Any) -> Any:
    """One channel of a two-point function at rest, as a correlator of pyerrors."""
    array = results.labelled(path).select(**channel)
    if "momentum" in array.axes:
        array = array.select(momentum=(0, 0, 0))
    return array.mean_over_sources().fold().real.to_pyerrors(ENSEMBLE)


def source_points(results: modqcd.Results, path: str) -> float:
    """A meson with local operators at both ends is that of one point, times this number."""
    attributes = results.labelled(path).attributes
    if attributes.get("sink") != "point" or "source_points" not in attributes:
        sys.exit(f"error: {path} needs a point sink and a source of the type point or z2_wall, "
                 "both without smearing")
    return float(attributes["source_points"])


def plateau(options: argparse.Namespace, latest: int) -> range:
    if not 1 <= options.first <= options.last <= latest:
        sys.exit(f"error: the plateau must lie between the slices 1 and {latest}")
    return range(options.first, options.last + 1)


def cosh_mass(c: Any, times: range) -> Any:
    """The mean of the effective mass over these slices."""
    return np.mean([np.arccosh((c[t - 1] + c[t + 1]) / (2 * c[t])) for t in times])


def show(name: str, observable: Any) -> None:
    observable.gamma_method()
    print(f"{name:<12} {observable.value:.8g} +- {observable.dvalue:.2g}")

"""Unusual lattices, actions and process grids, against a solver written in NumPy."""
import json
from dataclasses import dataclass

import numpy as np
from dense_lattice import GAMMAS, Array, dagger, near_identity
from harness import ProgramTest, read_datasets
from plain_formats import read_hdf5

MOMENTA = [[0, 0, 0], [1, 0, 0], [0, -1, 0], [1, 2, 3]]
UPPER = np.array([1, 1, 0, 0])  # P+
LOWER = 1 - UPPER


@dataclass
class Case:
    """Fields are [slice, t, z, y, x, colour, spin], so direction μ is axis 4 - μ."""
    extents: tuple[int, ...]
    grid: tuple[int, ...]
    ls: int
    mass: float
    m5: float = 1.8
    b: float = 1
    c: float = 0
    boundary: tuple[int, ...] = (1, 1, 1, -1)

    def __post_init__(self) -> None:
        self.links = near_identity(1, (*self.extents[::-1], 4), 0.3)
        self.origin = [extent - 1 for extent in self.extents]
        self.signed_links = self.links.copy()
        for mu, sign in enumerate(self.boundary):
            np.moveaxis(self.signed_links, 3 - mu, 0)[-1, ..., mu, :, :] *= sign

    def wilson(self, psi: Array, sign: int = 1) -> Array:
        """Dw, or with sign -1 its adjoint."""
        result = (4 - self.m5) * psi
        for mu, letter in enumerate("xyzt"):
            link, gamma = self.signed_links[..., mu, :, :], sign * GAMMAS[letter].T
            result -= link @ np.roll(psi, -1, 4 - mu) @ (np.eye(4) - gamma) / 2
            result -= np.roll(dagger(link) @ psi, 1, 4 - mu) @ (np.eye(4) + gamma) / 2
        return result

    def shift(self, psi: Array, sign: int = 1) -> Array:
        """S, or with sign -1 its adjoint."""
        below = np.concatenate([-self.mass * psi[-1:], psi[:-1]])
        above = np.concatenate([psi[1:], -self.mass * psi[:1]])
        return UPPER * below + LOWER * above if sign == 1 else UPPER * above + LOWER * below

    def quark(self, source: Array) -> Array:
        """The 4D field that this [colour, spin] at the origin gives."""
        b, c = self.b, self.c

        def operator(psi: Array) -> Array:
            shifted = self.shift(psi)
            return self.wilson(b * psi + c * shifted) + psi - shifted

        def adjoint(psi: Array) -> Array:
            hopped = self.wilson(psi, -1)
            return b * hopped + psi + self.shift(c * hopped - psi, -1)

        walls = np.zeros((self.ls, *self.extents[::-1], 3, 4), complex)
        for place, projector in ((0, UPPER), (-1, LOWER)):
            walls[(place, *self.origin[::-1])] = projector * source
        psi, residual = 0 * walls, walls - c * self.wilson(walls)
        direction = gradient = adjoint(residual)
        for _ in range(1000):
            if np.linalg.norm(residual) < 1e-9:
                return LOWER * psi[0] + UPPER * psi[-1]
            image, norm = operator(direction), np.vdot(gradient, gradient)
            step = norm / np.vdot(image, image)
            psi, residual = psi + step * direction, residual - step * image
            gradient = adjoint(residual)
            direction = gradient + np.vdot(gradient, gradient) / norm * direction
        raise AssertionError("the reference solver does not converge")

    def pion(self, propagator: Array, momentum: list[int]) -> Array:
        density = np.roll((abs(propagator) ** 2).sum((4, 5, 6, 7)), 1, (0, 1, 2, 3))
        waves = np.fft.fftn(density, axes=(1, 2, 3))
        x, y, z = np.mod(momentum, self.extents[:3])
        return waves[:, z, y, x]

    def job(self) -> str:
        keys = ("ls", "mass", "m5", "b", "c", "boundary")
        return "".join(f"quark.q.{key} = {json.dumps(getattr(self, key))}\n" for key in keys) + f"""
            gauge = {{ files = ["links"], lattice = {list(self.extents)} }}
            solver.tolerance = 1e-10
            source.s = {{ type = "point", positions = [{self.origin}] }}
            measure.keep = {{ type = "store", source = "s", quark = "q", file = "q.h5" }}
            measure.ward = {{ type = "ward", source = "s", quark = "q" }}
            output.directory = "results"
            [measure.pion]
            type = "meson"
            source = "s"
            quarks = ["q", "q"]
            momenta = {MOMENTA}
            """

    def gauge_file(self) -> bytes:
        lines = "".join(f"DIMENSION_{mu + 1} = {n}\n" for mu, n in enumerate(self.extents))
        return (f"BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE_3x3\nFLOATING_POINT = IEEE64BIG\n{lines}"
                "END_HEADER\n").encode() + bytes(self.links.astype(">c16").tobytes())


class ParametersTest(ProgramTest):
    def check(self, case: Case) -> None:
        (self.directory / "links").write_bytes(case.gauge_file())
        self.write_job(case.job())
        solvers = (int(np.prod(case.grid)), "-modcolor 1 -geom " + " ".join(map(str, case.grid)))
        self.assert_done(self.run_job(groups=[(1, "-modcolor 0"), solvers]))
        found = read_datasets(self.results / "links.h5")

        # One mixture of the twelve columns checks them all.
        propagator = read_hdf5(self.directory / "q.h5").reshape(*case.extents[::-1], 4, 4, 3, 3)
        source = np.exp(1j * np.arange(12)).reshape(3, 4)
        self.assert_close(np.einsum("...abij,jb->...ia", propagator, source).ravel(),
                          case.quark(source).ravel(), 1e-7)
        self.assert_close(found["pion/correlator"].ravel(),
                          np.ravel([case.pion(propagator, p) for p in MOMENTA]), 1e-12)

        pp, pj5q, pa0 = (found[f"ward/{name}"][0] for name in ("pp", "pj5q", "pa0"))
        self.assert_close(pp, case.pion(propagator, MOMENTA[0]), 1e-12)
        self.assert_close(np.diff(pa0), 2 * (case.mass * pp + pj5q)[1:], 1e-6)
        self.assert_close((case.mass * pp + pj5q).sum(),
                          np.einsum("aaii", propagator[-1, -1, -1, -1]).real, 1e-7)


class Short(ParametersTest):
    def test_a_mass_above_one_and_an_extent_of_ten(self) -> None:
        self.check(Case((10, 4, 2, 2), (1, 2, 1, 1), 2, 3, 1.0, 2, 1, (-1, -1, 1, 1)))

    def test_three_ranks_along_x(self) -> None:
        self.check(Case((6, 2, 2, 2), (3, 1, 1, 1), 6, 0.6, 1.4, 1.25, 0.25, (-1, 1, -1, -1)))


class Long(ParametersTest):
    def test_ls_14_and_five_ranks_along_z(self) -> None:
        self.check(Case((2, 2, 10, 2), (1, 1, 5, 1), 14, 0.3, boundary=(1, -1, -1, 1)))

    def test_local_extents_of_six_and_two(self) -> None:
        self.check(Case((2, 4, 2, 12), (1, 2, 1, 2), 6, 1, b=1.5, c=0.5))

    def test_a_negative_mass_and_a_negative_c(self) -> None:
        self.check(Case((4, 2, 4, 2), (2, 1, 2, 1), 4, -0.05, 0.9, 1.2, -0.2))

    def test_ls_10_and_three_ranks_along_t(self) -> None:
        self.check(Case((2, 2, 2, 6), (1, 1, 1, 3), 10, 1.5, 1.2))

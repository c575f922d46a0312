"""Quarks on smeared links, against the formulas of docs/conventions.md in NumPy."""
from collections.abc import Callable

import dense_lattice as dense
import numpy as np
from dense_lattice import VOLUME, Array, ahead, dagger
from tiny_lattice import LINKS, ORIGIN, SPLIT_GROUPS, TWIST, TinyLattice, by_site

PION = 'measure.pion = {type = "meson", source = "point", quarks = ["light", "light"]}\n'
APE = '{type = "ape", factor = 2.5, steps = 2}'
HYP = '{type = "hyp", alpha1 = 0.7, alpha2 = 0.5, alpha3 = 0.4, steps = 2}'


def projected(target: Array) -> Array:
    """The SU(3) matrix with the largest Re tr W target†. Between the singular vectors it has
    phases for which σ sin φ is the same, and which bring its determinant to 1."""
    left, sigma, right = np.linalg.svd(target)
    total = -np.angle(np.linalg.det(left @ right))[:, None]
    common = np.zeros_like(total)
    for _ in range(20):
        phases = np.arcsin(common / sigma)
        slope = (1 / (sigma * np.cos(phases))).sum(1, keepdims=True)
        common += (total - phases.sum(1, keepdims=True)) / slope
    return left * np.exp(1j * phases)[:, None] @ right


def staples(along: Array, across: Array, mu: int, nu: int) -> Array:
    behind = np.argsort(ahead(nu))
    return (across @ along[ahead(nu)] @ dagger(across[ahead(mu)]) +
            (dagger(across) @ along @ across[ahead(mu)])[behind])


def ape(links: Array, factor: float) -> Array:
    return np.stack([projected(factor * links[:, mu] +
                               sum(staples(links[:, mu], links[:, nu], mu, nu)
                                   for nu in range(4) if nu != mu)) for mu in range(4)], 1)


def hyp(links: Array, alphas: list[float]) -> Array:
    def fat(mu: int, without: set[int]) -> Array:
        others = set(range(4)) - without - {mu}
        if not others:
            return links[:, mu]
        alpha = alphas[len(without)]
        return projected((1 - alpha) * links[:, mu] + alpha / (2 * len(others)) * sum(
            staples(fat(mu, without | {nu}), fat(nu, without | {mu}), mu, nu) for nu in others))

    return np.stack([fat(mu, set()) for mu in range(4)], 1)


def pion(links: Array) -> Array:
    first = 12 * dense.site(ORIGIN)
    propagator = by_site(dense.all_to_all(links, 0.3, 1.4, TWIST)[:, first:first + 12])
    return dense.slice_sums((abs(propagator)**2).sum((1, 2)), ORIGIN[3])


class SmearedLinks(TinyLattice):
    def check_two_steps(self, table: str, step: Callable[[Array], Array]) -> None:
        """The job gets the links in another gauge, which must not change a pion."""
        rotation = dense.near_identity(2, (VOLUME,), 10)
        dense.write_nersc(self.directory / "ensemble/tiny", dense.rotated(LINKS, rotation))
        found = self.measure(PION, f"quark.light.links={table}", groups=[(4, "-geom 2 1 1 2")])
        self.assert_equal(found["pion/correlator"][0, 0, 0], pion(step(step(LINKS))))

    def test_ape(self) -> None:
        self.check_two_steps(APE, lambda links: ape(links, 2.5))

    def test_hyp(self) -> None:
        self.check_two_steps(HYP, lambda links: hyp(links, [0.7, 0.5, 0.4]))

    def test_low_modes_and_currents_use_the_same_links(self) -> None:
        tables = PION + ('measure.ward = {type = "ward", source = "point", quark = "light"}\n'
                         'measure.vector = {type = "conserved_vector", source = "point", '
                         'quark = "light"}\n')
        modes = 'quark.light.low_modes={count = 4, held_by = "contract"}'
        found = self.measure(tables, modes, 'quark.light.links={type = "hyp"}', groups=SPLIT_GROUPS)
        dense.write_nersc(self.directory / "ensemble/tiny", hyp(LINKS, [0.75, 0.6, 0.3]))
        wanted = self.measure(tables, modes)
        for path in ["pion/correlator", "ward/pa0", "vector/correlator"]:
            self.assert_equal(found[path], wanted[path], path)
        path = "gauge/low_modes/light/eigenvalues"
        self.assert_close(found[path], wanted[path], 1e-5)

    def test_quarks_with_the_same_links_share_them(self) -> None:
        kaon = PION.replace('"light"]', '"strange"]')
        for steps, count in [(2, 1), (3, 2)]:
            self.measure(kaon, f"quark.light.links={APE}", f"quark.strange.links={APE}",
                         "quark.strange.links.spatial=false", f"quark.strange.links.steps={steps}")
            timeline = (self.results / ".modqcd/timeline/1.jsonl").read_text(encoding="utf-8")
            self.assertEqual(timeline.count("smeared links/"), count)

    def test_other_links_do_not_resume_a_directory(self) -> None:
        self.measure(PION, f"quark.light.links={HYP}")
        for links, status in [(HYP, 0), (HYP.replace("0.4", "0.3"), 2)]:
            again = self.run_job(f"output.directory={self.results}", f"quark.light.links={links}")
            self.assertEqual(again.status, status, again.errors)

    def test_refusals(self) -> None:
        self.assert_refused(PION, {f"quark.light.links={table}": words for table, words in [
            ('{type = "hex"}', "stout"),
            ('{type = "hyp", alpha2 = 1.2}', "alpha2 must lie between 0 and 1"),
            ('{type = "stout", factor = 1, steps = 1}', "factor"),
            ('{type = "flow", step = 0.04, time = 0.1}', "multiple of the step"),
            ('{type = "flow", step = 0.2, time = 0.2}', "unstable")]})

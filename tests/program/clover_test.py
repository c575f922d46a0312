"""Wilson and clover quarks in jobs, against the formulas of docs/clover.md in NumPy."""
import itertools
import json
from collections.abc import Sequence

import dense_lattice as dense
import numpy as np
from all_to_all_test import FEW_PAIRS, loop_table, loops, meson_table, mesons
from dense_lattice import EXTENTS, GAMMAS, SITES, TIMES, VOLUME, Array, ahead, dagger, hop
from harness import ALONE, launch
from tiny_lattice import LINKS, ORIGIN, SPLIT_GROUPS, TWIST, TinyLattice

CLOVER = f'quark.light={{action = "clover", mass = 0.3, csw = 1.2, twist = {TWIST}}}'
MESON = meson_table("meson", "meson", "light light", FEW_PAIRS, source="point")


def leaves(links: Array, mu: int, nu: int) -> Array:
    total = np.zeros((VOLUME, 3, 3), complex)
    sides = [(mu, True), (nu, True), (mu, False), (nu, False)]
    for first in range(4):
        leaf, at = np.eye(3), np.arange(VOLUME)
        for direction, is_forward in sides[first:] + sides[:first]:
            if is_forward:
                leaf, at = leaf @ links[at, direction], ahead(direction)[at]
            else:
                at = np.argsort(ahead(direction))[at]
                leaf = leaf @ dagger(links[at, direction])
        total += leaf
    return total


def operator(mass: float, csw: Sequence[float], xi_0: float = 1, nu: float = 1) -> Array:
    links = LINKS * np.exp(2j * np.pi * np.divide(TWIST, EXTENTS))[:, None, None]
    links[SITES[:, 3] == TIMES - 1, 3] *= -1
    gammas = [GAMMAS[letter] for letter in "xyzt"]
    d = (mass + 1 + 3 * nu / xi_0) * np.eye(12 * VOLUME, dtype=complex)
    for mu, gamma in enumerate(gammas):
        d -= (1 if mu == 3 else nu / xi_0) / 2 * (hop(links, mu, np.eye(4) - gamma) +
                                                  dagger(hop(links, mu, np.eye(4) + gamma)))
    for first, second in itertools.combinations(range(4), 2):
        factor = csw[1] if second == 3 else csw[0] / xi_0
        for x, q in enumerate(leaves(links, first, second)):
            d[12 * x:12 * x + 12, 12 * x:12 * x + 12] -= factor / 16 * np.kron(
                gammas[first] @ gammas[second], q - dagger(q))
    return d


class Clover(TinyLattice):
    def assert_meson(self, found: dict[str, Array], d: Array) -> None:
        propagator = np.linalg.inv(d)
        self.assert_equal(found["meson/correlator"][0],
                          mesons(propagator, propagator, FEW_PAIRS)[dense.site(ORIGIN)])

    def test_anisotropy_on_split_groups(self) -> None:
        found = self.measure(MESON, CLOVER, "quark.light.csw=[1.5, 0.9]",
                             "quark.light.anisotropy={xi_0 = 2.4, nu = 1.1}", groups=SPLIT_GROUPS)
        self.assert_meson(found, operator(0.3, [1.5, 0.9], 2.4, 1.1))

    def test_wilson_by_kappa_with_each_method(self) -> None:
        wilson = f'quark.light={{action = "wilson", kappa = 0.12, twist = {TWIST}}}'
        iterations = {}
        for method in ["bicgstab", "cg", "block"]:
            found = self.measure(MESON, wilson, f"quark.light.solver.method={method}")
            self.assert_meson(found, operator(1 / 0.24 - 4, [0, 0]))
            iterations[method] = found["solves/iterations"].max()
        self.assertLess(iterations["bicgstab"], iterations["cg"])

    def test_low_modes_deflate_and_give_their_part_of_the_propagator(self) -> None:
        found = self.measure(MESON + loop_table("loop", "all_to_all_loop", block=12), CLOVER,
                             "quark.light.low_modes={count = 14, tolerance = 1e-7}")
        d = operator(0.3, [1.2, 1.2])
        self.assert_meson(found, d)

        odd = np.repeat(SITES.sum(1) % 2 == 1, 12)
        even_inverse, odd_inverse = (np.linalg.inv(d[part][:, part]) for part in [~odd, odd])
        to_odd, to_even = d[odd][:, ~odd] @ even_inverse, even_inverse @ d[~odd][:, odd]
        one = np.eye(len(d))
        left, values, right = np.linalg.svd(one[odd][:, odd] -
                                            d[odd][:, ~odd] @ to_even @ odd_inverse)
        low = ((one[:, odd] - one[:, ~odd] @ to_even) @ odd_inverse @ dagger(right[-14:]) /
               values[-14:] @ dagger(left[:, -14:]) @ (one[odd] - to_odd @ one[~odd]))
        self.assert_close(found["loop/correlator"][0].ravel(), loops(low).ravel(), 1e-4)

    def test_each_slip_is_named(self) -> None:
        quark = 'quark.c = {action = "clover", mass = 0.3, csw = 1}\n'
        self.assert_refused(quark + MESON.replace("light", "c"), {
            "quark.c.ls=2": "has no fifth dimension",
            "quark.c.kappa=0.1": "decides the mass",
            "quark.c.action=wilson": 'csw needs action = "clover"',
            "quark.c.anisotropy={xi_0 = 0}": "xi_0",
            'quark.c={action = "wilson", mass = -4}': "singular",
            "quark.c={mass = 0.3, csw = 1}": 'needs action = "clover"',
            'quark.c={stands_in_for = "c", ls = 2}': "its own action",
            "quark.c.solver.method=multigrid": "domain-wall",
            'measure.meson={type = "ward", source = "point", quark = "c"}': "fifth dimension",
            'measure.meson={type = "conserved_vector", source = "point", quark = "c"}':
                "fifth dimension"})
        self.assert_refused(quark + MESON, {
            'quark.light={stands_in_for = "c", ls = 2}': "no fifth dimension",
            "quark.light.solver.method=bicgstab": "Wilson"})

    def test_the_benchmark_checks_its_result(self) -> None:
        outcome = launch(["bench", "dirac", "--action", "clover", "--lattice", "4", "4", "4", "4",
                          "--json"], ALONE, self.directory, 120)
        self.assert_done(outcome)
        figures = json.loads(outcome.output)
        self.assertEqual((figures["action"], figures["ls"]), ("clover", 1))
        self.assertLess(figures["relative_error"], 3e-6)

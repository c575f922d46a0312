"""Sources and measurements, against dense matrices and exact identities on a tiny lattice."""
from collections.abc import Sequence

import dense_lattice as dense
import numpy as np
from dense_lattice import SITES, VOLUME, Array, dagger, gamma, slice_sums, wave
from harness import read_datasets
from tiny_lattice import (JOB, LINKS, ORIGIN, SINGLE_RANKS, SMEAR, SPLIT_GROUPS, TinyLattice,
                          by_site, light, source)


def point() -> Array:
    return source(np.eye(VOLUME)[dense.site(ORIGIN)])


def meson(first: Array, second: Array, sink: str, at_source: str) -> Array:
    g5 = gamma("g5")
    return np.einsum("xii->x", gamma(sink) @ first @ gamma(at_source) @ g5 @ dagger(second) @ g5)


class Walls(TinyLattice):
    def test_momentum_walls_and_wall_sinks(self) -> None:
        found = self.measure("""
            source.rest = {type = "wall", times = "point", gauge_fix = "none"}
            source.moving = {type = "wall", times = [3], gauge_fix = "none", momentum = [1, 0, 1]}
            [measure.local]
            type = "meson"
            source = ["moving", "rest"]
            quarks = ["light", "light"]
            momenta = [[1, 0, 1], [-1, 0, 0]]
            [measure.walls]
            type = "meson"
            source = ["moving", "rest"]
            quarks = ["light", "light"]
            gammas = [["g5", "g5"], ["gt", "gx"]]
            momenta = [[1, 0, 1], [-1, 0, 0]]
            sink = "wall"
            gauge_fix = "none"
            """, groups=SPLIT_GROUPS)
        corner = [0, 0, 0, 3]
        on_wall = SITES[:, 3] == 3
        moving = by_site(light() @ source(on_wall * wave([1, 0, 1], corner)))
        rest = by_site(light() @ source(on_wall))
        phases = [wave(p, corner).conj() for p in found["local/momenta"]]
        self.assertEqual(found["local/positions"].tolist(), [corner])
        self.assert_equal(found["local/correlator"][0, 0],
                          [slice_sums(f * meson(moving, rest, "g5", "g5"), 3) for f in phases])
        self.assert_equal(found["walls/correlator"][0], [
            [meson(slice_sums(f[:, None, None] * moving, 3), slice_sums(rest, 3), *pair)
             for f in phases] for pair in found["walls/gammas"]])

    def test_correlators_are_gauge_invariant(self) -> None:
        rotation = dense.near_identity(2, (VOLUME,), 0.2)
        dense.write_nersc(self.directory / "ensemble/tiny2", dense.rotated(LINKS, rotation))
        wall = 'gauge_fix = "coulomb", gauge_fix_tolerance = 1e-22'
        pion = 'type = "meson", quarks = ["light", "light"]'
        strange = 'quarks = ["strange"]'
        nucleon_line = ('baryon = "nucleon", quarks = ["light", "light"], flavour = "u", '
                        f"separation = 2, sink_smear = {SMEAR}")
        found = self.measure(f"""
            source.wall = {{type = "wall", times = [1], {wall}}}
            source.loose = {{type = "wall", times = [1], gauge_fix = "none"}}
            measure.local = {{{pion}, source = "wall"}}
            measure.walls = {{{pion}, source = "wall", sink = "wall", {wall}}}
            source.open = {{type = "sequential", source = "point", {nucleon_line}}}
            measure.current = {{type = "three_point", source = "open", quark = "light"}}
            measure.loop = {{type = "loop", source = "point", quark = "light"}}
            measure.omega = {{type = "baryon", baryon = "omega", source = "point", {strange}}}
            measure.unfixed = {{{pion}, source = "loose"}}
            measure.plain = {{{pion}, source = "point", sink_smear = {SMEAR}}}
            [measure.ape]
            type = "meson"
            quarks = ["light", "light"]
            source = "point"
            sink_smear.width = 1.2
            sink_smear.steps = 3
            sink_smear.links = {{type = "ape", factor = 2.5, steps = 2}}
            [source.shell]
            type = "point"
            positions = "point"
            smear = {{width = 1.2, steps = 3, links = {{type = "stout", rho = 0.1, steps = 2}}}}
            [measure.proton]
            type = "baryon"
            baryon = "nucleon"
            quarks = ["light", "light"]
            source = "shell"
            sink = "point"
            [measure.wall_proton]
            type = "baryon"
            baryon = "nucleon"
            quarks = ["light", "light"]
            source = "wall"
            sink = "wall"
            gauge_fix = "coulomb"
            gauge_fix_tolerance = 1e-22
            """, groups=SINGLE_RANKS)
        other = read_datasets(self.results / "tiny2.h5")
        self.assertLessEqual(found["gauge/coulomb_1e-22/theta"], 1e-22)
        for name in ["local", "walls", "ape", "proton", "wall_proton", "current", "loop", "omega"]:
            self.assert_equal(other[f"{name}/correlator"], found[f"{name}/correlator"], name)
        for a, b in [(found["unfixed/correlator"], other["unfixed/correlator"]),
                     (found["ape/correlator"], found["plain/correlator"])]:
            self.assertGreater(np.abs(a / b - 1).max(), 0.01)


class Baryons(TinyLattice):
    def test_multiplets_are_degenerate_for_equal_quarks(self) -> None:
        species = {"nucleon": 2, "sigma": 2, "xi": 2, "sigma0": 3, "lambda": 3, "omega": 1}
        tables = [(name, name, ["light"] * count) for name, count in species.items()]
        tables += [("plus", "delta", ["light"] * 2),
                   ("heavy", "lambda", ["light"] * 2 + ["strange"])]
        found = self.measure("".join(
            f'measure.{name} = {{type = "baryon", baryon = "{baryon}", source = "point", '
            f"quarks = {quarks}, momenta = [[0, 0, 0], [1, 0, 0]]}}\n"
            for name, baryon, quarks in tables))
        for dataset in ["correlator", "negative_parity"]:
            for name in ["sigma", "xi", "sigma0", "lambda"]:
                self.assert_equal(found[f"{name}/{dataset}"], found[f"nucleon/{dataset}"], name)
            self.assert_equal(found[f"plus/{dataset}"], found[f"omega/{dataset}"])
        # One slice on, across the boundary: positive, and lower for a heavier quark.
        omega, heavy, nucleon = (found[f"{name}/correlator"][0, 0, 1].real
                                 for name in ["omega", "heavy", "nucleon"])
        self.assertTrue(omega > 0 and nucleon > heavy > 0, (omega, heavy, nucleon))


class ThreePoint(TinyLattice):
    def test_all_insertions_match_the_all_to_all_propagator(self) -> None:
        found = self.measure(f"""
            source.shell = {{type = "point", positions = "point", smear = {SMEAR}}}
            [source.open]
            type = "sequential"
            source = "shell"
            quarks = ["light", "light"]
            gammas = ["gtg5", "gx"]
            separation = 2
            momentum = [1, 0, 0]
            sink_smear = {SMEAR}
            [measure.current]
            type = "three_point"
            source = "open"
            quark = "light"
            momenta = [[0, 0, 0], [-1, 1, 0]]
            """, groups=SPLIT_GROUPS)
        smear = dense.gaussian(LINKS, 1.2, 3)
        forward = light() @ (smear @ point())
        g5 = gamma("g5")
        at_sink = (SITES[:, 3] == 1) * wave([1, 0, 0], ORIGIN).conj()
        hadron = (at_sink[:, None, None] * gamma("gx") @ g5 @ dagger(by_site(smear @ forward))
                  @ g5 @ gamma("gtg5"))
        backward = (np.hstack(hadron) @ smear @ light()).reshape(12, VOLUME, 12)
        self.assertEqual(len(found["current/insertions"]), 16)
        self.assert_equal(found["current/correlator"][0], [
            [slice_sums(wave(q, ORIGIN).conj()
                        * np.einsum("iyj,yji->y", backward, gamma(name) @ by_site(forward)), 3)
             for q in found["current/momenta"]] for name in found["current/insertions"]])

    def assert_changes_the_mass(self, hadron: str, light_quarks: Sequence[str],
                                strange_quarks: Sequence[str], flavour: str = "") -> None:
        """S(m1) - S(m2) = (m2 - m1) S(m2) S(m1) holds exactly. So scalar currents from light to
        strange and back, summed over the lattice, give the difference of two two-point functions
        that are at most quadratic in that quark."""
        sink = f'source = "point", sink_smear = {SMEAR}{hadron}'
        kind = "baryon" if flavour else "meson"
        open_line = f'separation = 2, momentum = [1, 0, 0]{flavour}'
        cases = [(0, light_quarks, "strange"), (1, strange_quarks, "light")]
        found = self.measure("".join(f"""
            source.open{n} = {{type = "sequential", {sink}, quarks = {quarks}, {open_line}}}
            measure.two{n} = {{type = "{kind}", {sink}, quarks = {quarks}, momenta = [[1, 0, 0]]}}
            measure.three{n} = {{type = "three_point", source = "open{n}", quark = "{after}"}}
            """ for n, quarks, after in cases))
        difference = found["two0/correlator"] - found["two1/correlator"]
        scalar = (found["three0/correlator"] + found["three1/correlator"])[0, 0].sum() / 2
        self.assert_equal((0.5 - 0.3) * scalar, difference.ravel()[2])

    def test_a_meson_gives_back_two_point_functions(self) -> None:
        self.assert_changes_the_mass("", ["light", "light"], ["strange", "light"])

    def test_the_nucleons_down_quark_gives_back_two_point_functions(self) -> None:
        self.assert_changes_the_mass(', baryon = "nucleon", polarisation = "z"', ["light", "light"],
                                     ["light", "strange"], ', flavour = "d"')

    def test_the_nucleons_up_quarks_give_back_two_point_functions(self) -> None:
        self.assert_changes_the_mass(', baryon = "nucleon"', ["light", "light"],
                                     ["strange", "light"], ', flavour = "u"')


class Refusals(TinyLattice):
    def test_each_slip_is_named(self) -> None:
        pion = 'type = "meson", quarks = ["light", "light"]'
        wall = 'source.a = {type = "wall", gauge_fix = "none", '
        baryon = 'measure.a = {type = "baryon", source = "point", quarks = ["light", "light"], '
        for table, words in [
                ('source.a = {type = "wall", times = [0]}', "required key 'gauge_fix'"),
                (wall + "times = [4]}", "the time slices are 0 to 3"),
                (wall + "times = {grid = 3}}", "does not divide the extent 4"),
                (wall + "times = {random = 5, seed = 1}}", "from 1 to 4"),
                (wall + "times = {random = 2}}", "required key 'seed'"),
                (wall + 'times = "a"}', "defined before this one"),
                (wall + "times = [0], gauge_fix_tolerance = 1e-9}", "has no effect"),
                (wall + f'times = [0]}}\nmeasure.a = {{{pion}, source = ["a", "point"]}}',
                 "sources whose times differ"),
                (baryon + 'baryon = "lambda"}', "each of [u, d, s] in a lambda"),
                (baryon + 'baryon = "xi", sink = "wall", gauge_fix = "none", '
                 "momenta = [[1, 0, 0]]}", "wall sink is at rest"),
                (baryon + 'baryon = "xi", sink_smear = {width = 1, stpes = 2}}', "mean 'steps'"),
                (baryon + 'baryon = "xi", ama = {tolerance = 1e-3, exact = 2}}', "from 1 to 1"),
                ('measure.a = {type = "three_point", source = "point", quark = "light"}',
                 'of type "sequential"'),
                ('source.a = {type = "z2_volume", hits = 2, time_dilution = 2, seed = 1}\n'
                 'measure.a = {type = "loop", source = "a", quark = "light", '
                 "ama = {tolerance = 1e-3, exact = 1}}", "whole hits"),
                ('measure.a = {type = "two_pion", source = "point", quark = "light"}', "pairs")]:
            with self.subTest(table):
                self.write_job(JOB + table)
                outcome = self.run_job()
                self.assertEqual(outcome.status, 2)
                self.assertIn(words, outcome.errors)

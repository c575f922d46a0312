"""Sources and measurements, against dense matrices and exact identities on a tiny lattice."""
import functools
import re
from collections.abc import Sequence
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import SITES, VOLUME, Array, dagger, gamma, slice_sums, wave
from harness import ALONE, ROOT, Launch, ProgramTest, launch, read_datasets

LINKS = dense.near_identity(1, (VOLUME, 4), 0.15)
TWIST = [0.3, 0, -0.2, 0.1]
ORIGIN = [1, 0, 1, 3]
SPLIT_GROUPS: Launch = [(2, "-modcolor 0 -geom 2 1 1 1"), (2, "-modcolor 1 -geom 1 1 1 2")]
SINGLE_RANKS: Launch = [(1, "-modcolor 0"), (1, "-modcolor 1"), (1, "-modcolor 2")]
SMEAR = "{width = 1.2, steps = 3}"
JOB = f"""\
gauge.files = ["ensemble/tiny*"]
output.directory = "results"
solver.tolerance = 1e-12
quark.light = {{mass = 0.3, m5 = 1.4, ls = 2, twist = {TWIST}}}
quark.strange = {{mass = 0.5, m5 = 1.4, ls = 2, twist = {TWIST}}}
source.point = {{type = "point", positions = [{ORIGIN}]}}
"""


@functools.cache
def light(mass: float = 0.3) -> Array:
    return dense.all_to_all(LINKS, mass, 1.4, TWIST)


def noise(seed: int, name: str, index: int) -> Array:
    """NumPy's own Philox. Every release must draw these very numbers."""
    label = 0xcbf29ce484222325
    for letter in f"noise/{name}/tiny".encode():
        label = (label ^ letter) * 0x100000001b3 % 2**64
    generator = np.random.Philox(counter=((index << 64) - 1) % 2**256, key=seed + (label << 64))
    bits = (generator.random_raw(4 * VOLUME)[::4] % 4).astype(int)
    return ((-1)**(bits % 2) + 1j * (-1)**(bits // 2)) / np.sqrt(2)


def source(profile: Array) -> Array:
    return np.kron(profile[:, None], np.eye(12))


def point() -> Array:
    return source(np.eye(VOLUME)[dense.site(ORIGIN)])


def by_site(propagator: Array) -> Array:
    return propagator.reshape(-1, 12, 12)


def meson(first: Array, second: Array, sink: str, at_source: str) -> Array:
    g5 = gamma("g5")
    return np.einsum("xii->x", gamma(sink) @ first @ gamma(at_source) @ g5 @ dagger(second) @ g5)


class TinyLattice(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        dense.write_nersc(self.directory / "ensemble/tiny", LINKS)
        self.runs = 0

    def measure(self, tables: str, *settings: str, groups: Launch = ALONE) -> dict[str, Any]:
        """In a fresh directory each time, so that nothing is resumed."""
        self.runs += 1
        self.results = self.directory / f"results{self.runs}"
        self.write_job(JOB + tables)
        self.assert_done(self.run_job(f"output.directory={self.results}", *settings, groups=groups))
        return read_datasets(self.results / "tiny.h5")

    def assert_equal(self, found: Array, wanted: Array, name: str = "") -> None:
        self.assertEqual(np.shape(found), np.shape(wanted), name)
        self.assert_close(np.ravel(found), np.ravel(wanted), 1e-9, name)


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


class Noise(TinyLattice):
    MASS = 10.0  # a short range keeps the variance low

    def assert_unbiased(self, samples: Array, exact: Array, resolved: float) -> None:
        """The errors must be small beside the largest value, and explain the deviations."""
        error = samples.std(0, ddof=1) / np.sqrt(len(samples))
        self.assertLess(error.max(), resolved * np.abs(exact).max())
        pulls = np.abs(samples.mean(0) - exact) / (error + 1e-6 * np.abs(exact).max())
        self.assertLess(pulls.max(), 4)
        self.assertLess(np.mean(pulls**2), 2)

    def test_loops_agree_with_exact_traces(self) -> None:
        found = self.measure("""
            source.noise = {type = "z2_volume", hits = 32, time_dilution = 2, seed = 7}
            measure.site = {type = "loop", source = "point", quark = "light"}
            measure.loop = {type = "loop", source = "noise", quark = "light"}
            """, "measure.loop.momenta=[[0, 0, 0], [1, 0, 0]]", f"quark.light.mass={self.MASS}")
        diagonal = np.einsum("xixj->xij", light(self.MASS).reshape(VOLUME, 12, VOLUME, 12))
        traces = [np.einsum("xii->x", gamma(name) @ diagonal) for name in found["loop/insertions"]]
        self.assert_equal(found["site/correlator"][0, :, 0, 0],
                          [t[dense.site(ORIGIN)] for t in traces])
        rows = found["loop/correlator"]
        eta = noise(7, "noise", 5) * (SITES[:, 3] % 2 == 1)
        solution = by_site(light(self.MASS) @ source(eta))
        self.assert_equal(rows[5, :, 0], [
            slice_sums(np.einsum("xii->x", gamma(name) @ solution) * eta.conj(), 0)
            for name in found["loop/insertions"]])
        self.assert_unbiased(rows[0::2] + rows[1::2], np.array(
            [[slice_sums(wave(p, [0] * 4).conj() * t, 0) for p in found["loop/momenta"]]
             for t in traces]), 0.02)

    def test_walls_give_the_pion_from_all_points_and_two_pions_from_all_pairs(self) -> None:
        found = self.measure(f"""
            source.noise = {{type = "z2_wall", times = {[2] * 16}, seed = 7}}
            measure.pion = {{type = "meson", source = "noise", quarks = ["light", "light"]}}
            measure.pipi = {{type = "two_pion", source = "noise", quark = "light"}}
            """, f"quark.light.mass={self.MASS}", groups=SINGLE_RANKS)
        from_wall = light(self.MASS).reshape(VOLUME, 12, VOLUME, 12)[:, :, SITES[:, 3] == 2]
        pions = found["pion/correlator"][:, 0, 0]
        self.assert_unbiased(pions, slice_sums((np.abs(from_wall)**2).sum((1, 2, 3)), 2), 0.05)

        pairs = found["pipi/pairs"]
        self.assertEqual(pairs.tolist(), [[i, j] for j in range(16) for i in range(j)])
        self.assert_equal(found["pipi/direct"][:, 0], pions[pairs].prod(1))
        self.assert_equal(found["pipi/correlator"], found["pipi/direct"] - found["pipi/crossed"])
        by_slice = from_wall.reshape(dense.TIMES, -1, 12 * VOLUME // dense.TIMES)
        crossed = np.roll((np.abs(dagger(by_slice) @ by_slice)**2).sum((1, 2)), -2)
        self.assert_unbiased(found["pipi/crossed"][:, 0], crossed, 0.2)
        first, second = (by_slice @ source(noise(7, "noise", i)[SITES[:, 3] == 2])
                         for i in pairs[-1].tolist())
        self.assert_equal(found["pipi/crossed"][-1, 0],
                          np.roll((np.abs(dagger(first) @ second)**2).sum((1, 2)), -2))

    def test_random_sources_depend_on_neither_the_layout_nor_their_number(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny2", LINKS)
        tables = """
            source.spots = {type = "point", positions = {random = 2, seed = 1}}
            source.grid = {type = "point", positions = {grid = [2, 1, 1, 1], seed = 1}}
            source.noise = {type = "z2_wall", times = {random = 2, seed = 1}, seed = 3}
            source.volume = {type = "z2_volume", hits = 1, seed = 3}
            """
        for name in ["spots", "grid", "noise", "volume"]:
            tables += f'measure.{name} = {{type = "ward", source = "{name}", quark = "light"}}\n'
        few = self.measure(tables, groups=[(2, "-geom 2 1 1 1")])
        copy = read_datasets(self.results / "tiny2.h5")
        more = self.measure(tables, "source.spots.positions.random=5", "source.volume.hits=2",
                            "source.noise.times.random=4", "gauge.files=ensemble/tiny")
        for name in ["spots", "grid", "noise", "volume"]:
            rows = few[f"{name}/pp"]
            self.assert_equal(more[f"{name}/pp"][:len(rows)], rows, name)
            self.assertGreater(np.abs(copy[f"{name}/pp"] / rows - 1).max(), 1e-3, name)
        self.assertEqual(sorted(more["noise/positions"][:, 3]), [0, 1, 2, 3])
        self.assertEqual((np.diff(few["grid/positions"], axis=0) % 4).tolist(), [[2, 0, 0, 0]])


class Averaging(TinyLattice):
    def test_the_estimate_is_the_sloppy_mean_plus_the_bias(self) -> None:
        lines = 'source = "grid", quarks = ["light", "light"]'
        current = 'quark = "light", insertions = ["gt"]'
        tables = f"""
            source.grid = {{type = "point", positions = {{grid = [2, 1, 1, 2]}}}}
            source.open = {{type = "sequential", {lines}, separation = 2}}
            measure.pion = {{type = "meson", {lines}}}
            measure.proton = {{type = "baryon", baryon = "nucleon", {lines}}}
            measure.mres = {{type = "ward", source = "grid", quark = "light"}}
            measure.charge = {{type = "three_point", source = "open", {current}}}
            source.noise = {{type = "z2_volume", hits = 2, time_dilution = 2, seed = 1}}
            measure.loop = {{type = "loop", source = "noise", {current}}}
            """
        datasets = {"pion": "correlator", "proton": "negative_parity", "mres": "pj5q",
                    "charge": "correlator", "loop": "correlator"}
        exact = self.measure(tables)
        sloppy = self.measure(tables, "solver.tolerance=1e-2")
        found = self.measure(tables, *(f"measure.{name}.ama={{tolerance = 1e-2, exact = 2}}"
                                       for name in datasets), groups=SINGLE_RANKS)
        for name, leaf in datasets.items():
            tight, loose = exact[f"{name}/{leaf}"], sloppy[f"{name}/{leaf}"]
            filled = tight != 0
            self.assertGreater(np.abs(loose[filled] / tight[filled] - 1).max(), 1e-5, name)
            self.assert_equal(found[f"{name}/exact/{leaf}"], tight[:2], name)
            self.assert_equal(found[f"{name}/sloppy/{leaf}"], loose, name)
            self.assert_equal(found[f"{name}/{leaf}"], loose + (tight - loose)[:2].mean(0), name)
            np.testing.assert_array_equal(found[f"{name}/positions"], exact[f"{name}/positions"])
        # Forward, sequential and noise solves: four sloppy and two exact of each.
        self.assertEqual(len(found["solves/index"]), 12 * 3 * (4 + 2))


class Resuming(TinyLattice):
    def test_more_sources_add_only_their_own_solves(self) -> None:
        lines = 'quarks = ["light", "light"]'
        tables = f"""
            source.spots = {{type = "point", positions = {{random = 2, seed = 1}}, smear = {SMEAR}}}
            source.open = {{type = "sequential", source = "spots", {lines}, separation = 2}}
            source.wall = {{type = "wall", times = [0], gauge_fix = "coulomb"}}
            source.noise = {{type = "z2_wall", times = [1, 1], seed = 1}}
            measure.wall = {{type = "baryon", baryon = "xi", source = "wall", {lines}}}
            measure.pipi = {{type = "two_pion", source = "noise", quark = "light"}}
            [measure.charge]
            type = "three_point"
            source = "open"
            quark = "light"
            ama = {{tolerance = 1e-3, exact = 1}}
            """
        more = ["source.spots.positions.random=3", "source.wall.times=[2, 0]",
                "source.noise.times=[1, 1, 1]", "measure.charge.ama.exact=2"]
        wanted = self.measure(tables, *more)
        self.measure(tables)
        outcome = self.run_job(f"output.directory={self.results}", *more, groups=SINGLE_RANKS)
        self.assert_done(outcome)
        # A sloppy and an exact position with two solves each, a wall, and all noise for the pairs.
        self.assertEqual(outcome.output.count("iterations"), 4 + 1 + 3)
        found = read_datasets(self.results / "tiny.h5")
        self.assertEqual(found.keys(), wanted.keys())
        for name in ["wall/correlator", "pipi/correlator", "pipi/pairs", "charge/correlator"]:
            self.assert_equal(found[name], wanted[name], name)


class Examples(ProgramTest):
    def test_each_workflow_runs(self) -> None:
        smaller = {
            "baryons": ["source.shell.positions.random=1", "quark.strange.ls=2"],
            "walls": ["source.wall.times.grid=1", "quark.twisted.ls=2"],
            "form_factors": ["source.shell.positions.random=1"],
            "loops": ["source.noise.hits=1", "source.noise.time_dilution=2"],
            "deflation": ["source.grid.positions.grid=[1, 1, 1, 2]",
                          "quark.light.low_modes.count=4"],
            "eigenvalues": ["measure.modes.count=4", "measure.spectrum.count=2",
                            "measure.modes.directory=other_modes"],
            "two_pions": ["source.noise.times=[0, 0, 0]"],
            "all_mode_averaging": ["source.grid.positions.grid=[1, 1, 1, 2]"]}
        shown = {"baryons": ["masses of baryons"], "walls": ["Z_A", "f_π"], "loops": ["Loops"],
                 "form_factors": ["Three-point"], "deflation": ["Low modes"],
                 "eigenvalues": ["Low modes"], "two_pions": ["two pions"],
                 "all_mode_averaging": ["masses of mesons", "masses of baryons"]}
        for name, settings in smaller.items():
            with self.subTest(name):
                text = (ROOT / f"jobs/{name}.toml").read_text(encoding="utf-8")
                self.write_job(text)
                self.assert_done(self.run_job(
                    "gauge.files=ensemble/lat.10", "quark.light.ls=2", "solver.tolerance=1e-4",
                    f"output.directory={name}", *settings))
                found = read_datasets(self.directory / name / "lat.10.h5")
                for measurement in re.findall(r"^\[measure\.(\w+)]", text, re.MULTILINE):
                    paths = [f"{measurement}/{n}" for n in ["correlator", "pp", "eigenvalues"]]
                    values = next(found[path] for path in paths if path in found)
                    self.assertTrue(np.isfinite(values).all() and values.any(), measurement)
                self.assert_done(launch(["report", name], ALONE, self.directory, 60))
                page = (self.directory / name / "report.html").read_text(encoding="utf-8")
                for words in shown[name]:
                    self.assertIn(words, page)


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

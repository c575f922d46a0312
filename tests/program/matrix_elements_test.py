"""Four-quark operators, Feynman-Hellmann correlators and vertices, against dense matrices."""
import json
import shutil
from collections.abc import Sequence
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import EXTENTS, SITES, VOLUME, Array, dagger, gamma, slice_sums, wave
from harness import ALONE, ROOT, ProgramTest, launch, read_datasets
from tiny_lattice import (JOB, LINKS, ORIGIN, SINGLE_RANKS, SMEAR, SPLIT_GROUPS, TWIST,
                          TinyLattice, by_site, light, source)

G5 = gamma("g5")
NUMBERED = np.array([gamma("".join(f"g{axis}" for bit, axis in enumerate("xyzt") if n >> bit & 1))
                     for n in range(16)])


def barred(matrices: Array) -> Array:
    return G5 @ dagger(matrices) @ G5


class MatrixElements(TinyLattice):
    def extend(self, *settings: str) -> tuple[dict[str, Any], str]:
        """Runs the last job again in its directory. Also returns what it printed."""
        outcome = self.run_job(f"output.directory={self.results}", *settings)
        self.assert_done(outcome)
        return read_datasets(self.results / "tiny.h5"), outcome.output


class FourQuark(MatrixElements):
    TABLES = """
        source.left = {type = "wall", times = [3], gauge_fix = "none"}
        source.walls = {type = "wall", times = {grid = 4}, gauge_fix = "none"}
        [measure.mixing]
        type = "four_quark"
        source = ["left", "walls"]
        quarks = ["light", "strange"]
        separations = [3, 2]
        """

    def assert_traces(self, found: dict[str, Any], row: Any, first: int, second: int) -> None:
        left, right = (by_site(light() @ wall) @ G5 @ barred(by_site(light(0.5) @ wall))
                       for wall in [source(SITES[:, 3] == time) for time in (first, second)])
        left, right = NUMBERED @ left[:, None], NUMBERED @ right[:, None]
        for name, density in [("two_traces", np.einsum("xnii,xnjj->xn", left, right)),
                              ("one_trace", np.einsum("xnij,xnji->xn", left, right))]:
            self.assert_equal(found[f"mixing/{name}"][row], slice_sums(density, first).T, name)

    def test_separations_on_split_groups_and_a_wall_that_is_added(self) -> None:
        self.measure(self.TABLES, groups=SPLIT_GROUPS)
        found, output = self.extend("source.left.times=[0, 3]")
        self.assertIn("6 of 10 propagators", output)
        self.assertEqual(found["mixing/separations"].tolist(), [[3, 2], [3, 2]])
        for row, times in {(0, 0): (0, 3), (0, 1): (0, 2), (1, 0): (3, 2), (1, 1): (3, 1)}.items():
            self.assert_traces(found, row, *times)

    def test_many_walls_are_contracted_in_stages_by_two_groups(self) -> None:
        found = self.measure(self.TABLES, "source.left.times=[0, 1, 2, 3]",
                             "groups={io = [0], contract = [0, 1], solve = [2]}",
                             groups=[(2, "-modcolor 0"), (1, "-modcolor 1"), (1, "-modcolor 2")])
        self.assertEqual(len(found["solves/quark"]), 16 * 12)
        for first in range(4):
            for column, distance in enumerate([3, 2]):
                self.assert_traces(found, (first, column), first, (first + distance) % 4)

    def test_sources_that_are_paired_in_order(self) -> None:
        found = self.measure(self.TABLES.replace("separations", "#"), "source.left.times=[1, 2]",
                             "source.walls.times=[3, 1]", groups=SINGLE_RANKS)
        self.assertEqual(found["mixing/separations"].tolist(), [2, 3])
        self.assert_traces(found, 0, 1, 3)
        self.assert_traces(found, 1, 2, 1)

    def test_averaging_on_a_shifted_grid(self) -> None:
        found = self.measure(self.TABLES, "measure.mixing.source=walls",
                             "source.walls.times={grid = 2, seed = 5}",
                             "measure.mixing.separations=[2]",
                             "measure.mixing.ama={tolerance = 1e-2, exact = 1}")
        first = found["mixing/positions"][0, 3]
        self.assert_traces(found, (0, 0), first, (first + 2) % 4)
        sloppy = found["mixing/sloppy/one_trace"]
        self.assertGreater(np.abs(sloppy[0] - found["mixing/one_trace"][0]).max(), 1e-6)

    def test_averaging_over_unequal_separations_gets_a_warning(self) -> None:
        self.write_job(JOB + self.TABLES.replace("separations", "#"))
        for times, is_warned in [([3, 1], True), ([3, 0], False)]:
            outcome = launch(["plan", "job.toml", *self.overrides([
                "source.left.times=[1, 2]", f"source.walls.times={times}",
                "measure.mixing.ama={tolerance = 1e-2, exact = 1}"])], ALONE, self.directory, 60)
            self.assert_done(outcome)
            self.assertEqual("at different separations" in outcome.errors, is_warned)

    def test_walls_without_partners_are_refused(self) -> None:
        self.assert_refused(self.TABLES, {"source.walls.times=[1]": "lies 3 slices after entry 0",
                                          "measure.mixing.separations=[4]": "separations"})
        self.assert_refused(self.TABLES.replace("separations", "#"), {
            "source.left.times=[0]": "sources of 1 and 4 entries",
            "measure.mixing.source=walls": "must name two sources"})


class FeynmanHellmann(MatrixElements):
    def test_both_lines_of_a_meson_with_momenta_and_a_smeared_sink(self) -> None:
        keys = ('type = "feynman_hellmann", source = "point", quarks = ["light", "strange"], '
                'insertions = ["gt", "gxg5"], insertion_momentum = [1, 0, 1], '
                'gammas = [["g5", "g5"], ["gy", "gtg5"]], momenta = [[0, 0, 0], [-1, 1, 0]], '
                f"sink_smear = {SMEAR}")
        found = self.measure(f"""
            measure.quark = {{{keys}}}
            measure.antiquark = {{{keys}, flavour = "antiquark"}}
            """, groups=SPLIT_GROUPS)
        smear = dense.gaussian(LINKS, 1.2, 3)
        inverses = [light(), light(0.5)]
        forward = [inverse @ source(np.eye(VOLUME)[dense.site(ORIGIN)]) for inverse in inverses]
        for line, name in enumerate(["quark", "antiquark"]):
            for row, insertion in enumerate(["gt", "gxg5"]):
                current = np.kron(np.diag(wave([1, 0, 1], ORIGIN).conj()), gamma(insertion))
                lines = list(forward)
                lines[line] = inverses[line] @ current @ forward[line]
                first, second = (by_site(smear @ field) for field in lines)
                self.assert_equal(found[f"{name}/correlator"][0, row], [
                    [slice_sums(np.einsum("x,xii->x", wave(p, ORIGIN).conj(),
                                          gamma(sink) @ first @ gamma(start) @ barred(second)), 3)
                     for p in found[f"{name}/momenta"]] for sink, start in found[f"{name}/gammas"]])

    def test_the_scalar_insertion_is_minus_the_derivative_by_the_mass(self) -> None:
        step = 1e-5
        tables = "".join(f"quark.{name} = {{mass = {mass}, m5 = 1.4, ls = 2, twist = {TWIST}}}\n"
                         for name, mass in [("above", 0.5 + step), ("below", 0.5 - step)])
        hadrons = {"lambda": ("d", '["light", "Q", "light"]'), "omega": ("s", '["Q"]'),
                   "xi": ("s", '["Q", "light"]'), "delta": ("d", '["light", "Q"]')}
        for name, (flavour, quarks) in hadrons.items():
            keys = (f'baryon = "{name}", source = "point", momenta = [[0, 0, 0], [1, 0, 0]], '
                    f"quarks = {quarks}")
            tables += (f'measure.{name} = {{type = "feynman_hellmann", insertions = ["1"], '
                       f'flavour = "{flavour}", {keys.replace("Q", "strange")}}}\n')
            for quark in ["above", "below"]:
                tables += (f'measure.{name}_{quark} = {{type = "baryon", '
                           f'{keys.replace("Q", quark)}}}\n')
        found = self.measure(tables, groups=SINGLE_RANKS)
        self.assertEqual(len(found["solves/quark"]), 5 * 12)  # all four share one F
        for path in [f"{name}@/{leaf}" for name in hadrons
                     for leaf in ["correlator", "negative_parity"]]:
            derivative, above, below = (found[path.replace("@", ending)].ravel()
                                        for ending in ["", "_above", "_below"])
            self.assert_close(derivative, (below - above) / (2 * step), 1e-6, path)

    def test_a_nucleon_is_its_summed_three_point_function_also_when_averaged(self) -> None:
        keys = ('source = "point", baryon = "nucleon", quarks = ["light", "strange"], '
                f'flavour = "u", polarisation = "y", sink_smear = {SMEAR}')
        found = self.measure(f"""
            source.open = {{type = "sequential", separation = 2, momentum = [0, 1, 0], {keys}}}
            measure.three = {{type = "three_point", source = "open", quark = "light", \
                              insertions = ["gyg5"], momenta = [[1, 0, 0]]}}
            measure.summed = {{type = "feynman_hellmann", insertions = ["gyg5"], {keys}, \
                               insertion_momentum = [1, 0, 0], momenta = [[0, 1, 0]], \
                               ama = {{tolerance = 1e-2, exact = 1}}}}
            """)
        exact, sloppy = (found[f"summed/{part}correlator"][0, 0, 0, 2] for part in ["", "sloppy/"])
        self.assert_equal(exact, found["three/correlator"].sum())
        self.assertGreater(abs(sloppy / exact - 1), 1e-6)
        self.assert_done(launch(["report", str(self.results)], ALONE, self.directory, 60))
        page = (self.results / "report.html").read_text(encoding="utf-8")
        self.assertIn("Feynman-Hellmann", page)
        self.assertNotIn("masses of baryons", page)


def in_landau_gauge(links: Array) -> Array:
    """By steepest descent, which the program does not use."""
    for _ in range(1000):
        flow = sum(links[:, mu] - links[np.argsort(dense.ahead(mu)), mu] for mu in range(4))
        flow = (flow - dagger(flow)) / 2
        flow -= np.einsum("xii,jk->xjk", flow, np.eye(3) / 3)
        angles, axes = np.linalg.eigh(0.1j * flow)
        links = dense.rotated(links, (axes * np.exp(1j * angles)[:, None]) @ dagger(axes))
    assert np.abs(flow).max() < 1e-13
    return links


def without_wave(links: Array, n: Sequence[float]) -> Array:
    """g_p(x), found as the response of a twisted quark to a constant source."""
    twist = np.add(n, [0, 0, 0, 0.5])  # the dense operator is antiperiodic in time
    phase = np.exp(-1j * np.pi * SITES[:, 3] / EXTENTS[3])
    return by_site(dense.all_to_all(links, 0.3, 1.4, twist) @ source(phase)) / phase[:, None, None]


class Vertices(MatrixElements):
    MOMENTA = [[1, 0, 1, -0.5], [0.3, -1.25, 0, 1]]
    TABLES = f"""
        quark.plain = {{mass = 0.3, m5 = 1.4, ls = 2}}
        source.waves = {{type = "plane_wave", momenta = {MOMENTA}, gauge_fix = "none"}}
        measure.vertex = {{type = "vertex", source = "waves", quark = "plain", twisted = true, \
                           pairs = [[1, 0]]}}
        """

    def wanted(self, links: Array, pairs: Array) -> dict[str, Array]:
        g = [without_wave(links, n) for n in self.MOMENTA]
        return {"vertex/legs": np.mean(g, axis=1),
                "vertex/bilinears": np.array([(barred(g[out]) @ NUMBERED[:, None] @ g[into]).mean(1)
                                              for into, out in pairs])}

    def test_twisted_momenta_and_pairs_that_are_added(self) -> None:
        self.measure(self.TABLES, groups=SPLIT_GROUPS)
        found, output = self.extend("measure.vertex.pairs=[[1, 1], [1, 0]]")
        self.assertIn("1 of 2 propagators", output)
        self.assertEqual(found["vertex/pairs"].tolist(), [[1, 1], [1, 0]])
        self.assertEqual(found["vertex/momenta"].tolist(), self.MOMENTA)
        for path, values in self.wanted(LINKS, [[1, 1], [1, 0]]).items():
            self.assert_equal(found[path], values, path)

    def test_the_twist_of_a_quark_adds_to_each_momentum(self) -> None:
        found = self.measure(self.TABLES, f"source.waves.momenta={self.MOMENTA[:1]}",
                             'measure.vertex={type = "vertex", source = "waves", quark = "light"}')
        self.assertEqual(found["vertex/pairs"].tolist(), [[0, 0]])
        self.assert_equal(found["vertex/legs"][0],
                          without_wave(LINKS, np.add(self.MOMENTA[0], TWIST)).mean(0))

    def test_landau_gauge_is_alike_on_every_layout(self) -> None:
        fixed = ["source.waves.gauge_fix=landau", "source.waves.gauge_fix_tolerance=1e-24"]
        alone, split = (self.measure(self.TABLES, *fixed, groups=groups)
                        for groups in [ALONE, SPLIT_GROUPS])
        self.assertLessEqual(alone["gauge/landau_1e-24/theta"], 1e-24)
        for path, values in self.wanted(in_landau_gauge(LINKS), [[1, 0]]).items():
            self.assert_equal(split[path], alone[path], path)
            # The condition leaves one rotation of all colours free.
            self.assert_equal(*(np.einsum("niaja->nij", matrices.reshape(-1, 4, 3, 4, 3))
                                for matrices in [alone[path], values]), path)

    def test_refusals(self) -> None:
        self.assert_refused(self.TABLES, {
            "measure.vertex.twisted=false": "[0.3, -1.25, 0, 1], which does not suit",
            "measure.vertex.quark=light": "no twist of its own",
            "measure.vertex.pairs=[[0, 2]]": "pairs",
            "measure.vertex.source=point": '"plane_wave"',
            "source.waves.gauge_fix=coulomb": "landau",
            "source.waves.momenta=[[0, 3, 0, 0]]": "between -2 and 2"})


class Examples(ProgramTest):
    def run_on_free_field(self, name: str, *settings: str) -> dict[str, Any]:
        shutil.copyfile(ROOT / f"jobs/{name}.toml", self.directory / "job.toml")
        self.assert_planned_at_full_size(64)
        self.assert_done(self.run_job('gauge={start="unit", lattice=[2, 2, 2, 8]}',
                                      "quark.light.ls=2", "solver.tolerance=1e-11", *settings))
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        return read_datasets(self.results / "unit.h5")

    def test_the_bag_parameter_of_free_quarks_is_one(self) -> None:
        found = self.run_on_free_field("kaon_mixing", "quark.strange.ls=2",
                                       "source.wall.times.grid=2", "measure.mixing.separations=[4]")
        operator = found["mixing/two_traces"] - found["mixing/one_trace"]
        vv_plus_aa = operator[0, 0, [1, 2, 4, 8, 7, 11, 13, 14]].sum(0)
        first, second = found["kaon/correlator"][:, 0, 0]
        between = np.arange(1, 4)
        saturated = 4 / 3 * first[between] * second[between - 4]
        self.assert_close(2**3 * vv_plus_aa[between] / saturated, np.ones(3), 1e-8)

    def test_plan_holds_few_of_96_paired_walls(self) -> None:
        settings = ['gauge={start="unit", lattice=[48, 48, 48, 96]}', "source.wall.times.grid=96",
                    "measure.mixing.separations=[25]"]
        outcome = launch(["plan", str(ROOT / "jobs/kaon_mixing.toml"), "--json", "--group-size",
                          "64", *self.overrides(settings)], ALONE, self.directory, 60)
        self.assert_done(outcome)
        held = 64 * json.loads(outcome.output)["group_sizes"][0]["bytes_per_rank"]["contract"]
        self.assertLess(held, 20 * 48**3 * 96 * 144 * 16)

    def test_the_amputated_vertices_of_free_quarks_are_the_gamma_matrices(self) -> None:
        found = self.run_on_free_field("ri_smom", "measure.vertex.pairs=[[0, 1]]",
                                       "source.waves.momenta=[[0.3, 0, 0.3, 0], [0.3, 0.3, 0, 0]]")
        into, out = np.linalg.inv(found["vertex/legs"])
        self.assert_close(barred(out) @ found["vertex/bilinears"][0] @ into, NUMBERED, 1e-8)

"""All-to-all propagators and low-mode averaging, against dense matrices and point sources."""
import json
import shutil
import time
from collections.abc import Sequence
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import SITES, TIMES, VOLUME, Array, dagger, gamma, slice_sums, wave
from estimators_test import noise
from harness import ALONE, ROOT, Launch, ProgramTest, Running, launch, read_datasets
from tiny_lattice import LINKS, ORIGIN, SMEAR, SPLIT_GROUPS, TWIST, TinyLattice, light, source

MOMENTA = [[0, 0, 0], [1, 0, 1]]
FEW_PAIRS = [["g5", "g5"], ["gx", "gy"], ["gtg5", "g5"]]
MANY_PAIRS = [*FEW_PAIRS, ["1", "gt"], ["gxgy", "gzg5"], ["gy", "gxgz"]]
INSERTIONS = ["1", "gy", "gtg5", "gxgz"]
MODES = "quark.light.low_modes={count = 14, tolerance = 1e-7}"
# Two groups contract, one of them on a grid that does not divide the lattice evenly.
TWO_CONTRACT: Launch = [(3, "-modcolor 0"), (1, "-modcolor 1"),
                        (2, "-modcolor 2 -geom 1 1 1 2")]
ROLES = "groups={contract = [0, 1], solve = [2]}"


def on_sites(name: str, vectors: Array) -> Array:
    return (gamma(name) @ vectors.reshape(VOLUME, 12, -1)).reshape(vectors.shape)


def reflected(propagator: Array) -> Array:
    return on_sites("g5", dagger(on_sites("g5", propagator)))


def mesons(there: Array, back: Array, pairs: Sequence[Sequence[str]]) -> Array:
    """From each point, as [point, pair, momentum, time]."""
    traces = [(on_sites(sink, there) * on_sites(origin, back).T).reshape(VOLUME, 12, VOLUME, 12)
              .sum((1, 3)) for sink, origin in pairs]
    return np.array([[[slice_sums(wave(p, x0).conj() * trace[:, y], x0[3]) for p in MOMENTA]
                      for trace in traces] for y, x0 in enumerate(SITES)])


def loops(propagator: Array) -> Array:
    traces = [np.diag(on_sites(name, propagator)).reshape(VOLUME, 12).sum(1) for name in INSERTIONS]
    return np.array([[slice_sums(wave(p, [0] * 4).conj() * trace, 0) for p in MOMENTA]
                     for trace in traces])


def low_part(count: int, b: Sequence[Any] = (1, 1), c: Sequence[Any] = (0, 0)) -> Array:
    """The light propagator, with the inverse of the Schur complement cut to its low modes."""
    size = 12 * VOLUME
    d = dense.domain_wall(LINKS, 0.3, 1.4, TWIST, b, c)
    wilson = dense.domain_wall(LINKS, 0.3, 1.4, TWIST)[:size, :size] - np.eye(size)
    plus, minus = dense.chirality(1), dense.chirality(-1)
    into = np.vstack([plus - c[0] * wilson @ plus, minus - c[1] * wilson @ minus])
    out_of = np.hstack([minus, plus])
    odd = np.tile(np.repeat(SITES.sum(1) % 2 == 1, 12), 2)
    even_inverse = np.linalg.inv(d[~odd][:, ~odd])
    odd_inverse = np.linalg.inv(d[odd][:, odd])
    to_odd, to_even = d[odd][:, ~odd] @ even_inverse, even_inverse @ d[~odd][:, odd]
    left, values, right = np.linalg.svd(np.eye(size) - d[odd][:, ~odd] @ to_even @ odd_inverse)
    inverse = dagger(right[-count:]) / values[-count:] @ dagger(left[:, -count:])
    return ((out_of[:, odd] - out_of[:, ~odd] @ to_even) @ odd_inverse @ inverse @
            (into[odd] - to_odd @ into[~odd]))


def table(name: str, kind: str, **keys: Any) -> str:
    entries = "".join(f", {key} = {json.dumps(value)}" for key, value in keys.items())
    return f'measure.{name} = {{type = "{kind}"{entries}}}\n'


def meson_table(name: str, kind: str, quarks: str, pairs: Any, **keys: Any) -> str:
    return table(name, kind, quarks=quarks.split(), gammas=pairs, momenta=MOMENTA, **keys)


def loop_table(name: str, kind: str, **keys: Any) -> str:
    return table(name, kind, quark="light", insertions=INSERTIONS, momenta=MOMENTA, **keys)


class Case(TinyLattice):
    def assert_near(self, found: Array, wanted: Array, name: str = "") -> None:
        """As far as modes in single precision allow."""
        self.assertEqual(np.shape(found), np.shape(wanted), name)
        self.assert_close(np.ravel(found), np.ravel(wanted), 1e-4, name)


class CompleteSets(Case):
    EVERYWHERE = """
        source.all = {type = "point", positions = {grid = [4, 2, 2, 4]}}
        source.each = {type = "z2_volume", hits = 1, time_dilution = 4, seed = 1, %s}
        """ % "space_dilution = [4, 2, 2]"

    def test_they_give_what_all_point_sources_give(self) -> None:
        found = self.measure(
            self.EVERYWHERE +
            meson_table("points", "meson", "light light", MANY_PAIRS, source="all") +
            table("averaged", "low_mode_averaging", measure="points", block=12) +
            meson_table("meson", "all_to_all_meson", "light light", MANY_PAIRS, source="each") +
            loop_table("loop", "all_to_all_loop", source="each") +
            loop_table("noisy", "loop", source="each") +
            table("deflated", "low_mode_averaging", measure="noisy", block=12), MODES)
        points = found["points/correlator"]
        self.assert_equal(points, mesons(light(), light(), MANY_PAIRS))
        self.assert_equal(found["meson/correlator"], points.mean(0, keepdims=True))
        self.assert_equal(found["averaged/correlator"].mean(0), points.mean(0))
        self.assertGreater(abs(found["averaged/correlator"] - points).max(), 1e-4)
        self.assert_equal(found["loop/correlator"][0], loops(light()))
        self.assert_equal(found["deflated/correlator"].sum(0), loops(light()))
        self.assertEqual(found["deflated/space_dilution"].tolist(), [4, 2, 2])


class LowModes(Case):
    def test_their_vectors_are_those_of_the_dense_operator(self) -> None:
        tables = (meson_table("meson", "all_to_all_meson", "light light", FEW_PAIRS, block=12) +
                  loop_table("loop", "all_to_all_loop", block=12))
        omegas = np.array([0.6 + 0.2j, 0.6 - 0.2j])
        for name, settings, b, c, groups in [
                ("Möbius", ["b=[1.6, 1.3]", "c=[0.6, 0.2]", "low_modes.held_by=contract"],
                 [1.6, 1.3], [0.6, 0.2], SPLIT_GROUPS),
                ("zMöbius", ["omega=[[0.6, 0.2], [0.6, -0.2]]"], (1 / omegas + 1) / 2,
                 (1 / omegas - 1) / 2, ALONE)]:
            found = self.measure(tables, MODES, *(f"quark.light.{s}" for s in settings),
                                 groups=groups)
            low = low_part(14, list(b), list(c))
            self.assert_near(found["loop/correlator"][0], loops(low), name)
            self.assert_near(found["meson/correlator"][0], mesons(low, low, FEW_PAIRS).mean(0),
                             name)

    def test_averaging_is_added_to_stored_results_without_a_solve(self) -> None:
        tables = (meson_table("kaon", "meson", "light strange", FEW_PAIRS, source="point") +
                  'source.wall = {type = "z2_wall", times = [1], seed = 1}\n' +
                  table("pion", "meson", source="wall", quarks=["light", "light"]))
        settings = [MODES, "quark.strange.mass=0.3", "quark.strange.low_modes={count = 4}",
                    "measure.kaon.ama={tolerance = 1e-3, exact = 1}"]
        before = self.measure(tables, *settings)
        self.write_job((self.directory / "job.toml").read_text(encoding="utf-8") +
                       table("better", "low_mode_averaging", measure="kaon", block=12) +
                       table("walls", "low_mode_averaging", measure="pion"))
        outcome = self.run_job(f"output.directory={self.results}", *settings, groups=SPLIT_GROUPS)
        self.assert_done(outcome)
        self.assertNotIn("iterations", outcome.output)
        found = read_datasets(self.results / "tiny.h5")
        first = low_part(14)
        low = mesons(first, reflected(low_part(4)), FEW_PAIRS)
        self.assert_near(found["better/correlator"] - before["kaon/correlator"],
                         low.mean(0, keepdims=True) - low[dense.site(ORIGIN)])
        on_wall = first @ source(noise(1, "wall", 0) * (SITES[:, 3] == 1))
        self.assert_near((found["walls/correlator"] - before["pion/correlator"])[0, 0, 0],
                         mesons(first, reflected(first), FEW_PAIRS)[:, 0, 0].sum(0) / TIMES -
                         slice_sums((abs(on_wall)**2).reshape(VOLUME, -1).sum(1), 1))


class Noise(Case):
    SOURCES = """
        source.noise = {type = "z2_volume", hits = 2, time_dilution = 2, seed = 7}
        source.other = {type = "z2_volume", hits = 1, space_dilution = [2, 1, 1], seed = 7}
        """
    ENTRIES = [source(noise(7, "noise", i) * (SITES[:, 3] % 2 == i % 2)) for i in range(4)]
    OTHERS = [source(noise(7, "other", i) * (SITES[:, 0] % 2 == i)) for i in range(2)]

    def test_meson_fields_on_several_groups_and_with_momenta_added(self) -> None:
        tables = self.SOURCES + "".join(
            table(name, "meson_fields", quarks=["light", "strange"], source=["other", "noise"],
                  gammas=INSERTIONS[-count:], block=36)
            for name, count in [("few", 3), ("many", 4)])
        self.measure(tables)
        self.assert_done(self.run_job(
            f"output.directory={self.results}", f"measure.few.momenta={MOMENTA[::-1]}",
            f"measure.many.momenta={MOMENTA[::-1]}", "output.large_result_mib=0.01", ROLES,
            groups=TWO_CONTRACT))
        found = read_datasets(self.results / "tiny.h5")
        w, v = np.hstack(self.OTHERS), light(0.5) @ np.hstack(self.ENTRIES)
        by_slice = (TIMES, 12 * VOLUME // TIMES, -1)
        for name in ["few", "many"]:
            wanted = np.array([[dagger((np.repeat(wave(p, [0] * 4), 12)[:, None] * w)
                                       .reshape(by_slice)) @ on_sites(g, v).reshape(by_slice)
                                for g in found[f"{name}/gammas"]] for p in MOMENTA[::-1]])
            self.assertEqual(found[f"{name}/right_blocks"].tolist(), [36, 12])
            tiles = found[f"{name}/tiles"]
            self.assertEqual(len(found[f"job/large/{name}/tiles"]), len(tiles))  # a file for each
            self.assert_equal(np.concatenate([tiles[0::2], tiles[1::2, ..., :12]], -1), wanted)
            self.assertFalse(tiles[1::2, ..., 12:].any())

    def test_a_meson_pairs_only_independent_noise(self) -> None:
        found = self.measure(
            self.SOURCES +
            meson_table("same", "all_to_all_meson", "light strange", MANY_PAIRS, source="noise",
                        block=12) +
            meson_table("two", "all_to_all_meson", "strange strange", FEW_PAIRS,
                        source=["other", "noise"], block=24) +
            table("plain", "meson", source="noise", quarks=["light", "strange"]),
            MODES, "quark.strange.mass=0.3", "quark.strange.low_modes={count = 4}",
            ROLES, groups=TWO_CONTRACT)

        def mean(there: Array, back: Array, pairs: Any) -> Array:
            return mesons(there, back, pairs).mean(0)

        def high(low: Array, entries: Sequence[Array]) -> list[Array]:
            return [(light() - low) @ eta @ dagger(eta) for eta in entries]

        first, second = low_part(14), low_part(4)
        a, b = high(first, self.ENTRIES), high(second, self.ENTRIES)
        # On the same sites, only different hits are paired.
        wanted = mean(first + sum(a) / 2, second + sum(b) / 2, MANY_PAIRS)
        for part in range(2):
            wanted -= mean(a[part] - a[part + 2], b[part] - b[part + 2], MANY_PAIRS) / 4
        self.assert_near(found["same/correlator"][0], wanted)
        self.assert_near(found["two/correlator"][0],
                         mean(second + sum(high(second, self.OTHERS)), second + sum(b) / 2,
                              FEW_PAIRS))

    def test_refusals(self) -> None:
        tables = (self.SOURCES + 'source.wall = {type = "z2_wall", times = [3], seed = 1}\n' +
                  meson_table("all", "all_to_all_meson", "light light", FEW_PAIRS, source="noise"))
        self.assert_refused(tables, {
            "measure.all.source=other": "same single hit",
            "measure.all.source=point": "z2_volume",
            "measure.all.block=11": "block",
            'measure.all={type = "all_to_all_loop", quark = "light"}': "without low_modes",
            "source.other.space_dilution=[3, 1, 1]": "must divide the spatial extent 4"})
        tables += (meson_table("pion", "meson", "light light", FEW_PAIRS, source="point") +
                   table("better", "low_mode_averaging", measure="pion"))
        self.assert_refused(tables, {
            "measure.better.measure=pion": "has no low_modes",
            "measure.better.measure=better": "before this one",
            "measure.better.measure=all": '"meson" or "loop"',
            "measure.better.measure=none": "no [measure.none]",
            "measure.pion.source=wall": "at rest",
            'measure.pion.source=["point", "wall"]': "one source",
            "measure.pion.source=noise": '"point" or "z2_wall"'})


class Smearing(Case):
    TABLES = Noise.SOURCES + f"""
        smearing.round = {SMEAR}
        smearing.moving = {{width = 1.0, steps = 2, momentum = [0.4, 0, 0]}}
        """
    ROUND = dense.gaussian(LINKS, 1.2, 3)
    MOVING = dense.gaussian(LINKS * np.exp([-0.2j * np.pi, 0, 0, 0])[:, None, None], 1.0, 2)

    def test_mesons_loops_and_fields_of_smeared_vectors(self) -> None:
        both = {"source": ["other", "noise"], "smear": ["round", "moving"], "block": 36}
        found = self.measure(
            self.TABLES +
            meson_table("meson", "all_to_all_meson", "light light", FEW_PAIRS, **both,
                        sink_smear="round") +
            table("fields", "meson_fields", quarks=["light", "light"], gammas=["gy"], **both) +
            loop_table("loop", "all_to_all_loop", source="other", smear="round", block=36),
            groups=SPLIT_GROUPS)
        w1, w2 = self.ROUND @ np.hstack(Noise.OTHERS), np.hstack(Noise.ENTRIES)
        there = self.ROUND @ (light() @ np.hstack(Noise.OTHERS)) @ dagger(w1)
        v2 = self.MOVING @ (light() @ w2)
        back = v2 @ dagger(self.ROUND @ w2) / 2
        self.assert_equal(found["meson/correlator"][0], mesons(there, back, FEW_PAIRS).mean(0))
        self.assert_equal(found["loop/correlator"][0], loops(there))
        self.assert_equal(found["fields/tiles"][0, 0].sum(0),
                          dagger(w1) @ on_sites("gy", v2[:, :36]))

    def test_low_mode_averaging_follows_the_smearing_of_its_meson(self) -> None:
        found = self.measure(
            self.TABLES +
            meson_table("pion", "meson", "light light", FEW_PAIRS, source="point",
                        sink_smear=["moving", "round"]) +
            table("better", "low_mode_averaging", measure="pion", block=12),
            MODES, "source.point.smear=round")
        from_source = low_part(14) @ self.ROUND
        low = mesons(self.MOVING @ from_source, reflected(self.ROUND @ from_source), FEW_PAIRS)
        self.assert_near(found["better/correlator"] - found["pion/correlator"],
                         low.mean(0, keepdims=True) - low[dense.site(ORIGIN)])


class Example(Case):
    SETTINGS = ["gauge.files=ensemble/tiny", "quark.light.ls=2", "quark.strange.ls=2",
                "quark.light.low_modes.count=14", "source.noise.time_dilution=2",
                "solver.tolerance=1e-11", "measure.fields.momenta=[[0, 0, 0]]",
                "output.large_result_mib=0.01",
                *(f"measure.{name}.block=12" for name in ["kaon", "loops", "fields"])]

    def setUp(self) -> None:
        super().setUp()
        shutil.copyfile(ROOT / "jobs/all_to_all.toml", self.directory / "job.toml")

    def test_a_killed_job_ends_on_other_groups_with_the_same_results(self) -> None:
        self.assert_done(self.run_job(*self.SETTINGS, "output.directory=whole"))
        with Running(self.job_arguments(*self.SETTINGS), ALONE, self.directory) as job:
            while job.process.poll() is None and len(list(self.results.glob("*.large/*"))) < 9:
                time.sleep(0.002)
        self.assert_done(self.run_job(*self.SETTINGS, groups=SPLIT_GROUPS))
        wanted = read_datasets(self.directory / "whole/tiny.h5")
        found = read_datasets(self.results / "tiny.h5")
        for name in ["kaon/correlator", "loops/correlator", "fields/tiles"]:
            self.assert_close(found[name].ravel(), wanted[name].ravel(), 1e-8, name)
        blocks = len(found["fields/right_blocks"])
        self.assert_equal(found["fields/tiles"][::blocks + 1].trace(axis1=3, axis2=4).sum(0)[0],
                          found["loops/correlator"][0, 1, 0])

    def test_stored_fields_need_stored_modes(self) -> None:
        outcome = self.run_job(*self.SETTINGS, "quark.light.low_modes={count = 14}")
        self.assertEqual(outcome.status, 2)
        self.assertIn("need a directory", outcome.errors)


class Muon(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copyfile(ROOT / "jobs/g_minus_2.toml", self.directory / "job.toml")

    def test_the_example_is_planned_at_full_size(self) -> None:
        self.assert_planned_at_full_size(128)

    def test_the_example_gives_the_polarisation_of_its_correlators(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny", LINKS)
        self.assert_done(self.run_job(
            "gauge.files=ensemble/tiny", "quark.light.ls=2", "quark.strange.ls=2",
            "quark.light.low_modes.count=8", "source.grid.positions.grid=[1, 1, 1, 4]",
            "source.noise.hits=1", "measure.light.plateau=[1, 2]", "measure.strange.plateau=[2, 2]",
            "measure.strange.z_v=0.7", "measure.light.muon_mass=0.5"))
        found = read_datasets(self.results / "tiny.h5")
        conserved, local, averaged, strange = (
            found[f"{name}/correlator"].real.mean((0, 1, 2))
            for name in ["light_conserved", "light_local", "light_averaged", "strange_local"])
        z_v = (conserved @ [0, 1, 2, 1]) / (local @ [0, 1, 2, 1])
        g = z_v * np.array([conserved + z_v * (averaged - local), z_v * averaged])
        self.assert_close(found["light/z_v"], z_v, 1e-12)
        self.assert_close(found["light/g"], g, 1e-12)
        self.assert_close(found["strange/g"][1], 0.49 * strange, 1e-12)

        def polarisation(q_squared: Array) -> Array:
            t = np.array([0, 1, 2, -1])[:, None]
            return g @ (t**2 / 2 * (1 - np.sinc(np.sqrt(q_squared) * t / 2 / np.pi)**2))

        self.assert_close(found["light/polarisation"], polarisation(found["light/q_squared"]),
                          1e-12)
        # The other usual form of the integral, over s = q² / m².
        s = np.exp(np.arange(-20, 20, 0.001))
        z = 2 / (s + np.sqrt(s**2 + 4 * s))
        kernel = s * z**3 * (1 - s * z) / (1 + s * z**2)
        self.assert_close(found["light/a_mu"],
                          4 / 137.035999**2 * polarisation(s / 4) @ (kernel * s * 0.001), 1e-6)
        self.assertTrue((found["light/a_mu"] > 0).all())
        self.assertEqual(found["light_loop_averaged/correlator"].shape, (4, 3, 1, TIMES))
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        page = (self.directory / "results/report.html").read_text(encoding="utf-8")
        for words in ["Z_V", "light_averaged", "light_loop_averaged"]:
            self.assertIn(words, page)

    def test_the_polarisation_refuses_correlators_that_do_not_fit(self) -> None:
        for setting, words in {
                "measure.strange.local=light_local": "the quark and the source",
                "measure.strange.conserved=strange_local": "conserved_vector",
                "measure.light.local=strange_local": "before this one",
                'measure.strange_local.gammas=[["gx", "gx"]]': '["gy", "gy"]',
                "measure.light_local.sink_smear={width = 1, steps = 3}": "without smearing",
                "measure.strange_conserved.momenta=[[1, 0, 0]]": "zero momentum",
                "measure.strange.plateau=[6, 49]": "plateau"}.items():
            outcome = launch(["plan", "job.toml", *self.overrides(
                ['gauge={start="unit", lattice=[16, 16, 16, 96]}', setting])], ALONE,
                self.directory, 60)
            self.assertEqual(outcome.status, 2, setting)
            self.assertIn(words, outcome.errors)


class Benchmark(ProgramTest):
    def test_it_checks_the_fields_and_prints_both_rates(self) -> None:
        outcome = launch("bench fields --lattice 4 2 2 4 --vectors 5 --json".split(),
                         [(2, "")], self.directory, 120)
        self.assert_done(outcome)
        figures = json.loads(outcome.output)
        self.assertLess(figures["error"], 1e-13)
        self.assertAlmostEqual(
            figures["fraction_of_matrix_product"] * figures["matrix_product_flops_per_second"] /
            figures["flops_per_second"], 1)

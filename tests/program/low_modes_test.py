"""The eigensolver against Grid and dense matrices, and deflation in each of its layouts."""
import json
import shutil
from typing import Any

import dense_lattice as dense
import h5py
import numpy as np
from dense_lattice import SITES, VOLUME, Array, dagger
from harness import ALONE, ROOT, ProgramTest, launch, read_datasets
from tiny_lattice import JOB, LINKS, SINGLE_RANKS, SPLIT_GROUPS, TinyLattice

MOEBIUS = "quark.uneven = {mass = 0.1, m5 = 1.4, ls = 2, b = [1.5, 1.2], c = [0.5, 0.3]}\n"
MODES = 'measure.modes = {type = "eigenvalues", quark = "uneven", count = 10}\n'
STORED = "measure.modes.directory=modes"
TABLES = """
    measure.pion = {type = "meson", source = "point", quarks = ["light", "light"]}
    measure.current = {type = "three_point", source = "open", quark = "light"}
    [source.open]
    type = "sequential"
    source = "point"
    quarks = ["light", "light"]
    separation = 2
    """
GRIDS_JOB = """
    gauge.files = ["ensemble/lat.10"]
    quark.q = {mass = 0.05, m5 = 1.8, ls = 8}
    measure.low = {type = "eigenvalues", quark = "q", count = 3, operator = "unpreconditioned"}
    output.directory = "results"
    """
GRIDS_EIGENVALUES = [0.103592659419, 0.121786296381, 0.141631149672]


def moebius() -> Array:
    return dense.domain_wall(LINKS, 0.1, 1.4, [0] * 4, [1.5, 1.2], [0.5, 0.3])


def even_odd(d: Array) -> Array:
    """M on [odd site, slice, spin, colour]."""
    rows = np.arange(len(d)).reshape(2, VOLUME, 12).swapaxes(0, 1)
    even, odd = (rows[SITES.sum(1) % 2 == parity].ravel() for parity in (0, 1))
    across = d[np.ix_(odd, even)] @ np.linalg.solve(d[np.ix_(even, even)], d[np.ix_(even, odd)])
    return np.eye(len(odd)) - across @ np.linalg.inv(d[np.ix_(odd, odd)])


class Grid(ProgramTest):
    def test_the_lowest_eigenvalues_of_the_unpreconditioned_operator(self) -> None:
        self.write_job(GRIDS_JOB)
        self.assert_done(self.run_job())
        np.testing.assert_allclose(read_datasets(self.results / "lat.10.h5")["low/eigenvalues"],
                                   GRIDS_EIGENVALUES, rtol=0, atol=1e-11)


class Eigenpairs(TinyLattice):
    def test_none_is_missed_and_the_files_hold_the_vectors(self) -> None:
        found = self.measure(MOEBIUS + MODES, STORED, "measure.modes.basis=28",
                             groups=[(4, "-geom 2 1 1 2")])
        m = even_odd(moebius())
        normal = dagger(m) @ m
        values = found["modes/eigenvalues"]
        self.assert_equal(values, np.linalg.eigvalsh(normal)[:10])

        def vector(index: int) -> Array:
            with h5py.File(self.directory / f"modes/tiny/uneven.{index}.h5", "r") as file:
                return file["field"][()].ravel().view("complex64")

        vectors = np.stack([vector(index) for index in range(10)], axis=1).astype(complex)
        self.assertLess(np.abs(dagger(vectors) @ vectors - np.eye(10)).max(), 1e-6)
        residuals = np.linalg.norm(normal @ vectors - values * vectors, axis=0)
        self.assertLess(residuals.max(), 1e-5)
        np.testing.assert_allclose(found["modes/residuals"], residuals, rtol=0.05)

    def test_the_unpreconditioned_moebius_operator_with_a_given_polynomial(self) -> None:
        d = moebius()
        exact = np.linalg.eigvalsh(dagger(d) @ d)
        for degree in [9, 10]:
            polynomial = f"{{degree = {degree}, from = {exact[40]}, to = {1.01 * exact[-1]}}}"
            found = self.measure(MOEBIUS + MODES, "measure.modes.operator=unpreconditioned",
                                 f"measure.modes.chebyshev={polynomial}")
            self.assert_equal(found["modes/eigenvalues"], exact[:10])

    def test_a_stored_set_is_loaded_if_it_suffices(self) -> None:
        first = self.measure(MOEBIUS + MODES, STORED)
        fewer = self.measure(MOEBIUS + MODES, STORED, "measure.modes.count=7",
                             groups=[(2, "-geom 2 1 1 1")])
        self.assertEqual(fewer["modes/applications"], 0)
        for name in ["modes/eigenvalues", "modes/residuals"]:
            np.testing.assert_array_equal(fewer[name], first[name][:7])
        more = self.measure(MOEBIUS + MODES, STORED, "measure.modes.count=11")
        self.assertGreater(more["modes/applications"], 0)

        files = {path: path.read_bytes() for path in self.directory.glob("modes/tiny/*")}
        self.assertEqual(len(files), 11)
        for count in [11, 12]:
            outcome = self.run_job(STORED, "quark.uneven.mass=0.1001",
                                   f"measure.modes.count={count}")
            self.assertEqual(outcome.status, 2)
            self.assertIn("uneven.0.h5: it is a low mode of another action", outcome.errors)
        outcome = self.run_job(STORED, "measure.modes.count=4", "measure.modes.tolerance=1e-7")
        self.assertEqual(outcome.status, 2)
        self.assertIn("ask for count = 11 and tolerance = 1e-07", outcome.errors)
        self.assertEqual(files, {path: path.read_bytes() for path in files})

    def test_each_version_is_loaded_but_not_on_other_links(self) -> None:
        shutil.copytree(ROOT / "tests/data/formats/low-modes", self.directory, dirs_exist_ok=True)
        dense.write_nersc(self.directory / "unit", LINKS)
        for version in ["version-1", "version-2"]:
            stored = f"measure.modes.directory={version}"
            self.assertIn("2 low modes of q, 0.187 to 0.187, loaded",
                          self.run_job(stored, f"output.directory=from-{version}").output)
            outcome = self.run_job(stored, 'gauge={files=["unit"]}')
            self.assertEqual(outcome.status, 2)
            self.assertIn("q.0.h5: it is a low mode of another action or gauge", outcome.errors)

    def test_two_sets_of_one_quark_cannot_share_their_files(self) -> None:
        self.write_job(JOB + MOEBIUS + MODES + """
            measure.mres = {type = "ward", source = "point", quark = "uneven"}
            """)
        outcome = self.run_job(STORED, 'quark.uneven.low_modes={count=4, directory="./modes/"}')
        self.assertEqual(outcome.status, 2)
        self.assertIn("two sets of modes of uneven, this one and that of /modes", outcome.errors)

    def test_each_slip_is_named(self) -> None:
        self.write_job(JOB + MOEBIUS + MODES)
        for settings, status, words in [
                (["count=1000"], 2, "from 1 to 192"),
                (["basis=12"], 2, "from 26 to 384"),
                (["held_by=io"], 2, "contract"),
                (["chebyshev={degree = 4, from = 2, to = 1}"], 2, "greater than 'from'"),
                (["directory=job.toml"], 2, "cannot write"),
                (["directory=~/modes"], 2, "only a shell expands"),
                (["chebyshev={degree = 8, from = 1e-3, to = 30}", "max_restarts=1"], 1,
                 "only 0 eigenvalues below 0.001"),
                (["chebyshev={degree = 2, from = 0.5, to = 1}"], 1, "must reach past the highest"),
                (["chebyshev={degree = 400, from = 0.5, to = 1}"], 1, "met NaN")]:
            with self.subTest(settings):
                outcome = self.run_job(*(f"measure.modes.{setting}" for setting in settings))
                self.assertEqual(outcome.status, status)
                self.assertIn(words, outcome.errors)


class Deflation(TinyLattice):
    def test_each_layout_gives_the_same_numbers_in_fewer_iterations(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny2", LINKS)
        plain = self.measure(TABLES, "solver.tolerance=1e-10")
        for holder, precision, groups in [("solve", "single", ALONE),
                                          ("solve", "half", SINGLE_RANKS),
                                          ("contract", "single", SPLIT_GROUPS)]:
            with self.subTest(holder=holder, precision=precision):
                modes = f'quark.light.low_modes={{count=64, held_by="{holder}", directory="m"}}'
                found = self.measure(TABLES, modes, "solver.tolerance=1e-10",
                                     f"solver.precision={precision}", groups=groups)
                iterations = found["solves/iterations"] / plain["solves/iterations"]
                self.assertLess(iterations.max(), 0.7)
                self.assertLessEqual(found["solves/true_residual"].max(), 1e-10)
                self.assertEqual(len(found["gauge/low_modes/light/eigenvalues"]), 64)
                for name in ["pion/correlator", "current/correlator"]:
                    self.assert_equal(found[name], plain[name], name)
        self.assertEqual(found["gauge/low_modes/light/applications"], 0)

    def test_modes_stream_to_the_solver_groups_that_did_not_compute_them(self) -> None:
        tables = """
            source.grid = {type = "point", positions = {grid = [2, 1, 1, 2]}}
            measure.mres = {type = "ward", source = "grid", quark = "light"}
            """
        settings = ["quark.light.low_modes.count=20", "solver.tolerance=1e-6"]
        alone = self.measure(tables, *settings)
        found = self.measure(tables, *settings, groups=[*SPLIT_GROUPS, (2, "-modcolor 2")])
        np.testing.assert_allclose(found["solves/iterations"], alone["solves/iterations"], atol=1)
        timeline = (self.results / ".modqcd/timeline/1.jsonl").read_text(encoding="utf-8")
        events = [json.loads(line) for line in timeline.splitlines()[1:]]
        activities = [event["activity"] for event in events if "low_modes" in event["what"]]
        self.assertEqual((activities.count("solve"), activities.count("receive")), (1, 16))

    def test_plan_puts_the_memory_where_the_modes_are(self) -> None:
        self.write_job(JOB + TABLES)

        def plan(*settings: str) -> Any:
            arguments = ["plan", "job.toml", "--json", "--group-size", "1", *self.overrides([
                'gauge={start="unit", lattice=[16, 16, 16, 16]}', "quark.light.ls=8", *settings])]
            outcome = launch(arguments, ALONE, self.directory, 60)
            self.assert_done(outcome)
            return json.loads(outcome.output)["group_sizes"][0]["bytes_per_rank"]

        set_bytes = 100 * 16**4 // 2 * 8 * 12 * 8
        plain = plan()
        for holder, other in [("solve", "contract"), ("contract", "solve")]:
            sized = plan(f'quark.light.low_modes={{count=100, held_by="{holder}"}}')
            self.assertGreater(sized[holder] - plain[holder], set_bytes)
            self.assertLess(sized[other] - plain[other], set_bytes)

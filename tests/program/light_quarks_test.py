"""Block CG, the multigrid and compressed low modes, through the program."""
import json
import os
import shutil
import signal
import time
from typing import Any

import dense_lattice as dense
import h5py
import numpy as np
from checkpoint_test import indices
from harness import ALONE, ROOT, Launch, ProgramTest, Running, launch, read_datasets
from low_modes_test import MOEBIUS, TABLES, even_odd, moebius
from tiny_lattice import JOB, ORIGIN, SPLIT_GROUPS, TinyLattice

SAMPLE = ROOT / "tests/data/formats/compressed-modes-version-1"
TWO_SOLVER_GROUPS: Launch = [(1, "-modcolor 0"), (2, "-modcolor 1 -geom 1 1 1 2"),
                             (1, "-modcolor 2")]
PION = 'measure.pion = {type = "meson", source = "point", quarks = ["light", "light"]}\n'
MORE_SOURCES = f"source.point.positions=[{ORIGIN}, [0, 0, 0, 0], [1, 1, 0, 2]]"
MULTIGRID = "solver.method=multigrid"
AVERAGED = "measure.pion.ama={exact=1, tolerance=1e-3}"
STORED = "quark.light.multigrid.directory=modes"


class Methods(TinyLattice):
    def activities(self, words: str) -> list[str]:
        timeline = (self.results / ".modqcd/timeline/1.jsonl").read_text(encoding="utf-8")
        events = [json.loads(line) for line in timeline.splitlines()[1:]]
        return [event["activity"] for event in events if words in event["what"]]

    def test_the_wall_weight_changes_only_the_iterations(self) -> None:
        plain = self.measure(PION, "solver.wall_weight=1")
        weighted = self.measure(PION, "solver.wall_weight=0.3", groups=SPLIT_GROUPS)
        self.assert_equal(weighted["pion/correlator"], plain["pion/correlator"], "pion")
        self.assertNotEqual(weighted["solves/iterations"].sum(), plain["solves/iterations"].sum())

    def test_each_gives_the_same_numbers(self) -> None:
        plain = self.measure(TABLES)

        def share_of_iterations(*settings: str, groups: Launch = SPLIT_GROUPS) -> Any:
            found = self.measure(TABLES, *settings, groups=groups)
            self.assertLessEqual(found["solves/true_residual"].max(), 1e-12)
            for name in ["pion/correlator", "current/correlator"]:
                self.assert_equal(found[name], plain[name], name)
            return (found["solves/iterations"] / plain["solves/iterations"]).max()

        compressed = "quark.light.low_modes={count=40, compress={basis=24, block=[2, 2, 2, 2]}}"
        self.assertLess(share_of_iterations("solver.method=block"), 0.8)
        self.assertLess(share_of_iterations(compressed), 0.8)
        self.assertLess(share_of_iterations(MULTIGRID, "solver.batch=5", "solver.precision=double",
                                            groups=ALONE), 0.8)
        # This quark is too heavy for smoothed modes to save any.
        share_of_iterations(compressed, *(f"quark.light.low_modes.{setting}" for setting in [
            "held_by=contract", "rounds=3", "round_iterations=4"]))

    def test_the_modes_save_applications_of_the_operator(self) -> None:
        """Without a twist or a sign, the constant modes are very light."""
        def most(*settings: str) -> Any:
            light = "quark.light={mass=0.0001, m5=1.2, ls=8, boundary=[1, 1, 1, 1]}"
            found = self.measure(PION, light, "solver.tolerance=1e-8", *settings)
            return found["solves/iterations"].max()

        plain = most()
        held = 'quark.light.low_modes={count=24, compress=true, held_by="contract", rounds=1}'
        self.assertLess(4 * most(MULTIGRID), plain / 4)
        once = most(held)
        self.assertLess(once, 0.8 * plain)
        again = most(held, "quark.light.low_modes.rounds=4",
                     "quark.light.low_modes.round_iterations=20")
        self.assertLess(again, once)

    def test_all_iterations_count_towards_the_limit(self) -> None:
        self.write_job(JOB + PION)
        for setting in ["solver.method=block",
                        'quark.light.low_modes={count=4, compress=true, held_by="contract"}']:
            outcome = self.run_job(setting, "solver.max_iterations=3")
            self.assertEqual(outcome.status, 1)
            self.assertIn("reached max_iterations", outcome.errors)

    def test_one_set_up_serves_all_solver_groups(self) -> None:
        self.measure(PION, MULTIGRID, MORE_SOURCES, groups=TWO_SOLVER_GROUPS)
        activities = self.activities("multigrid/light")
        self.assertEqual((activities.count("solve"), activities.count("receive")), (1, 1))

    def test_a_job_resumes_with_another_method(self) -> None:
        before = self.measure(PION)
        outcome = self.run_job(f"output.directory={self.results}", MULTIGRID)
        self.assertNotIn("wrote", outcome.output)
        outcome = self.run_job(f"output.directory={self.results}", MULTIGRID, MORE_SOURCES)
        self.assert_done(outcome)
        self.assertNotIn("light from point[0]", outcome.output)
        after = read_datasets(self.results / "tiny.h5")
        self.assertEqual(before.keys(), after.keys())
        np.testing.assert_array_equal(after["pion/correlator"][:1], before["pion/correlator"])

    def test_sloppy_solves_are_tied_to_their_method(self) -> None:
        self.measure(PION, MORE_SOURCES, AVERAGED)
        for method, status in [("cg", 0), ("block", 2), ("multigrid", 2)]:
            outcome = self.run_job(f"output.directory={self.results}", MORE_SOURCES, AVERAGED,
                                   f"solver.method={method}")
            self.assertEqual(outcome.status, status, outcome.errors)

    def test_ritz_values_bound_the_eigenvalues_and_the_file_holds_their_modes(self) -> None:
        found = self.measure(MOEBIUS + """
            [measure.modes]
            type = "eigenvalues"
            quark = "uneven"
            count = 12
            compress = {basis = 10, block = [4, 2, 2, 2]}
            directory = "modes"
            """, groups=[(2, "-geom 1 1 1 2")])
        m = even_odd(moebius())
        normal = dense.dagger(m) @ m
        exact = np.linalg.eigvalsh(normal)[:12]
        self.assertTrue((found["modes/ritz_values"] > 0.999 * exact).all())
        np.testing.assert_allclose(found["modes/ritz_values"][:3], exact[:3], rtol=0.05)

        with h5py.File(self.directory / "modes/tiny/uneven.compressed.h5", "r") as file:
            sites = file["field"][()].reshape(2, 32, -1)
        # As docs/light-quarks.md has it, for two blocks of 32 sites and Ls = 2.
        spinors = sites[..., :10 * 52].copy().view([("words", "<i4", 12), ("scale", "<f4")])
        words = spinors["words"]
        basis = ((words << 16) + 1j * words) * spinors["scale"][..., None]
        coarse = sites[..., 10 * 52:].copy().view("complex64").reshape(2, -1)[:, :240]
        modes = np.einsum("bxsvc,bmsv->bxscm", basis.reshape(2, 16, 2, 10, 12),
                          coarse.reshape(2, 12, 2, 10))
        modes = modes.reshape(-1, 12)
        np.testing.assert_allclose(dense.dagger(modes) @ normal @ modes, np.eye(12), atol=1e-3)


class Files(TinyLattice):
    def test_a_stored_set_up_is_loaded_on_any_grid(self) -> None:
        first = self.measure(PION, STORED, groups=[(2, "-geom 2 1 1 1")])
        file = self.directory / "modes/tiny/light.compressed.h5"
        content = file.read_bytes()
        outcome = self.run_job(STORED, groups=[(2, "-geom 1 1 1 2")])
        self.assertIn("compressed modes of light, loaded", outcome.output)
        again = read_datasets(self.directory / "results/tiny.h5")
        np.testing.assert_allclose(again["solves/iterations"], first["solves/iterations"], atol=1)

        dense.write_nersc(self.directory / "tiny", dense.near_identity(2, (dense.VOLUME, 4), 0.15))
        for setting, words in [("quark.light.mass=0.31", "another action"),
                               ('gauge.files=["tiny"]', "another gauge field"),
                               ("quark.light.multigrid.count=7", "where 7 modes on 24 basis")]:
            outcome = self.run_job(STORED, setting, "output.directory=other")
            self.assertEqual(outcome.status, 2)
            self.assertIn(words, outcome.errors)
            shutil.rmtree(self.directory / "other")
        self.assertEqual(file.read_bytes(), content)

        damaged = bytearray(content)
        damaged[-2000] ^= 1
        file.write_bytes(damaged)
        self.assertIn("it is damaged", self.run_job(STORED, "output.directory=other").errors)

    def test_version_1_is_loaded(self) -> None:
        shutil.copytree(SAMPLE, self.directory, dirs_exist_ok=True)
        self.assertIn("compressed modes of q, loaded", self.run_job().output)
        self.assert_done(self.run_job("quark.q.multigrid.directory=new", "output.directory=fresh"))
        loaded, fresh = (read_datasets(self.directory / folder / "unit.h5")["solves/iterations"]
                         for folder in ["results", "fresh"])
        np.testing.assert_allclose(loaded, fresh, atol=2)

    def test_each_slip_is_named(self) -> None:
        self.assert_refused(PION, {
            "solver.method=amg": "multigrid",
            "quark.light.multigrid.block=[2, 2, 2, 3]": "such as 4x2x2x4",
            "quark.light.multigrid.basis=1000": "from 1 to 192",
            "quark.light.multigrid.count=1000": "from 1 to 24",
            "quark.light.multigrid.levels=3": "levels",
            "quark.light.low_modes={compress=true}": "count",
            "quark.light.low_modes={count=4, compress=true, basis=30}": "apply to compressed",
            "quark.light.low_modes={count=4, compress=true, rounds=2}": "rounds"})


class Choice(ProgramTest):
    def plan(self, lattice: list[int], *settings: str) -> tuple[str, Any]:
        self.write_job(JOB + PION)
        outcome = launch(["plan", "job.toml", "--json", *self.overrides([
            f'gauge={{start="unit", lattice={lattice}}}', "quark.light.ls=12",
            "quark.light.mass=0.001", *settings])], ALONE, self.directory, 60)
        self.assert_done(outcome)
        return outcome.errors, json.loads(outcome.output)

    def test_it_follows_the_mass_the_volume_and_the_number_of_solves(self) -> None:
        large = [16, 16, 16, 32]
        for lattice, settings, words in [
                (large, [], "block CG"),
                (large, [MORE_SOURCES], "multigrid CG"),
                (large, [MORE_SOURCES, "quark.light.mass=0.04"], "plain CG"),
                (large, [MORE_SOURCES, AVERAGED], "plain CG in its sloppy"),
                (large, [MORE_SOURCES, "quark.light.low_modes.count=9"], "deflated CG"),
                ([8, 8, 8, 8], [MORE_SOURCES], "plain CG")]:
            self.assertIn(f"quark.light is solved by {words}", self.plan(lattice, *settings)[0])
        self.assertNotIn("is solved by", self.plan(large, "solver.method=block", STORED)[0])


class Interruptions(ProgramTest):
    LIGHT = ["quark.light={mass=0.001, m5=1.8, ls=4}", "solver.tolerance=1e-6"]

    def setUp(self) -> None:
        super().setUp()
        self.write_job(JOB.replace("tiny*", "lat.10") + PION)

    def iterations(self, folder: str, *settings: str) -> Any:
        self.assert_done(self.run_job(*self.LIGHT, *settings, f"output.directory={folder}"))
        return read_datasets(self.directory / folder / "lat.10.h5")["solves/iterations"]

    def test_a_set_up_goes_on_after_a_kill_and_a_stop(self) -> None:
        settings = [*self.LIGHT, MULTIGRID]
        always = "quark.light.multigrid.checkpoint_seconds=1e-9"
        with Running(self.job_arguments(*settings, always), ALONE, self.directory) as job:
            while job.process.poll() is None and not indices(self.results):
                time.sleep(0.01)
        with Running(self.job_arguments(*settings, always), [(2, "")], self.directory) as job:
            self.assertTrue(job.read_until("goes on from its checkpoint"))
            os.kill(job.process_of(1), signal.SIGUSR1)
            self.assertEqual(job.ending().status, 75)
        self.assertIn("goes on from its checkpoint", self.run_job(*settings).output)
        self.assertEqual(indices(self.results), [])
        resumed = read_datasets(self.results / "lat.10.h5")["solves/iterations"]
        np.testing.assert_allclose(resumed, self.iterations("whole", MULTIGRID), atol=2)

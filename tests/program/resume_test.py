"""Jobs that are stopped, killed, grown or changed lose nothing and mix nothing."""
import json
import random
import shutil
import signal
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import (ALONE, QUICK_JOB, ROOT, SMALL_GAUGE, THREE_GROUPS, Launch, Outcome,
                     ProgramTest, Running, launch, read_datasets)

STOPPED = 75
TWO_ROW_GAUGE = ROOT / "tests/data/gauge/4x4x4x8.two-row.nersc"
PION = 'measure.pion={type="meson", source="point", quarks=["light", "light"]}'
# One solve of this takes minutes.
ENDLESS = ['gauge={start="unit", lattice=[8, 8, 8, 16]}', "quark.light={mass=1e-4, m5=1.8, ls=48}",
           "solver.tolerance=1e-14"]


def solves_in(outcome: Outcome) -> int:
    return outcome.output.count(" iterations, ")


class ResumeTest(ProgramTest):
    def status(self, *settings: str) -> Any:
        outcome = launch(["status", "job.toml", "--json", *self.overrides(settings)], ALONE,
                         self.directory, limit=30)
        self.assert_done(outcome)
        return json.loads(outcome.output)

    def assert_same_results(self, file: Path, reference: Path) -> None:
        found, wanted = read_datasets(file), read_datasets(reference)
        self.assertEqual(found.keys(), wanted.keys())
        for name, values in wanted.items():
            if name.split("/")[-1] in ["correlator", "pp", "pj5q", "pa0", "plaquette"]:
                self.assert_close(found[name], values, 1e-5, name)
            elif name.split("/")[-1] in ["positions", "gammas", "quark", "source", "index"]:
                np.testing.assert_array_equal(found[name], values, name)


class Growing(ResumeTest):
    def test_only_what_is_new_is_computed(self) -> None:
        self.assertEqual(self.status()["propagators"], {"total": 4, "finished": 0, "left": 4})
        self.assertEqual(solves_in(self.run_job()), 4)
        written = (self.results / "lat.10.h5").stat().st_mtime_ns
        again = self.run_job("solver.max_iterations=5000", groups=THREE_GROUPS)
        self.assert_done(again)
        self.assertEqual(solves_in(again), 0)
        self.assertEqual((self.results / "lat.10.h5").stat().st_mtime_ns, written)
        self.assertTrue(self.status()["finished"])

        positions = "source.point.positions=[[1, 2, 3, 5], [3, 3, 3, 3], [0, 0, 0, 0]]"
        self.assertEqual(self.status(positions)["measurements"]["kaon"]["left"], 1)
        self.assertEqual(solves_in(self.run_job(positions)), 2)
        self.assertEqual(solves_in(self.run_job(positions, PION)), 3)
        self.add_configuration("lat.20")
        self.assertEqual(solves_in(self.run_job(positions, PION)), 6)
        # The same field, once in three runs and once in one.
        self.assert_same_results(self.results / "lat.10.h5", self.results / "lat.20.h5")

    def test_a_measurement_that_leaves_the_job_stays_in_the_file(self) -> None:
        self.assert_done(self.run_job(PION))
        before = read_datasets(self.results / "lat.10.h5")
        self.assert_done(self.run_job('measure.mres2={type="ward", source="point", quark="light"}'))
        after = read_datasets(self.results / "lat.10.h5")
        np.testing.assert_array_equal(after["pion/correlator"], before["pion/correlator"])
        self.assertIn(PION, after["job/earlier_texts"][0])
        self.assertEqual(solves_in(self.run_job(PION)), 0)

    def test_changed_physics_is_refused(self) -> None:
        self.assert_done(self.run_job())
        before = (self.results / "lat.10.h5").read_bytes()
        shutil.copyfile(TWO_ROW_GAUGE, self.directory / "lat.10")
        for setting, words in [("quark.strange.mass=0.7", "'kaon' with other parameters"),
                               ("solver.tolerance=1e-10", "with other parameters"),
                               ("measure.kaon.momenta=[[1, 0, 0]]", "'kaon'"),
                               ("measure.kaon.ama={tolerance=1e-3, exact=1}", "'kaon'"),
                               ("source.point.positions=[[0, 0, 0, 0]]", "source positions"),
                               ("gauge.files=lat.10", "another gauge field")]:
            with self.subTest(setting):
                outcome = self.run_job(setting)
                self.assertEqual(outcome.status, 2)
                self.assertIn(words, outcome.errors)
                self.assertEqual((self.results / "lat.10.h5").read_bytes(), before)

    def test_chains_have_a_folder_each(self) -> None:
        self.add_configuration("lat.30")
        self.add_configuration("lat.0020")
        self.assert_done(self.run_job(
            "source.point.positions=[[0, 0, 0, 0]]", "gauge={}",
            'gauge.chain.a={pattern="ensemble/lat.{}", trajectories={first=10, last=35, step=20}}',
            'gauge.chain.b={pattern="ensemble/lat.{:04}", trajectories=[20]}'))
        self.assertEqual(sorted(str(path.relative_to(self.results))
                                for path in self.results.glob("[ab]/*")),
                         ["a/lat.10.h5", "a/lat.30.h5", "b/lat.0020.h5"])


class Stopping(ResumeTest):
    def test_a_signal_stops_a_solve_and_frees_the_directory(self) -> None:
        with Running(self.job_arguments(*ENDLESS), THREE_GROUPS, self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            self.assertTrue(self.status(*ENDLESS)["running"])
            second = self.run_job(*ENDLESS)
            self.assertEqual(second.status, 2)
            self.assertIn("another job is running", second.errors)
            job.process.send_signal(signal.SIGUSR1)
            self.assertEqual(job.process.wait(timeout=60), STOPPED)
        self.assertFalse(self.status(*ENDLESS)["running"])

    def test_a_time_limit_stops_a_solve(self) -> None:
        outcome = launch([*self.job_arguments(*ENDLESS), "--time-limit", "0:00:01"], ALONE,
                         self.directory, limit=60)
        self.assertEqual(outcome.status, STOPPED, outcome.errors)
        self.assertEqual((solves_in(outcome), self.result_names()), (0, []))

    def test_a_failed_solve_loses_no_finished_measurement(self) -> None:
        self.assertEqual(self.run_job("quark.strange.solver.max_iterations=3").status, 1)
        self.assertEqual(self.status()["measurements"]["mres"]["finished"], 1)
        self.assert_done(self.run_job())
        self.assertEqual(len(read_datasets(self.results / "lat.10.h5")["solves/index"]), 48)

    def test_a_full_disk_loses_nothing(self) -> None:
        """A limit on the size of files lets the pieces be written, but not the result file."""
        momenta = [[n, 0, 0] for n in range(200)]
        many = ["measure.kaon.gammas=all", f"measure.kaon.momenta={momenta}"]
        with Running(self.job_arguments(*many), ALONE, self.directory,
                     largest_file=10 << 20) as job:
            self.assertTrue(job.read_until("cannot write"))
            self.assertEqual(job.process.wait(timeout=60), 1)
        self.assertEqual(self.result_names(), [])
        self.assertEqual(solves_in(self.run_job(*many)), 0)
        self.assertEqual(self.result_names(), ["lat.10.h5"])


class KillTest(ResumeTest):
    def survive(self, kills: int, sources: int, layouts: list[Launch]) -> None:
        positions = [[n % 4, n // 2, 0, n] for n in range(sources)]
        self.write_job(QUICK_JOB.replace("[[0, 0, 0, 0], [1, 2, 3, 5]]", str(positions))
                       + "[groups]\nio = [0]\ncontract = [1]\n")
        self.add_configuration("lat.20", TWO_ROW_GAUGE)
        self.add_configuration("lat.30", SMALL_GAUGE)
        began = time.monotonic()
        self.assert_done(self.run_job("output.directory=alone", limit=600))
        seconds_per_solve = (time.monotonic() - began) / (6 * sources)

        chance = random.Random(1)
        left = 3 * sources
        for kill in range(kills):
            with Running(self.job_arguments(), layouts[kill % len(layouts)], self.directory) as job:
                self.assertTrue(job.read_until("to do:"))
                if kill % 2 == 0:  # half of the kills come while results travel and are written
                    job.read_until(" iterations, ")
                time.sleep(chance.uniform(0, seconds_per_solve))
            now_left = self.status()["measurements"]["kaon"]["left"]
            self.assertLessEqual(now_left, left)
            left = now_left
        unsolved = self.status()["propagators"]["left"]
        last = self.run_job(groups=layouts[0], limit=600)
        self.assert_done(last)
        self.assertEqual(solves_in(last), unsolved)
        for name in ["lat.10.h5", "lat.20.h5", "lat.30.h5"]:
            self.assert_same_results(self.results / name, self.directory / "alone" / name)
        self.assertEqual(list((self.results / ".modqcd/pieces").iterdir()), [])


class FewKills(KillTest):
    def test_three_kills(self) -> None:
        self.survive(kills=3, sources=2, layouts=[THREE_GROUPS, ALONE])


class ManyKills(KillTest):
    def test_twenty_kills_on_six_groups(self) -> None:
        six_groups = [(1, "-modcolor 0"), (2, "-modcolor 1 --group-size 1"), (1, "-modcolor 2"),
                      (2, "-modcolor 3 -geom 2 1 1 1"), (4, "-modcolor 4")]
        self.survive(kills=20, sources=7, layouts=[six_groups, six_groups, THREE_GROUPS, ALONE])

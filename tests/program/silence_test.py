"""No rank holds a job up in silence, and no healthy job is taken for a frozen one."""
import os
import shutil
import signal
import socket
import time

import decks as d
from failures_test import FAILED, FailureTest
from harness import THREE_GROUPS, Running, with_descendants
from resume_test import ENDLESS, STOPPED, ResumeTest, solves_in

LIMIT = 5
SHORT_LIMIT = ["--silence-limit", f"0:00:{LIMIT:02}"]


class SilenceTest(ResumeTest, FailureTest):
    def freeze(self, job: Running, *ranks: int) -> str:
        """Returns the words that name the last of them."""
        processes = [job.process_of(rank) for rank in ranks]
        time.sleep(1)  # for their first beats
        for process in processes:
            os.kill(process, signal.SIGSTOP)
        node = socket.gethostname()
        return f"rank {ranks[-1]}, process {processes[-1]} on {node}, has been silent"

    def assert_job_ends_with_its_work_kept(self, *frozen: int) -> None:
        shutil.rmtree(self.results, ignore_errors=True)
        for number in range(11, 200):  # more than it gets through
            self.add_configuration(f"lat.{number}")
        with Running([*self.job_arguments(), *SHORT_LIMIT], THREE_GROUPS, self.directory) as job:
            self.assertTrue(job.read_until("wrote "))
            named = self.freeze(job, *frozen)
            before = self.status()["measurements"]["kaon"]["finished"]
            outcome = job.ending()
        self.assert_ends(outcome, FAILED, named)
        self.assertNotIn("on request", outcome.errors)
        after = self.status()
        self.assertFalse(after["running"])
        self.assertGreaterEqual(after["measurements"]["kaon"]["finished"], max(before, 2))

        first = 'gauge.files=["ensemble/lat.10", "ensemble/lat.11"]'
        left = self.status(first)["propagators"]["left"]
        resumed = self.run_job(first)
        self.assert_done(resumed)
        self.assertEqual(solves_in(resumed), left)
        self.assert_same_results(self.results / "lat.11.h5", self.results / "lat.10.h5")


class Short(SilenceTest):
    def test_a_frozen_coordinator(self) -> None:
        self.assert_job_ends_with_its_work_kept(0)

    def test_a_frozen_rank_in_a_solve(self) -> None:
        with Running([*self.job_arguments(*ENDLESS), *SHORT_LIMIT], [(2, "")],
                     self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            named = self.freeze(job, 1)
            self.assert_ends(job.ending(), FAILED, named)

    def test_a_frozen_rank_in_a_deck(self) -> None:
        text = d.deck(d.plaquette(), d.flow("flowed", 1000000, 1000), nrow=(4, 4, 4, 8))
        (self.directory / "deck.xml").write_text(text, encoding="utf-8")
        with Running(["-i", "deck.xml", "-o", "out.xml", *SHORT_LIMIT], [(2, "")],
                     self.directory) as job:
            self.assertTrue(job.read_until("PLAQUETTE"))
            named = self.freeze(job, 0)
            self.assert_ends(job.ending(), FAILED, named)
        self.assertIn("<Plaquette>", (self.directory / "out.xml").read_text(encoding="utf-8"))

    def test_a_long_solve_outlasts_a_suspension_and_stops_on_an_idle_ranks_signal(self) -> None:
        arguments = self.job_arguments(*ENDLESS, "groups={io=[0], contract=[1]}")
        with Running([*arguments, *SHORT_LIMIT], THREE_GROUPS, self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            family = with_descendants(job.process.pid)
            for sent in [signal.SIGSTOP, signal.SIGCONT]:
                for process in family:
                    os.kill(process, sent)
                time.sleep(LIMIT + 2)
            os.kill(job.process_of(2), signal.SIGUSR1)
            outcome = job.ending()
        self.assertEqual((outcome.status, solves_in(outcome)), (STOPPED, 0), outcome.errors)
        self.assertNotIn("silent", outcome.errors)


class Long(SilenceTest):
    def test_frozen_groups(self) -> None:
        for ranks in [[2], [3], [0, 1, 2]]:
            with self.subTest(ranks=ranks):
                self.assert_job_ends_with_its_work_kept(*ranks)

    def test_a_signal_gets_around_frozen_ranks(self) -> None:
        groups = [(1, "-modcolor 0"), (7, "-modcolor 1 --group-size 1")]
        arguments = self.job_arguments(*ENDLESS, "measure.kaon.quarks=['light', 'light']")
        with Running(arguments, groups, self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            frozen = [job.process_of(rank) for rank in (4, 6, 7)]
            self.freeze(job, 4, 6, 7)
            os.kill(job.process_of(5), signal.SIGUSR1)
            self.assertTrue(job.read_until("stopped early on request"))
            for process in frozen:
                os.kill(process, signal.SIGCONT)
            self.assertEqual(job.ending().status, STOPPED)

    def test_a_time_limit_ends_a_job_with_a_frozen_rank(self) -> None:
        for rank in [0, 2]:
            with self.subTest(rank=rank), Running(
                    [*self.job_arguments(*ENDLESS), "--time-limit", "0:00:12"], THREE_GROUPS,
                    self.directory) as job:
                self.assertTrue(job.read_until("to do:"))
                named = self.freeze(job, rank)
                outcome = job.ending()
                self.assertEqual(outcome.status, STOPPED, outcome.errors)
                self.assertIn("after its --time-limit", outcome.errors)
                self.assertIn(named, outcome.errors)

    def test_a_deadline_for_streams_shortens_the_default(self) -> None:
        with Running(self.job_arguments(*ENDLESS, "streams.deadline_seconds=11"), [(2, "")],
                     self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            named = self.freeze(job, 1)
            self.assert_ends(job.ending(), FAILED, named + " for 11 s")

"""An outside group gets again what it has not acknowledged, however its launch has ended."""
import json
import os
import shlex
import signal
import time
from pathlib import Path

from harness import (ALONE, PROGRAM, Launch, Outcome, ProgramTest, Running, launch,
                     with_descendants)

HOST = os.environ["MODQCD_HOST"]
JOB = """\
gauge.files = ["ensemble/lat.*"]
output.directory = "results"
solver.tolerance = 1e-3
quark.q = {mass = 0.9, m5 = 1.0, ls = 2}
source.p = {type = "point", positions = [[0, 0, 0, 0], [1, 2, 3, 5], [2, 0, 0, 1]]}
measure.links = {type = "send", group = 9}
measure.out = {type = "send", group = 9, quark = "q", source = "p"}
"""
ONE_GROUP: Launch = [(1, "")]
SPLIT_GROUPS: Launch = [(1, "-modcolor 0"), (2, "-modcolor 1"), (1, "-modcolor 2")]


def fields(configuration: str, *indices: int) -> set[str]:
    return {configuration} | {f"{configuration}/q/p/{index}" for index in indices}


FIRST, SECOND = fields("lat.10", 0, 1, 2), fields("lat.20", 0, 1, 2)


def beside(groups: Launch, behaviour: str, ranks: int = 1) -> Launch:
    *others, (size, flags) = groups
    return [*others, (size, f"{flags} : -n {ranks} {shlex.quote(HOST)} {behaviour}")]


def received(outcome: Outcome) -> set[str]:
    return {line[4:] for line in outcome.output.splitlines() if line.startswith("got ")}


class Acknowledgements(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.add_configuration("lat.20")
        self.write_job(JOB)

    def run_with(self, behaviour: str, *settings: str) -> Outcome:
        return self.run_job(*settings, groups=beside(ONE_GROUP, behaviour))

    def propagators_sent(self) -> int:
        status = launch(["status", "job.toml", "--json"], ALONE, self.directory, 60)
        return int(json.loads(status.output)["measurements"]["out"]["finished"])

    def hold(self, when: str, field: str, sent: int) -> Running:
        """A launch whose host sits on a field, once so many propagators count as sent."""
        running = Running(self.job_arguments(), beside(ONE_GROUP, f"{when} holds {field}"),
                          self.directory)
        self.addCleanup(running.__exit__)
        self.assertTrue(running.read_until(f"got {field}"))
        deadline = time.monotonic() + 120
        while self.propagators_sent() < sent:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)
        return running

    def assert_resumes_with(self, wanted: set[str], *settings: str, host: str = "each") -> None:
        outcome = self.run_with(host, *settings)
        self.assert_done(outcome)
        self.assertEqual(received(outcome), wanted)
        self.assertEqual(self.result_names(), ["lat.10.h5", "lat.20.h5"])
        self.assertEqual(list(self.results.glob(".modqcd/unacknowledged/*/*")), [])

    def test_late_and_backwards_from_several_groups(self) -> None:
        outcome = self.run_job(groups=beside(SPLIT_GROUPS, "backwards", ranks=2))
        self.assert_done(outcome)
        self.assertEqual(received(outcome), FIRST | SECOND)
        self.assert_resumes_with(set())

    def test_a_kill_repeats_exactly_what_was_not_acknowledged_and_the_links(self) -> None:
        running = self.hold("each", "lat.20/q/p/1", sent=4)
        running.kill()
        running.process.wait()
        self.assert_resumes_with(fields("lat.20", 1, 2))

    def test_a_host_that_dies_gets_its_field_again(self) -> None:
        outcome = self.run_job(groups=beside(SPLIT_GROUPS, "each dies lat.10/q/p/2", ranks=2))
        self.assertNotIn(outcome.status, (0, 124))
        again = self.run_with("each")
        self.assert_done(again)
        self.assertLessEqual(fields("lat.10", 2), received(again))
        self.assertEqual(received(outcome) | received(again), FIRST | SECOND)

    def test_a_host_that_never_acknowledges(self) -> None:
        outcome = self.run_job(groups=beside(SPLIT_GROUPS, "never"))
        self.assertEqual(outcome.status, 1, outcome.errors)
        self.assertEqual(outcome.errors.count("modqcd: error"), 1, outcome.errors)
        self.assertRegex(outcome.errors, 'no acknowledgement came for "lat.* group 9 and 7 more')
        self.assertEqual(self.result_names(), ["lat.10.h5", "lat.20.h5"])
        self.assertEqual(self.propagators_sent(), 0)
        # Version 1 of these files, from which every later release must resume.
        owed = self.results / ".modqcd/unacknowledged/lat.10"
        self.assertEqual(sorted(path.name for path in owed.iterdir()),
                         ["links.links", "out.0_0_0_0.0", "out.1_2_3_5.0", "out.2_0_0_1.0"])
        self.assertEqual((owed / "links.links").read_text(), 'version = 1\nfield = "lat.10"\n')
        self.assert_resumes_with(FIRST | SECOND, host="unseen")

    def test_a_host_that_leaves_early_and_a_list_that_changes_its_order(self) -> None:
        outcome = self.run_with("each leaves lat.20/q/p/2")
        self.assertEqual(outcome.status, 1, outcome.errors)
        self.assertIn('"lat.20/q/p/2" to group 9; run the job again', outcome.errors)
        self.assert_resumes_with(fields("lat.20", 0),
                                 "source.p.positions=[[2, 0, 0, 1], [0, 0, 0, 0], [1, 2, 3, 5]]")

    def test_the_deadline_bounds_the_wait_for_the_last_acknowledgement(self) -> None:
        outcome = self.run_with("each holds lat.20/q/p/2", "streams.deadline_seconds=5")
        self.assertEqual(outcome.status, 1, outcome.errors)
        self.assertIn("deadline of 5 s while waiting for group 9", outcome.errors)
        self.assert_resumes_with(fields("lat.20", 2))

    def test_a_stop_takes_the_acknowledgements_that_follow_it(self) -> None:
        slow = self.job_arguments("source.p.positions={random = 100, seed = 1}")
        with Running(slow, beside(ONE_GROUP, "backwards"), self.directory) as running:
            self.assertTrue(running.read_until("got lat.10/q/p/1"))
            for process in with_descendants(running.process.pid):
                if Path(f"/proc/{process}/exe").resolve() == Path(PROGRAM).resolve():
                    os.kill(process, signal.SIGUSR1)
            self.assertFalse(running.read_until("no acknowledgement"))
            self.assertEqual(running.process.wait(), 75)
        self.assertEqual(list(self.results.glob(".modqcd/unacknowledged/*/*")), [])

    def test_a_host_without_a_promise_gets_only_what_it_has_not_had_and_the_links(self) -> None:
        running = self.hold("unpromised", "lat.20/q/p/1", sent=5)
        running.kill()
        running.process.wait()
        self.assert_resumes_with(fields("lat.20", 2), host="unpromised")
        self.assert_resumes_with(set(), host="unpromised")

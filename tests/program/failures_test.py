"""Every failure ends all groups with one message, the right status and no result file."""
import re
import struct
import subprocess

import decks as d
import numpy as np
from harness import (ALONE, LARGE_GAUGE, MPIEXEC, PROGRAM, QUICK_JOB, SMALL_GAUGE, THREE_GROUPS,
                     Outcome, ProgramTest, launch)

BAD_INPUT = 2
FAILED = 1


class FailureTest(ProgramTest):
    def assert_ends(self, outcome: Outcome, status: int, *words: str) -> None:
        self.assertEqual(outcome.status, status, outcome.output + outcome.errors)
        self.assertEqual(outcome.errors.count("modqcd: error:"), 1, outcome.errors)
        for word in words:
            self.assertIn(word, outcome.errors)

    def assert_refused(self, outcome: Outcome, *words: str) -> None:
        self.assert_ends(outcome, BAD_INPUT, *words)
        self.assertEqual(self.result_names(), [])


class CommandLine(FailureTest):
    def test_wrong_words(self) -> None:
        for line, words in [("", "subcommand is required"),
                            ("rnu job.toml", "did you mean 'run'?"),
                            ("run", "JOB.toml is required"),
                            ("run absent.toml", "absent.toml': No such file"),
                            ("run ensemble", "Is a directory"),
                            ("run job.toml -modcolour 1", "did you mean '--modcolor'?"),
                            ("-modcolor 1 run job.toml", "must come after 'modqcd run'"),
                            ("run job.toml -modcolor -1", "at least 0, not '-1'"),
                            ("run job.toml -geom 1 1 1", "--geom"),
                            ("run job.toml -geom 1 1 1 0", "at least 1, not '0'"),
                            ("run job.toml --silence-limit 0:00:01", "at least 0:00:05"),
                            ("run job.toml --set output", "expected KEY=VALUE")]:
            with self.subTest(line):
                self.assert_refused(launch(line.split(), ALONE, self.directory, limit=30), words)

    def test_a_wrong_flag_in_one_group(self) -> None:
        outcome = self.run_job(groups=[(1, "-modcolor 0"), (2, "-modcolor 1 -gem 1 1 1 2")])
        self.assert_refused(outcome, "unknown option '-gem'; did you mean '--geom'?")


class Launches(FailureTest):
    def test_a_grid_that_does_not_fit(self) -> None:
        outcome = self.run_job(groups=[(1, "-modcolor 0"), (4, "-modcolor 1 -geom 4 1 1 1")])
        self.assert_refused(outcome, "group 1: -geom 4 1 1 1", "-geom 1 1 1 4", "-geom 2 2 1 1")

    def test_a_solver_group_that_no_grid_fits(self) -> None:
        self.assert_refused(self.run_job(groups=[(3, "")]), "even local extents")

    def test_two_grids_in_one_group(self) -> None:
        outcome = self.run_job(groups=[(1, "-geom 1 1 1 2"), (1, "-geom 1 1 2 1")])
        self.assert_refused(outcome, "-geom 1 1 1 2 and others -geom 1 1 2 1")

    def test_a_colour_on_some_ranks_only(self) -> None:
        self.assert_refused(self.run_job(groups=[(1, "-modcolor 0"), (1, "")]), "-modcolor")

    def test_groups_with_different_jobs(self) -> None:
        groups = [(1, "-modcolor 0"), (1, "-modcolor 1 --set quark.light.mass=0.4")]
        self.assert_refused(self.run_job(groups=groups), "group 1, was given another job")

    def test_a_group_that_the_job_does_not_name(self) -> None:
        outcome = self.run_job("groups={contract=[0], solve=[1]}", groups=THREE_GROUPS)
        self.assert_refused(outcome, "no role to -modcolor 2")

    def test_a_job_beside_another_subcommand(self) -> None:
        job = (1, "run job.toml")
        for groups, words in [([job, (2, "inspect ensemble/lat.10")], "job with 'modqcd inspect'"),
                              ([(1, "bench stream"), job], "'modqcd bench stream' with a job"),
                              ([job, (1, "plan job.toml")], "a job with 'modqcd plan'"),
                              ([(1, "report results"), job], "'modqcd report' with a job")]:
            with self.subTest(words):
                self.assert_refused(launch([], groups, self.directory, limit=60), words)

    def test_subcommands_that_work_alone_may_share_a_launch(self) -> None:
        outcome = launch([], [(1, "plan job.toml"), (1, "status job.toml")], self.directory, 60)
        self.assert_done(outcome)
        self.assertIn("memory per rank", outcome.output)

    def test_a_ranks_script_may_plan_before_it_runs(self) -> None:
        script = '"$0" plan job.toml && exec "$0" run job.toml --set "measure={}"'
        subprocess.run(["timeout", "60", MPIEXEC, "-n", "2", "sh", "-c", script, PROGRAM],
                       cwd=self.directory, input=b"", stdout=subprocess.DEVNULL, check=True)
        self.assertEqual(self.result_names(), ["lat.10.h5"])

    def test_one_ranks_script_may_end_by_planning(self) -> None:
        script = '[ "${PMIX_RANK-$PMI_RANK}" != 0 ] || exec "$0" plan job.toml'
        done = subprocess.run(["timeout", "60", MPIEXEC, "-n", "2", "sh", "-c", script, PROGRAM],
                              cwd=self.directory, input="", capture_output=True, text=True,
                              check=True)
        self.assertEqual(done.stdout.count("memory per rank"), 1)


class Jobs(FailureTest):
    def test_a_mistyped_key(self) -> None:
        self.write_job(QUICK_JOB.replace("positions", "postions"))
        outcome = self.run_job(groups=THREE_GROUPS)
        self.assert_refused(outcome, "job.toml, line 16", "did you mean 'positions'?")

    def test_an_output_directory_that_cannot_be_made(self) -> None:
        outcome = self.run_job("output.directory=job.toml/results", groups=THREE_GROUPS)
        self.assert_refused(outcome, "cannot write to output.directory")

    def test_two_files_with_one_name(self) -> None:
        outcome = self.run_job('gauge.files=["ensemble/lat.10", "./ensemble/lat.*"]')
        self.assert_refused(outcome, "the same result file, lat.10.h5")

    def test_two_lattices(self) -> None:
        self.add_configuration("lat.20", LARGE_GAUGE)
        self.assert_refused(self.run_job(), "lat.20' has a 6x4x8x12 lattice")


def with_first_number(value: float) -> bytes:
    """The small gauge file with one number changed, and a checksum to match."""
    header, end, links = SMALL_GAUGE.read_bytes().partition(b"END_HEADER\n")
    assert b"IEEE64BIG" in header
    links = struct.pack(">d", value) + links[8:]
    checksum = int(np.frombuffer(links, ">u4").sum(dtype=np.uint32))
    return re.sub(rb"CHECKSUM = +\w+", b"CHECKSUM = %x" % checksum, header) + end + links


def with_flipped_bit() -> bytes:
    content = bytearray(SMALL_GAUGE.read_bytes())
    content[-1] ^= 1
    return bytes(content)


class GaugeFiles(FailureTest):
    def test_damage(self) -> None:
        for content, words in [(with_flipped_bit(), "checksum"),
                               (SMALL_GAUGE.read_bytes()[:-8], "bytes"),
                               (with_first_number(1.5), "unitar"),
                               (with_first_number(float("nan")), "NaN"),
                               (b"no gauge field", "format")]:
            (self.directory / "ensemble/lat.10").write_bytes(content)
            for groups in [ALONE, THREE_GROUPS]:
                with self.subTest(words, groups=groups):
                    self.assert_refused(self.run_job(groups=groups), "lat.10", words)

    def test_skipping_goes_on_to_the_next(self) -> None:
        self.add_configuration("lat.1").write_bytes(b"no gauge field")
        self.add_configuration("lat.11").write_bytes(with_flipped_bit())
        self.add_configuration("lat.12")
        outcome = self.run_job("solver.on_failure=skip", groups=THREE_GROUPS)
        self.assert_ends(outcome, FAILED, "lat.11", "checksum")
        self.assertEqual(self.result_names(), ["lat.10.h5", "lat.12.h5"])
        self.assertIn("lat.11", (self.results / ".modqcd/skipped.txt").read_text(encoding="utf-8"))


class NonFiniteResults(FailureTest, d.DeckTest):
    """Smearing that is far too wide overflows, although its input is sound."""

    def test_in_a_job(self) -> None:
        for groups in [ALONE, [(2, "-modcolor 0"), (1, "-modcolor 1")]]:
            with self.subTest(groups=groups):
                outcome = self.run_job("measure.kaon.sink_smear={width=1e6, steps=40}",
                                       groups=groups)
                self.assert_ends(outcome, FAILED, "kaon[0] on lat.10 failed: NaN in /kaon/corr")
                self.assertEqual(self.result_names(), [])
        self.assert_done(self.run_job())  # so nothing of it was stored

    def test_in_a_deck(self) -> None:
        smearing = {"wvf_kind": "GAUGE_INV_GAUSSIAN", "wvf_param": 1e6, "wvfIntPar": 40,
                    "no_smear_dir": 3}
        text = d.deck(d.source("source", t_srce=[0, 0, 0, 0]), d.solve("quark", "source", Mass=0.5),
                      d.sink("smeared", "quark", "SHELL", SmearingParam=smearing))
        for ranks in [1, 2]:
            with self.subTest(ranks=ranks):
                self.assert_ends(self.launch_decks((text, ranks, "")), FAILED, "SINK_SMEAR", "NaN")
                output = (self.directory / "out0.xml").read_text(encoding="utf-8")
                self.assertIn("<prop_corr>", output)
                self.assertNotRegex(output, r"\bnan\b|\n</chroma>")


class Solves(FailureTest):
    def test_failed_solves(self) -> None:
        for setting, words in [("quark.strange.solver.max_iterations=3", "iterations"),
                               ("quark.strange.solver.tolerance=1e-25", "stagnat"),
                               ("quark.strange={mass=1, m5=1.8, ls=2, b=1, c=1e150}", "NaN")]:
            for groups in [ALONE, THREE_GROUPS]:
                with self.subTest(setting, groups=groups):
                    outcome = self.run_job(setting, groups=groups)
                    self.assert_ends(outcome, FAILED, "lat.10: the solve for strange", words)
                    self.assertEqual(self.result_names(), [])

    def test_a_failure_ends_a_group_in_the_middle_of_a_long_solve(self) -> None:
        outcome = self.run_job('gauge={start="unit", lattice=[8, 8, 8, 16]}',
                               "quark.light={mass=1e-4, m5=1.8, ls=48}", "solver.tolerance=1e-14",
                               "quark.strange.solver.max_iterations=3",
                               groups=[(1, "-modcolor 0"), (2, "-modcolor 1 --group-size 1")])
        self.assert_ends(outcome, FAILED, "the solve for strange")
        self.assertNotIn("light from", outcome.output)

    def test_skipping_does_the_other_solves(self) -> None:
        outcome = self.run_job("quark.strange.solver={max_iterations=3, on_failure='skip'}",
                               groups=THREE_GROUPS)
        self.assert_ends(outcome, FAILED, "strange from point[0]", "strange from point[1]")
        self.assertEqual(outcome.output.count("light from"), 2)
        self.assertEqual(self.result_names(), [])

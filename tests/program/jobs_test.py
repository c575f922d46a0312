"""What jobs compute and print, on several layouts of groups."""
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import h5py
import numpy as np
from harness import (ALONE, PROGRAM, QUICK_JOB, ROOT, THREE_GROUPS, Launch, ProgramTest, launch,
                     read_datasets)

EXACT = "solver.tolerance=1e-11"


class Layouts(ProgramTest):
    def check_against_one_rank(self, groups: Launch, *settings: str) -> str:
        self.add_configuration("lat.9", ROOT / "tests/data/gauge/4x4x4x8.two-row.nersc")
        self.assert_done(self.run_job(EXACT, *settings, "output.directory=alone"))
        outcome = self.run_job(EXACT, *settings, groups=groups)
        self.assert_done(outcome)
        self.assertEqual(self.result_names(), ["lat.10.h5", "lat.9.h5"])
        for file in self.result_names():
            wanted = read_datasets(self.directory / "alone" / file)
            found = read_datasets(self.results / file)
            self.assertEqual(found.keys(), wanted.keys())
            for name in ["kaon/correlator", "mres/pp", "mres/pj5q", "mres/pa0", "gauge/plaquette"]:
                self.assert_close(found[name], wanted[name], 1e-8, name)
            for name in ["kaon/positions", "solves/quark", "solves/index"]:
                np.testing.assert_array_equal(found[name], wanted[name])
        return outcome.output

    def test_one_group_of_two_ranks(self) -> None:
        self.check_against_one_rank([(2, "")])

    def test_scattered_colours_and_a_contraction_group_of_three(self) -> None:
        output = self.check_against_one_rank(
            [(1, "--modcolor 70"), (3, "-modcolor 8"), (1, "--modcolor=70")])
        self.assertIn("group 8 (io, contract): 3 ranks", output)
        self.assertIn("group 70 (solve): 2 ranks", output)

    def test_a_group_for_each_role(self) -> None:
        output = self.check_against_one_rank(
            [(2, "-modcolor 0 --group-size 1"), (1, "-modcolor 1"), (1, "-modcolor 2"),
             (1, "-modcolor 3")], "groups.io=[3]", "groups.contract=[1, 2]")
        self.assertIn("group 3 (io): 1 rank", output)
        self.assertEqual(output.count("(solve): 1 rank"), 2)


class Output(ProgramTest):
    def test_progress_lines_and_closing_table(self) -> None:
        self.add_configuration("lat.9")
        outcome = self.run_job(groups=THREE_GROUPS)
        self.assert_done(outcome)
        left = re.findall(r"^group [12]: lat\.\d+: \w+ from point\[\d\], \d+ iterations, "
                          r"residual \S+, \S+ s; (\d+) left$", outcome.output, re.MULTILINE)
        self.assertEqual(left, list("76543210"))
        self.assertEqual(re.findall(r"wrote results/(\S+)", outcome.output),
                         ["lat.9.h5", "lat.10.h5"])
        self.assertRegex(outcome.output, r"waiting +busy\n(group \d( +[\d.]+){7}%\n){3}")

    def test_result_layout(self) -> None:
        self.assert_done(self.run_job("measure.kaon.gammas=all",
                                      "measure.kaon.momenta=[[0, 0, 0], [1, 0, -1]]",
                                      'measure.pion={type="meson", source="point", '
                                      'quarks=["light", "light"], gammas="diagonal"}'))
        found = read_datasets(self.results / "lat.10.h5")
        self.assertEqual(found["kaon/correlator"].shape, (2, 256, 2, 8))
        self.assertEqual(found["kaon/positions"].tolist(), [[0, 0, 0, 0], [1, 2, 3, 5]])
        self.assertEqual(found["kaon/momenta"].tolist(), [[0, 0, 0], [1, 0, -1]])
        self.assertEqual(found["kaon/gammas"][16 * 3 + 8].tolist(), ["gxgy", "gt"])
        self.assertEqual(found["pion/gammas"][15].tolist(), ["g5", "g5"])
        self.assert_close(found["pion/correlator"][:, 15, 0], found["mres/pp"], 1e-12)
        # Three measurements read the light propagators, which are solved once.
        self.assertEqual(found["solves/index"].tolist(), ([0] * 12 + [1] * 12) * 2)
        self.assertEqual(found["job/text"], QUICK_JOB)
        self.assertEqual(found["job/overrides"][0], "measure.kaon.gammas=all")
        with h5py.File(self.results / "lat.10.h5", "r") as file:
            self.assertEqual(dict(file["kaon/correlator"].attrs),
                             {"momentum_sign": -1, "time_origin": "source", "boundary_sign": 1,
                              "quarks": "light/strange", "sources": "point/point", "sink": "point",
                              "source_points": 1})

    def test_a_unit_field_looks_the_same_from_every_source(self) -> None:
        self.assert_done(self.run_job(EXACT, 'gauge={start="unit", lattice=[4, 6, 4, 8]}',
                                      groups=THREE_GROUPS))
        found = read_datasets(self.results / "unit.h5")
        self.assertEqual(found["gauge/plaquette"], 1)
        for name in ["kaon/correlator", "mres/pj5q", "mres/pa0"]:
            self.assert_close(found[name][1], found[name][0], 1e-8, name)

    def test_pa0_is_left_out_when_the_coefficients_vary(self) -> None:
        outcome = self.run_job("quark.light.b=[1.5, 1.2]", "quark.light.c=0.3", groups=[(2, "")])
        self.assert_done(outcome)
        self.assertEqual(outcome.errors.count("leaves out pa0"), 1)
        names = read_datasets(self.results / "lat.10.h5").keys()
        self.assertTrue("mres/pj5q" in names and "mres/pa0" not in names)


class Examples(ProgramTest):
    def test_the_reference_job_runs(self) -> None:
        shutil.copyfile(ROOT / "jobs/mesons.toml", self.directory / "job.toml")
        self.assert_done(self.run_job("gauge.files=ensemble/lat.10", "quark.light.ls=2",
                                      "quark.strange.ls=2", "solver.tolerance=1e-4"))
        self.assertEqual(self.result_names(), ["lat.10.h5"])

    def test_a_job_saved_on_windows(self) -> None:
        self.assert_done(self.run_job())
        (self.directory / "ensemble").rename(self.directory / "données [β 6]")
        text = QUICK_JOB.replace("ensemble/lat.*", "données [β 6]/lat.10")
        text = text.replace('"results"', '"mes résultats"').replace("ls = 2", "ls = 2.0")
        (self.directory / "job.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        self.assert_done(self.run_job())
        np.testing.assert_array_equal(
            read_datasets(self.directory / "mes résultats/lat.10.h5")["kaon/correlator"],
            read_datasets(self.results / "lat.10.h5")["kaon/correlator"])


class Help(ProgramTest):
    def ask(self, *arguments: str) -> str:
        outcome = launch(arguments, ALONE, self.directory, limit=30)
        self.assert_done(outcome)
        return outcome.output

    def check_with_subcommands(self, *command: str) -> None:
        text = self.ask(*command, "--help")
        # The layout of the help differs between versions of CLI11.
        self.assertRegex(text, " ".join(["(?m)^(Usage: )?modqcd", *command, r"\[OPTIONS\]"]))
        self.assertNotRegex(text, r"\b(INT|FLOAT|TEXT:)")
        listed = text.lower().partition("\nsubcommands:")[2]
        self.assertTrue(listed or command)
        for name in re.findall(r"^  ([a-z]+)  ", listed, re.MULTILINE):
            self.check_with_subcommands(*command, name)

    def test_every_subcommand_has_help(self) -> None:
        self.check_with_subcommands()
        self.assertIn("--geom X Y Z T", self.ask("help", "run"))
        self.assertIn("--precision 32|64", self.ask("convert", "-h"))

    def test_version(self) -> None:
        self.assertRegex(self.ask("--version"),
                         r"(?s)^modqcd [\d.]+\ncommit +([0-9a-f]{7}|unknown).*\nKokkos +\d.*"
                         r"\nback end +\w.*\nvector width +\w.*\nMPI +\w.*\nHDF5 +\d")

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "needs qemu-x86_64")
    def test_an_older_cpu_is_told_what_it_lacks(self) -> None:
        if " avx" not in self.ask("--version") or b"__asan_init" in Path(PROGRAM).read_bytes():
            self.skipTest("needs a build for AVX, without sanitizers")
        done = subprocess.run(["qemu-x86_64", "-cpu", "Nehalem", PROGRAM, "--version"],
                              capture_output=True, text=True, timeout=60, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "built for CPUs with (avx|sse4a), which this one lacks")

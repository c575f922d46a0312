"""A flipped bit in what is stored gives no crash, no hang and no changed number."""
import collections
import random
import re
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from formats_test import SAMPLES
from harness import ALONE, Outcome, launch, read_datasets
from resume_test import ResumeTest, solves_in

JOB = """\
gauge.files = ["lat.1"]
quark.light = { mass = 0.5, m5 = 1.8, ls = 2 }
quark.heavy = { mass = 0.8, m5 = 1.8, ls = 2 }
source.point = { type = "point", positions = [[1, 0, 0, 1]] }
output.directory = "results"

[measure]
pion = { type = "meson", source = "point", quarks = ["light", "light"] }
mres = { type = "ward", source = "point", quark = "light" }
kaon = { type = "meson", source = "point", quarks = ["light", "heavy"] }
"""
CHAIN = """\
hmc = { lattice=[2, 2, 2, 2], action="wilson", beta=5.7, seed=1, thermalise=4, trajectories=2, \
every=2, format="hdf5" }
output.directory = "results"
"""
RESULT = "results/lat.1.h5"
PIECES = "results/.modqcd/pieces"
UNFINISHED = "quark.heavy.solver.max_iterations=1"
FLOW = 'measure.flow={type="flow", step=0.1, times=[0.1]}'
MODES = 'quark.light.low_modes={count=2, directory="modes"}'


def flip(file: Path, bit: int) -> None:
    data = bytearray(file.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    file.write_bytes(data)


def bit_that_doubles(file: Path, path: str) -> int:
    """The lowest bit of the first number's exponent."""
    with h5py.File(file, "r") as opened:
        return int(8 * opened[path].id.get_offset() + 52)


def numbers_in(file: Path) -> dict[str, bytes]:
    return {name: np.asarray(values).tobytes() for name, values in read_datasets(file).items()
            if not name.startswith("job/") and not name.endswith("seconds")
            and np.asarray(values).dtype.kind in "ifc"}


class DamageTest(ResumeTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_job(JOB)
        shutil.copyfile(SAMPLES / "gauge-version-1.h5", self.directory / "lat.1")
        self.result = self.directory / RESULT

    def command(self, *arguments: str) -> Outcome:
        return launch(arguments, ALONE, self.directory, 120)


class Remedies(DamageTest):
    def test_a_damaged_piece_is_computed_again(self) -> None:
        self.assert_done(self.run_job("output.directory=sound"))
        self.assertEqual(self.run_job(UNFINISHED).status, 1)
        (piece,) = (piece for piece in (self.directory / PIECES).glob("*/*.h5")
                    if "pion/correlator" in read_datasets(piece))
        flip(piece, bit_that_doubles(piece, "pion/correlator"))
        self.assertEqual(self.status()["measurements"]["pion"]["left"], 1)
        outcome = self.run_job()
        self.assert_done(outcome)
        self.assertIn(f"{piece.name}: it is damaged", outcome.errors)
        self.assertEqual(numbers_in(self.result), numbers_in(self.directory / "sound/lat.1.h5"))

    def test_a_damaged_result_is_named_with_its_remedy(self) -> None:
        self.assert_done(self.run_job())
        data = self.result.read_bytes()
        self.assertEqual(data[-31:], b"\nmodqcd results crc32=%08x\n" % zlib.crc32(data[:-31]))
        flip(self.result, bit_that_doubles(self.result, "pion/correlator"))
        for command in [["run", "job.toml"], ["status", "job.toml"], ["report", "results"],
                        ["collect", "results", "all.h5"]]:
            outcome = self.command(*command)
            self.assertEqual(outcome.status, 2, command)
            self.assertRegex(outcome.errors, f"{RESULT}: it is damaged.* delete it and run")

    def test_what_a_user_adds_is_allowed_and_what_they_change_is_noticed(self) -> None:
        self.assert_done(self.run_job())
        with h5py.File(self.result, "a") as file:
            file["fit/mass"] = 0.25
            file["fit/is_good"] = True
            file["pion/correlator"].attrs["note"] = "checked"
        self.assertTrue(self.status()["finished"])
        edited = self.result.read_bytes()
        self.assertEqual(solves_in(self.run_job(FLOW)), 0)
        self.assertEqual(read_datasets(self.result)["fit/mass"], 0.25)
        self.assertEqual((self.results / ".modqcd/edited/lat.1/1.h5").read_bytes(), edited)

        with h5py.File(self.result, "a") as file:
            file["pion/correlator"][...] *= 2
        outcome = self.command("collect", "results", "all.h5")
        self.assertEqual(outcome.status, 2)
        self.assertIn("/pion/correlator is damaged, changed or gone", outcome.errors)
        with h5py.File(self.result, "a") as file:
            del file["job/checksums"]
        self.assert_done(self.command("collect", "results", "all.h5"))

    def test_no_name_in_a_file_of_version_1_hides_a_configuration(self) -> None:
        self.results.mkdir()
        sound = (SAMPLES / "campaign-version-1/sample/lat.1.h5").read_bytes()
        (self.results / "lat.0.h5").write_bytes(sound)
        for name in [b"gauge", b"job", b"plaquette", b"format_version", b"pion"]:
            self.result.write_bytes(sound)
            flip(self.result, 8 * (sound.index(name) + len(name) - 1))
            outcome = self.command("collect", "results", "all.h5")
            self.assertEqual(outcome.status, 2, name)
            self.assertIn(RESULT, outcome.errors)


@dataclass
class Trial:
    """A command that reads a file, and what it has made if it succeeds."""
    arguments: list[str]
    made: Callable[[Outcome], Any]


class FlipTest(DamageTest):
    flips = 0  # in each kind of file

    def numbers(self, name: str) -> Callable[[Outcome], Any]:
        return lambda _: numbers_in(self.directory / name)

    def run_trial(self, *settings: str) -> Trial:
        return Trial(self.job_arguments(*settings), self.numbers(RESULT))

    def readers(self, *settings: str) -> list[Trial]:
        def figures(_: Outcome) -> str:
            return (self.results / "report.html").read_text("utf-8")

        return [Trial(["status", "job.toml", "--json", *self.overrides(settings)],
                      lambda outcome: re.sub(r'"files_to_check":\d+', "", outcome.output)),
                Trial(["collect", "results", "all.h5"], self.numbers("all.h5")),
                Trial(["report", "results"], figures)]

    def survive(self, pattern: str, trials: list[Trial], *, has_checksums: bool = True,
                also_right: Any = None) -> None:
        """A run may refuse a file by name, or warn of it and do without."""
        kept = self.directory.with_name(self.directory.name + " kept")
        shutil.copytree(self.directory, kept)
        self.addCleanup(shutil.rmtree, kept, ignore_errors=True)

        def attempt(trial: Trial, file: Path | None = None, bit: int = 0) -> Outcome:
            shutil.rmtree(self.directory)
            shutil.copytree(kept, self.directory)
            if file:
                flip(file, bit)
            return self.command(*trial.arguments)

        files = sorted(self.directory.glob(pattern))
        right = [trial.made(attempt(trial)) for trial in trials]
        chance = random.Random(self.id())
        counts: collections.Counter[str] = collections.Counter()
        for number in range(self.flips):
            file, trial = chance.choice(files), trials[number % len(trials)]
            bit = chance.randrange(8 * (kept / file.relative_to(self.directory)).stat().st_size)
            outcome = attempt(trial, file, bit)
            with self.subTest(file=file.name, bit=bit, command=trial.arguments[0]):
                self.assertIn(outcome.status, [0, 2], outcome.errors)
                is_named = file.name in outcome.errors or PIECES in outcome.errors
                if outcome.status == 2:
                    self.assertTrue(is_named, outcome.errors)
                    lines = [line for line in outcome.errors.splitlines() if " note: " not in line]
                    self.assertEqual(len(lines), 1, outcome.errors)
                    counts["refused"] += 1
                elif trial.made(outcome) in [right[number % len(trials)], also_right]:
                    counts["mended" if is_named else "harmless"] += 1
                elif is_named and file.suffix == ".jsonl":
                    counts["left out"] += 1
                else:
                    counts["changed"] += 1
                    self.assertFalse(has_checksums, outcome.errors)
        print(self.id(), dict(counts))

    def test_results(self) -> None:
        self.assert_done(self.run_job())
        self.survive(RESULT, [*self.readers(), self.run_trial(FLOW)])

    def test_results_that_a_user_has_added_to(self) -> None:
        self.assert_done(self.run_job())
        with h5py.File(self.result, "a") as file:
            file.attrs["note"] = "checked"
        self.survive(RESULT, [*self.readers(), self.run_trial(FLOW)])

    def test_pieces(self) -> None:
        self.assertEqual(self.run_job(UNFINISHED).status, 1)
        self.survive(f"{PIECES}/*/*", [self.run_trial()])

    def test_timelines(self) -> None:
        self.assert_done(self.run_job())
        self.survive("results/.modqcd/timeline/*", self.readers()[2:])

    def test_histories(self) -> None:
        self.write_job(CHAIN)
        self.assert_done(self.run_job())
        longer = Trial(self.job_arguments("hmc.trajectories=4"), self.numbers("results/hmc.h5"))
        self.survive("results/hmc.h5", [longer, Trial(["plan", "job.toml"], lambda _: 0)])

    def test_thermalisation(self) -> None:
        self.write_job(CHAIN)
        self.assert_done(self.run_job("output.directory=afresh"))
        stored = self.directory / PIECES / "cfg.2.hdf5/thermalisation.h5"
        for seconds in ["01", "05", "30"]:
            if not stored.exists():
                self.command(*self.job_arguments("hmc.thermalise=99999999"), "--time-limit",
                             f"0:00:{seconds}")
        with h5py.File(stored, "r+") as file:
            label = file["links"].attrs["record_xml"].replace(b"= 99999999", b"= 4")
            file["links"].attrs.modify("record_xml",
                                       re.sub(rb"<trajectories>\d+", b"<trajectories>2", label))
        self.survive(f"{PIECES}/*/*", [Trial(self.job_arguments(), self.numbers("results/hmc.h5"))],
                     also_right=numbers_in(self.directory / "afresh/hmc.h5"))

    def test_fields(self) -> None:
        self.survive("lat.1", [
            Trial(["inspect", "lat.1", "--json"], lambda outcome: outcome.output),
            Trial(["convert", "lat.1", "copy.h5"], self.numbers("copy.h5")),
            Trial(["plan", "job.toml", "--json"], lambda outcome: outcome.output)])

    def test_propagators(self) -> None:
        self.assert_done(self.run_job(
            "output.directory=first",
            'measure={a={type="store", source="point", quark="light", file="kept.h5"},'
            'b={type="store", source="point", quark="heavy", file="kept.scidac"}}'))
        load = self.job_arguments('quark={light.file="kept.h5", heavy.file="kept.scidac"}',
                                  f"measure={{{JOB.splitlines()[-1]}}}")
        self.survive("kept.*", [Trial(load, self.numbers(RESULT))])

    def test_low_modes(self) -> None:
        self.assert_done(self.run_job(MODES, "output.directory=first"))
        self.survive("modes/*/*", [self.run_trial(MODES)])

    def test_collections(self) -> None:
        self.assert_done(self.run_job())
        self.assert_done(self.command("collect", "results", "results/earlier.h5"))
        collected = self.results / "earlier.h5"
        self.survive("results/earlier.h5", self.readers()[1:])
        pion = numbers_in(self.result)["pion/correlator"]
        flip(collected, 8 * collected.read_bytes().index(pion))
        with h5py.File(collected, "r") as file, self.assertRaises(OSError):
            file["pion/correlator"][()]

    def test_version_1(self) -> None:
        """Its numbers have no checksums, so a flip among them goes unseen."""
        shutil.copytree(SAMPLES / "campaign-version-1/sample", self.results)
        shutil.copyfile(SAMPLES / "campaign-version-1/job.toml", self.directory / "job.toml")
        shutil.copyfile(self.directory / "lat.1", self.directory / "lat.2")
        here = "output.directory=results"
        self.survive("results/**/*.h5", [
            *self.readers(here), Trial(self.job_arguments(here), self.numbers("results/lat.2.h5"))],
            has_checksums=False)


class FewFlips(FlipTest):
    flips = 4


class ManyFlips(FlipTest):
    flips = 100

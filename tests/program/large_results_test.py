"""Objects that are no fields, and results that their own group writes."""
import os
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
from harness import ALONE, ROOT, Launch, ProgramTest, Running, launch, read_datasets
from tiny_lattice import SINGLE_RANKS, SPLIT_GROUPS, TinyLattice

TABLES = """\
source.modes = {type = "distillation", times = [3, 1], vectors = 2}
measure."τ 5%" = {type = "perambulator", source = "modes", quark = "light"}
measure.phi = {type = "elementals", source = "modes", momenta = [[0, 0, 0], [1, 1, 0]]}
"""
TAU = "τ 5%/perambulator"
LOW_LIMIT = "output.large_result_mib=0.005"  # between the elementals and the perambulators
SOLVE = " from modes["


class Parts(TinyLattice):
    def parts(self) -> list[Path]:
        return sorted(self.results.glob("tiny.large/*"))

    def run_again(self, *settings: str) -> tuple[int, str]:
        """The number of solves, and the warnings."""
        outcome = self.run_job(f"output.directory={self.results}", *settings)
        self.assert_done(outcome)
        return outcome.output.count(SOLVE), outcome.errors

    def tau(self) -> np.ndarray:
        return read_datasets(self.results / "tiny.h5")[TAU]

    def test_parts_read_like_one_dataset_wherever_they_are_moved(self) -> None:
        wanted = self.measure(TABLES)
        self.assertEqual(self.parts(), [])
        found = self.measure(TABLES, LOW_LIMIT, groups=SPLIT_GROUPS)
        self.assert_equal(found[TAU], wanted[TAU])
        self.assertEqual([path for path in found if "large" in path], ["job/large/" + TAU])
        for file, crc, kind, shape in found["job/large/" + TAU]:
            data = (self.results / file).read_bytes()
            self.assertEqual([crc, kind, shape],
                             [f"{zlib.crc32(data[:-31]):08x}", "complex", "1 4 4 2 4 2"])

        self.results = self.results.rename(self.directory / "moved 100%")
        with h5py.File(self.results / "tiny.h5", "a") as file:
            np.testing.assert_array_equal(file[TAU][1], found[TAU][1])
            self.assertEqual(file[TAU].attrs["time_origin"], "source")
        self.assertEqual(self.run_again()[0], 0)
        collected = launch(["collect", str(self.results), "all.h5"], ALONE, self.directory, 60)
        self.assert_done(collected)
        self.assertIn(f"/{TAU} is left out", collected.output + collected.errors)
        self.assertIn("phi/elementals", read_datasets(self.directory / "all.h5"))

    def test_a_job_grows_whatever_its_limit(self) -> None:
        before = self.measure(TABLES)[TAU]
        self.assertEqual(self.run_again(LOW_LIMIT, "source.modes.times=[3, 0, 1]")[0], 1)
        self.assertEqual(self.run_again("source.modes.times=[2, 1, 0, 3]")[0], 1)
        np.testing.assert_array_equal(self.tau()[[3, 1]], before)
        self.assertEqual(len(self.parts()), 4)

    def test_a_lost_or_damaged_part_is_computed_again(self) -> None:
        before = self.measure(TABLES, LOW_LIMIT)[TAU]
        self.parts()[0].unlink()
        self.assertEqual(np.isnan(self.tau()).sum(), before[0].size)
        solves, warnings = self.run_again(LOW_LIMIT)
        self.assertEqual(solves, 1)
        self.assertIn("it is missing", warnings)

        data = bytearray(self.parts()[0].read_bytes())
        data[-100] ^= 1
        self.parts()[0].write_bytes(data)
        orphan = self.results / "tiny.large/old.0123456789abcdef.part.hdf5"
        mine = self.results / "tiny.large/notes.txt"
        orphan.touch()
        mine.touch()
        solves, warnings = self.run_again(LOW_LIMIT)
        self.assertEqual(solves, 1)
        self.assertIn("does not match its checksum", warnings)
        self.assert_equal(self.tau(), before)
        self.assertEqual([orphan.exists(), mine.exists()], [False, True])

    def test_an_unfinished_configuration_keeps_its_sound_parts(self) -> None:
        wanted = self.measure(TABLES)[TAU]
        self.results = self.directory / "blocked"
        settings = [f"output.directory={self.results}", LOW_LIMIT]
        # The failure of a last measurement keeps the pieces from being published.
        self.assertNotEqual(self.run_job(
            *settings, "solver.on_failure=skip", "quark.strange.solver.max_iterations=1",
            'measure.mres={type = "ward", source = "point", quark = "strange"}').status, 0)
        self.assertEqual([self.result_names(), len(self.parts())], [[], 2])
        part = self.parts()[0]
        part.write_bytes(part.read_bytes().replace(b"values", b"valued"))
        os.utime(part, (0, 0))
        self.assertEqual(self.run_again(LOW_LIMIT)[0], 1)
        self.assert_equal(self.tau(), wanted)

    def test_a_kill_or_a_failed_write_loses_nothing(self) -> None:
        times = "source.modes.times=[0, 1, 2, 3]"
        wanted = self.measure(TABLES, times)[TAU]
        self.results = self.directory / "killed"
        arguments = self.job_arguments(f"output.directory={self.results}", LOW_LIMIT, times)
        with Running(arguments, SINGLE_RANKS, self.directory) as job:
            self.assertTrue(job.read_until(SOLVE) and job.read_until(SOLVE))
        self.run_again(LOW_LIMIT, times)
        self.assert_equal(self.tau(), wanted)
        self.assertEqual(len(self.parts()), 4)

        shutil.rmtree(self.results)
        self.results.mkdir()
        (self.results / "tiny.large").touch()
        outcome = launch(arguments, SPLIT_GROUPS, self.directory, 120)
        self.assertEqual(outcome.status, 1)
        self.assertEqual(outcome.errors.count("cannot write"), 1)
        self.assertEqual(self.result_names(), [])

    def test_the_stored_sample_is_whole(self) -> None:
        wanted = self.measure(TABLES)[TAU]
        self.results = self.directory / "sample"
        shutil.copytree(ROOT / "tests/data/formats/parts-version-2", self.results)
        shutil.copy(self.results / "tiny", self.directory / "ensemble")
        self.assertEqual(self.run_again("source.modes.times=[3, 1, 0]", "solver.method=cg"),
                         (1, ""))
        self.assert_equal(self.tau()[:2], wanted)


class Ramp(ProgramTest):
    def check_ramp(self, count: int, groups: Launch, parts: int) -> None:
        self.write_job('gauge.files = ["ensemble/lat.10"]\noutput.directory = "results"\n'
                       f'measure.ramp = {{type = "ramp", count = {count}}}\n')
        self.assert_done(self.run_job(groups=groups, limit=900))
        self.assertEqual(len(list(self.results.glob("lat.10.large/*"))), parts)
        with h5py.File(self.results / "lat.10.h5") as file:
            self.assertEqual(file["ramp/lengths"][0], groups[0][0] * count)
            self.assertEqual(file["ramp/sum"][()], count * (count - 1) // 2 + count * 1j)
            self.assertEqual(file["ramp/numbers"].shape, (1, count))
            for first in range(0, count, 1 << 22):
                wanted = np.arange(first, min(first + (1 << 22), count)) + 1j
                self.assertTrue(np.all(file["ramp/numbers"][0, first:first + (1 << 22)] == wanted))


class SmallRamp(Ramp):
    def test_numbers_reach_every_rank_of_another_group(self) -> None:
        self.check_ramp(100_096, SPLIT_GROUPS, parts=0)


class HugeRamp(Ramp):
    def test_more_than_two_gib_travel_and_are_written(self) -> None:
        self.check_ramp((1 << 27) + (1 << 16), SINGLE_RANKS[:2], parts=1)

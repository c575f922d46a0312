"""An eigensolve that is stopped, killed or fails goes on from its checkpoint."""
import os
import shutil
import signal
import time
from pathlib import Path

import dense_lattice as dense
import numpy as np
from harness import ALONE, ROOT, Outcome, ProgramTest, Running, launch, read_datasets
from low_modes_test import GRIDS_EIGENVALUES, GRIDS_JOB
from tiny_lattice import TinyLattice

SAMPLE = ROOT / "tests/data/formats/checkpoint-version-1"
ALWAYS = "measure.low.checkpoint_seconds=1e-9"
RESUMED = "measure.low goes on from its checkpoint"
# So weak a filter needs many restarts.
MODES = """
    [measure.low]
    type = "eigenvalues"
    quark = "light"
    count = 4
    basis = 20
    chebyshev = {degree = 4, from = 1, to = 10}
    """


def indices(results: Path) -> list[Path]:
    return list(results.glob(".modqcd/pieces/*/checkpoint.*/index.h5"))


class Tiny(TinyLattice):
    def setUp(self) -> None:
        super().setUp()
        self.whole = self.measure(MODES)
        self.results = self.directory / "results"

    def leave_checkpoint(self) -> Path:
        shutil.rmtree(self.results, ignore_errors=True)
        self.assertIn("max_restarts", self.run_job(ALWAYS, "measure.low.max_restarts=1").errors)
        index, = indices(self.results)
        return index

    def assert_finished(self, outcome: Outcome) -> None:
        self.assert_done(outcome)
        self.found = read_datasets(self.results / "tiny.h5")
        self.assert_equal(self.found["low/eigenvalues"], self.whole["low/eigenvalues"])
        self.assertEqual(indices(self.results), [])

    def test_on_the_same_grid_it_gives_the_same_bits(self) -> None:
        index = self.leave_checkpoint()
        self.assertEqual(len(list(index.parent.iterdir())), 1 + 20)
        outcome = self.run_job()
        self.assertIn(RESUMED, outcome.output)
        self.assert_finished(outcome)
        for name in ["low/eigenvalues", "low/residuals", "low/applications"]:
            np.testing.assert_array_equal(self.found[name], self.whole[name], name)

    def test_it_goes_on_on_other_grids(self) -> None:
        self.leave_checkpoint()
        self.assertIn(RESUMED, self.run_job(ALWAYS, "measure.low.max_restarts=2",
                                            groups=[(2, "-geom 2 1 1 1")]).output)
        outcome = self.run_job(groups=[(1, "-modcolor 0"), (2, "-modcolor 1 -geom 1 1 1 2")])
        self.assertIn(RESUMED, outcome.output)
        self.assert_finished(outcome)

    def test_a_damaged_one_is_discarded(self) -> None:
        def flip(file: Path, _: Path) -> None:
            content = bytearray(file.read_bytes())
            content[len(content) // 2] ^= 1
            file.write_bytes(content)

        for hits_index, damage in [(True, flip), (False, flip),
                                   (False, lambda file, _: file.unlink()),
                                   (False, lambda file, other: shutil.copyfile(other, file))]:
            index = self.leave_checkpoint()
            vectors = sorted(set(index.parent.iterdir()) - {index})
            victim = index if hits_index else vectors[0]
            damage(victim, vectors[1])
            outcome = self.run_job(groups=[(2, "")])
            self.assertRegex(outcome.errors, f"warning: .* starts again.*{victim.name}")
            self.assert_finished(outcome)

    def test_one_of_other_links_or_keys_is_discarded(self) -> None:
        index = self.leave_checkpoint()
        kept = shutil.copytree(index.parent, self.directory / "kept")
        dense.write_nersc(self.directory / "tiny", dense.near_identity(2, (dense.VOLUME, 4), 0.15))
        for setting in ['gauge.files=["tiny"]', "quark.light.mass=0.31", "measure.low.basis=24",
                        "measure.low.chebyshev.degree=6"]:
            shutil.rmtree(self.results)
            shutil.copytree(kept, index.parent)
            outcome = self.run_job(setting)
            self.assert_done(outcome)
            self.assertIn("made with other links or other keys", outcome.errors, setting)

    def test_one_that_cannot_be_written_costs_a_warning(self) -> None:
        folder = self.leave_checkpoint().parent
        shutil.rmtree(folder)
        folder.touch()
        outcome = self.run_job(ALWAYS, groups=[(2, "")])
        self.assertIn("measure.low has no new checkpoint: cannot write", outcome.errors)
        self.assert_finished(outcome)

    def test_plan_states_the_disk_space(self) -> None:
        compressed = ('measure.low={type="eigenvalues", quark="light", count=4, '
                      "compress={basis=10, block=[4, 2, 2, 2]}}")
        for vectors, options in [(20, []), (10, ["--set", compressed])]:
            outcome = launch(["plan", "job.toml", *options], ALONE, self.directory, 60)
            kibibytes = 2 * vectors * 48 * 2 * dense.VOLUME / 1024
            self.assertRegex(outcome.errors, rf"up to {kibibytes:.0f}\S* KiB on disk")
        self.assert_refused(MODES, {"measure.low.checkpoint_seconds=-1": "0 for no checkpoints"})


class Interruptions(ProgramTest):
    def test_a_kill_and_then_a_stop_change_nothing(self) -> None:
        self.write_job(GRIDS_JOB)
        with Running(self.job_arguments(ALWAYS), ALONE, self.directory) as job:
            while job.process.poll() is None and not indices(self.results):
                time.sleep(0.01)
        with Running(self.job_arguments(), [(2, "")], self.directory) as job:
            self.assertTrue(job.read_until(RESUMED))
            os.kill(job.process_of(1), signal.SIGUSR1)
            outcome = job.ending()
        self.assertEqual(outcome.status, 75)
        self.assertIn("measure.low has stored a checkpoint", outcome.output)
        outcome = self.run_job()
        self.assertIn(RESUMED, outcome.output)
        np.testing.assert_allclose(read_datasets(self.results / "lat.10.h5")["low/eigenvalues"],
                                   GRIDS_EIGENVALUES, rtol=0, atol=1e-11)

    def test_version_1_resumes(self) -> None:
        shutil.copytree(SAMPLE, self.directory, dirs_exist_ok=True)
        outcome = self.run_job()
        self.assertIn(RESUMED, outcome.output)
        self.assert_done(self.run_job("output.directory=fresh"))
        resumed, fresh = (read_datasets(self.directory / folder / "unit.h5")["low/eigenvalues"]
                          for folder in ["sample", "fresh"])
        self.assert_close(resumed, fresh, 1e-9)

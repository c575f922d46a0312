"""Launches the real program as a user would, and reads what it leaves."""
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

PROGRAM = os.environ["MODQCD_PROGRAM"]
MPIEXEC = os.environ.get("MODQCD_MPIEXEC", "mpiexec")
ROOT = Path(__file__).resolve().parents[2]
SMALL_GAUGE = ROOT / "tests/data/gauge/4x4x4x8.nersc"
LARGE_GAUGE = ROOT / "tests/data/gauge/6x4x8x12.nersc"

# The segments of an mpiexec line: how many ranks, and their flags. None at all means no mpiexec.
Launch = Sequence[tuple[int, str]]
ALONE: Launch = []
THREE_GROUPS: Launch = [(1, "-modcolor 0"), (2, "-modcolor 1 -geom 1 1 1 2"), (1, "-modcolor 2")]

# Heavy quarks and a short fifth dimension, so that a solve takes a moment.
QUICK_JOB = """\
[gauge]
files = ["ensemble/lat.*"]

[quark.light]
mass = 0.5
m5 = 1.8
ls = 2

[quark.strange]
mass = 0.8
m5 = 1.8
ls = 2

[source.point]
type = "point"
positions = [[0, 0, 0, 0], [1, 2, 3, 5]]

[measure.kaon]
type = "meson"
source = "point"
quarks = ["light", "strange"]

[measure.mres]
type = "ward"
source = "point"
quark = "light"

[output]
directory = "results"
"""


@dataclass
class Outcome:
    status: int
    output: str
    errors: str


def launch(arguments: Sequence[str], groups: Launch, directory: Path, limit: int) -> Outcome:
    command = [MPIEXEC] if groups else [PROGRAM, *arguments, ":"]
    for ranks, flags in groups:
        command += ["-n", str(ranks), PROGRAM, *arguments, *shlex.split(flags), ":"]
    done = subprocess.run(["timeout", "--kill-after=5", str(limit), *command[:-1]], cwd=directory,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return Outcome(done.returncode, done.stdout, done.stderr)


def read_datasets(path: Path) -> dict[str, Any]:
    datasets = {}

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            datasets[name] = (item.asstr() if item.dtype == object else item)[()]

    with h5py.File(path, "r") as file:
        file.visititems(add)
    return datasets


class ProgramTest(unittest.TestCase):
    """Works in a fresh directory that has QUICK_JOB and an ensemble of one configuration."""

    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="modqcd test é "))
        self.addCleanup(shutil.rmtree, self.directory)
        self.results = self.directory / "results"
        (self.directory / "ensemble").mkdir()
        self.add_configuration("lat.10")
        self.write_job(QUICK_JOB)

    def add_configuration(self, name: str, source: Path = SMALL_GAUGE) -> Path:
        return Path(shutil.copyfile(source, self.directory / "ensemble" / name))

    def write_job(self, text: str) -> None:
        (self.directory / "job.toml").write_text(text, encoding="utf-8")

    def run_job(self, *settings: str, groups: Launch = ALONE, limit: int = 120) -> Outcome:
        overrides = [word for setting in settings for word in ("--set", setting)]
        return launch(["run", "job.toml", *overrides], groups, self.directory, limit)

    def result_names(self) -> list[str]:
        return sorted(path.name for path in self.results.glob("*.h5"))

    def assert_done(self, outcome: Outcome) -> None:
        self.assertEqual(outcome.status, 0, outcome.output + outcome.errors)

    def assert_close(self, found: Any, wanted: Any, tolerance: float, name: str = "") -> None:
        """The error of a correlator is its largest deviation over its largest entry."""
        self.assertEqual(np.shape(found), np.shape(wanted), name)
        found, wanted = np.atleast_1d(found, wanted)
        error = np.max(np.abs(found - wanted).max(-1) / np.abs(wanted).max(-1))
        self.assertLessEqual(error, tolerance, name)

"""Launches the real program as a user would, and reads what it leaves."""
import contextlib
import os
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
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


def command_line(arguments: Sequence[str], groups: Launch) -> list[str]:
    command = [MPIEXEC] if groups else [PROGRAM, *arguments, ":"]
    for ranks, flags in groups:
        command += ["-n", str(ranks), PROGRAM, *arguments, *shlex.split(flags), ":"]
    return command[:-1]


def launch(arguments: Sequence[str], groups: Launch, directory: Path, limit: int) -> Outcome:
    command = ["timeout", "--kill-after=5", str(limit), *command_line(arguments, groups)]
    done = subprocess.run(command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, check=False)
    return Outcome(done.returncode, done.stdout, done.stderr)


def with_descendants(process: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parent = int(stat.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    family = [process]
    for member in family:
        family += children.get(member, [])
    return family


class Running:
    """A launch in the background. Leaving the `with` block kills all that is left of it."""

    def __init__(self, arguments: Sequence[str], groups: Launch, directory: Path,
                 largest_file: int | None = None) -> None:
        def limit_files() -> None:
            if largest_file is not None:
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

        # Killed ranks leave their shared memory behind, so it goes where the test cleans up.
        self.scratch = tempfile.TemporaryDirectory()
        environment = {**os.environ, "TMPDIR": self.scratch.name,
                       "OMPI_MCA_btl_vader_backing_directory": self.scratch.name}
        self.process = subprocess.Popen(
            command_line(arguments, groups), cwd=directory, env=environment, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            preexec_fn=limit_files)
        self.watchdog = threading.Timer(300, self.kill)
        self.watchdog.start()

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *_: object) -> None:
        self.watchdog.cancel()
        self.kill()
        self.process.communicate()
        self.scratch.cleanup()

    def kill(self) -> None:
        for process in with_descendants(self.process.pid) if self.process.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)

    def process_of(self, rank: int) -> int:
        marks = {b"OMPI_COMM_WORLD_RANK=%d" % rank, b"PMI_RANK=%d" % rank}
        return next(process for process in with_descendants(self.process.pid)
                    if marks & set(Path(f"/proc/{process}/environ").read_bytes().split(b"\0")))

    def ending(self) -> Outcome:
        """Waits for the end. Both texts are all that has not been read yet."""
        assert self.process.stdout is not None
        rest = self.process.stdout.read()
        return Outcome(self.process.wait(), rest, rest)

    def read_until(self, words: str) -> bool:
        """Says whether a line with these words came before the output ended."""
        assert self.process.stdout is not None
        return any(words in line for line in self.process.stdout)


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

    def overrides(self, settings: Sequence[str]) -> list[str]:
        return [word for setting in settings for word in ("--set", setting)]

    def job_arguments(self, *settings: str) -> list[str]:
        return ["run", "job.toml", *self.overrides(settings)]

    def run_job(self, *settings: str, groups: Launch = ALONE, limit: int = 120) -> Outcome:
        return launch(self.job_arguments(*settings), groups, self.directory, limit)

    def result_names(self) -> list[str]:
        return sorted(path.name for path in self.results.glob("*.h5"))

    def assert_done(self, outcome: Outcome) -> None:
        self.assertEqual(outcome.status, 0, outcome.output + outcome.errors)

    def assert_planned_at_full_size(self, ranks: int) -> None:
        """The job fits 48³×96 into so many GPUs of 80 GB."""
        self.assert_done(launch(["plan", "job.toml", "--group-size", str(ranks), "--memory", "80",
                                 "--set", 'gauge={start="unit", lattice=[48, 48, 48, 96]}'],
                                ALONE, self.directory, 60))

    def assert_close(self, found: Any, wanted: Any, tolerance: float, name: str = "") -> None:
        """The error of a correlator is its largest deviation over its largest entry."""
        self.assertEqual(np.shape(found), np.shape(wanted), name)
        found, wanted = np.atleast_1d(found, wanted)
        error = np.max(np.abs(found - wanted).max(-1) / np.abs(wanted).max(-1))
        self.assertLessEqual(error, tolerance, name)

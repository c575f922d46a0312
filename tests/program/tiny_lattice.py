"""Jobs on a lattice so small that NumPy can invert its operator."""
import functools
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import VOLUME, Array
from harness import ALONE, Launch, ProgramTest, launch, read_datasets

LINKS = dense.near_identity(1, (VOLUME, 4), 0.15)
TWIST = [0.3, 0, -0.2, 0.1]
ORIGIN = [1, 0, 1, 3]
SPLIT_GROUPS: Launch = [(2, "-modcolor 0 -geom 2 1 1 1"), (2, "-modcolor 1 -geom 1 1 1 2")]
SINGLE_RANKS: Launch = [(1, "-modcolor 0"), (1, "-modcolor 1"), (1, "-modcolor 2")]
SMEAR = "{width = 1.2, steps = 3}"
JOB = f"""\
gauge.files = ["ensemble/tiny*"]
output.directory = "results"
solver.tolerance = 1e-12
quark.light = {{mass = 0.3, m5 = 1.4, ls = 2, twist = {TWIST}}}
quark.strange = {{mass = 0.5, m5 = 1.4, ls = 2, twist = {TWIST}}}
source.point = {{type = "point", positions = [{ORIGIN}]}}
"""


@functools.cache
def light(mass: float = 0.3) -> Array:
    return dense.all_to_all(LINKS, mass, 1.4, TWIST)


def source(profile: Array) -> Array:
    return np.kron(profile[:, None], np.eye(12))


def by_site(propagator: Array) -> Array:
    return propagator.reshape(-1, 12, 12)


class TinyLattice(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        dense.write_nersc(self.directory / "ensemble/tiny", LINKS)
        self.runs = 0

    def measure(self, tables: str, *settings: str, groups: Launch = ALONE) -> dict[str, Any]:
        """In a fresh directory each time, so that nothing is resumed."""
        self.runs += 1
        self.results = self.directory / f"results{self.runs}"
        self.write_job(JOB + tables)
        self.assert_done(self.run_job(f"output.directory={self.results}", *settings, groups=groups))
        return read_datasets(self.results / "tiny.h5")

    def assert_equal(self, found: Array, wanted: Array, name: str = "") -> None:
        self.assertEqual(np.shape(found), np.shape(wanted), name)
        self.assert_close(np.ravel(found), np.ravel(wanted), 1e-9, name)

    def assert_refused(self, tables: str, settings_and_words: dict[str, str]) -> None:
        self.write_job(JOB + tables)
        for setting, words in settings_and_words.items():
            outcome = launch(["plan", "job.toml", "--set", setting], ALONE, self.directory, 60)
            self.assertEqual(outcome.status, 2, setting)
            self.assertIn(words, outcome.errors)

"""The steps of docs/tutorial.md, with its files cut down to a few seconds."""
import shutil
import subprocess
import sys

import numpy as np
from collect_test import write_result
from harness import ALONE, ROOT, ProgramTest, launch
from resume_test import solves_in


class Tutorial(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "examples/tutorial", self.directory, dirs_exist_ok=True)

    def masses(self, first: int, last: int) -> list[list[float]]:
        """The pion's and the residual one, each with its error."""
        self.assert_done(launch(["collect", "pion", "all.h5"], ALONE, self.directory, 60))
        command = [sys.executable, "mass.py", "all.h5", str(first), str(last)]
        output = subprocess.check_output(command, cwd=self.directory, text=True)
        return [[float(word) for word in line.split()[2::2]] for line in output.splitlines()]

    def test_the_jobs_fit_together_and_grow(self) -> None:
        ensemble = ["hmc.lattice=[2, 2, 2, 8]", "hmc.trajectories=20", "hmc.thermalise=4"]
        self.assert_done(launch(["run", "ensemble.toml", *self.overrides(ensemble)], ALONE,
                                self.directory, 120))
        for sources, solves in [(1, 2), (4, 6)]:
            pion = ["gauge.chain.a.trajectories.last=20", "quark.light.ls=2",
                    f"source.point.positions.random={sources}"]
            outcome = launch(["run", "pion.toml", *self.overrides(pion)], ALONE, self.directory, 60)
            self.assert_done(outcome)
            self.assertEqual(solves_in(outcome), solves)
        self.assertTrue(np.all(np.array(self.masses(3, 4)) > 0))

    def test_the_script_finds_known_masses(self) -> None:
        pp = np.cosh(0.8 * (np.arange(16) - 8))[None, :]
        for name, ratio in [("1", 0.01), ("2", 0.03)]:
            write_result(self.directory / f"pion/{name}.h5", {
                "pion/correlator": pp[:, None, None] + 0j, "mres/pp": pp, "mres/pj5q": ratio * pp})
        self.assertEqual(self.masses(5, 8), [[0.8, 0], [0.02, 0.01]])

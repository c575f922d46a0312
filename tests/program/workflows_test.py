"""The examples in jobs/ run, and their reports show them."""
import re

import numpy as np
from harness import ALONE, ROOT, ProgramTest, launch, read_datasets


class Examples(ProgramTest):
    def test_each_workflow_runs(self) -> None:
        smaller = {
            "baryons": ["source.shell.positions.random=1", "quark.strange.ls=2"],
            "walls": ["source.wall.times.grid=1", "quark.twisted.ls=2"],
            "form_factors": ["source.shell.positions.random=1"],
            "loops": ["source.noise.hits=1", "source.noise.time_dilution=2"],
            "deflation": ["source.grid.positions.grid=[1, 1, 1, 2]",
                          "quark.light.low_modes.count=4"],
            "eigenvalues": ["measure.modes.count=4", "measure.spectrum.count=2",
                            "measure.modes.directory=other_modes"],
            "stand_in": ["source.grid.positions.grid=[1, 1, 1, 2]", "quark.light.ls=4",
                         "quark.short.ls=2", "quark.short.low_modes.count=4",
                         'measure.pion.ama.levels=[{count=1, quarks={light="short"}}]'],
            "multigrid": ["source.grid.positions.grid=[1, 1, 1, 2]",
                          "quark.light.multigrid.basis=8"],
            "two_pions": ["source.noise.times=[0, 0, 0]"],
            "all_mode_averaging": ["source.grid.positions.grid=[1, 1, 1, 2]"]}
        shown = {"baryons": ["masses of baryons"], "walls": ["Z_A", "f_π"], "loops": ["Loops"],
                 "form_factors": ["Three-point"], "deflation": ["Low modes"],
                 "eigenvalues": ["Low modes"], "two_pions": ["two pions"],
                 "stand_in": ["masses of mesons"], "multigrid": ["masses of mesons"],
                 "all_mode_averaging": ["masses of mesons", "masses of baryons"]}
        for name, settings in smaller.items():
            with self.subTest(name):
                text = (ROOT / f"jobs/{name}.toml").read_text(encoding="utf-8")
                self.write_job(text)
                self.assert_done(self.run_job(
                    "gauge.files=ensemble/lat.10", "quark.light.ls=2", "solver.tolerance=1e-4",
                    f"output.directory={name}", *settings))
                found = read_datasets(self.directory / name / "lat.10.h5")
                for measurement in re.findall(r"^\[measure\.(\w+)]", text, re.MULTILINE):
                    paths = [f"{measurement}{n}" for n in ["/correlator", "_u/correlator", "/pp",
                                                           "/eigenvalues"]]
                    values = next(found[path] for path in paths if path in found)
                    self.assertTrue(np.isfinite(values).all() and values.any(), measurement)
                self.assert_done(launch(["report", name], ALONE, self.directory, 60))
                page = (self.directory / name / "report.html").read_text(encoding="utf-8")
                for words in shown[name]:
                    self.assertIn(words, page)

"""What the first release stored must stay readable. Add samples for a new version; keep these."""
import shutil

import numpy as np
from harness import ALONE, ROOT, launch, read_datasets
from resume_test import ResumeTest, solves_in

SAMPLES = ROOT / "tests/data/formats"


class Version1(ResumeTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(SAMPLES / "campaign-version-1", self.directory, dirs_exist_ok=True)
        for name in ["lat.1", "lat.2"]:
            shutil.copyfile(SAMPLES / "gauge-version-1.h5", self.directory / name)
        self.results = self.directory / "sample"
        self.stored = read_datasets(self.results / "lat.1.h5")

    def test_a_half_finished_campaign_is_resumed(self) -> None:
        """This also holds the fingerprints and the random sources to what they were."""
        self.assertEqual(self.stored["job/format_version"], 1)
        self.assertEqual(self.status()["unfinished"], ["lat.2"])
        self.assertEqual({name: steps["left"] for name, steps
                          in self.status()["measurements"].items()},
                         {"pion": 0, "mres": 0, "kaon": 1})
        resumed = self.run_job()
        self.assert_done(resumed)
        self.assertEqual(solves_in(resumed), 2)
        np.testing.assert_array_equal(read_datasets(self.results / "lat.2.h5")["pion/correlator"],
                                      self.stored["pion/correlator"])

        self.assert_done(self.run_job("output.directory=afresh"))
        for name in ["lat.1.h5", "lat.2.h5"]:
            found = read_datasets(self.results / name)
            wanted = read_datasets(self.directory / "afresh" / name)
            for path in ["pion/correlator", "kaon/correlator", "mres/pj5q"]:
                self.assert_close(found[path], wanted[path], 1e-6, path)

    def test_results_and_timeline_are_collected_and_reported(self) -> None:
        for command in [["collect", "sample", "all.h5"], ["report", "sample"]]:
            outcome = launch(command, ALONE, self.directory, limit=60)
            self.assertEqual((outcome.status, outcome.errors), (0, ""))
        np.testing.assert_array_equal(read_datasets(self.directory / "all.h5")["mres/pp"],
                                      [self.stored["mres/pp"]])
        self.assertIn("Run 1: 1 group", (self.results / "report.html").read_text("utf-8"))

    def test_a_propagator_gives_its_correlator(self) -> None:
        self.assert_done(self.run_job(
            "gauge.files=lat.1", "output.directory=loaded",
            f'quark.light={{file="{SAMPLES}/propagator-version-1.h5"}}',
            'measure={pion={type="meson", source="point", quarks=["light", "light"]}}'))
        self.assert_close(read_datasets(self.directory / "loaded/lat.1.h5")["pion/correlator"],
                          self.stored["pion/correlator"], 1e-6)

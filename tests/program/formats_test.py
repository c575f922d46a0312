"""What the first release stored must stay readable. Add samples for a new version; keep these."""
import shutil

import h5py
import numpy as np
from harness import ALONE, ROOT, launch, read_datasets
from plain_formats import change_gauge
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

    def test_what_a_user_has_added_does_no_harm(self) -> None:
        with h5py.File(self.results / "lat.1.h5", "a") as file:
            file["pion/is_good"] = True
        edited = (self.results / "lat.1.h5").read_bytes()
        self.assert_done(self.run_job('measure.flow={type="flow", step=0.1, times=[0.1]}'))
        self.assertEqual((self.results / ".modqcd/edited/lat.1/1.h5").read_bytes(), edited)

    def test_a_propagator_gives_its_correlator(self) -> None:
        self.assert_done(self.run_job(
            "gauge.files=lat.1", "output.directory=loaded",
            f'quark.light={{file="{SAMPLES}/propagator-version-1.h5"}}',
            'measure={pion={type="meson", source="point", quarks=["light", "light"]}}'))
        self.assert_close(read_datasets(self.directory / "loaded/lat.1.h5")["pion/correlator"],
                          self.stored["pion/correlator"], 1e-6)


class Version1Spellings(ResumeTest):
    """Version 1 took its fingerprints of the tables as they were written."""
    PLAINER = ["quark.light={mass=0.3, m5=1.8, ls=2, b=1.5, c=[0.5, 0.5]}",
               "quark.heavy={mass=0.6, m5=1.8, ls=2}",
               'source.point.smear.links={type="stout", rho=0.1, steps=1}']
    GONE = 'measure.gone={type="ward", source="point", quark="heavy"}'

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(SAMPLES / "defaults-version-1", self.directory, dirs_exist_ok=True)
        for name in ["lat.1", "lat.2", "other"]:
            shutil.copyfile(SAMPLES / "gauge-version-1.h5", self.directory / name)
        self.results = self.directory / "sample"

    def test_it_resumes_and_grows_in_any_spelling(self) -> None:
        before = (self.results / "lat.1.h5").read_bytes()
        stored = read_datasets(self.results / "lat.1.h5")
        for settings in [[], self.PLAINER]:
            self.assertEqual(self.status(*settings)["unfinished"], ["lat.2"])
            self.assertEqual(self.status(*settings)["propagators"]["left"], 3)
        self.assertEqual(solves_in(self.run_job(*self.PLAINER)), 3)
        self.assertEqual((self.results / "lat.1.h5").read_bytes(), before)
        outcome = launch(["collect", "sample", "all.h5"], ALONE, self.directory, limit=60)
        self.assert_done(outcome)
        self.assertNotIn("other parameters", outcome.errors)

        self.assertEqual(solves_in(self.run_job(self.GONE)), 1)
        grown = read_datasets(self.results / "lat.1.h5")
        self.assertEqual(grown["job/format_version"], 2)
        for path in ["pion/correlator", "gone/pp", "flow/energy"]:
            np.testing.assert_array_equal(grown[path], stored[path])
            self.assert_close(read_datasets(self.results / "lat.2.h5")[path], stored[path], 1e-5)

    def test_a_difference_is_named(self) -> None:
        for settings, words in [
                (["quark.light.mass=0.2"], "quark.light.mass was 0.3 and is 0.2"),
                (["gauge.files=lat.1", "quark.heavy.m5=1.7"], "quark.heavy.m5 was 1.8 and is 1.7"),
                (["gauge.files=other", "measure.flow.step=0.1"], "step was 0.05 and is 0.1"),
                (['gauge={start="unit", lattice=[4, 2, 2, 2]}'], "on a 2x2x2x2 lattice")]:
            outcome = self.run_job(*settings)
            self.assertEqual(outcome.status, 2, settings)
            self.assertIn(words, outcome.errors)


class Version1HeavyQuarks(ResumeTest):
    """The sample is what version 1 made of the case, whose middle slices it left at zero."""
    WARNING = "/pion/correlator in results/unit.h5 falls below 1e-10"

    def setUp(self) -> None:
        super().setUp()
        shutil.copyfile(ROOT / "tests/cases/heavy-2x2x2x128/job.toml", self.directory / "job.toml")
        shutil.copytree(SAMPLES / "heavy-version-1", self.results)

    def assert_warned_once(self, *arguments: str) -> None:
        outcome = launch(arguments, ALONE, self.directory, limit=120)
        self.assert_done(outcome)
        self.assertEqual(outcome.errors.count(self.WARNING), 1, outcome.errors)
        self.assertIn("run the job again in a new output.directory", outcome.errors)

    def test_each_command_warns_of_the_tail(self) -> None:
        self.assertEqual(read_datasets(self.results / "unit.h5")["pion/correlator"][0, 0, 0, 64], 0)
        for command in [["run", "job.toml"], ["status", "job.toml"], ["report", "results"],
                        ["collect", "results", "all.h5"]]:
            self.assert_warned_once(*command)

    def test_solving_again_for_another_measurement_does_not_hide_it(self) -> None:
        mres = 'mres={type="ward", source="origin", quark="heavy"}'
        for setting in [f"measure.{mres}", f"measure={{{mres.replace('mres', 'alone')}}}"]:
            self.assertEqual(solves_in(self.run_job(setting)), 1)
            self.assertTrue(all(read_datasets(self.results / "unit.h5")["solves/slice_residual"]
                                == -1))
        self.assertIn("falls below 1e-10", self.run_job().errors)

    def test_the_remedy_ends_the_warning(self) -> None:
        for _ in range(2):
            outcome = self.run_job("output.directory=afresh")
            self.assert_done(outcome)
            self.assertNotIn("falls below", outcome.errors)


class Version1Chain(ResumeTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(SAMPLES / "chain-version-1", self.directory, dirs_exist_ok=True)
        self.results = self.directory / "sample"

    def test_it_is_continued(self) -> None:
        self.assertTrue(self.status()["finished"])
        stored = read_datasets(self.results / "hmc.h5")["plaquette"]
        for trajectories in [5, 7, 8]:
            self.assert_done(self.run_job(f"hmc.trajectories={trajectories}"))
        self.assert_done(self.run_job("hmc.trajectories=8", "output.directory=afresh"))
        found, wanted = (read_datasets(self.directory / folder / "hmc.h5")["plaquette"]
                         for folder in ["sample", "afresh"])
        np.testing.assert_array_equal(found[:4], stored[:4])
        np.testing.assert_allclose(found, wanted, 1e-9)

    def test_another_gauge_of_its_last_configuration_is_refused(self) -> None:
        change_gauge(self.results / "cfg.4.nersc", [2, 2, 2, 2], (1, 1, 1, 1))
        outcome = self.run_job("hmc.trajectories=6")
        self.assertEqual(outcome.status, 2)
        self.assertIn("cfg.4.nersc: its link trace is", outcome.errors)
        self.assertFalse((self.results / "cfg.6.nersc").exists())


class Version2(ResumeTest):
    def test_a_half_finished_campaign_is_resumed(self) -> None:
        """The job is that of Version1Spellings. This holds all fingerprints and checksums."""
        shutil.copyfile(SAMPLES / "defaults-version-1/job.toml", self.directory / "job.toml")
        shutil.copytree(SAMPLES / "campaign-version-2", self.directory / "sample")
        for name in ["lat.1", "lat.2"]:
            shutil.copyfile(SAMPLES / "gauge-version-1.h5", self.directory / name)
        self.assertEqual(self.status()["unfinished"], ["lat.2"])
        outcome = self.run_job()
        self.assert_done(outcome)
        self.assertEqual(solves_in(outcome), 3)
        outcome = launch(["report", "sample"], ALONE, self.directory, limit=60)
        self.assertEqual((outcome.status, outcome.errors), (0, ""))
        self.assertIn("in 3 runs", (self.directory / "sample/report.html").read_text("utf-8"))

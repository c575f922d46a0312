"""The Wilson flow, and jobs that generate their own gauge fields."""
import json
import re
import shutil
import signal
import time
import unittest
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from harness import (ALONE, QUICK_JOB, ROOT, SMALL_GAUGE, Launch, Outcome, ProgramTest, Running,
                     launch, read_datasets)
from report_pages import Page

OPENQCD_FIELD = ROOT.parent / "shared/data/public/openqcd_periodic_8888.oqcd"

FLOW = """\
[measure.flow]
type = "flow"
step = 0.1
times = [0.2, 0]

[output]
directory = "results"
"""

CHAIN = """\
[hmc]
lattice = [4, 4, 4, 4]
action = "wilson"
beta = 5.7
seed = 1
thermalise = 4
trajectories = 6
every = 2
"""

TWO_GROUPS: Launch = [(1, "-modcolor 0"), (1, "-modcolor 1")]
TWO_CHAINS: Launch = [(1, "-modcolor 0"), (1, "-modcolor 1"), (2, "-modcolor 2")]


def binned(series: Any, bins: int = 20) -> tuple[float, float]:
    means = np.reshape(series, (bins, -1)).mean(1)
    return means.mean(), means.std(ddof=1) / np.sqrt(bins)


def links_in(path: Path) -> bytes:
    """Of a NERSC file, without the header and its dates."""
    return path.read_bytes().split(b"END_HEADER\n")[1]


class HmcTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_job(CHAIN + FLOW)

    def command(self, *arguments: str) -> str:
        outcome = launch(arguments, ALONE, self.directory, 120)
        self.assert_done(outcome)
        return outcome.output

    def report(self) -> Page:
        self.command("report", "results")
        return Page((self.results / "report.html").read_text(encoding="utf-8"))

    def history(self, folder: str = "results") -> dict[str, Any]:
        return read_datasets(self.directory / folder / "hmc.h5")

    def assert_refused(self, outcome: Outcome, words: str) -> None:
        self.assertEqual(outcome.status, 2, outcome.errors)
        self.assertIn(words, outcome.errors)

    def stop_thermalisation(self) -> int:
        """Says how many trajectories are done. On a busy machine a stop may come before any."""
        for seconds in [0.1, 1, 10]:
            with Running(self.job_arguments("hmc.thermalise=999999"), ALONE, self.directory) as job:
                self.assertTrue(job.read_until("to do"))
                time.sleep(seconds)
                job.process.send_signal(signal.SIGUSR1)
                output = job.process.communicate(timeout=60)[0]
            self.assertEqual(job.process.returncode, 75, output)
            if counts := re.findall(r"thermalising, (\d+) of", output):
                return int(counts[-1])
        self.fail("the chain never started")

    def pion_mass(self) -> tuple[float, float]:
        mass, error = self.report().curve("pion:", "g5, g5, p = (0, 0, 0)")["5"]
        print(f"effective mass at t = 5: {mass} ± {error}")
        return mass, error

    def assert_same_chain(self, first: str, second: str, last_file: str) -> None:
        for name in ["plaquette", "delta_h", "accepted"]:
            np.testing.assert_array_equal(self.history(first)[name], self.history(second)[name])
        one, other = (read_datasets(self.directory / folder / f"{last_file}.h5")
                      for folder in [first, second])
        for name in ["gauge/plaquette", "gauge/link_trace", "flow/charge"]:
            np.testing.assert_array_equal(one[name], other[name])


class Flow(HmcTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_job('gauge.files = ["ensemble/lat.10"]\n' + FLOW)

    @unittest.skipUnless(OPENQCD_FIELD.exists(), f"{OPENQCD_FIELD} is absent")
    def test_the_values_of_openqcd(self) -> None:
        self.add_configuration("lat.10", OPENQCD_FIELD)
        self.assert_done(self.run_job("measure.flow.step=0.01"))
        found = read_datasets(self.results / "lat.10.h5")
        np.testing.assert_allclose(8**4 * found["flow/energy"], [1.122513e4, 8.273978e3], 5e-7)
        np.testing.assert_allclose(-found["flow/charge"], [0.421, -0.137], atol=5e-4)

    def test_scales_appear_where_the_flow_reaches_them(self) -> None:
        self.write_job(CHAIN + FLOW)
        self.assert_done(self.run_job(
            "hmc.lattice=[6, 6, 6, 6]", "hmc.beta=5.4", "hmc.start=hot", "hmc.trajectories=2",
            "hmc.every=1", 'measure.long={type="flow", step=0.02, times=[0.8]}'))
        found = [read_datasets(self.results / f"cfg.{n}.nersc.h5") for n in [1, 2]]
        self.assertNotIn("flow/t0", found[0])

        def scales(energy: Any) -> list[float]:
            t = 0.02 * np.arange(len(energy))
            curve = t**2 * energy
            slope = t * np.gradient(curve, t)
            rising = slice(np.argmax(slope > 0.3) + 1)
            return [np.interp(0.3, curve, t), np.interp(0.3, slope[rising], t[rising])**0.5]

        np.testing.assert_allclose([found[0]["long/t0"], found[0]["long/w0"]],
                                   scales(found[0]["long/energy_by_step"]), 3e-3)
        page = self.report()
        self.assertEqual(page.column("Wilson flow", "t0")[0], "not reached")
        shown = [float(page.column("Wilson flow", name)[1].split()[0]) for name in ["t0", "w0"]]
        mean = np.mean([one["long/energy_by_step"] for one in found], axis=0)
        np.testing.assert_allclose(shown, scales(mean), 3e-3)

    def test_a_time_must_be_a_multiple_of_the_step(self) -> None:
        for times, words in [("[0.25]", "multiple of the step 0.1"), ("[-0.1]", "negative")]:
            self.assert_refused(self.run_job(f"measure.flow.times={times}"), words)


class Chains(HmcTest):
    def test_files_histories_and_report(self) -> None:
        self.assert_done(self.run_job("hmc.trajectories=7", groups=TWO_GROUPS))
        self.assertEqual(sorted(path.name for path in self.results.glob("[a-z]*")),
                         [f"cfg.{n}.nersc{end}" for n in [2, 4, 6] for end in ["", ".h5"]]
                         + ["hmc.h5"])
        history = self.history()
        self.assertEqual([len(history[name]) for name in ["plaquette", "delta_h", "accepted"]],
                         [7, 7, 7])
        stored = json.loads(self.command("inspect", "results/cfg.6.nersc", "--json"))
        fresh = read_datasets(self.results / "cfg.6.nersc.h5")
        self.assertEqual(stored["plaquette"], fresh["gauge/plaquette"])
        self.assertAlmostEqual(stored["plaquette"], history["plaquette"][5], 13)
        self.assertAlmostEqual(stored["plaquette"], fresh["flow/plaquette"][1], 13)
        self.assertTrue(json.loads(self.command("status", "job.toml", "--json"))["finished"])

        page = self.report()
        self.assertEqual(page.column("Markov chains", "acceptance"),
                         [f"{100 * history['accepted'].mean():.1f}%"])
        for caption, name in [("Plaquette history", "plaquette"), ("ΔH history", "delta_h")]:
            np.testing.assert_allclose(np.array(page.column(caption, "chain"), float),
                                       history[name], 1e-5)
        self.assertAlmostEqual(float(page.column("flow: topological charge", "charge")[2]),
                               fresh["flow/charge"][0], 5)

    def test_a_chain_goes_on_bit_for_bit(self) -> None:
        for form in ["nersc", "milc"]:
            settings = ["hmc.action=iwasaki", "hmc.beta=2.3", "hmc.steps=4", f"hmc.format={form}"]
            self.assert_done(self.run_job(*settings, f"output.directory=whole_{form}"))
            for trajectories in [3, 6]:
                self.assert_done(self.run_job(*settings, f"output.directory=parts_{form}",
                                              f"hmc.trajectories={trajectories}"))
            self.assert_same_chain(f"whole_{form}", f"parts_{form}", f"cfg.6.{form}")

    def test_quenched_chains_are_those_of_the_first_release(self) -> None:
        """The values are those of commit bc41654. Other compilers and CPUs round otherwise."""
        iwasaki = ["hmc.action=iwasaki", "hmc.beta=2.3", "hmc.start=hot", "hmc.length=0.7",
                   "hmc.steps=5"]
        for settings, identity, plaquette, delta_h in [
                ([], "wilson\nbeta = 5.7\nintegrator = omelyan4\nlength = 1\nsteps = 3\nseed = 1\n"
                 "start = cold", [0.6045236675964144, 0.5600151907088586],
                 [0.00744259246494039, -0.0007666757974220673]),
                (iwasaki, "iwasaki\nbeta = 2.3\nintegrator = omelyan2\nlength = 0.7\nsteps = 5\n"
                 "seed = 1\nstart = hot", [0.4923866150246561, 0.571796952310576],
                 [-0.28754550867233775, -0.1980545852384239])]:
            folder = f"results{len(settings)}"
            self.assert_done(self.run_job(*settings, f"output.directory={folder}"))
            history = self.history(folder)
            self.assertEqual(history["job/chain"],
                             f"lattice = 4x4x4x4\naction = {identity}\nthermalise = 4\nevery = 2\n"
                             "format = nersc\nprecision = 64")
            np.testing.assert_allclose(history["plaquette"][[0, -1]], plaquette, 0, 1e-12)
            np.testing.assert_allclose(history["delta_h"][[0, -1]], delta_h, 0, 1e-9)

    def test_another_chains_field_is_not_continued(self) -> None:
        self.assert_done(self.run_job("hmc.trajectories=2", "hmc.seed=9", "output.directory=other"))
        self.assert_done(self.run_job("hmc.trajectories=2"))
        (self.directory / "other/cfg.2.nersc").replace(self.results / "cfg.2.nersc")
        outcome = self.run_job()
        self.assertEqual(outcome.status, 2, outcome.errors)
        self.assertIn("but the chain's was", outcome.errors)
        self.assertFalse((self.results / "cfg.4.nersc").exists())

    def test_two_groups_run_two_chains_and_one_can_continue_them(self) -> None:
        self.assert_done(self.run_job("output.directory=alone"))
        self.assert_done(self.run_job("hmc.trajectories=4", groups=TWO_CHAINS))
        outcome = self.run_job()
        self.assert_done(outcome)
        self.assertIn("take turns", outcome.errors)
        self.assert_same_chain("alone", "results/chain0", "cfg.6.nersc")
        first, second = (self.history(f"results/chain{k}")["delta_h"] for k in [0, 1])
        self.assertEqual(len(second), 6)
        self.assertTrue(np.all(first != second))

    def test_hadrons_on_fresh_fields_are_those_on_the_stored_ones(self) -> None:
        hadrons = QUICK_JOB[QUICK_JOB.index("[quark"):].replace("3, 5]", "3, 1]")
        self.write_job(CHAIN + hadrons)
        self.assert_done(self.run_job(
            "hmc.trajectories=2", "hmc.precision=32", "groups.hmc=[1]",
            groups=[(1, "-modcolor 0"), (2, "-modcolor 1"), (1, "-modcolor 2")]))
        self.write_job('gauge.files = ["results/cfg.2.nersc"]\n' + hadrons)
        self.assert_done(self.run_job("output.directory=later"))
        fresh, later = (read_datasets(self.directory / folder / "cfg.2.nersc.h5")
                        for folder in ["results", "later"])
        self.assert_close(fresh["kaon/correlator"], later["kaon/correlator"], 1e-12)

    def test_nothing_is_overwritten_or_mixed(self) -> None:
        self.results.mkdir()
        shutil.copyfile(SMALL_GAUGE, self.results / "cfg.4.nersc")
        self.assert_refused(self.run_job(), "cfg.4.nersc would be overwritten")
        (self.results / "cfg.4.nersc").unlink()
        self.assert_done(self.run_job("hmc.trajectories=2"))
        self.assert_refused(self.run_job("hmc.beta=5.8"), "beta = 5.7, but the job has beta = 5.8")
        self.write_job('gauge.files = ["results/cfg.2.nersc"]\n' + FLOW)
        self.assert_refused(self.run_job(), "add the measurements to that job")
        self.write_job(CHAIN + FLOW)
        (self.results / "cfg.2.nersc").unlink()
        self.assert_refused(self.run_job(), "cannot continue the chain to cfg.4.nersc")

    def test_a_stop_keeps_the_thermalisation(self) -> None:
        stored = ".modqcd/pieces/cfg.2.nersc/thermalisation.h5"

        def relabel(copy: str, old: str, new: str) -> str:
            shutil.copytree(self.results, self.directory / copy)
            with h5py.File(self.directory / copy / stored, "r+") as file:
                label = file["links"].attrs["record_xml"].decode()
                self.assertIn(old, label)
                file["links"].attrs["record_xml"] = label.replace(old, new)
            return f"output.directory={copy}"

        done = self.stop_thermalisation()
        # Only a chain that goes on from the file can end in time.
        nearly = relabel("nearly", f"<trajectories>{done}<", "<trajectories>999998<")
        self.assert_done(self.run_job(nearly, "hmc.thermalise=999999", groups=[(2, "")]))
        shorter = f"hmc.thermalise={2 * done}"
        self.assert_done(self.run_job(relabel("resumed", "= 999999", f"= {2 * done}"), shorter))
        self.assert_done(self.run_job(shorter))  # another chain's links are left alone
        self.assert_same_chain("resumed", "results", "cfg.6.nersc")
        self.assertFalse((self.results / stored).exists())

    def test_a_run_of_trajectories_that_overflow_ends_the_job(self) -> None:
        outcome = self.run_job("hmc.beta=1e300", "hmc.steps=1")
        self.assertEqual(outcome.status, 1)
        self.assertIn("ΔH is not finite", outcome.errors)
        self.assertIn('hmc.steps counts steps of "omelyan2"', outcome.errors)
        self.assertEqual(list(self.results.glob("cfg*")), [])

    def test_bad_tables(self) -> None:
        for settings, words in [
                (["hmc.action=dbw2"], "iwasaki"), (["hmc.every=7"], "more than hmc.trajectories"),
                (["hmc.start=warm"], "no file 'warm'"), (["hmc.beta=-1"], "negative"),
                (["hmc.start=ensemble/lat.10"], "has a 4x4x4x8 lattice"),
                (["hmc.format=milc", "hmc.precision=64"], "no such precision"),
                (["gauge.start=unit"], "takes the place of [gauge]")]:
            arguments = ["plan", "job.toml", *self.overrides(settings)]
            self.assert_refused(launch(arguments, ALONE, self.directory, 60), words)

    def test_the_benchmark_checks_its_forces(self) -> None:
        figures = json.loads(self.command("bench", "hmc", "--lattice", *"4448", "--json"))
        self.assertLess(figures["iwasaki_force_error"], 1e-5)


class Long(HmcTest):
    def test_every_format(self) -> None:
        for form in ["ildg", "scidac", "openqcd", "hdf5"]:
            for trajectories in [2, 6]:
                self.assert_done(self.run_job(f"hmc.format={form}", f"output.directory={form}",
                                              f"hmc.trajectories={trajectories}"))
            stored = json.loads(self.command("inspect", f"{form}/cfg.6.{form}", "--json"))
            self.assertEqual(stored["format"], form)
            np.testing.assert_array_equal(self.history(form)["delta_h"],
                                          self.history("ildg")["delta_h"])

    def test_another_grid_draws_the_same_noise(self) -> None:
        settings = ["hmc.action=symanzik", "hmc.beta=4.2", "hmc.start=hot"]
        self.assert_done(self.run_job(*settings, "output.directory=alone"))
        self.assert_done(self.run_job(*settings, "hmc.trajectories=2",
                                      groups=[(4, "-geom 2 1 2 1")]))
        self.assert_done(self.run_job(*settings, groups=[(2, "-modcolor 0"), (3, "-modcolor 1")]))
        np.testing.assert_allclose(self.history()["delta_h"], self.history("alone")["delta_h"],
                                   atol=1e-9)

    def test_a_file_start_and_a_measurement_added_later(self) -> None:
        self.write_job(CHAIN + 'start = "ensemble/lat.10"\n[output]\ndirectory = "results"')
        settings = ["hmc.lattice=[4, 4, 4, 8]", "hmc.beta=6", "hmc.thermalise=0"]
        self.assert_done(self.run_job(*settings))
        self.assertAlmostEqual(self.history()["plaquette"][0], 0.593, delta=0.015)
        (self.directory / "ensemble/lat.10").unlink()
        written = (self.results / "cfg.4.nersc").stat().st_mtime_ns
        outcome = self.run_job(*settings, 'measure.flow={type="flow", step=0.1, times=[0.1]}',
                               groups=TWO_GROUPS)
        self.assertIn("0 of 3 handovers", outcome.output)
        self.assertEqual((self.results / "cfg.4.nersc").stat().st_mtime_ns, written)
        self.assertIn("flow/energy", read_datasets(self.results / "cfg.4.nersc.h5"))

    def test_kills_and_stops_change_nothing(self) -> None:
        settings = ["hmc.trajectories=60", "hmc.every=3"]
        self.assert_done(self.run_job(*settings, "output.directory=whole", groups=TWO_CHAINS))
        for words in ["to do", "chain1/cfg.6.nersc: ", "wrote", "accepted", "wrote"]:
            with Running(self.job_arguments(*settings), TWO_CHAINS, self.directory) as job:
                self.assertTrue(job.read_until(words))
        with Running(self.job_arguments(*settings), TWO_CHAINS, self.directory) as job:
            self.assertTrue(job.read_until("accepted"))
            job.process.send_signal(signal.SIGUSR1)
            self.assertTrue(job.read_until("stopped early"))
        self.assert_done(self.run_job(*settings, groups=TWO_CHAINS))
        for chain in ["chain0", "chain1"]:
            self.assert_same_chain(f"whole/{chain}", f"results/{chain}", "cfg.60.nersc")
            for number in range(3, 61, 3):
                name = f"{chain}/cfg.{number}.nersc"
                self.assertEqual(links_in(self.results / name),
                                 links_in(self.directory / "whole" / name))

    def test_the_defaults_accept_most_trajectories(self) -> None:
        self.write_job(CHAIN.replace("thermalise = 4\n", "") + FLOW)
        for action, beta in [("wilson", 6.0), ("symanzik", 4.4), ("iwasaki", 2.6)]:
            for scheme in ["omelyan2", "omelyan4", "force_gradient"]:
                self.assert_done(self.run_job(
                    f"hmc.action={action}", f"hmc.beta={beta}", f"hmc.integrator={scheme}",
                    "hmc.trajectories=100", "hmc.every=100", f"output.directory={action}{scheme}"))
                self.assertGreater(self.history(action + scheme)["accepted"].mean(), 0.7)

    def test_the_handover_benchmark(self) -> None:
        outcome = launch(["bench", "handover", "--lattice", *"4444", "--json"], [(2, "")],
                         self.directory, 300)
        self.assert_done(outcome)
        self.assertTrue(0 < json.loads(outcome.output)["two_groups_handover_fraction"] < 1)
        self.assertEqual(list(self.directory.glob("modqcd-*")), [])


class Plaquette(HmcTest):
    def test_wilson_at_six_agrees_with_a_heatbath(self) -> None:
        self.assert_done(self.run_job("hmc.lattice=[8, 8, 8, 8]", "hmc.beta=6", "hmc.thermalise=60",
                                      "hmc.trajectories=400", "hmc.every=400", limit=1700))
        history = self.history()
        plaquette, error = binned(history["plaquette"])
        weight, weight_error = binned(np.exp(-history["delta_h"]))
        print(f"plaquette {plaquette:.5f} ± {error:.5f}, exp(-ΔH) {weight:.3f} ± "
              f"{weight_error:.3f}, acceptance {history['accepted'].mean():.2f}")
        self.assertLess(error, 4e-4)
        self.assertAlmostEqual(plaquette, 0.59441, delta=3 * np.hypot(error, 1e-4))
        self.assertAlmostEqual(weight, 1, delta=3 * weight_error)
        self.assertGreater(history["accepted"].mean(), 0.7)


class Example(HmcTest):
    def test_from_nothing_to_a_pion_mass(self) -> None:
        shutil.copyfile(ROOT / "jobs/from_nothing.toml", self.directory / "job.toml")
        self.assert_done(self.run_job("output.directory=results", "hmc.trajectories=20",
                                      limit=1700))
        mass, error = self.pion_mass()
        self.assertTrue(0.6 < mass < 1.1 and 0 < error < 0.1, (mass, error))

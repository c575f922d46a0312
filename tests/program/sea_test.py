"""Markov chains with sea quarks."""
import json
import shutil
import signal
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from dense_lattice import GAMMAS, dagger
from harness import ALONE, QUICK_JOB, ROOT, Running, launch, read_datasets
from hmc_test import TWO_CHAINS, HmcTest, binned, links_in

CASE = ROOT / "tests/cases/sea-2x2x2x2"

SEA = """\
[hmc]
lattice = [2, 2, 2, 4]
action = "wilson"
beta = 5.7
sea = [{ quark = "light", flavours = 2 }, { quark = "strange", flavours = 1 }]
seed = 1
start = "hot"
thermalise = 2
trajectories = 4
every = 2

[quark.light]
mass = 0.2
m5 = 1.8
ls = 2

[quark.strange]
mass = 0.4
m5 = 1.8
ls = 2

[output]
directory = "results"
"""


def sea(*entries: tuple[str, int, str]) -> str:
    """The setting for quarks with their flavours and further keys."""
    tables = (", ".join(filter(None, [f'quark = "{quark}", flavours = {flavours}', more]))
              for quark, flavours, more in entries)
    return "hmc.sea=[" + ", ".join("{" + table + "}" for table in tables) + "]"


class SeaTest(HmcTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_job(SEA)

    def assert_same_bits(self, first: str, second: str, last_file: str) -> None:
        one, other = self.history(first), self.history(second)
        for name in ["plaquette", "delta_h", "steps", "terms/masses", "terms/force",
                     "terms/iterations"]:
            np.testing.assert_array_equal(one[name], other[name], name)
        self.assertEqual(links_in(self.directory / first / last_file),
                         links_in(self.directory / second / last_file))


class Chains(SeaTest):
    def test_history_metadata_and_report(self) -> None:
        self.assert_done(self.run_job(
            sea(("light", 2, "hasenbusch = [0.5], level = [0, 1]"), ("strange", 1, "")),
            "hmc.steps=3", "hmc.substeps=[1, 2]", "hmc.check_reversibility=2",
            "hmc.force_tolerance=1e-10"))
        history = self.history()
        self.assertEqual(history["terms/name"].tolist(), ["gauge", "light", "light", "strange"])
        self.assertEqual(history["terms/masses"][1:].tolist(), [[0.2, 0.5], [0.5, 1], [0.4, 1]])
        self.assertEqual(history["terms/flavours"].tolist(), [0, 2, 2, 1])
        self.assertEqual(history["terms/level"].tolist(), [2, 0, 1, 0])
        self.assertEqual(history["steps"].tolist(), [3, 1, 2])
        self.assertEqual(history["terms/seconds"].shape, (4, 4))
        self.assertTrue(np.all(history["terms/largest_force"] > history["terms/force"]))
        self.assertTrue(np.all((history["terms/iterations"] > 0) == [False, True, True, True]))
        for name, bound in [("links", 1e-9), ("delta_h", 1e-7)]:
            misses = history[f"reversibility/{name}"]
            self.assertEqual(misses[::2].tolist(), [-1, -1])
            self.assertTrue(np.all((misses[1::2] >= 0) & (misses[1::2] < bound)), misses)
        self.assertIn(b"ENSEMBLE_LABEL = wilson_beta5.7_Nf2_m0.2_M1.8_Ls2_b1_c0_Nf1_m0.4_M1.8_Ls2_"
                      b"b1_c0_seed1\n", (self.results / "cfg.4.nersc").read_bytes())

        page = self.report()
        self.assertEqual(page.column("Terms of the action", "term")[1], "2 × light, 0.2 / 0.5")
        for heading in ["force", "iterations", "seconds"]:
            np.testing.assert_allclose(np.array(page.column("Terms of the action", heading), float),
                                       history[f"terms/{heading}"].mean(0), 1e-2)
        self.assertIn("2 of 4 trajectories were also run backwards", page.text)

    def test_a_tuned_chain_goes_on_bit_for_bit(self) -> None:
        settings = ["hmc.thermalise=18", "hmc.trajectories=6"]
        self.assert_done(self.run_job(*settings, "output.directory=whole"))
        self.assert_done(self.run_job(*settings, "hmc.trajectories=3"))
        self.assert_done(self.run_job(*settings, "hmc.check_reversibility=5"))
        self.assert_same_bits("whole", "results", "cfg.6.nersc")
        self.assertEqual((self.history()["reversibility/links"] >= 0).nonzero()[0].tolist(), [4])

        self.assert_done(self.run_job("hmc.thermalise=0", "output.directory=untuned"))
        for name in ["steps", "terms/masses"]:
            self.assertFalse(np.array_equal(self.history()[name], self.history("untuned")[name]))

    def test_a_stop_keeps_the_tuning(self) -> None:
        done = self.stop_thermalisation()
        stored = ".modqcd/pieces/cfg.2.nersc/thermalisation.h5"
        with h5py.File(self.results / stored, "r+") as file:
            label = file["links"].attrs["record_xml"].decode()
            steps = label.split("<tuning>")[1].split()[0]
            file["links"].attrs["record_xml"] = label.replace(
                f"<trajectories>{done}<", "<trajectories>999999<").replace(
                f"<tuning>{steps} ", "<tuning>7 ")
        self.assert_done(self.run_job("hmc.thermalise=999999"))
        self.assertEqual(self.history()["steps"][0], 7)

    def test_groups_draw_the_same_noise_and_measure_with_the_seas_quarks(self) -> None:
        measurements = QUICK_JOB[QUICK_JOB.index("[source"):QUICK_JOB.index("[output")]
        self.write_job(SEA + measurements.replace(", [1, 2, 3, 5]", ""))
        settings = ["hmc.force_tolerance=1e-11", "hmc.trajectories=2", "hmc.thermalise=0"]
        self.assert_done(self.run_job(*settings, groups=TWO_CHAINS))
        self.assert_done(self.run_job(*settings, "output.directory=split", groups=[(2, "")]))
        first, second, split = map(self.history, ["results/chain0", "results/chain1", "split"])
        np.testing.assert_allclose(split["delta_h"], first["delta_h"], atol=1e-7)
        self.assertTrue(np.all(np.abs(first["delta_h"] - second["delta_h"]) > 1e-6))
        self.assert_close(*(read_datasets(self.directory / f"{folder}/cfg.2.nersc.h5")
                            ["kaon/correlator"] for folder in ["split", "results/chain0"]), 1e-6)

    def test_another_sea_is_refused(self) -> None:
        self.assert_done(self.run_job("hmc.trajectories=2"))
        self.assert_refused(self.run_job("quark.strange.mass=0.5"),
                            "but the job has sea[1] = flavours 1, mass 0.5,")
        self.assert_refused(self.run_job("hmc.sea=[]"), "but the job has no sea[0]")

    def test_failed_trajectories_are_rejected_until_they_make_a_run(self) -> None:
        settings = ["hmc.thermalise=0", "hmc.every=1", "solver.max_iterations=2"]
        outcome = self.run_job(*settings, "hmc.trajectories=2")
        self.assert_done(outcome)
        self.assertIn("warning: chain 0: trajectory 2 is rejected: ΔH is not finite, since the "
                      "solver reached max_iterations", outcome.errors)
        self.assertNotIn("e+308", outcome.errors)
        self.assertEqual(self.history()["delta_h"].tolist(), [np.inf] * 2)
        self.assertEqual(self.history()["accepted"].tolist(), [0, 0])
        self.assertIn("ΔH was not finite in 2 of 2 trajectories", self.report().text)

        outcome = self.run_job(*settings, "hmc.trajectories=20")
        self.assertEqual(outcome.status, 1)
        self.assertIn("5 trajectories in a row have failed", outcome.errors)
        self.assert_done(self.run_job(*settings[:2], "hmc.trajectories=8"))
        self.assertTrue(np.isfinite(self.history()["delta_h"][-1]))

    def test_failed_heat_baths_leave_the_steps_alone(self) -> None:
        for name, trajectories in [("untuned", 0), ("tuned", 3)]:
            self.assert_done(self.run_job(
                f"hmc.thermalise={trajectories}", "hmc.trajectories=1", "hmc.every=1",
                "solver.max_iterations=2", f"output.directory={name}"))
        self.assertEqual(self.history("tuned")["steps"].tolist(),
                         self.history("untuned")["steps"].tolist())

    def test_a_loose_action_gets_a_note(self) -> None:
        outcome = self.run_job("hmc.action_tolerance=1e-3", "hmc.trajectories=2")
        self.assert_done(outcome)
        self.assertIn("action_tolerance is so loose", outcome.errors)

    def test_links_that_overflow_end_the_job(self) -> None:
        outcome = self.run_job("hmc.beta=1e308", "hmc.steps=1")
        self.assertEqual(outcome.status, 1)
        self.assertIn("ΔH is not finite", outcome.errors)

    def test_a_stored_chain_is_continued(self) -> None:
        """Its third trajectory is run again, which holds the noise to what it was."""
        shutil.copytree(ROOT / "tests/data/formats/sea-version-2", self.directory,
                        dirs_exist_ok=True)
        stored = self.history("sample")
        self.assert_done(self.run_job("hmc.trajectories=4"))
        found = self.history("sample")
        np.testing.assert_array_equal(found["terms/masses"], stored["terms/masses"])
        for name in ["plaquette", "delta_h", "terms/force"]:
            np.testing.assert_allclose(found[name][:3], stored[name], 0, 1e-8, err_msg=name)

    def test_bad_tables(self) -> None:
        for settings, words in [
                ([sea(("charm", 2, ""))], "there is no [quark.charm]"),
                ([sea(("light", 0, ""))], "flavours"),
                (['hmc.sea=["light"]'], "must be a table such as"),
                ([sea(("light", 2, "hasenbusch = [0.5, 0.3]"))], "between 0.5 and 1"),
                ([sea(("light", 2, "hasenbusch = [0.5, 1]"))], "ends at 1 by itself"),
                ([sea(("light", 2, "level = [0, 1]"))], "given in hasenbusch"),
                ([sea(("light", 2, "level = 2")), "hmc.substeps=4"], "level"),
                (['quark.light.links={type="stout", rho=0.1, steps=1}'], "has smeared links"),
                (["quark.strange.omega=[[0.5, 0.1], [0.5, -0.1]]"], "needs real omega"),
                (["quark.strange.b=[1.5, 1.2]", "quark.strange.c=0.5"], "the same b - c"),
                (["quark.strange.mass=0"], "a positive mass"),
                (["quark.light.mass=1e30"], "beyond 100"),
                (["hmc.force_tolerance=0"], "at least 1e-14"),
                (["hmc.beta=1e308"], "100000 steps or more"),
                (["hmc.length=1e300"], "100000 steps or more"),
                (["hmc.sea=[]", "hmc.beta=1e308"], "100000 steps or more"),
                (["hmc.sea=[]", "hmc.substeps=2"], "needs quarks in hmc.sea")]:
            arguments = ["plan", "job.toml", *self.overrides(settings)]
            self.assert_refused(launch(arguments, ALONE, self.directory, 60), words)


class Long(SeaTest):
    def test_stops_within_trajectories_change_nothing(self) -> None:
        settings = ["hmc.thermalise=90", "hmc.trajectories=30", "hmc.every=10"]
        self.assert_done(self.run_job(*settings, "output.directory=whole", groups=[(2, "")],
                                      limit=900))
        for seconds in [0.3, 1, 2]:
            with Running(self.job_arguments(*settings), [(2, "")], self.directory) as job:
                if job.read_until("to do"):
                    time.sleep(seconds)
                    job.process.send_signal(signal.SIGUSR1)
                self.assertIn(job.ending().status, [0, 75])
        self.assert_done(self.run_job(*settings, groups=[(2, "")], limit=900))
        self.assert_same_bits("whole", "results", "cfg.30.nersc")


def wilson_operator(path: Path, m5: float) -> Any:
    """Dw of a 2⁴ NERSC file as a dense matrix, antiperiodic in time."""
    links = np.frombuffer(links_in(path), ">c16").reshape(16, 4, 3, 3)
    matrix = (4 - m5) * np.eye(192, dtype=complex).reshape(16, 12, 16, 12)
    for x in range(16):
        for mu, letter in enumerate("xyzt"):
            link = -links[x, mu] if mu == 3 and x >= 8 else links[x, mu]
            y = x ^ (1 << mu)
            matrix[x, :, y] -= np.kron(np.eye(4) - GAMMAS[letter], link) / 2
            matrix[y, :, x] -= np.kron(np.eye(4) + GAMMAS[letter], dagger(link)) / 2
    return matrix.reshape(192, 192)


def log_determinants(path: Path) -> list[float]:
    """ln[det D(m) / det D(1)] for the case's two quarks. Eliminating the slices one by one leaves
    the determinant of (1 + m)/2 + (1 - m)/2 γ5 ε, with ε = (1 - T^Ls) / (1 + T^Ls)."""
    b, c, ls = 1.5, 0.5, 4
    wilson, one = wilson_operator(path, 1.8), np.eye(192)
    gamma5 = np.tile(np.repeat([1, -1], 6), 16)[:, None]
    kernel = gamma5 * np.linalg.solve(2 * one + (b - c) * wilson, (b + c) * wilson)
    values, vectors = np.linalg.eigh(kernel)
    rising, falling = (1 + values)**ls, (1 - values)**ls
    sign = vectors * ((rising - falling) / (rising + falling)) @ dagger(vectors)
    return [np.linalg.slogdet((1 + m) / 2 * one + (1 - m) / 2 * gamma5 * sign)[1]
            for m in [0.1, 0.3]]


class ExactMeans(HmcTest):
    """The seas of the case differ by 0.25 or more in the light quark's log determinant."""

    def check(self, name: str, *settings: str) -> None:
        shutil.copyfile(CASE / "job.toml", self.directory / "job.toml")
        self.assert_done(self.run_job("hmc.trajectories=720", *settings, limit=1500))
        history = self.history()
        light, strange = np.transpose([log_determinants(self.results / f"cfg.{n}.nersc")
                                       for n in range(3, 721, 3)])
        exact = json.loads((CASE / "expected.json").read_text(encoding="utf-8"))["means"][name]
        exact["exp(-ΔH)"] = [1, 0]
        print(f"\n{self.id()}: acceptance {history['accepted'].mean():.2f}")
        for what, series, largest_error in [
                ("plaquette", history["plaquette"], 0.005), ("ln_det_light", light, 0.1),
                ("ln_det_strange", strange, 0.1), ("exp(-ΔH)", np.exp(-history["delta_h"]), 0.05)]:
            mean, error = binned(series)
            print(f"  {what} {mean:.4f} ± {error:.4f}, exact {exact[what][0]}")
            self.assertLess(error, largest_error, what)
            self.assertAlmostEqual(mean, exact[what][0], None, what,
                                   3.5 * np.hypot(error, exact[what][1]))
        self.assertGreater(history["accepted"].mean(), 0.7)

    def test_one_flavour(self) -> None:
        self.check("1 strange", sea(("strange", 1, "hasenbusch = []")))

    def test_one_flavour_with_a_hasenbusch_mass(self) -> None:
        self.check("1 strange", sea(("strange", 1, "hasenbusch = [0.6]")), "hmc.seed=2")

    def test_a_pair(self) -> None:
        self.check("2 light", sea(("light", 2, "hasenbusch = []")), "hmc.seed=3")

    def test_a_pair_with_hasenbusch_masses_on_two_levels(self) -> None:
        self.check("2 light", sea(("light", 2, "hasenbusch = [0.3, 0.6], level = [0, 0, 1]")),
                   "hmc.integrator=omelyan2", "hmc.seed=4")

    def test_two_single_flavours_are_a_pair(self) -> None:
        self.check("2 light", sea(("light", 1, ""), ("light", 1, "")), "hmc.seed=5")

    def test_two_plus_one(self) -> None:
        self.check("2+1", sea(("light", 2, "hasenbusch = []"), ("strange", 1, "hasenbusch = []")),
                   "hmc.seed=6")

    def test_two_plus_one_with_the_defaults(self) -> None:
        self.check("2+1")


class Example(HmcTest):
    def test_from_nothing_to_a_pion_mass(self) -> None:
        shutil.copyfile(ROOT / "jobs/sea_from_nothing.toml", self.directory / "job.toml")
        self.assert_done(self.run_job("output.directory=results", limit=1700))
        self.assertGreaterEqual(self.history()["accepted"].mean(), 0.7)
        mass, error = self.pion_mass()
        self.assertTrue(0.6 < mass < 1.6 and 0 < error < 0.2, (mass, error))

"""The scripts of examples/analysis, on what their jobs make of free quarks."""
import shutil
import subprocess
import sys
from pathlib import Path

import dense_lattice as dense
import h5py
import numpy as np
from free_quark import FreeQuark
from harness import ROOT, read_datasets
from numpy.testing import assert_allclose
from report_pages import ReportTest

LIGHT, STRANGE = FreeQuark(0.3, 1.1, 4), FreeQuark(0.4, 1.1, 4)
FREE_FIELD = ['gauge={start="unit", lattice=[2, 2, 2, 96]}', "solver.tolerance=1e-11",
              "quark={light={mass=0.3, m5=1.1, ls=4}, strange={mass=0.4, m5=1.1, ls=4}}"]
ONE_POINT = '{type="point", positions=[[0, 1, 0, 83]]}'


class Examples(ReportTest):
    def run_example_job(self, name: str, *settings: str) -> None:
        """Its result stands for the five configurations that pyerrors needs."""
        shutil.copyfile(ROOT / f"jobs/{name}.toml", self.directory / "job.toml")
        self.assert_done(self.run_job(*FREE_FIELD, *settings, "output.directory=one", limit=600))
        self.results.mkdir()
        for number in range(5):
            shutil.copyfile(self.directory / "one/unit.h5", self.results / f"lat.{number}.h5")

    def analyse(self, script: str, *arguments: object) -> dict[str, float]:
        output = subprocess.check_output(
            [sys.executable, "-B", ROOT / f"examples/analysis/{script}.py", self.results,
             *map(str, arguments)], text=True, timeout=600)
        self.errors = {line.split()[0]: float(line.split()[3]) for line in output.splitlines()}
        return {line.split()[0]: float(line.split()[1]) for line in output.splitlines()}

    def refusal(self, script: str, results: Path) -> str:
        outcome = subprocess.run(
            [sys.executable, "-B", ROOT / f"examples/analysis/{script}.py", results, "1", "1"],
            capture_output=True, text=True, timeout=600, check=False)
        self.assertEqual((outcome.returncode, outcome.stdout), (1, ""))
        return outcome.stderr

    def assert_values(self, found: dict[str, float], wanted: dict[str, float]) -> None:
        for name in wanted:
            assert_allclose(found[name], wanted[name], rtol=1e-5, err_msg=name)

    def test_masses_and_decay_constants(self) -> None:
        def decay_constant(other: FreeQuark) -> float:
            """Three colours and two spins have <0|A|meson>² / 2m = 6 Z1 Z2 / L³."""
            return LIGHT.z_a * np.sqrt(12 * LIGHT.residue * other.residue /
                                       (2**3 * (LIGHT.energy + other.energy)))

        self.run_example_job("decay_constants", f"source.noise={ONE_POINT}")
        self.assert_values(self.analyse("pion_mass", 22, 25),
                           {"m_pi": 2 * LIGHT.energy, "m_res": LIGHT.residual_mass})
        self.assert_values(self.analyse("decay_constants", 22, 25),
                           {"Z_A": LIGHT.z_a, "m_K": LIGHT.energy + STRANGE.energy,
                            "f_pi": decay_constant(LIGHT), "f_K": decay_constant(STRANGE)})

    def test_results_without_the_measurement_get_one_line(self) -> None:
        message = self.refusal("axial_charge", ROOT / "tests/data/formats/campaign-version-2")
        self.assertRegex(message, r"\Aerror: .* has no dataset 'current_u/separation'.*\n\Z")

    def test_a_smeared_meson_gives_no_decay_constant(self) -> None:
        self.run_example_job("decay_constants", "gauge.lattice=[2, 2, 2, 8]",
                             "source.noise.smear={width=0.8, steps=4}",
                             "measure.pion.sink_smear={width=0.8, steps=4}")
        self.assertRegex(self.refusal("decay_constants", self.results),
                         r"\Aerror: pion/correlator needs a point sink.*\n\Z")

    def test_a_wall_of_noise_is_normalised_like_a_point(self) -> None:
        """On a free field, a hit gives a point's correlator times |mean of the noise|² L⁶."""
        self.run_example_job("decay_constants", "source.noise.times=[83]")
        pp = read_datasets(self.results / "lat.0.h5")["mres/pp"][0, 24]
        luck = pp / (6 * LIGHT.residue**2 * np.exp(-2 * LIGHT.energy * 24))
        self.assert_values(self.analyse("decay_constants", 22, 25), {
            "f_pi": LIGHT.z_a * LIGHT.residue * np.sqrt(luck * 12 / (2**3 * 2 * LIGHT.energy))})

    def test_the_charges_of_the_nucleon(self) -> None:
        """Three free quarks at rest have g_A = 5/3, and the local current counts the residue."""
        wanted = {"bare_g_V": LIGHT.residue, "bare_g_A": 5 / 3 * LIGHT.residue, "g_A": 5 / 3}
        settings = ["gauge.lattice=[2, 2, 2, 128]", "smearing.shell={width=0.8, steps=4}",
                    "source.shell.positions=[[0, 1, 0, 120]]"]
        self.run_example_job("form_factors", *settings, "source.nucleon_sink.separation=40")
        self.assert_values(self.analyse("axial_charge", 20, 20), wanted)
        shutil.rmtree(self.results)
        shutil.rmtree(self.directory / "one")
        summed = [f'measure.summed_{flavour}={{type="feynman_hellmann", baryon="nucleon", '
                  f'source="shell", sink_smear="shell", quarks=["light", "light"], '
                  f'flavour="{flavour}", polarisation="z", insertions=["gzg5"]}}'
                  for flavour in "ud"]
        self.run_example_job("axial_charge", *settings, *summed, "source.sink.separation=[40]",
                             "source.sink.coherent=1")
        self.assert_values(self.analyse("axial_charge", 20, 20, "--ending=_40"), wanted)
        page = self.report()
        ratios = page.curve("current_u_40 − current_d_40:", "gzg5, q = (0, 0, 0), imaginary part")
        slopes = page.curve("summed_u − summed_d:", "gzg5, p = (0, 0, 0), imaginary part")
        assert_allclose([ratios["20"][0], slopes["30"][0]], wanted["bare_g_A"], rtol=1e-5)

    def test_the_bag_parameter_is_one(self) -> None:
        self.run_example_job("kaon_mixing", "gauge.lattice=[2, 2, 2, 12]",
                             "source.wall.times.grid=3", "measure.mixing.separations=[4, 8]")
        self.assert_values(self.analyse("bag_parameter", 1, 3, "--separation=4"), {"bare_B_K": 1})

    def test_the_bag_parameter_is_one_with_a_periodic_quark_too(self) -> None:
        self.run_example_job("kaon_mixing", "gauge.lattice=[2, 2, 2, 12]",
                             "source.wall.times.grid=3", "measure.mixing.separations=[4, 8]",
                             "quark.strange.boundary=[1, 1, 1, 1]")
        self.assert_values(self.analyse("bag_parameter", 1, 3, "--separation=4"), {"bare_B_K": 1})

    def test_z_m(self) -> None:
        self.run_example_job("ri_smom", "gauge.lattice=[2, 2, 2, 4]",
                             "measure.vertex.pairs=[[0, 1]]",
                             "source.waves.momenta=[[0.3, 0, 0.3, 0], [0.3, 0.3, 0, 0]]")
        self.assert_values(self.analyse("mass_renormalisation", "--z-v=0.8"), {"Z_m(0,1)": 1 / 0.8})

        # Legs and vertices that are not free, and a scalar vertex that differs by configuration.
        legs = np.random.RandomState(1).normal(size=(2, 12, 12, 2)) @ [1, 1j]
        barred_out = dense.gamma("g5") @ dense.dagger(legs[1]) @ dense.gamma("g5")
        scalars = np.array([1.0, 1.3, 1.1, 1.4, 1.2])
        for number, scalar in enumerate(scalars):
            with h5py.File(self.results / f"lat.{number}.h5", "a") as file:
                file["vertex/legs"][...] = legs
                for n, name in {0: "1", 1: "gx", 2: "gy", 4: "gz", 8: "gt"}.items():
                    vertex = (scalar if n == 0 else 2) * dense.gamma(name) + dense.gamma("gxgy")
                    file["vertex/bilinears"][0, n] = barred_out @ vertex @ legs[0]
        self.assert_values(self.analyse("mass_renormalisation", "--z-v=1"), {"Z_m(0,1)": 0.6})
        self.assertGreater(self.errors["Z_m(0,1)"], 0.01)

    def test_the_vacuum_polarisation_is_that_of_the_measurement(self) -> None:
        kept = ('measure={strange_conserved={type="conserved_vector", source="grid", '
                'quark="strange"}, strange_local={type="meson", source="grid", '
                'quarks=["strange", "strange"], gammas="diagonal"}, '
                'strange={type="vacuum_polarisation", conserved="strange_conserved", '
                'local="strange_local", plateau=[22, 25], muon_mass=0.06}}')
        self.run_example_job("g_minus_2", f"source.grid={ONE_POINT}", kept)
        stored = read_datasets(self.results / "lat.0.h5")
        found = self.analyse("vacuum_polarisation", 22, 25, "--flavour=strange", "--muon-mass=0.06")
        self.assert_values(found, {"Z_V": STRANGE.z_v, "a_mu": stored["strange/a_mu"][0],
                                   "Pi(0.0043)": stored["strange/polarisation"][0, 0]})
        self.assertGreater(found["a_mu"], 0)

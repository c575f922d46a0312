"""modqcd collect, on results that are written here and on those of a real job."""
import resource
import signal
import subprocess
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from harness import ALONE, PROGRAM, Outcome, ProgramTest, launch, read_datasets


def write_result(path: Path, datasets: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for name, values in {"job/format_version": 1, "gauge/plaquette": 0.6, **datasets}.items():
            file[name] = values


class Collect(ProgramTest):
    def collect(self, output: str = "all.h5", directory: str = "results") -> Outcome:
        return launch(["collect", directory, output], ALONE, self.directory, 60)

    def collected(self, output: str = "all.h5") -> dict[str, Any]:
        self.assert_done(self.collect(output))
        return read_datasets(self.directory / output)

    def assert_refusal(self, outcome: Outcome, cause: str, status: int = 2) -> None:
        self.assertEqual(outcome.status, status, outcome.errors)
        self.assertIn(cause, outcome.errors)
        self.assertEqual(len(outcome.errors.splitlines()), 1, outcome.errors)
        self.assertEqual(list(self.directory.glob("all.h5")) + list(self.directory.glob(".*")), [])

    def test_every_dataset_of_a_job_gets_a_configuration_axis(self) -> None:
        self.add_configuration("lat.9")
        self.assert_done(self.run_job("source.point.positions=[[1,2,3,5]]"))
        whole = self.collected()
        self.assertEqual(list(whole["gauge/configuration"]), ["lat.9", "lat.10"])
        for index, name in enumerate(["lat.9.h5", "lat.10.h5"]):
            for path, values in read_datasets(self.results / name).items():
                if path == "job/text" or not path.startswith("job/"):
                    np.testing.assert_array_equal(whole[path][index], values, path)
        with h5py.File(self.directory / "all.h5") as file:
            self.assertEqual(file["kaon/correlator"].shape, (2, 1, 1, 1, 8))
            self.assertEqual(file["kaon/correlator"].attrs["momentum_sign"], -1)

    def test_two_masses_under_one_name_are_noticed(self) -> None:
        def measure(name: str, time: int, *settings: str) -> Outcome:
            self.add_configuration(name)
            return self.run_job(f'gauge.files=["ensemble/{name}"]',
                                f"source.point.positions=[[1,2,3,{time}]]", *settings)

        self.assert_done(measure("lat.10", 5))
        self.assertEqual(self.collect("results/all.h5").errors, "")
        self.assert_done(measure("lat.20", 6))
        refused = measure("lat.30", 5, "quark.strange.mass=0.9")
        self.assertEqual(refused.status, 2)
        self.assertRegex(refused.errors, r"results/lat.[12]0.h5 holds 'kaon' with other")
        self.assertEqual(self.collect().errors, "")

        self.assert_done(measure("lat.30", 5, "quark.strange.mass=0.9", "output.directory=heavy"))
        (self.directory / "heavy/lat.30.h5").rename(self.results / "lat.30.h5")
        self.assertRegex(self.collect().errors, "'kaon' has other .* on lat.30 than on lat.10")

    def test_chains_come_in_natural_order_and_other_files_are_left_out(self) -> None:
        names = ["a/lat.90", "a/lat.100", "b/lat.20"]
        for index, name in enumerate(names):
            write_result(self.results / f"{name}.h5", {"gauge/plaquette": float(index)})
        write_result(self.results / ".modqcd/unfinished.h5", {})
        with h5py.File(self.results / "notes.h5", "w") as file:
            file["fit"] = 1.0
        for _ in range(2):  # the second time, the first collection lies among the results
            whole = self.collected("results/all.h5")
            self.assertEqual(list(whole["gauge/configuration"]), names)
            self.assertEqual(list(whole["gauge/plaquette"]), [0, 1, 2])

    def test_what_a_half_extended_job_lacks_is_marked(self) -> None:
        one, two = np.full((1, 8), 1j), np.full((2, 8), 2j)
        write_result(self.results / "1.h5", {"p/correlator": one, "p/positions": [[0] * 4]})
        write_result(self.results / "2.h5",
                     {"p/correlator": two, "p/positions": [[0] * 4] * 2, "w/pp": two.imag})
        write_result(self.results / "3.h5", {"p/correlator": one, "p/positions": [[0] * 4]})
        self.assertIn("lack all or part of p, w", self.collect().errors)
        whole = self.collected()
        nan = np.nan
        np.testing.assert_array_equal(whole["p/correlator"].imag[:, :, 7],
                                      [[1, nan], [2, 2], [1, nan]])
        np.testing.assert_array_equal(whole["w/pp"][:, 0, 0], [nan, 2, nan])
        np.testing.assert_array_equal(whole["p/positions"][:, 1, 0], [-1, 0, -1])

    def test_refusals_leave_nothing(self) -> None:
        self.assert_refusal(self.collect(), "No such file or directory")
        self.assert_refusal(self.collect(directory="ensemble"), "no finished configuration")
        write_result(self.results / "1.h5", {"w/pp": np.ones((1, 8))})
        self.assert_refusal(self.collect("results/1.h5"), "it is one of the results")
        with h5py.File(self.results / "hmc.h5", "w") as history:
            history["plaquette"] = [0.6]
        self.assert_refusal(self.collect("results/hmc.h5"), "a Markov chain keeps its history")
        self.assert_refusal(self.collect("nowhere/all.h5"), "its directory does not exist")
        write_result(self.results / "2.h5", {"w/pp": np.ones((1, 12))})
        self.assert_refusal(self.collect(), "/w/pp has shape [1, 8] in results/1.h5")
        (self.results / "2.h5").write_bytes((self.results / "1.h5").read_bytes()[:1000])
        self.assert_refusal(self.collect(), "results/2.h5: cannot read it")

    def test_a_full_disk_is_one_error(self) -> None:
        def limit_files() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        for name in "123":
            write_result(self.results / f"{name}.h5", {"w/pp": np.ones((1000, 8))})
        done = subprocess.run([PROGRAM, "collect", "results", "all.h5"], cwd=self.directory,
                              preexec_fn=limit_files, capture_output=True, text=True, timeout=60)
        self.assert_refusal(Outcome(done.returncode, done.stdout, done.stderr),
                            "cannot write all.h5", status=1)

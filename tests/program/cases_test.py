"""The jobs of tests/cases give the values that Grid gives."""
import json

import numpy as np
from harness import ALONE, ROOT, THREE_GROUPS, Launch, ProgramTest, launch, read_datasets

# The quark of each propagator, in the cases that do not have one light and one strange one.
SOLVED = {"zmoebius": ["z"], "spectrum": ["light"] * 3, "four-quark": ["light", "strange"] * 2,
          "feynman-hellmann": ["light", "strange"] * 2, "vertex": ["light"] * 2,
          "smeared-links": ["stout", "flowed"], "conserved-vector": ["light"],
          "distillation": ["light"] * 2, "clover": ["thin", "fat"]}


class CaseTest(ProgramTest):
    limit = 600  # seconds for each job

    def check(self, case: str, groups: Launch) -> None:
        folder = ROOT / "tests/cases" / case
        arguments = ["run", "job.toml", "--set", f"output.directory={self.results / case}"]
        self.assert_done(launch(arguments, groups, folder, self.limit))

        expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        found = read_datasets(self.results / case / f"{case.split('-')[-1]}.nersc.h5")
        for name, values in expected["datasets"].items():
            wanted = np.array(values["re"]) + 1j * np.array(values.get("im", 0))
            self.assert_close(found[name[1:]], wanted, expected["tolerance"], name)
        if case.startswith("flow"):
            return
        quarks = SOLVED.get(case.rpartition("-")[0], ["light", "strange"])
        self.assertEqual(list(found["solves/quark"]), list(np.repeat(quarks, 12)))
        self.assertLessEqual(found["solves/true_residual"].max(), 1e-12)


class SmallCases(CaseTest):
    def test_shamir_on_one_rank(self) -> None:
        self.check("shamir-4x4x4x8", ALONE)

    def test_moebius_on_one_rank(self) -> None:
        self.check("moebius-4x4x4x8", ALONE)

    def test_zmoebius_on_three_groups(self) -> None:
        self.check("zmoebius-4x4x4x8", THREE_GROUPS)

    def test_shamir_on_three_groups(self) -> None:
        self.check("shamir-4x4x4x8", [(2, "-modcolor 0 -geom 1 2 1 1"),
                                      (2, "-modcolor 1 -geom 2 1 1 1"), (1, "-modcolor 2")])

    def test_moebius_on_three_groups(self) -> None:
        self.check("moebius-4x4x4x8", THREE_GROUPS)

    def test_spectrum_on_three_groups(self) -> None:
        self.check("spectrum-4x4x4x8", [(2, "-modcolor 0 -geom 1 1 2 1"), (1, "-modcolor 1"),
                                        (1, "-modcolor 2")])


class HeavyCases(ProgramTest):
    """Each entry is held to its own size, however far the correlator has fallen."""

    def check(self, case: str, groups: Launch) -> None:
        folder = ROOT / "tests/cases" / case
        arguments = ["run", "job.toml", "--set", f"output.directory={self.results}"]
        self.assert_done(launch(arguments, groups, folder, limit=600))
        expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        found = read_datasets(self.results / "unit.h5")
        np.testing.assert_allclose(found["pion/correlator"],
                                   expected["datasets"]["/pion/correlator"]["re"],
                                   rtol=expected["tolerance"])
        self.assertLessEqual(found["solves/true_residual"].max(), 1e-8)
        self.assertLessEqual(found["solves/slice_residual"].max(), 1e-5)

    def test_on_one_rank(self) -> None:
        self.check("heavy-4x4x4x64", ALONE)

    def test_on_three_groups(self) -> None:
        self.check("heavy-2x2x2x128", THREE_GROUPS)


class TwoNucleonCase(CaseTest):
    def test_on_one_rank(self) -> None:
        self.check("two-nucleon-4x4x4x8", ALONE)

    def test_on_three_groups(self) -> None:
        self.check("two-nucleon-4x4x4x8", [(2, "-modcolor 0 -geom 1 2 1 1"),
                                           (2, "-modcolor 1 -geom 1 1 1 2"), (1, "-modcolor 2")])


class CloverCase(CaseTest):
    def test_on_one_rank(self) -> None:
        self.check("clover-4x4x4x8", ALONE)

    def test_on_two_groups(self) -> None:
        self.check("clover-4x4x4x8", [(1, "-modcolor 0"), (4, "-modcolor 1 -geom 1 2 1 2")])


class FlowCases(CaseTest):
    def test_on_one_rank(self) -> None:
        self.check("flow-4x4x4x8", ALONE)
        self.check("flow-6x4x8x12", ALONE)

    def test_on_several_ranks(self) -> None:
        self.check("flow-4x4x4x8", [(3, "-modcolor 0"), (1, "-modcolor 1")])
        self.check("flow-6x4x8x12", [(4, "-geom 1 2 2 1")])


class MatrixElementCases(CaseTest):
    CASES = ["four-quark", "feynman-hellmann", "vertex"]

    def check_all(self, groups: Launch) -> None:
        for case in self.CASES:
            with self.subTest(case):
                self.results = self.directory / case
                self.check(f"{case}-4x4x4x8", groups)

    def test_on_one_rank(self) -> None:
        self.check_all(ALONE)

    def test_on_three_groups(self) -> None:
        self.check_all([(3, "-modcolor 0"), (2, "-modcolor 1 -geom 2 1 1 1"),
                        (1, "-modcolor 2")])


class QuarkCases(MatrixElementCases):
    CASES = ["smeared-links", "conserved-vector", "distillation"]


class LargeCases(CaseTest):
    def test_spectrum_on_one_rank(self) -> None:
        self.check("spectrum-4x4x4x8", ALONE)

    def test_shamir_on_one_rank(self) -> None:
        self.check("shamir-6x4x8x12", ALONE)

    def test_moebius_on_one_rank(self) -> None:
        self.check("moebius-6x4x8x12", ALONE)

    def test_shamir_on_three_groups(self) -> None:
        self.check("shamir-6x4x8x12", [(2, "-modcolor 0 -geom 1 1 2 1"),
                                       (3, "-modcolor 1 -geom 3 1 1 1"),
                                       (2, "-modcolor 2 -geom 1 2 1 1")])

    def test_moebius_on_three_groups(self) -> None:
        self.check("moebius-6x4x8x12", [(3, "-modcolor 0 -geom 1 1 1 3"),
                                        (2, "-modcolor 1 -geom 1 1 2 1"), (1, "-modcolor 2")])

"""A program for another kind of CPU gives the cases' values under an emulator. That is about a
hundred times slower, so these are the cheapest cases that between them reach each kind of hop."""
import cases_test
from harness import ALONE, launch

TWO_GROUPS = [(1, "-modcolor 0"), (2, "-modcolor 1 -geom 1 1 1 2")]


class Emulated(cases_test.CaseTest):
    limit = 3000

    def test_kernels_use_vectors(self) -> None:
        self.assertRegex(launch(["--version"], ALONE, self.directory, 300).output,
                         r"vector width +\d+ bits")

    def test_clover_on_two_groups(self) -> None:
        self.check("clover-4x4x4x8", TWO_GROUPS)

    def test_conserved_vector(self) -> None:
        self.check("conserved-vector-4x4x4x8", ALONE)

    def test_flow(self) -> None:
        self.check("flow-4x4x4x8", ALONE)

    def test_zmoebius_on_two_groups(self) -> None:
        self.check("zmoebius-4x4x4x8", TWO_GROUPS)

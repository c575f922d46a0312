"""Heavy quarks are right on every time slice, wherever they are solved."""
import json

import decks as d
import numpy as np
from harness import ROOT, read_datasets

CASE = ROOT / "tests/cases/heavy-2x2x2x128"
EXPECTED = json.loads((CASE / "expected.json").read_text(encoding="utf-8"))
PION = np.array(EXPECTED["datasets"]["/pion/correlator"]["re"][0][0][0])

THREE_POINT = """
[source.sink]
type = "sequential"
source = "origin"
quarks = ["heavy", "heavy"]
separation = 56

[measure.scalar]
type = "three_point"
source = "sink"
quark = "heavy"
insertions = ["1"]
"""


class HeavyQuarks(d.DeckTest):
    def run_case(self, *settings: str, more: str = "") -> dict:
        self.write_job((CASE / "job.toml").read_text(encoding="utf-8") + more)
        self.assert_done(self.run_job(*settings))
        return read_datasets(self.results / "unit.h5")

    def test_in_a_deck(self) -> None:
        text = d.deck(d.source("point", t_srce=(0, 0, 0, 0)),
                      d.solve("quark", "point", FermAct="DWF", OverMass=1.0, Mass=0.8, N5=4),
                      nrow=(2, 2, 2, 128), cfg="UNIT").replace("1e-12", "1e-8")
        found = d.all_numbers(self.run_deck(text), ".//prop_corr")
        np.testing.assert_allclose(np.ravel(found), PION, rtol=EXPECTED["tolerance"])

    def test_in_a_sequential_solve(self) -> None:
        """Reflecting the insertion's time exchanges the forward and the sequential solve."""
        between = self.run_case(more=THREE_POINT)["scalar/correlator"][0, 0, 0, 1:56]
        self.assertLess(np.abs(between).max(), 1e-30)
        np.testing.assert_allclose(between, between[::-1], rtol=EXPECTED["tolerance"])

    def test_a_tighter_slice_tolerance_gives_more_digits(self) -> None:
        found = self.run_case("solver.slice_tolerance=1e-10")
        self.assertLessEqual(found["solves/slice_residual"].max(), 1e-10)
        np.testing.assert_allclose(found["pion/correlator"][0, 0, 0], PION, rtol=1e-9)

    def test_a_loose_tolerance_still_gives_the_tail(self) -> None:
        found = self.run_case("solver.tolerance=1e-4")
        np.testing.assert_allclose(found["pion/correlator"][0, 0, 0], PION, rtol=1e-2)

    def test_refinement_can_be_switched_off(self) -> None:
        found = self.run_case("solver.slice_tolerance=1")
        self.assertGreater(found["solves/slice_residual"].min(), 1e-2)

    def test_sloppy_solves_are_measured_but_not_refined(self) -> None:
        found = self.run_case("measure.pion.ama={tolerance=1e-6, exact=1}")
        is_sloppy = found["solves/quark"] != "heavy"
        self.assertGreater(found["solves/slice_residual"][is_sloppy].min(), 1e-2)
        self.assertLessEqual(found["solves/slice_residual"][~is_sloppy].max(), 1e-5)

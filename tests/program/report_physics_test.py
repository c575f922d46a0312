"""The report's correlator sections, on made-up results whose answers are known."""
from typing import Any

import h5py
import numpy as np
from collect_test import write_result
from harness import ALONE, ProgramTest, launch
from report_test import Page

T = 16
TIME = np.arange(T)
AT_REST = [[1, 0, 0], [0, 0, 0]]


def both_ways(mass: float, time: Any = TIME, sign: int = 1) -> Any:
    return np.exp(-mass * time) + sign * np.exp(-mass * (T - time))


class Sections(ProgramTest):
    def report(self, datasets: dict[str, Any], attributes: dict[str, Any]) -> Page:
        write_result(self.results / "0.h5", datasets)
        with h5py.File(self.results / "0.h5", "r+") as file:
            for path, values in attributes.items():
                file[path].attrs.update(values)
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        return Page((self.results / "report.html").read_text(encoding="utf-8"))

    def assert_curve(self, page: Page, title: str, label: str, wanted: Any, points: int) -> None:
        rows = next(rows for name, rows in page.tables
                    if name.startswith(title + ":") and label in rows[0])
        cells = [row[rows[0].index(label)] for row in rows[1:]]
        values = [float(cell.split(" ± ")[0]) for cell in cells if cell]
        self.assertEqual(len(values), points, title)
        np.testing.assert_allclose(values, wanted, rtol=1e-5, err_msg=title)

    def test_each_kind_of_correlator(self) -> None:
        rest = "p = (0, 0, 0)"
        diluted = np.array([TIME % 2 == 0, TIME % 2 == 1] * 2) * (TIME + 1.0)
        page = self.report({
            "n/correlator": [[np.exp(-0.9 * TIME)]], "n/negative_parity": [[-np.exp(-1.3 * TIME)]],
            "pipi/correlator": [[both_ways(0.8) + 0.1]], "pipi/crossed": [[TIME]],
            "ga/correlator": [[[1j * (TIME + 1)]]], "ga/insertions": ["gzg5"], "ga/separation": 5,
            "loop/correlator": diluted[:, None, None], "loop/insertions": ["1"],
            "loop/time_dilution": 2, "gauge/low_modes/light/eigenvalues": [0.1, 0.2],
            "gauge/laplacian/modes/eigenvalues": [[1.0, 2.0, 4.0], [2.0, 3.0, 4.0]],
            **{f"{name}/momenta": [[0, 0, 0]] for name in ["n", "pipi", "ga", "loop"]}}, {})
        self.assert_curve(page, "n", rest, 0.9, 7)
        self.assert_curve(page, "n/negative_parity", rest, 1.3, 7)
        self.assert_curve(page, "pipi", rest, 0.8, 13)
        self.assert_curve(page, "ga", f"gzg5, {rest}, imaginary part", TIME[:6] + 1, 6)
        self.assert_curve(page, "loop", f"1, {rest}", TIME + 1, T)
        self.assert_curve(page, "gauge/low_modes/light", "eigenvalue", [0.1, 0.2], 2)
        self.assert_curve(page, "gauge/laplacian/modes", "eigenvalue", [1.5, 2.5, 4], 3)

    def test_the_axial_renormalisation_and_the_decay_constant(self) -> None:
        """One pion with f m² = 2 (m_q + m_res) ⟨0|P|π⟩, seen from a point and from a wall."""
        mass, f, quark_mass, residual, z_a, slice_sites = 0.4, 0.09, 0.02, 0.003, 0.75, 64
        amplitude = f * mass**2 / (2 * (quark_mass + residual))
        datasets: dict[str, Any] = {}
        attributes: dict[str, Any] = {}

        def add_meson(name: str, source: str, sink: str, values: Any, **more: Any) -> None:
            datasets[f"{name}/correlator"] = [[[TIME, values]]]
            datasets[f"{name}/gammas"] = [[more.pop("gamma", "g5"), "g5"]]
            datasets[f"{name}/momenta"] = AT_REST
            attributes[f"{name}/correlator"] = {"quarks": "q/q", "sources": source, "sink": sink,
                                                **more}

        for name, overlap in [("point", amplitude), ("wall", 3.0 * slice_sites), ("bare", 1.0)]:
            pp = amplitude * overlap / (2 * mass) * both_ways(mass)
            datasets |= {f"{name}/pp": [pp], f"{name}/pj5q": [residual * pp],
                         f"{name}/pa0": [z_a * both_ways(mass, TIME + 0.5, -1)]}
            attributes[f"{name}/pp"] = {"quarks": "q/q", "sources": name, "mass": quark_mass}
        attributes["point/pp"]["source_points"] = 1
        add_meson("mirror", "wall", "wall", slice_sites * 3.0**2 / (2 * mass) * both_ways(mass),
                  source_points=slice_sites)
        add_meson("axial", "point", "point", both_ways(mass, sign=-1), gamma="gtg5")
        add_meson("a_smeared", "wall", "smeared", TIME + 1.0, gamma="gtg5")
        add_meson("numbered", "wall", "point", -both_ways(mass, sign=-1), gamma="gxgygz")

        page = self.report(datasets, attributes)
        averaging = (np.cosh(mass / 2) + 1 / np.cosh(mass / 2)) / 2
        for name in ["point", "wall"]:
            self.assert_curve(page, name, "f_π", f, T - 2)
            self.assert_curve(page, name, "Z_A", z_a * averaging, T - 4)
        self.assertEqual(sum(title.startswith("bare") for title, _ in page.tables), 1)

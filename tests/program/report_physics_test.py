"""The report's formulas, on made-up results whose answers are known and on a real ensemble."""
from typing import Any

import h5py
import numpy as np
from collect_test import write_result
from dense_lattice import dagger, gamma
from harness import ROOT, read_datasets
from report_pages import Page, ReportTest, folded, jackknife, meson_mass, numbers_in, quoted

T = 16
TIME = np.arange(T)
REST = "(0, 0, 0)"
MOMENTA = [[1, 0, 0], [0, 0, 0]]

KAON_DECAY = """
quark = { light.mass = 0.01, strange.mass = 0.04, charm.mass = 0.5 }

[source.sink]
type = "sequential"
source = "point"
quarks = ["strange", "light"]
separation = 8

[measure]
elastic = { type = "three_point", source = "sink" }
decay = { type = "three_point", source = "sink", quark = "light" }
charmed = { type = "three_point", source = "sink", quark = "charm" }
a_wall = { type = "meson", source = "point", quarks = ["strange", "light"], sink = "wall" }
kaon = { type = "meson", source = ["point", "point"], quarks = ["strange", "light"] }
pion = { type = "meson", source = "point", quarks = ["light", "light"] }
"""

CHARGES = """
quark.light.mass = 0.01

[source.sink]
type = "sequential"
source = "point"
baryon = "nucleon"
quarks = ["light", "light"]
flavour = ["u", "d"]
polarisation = "1+z"
separation = [6, 8]

[measure]
current = { type = "three_point", source = "sink", insertions = ["gt", "gzg5"] }
n = { type = "baryon", baryon = "nucleon", source = "point", quarks = ["light", "light"] }
"""


def both_ways(mass: float, time: Any = TIME, sign: int = 1) -> Any:
    return np.exp(-mass * time) + sign * np.exp(-mass * (T - time))


class KnownAnswers(ReportTest):
    def report_of(self, datasets: dict[str, Any], attributes: dict[str, Any],
                  scales: Any = (1,)) -> Page:
        """A configuration for each factor on the correlators."""
        for index, scale in enumerate(scales):
            path = self.results / f"{index}.h5"
            write_result(path, {name: scale * np.array(values) if name.endswith("/correlator")
                                else values for name, values in datasets.items()})
            with h5py.File(path, "r+") as file:
                for name, values in attributes.items():
                    file[name].attrs.update(values)
        return self.report()

    def assert_points(self, page: Page, title: str, label: str, wanted: Any, points: int) -> None:
        values = [point[0] for x, point in page.curve(title + ":", label).items() if x != "fit"]
        self.assertEqual(len(values), points, title)
        np.testing.assert_allclose(values, wanted, rtol=1e-5, err_msg=title)

    def test_each_kind_of_correlator(self) -> None:
        rest = f"p = {REST}"
        diluted = np.array([TIME % 2 == 0, TIME % 2 == 1] * 2) * (TIME + 1.0)
        page = self.report_of({
            "n/correlator": [[np.exp(-0.9 * TIME)]], "n/negative_parity": [[-np.exp(-1.3 * TIME)]],
            "nn/singlet": [[np.exp(-1.8 * TIME)]], "nn/triplet": [[np.exp(-1.7 * TIME)]],
            "pipi/correlator": [[both_ways(0.8) + 0.1]], "pipi/crossed": [[TIME]],
            "ga/correlator": [[[1j * (TIME + 1)]]], "ga/insertions": ["gzg5"], "ga/separation": 5,
            "loop/correlator": diluted[:, None, None], "loop/insertions": ["1"],
            "loop/time_dilution": 2, "gauge/low_modes/light/eigenvalues": [0.1, 0.2],
            "gauge/laplacian/modes/eigenvalues": [[1.0, 2.0, 4.0], [2.0, 3.0, 4.0]],
            **{f"{name}/momenta": [[0, 0, 0]] for name in ["n", "nn", "pipi", "ga", "loop"]}}, {})
        self.assert_points(page, "n", rest, 0.9, 7)
        self.assert_points(page, "n/negative_parity", rest, 1.3, 7)
        self.assert_points(page, "nn/singlet", rest, 1.8, 7)
        self.assert_points(page, "nn/triplet", rest, 1.7, 7)
        self.assert_points(page, "pipi", rest, 0.8, 6)
        self.assert_points(page, "ga", f"gzg5, q = {REST}, imaginary part", TIME[:6] + 1, 6)
        self.assert_points(page, "loop", f"1, {rest}", TIME + 1, T)
        self.assert_points(page, "gauge/low_modes/light", "eigenvalue", [0.1, 0.2], 2)
        self.assert_points(page, "gauge/laplacian/modes", "eigenvalue", [1.5, 2.5, 4], 3)

    def test_a_users_own_arrays(self) -> None:
        page = self.report_of({
            "job/text": 'measure.width = {type = "four_quark", power = 2}',  # in place of ours
            "width/moment": [TIME + 0j, 3 * TIME], "width/positions": [[0, 0, 0, 0]] * 2,
            "matrix/values": [[[TIME, 2j * TIME]]], "matrix/note": ["text"], "matrix/number": 1.0,
            "moving/correlator": [[TIME, 2.0 * TIME]], "moving/momenta": MOMENTA}, {})
        self.assert_points(page, "width/moment", "moment", 2 * TIME, T)
        self.assert_points(page, "matrix/values", "[0, 1], imaginary part", 2 * TIME, T)
        self.assert_points(page, "moving", "p = (1, 0, 0)", TIME, T)
        self.assertNotIn("positions", page.text)

    def test_three_point_ratios_give_the_matrix_element(self) -> None:
        """Each state has its energy and its overlap. Both cancel, and so does the backward wave."""
        kaon, moving_kaon, pion, element = (0.3, 2.0), (0.5, 1.4), (0.2, 3.0), 0.75

        def two_point(state: tuple[float, float]) -> Any:
            return state[1] ** 2 * both_ways(state[0])

        def three_point(before: tuple[float, float], after: tuple[float, float]) -> Any:
            decay = np.exp(-before[0] * TIME - after[0] * (8 - TIME))
            return element * before[1] * after[1] * decay

        datasets: dict[str, Any] = {"job/text": KAON_DECAY}
        for name, rows in {"a_wall": [both_ways(0.1)] * 2, "pion": [TIME, two_point(pion)],
                           "kaon": [two_point(moving_kaon), two_point(kaon)]}.items():
            datasets |= {f"{name}/correlator": [[rows]], f"{name}/gammas": [["g5", "g5"]],
                         f"{name}/momenta": MOMENTA}
        for name, after in {"elastic": kaon, "decay": pion, "charmed": pion}.items():
            rows = [three_point(moving_kaon, after), three_point(kaon, after)]
            datasets |= {f"{name}/correlator": [[rows]], f"{name}/insertions": ["gt"],
                         f"{name}/momenta": MOMENTA, f"{name}/separation": 8,
                         f"{name}/sink_momentum": [0, 0, 0]}
        page = self.report_of(datasets, {}, scales=[1, 1.1, 0.9, 1.2, 0.8])
        for name in ["elastic", "decay"]:
            for channel in [f"gt, q = {REST}", "gt, q = (1, 0, 0)"]:
                self.assert_points(page, name, channel, element, 7)
                row = page.finding(name, "ratio R", channel)
                self.assertEqual((row["value"][:8], row["fitted slices"]), ("0.750000", "3 to 5"))
        self.assert_points(page, "charmed", f"gt, q = {REST}", three_point(kaon, pion)[:9], 9)

    def test_a_nucleons_currents_are_also_given_as_u_minus_d(self) -> None:
        nucleon = np.exp(-0.9 * TIME)
        datasets: dict[str, Any] = {"job/text": CHARGES, "n/correlator": [[nucleon]],
                                    "n/negative_parity": [[nucleon]], "n/momenta": [[0, 0, 0]]}
        for flavour, vector, axial in [("u", 2, 4 / 3), ("d", 1, -1 / 3)]:
            for separation in [6, 8]:
                name = f"current_{flavour}_{separation}"
                rows = np.outer([vector, 1j * axial], np.full(T, nucleon[separation]))
                datasets |= {f"{name}/correlator": rows[None, :, None],
                             f"{name}/insertions": ["gt", "gzg5"], f"{name}/momenta": [[0, 0, 0]],
                             f"{name}/separation": separation}
        page = self.report_of(datasets, {}, scales=[1, 1.1, 0.9, 1.2, 0.8])
        for name in ["current_u_6 − current_d_6", "current_u_8 − current_d_8"]:
            for channel, charge in [(f"gt, q = {REST}", 1),
                                    (f"gzg5, q = {REST}, imaginary part", 5 / 3)]:
                value = numbers_in(page.finding(name, "ratio R", channel)["value"])[0]
                self.assertAlmostEqual(value, charge, 6)
        self.assertEqual(sum("−" in name for name in page.column("Results", "measurement")), 4)

    def test_the_axial_renormalisation_and_the_decay_constant(self) -> None:
        """One pion with f m² = 2 (m_q + m_res) ⟨0|P|π⟩, seen from a point and from a wall."""
        mass, f, quark_mass, residual, z_a, slice_sites = 0.4, 0.09, 0.02, 0.003, 0.75, 64
        amplitude = f * mass**2 / (2 * (quark_mass + residual))
        datasets: dict[str, Any] = {}
        attributes: dict[str, Any] = {}

        def add_meson(name: str, source: str, sink: str, values: Any, **more: Any) -> None:
            datasets[f"{name}/correlator"] = [[[TIME, values]]]
            datasets[f"{name}/gammas"] = [[more.pop("gamma", "g5"), "g5"]]
            datasets[f"{name}/momenta"] = MOMENTA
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

        page = self.report_of(datasets, attributes)
        averaging = (np.cosh(mass / 2) + 1 / np.cosh(mass / 2)) / 2
        for name in ["point", "wall"]:
            self.assert_points(page, name, "f_π", f, T // 2 - 1)
            self.assert_points(page, name, "Z_A", z_a * averaging, T // 2 - 1)
        self.assertEqual(sum(title.startswith("bare") for title, _ in page.tables), 1)


def amputated(legs: Any, bilinears: Any) -> Any:
    """The projections on the scalar, and on the axial and the vector current."""
    out = gamma("g5") @ dagger(legs[1]) @ gamma("g5")
    vertices = np.linalg.inv(out) @ bilinears @ np.linalg.inv(legs[0])
    axial = {14: "gygzgt", 13: "gxgzgt", 11: "gxgygt", 7: "gxgygz"}
    vector = {1: "gx", 2: "gy", 4: "gz", 8: "gt"}
    return np.array([np.mean([np.trace(np.linalg.inv(gamma(name)) @ vertices[n])
                              for n, name in family.items()])
                     for family in [{0: "1"}, axial, vector]]).real / 12


class RealEnsemble(ReportTest):
    def test_every_curve_matches_numpy(self) -> None:
        self.write_job((ROOT / "tests/program/report_measurements.toml").read_text("utf-8"))
        self.assert_done(self.run_job())
        files = [read_datasets(self.results / f"cfg.{n}.nersc.h5") for n in range(2, 11, 2)]
        page = self.report()

        def stored(path: str) -> Any:
            return np.array([file[path] for file in files])

        def mean(path: str) -> Any:
            """Over the sources."""
            return stored(path).mean(1)

        def check(title: str, label: str, slices: range, formula: Any, *samples: Any) -> None:
            with self.subTest(title, label=label):
                wanted = jackknife(formula, *samples)
                self.assert_curve(page.curve(title + ":", label), slices, wanted)

        nucleon, charges = mean("unsmeared/correlator")[:, 0].real, mean("charges_d/correlator")
        check("charges_d", f"gt, q = {REST}", range(1, 4), lambda c3, c: c3 / c[4],
              charges[:, 0, 1].real, nucleon)
        check("charges_d", f"gzg5, q = {REST}, imaginary part", range(1, 4),
              lambda c3, c: c3 / c[4], charges[:, 1, 1].imag, nucleon)
        check("summed", f"gt, p = {REST}", range(1, 6), lambda f, c: np.diff(f / c),
              mean("summed/correlator")[:, 0, 0].real, nucleon)

        traces = (mean("mixing/two_traces") - mean("mixing/one_trace"))[:, 0].real
        check("mixing", "separation 6", range(1, 6),
              lambda q, a: 2**3 * q / (4 / 3 * a * np.roll(a, 6)),
              traces[:, [1, 2, 4, 8, 7, 11, 13, 14]].sum(1), mean("kaon/correlator")[:, 0, 0].real)
        check("conserved", "Z_V", range(1, 7), lambda c, local: folded(c) / folded(local),
              *(mean(f"{name}/correlator")[:, :, 0].sum(1).real for name in ["conserved", "local"]))
        distilled = mean("distilled/correlator")[:, 0, 0].real
        check("distilled", f"g5, g5, p = {REST}", range(1, 6), meson_mass, distilled)
        check("stored/perambulator", "perambulator", range(1, 6), meson_mass, distilled)

        check("muon", "local current", range(12), lambda g: g, stored("muon/g")[:, 1])
        self.assert_rounded(page.finding("muon", "a_μ", "conserved current")["value"],
                            quoted(*jackknife(lambda a: a, stored("muon/a_mu")[:, 0]), len(files)))
        np.testing.assert_allclose(np.array(page.column("muon:", "q²"), float),
                                   files[0]["muon/q_squared"], rtol=1e-7)

        vertex = stored("vertex/legs"), mean("vertex/bilinears")
        values, errors = jackknife(amputated, *vertex)
        point = f"{(2 * np.pi * 1.5 / 12) ** 2:.4g}, pair [0, 1]"
        found = np.array([page.curve("vertex:", family)[point]
                          for family in ["scalar", "axial", "vector"]])
        np.testing.assert_allclose(found[:, 0], values, rtol=1e-5)
        np.testing.assert_allclose(found[:, 1], errors, rtol=1e-2)
        z_m_z_v = jackknife(lambda *means: np.divide(*amputated(*means)[::2]), *vertex)
        self.assert_rounded(page.finding("vertex", "Z_m Z_V", f"(a p)² = {point}")["value"],
                            quoted(*z_m_z_v, len(files)))

"""The report's table of results, on made-up ensembles with noise."""
from typing import Any, NamedTuple

import numpy as np
from collect_test import write_result
from report_pages import (Formula, Page, ReportTest, fit, folded, jackknife, meson_mass,
                          numbers_in, plateau, quoted)

T = 32
TIME = np.arange(T)
PION = "g5, g5, p = (0, 0, 0)"


def both_ways(mass: float, sign: int = 1) -> Any:
    return np.exp(-mass * TIME) + sign * np.exp(-mass * (T - TIME))


def meson(name: str, correlator: Any, sink: str = "g5") -> dict[str, Any]:
    return {f"{name}/correlator": correlator[:, None, None] + 0j,
            f"{name}/gammas": [[sink, "g5"]], f"{name}/momenta": [[0, 0, 0]]}


def residual_mass(pj5q: Any, pp: Any) -> Any:
    return folded(pj5q) / folded(pp)


def baryon_mass(c: Any) -> Any:
    with np.errstate(invalid="ignore"):
        return np.log(c[:-1] / c[1:])


class MadeUp(NamedTuple):
    """A row of the table, and what it is made of."""
    row: tuple[str, str, str]  # measurement, quantity and channel
    truth: float
    end: int  # the last slice that a fit may have
    formula: Formula
    inputs: list[Any]


class MadeUpEnsembles(ReportTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = np.random.default_rng(1)

    def noisy(self, curve: Any, configurations: int, noise: Any = 0.01) -> Any:
        """[configuration, source, time]. All slices share most of the noise, as they do in QCD."""
        shared = self.random.normal(1, 0.1, (configurations, 2, 1))
        return curve * shared * self.random.normal(1, noise, (configurations, 2, T))

    def report_of(self, ensemble: list[dict[str, Any]]) -> Page:
        for index, datasets in enumerate(ensemble):
            write_result(self.results / f"lat.{10 * index}.h5", datasets)
        return self.report()

    def draw(self, ensemble: list[dict[str, Any]], ending: str = "") -> list[MadeUp]:
        """Adds four measurements with excited states and fresh noise."""
        count = len(ensemble)
        pp = self.noisy(both_ways(0.4) + 2 * both_ways(1.1), count)
        axial = self.noisy(both_ways(0.4, -1) + both_ways(1.1, -1), count)
        pj5q = pp * 3e-5 * (1 + both_ways(1.0)) * self.random.normal(1, 0.03, pp.shape)
        nucleon = self.noisy(np.exp(-0.9 * TIME) + np.exp(-1.7 * TIME), count,
                             0.002 * np.exp(0.6 * TIME))
        pion, a, n, mres = (name + ending for name in ["pion", "axial", "n", "mres"])
        for i, datasets in enumerate(ensemble):
            datasets |= {**meson(pion, pp[i]), **meson(a, axial[i], "gtg5"), f"{mres}/pp": pp[i],
                         f"{mres}/pj5q": pj5q[i], f"{n}/correlator": nucleon[i, :, None],
                         f"{n}/negative_parity": nucleon[i, :, None], f"{n}/momenta": [[0, 0, 0]]}
        return [MadeUp((pion, "mass", PION), 0.4, 15, meson_mass, [pp]),
                MadeUp((a, "mass", "gt" + PION), 0.4, 15, lambda c: meson_mass(c, -1), [axial]),
                MadeUp((n, "mass", "p = (0, 0, 0)"), 0.9, 14, baryon_mass, [nucleon]),
                MadeUp((mres, "m_res", ""), 3e-5, 16, residual_mass, [pj5q, pp])]


class Fits(MadeUpEnsembles):
    def assert_as_numpy(self, page: Page, made: MadeUp) -> None:
        name, quantity, channel = made.row
        samples = [values.mean(1) for values in made.inputs]
        row = page.finding(*made.row)
        slices = plateau(made.formula, made.end, *samples)
        if slices is None:
            self.assertEqual(row["value"], "no plateau (not flat)")
            return
        self.assertEqual(self.assert_fit(row, made.formula, *samples), slices)
        drawn = page.curve(name + ":", channel or quantity)["fit"]
        np.testing.assert_allclose(drawn[0], fit(made.formula, *slices, *samples)[0], rtol=1e-5)
        self.assertIn(f"{row['value']} on slices {slices[0]} to {slices[1]}", page.text)

    def test_values_errors_and_ranges_match_numpy(self) -> None:
        for count in [7, 45]:  # without bins, and with uneven ones
            plaquette = self.random.normal(0.6, 0.01, count)
            ensemble = [{"gauge/plaquette": value} for value in plaquette]
            rows = self.draw(ensemble)
            page = self.report_of(ensemble)
            for made in rows:
                with self.subTest(made.row[0], count=count):
                    self.assert_as_numpy(page, made)
            self.assert_curve(page.curve("pion:", PION), range(1, T // 2),
                              jackknife(meson_mass, rows[0].inputs[0].mean(1)))
            self.assert_rounded(page.finding("gauge", "plaquette")["value"],
                                quoted(*jackknife(lambda mean: mean, plaquette), count))

    def test_students_factor_is_that_of_the_tables(self) -> None:
        """They give the deviations that Student's distribution exceeds as rarely as 2σ."""
        for count, deviation in [(5, 2.87), (7, 2.52), (20, 2.14)]:
            self.assertAlmostEqual(quoted(0, 2, count)[1] / deviation, 1, delta=0.02)

    def test_it_says_why_there_is_no_plateau(self) -> None:
        curves = {"not flat": self.noisy(both_ways(0.2) + 5 * both_ways(0.4), 8, 1e-4),
                  "too noisy": self.random.normal(0, 1, (8, 2, T)),
                  "too few slices": self.noisy(both_ways(0.4), 8)[..., :6]}
        page = self.report_of([{path: values for name, curve in curves.items()
                                for path, values in meson(name, curve[i]).items()}
                               for i in range(8)])
        for reason in curves:
            row = page.finding(reason, "mass", PION)
            self.assertEqual((row["value"], row["fitted slices"]), (f"no plateau ({reason})", ""))
            self.assertNotIn("fit", page.curve(reason, PION))

    def test_it_says_when_there_are_too_few_configurations(self) -> None:
        pion = self.noisy(both_ways(0.4), 6)
        page = self.report_of([meson("pion", pion[0])])
        self.assert_curve(page.curve("pion: 2 sources on one configuration", PION),
                          range(1, T // 2), jackknife(meson_mass, pion[0]))
        page = self.report_of([meson("pion", rows) for rows in pion[:4]])
        self.assertIn("Too few configurations for an error. A fit needs at least 5, and this "
                      "directory has 4.", page.text)
        self.assertNotIn("fit", page.curve("pion: 4 configurations", PION))

        page = self.report_of([meson("pion", rows) | (meson("new", rows) if i < 3 else {})
                               for i, rows in enumerate(pion)])
        self.assert_fit(page.finding("pion", "mass", PION), meson_mass, pion.mean(1))
        row = page.finding("new", "mass", PION)
        self.assertEqual((row["value"], row["configurations"]), ("too few configurations", "3"))
        self.assert_curve(page.curve("new:", PION), range(1, T // 2),
                          jackknife(meson_mass, pion[:3].mean(1)))

    def test_identical_configurations_have_no_error(self) -> None:
        page = self.report_of([meson("pion", both_ways(0.4)[None])] * 5)
        row = page.finding("pion", "mass", PION)
        self.assertEqual(row["value"], "0.40000000 ± 0.00000000")
        self.assertEqual(row["fitted slices"], "6 to 15")

    def test_histories_are_against_the_trajectory(self) -> None:
        for name, plaquette in {"a/cfg.90": 0.5, "a/cfg.100": 0.6, "b/cfg.100": 0.7}.items():
            write_result(self.results / f"{name}.h5", {"gauge/plaquette": plaquette})
        page = self.report()
        self.assertEqual(page.column("Plaquette", "trajectory"), ["90", "100"])
        self.assertEqual(page.column("Plaquette", "plaquette in chain a"), ["0.5", "0.6"])
        self.assertEqual(page.column("Plaquette", "plaquette in chain b"), ["", "0.7"])
        write_result(self.results / "a/other.100.h5", {})
        self.assertEqual(self.report().column("Plaquette", "configuration"),
                         ["a/cfg.90", "a/cfg.100", "a/other.100", "b/cfg.100"])


class Rates(MadeUpEnsembles):
    def test_most_plateaus_are_found_and_their_errors_cover_the_truth(self) -> None:
        """Any one draw may miss, so this checks the rates that docs/report.md states."""
        covered = 0.954  # as for exact errors
        for count in [5, 7, 20]:
            ensemble: list[dict[str, Any]] = [{} for _ in range(count)]
            rows = [made for draw in range(90) for made in self.draw(ensemble, str(draw))]
            page = self.report_of(ensemble)
            cells = [(page.finding(*made.row)["value"], made.truth) for made in rows]
            pulls = [abs(value - truth) / error for cell, truth in cells if "±" in cell
                     for value, error in [numbers_in(cell)]]
            with self.subTest(count=count):
                self.assertGreater(len(pulls) / len(rows), 0.95)
                self.assertAlmostEqual(np.mean(np.less(pulls, 2)), covered,
                                       delta=3 * np.sqrt(covered * (1 - covered) / len(pulls)))

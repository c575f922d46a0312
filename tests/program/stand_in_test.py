"""Short zMöbius stand-ins: their fit, MADWF, and the levels of all-mode averaging."""
import json
import re
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import SITES, VOLUME, Array, dagger
from harness import ALONE, launch, read_datasets
from heavy_test import CASE, EXPECTED, PION
from low_modes_test import even_odd
from tiny_lattice import JOB, LINKS, ORIGIN, SINGLE_RANKS, SPLIT_GROUPS, TWIST, TinyLattice

QUARKS = f"""
    quark.long = {{mass = 0.02, m5 = 1.4, ls = 12, b = 1.5, c = 0.5, twist = {TWIST}}}
    quark.short = {{stands_in_for = "long", ls = 6}}
    """
MADWF = "quark.long.solver.madwf=short"
WARD = 'measure.mres = {type = "ward", source = "point", quark = "long"}\n'

# The set that is in common use for Ls = 24 and b + c = 2.
PUBLISHED = [1.4789834351796358, 1.347049274947458, 1.1273467425761714, 0.891777252638092,
             0.6798157283073448, 0.506488728896523, 0.371660686773301, 0.26925807172929905,
             0.19187135204541664, 0.1516448422854592,
             0.13000288981245012 + 0.04732386585347784j,
             0.13000288981245012 - 0.04732386585347784j,
             0.08653188911012571 + 0.10514692271165546j,
             0.08653188911012571 - 0.10514692271165546j]


def sign_errors(one: Any, other: Any, end: float) -> Array:
    def sign(omega: Any) -> Array:
        x = np.linspace(0, end, 20001)[1:, None]
        t = np.prod((np.array(omega) - x) / (np.array(omega) + x), axis=1).real
        return (1 - t) / (1 + t)

    return sign(one) - sign(other)


class StandIns(TinyLattice):
    def fit(self, *settings: str) -> tuple[Array, float, float, str]:
        """The ω, the error and the range that `plan` prints, and the ω as it spells them."""
        self.write_job(JOB + QUARKS + WARD)
        outcome = launch(["plan", "job.toml", *self.overrides(settings)], ALONE, self.directory, 60)
        self.assert_done(outcome)
        (error, end, text), = re.findall(
            r"function to (\S+) for .x. up to (\S+), with omega = (.*)",
            outcome.output + outcome.errors)
        omega = [complex(*w) if isinstance(w, list) else w for w in json.loads(text)]
        return np.array(omega, complex), float(error), float(end), text


class Fit(StandIns):
    def test_fourteen_slices_fit_as_well_as_the_published_ones(self) -> None:
        omega, _, end, _ = self.fit("quark.long.m5=1.8", "quark.long.ls=24", "quark.short.ls=14")
        self.assertEqual(end, 1.42)
        self.assertLess(np.abs(sign_errors(omega, [0.5] * 24, end)).max(),
                        np.abs(sign_errors(PUBLISHED, [0.5] * 24, end)).max())

    def test_the_values_never_change(self) -> None:
        """Stored results and low modes of a stand-in rest on them."""
        self.assertEqual(self.fit()[3], "[0.73761361, 0.33154281, [0.12706042, 0.065436077], "
                                        "[0.12706042, -0.065436077], 0.19004378, 0.54225814]")

    def test_each_fit_is_the_best_and_is_described_truly(self) -> None:
        """An error that reaches its extreme ls + 1 times, with alternating signs, is the least."""
        for ls, b, c, m5, short in [(24, 1.5, 0.5, 1.8, 10), (16, 1, 0, 1.8, 8), (4, 1, 0, 1.0, 2),
                                    (32, 2.5, 1.5, 1.4, 12), (12, 1, 1, 1.2, 6),
                                    (128, 1, 0, 1.9, 14)]:
            with self.subTest(ls=ls, short=short):
                omega, stated, end, _ = self.fit(
                    f"quark.long={{mass=0.01, ls={ls}, b={b}, c={c}, m5={m5}}}",
                    f"quark.short.ls={short}")
                errors = sign_errors(omega, [1 / (b + c)] * ls, end)
                worst = np.abs(errors).max()
                self.assertAlmostEqual(stated / worst, 1, delta=0.06)
                peaks = np.sign(errors[np.abs(errors) > 0.9 * worst])
                self.assertEqual(np.count_nonzero(np.diff(peaks)), short)
                np.testing.assert_array_equal(np.sort(omega), np.sort(omega.conj()))
                for inwards in np.abs(omega[:short // 2]), np.abs(omega[::-1][:short // 2]):
                    self.assertTrue(np.all(np.diff(inwards) <= 0), omega)

    def test_more_slices_than_rounding_allows_do_no_harm(self) -> None:
        for ls, short in [(24, 22), (128, 126), (96, 48)]:
            omega, _, end, _ = self.fit(f"quark.long.ls={ls}", f"quark.short.ls={short}")
            self.assertEqual(len(omega), short)
            self.assertLess(np.abs(sign_errors(omega, [0.5] * ls, end)).max(), 1.1e-7)

    def test_a_stand_in_is_the_zmoebius_quark_of_its_omega(self) -> None:
        _, error, _, omega = self.fit()
        tables = QUARKS + f"quark.z = {{mass=0.02, m5=1.4, ls=6, twist={TWIST}, omega={omega}}}\n"
        for name in ["long", "short", "z"]:
            tables += f'measure.{name} = {{type = "ward", source = "point", quark = "{name}"}}\n'
        found = self.measure(tables)
        self.assert_equal(found["short/pp"], found["z/pp"])
        self.assert_close(found["short/pp"], found["long/pp"], 10 * error)

    def test_each_slip_is_named(self) -> None:
        self.assert_refused(QUARKS + WARD, {
            "quark.short.ls=12": "less than the 12 of quark.long",
            "quark.short.mass=0.1": "quark.short.mass",
            "quark.short.stands_in_for=short": "that has its own action",
            "quark.short.range=0": "from 0.1 to 100",
            "quark.short.omega=[1, 1, 1, 1, 1, -1]": "positive real parts",
            "quark.long.m5=2.7": "needs a 'range'",
            f"quark.long.b={[1.5] * 11 + [1.6]}": "b - c differs",
            "quark.light.solver.madwf=short": 'that has stands_in_for = "light"',
            "solver.madwf=short": "solver.madwf"})
        self.assert_refused(QUARKS.replace("ls = 12", 'ls = 12, solver.madwf = "short"') + WARD, {
            "quark.long.low_modes.count=4": "move it to quark.short",
            "measure.mres.ama={iterations = 5, exact = 1}": "iterations of its stand-in"})


class Madwf(StandIns):
    TABLES = QUARKS + WARD + """
        source.open = {type="sequential", source="point", quarks=["long", "long"], separation=2}
        measure.current = {type = "three_point", source = "open", quark = "long"}
        """

    def assert_same_physics(self, found: dict[str, Any], plain: dict[str, Any]) -> None:
        self.assertLessEqual(found["solves/true_residual"].max(), 1e-12)
        for name in ["mres/pp", "mres/pj5q", "mres/pa0", "current/correlator"]:
            self.assert_equal(found[name], plain[name], name)

    def run_to_end(self, *settings: str, **more: Any) -> tuple[dict[str, Any], str]:
        """The results, and all that the job has printed."""
        self.runs += 1
        self.write_job(JOB + self.TABLES)
        outcome = self.run_job(f"output.directory=run{self.runs}", *settings, **more)
        self.assert_done(outcome)
        return (read_datasets(self.directory / f"run{self.runs}/tiny.h5"),
                outcome.output + outcome.errors)

    def test_every_layout_gives_the_long_actions_numbers(self) -> None:
        plain = self.measure(self.TABLES)
        iterations = []
        for settings, groups in [
                ([], ALONE),
                (["quark.short.low_modes.count=32", "solver.batch=5"], [(2, "-geom 2 1 1 1")]),
                (['quark.short.low_modes={count=32, held_by="contract"}'], SPLIT_GROUPS)]:
            with self.subTest(settings):
                found, said = self.run_to_end(MADWF, *settings, groups=groups)
                self.assert_same_physics(found, plain)
                self.assertIn("% on the stand-in", said)
                self.assertNotIn("stalls", said)
                iterations.append(found["solves/iterations"].mean())
        self.assertLess(iterations[1], iterations[0])

    def test_another_kernel_and_smeared_links(self) -> None:
        action = ["quark.long.b=1.2", "quark.long.c=0.7", "quark.long.ls=10",
                  'quark.long.links={type="stout", rho=0.1, steps=1}']
        found, said = self.run_to_end(MADWF, *action)
        self.assertNotIn("stalls", said)
        self.assert_same_physics(found, self.measure(self.TABLES, *action))

    def test_a_useless_stand_in_is_given_up(self) -> None:
        found, said = self.run_to_end(MADWF, "quark.short.ls=2", "quark.short.omega=[0.02, 0.01]")
        self.assertIn("MADWF stalls", said)
        self.assert_same_physics(found, self.measure(self.TABLES))

    def test_all_iterations_count_towards_the_limit(self) -> None:
        self.write_job(JOB + QUARKS + WARD)
        self.assert_done(self.run_job(MADWF, "solver.batch=1"))
        most = read_datasets(self.directory / "results/tiny.h5")["solves/iterations"].max()
        for limit, status in [(most - 1, 1), (most, 0)]:
            outcome = self.run_job(MADWF, "solver.batch=1", f"solver.max_iterations={limit}",
                                   f"output.directory=limit{limit}")
            self.assertEqual(outcome.status, status, outcome.errors)

    def test_a_heavy_quarks_tail_is_refined(self) -> None:
        self.write_job((CASE / "job.toml").read_text(encoding="utf-8"))
        self.assert_done(self.run_job('quark.short={stands_in_for="heavy", ls=2}',
                                      "quark.heavy.solver.madwf=short"))
        np.testing.assert_allclose(
            read_datasets(self.results / "unit.h5")["pion/correlator"][0, 0, 0], PION,
            rtol=EXPECTED["tolerance"])


class Averaging(TinyLattice):
    TABLES = QUARKS.replace("0.02", "0.2").replace("12", "4").replace("ls = 6", "ls = 2") + """
        source.grid = {type = "point", positions = {grid = [2, 1, 1, 2]}}
        source.open = {type="sequential", source="grid", quarks=["long", "long"], separation=2}
        measure.charge = {type = "three_point", source = "open", quark = "long"}
        measure.mres = {type = "ward", source = "grid", quark = "long"}
        """

    def test_each_level_adds_its_correction(self) -> None:
        def averaged(keys: str, **more: Any) -> dict[str, Any]:
            return self.measure(self.TABLES, *(f"measure.{name}.ama={{exact = 1, {keys}}}"
                                               for name in ["charge", "mres"]), **more)

        short = 'quarks = {long = "short"}'
        found = averaged(f"iterations = 4, {short}, levels = [{{count = 3, {short}}}, "
                         "{count = 2, tolerance = 1e-2}]", groups=SINGLE_RANKS)
        levels = [(averaged(f"iterations = 4, {short}"), "/sloppy", 4),
                  (self.measure(self.TABLES.replace('"long"', '"short"').replace(
                      'for = "short"', 'for = "long"')), "", 3),
                  (self.measure(self.TABLES, "solver.tolerance=1e-2", "solver.slice_tolerance=1"),
                   "", 2),
                  (self.measure(self.TABLES), "", 1)]
        for name, leaf in [("charge", "correlator"), ("mres", "pj5q")]:
            rows = [run[f"{name}{part}/{leaf}"][:count] for run, part, count in levels]
            for level, wanted in zip(["sloppy", "level1", "level2", "exact"], rows):
                self.assert_equal(found[f"{name}/{level}/{leaf}"], wanted, f"{name}/{level}")
            corrections = [(fine - coarse[:len(fine)]).mean(0)
                           for coarse, fine in zip(rows, rows[1:])]
            for correction in corrections:
                self.assertGreater(np.abs(correction).max(), 1e-6 * np.abs(rows[0]).max())
            self.assert_equal(found[f"{name}/{leaf}"], rows[0] + sum(corrections), name)
        self.assertNotIn("mres/pa0", found)
        self.assertEqual(len(found["solves/index"]), 12 * 2 * (4 + 3 + 2 + 1))

    def test_a_fixed_number_of_iterations_is_that_of_plain_cg(self) -> None:
        d = dense.domain_wall(LINKS, 0.3, 1.4, TWIST)
        m = even_odd(d)
        rows = np.arange(len(d)).reshape(2, VOLUME, 12).swapaxes(0, 1)
        site = np.flatnonzero((SITES == ORIGIN).all(1))[0]
        self.assertEqual(sum(ORIGIN) % 2, 1)  # so the reduced source is the source itself
        odd = rows[SITES.sum(1) % 2 == 1].ravel()
        residuals = []
        for column in range(12):
            r = (odd == rows[site, column // 6, column]).astype(complex)
            p = g = dagger(m) @ r
            for _ in range(5):
                r = r - np.vdot(g, g) / np.linalg.norm(m @ p)**2 * (m @ p)
                g, before = dagger(m) @ r, g
                p = g + np.vdot(g, g) / np.vdot(before, before) * p
            residuals.append(np.linalg.norm(r))

        ward = WARD.replace('"long"', '"light", ama = {iterations = 5, exact = 1}')
        found = self.measure(ward, "solver.precision=double", groups=SPLIT_GROUPS)
        is_sloppy = found["solves/quark"] == "light/sloppy 5 iterations"
        self.assert_equal(found["solves/true_residual"][is_sloppy], np.array(residuals))
        deflated = self.measure(ward, "quark.light.low_modes.count=32")
        self.assertEqual(deflated["solves/iterations"][is_sloppy].tolist(), [5] * 12)
        self.assertLess(deflated["solves/true_residual"][is_sloppy].max(), min(residuals))

        outcome = self.run_job(f"output.directory={self.results}", "quark.light.low_modes.count=32",
                               "measure.mres.ama.iterations=6")
        self.assertEqual(outcome.status, 2, "results of 5 iterations must not be mixed with these")

    def test_each_slip_is_named(self) -> None:
        self.assert_refused(self.TABLES + "quark.flat = {mass = 0.2, m5 = 1.4, ls = 2}", {
            f"measure.mres.ama={{exact = 2, {keys}}}": words for keys, words in {
                "levels = []": "needs 'tolerance', 'iterations' or 'quarks'",
                "iterations = 0": "iterations",
                'quarks = "short"': "must be a table",
                'quarks = {lang = "short"}': "'long'",
                'quarks = {long = "shirt"}': "there is no [quark.shirt]",
                'quarks = {long = "flat"}': "another boundary or twist",
                "iterations = 3, levels = [{count = 1, iterations = 9}]": "from 2 to 4"}.items()})

"""modqcd report: its numbers against NumPy, its verdicts on made-up runs, and a real run."""
import json
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

import numpy as np

from collect_test import write_result
from harness import ALONE, QUICK_JOB, THREE_GROUPS, ProgramTest, launch

HOSTILE = "<img src=x onerror='a'>&amp;\"<script>"


class Page(HTMLParser):
    """The text, the names of all tags and attributes, and each table under its last caption."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.size = len(html)
        self.text = ""
        self.markup: set[str] = set()
        self.tables: list[tuple[str, list[list[str]]]] = []
        self._caption = ""
        self._start = 0
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.markup |= {tag, *dict(attrs)}
        self._start = len(self.text)
        if tag == "table":
            self.tables.append((self._caption, []))
        if tag == "tr":
            self.tables[-1][1].append([])

    def handle_data(self, data: str) -> None:
        self.text += data

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self.tables[-1][1][-1].append(self.text[self._start:])
        if tag in ("figcaption", "h2"):
            self._caption = self.text[self._start:]

    def column(self, caption: str, heading: str) -> list[str]:
        rows = next(rows for title, rows in self.tables if title.startswith(caption))
        return [row[rows[0].index(heading)] for row in rows[1:]]


def jackknife(formula: Any, *samples: Any) -> tuple[Any, Any]:
    count = len(samples[0])
    replicas = [formula(*(np.delete(s, i, 0).mean(0) for s in samples)) for i in range(count)]
    return formula(*(s.mean(0) for s in samples)), np.std(replicas, 0) * np.sqrt(count - 1)


def effective_mass(c: Any) -> Any:
    return np.arccosh((c[:-2] + c[2:]) / (2 * c[1:-1]))


def cycles(group: int, count: int, **seconds: float) -> Iterator[dict[str, Any]]:
    """Events that repeat every second."""
    for cycle in range(count):
        start = float(cycle)
        for activity, length in seconds.items():
            yield {"group": group, "activity": activity, "start": start, "seconds": length,
                   "what": HOSTILE}
            start += length


class Report(ProgramTest):
    def report(self) -> Page:
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        page = Page((self.results / "report.html").read_text(encoding="utf-8"))
        self.assertFalse(page.markup & {"script", "img", "link", "src", "href", "onerror"})
        return page

    def write_timeline(self, *groups: tuple[str, int, dict[str, float]], count: int = 100,
                       number: int = 1, tail: str = "") -> None:
        """Each group is its roles, its ranks, and what it does in every second."""
        header = {"version": 1, "started": 1.7e9, "groups": [
            {"name": f"{HOSTILE} {index}", "roles": roles.split(), "ranks": ranks}
            for index, (roles, ranks, _) in enumerate(groups)]}
        events = [e for i, group in enumerate(groups) for e in cycles(i, count, **group[2])]
        folder = self.results / ".modqcd/timeline"
        folder.mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(line) + "\n" for line in [header, *events])
        (folder / f"{number}.jsonl").write_text(lines + tail, encoding="utf-8")

    def assert_estimates(self, cells: list[str], wanted: tuple[Any, Any]) -> None:
        found = np.array([cell.split(" ± ") for cell in cells], float)
        np.testing.assert_allclose(found[:, 0], wanted[0], rtol=1e-5)  # six digits are printed
        np.testing.assert_allclose(found[:, 1], wanted[1], rtol=1e-2)  # and three

    def test_masses_and_errors_match_numpy(self) -> None:
        random = np.random.default_rng(1)
        shape = np.cosh(0.7 * (np.arange(12) - 6))
        pp, pj5q = shape * random.normal(1, 0.02, (2, 5, 3, 12))  # configuration, source, time
        pj5q *= 1e-3

        def write(index: int) -> None:
            meson = np.stack([0.1j * pj5q[index], pp[index]], axis=1)[:, :, None, :]
            write_result(self.results / f"{index}.h5", {
                "pion/correlator": meson, "pion/gammas": [["gx", "gy"], ["g5", "g5"]],
                "pion/momenta": [[0, 0, 1]], "mres/pp": pp[index], "mres/pj5q": pj5q[index]})

        def check(samples: str, pp: Any, pj5q: Any) -> None:
            page = self.report()
            for label, values in [("g5, g5, p = (0, 0, 1)", pp),
                                  ("gx, gy, p = (0, 0, 1), imaginary part", pj5q)]:
                self.assert_estimates(page.column("pion: " + samples, label)[1:-1],
                                      jackknife(effective_mass, values))
            self.assert_estimates(page.column("mres: " + samples, "pj5q / pp")[1:],
                                  jackknife(lambda a, b: (a / b)[1:], pj5q, pp))

        write(0)
        check("3 sources on one configuration", pp[0], pj5q[0])
        for index in range(1, 5):
            write(index)
        check("5 configurations", pp.mean(1), pj5q.mean(1))

    def test_each_bottleneck_is_named_with_advice(self) -> None:
        front = "io contract"
        runs = {
            "solving.*feed about 5 such solver groups; for the present 1, 2 ranks would do": [
                (front, 8, {"contract": 0.15}), ("solve", 4, {"solve": 1})],
            "contraction.*need about 11 ranks in place of 4": [
                (front, 4, {"contract": 0.98}), ("solve", 1, {"solve": 0.5, "send": 0.5})],
            "input and output.*read for 9": [
                ("io", 1, {"read": 0.95}), ("contract", 1, {}), ("solve", 1, {"solve": 0.4})],
            "transfers": [(front, 1, {"receive": 0.3}), ("solve", 1, {"solve": 0.7, "send": 0.3})],
            "other work.*Launch a CPU group": [
                (front + " solve", 1, {"solve": 0.6, "contract": 0.4})],
            r"pauses between solves.*pause for 29\.8%": [
                (front, 1, {"contract": 0.1}), ("solve", 1, {"solve": 0.7})],
            "idle solvers.*fewer and larger": [
                (front, 1, {"contract": 0.1}), ("solve", 1, {"solve": 1}), ("solve", 1, {})],
            "not the solver": [(front, 1, {"contract": 0.5}), ("solve", 1, {})],
        }
        for verdict, groups in runs.items():
            with self.subTest(verdict):
                self.write_timeline(*groups)
                self.assertRegex(self.report().text, "Bottleneck: " + verdict)

    def test_a_long_run_cut_by_a_kill_gives_a_small_page(self) -> None:
        self.write_timeline(("solve", 1, {"solve": 1}), number=9)
        self.write_timeline(("io contract", 1, {"contract": 0.25, "write": 0.5}),
                            ("solve", 2, {"solve": 0.9, "send": 0.1}),
                            count=10_000, number=10, tail='{"group":1,"activ')
        page = self.report()
        self.assertLess(page.size, 100_000)
        self.assertEqual(re.findall(r"Run (\d+):", page.text), ["10", "9"])
        self.assertEqual(page.column("Timeline", "Utilisation"), [f"{HOSTILE} 0", f"{HOSTILE} 1"])
        self.assertEqual(page.column("Timeline", "solve"), ["", "90.0%"])
        self.assertEqual(page.column("Timeline", "wait"), ["75.0%", "0.0%"])

    def test_a_real_run_with_markup_in_its_names(self) -> None:
        name = json.dumps(HOSTILE)
        self.write_job(QUICK_JOB.replace("measure.kaon", f"measure.{name}")
                       .replace("quark.light", f"quark.{name}").replace('"light"', name))
        self.assert_done(self.run_job(groups=THREE_GROUPS))
        page = self.report()
        self.assertEqual(page.column("Solver convergence", "quark, source"),
                         [f"{HOSTILE}, point", "strange, point"])
        self.assertEqual(page.column("Solver convergence", "columns"), ["24", "24"])
        self.assertIn(f"{HOSTILE}: 2 sources on one configuration", page.text)
        self.assertEqual(page.column("Timeline", "ranks"), ["1", "2", "1"])
        self.assertEqual(page.column("Timeline", "solve")[0], "")
        for activity in ["solve", "contract", "read", "send", "receive", "write"]:
            self.assertTrue(any(page.column("Timeline", activity)), activity)

    def test_a_directory_without_a_job_is_refused(self) -> None:
        for directory, cause in [("ensemble", "no job has run"), ("absent", "No such file")]:
            outcome = launch(["report", directory], ALONE, self.directory, 60)
            self.assertEqual(outcome.status, 2)
            self.assertIn(cause, outcome.errors)

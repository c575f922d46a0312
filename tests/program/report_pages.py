"""Reads a report, and has a plain NumPy version of the statistics that docs/report.md describes."""
from collections.abc import Callable
from html.parser import HTMLParser
from typing import Any

import numpy as np
from harness import ALONE, ProgramTest, launch

Formula = Callable[..., Any]


class Page(HTMLParser):
    """The text, the names of all tags and attributes, and each table under its last caption."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.size = len(html)
        self.text = ""
        self.markup: set[str] = set()
        self.links: set[str] = set()
        self.anchors: set[str] = set()
        self.tables: list[tuple[str, list[list[str]]]] = []
        self._caption = ""
        self._start = 0
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.markup |= {tag, *dict(attrs)}
        self.links |= {f"{value}" for key, value in attrs if key == "href"}
        self.anchors |= {f"#{value}" for key, value in attrs if key == "id"}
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
        """From the first table that has such a caption and heading."""
        rows = next(rows for title, rows in self.tables
                    if title.startswith(caption) and heading in rows[0])
        return [row[rows[0].index(heading)] for row in rows[1:]]

    def curve(self, title: str, label: str) -> dict[str, list[float]]:
        """The value and any error of each point that is drawn, and of the fit."""
        rows = next(rows for caption, rows in self.tables
                    if caption.startswith(title) and label in rows[0])
        cells = {row[0]: row[rows[0].index(label)] for row in rows[1:]}
        return {x: [float(part) for part in cell.split(" ± ")] for x, cell in cells.items() if cell}

    def finding(self, measurement: str, quantity: str, channel: str = "") -> dict[str, str]:
        """A row of the table of results, which must be the first on the page."""
        caption, (headings, *rows) = self.tables[0]
        assert caption == "Results", caption
        [row] = [row for row in rows if [*row[:2], row[4]] == [measurement, quantity, channel]]
        return dict(zip(headings, row, strict=True))


def numbers_in(cell: str) -> list[float]:
    """The value and the error in a cell of the table of results."""
    numbers, _, exponent = cell.lstrip("(").partition(")")
    return [float(number + exponent) for number in numbers.split(" ± ")]


def replicas_of(formula: Formula, *samples: Any) -> Any:
    """Each leaves out one of at most 20 bins of neighbouring samples."""
    count = len(samples[0])
    bins = np.arange(count) * min(count, 20) // count
    return np.array([formula(*(s[bins != i].mean(0) for s in samples)) for i in set(bins)])


def jackknife(formula: Formula, *samples: Any) -> tuple[Any, Any]:
    replicas = replicas_of(formula, *samples)
    return formula(*(s.mean(0) for s in samples)), replicas.std(0) * np.sqrt(len(replicas) - 1)


def quoted(value: float, error: float, samples: int) -> tuple[float, float]:
    """With Student's factor on the error."""
    bins = min(samples, 20)
    return value, error * np.sqrt((bins - 1) * (np.exp(4 / (bins - 1.5)) - 1)) / 2


def fit(formula: Formula, first: int, last: int, *samples: Any) -> tuple[float, float]:
    """A constant, by least squares. Each replica takes its weights from the other replicas."""
    t = np.arange(first, last + 1)
    values, errors = jackknife(formula, *samples)
    replicas = replicas_of(formula, *samples)[:, t]
    constants = [np.polyfit(t, replica, 0, w=1 / np.delete(replicas, i, 0).std(0))[0]
                 for i, replica in enumerate(replicas)]
    return quoted(np.polyfit(t, values[t], 0, w=1 / errors[t])[0],
                  float(np.std(constants) * np.sqrt(len(replicas) - 1)), len(samples[0]))


def plateau(formula: Formula, end: int, *samples: Any) -> tuple[int, int] | None:
    """The slices that the manual's three steps choose, of those from 1 to `end`."""
    values, errors = jackknife(formula, *samples)
    signal = "".join(".x"[int(errors[t] < abs(values[t]) / 4)] for t in range(1, end + 1))
    stretch = max(signal.split("."), key=len)
    start = 1 + signal.index(stretch)
    last = start + len(stretch) - 1
    for first in range(start, last - 1):
        t = np.arange(first, last + 1)
        replicas = replicas_of(formula, *samples)[:, t]
        replicas -= np.average(replicas, 1, errors[t] ** -2)[:, None]
        residuals = values[t] - np.average(values[t], 0, errors[t] ** -2)
        pulls = residuals / (replicas.std(0) * np.sqrt(len(replicas) - 1))
        squares = (len(replicas) - 1.5) * np.log(1 + pulls**2 / (len(replicas) - 1))
        if squares.mean() <= 3 and squares[0] <= 4:
            return last + 1 - max(2 * len(t) // 3, 3), last
    return None


def folded(c: Any, sign: int = 1) -> Any:
    return (c + sign * np.roll(c[::-1], 1))[:len(c) // 2 + 1] / 2


def meson_mass(c: Any, sign: int = 1) -> Any:
    """By the fixed-point iteration for the wave that goes backwards, from its absence."""
    half = folded(c, sign)
    longer_way = len(c) - 2 * np.arange(len(half))
    with np.errstate(all="ignore"):
        mass = np.log(half[:-1] / half[1:])
        for _ in range(300):
            here = 1 + sign * np.exp(-mass * longer_way[:-1])
            there = 1 + sign * np.exp(-mass * longer_way[1:])
            mass = np.log(half[:-1] / here * there / half[1:])
    return mass


class ReportTest(ProgramTest):
    def report(self) -> Page:
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        page = Page((self.results / "report.html").read_text(encoding="utf-8"))
        self.assertFalse(page.markup & {"script", "img", "link", "src", "onerror"})
        self.assertLessEqual(page.links, page.anchors)
        return page

    def assert_curve(self, found: dict[str, list[float]], slices: range, wanted: Any) -> None:
        """`wanted` has the values on all slices, and then their errors."""
        self.assertEqual(found.keys() - {"fit"}, set(map(str, slices)))
        values, errors = np.array([found[str(t)] for t in slices]).T
        np.testing.assert_allclose(values, wanted[0][slices], rtol=1e-5)  # six digits are printed
        np.testing.assert_allclose(errors, wanted[1][slices], rtol=1e-2)  # and three

    def assert_rounded(self, cell: str, wanted: tuple[float, float]) -> None:
        """The cell has both numbers, to two digits of the error."""
        last_digit = 10 ** (np.floor(np.log10(wanted[1])) - 1)
        np.testing.assert_allclose(numbers_in(cell), wanted, rtol=0, atol=0.501 * last_digit)

    def assert_fit(self, row: dict[str, str], formula: Formula, *samples: Any) -> tuple[int, int]:
        """The row's value is the fit on the slices that it names, which are returned."""
        self.assertRegex(row["fitted slices"], r"^\d+ to \d+$", row)
        first, last = map(int, row["fitted slices"].split(" to "))
        self.assert_rounded(row["value"], fit(formula, first, last, *samples))
        self.assertEqual(row["configurations"], str(len(samples[0])))
        return first, last

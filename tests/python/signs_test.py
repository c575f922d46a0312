"""Means over sources at different places, where one quark is periodic and one antiperiodic."""
import re
import shutil

import dense_lattice as dense
import h5py
import modqcd
import numpy as np
from export_test import read_mesons
from harness import ALONE, launch
from load_test import LoadTest
from numpy.testing import assert_allclose, assert_array_equal
from report_pages import Page

QUARKS = """\
output.directory = "results"
solver.tolerance = 1e-9
quark.a = {mass = 0.6, m5 = 1.0, ls = 2}
quark.p = {mass = 0.5, m5 = 1.0, ls = 2, boundary = [1, 1, 1, 1]}
"""

# On a unit field all sources are alike. The one on the slice 0 needs no sign, and it comes second
# so that the exact solves of all-mode averaging are those of the other. Both lie on even sites,
# since an unfinished solve depends on that.
UNIT_FIELD = QUARKS + """\
gauge = {start = "unit", lattice = [2, 2, 2, 8]}

[source]
first = {type = "point", positions = [[0, 0, 0, 0]]}
both = {type = "point", positions = [[1, 1, 0, 6], [0, 0, 0, 0]]}
walls = {type = "wall", times = [6, 0], gauge_fix = "none"}
later = {type = "wall", times = [1, 3], gauge_fix = "none"}
mixed = {type = "sequential", source = "both", quarks = ["a", "p"], separation = 3}

[source.nucleon]
type = "sequential"
source = "both"
baryon = "nucleon"
flavour = "d"
quarks = ["a", "p"]
separation = 3

[source.sinks]
type = "sequential"
source = "both"
baryon = "sigma"
flavour = ["u", "s"]
quarks = ["a", "p"]
momentum = [[0, 0, 0]]
separation = 3

[measure]
first = {type = "meson", source = "first", quarks = ["a", "p"]}
meson = {type = "meson", source = "both", quarks = ["a", "p"]}
periodic = {type = "meson", source = "both", quarks = ["p", "p"]}
baryon = {type = "baryon", baryon = "nucleon", source = "both", quarks = ["a", "p"]}
ama = {type = "meson", source = "both", quarks = ["a", "p"], ama = {iterations = 2, exact = 1}}
elastic = {type = "three_point", source = "mixed", ama = {iterations = 2, exact = 1}}
decay = {type = "three_point", source = "mixed", quark = "p", ama = {iterations = 2, exact = 1}}
charge = {type = "three_point", source = "nucleon", insertions = ["gt"]}
beta = {type = "three_point", source = "nucleon", quark = "a", insertions = ["gt"]}
listed = {type = "three_point", source = "sinks", quark = "a", insertions = ["gt"]}
summed = {type = "feynman_hellmann", source = "both", quarks = ["a", "p"], insertions = ["1"]}
kaon = {type = "meson", source = "walls", quarks = ["a", "p"], gammas = [["gtg5", "g5"]]}
partner = {type = "meson", source = "later", quarks = ["a", "p"], gammas = [["gtg5", "g5"]]}

[measure.mixing]
type = "four_quark"
source = ["walls", "later"]
quarks = ["a", "p"]
separations = [3]
ama = {iterations = 2, exact = 1}
"""

IN_SPACE = QUARKS + """\
gauge = {start = "unit", lattice = [4, 2, 2, 8]}
quark.flipped = {mass = 0.6, m5 = 1.0, ls = 2, boundary = [-1, 1, 1, -1]}
quark.twisted = {mass = 0.6, m5 = 1.0, ls = 2, twist = [0.5, 0, 0, 0]}
source.both = {type = "point", positions = [[0, 0, 0, 0], [2, 0, 0, 0]]}

[measure]
plain = {type = "meson", source = "both", quarks = ["a", "a"]}
flipped = {type = "meson", source = "both", quarks = ["flipped", "a"]}
twisted = {type = "meson", source = "both", quarks = ["twisted", "a"]}
two_flipped = {type = "meson", source = "both", quarks = ["flipped", "flipped"]}
two_twisted = {type = "meson", source = "both", quarks = ["twisted", "twisted"]}
"""

EVERY_POINT = QUARKS.replace("ls = 2", "ls = 2, low_modes.count = 2") + f"""\
gauge.files = ["ensemble/tiny.1"]
source.points = {{type = "point", positions = {dense.SITES.tolist()}}}

[measure]
meson = {{type = "meson", source = "points", quarks = ["a", "p"]}}
improved = {{type = "low_mode_averaging", measure = "meson"}}
all = {{type = "all_to_all_meson", source = "sites", quarks = ["a", "p"]}}

[source.sites]
type = "z2_volume"
hits = 1
seed = 1
time_dilution = 4
space_dilution = [4, 2, 2]
"""


def assert_close(found: modqcd.LabelledArray | dense.Array, wanted: dense.Array) -> None:
    assert_allclose(found, wanted, rtol=0, atol=1e-6 * np.abs(wanted).max())


class UnitField(LoadTest):
    def test_each_mean_is_the_value_from_the_slice_0(self) -> None:
        self.write_job(UNIT_FIELD)
        outcome = self.run_job()
        self.assert_done(outcome)
        self.assertCountEqual(re.findall(r"measure\.(\S+) joins quarks", outcome.errors),
                              ["first", "meson", "ama", "elastic", "decay", "beta", "summed",
                               "listed_s_p0,0,0", "kaon", "partner", "mixing"])
        for results in self.both():
            self.check_the_package(results)
        self.check_the_commands(modqcd.load(self.results))

        # Files of version 1 have only the job's text to tell of the quarks.
        with h5py.File(self.results / "unit.h5") as file, h5py.File(
                self.directory / "old.h5", "w") as old:
            for name in file:
                file.copy(name, old)
            del old["job/steps/keys"]
        self.check_the_package(modqcd.load(self.directory / "old.h5"))

    def test_a_boundary_in_space_gets_a_warning_that_a_twist_does_not_need(self) -> None:
        self.write_job(IN_SPACE)
        outcome = self.run_job()
        self.assert_done(outcome)
        self.assertEqual(re.findall(r"quark\.(\w+) is antiperiodic in space", outcome.errors),
                         ["flipped"])
        results = modqcd.load(self.results)
        flipped, twisted = (results[f"{name}/correlator"][0] for name in ["flipped", "twisted"])
        self.assertGreater(np.abs(flipped[1] / flipped[0] - 1).max(), 0.1)
        assert_close(twisted[1], twisted[0])
        assert_close(results["two_flipped/correlator"], results["two_twisted/correlator"])

        for number in range(4):  # the table of results needs five configurations
            shutil.copyfile(self.results / "unit.h5", self.results / f"lat.{number}.h5")
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        page = Page((self.results / "report.html").read_text(encoding="utf-8"))
        rows = zip(page.column("Results", "measurement"), page.column("Results", "quantity"))
        self.assertEqual([name for name, quantity in rows if quantity == "mass"], ["plain"])

    def check_the_package(self, results: modqcd.Results) -> None:
        pion = results["first/correlator"][:, 0]
        assert_close(results["meson/correlator"][:, 0], pion * ([1, 1] + [-1] * 6))
        assert_close(results["ama/correlator"], results["meson/correlator"])
        self.assertGreater(np.abs(results["ama/sloppy/correlator"][:, 1] / pion - 1).max(), 0.01)
        assert_close(results["mixing/one_trace"][:, 0], results["mixing/exact/one_trace"][:, 0])
        assert_array_equal(results.labelled("periodic/correlator"), results["periodic/correlator"])

        names = ["meson", "ama", "ama/sloppy", "elastic", "decay", "charge", "beta", "summed",
                 "listed_u_p0,0,0", "listed_s_p0,0,0"]
        for path in [f"{name}/correlator" for name in names] + ["mixing/one_trace",
                                                                "mixing/two_traces"]:
            with self.subTest(path):
                assert_close(results.labelled(path).mean_over_sources(), results[path][:, 1])
        sink = results.measurements["listed_s_p0,0,0"].sources["sinks_s_p0,0,0"]
        self.assertEqual((sink["flavour"], sink["momentum"]), ("s", [0, 0, 0]))
        for path in ["meson/correlator", "summed/correlator"]:
            folded = results.labelled(path).mean_over_sources().fold()
            assert_close(folded.values[..., 1:], results[path][:, 1, ..., 1:])

    def check_the_commands(self, results: modqcd.Results) -> None:
        for command in ["export results out --format hadrons", "report results"]:
            self.assert_done(launch(command.split(), ALONE, self.directory, 60))
        for name in ["meson", "ama"]:
            assert_close(read_mesons(self.directory / f"out/{name}.0.h5")[0][2],
                         results["first/correlator"].ravel())

        page = Page((self.results / "report.html").read_text(encoding="utf-8"))

        def drawn(name: str, label: str) -> float:
            return page.curve(name + ":", label)["1"][0]

        def from_slice_0(path: str) -> dense.Array:
            return np.squeeze(results[path][0, 1]).real

        pion, charge = "g5, g5, p = (0, 0, 0)", "gt, q = (0, 0, 0)"
        slopes = np.diff(from_slice_0("summed/correlator") / from_slice_0("meson/correlator"))
        traces = from_slice_0("mixing/two_traces") - from_slice_0("mixing/one_trace")
        # The second wall lies on the slice 3, so nothing between the walls crosses the boundary.
        walls = from_slice_0("kaon/correlator")[1] * from_slice_0("partner/correlator")[1 - 3]
        for name, label, wanted in [
                ("meson", pion, drawn("first", pion)), ("ama", pion, drawn("first", pion)),
                ("beta", charge, from_slice_0("beta/correlator")[1]),
                ("summed", "1, " + pion, slopes[1]),
                ("mixing", "separation 3",
                 8 * traces[[1, 2, 4, 8, 7, 11, 13, 14], 1].sum() / (4 / 3 * walls))]:
            assert_allclose(drawn(name, label), wanted, rtol=1e-5, err_msg=name)


class EveryPoint(LoadTest):
    def test_all_to_all_means_are_those_over_every_point(self) -> None:
        links = dense.near_identity(1, (dense.VOLUME, 4), 0.15)
        dense.write_nersc(self.directory / "ensemble/tiny.1", links)
        self.write_job(EVERY_POINT)
        self.assert_done(self.run_job())
        results = modqcd.load(self.results)
        wanted = results.labelled("meson/correlator").mean_over_sources()
        for path in ["all/correlator", "improved/correlator"]:
            with self.subTest(path):
                assert_close(results[path].mean(1)[..., 1:], wanted.values[..., 1:])
                assert_close(results.labelled(path).mean_over_sources().fold().values[..., 1:],
                             wanted.fold().values[..., 1:])
        assert_close(results["improved/own_sources/correlator"].mean(1),
                     results["improved/all_sources/correlator"][:, 0])

"""The axes, means and folds of every kind of measurement, on the results of real jobs."""
import dense_lattice as dense
import modqcd
import numpy as np
from harness import ALONE, launch
from load_test import LoadTest
from numpy.testing import assert_allclose, assert_array_equal

LINKS = dense.near_identity(1, (dense.VOLUME, 4), 0.15)

# The reflection of time exchanges the entries of each source.
SYMMETRIC_JOB = """\
gauge.files = ["ensemble/tiny.*"]
output.directory = "results"
solver.tolerance = 1e-10
quark.light = {mass = 0.3, m5 = 1.4, ls = 2, b = 1.5, c = 0.5, twist = [0.3, 0, 0, 0]}
source.point = {type = "point", positions = [[1, 0, 1, 1], [1, 0, 1, 3]]}

[measure]
ward = {type = "ward", source = "point", quark = "light"}

[measure.meson]
type = "meson"
source = "point"
quarks = ["light", "light"]
gammas = "all"
momenta = [[0, 0, 0], [1, 0, 0]]

[measure.vector]
type = "conserved_vector"
source = "point"
quark = "light"
currents = [["x", "gx"], ["t", "gt"], ["t", "gx"], ["y", "gygt"]]
momenta = [[1, 0, 0]]

[measure.nucleon]
type = "baryon"
baryon = "nucleon"
source = "point"
quarks = ["light", "light"]
momenta = [[1, 0, 0]]
polarisation = "1+z"

[measure.response]
type = "feynman_hellmann"
baryon = "nucleon"
flavour = "d"
source = "point"
quarks = ["light", "light"]
insertions = ["gt"]
"""

OTHER_KINDS = """\
gauge.files = ["ensemble/tiny.1"]
output.directory = "results"
solver.tolerance = 1e-3
quark.q = {mass = 0.8, m5 = 1.0, ls = 2, low_modes = {count = 4, directory = "modes"}}

[source]
point = {type = "point", positions = [[0, 0, 0, 0]]}
walls = {type = "wall", times = [0, 2], gauge_fix = "none"}
noise = {type = "z2_volume", hits = 2, time_dilution = 2, seed = 1}
wave = {type = "plane_wave", momenta = [[1, 0, 0, 0.5]], gauge_fix = "none"}
modes = {type = "distillation", times = [1], vectors = 2}
sink = {type = "sequential", source = "point", quarks = ["q", "q"], separation = [2]}

[measure]
current = {type = "three_point", source = "sink"}
loop = {type = "loop", source = "noise", quark = "q", insertions = ["1"]}
better = {type = "low_mode_averaging", measure = "loop"}
exact = {type = "all_to_all_loop", quark = "q", insertions = ["1"]}
pion = {type = "all_to_all_meson", quarks = ["q", "q"]}
fields = {type = "meson_fields", quarks = ["q", "q"]}
pair = {type = "two_nucleon", source = "point", quarks = ["q", "q"]}
pions = {type = "two_pion", source = "walls", quark = "q"}
mixing = {type = "four_quark", source = "walls", quarks = ["q", "q"], separations = [2]}
vertex = {type = "vertex", source = "wave", quark = "q"}
tau = {type = "perambulator", source = "modes", quark = "q"}
phi = {type = "elementals", source = "modes"}
basis = {type = "laplacian_vectors", source = "modes"}
flow = {type = "flow", step = 0.1, times = [0.1]}
kept = {type = "store", source = "point", quark = "q"}
conserved = {type = "conserved_vector", source = "point", quark = "q"}
local = {type = "meson", source = "point", quarks = ["q", "q"], gammas = "diagonal"}
muon = {type = "vacuum_polarisation", conserved = "conserved", local = "local", plateau = [1, 1]}
"""


def reflected_in_time(links: dense.Array) -> dense.Array:
    mirror = dense.site(dense.SITES * [1, 1, 1, -1])
    image = links[mirror]
    image[:, 3] = dense.dagger(links[mirror[dense.ahead(3)], 3])
    return image


class Measurements(LoadTest):
    def setUp(self) -> None:
        super().setUp()
        dense.write_nersc(self.directory / "ensemble/tiny.1", LINKS)

    def test_a_fold_is_the_mean_over_a_field_and_its_reflection(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny.2", reflected_in_time(LINKS))
        self.write_job(SYMMETRIC_JOB)
        self.assert_done(self.run_job())
        results = modqcd.load(self.results)
        for path in ["meson/correlator", "ward/pp", "ward/pj5q", "ward/pa0", "vector/correlator",
                     "nucleon/correlator", "nucleon/negative_parity", "response/correlator"]:
            with self.subTest(path):
                array = results.labelled(path)
                mean = array.mean_over_sources()
                wanted = mean.values.mean(axis=0)
                for folded in [*mean.fold().values, array.fold().mean_over_sources().values[0]]:
                    assert_allclose(folded[..., 1:], wanted[..., 1:], rtol=0,
                                    atol=1e-7 * np.abs(wanted[..., 1:]).max())

        meson = results.labelled("meson/correlator")
        axial = meson.select(gammas=("gtg5", "g5"), momentum=(1, 0, 0))
        assert_allclose(dense.gamma("gtg5"), -dense.gamma("gxgygz"))
        assert_array_equal(axial, -results["meson/correlator"][:, :, 16 * 7 + 15, 1])
        assert_array_equal(axial.imag.fold(), axial.fold(sign=-1).imag)

    def test_every_dataset_has_named_axes(self) -> None:
        self.write_job(OTHER_KINDS)
        self.assert_done(self.run_job())
        for results in self.both():
            axes = {path: " ".join(results.labelled(path).axes[1:]) for path in results}
            self.assertEqual({path for path in axes if "axis_" in axes[path]}, {"job/overrides"})
            for path, wanted in {"current_2/correlator": "source insertion momentum time",
                                 "better/own_sources/correlator": "source insertion momentum time",
                                 "pion/blocks": "block gammas momentum time",
                                 "pair/singlet": "source momentum time",
                                 "mixing/one_trace": "source separation operator time",
                                 "vertex/bilinears": "pair gamma row column",
                                 "gauge/laplacian/modes/eigenvalues": "slice vector"}.items():
                self.assertEqual(axes[path], wanted, path)
            for name in ["current_2", "better", "muon"]:
                self.assertEqual(results.measurements[name].masses, {"q": 0.8})

        for name, hits in [("loop", 2), ("better", 2), ("better/own_sources", 2), ("exact", 1),
                           ("better/all_sources", 1)]:
            assert_allclose(results.labelled(f"{name}/correlator").mean_over_sources(),
                            results[f"{name}/correlator"].sum(axis=1) / hits, err_msg=name)
        mixing = results.labelled("mixing/one_trace").select(separation=2, operator="gtg5")
        assert_array_equal(mixing, results["mixing/one_trace"][:, :, 0, 7])
        assert_array_equal(results.labelled("muon/g").select(sink="local").fold(),
                           results.labelled("muon/g").fold(sign=1).values[:, 1])
        for path in ["current_2/correlator", "better/correlator", "pair/singlet", "pions/direct"]:
            with self.assertRaisesRegex(modqcd.ResultsError, "cannot be folded"):
                results.labelled(path).fold()

        self.assert_done(launch(["export", "results", "out", "--format", "hadrons"], ALONE,
                                self.directory, 60))
        self.assertEqual({file.name for file in (self.directory / "out").iterdir()},
                         {"local.1.h5", "pion.1.h5"})

"""Distillation, against dense matrices."""
import dense_lattice as dense
import numpy as np
from dense_lattice import GAMMAS, TIMES, VOLUME, Array, dagger
from harness import ALONE, ROOT, launch, read_datasets
from tiny_lattice import LINKS, SINGLE_RANKS, SPLIT_GROUPS, TinyLattice, light

MOMENTA = [[0, 0, 0], [1, 1, 0]]
SOURCE = 'source.modes = {type = "distillation", times = [3], vectors = 5}\n'
MESON = f"""measure.meson = {{type = "meson", source = "modes", quarks = ["light", "strange"], \
gammas = [["gtg5", "gy"]], momenta = {MOMENTA}}}\n"""
PERAMBULATOR = 'measure.tau = {type = "perambulator", source = "modes", quark = "light"}\n'
ELEMENTALS = f'measure.phi = {{type = "elementals", source = "modes", momenta = {MOMENTA}}}\n'
VECTORS = 'measure.v = {type = "laplacian_vectors", source = "modes"}\n'
SLICE = 12 * VOLUME // TIMES


def on_slice(t: int) -> slice:
    return slice(t * SLICE, (t + 1) * SLICE)


def laplacian_modes(count: int) -> tuple[Array, Array]:
    """The eigenvalues on each slice, and the projectors on [site, spin, colour]."""
    hops = sum(dense.hop(LINKS, i, np.eye(4)) for i in range(3))
    laplacian = 6 * np.eye(12 * VOLUME) - hops - dagger(hops)
    values, vectors = np.linalg.eigh([laplacian[on_slice(t), on_slice(t)] for t in range(TIMES)])
    return values[:, :4 * count:4], vectors[..., :4 * count] @ dagger(vectors[..., :4 * count])


def meson(count: int, second_mass: float = 0.5) -> Array:
    projectors = laplacian_modes(count)[1]

    def operator(name: str, t: int, momentum: Array) -> Array:
        phases = np.diag(dense.wave(momentum, [0, 0, 0, 0])[:VOLUME // TIMES])
        return projectors[t] @ np.kron(phases, dense.gamma(name)) @ projectors[t]

    return np.array([[np.trace(operator("g5gtg5", t, -p) @ light()[on_slice(t), on_slice(3)] @
                               operator("gyg5", 3, p) @
                               dagger(light(second_mass)[on_slice(t), on_slice(3)]))
                      for t in np.roll(range(TIMES), -3)] for p in np.array(MOMENTA)])


class Distillation(TinyLattice):
    def test_mesons_of_two_twisted_quarks_with_averaging(self) -> None:
        found = self.measure(SOURCE + MESON, "measure.meson.ama={tolerance = 1e-3, exact = 1}",
                             "quark.light.low_modes.count=4", groups=SPLIT_GROUPS)
        self.assert_equal(found["gauge/laplacian/modes/eigenvalues"], laplacian_modes(5)[0])
        self.assert_equal(found["meson/correlator"][0, 0], meson(5))
        self.assertEqual(len(found["solves/quark"]), 4 * 4 * 5)

    def test_a_complete_set_of_vectors(self) -> None:
        found = self.measure(SOURCE + MESON, "source.modes.vectors=48",
                             'measure.meson.quarks=["light", "light"]')
        self.assert_equal(found["meson/correlator"][0, 0], meson(48, 0.3))

    def test_stored_matrices_from_different_layouts_give_the_meson(self) -> None:
        uneven = [(3, "-modcolor 0"), (2, "-modcolor 1 -geom 2 1 1 1")]
        tau = self.measure(SOURCE + PERAMBULATOR, groups=uneven)["tau/perambulator"]
        found = self.measure(SOURCE + ELEMENTALS + VECTORS, "output.large_result_mib=0.01",
                             groups=[(3, "-modcolor 0"), (1, "-modcolor 1")])
        self.assertEqual(found["phi/momenta"].tolist(), MOMENTA)
        phi = np.roll(found["phi/elementals"], -3, axis=1)
        g5 = GAMMAS["5"]
        contracted = np.einsum("ab,ptij,tbjck,cd,plk,taidl->pt", g5 @ GAMMAS["t"] @ g5, phi, tau[0],
                               GAMMAS["y"] @ g5, phi[:, 0].conj(), tau[0].conj(), optimize=True)
        self.assert_equal(contracted, meson(5, 0.3))

        self.assertEqual(found["v/vectors"].shape, (5, TIMES, 2, 2, 4, 3))
        v = np.einsum("ab,ntxc->txacbn", np.eye(4), found["v/vectors"].reshape(5, TIMES, -1, 3))
        v = v.reshape(TIMES, SLICE, 4 * 5)
        self.assert_equal(v @ dagger(v), laplacian_modes(5)[1])
        solutions = (light()[:, on_slice(3)] @ v[3]).reshape(v.shape)
        self.assert_equal(tau.ravel(), np.roll(dagger(v) @ solutions, -3, axis=0).ravel())

    def test_degenerate_vectors_are_alike_on_every_layout(self) -> None:
        self.write_job((ROOT / "jobs/distillation.toml").read_text(encoding="utf-8"))
        self.assert_done(launch(["plan", "job.toml", "--group-size", "64", "--memory", "80",
                                 "--set", 'gauge={start="unit", lattice=[48, 48, 48, 96]}'],
                                ALONE, self.directory, 60))
        more_ranks_than_slices = [(8, "-modcolor 0"), SPLIT_GROUPS[1]]
        for name, groups in [("alone", ALONE), ("split", more_ranks_than_slices)]:
            self.assert_done(self.run_job(
                'gauge={start="unit", lattice=[4, 4, 4, 4]}', "source.modes.vectors=5",
                "source.modes.times=[1]", "quark.light.ls=2", "quark.light.mass=0.5",
                "solver.tolerance=1e-11", f"output.directory={name}", groups=groups))
        alone, split = (read_datasets(self.directory / name / "unit.h5")
                        for name in ["alone", "split"])
        self.assert_equal(alone["gauge/laplacian/modes/eigenvalues"], [[0, 0, 0, 2, 2]] * 4)
        for path in ["phi/elementals", "light/perambulator", "basis/vectors",
                     "mesons/correlator"]:
            self.assert_equal(split[path], alone[path], path)

    def test_more_times_and_momenta_keep_the_earlier_ones(self) -> None:
        before = self.measure(SOURCE + MESON + ELEMENTALS)
        again = self.run_job(f"output.directory={self.results}", "source.modes.times=[0, 3]",
                             f"measure.phi.momenta={[[0, 0, 1], *MOMENTA]}", groups=SINGLE_RANKS)
        self.assert_done(again)
        self.assertEqual(again.output.count(" from modes["), 2)
        after = read_datasets(self.results / "tiny.h5")
        for path in ["meson/correlator", "phi/elementals"]:
            np.testing.assert_array_equal(after[path][1:], before[path])

    def test_refusals(self) -> None:
        self.assert_refused(SOURCE + MESON + PERAMBULATOR, {
            "source.modes.vectors=49": "48",
            "measure.meson.sink=wall": "does not apply to distillation",
            'measure.meson.source=["modes", "point"]': "gives no propagators",
            'measure.ward={type = "ward", source = "modes", quark = "light"}': "no propagators",
            "measure.tau.source=point": 'of the type "distillation"',
            "quark.light={group = 7}": "distillation has to solve it"})

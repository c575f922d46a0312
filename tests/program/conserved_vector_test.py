"""The conserved vector current, and the 5D solution of which it is made."""
import shutil

import dense_lattice as dense
import numpy as np
from dense_lattice import EXTENTS, VOLUME
from harness import ALONE, ROOT, ProgramTest, launch, read_datasets
from tiny_lattice import LINKS, ORIGIN, SPLIT_GROUPS, TWIST, TinyLattice, source

VECTOR = 'measure.vector = {type = "conserved_vector", source = "point", quark = "light"}\n'


class Current(TinyLattice):
    def test_the_vector_ward_identity(self) -> None:
        matrices = ["1", "gx", "gt", "g5", "gygz", "gzg5"]
        momenta = [[0, 0, 0], [1, 0, 0], [-1, 1, 1]]
        found = self.measure(
            VECTOR, f"measure.vector.momenta={momenta}",
            f"measure.vector.currents={[[mu, name] for name in matrices for mu in 'xyzt']}",
            "quark.light.ls=6", "quark.light.b=1.7", "quark.light.c=0.4",
            "quark.light.boundary=[-1, 1, -1, 1]",
            'quark.light.links={type = "stout", rho = 0.1, steps = 1}',
            groups=[(1, "-modcolor 0"), (4, "-modcolor 1 -geom 2 1 1 2")])
        current = found["vector/correlator"].reshape(len(matrices), 4, len(momenta), -1)
        differences = 1 - np.exp(-2j * np.pi * np.divide(momenta, EXTENTS[:3]))
        divergence = (np.einsum("pi,gipt->gpt", differences, current[:, :3]) +
                      current[:, 3] - np.roll(current[:, 3], 1, axis=-1))
        # γ5 S(x0) is hermitian, so the divergence vanishes at the source too.
        self.assertLess(abs(divergence).max(), 1e-10)
        np.testing.assert_array_less(abs(divergence).max((1, 2)),
                                     1e-7 * abs(current).max((1, 2, 3)))

    def test_all_mode_averaging(self) -> None:
        found = self.measure(VECTOR, "measure.vector.ama={tolerance = 1e-3, exact = 1}")
        plain = self.measure(VECTOR)["vector/correlator"]
        self.assert_equal(found["vector/correlator"], plain)
        self.assertTrue(1e-9 < abs(found["vector/sloppy/correlator"] - plain).max() < 1e-2)

    def test_refusals(self) -> None:
        self.assert_refused(VECTOR, {
            'measure.vector.currents=[["gx", "gx"]]': "currents",
            'measure.vector.currents=[["x", "x"]]': "nor a product",
            "quark.light={mass = 0.3, m5 = 1.4, ls = 2, b = [1.5, 1.2], c = 0.5}": "constant",
            "quark.light={group = 7}": "5D solution"})


class Charm(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copyfile(ROOT / "jobs/charm.toml", self.directory / "job.toml")

    def test_the_example_is_planned_at_full_size(self) -> None:
        self.assert_planned_at_full_size(64)

    def test_z_v_of_a_free_and_light_quark_is_one(self) -> None:
        settings = ['gauge={start="unit", lattice=[2, 2, 2, 16]}', "quark.strange.ls=2",
                    "quark.charm.ls=4", "quark.charm.mass=0.01", "source.noise.times=[3]"]
        self.assert_done(self.run_job(*settings))
        found = read_datasets(self.results / "unit.h5")
        ratios = found["vector/correlator"][0, :, 0] / found["charmonium/correlator"][0, 2:, 0]
        # Far from the source, corrections are of the order of the mass.
        np.testing.assert_allclose(ratios[:, 6:11], 1, rtol=0.01)

        # The polarisation can be added to the stored results, and its keys changed.
        settings.append('measure.hvp={type = "vacuum_polarisation", conserved = "vector", '
                        'local = "charmonium", plateau = [6, 8]}')
        self.assert_done(self.run_job(*settings))
        self.assertAlmostEqual(read_datasets(self.results / "unit.h5")["hvp/z_v"], 1, delta=0.01)
        self.assert_done(self.run_job(*settings, "measure.hvp.z_v=0.5"))
        self.assert_close(read_datasets(self.results / "unit.h5")["hvp/g"][0],
                          0.5 * found["vector/correlator"].real.mean((0, 1, 2)) / 2**3, 1e-12)
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        self.assertIn("Z_V", (self.results / "report.html").read_text(encoding="utf-8"))


class UsersTask(TinyLattice):
    """The program is that of solution_task.cpp."""

    TABLE = 'measure.profile = {type = "profile", source = "point", quark = "light"}\n'

    def test_the_solution_reaches_another_group(self) -> None:
        found = self.measure(self.TABLE, groups=SPLIT_GROUPS)
        point = source(np.arange(VOLUME) == dense.site(ORIGIN))
        walls = np.vstack([dense.chirality(1) @ point, dense.chirality(-1) @ point])
        slices = np.split(np.linalg.solve(dense.domain_wall(LINKS, 0.3, 1.4, TWIST), walls), 2)
        for name, field in zip(["0", "1", "source"], [*slices, point]):
            norms = (abs(field)**2).reshape(dense.TIMES, -1).sum(1)
            self.assert_equal(found[f"profile/{name}"][0], norms, name)

    def test_a_quark_from_elsewhere_has_none(self) -> None:
        self.assert_refused(self.TABLE, {"quark.light={group = 7}": "5D solution of quark.light"})

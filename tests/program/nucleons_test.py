"""Two baryons, and what makes three-point functions cheap: coherent sinks, a mixed projector and
momentum smearing."""
import shutil
from typing import Any

import dense_lattice as dense
import numpy as np
from dense_lattice import EXTENTS, SITES, VOLUME, Array, dagger, gamma, slice_sums, wave
from harness import ALONE, ROOT, ProgramTest, launch, read_datasets
from measurements_test import meson, point
from tiny_lattice import (JOB, LINKS, ORIGIN, SINGLE_RANKS, SMEAR, SPLIT_GROUPS, TinyLattice,
                          by_site, light)

NUCLEON = 'baryon = "nucleon", quarks = ["light", "light"]'


class TwoNucleons(TinyLattice):
    def test_a_free_field_looks_the_same_from_every_source(self) -> None:
        """Three antiperiodic and three periodic quarks change sign at the boundary."""
        self.write_job(JOB + """
            quark.periodic = {mass = 0.4, m5 = 1.4, ls = 2, boundary = [1, 1, 1, 1]}
            source.two = {type = "point", positions = [[0, 0, 0, 0], [1, 0, 1, 3]]}
            [measure.pair]
            type = "two_nucleon"
            source = "two"
            quarks = ["light", "periodic"]
            momenta = [[0, 0, 0], [1, 0, 0]]
            sink_smear = {width = 1.2, steps = 3}
            """)
        self.assert_done(self.run_job(f'gauge={{start="unit", lattice={list(EXTENTS)}}}'))
        found = read_datasets(self.results / "unit.h5")
        for name in ["pair/singlet", "pair/triplet"]:
            np.testing.assert_allclose(found[name][1], found[name][0], rtol=1e-7)

    def test_averaging_and_resuming(self) -> None:
        pair = 'type = "two_nucleon", source = "many", quarks = ["light", "strange"]'
        tables = f"""
            source.many = {{type = "point", positions = {{random = 1, seed = 1}}}}
            measure.plain = {{{pair}}}
            measure.averaged = {{{pair}, ama = {{tolerance = 1e-2, exact = 1}}}}
            """
        first = self.measure(tables, groups=SINGLE_RANKS)
        outcome = self.run_job(f"output.directory={self.results}", "source.many.positions.random=2")
        self.assert_done(outcome)
        self.assertNotIn("many[0]", outcome.output)
        grown = read_datasets(self.results / "tiny.h5")
        for name in ["singlet", "triplet"]:
            self.assert_equal(first[f"averaged/{name}"], first[f"plain/{name}"])
            self.assertEqual(grown[f"plain/{name}"].shape, (2, 1, 4))
            np.testing.assert_array_equal(grown[f"plain/{name}"][:1], first[f"plain/{name}"])


class OtherPairs(TinyLattice):
    @staticmethod
    def table(name: str, first: str, second: str, quarks: list[str]) -> str:
        return (f'measure.{name} = {{type = "two_baryon", source = "point", quarks = {quarks}, '
                f'baryons = ["{first}", "{second}"]}}\n')

    def test_equal_quarks_have_the_symmetry_of_three_flavours(self) -> None:
        """The singlets of two nucleons and of Σ⁻ Ξ⁻ are pure 27-plets. That of Λ p is 9/10 of one
        and that of Σ⁰ p 7/10, and the rest of both is one octet."""
        equal = ["light"] * 3
        found = self.measure(
            'measure.pair = {type = "two_nucleon", source = "point", quarks = ["light", "light"]}\n'
            + self.table("neutrons", "neutron", "neutron", equal[:2])
            + self.table("negative", "sigma-", "xi-", equal)
            + self.table("lambda", "lambda", "proton", equal)
            + self.table("sigma", "sigma0", "proton", equal))
        singlet = found["pair/singlet"]
        self.assert_equal(found["neutrons/singlet"], 2 * singlet)
        self.assertFalse(found["neutrons/triplet"].any())
        self.assert_equal(found["negative/singlet"], singlet)
        self.assert_equal(3 * found["lambda/singlet"] - found["sigma/singlet"], 2 * singlet)

    def test_the_strange_quark_can_stand_in_for_d(self) -> None:
        found = self.measure(
            'measure.pair = {type = "two_nucleon", source = "point", quarks = ["light", "other"]}\n'
            + self.table("hyperons", "sigma+", "xi0", ["light", "strange", "other"]),
            "quark.other={mass = 0.4, m5 = 1.4, ls = 2, boundary = [1, 1, 1, 1]}")
        for name in ["singlet", "triplet"]:
            self.assert_equal(found[f"hyperons/{name}"], found[f"pair/{name}"])

    def test_refusals(self) -> None:
        self.assert_refused(self.table("pair", "proton", "xi0", ["light", "light", "strange"]), {
            'measure.pair.quarks=["light", "strange"]': "each of [u, d, s]",
            'measure.pair.baryons=["proton", "proton"]': "each of [u, d] with",
            'measure.pair.baryons=["proton", "omega"]': "neutron"})


class CoherentSinks(TinyLattice):
    TABLES = f"""
        source.four = {{type = "point", smear = {SMEAR}, positions = [
            [1, 0, 1, 3], [2, 1, 0, 1], [0, 0, 0, 0], [3, 1, 1, 2]]}}
        """ + "".join(f"""
        source.{name} = {{type = "sequential", source = "four", {NUCLEON}, flavour = "u", \
            separation = 1, momentum = [1, 0, 0], sink_smear = {SMEAR}, coherent = {count}}}
        measure.{name} = {{type = "three_point", source = "{name}", quark = "light"}}
        """ for name, count in [("apart", 1), ("joined", 2)])

    def test_the_mean_over_gauge_copies_is_that_of_separate_sinks(self) -> None:
        """A rotation by the centre of SU(3) at one origin turns the phase of what the other
        entry's sink adds, so three such copies cancel it."""
        for turn in (1, 2):
            rotation = np.tile(np.eye(3, dtype=complex), (VOLUME, 1, 1))
            rotation[dense.site([[1, 0, 1, 3], [0, 0, 0, 0]])] *= np.exp(2j * np.pi * turn / 3)
            dense.write_nersc(self.directory / f"ensemble/tiny{turn}",
                              dense.rotated(LINKS, rotation))
        found = self.measure(self.TABLES, groups=[(1, "-modcolor 0"), (1, "-modcolor 1"),
                                                  (2, "-modcolor 2 -geom 1 1 1 2")])
        copies = [found, *(read_datasets(self.results / f"tiny{turn}.h5") for turn in (1, 2))]
        joined, apart = found["joined/correlator"], found["apart/correlator"]
        self.assert_equal(sum(copy["joined/correlator"] for copy in copies) / 3, apart)
        self.assertGreater(np.abs(joined - apart).max(), 1e-3 * np.abs(apart).max())
        np.testing.assert_array_equal(found["joined/positions"], found["apart/positions"])
        self.assertEqual(list(found["solves/source"]).count("joined"), 2 * 12)

    def test_they_grow_by_whole_sets_and_can_be_averaged(self) -> None:
        ama = "measure.joined.ama={tolerance = 1e-2, exact = 2}"
        whole = self.measure(self.TABLES)
        self.measure(self.TABLES, ama, "source.four.positions=[[1, 0, 1, 3], [2, 1, 0, 1]]")
        self.assert_done(self.run_job(f"output.directory={self.results}", ama, groups=SINGLE_RANKS))
        grown = read_datasets(self.results / "tiny.h5")
        self.assert_equal(grown["joined/exact/correlator"], whole["joined/correlator"][:2])
        self.assert_close(grown["joined/sloppy/correlator"].ravel(),
                          whole["joined/correlator"].ravel(), 0.1)

    def test_slips_are_named(self) -> None:
        self.write_job(JOB + self.TABLES)
        for setting, status, words in [
                ("source.joined.coherent=3", 2, "does not divide the 4 entries"),
                ("source.four.positions=[[0, 0, 0, 1], [0, 0, 0, 1]]", 2, "the same point"),
                ("source.joined.coherent=4", 0, "no further apart in time than the separation")]:
            outcome = launch(["plan", "job.toml", "--set", setting], ALONE, self.directory, 60)
            self.assertEqual(outcome.status, status, outcome.errors)
            self.assertIn(words, outcome.errors)


class MixedProjector(TinyLattice):
    def test_it_is_the_sum_of_its_parts(self) -> None:
        keys = {"plain": "", "z": ', polarisation = "z"', "up": ', polarisation = "1+z"',
                "x": ', polarisation = "x"', "down": ', polarisation = "1-x"'}
        found = self.measure("".join(f"""
            measure.two_{name} = {{type = "baryon", source = "point", {NUCLEON}{key}}}
            source.{name} = {{type = "sequential", source = "point", {NUCLEON}{key}, \
                flavour = "d", separation = 2}}
            measure.three_{name} = {{type = "three_point", source = "{name}", quark = "light"}}
            """ for name, key in keys.items()))
        for points in ["two", "three"]:
            c = {name: found[f"{points}_{name}/correlator"] for name in keys}
            self.assert_equal(c["up"], c["plain"] + c["z"])
            self.assert_equal(c["down"], c["plain"] - c["x"])


class MomentumSmearing(TinyLattice):
    K = np.array([0.4, 0, -0.3])

    def table(self, sign: int) -> str:
        return f"{{width = 1.2, steps = 3, momentum = {(sign * self.K).tolist()}}}"

    def matrix(self, sign: int) -> Array:
        phases = np.exp(-2j * np.pi * np.append(sign * self.K, 0) / EXTENTS)
        return dense.gaussian(LINKS * phases[:, None, None], 1.2, 3)

    def tables(self) -> str:
        pion = ('source = ["quark", "antiquark"], quarks = ["light", "light"], '
                f"sink_smear = [{self.table(1)}, {self.table(-1)}]")
        return f"""
            source.quark = {{type = "point", positions = "point", smear = {self.table(1)}}}
            source.antiquark = {{type = "point", positions = "point", smear = {self.table(-1)}}}
            source.open = {{type = "sequential", {pion}, separation = 2, momentum = [1, 0, 0]}}
            measure.two = {{type = "meson", {pion}, momenta = [[1, 0, 0], [-1, 0, 0]]}}
            measure.three = {{type = "three_point", source = "open", quark = "light"}}
            """

    def test_a_pion_matches_dense_matrices(self) -> None:
        found = self.measure(self.tables(), groups=SPLIT_GROUPS)
        ahead, back = self.matrix(1), self.matrix(-1)
        forward = light() @ (ahead @ point())
        spectator = by_site(back @ (light() @ (back @ point())))
        density = meson(by_site(ahead @ forward), spectator, "g5", "g5")
        self.assert_equal(found["two/correlator"][0, 0], [
            slice_sums(wave(p, ORIGIN).conj() * density, 3) for p in found["two/momenta"]])

        at_sink = (SITES[:, 3] == 1) * wave([1, 0, 0], ORIGIN).conj()
        backward = np.hstack(at_sink[:, None, None] * dagger(spectator)) @ ahead @ light()
        self.assert_equal(found["three/correlator"][0, :, 0], [
            slice_sums(np.einsum("iyj,yji->y", backward.reshape(12, VOLUME, 12),
                                 gamma(name) @ by_site(forward)), 3)
            for name in found["three/insertions"]])

    def test_it_favours_hadrons_that_move_along_it(self) -> None:
        along, against = self.measure(self.tables())["two/correlator"][0, 0, :, 1].real
        self.assertGreater(along, 2 * against)


class Examples(ProgramTest):
    def run_example(self, name: str, *settings: str) -> dict[str, Any]:
        shutil.copyfile(ROOT / f"jobs/{name}.toml", self.directory / "job.toml")
        full_size = ["--set", 'gauge={start="unit", lattice=[48, 48, 48, 96]}']
        plan = launch(["plan", "job.toml", *full_size, "--group-size", "32", "--memory", "80"],
                      ALONE, self.directory, 60)
        self.assert_done(plan)
        self.assertNotIn("warning", plan.errors)
        self.assert_done(self.run_job("quark.light.ls=2", "solver.tolerance=1e-6", *settings))
        return read_datasets(next(self.results.glob("*.h5")))

    def test_two_nucleons(self) -> None:
        found = self.run_example("two_nucleons", "gauge.files=ensemble/lat.10",
                                 "source.shell.positions.random=1", "smearing.shell.width=1")
        self.assertEqual(found["pair/singlet"].shape, (1, 33, 8))
        self.assertTrue((found["pair/triplet"][0, 0, :2].real > 0).all())
        self.assert_done(launch(["report", "results"], ALONE, self.directory, 60))
        self.assertIn("two nucleons", (self.results / "report.html").read_text(encoding="utf-8"))

    def test_the_axial_charge_of_free_quarks_at_rest_is_five_thirds(self) -> None:
        found = self.run_example(
            "axial_charge", 'gauge={start="unit", lattice=[2, 2, 2, 96]}', "quark.light.mass=0.1",
            "quark.light.m5=1", "source.shell.positions.grid=[1, 1, 1, 2]",
            "source.sink.coherent=1", "source.sink.separation=[10]")
        isovector = found["current_u_10/correlator"] - found["current_d_10/correlator"]
        vector, axial = isovector[0, :2, 0, 5]
        self.assertAlmostEqual(axial / vector, 5j / 3, delta=1e-3)
        self.assertGreater((vector / found["nucleon/correlator"][0, 0, 10]).real, 0)

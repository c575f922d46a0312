"""Noise and all-mode averaging, against exact traces and plain measurements."""
import dense_lattice as dense
import numpy as np
from dense_lattice import SITES, VOLUME, Array, dagger, gamma, slice_sums, wave
from harness import read_datasets
from tiny_lattice import LINKS, ORIGIN, SINGLE_RANKS, SMEAR, TinyLattice, by_site, light, source


def noise(seed: int, name: str, index: int) -> Array:
    """NumPy's own Philox. Every release must draw these very numbers."""
    label = 0xcbf29ce484222325
    for letter in f"noise/{name}/tiny".encode():
        label = (label ^ letter) * 0x100000001b3 % 2**64
    generator = np.random.Philox(counter=((index << 64) - 1) % 2**256, key=seed + (label << 64))
    bits = (generator.random_raw(4 * VOLUME)[::4] % 4).astype(int)
    return ((-1)**(bits % 2) + 1j * (-1)**(bits // 2)) / np.sqrt(2)


class Noise(TinyLattice):
    MASS = 10.0  # a short range keeps the variance low

    def assert_unbiased(self, samples: Array, exact: Array, resolved: float) -> None:
        """The errors must be small beside the largest value, and explain the deviations."""
        error = samples.std(0, ddof=1) / np.sqrt(len(samples))
        self.assertLess(error.max(), resolved * np.abs(exact).max())
        pulls = np.abs(samples.mean(0) - exact) / (error + 1e-6 * np.abs(exact).max())
        self.assertLess(pulls.max(), 4)
        self.assertLess(np.mean(pulls**2), 2)

    def test_loops_agree_with_exact_traces(self) -> None:
        found = self.measure("""
            source.noise = {type = "z2_volume", hits = 32, time_dilution = 2, seed = 7}
            measure.site = {type = "loop", source = "point", quark = "light"}
            measure.loop = {type = "loop", source = "noise", quark = "light"}
            """, "measure.loop.momenta=[[0, 0, 0], [1, 0, 0]]", f"quark.light.mass={self.MASS}")
        diagonal = np.einsum("xixj->xij", light(self.MASS).reshape(VOLUME, 12, VOLUME, 12))
        traces = [np.einsum("xii->x", gamma(name) @ diagonal) for name in found["loop/insertions"]]
        self.assert_equal(found["site/correlator"][0, :, 0, 0],
                          [t[dense.site(ORIGIN)] for t in traces])
        rows = found["loop/correlator"]
        eta = noise(7, "noise", 5) * (SITES[:, 3] % 2 == 1)
        solution = by_site(light(self.MASS) @ source(eta))
        self.assert_equal(rows[5, :, 0], [
            slice_sums(np.einsum("xii->x", gamma(name) @ solution) * eta.conj(), 0)
            for name in found["loop/insertions"]])
        self.assert_unbiased(rows[0::2] + rows[1::2], np.array(
            [[slice_sums(wave(p, [0] * 4).conj() * t, 0) for p in found["loop/momenta"]]
             for t in traces]), 0.02)

    def test_walls_give_the_pion_from_all_points_and_two_pions_from_all_pairs(self) -> None:
        found = self.measure(f"""
            source.noise = {{type = "z2_wall", times = {[2] * 16}, seed = 7}}
            measure.pion = {{type = "meson", source = "noise", quarks = ["light", "light"]}}
            measure.pipi = {{type = "two_pion", source = "noise", quark = "light"}}
            """, f"quark.light.mass={self.MASS}", groups=SINGLE_RANKS)
        from_wall = light(self.MASS).reshape(VOLUME, 12, VOLUME, 12)[:, :, SITES[:, 3] == 2]
        pions = found["pion/correlator"][:, 0, 0]
        self.assert_unbiased(pions, slice_sums((np.abs(from_wall)**2).sum((1, 2, 3)), 2), 0.05)

        pairs = found["pipi/pairs"]
        self.assertEqual(pairs.tolist(), [[i, j] for j in range(16) for i in range(j)])
        self.assert_equal(found["pipi/direct"][:, 0], pions[pairs].prod(1))
        self.assert_equal(found["pipi/correlator"], found["pipi/direct"] - found["pipi/crossed"])
        by_slice = from_wall.reshape(dense.TIMES, -1, 12 * VOLUME // dense.TIMES)
        crossed = np.roll((np.abs(dagger(by_slice) @ by_slice)**2).sum((1, 2)), -2)
        self.assert_unbiased(found["pipi/crossed"][:, 0], crossed, 0.2)
        first, second = (by_slice @ source(noise(7, "noise", i)[SITES[:, 3] == 2])
                         for i in pairs[-1].tolist())
        self.assert_equal(found["pipi/crossed"][-1, 0],
                          np.roll((np.abs(dagger(first) @ second)**2).sum((1, 2)), -2))

    def test_random_sources_depend_on_neither_the_layout_nor_their_number(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny2", LINKS)
        tables = """
            source.spots = {type = "point", positions = {random = 2, seed = 1}}
            source.grid = {type = "point", positions = {grid = [2, 1, 1, 1], seed = 1}}
            source.noise = {type = "z2_wall", times = {random = 2, seed = 1}, seed = 3}
            source.volume = {type = "z2_volume", hits = 1, seed = 3}
            """
        for name in ["spots", "grid", "noise", "volume"]:
            tables += f'measure.{name} = {{type = "ward", source = "{name}", quark = "light"}}\n'
        few = self.measure(tables, groups=[(2, "-geom 2 1 1 1")])
        copy = read_datasets(self.results / "tiny2.h5")
        more = self.measure(tables, "source.spots.positions.random=5", "source.volume.hits=2",
                            "source.noise.times.random=4", "gauge.files=ensemble/tiny")
        for name in ["spots", "grid", "noise", "volume"]:
            rows = few[f"{name}/pp"]
            self.assert_equal(more[f"{name}/pp"][:len(rows)], rows, name)
            self.assertGreater(np.abs(copy[f"{name}/pp"] / rows - 1).max(), 1e-3, name)
        self.assertEqual(sorted(more["noise/positions"][:, 3]), [0, 1, 2, 3])
        self.assertEqual((np.diff(few["grid/positions"], axis=0) % 4).tolist(), [[2, 0, 0, 0]])


class Averaging(TinyLattice):
    def test_the_estimate_is_the_sloppy_mean_plus_the_bias(self) -> None:
        lines = 'source = "grid", quarks = ["light", "light"]'
        current = 'quark = "light", insertions = ["gt"]'
        tables = f"""
            source.grid = {{type = "point", positions = {{grid = [2, 1, 1, 2]}}}}
            source.open = {{type = "sequential", {lines}, separation = 2}}
            measure.pion = {{type = "meson", {lines}}}
            measure.proton = {{type = "baryon", baryon = "nucleon", {lines}}}
            measure.mres = {{type = "ward", source = "grid", quark = "light"}}
            measure.charge = {{type = "three_point", source = "open", {current}}}
            source.noise = {{type = "z2_volume", hits = 2, time_dilution = 2, seed = 1}}
            measure.loop = {{type = "loop", source = "noise", {current}}}
            """
        datasets = {"pion": "correlator", "proton": "negative_parity", "mres": "pj5q",
                    "charge": "correlator", "loop": "correlator"}
        exact = self.measure(tables)
        sloppy = self.measure(tables, "solver.tolerance=1e-2")
        found = self.measure(tables, *(f"measure.{name}.ama={{tolerance = 1e-2, exact = 2}}"
                                       for name in datasets), groups=SINGLE_RANKS)
        for name, leaf in datasets.items():
            tight, loose = exact[f"{name}/{leaf}"], sloppy[f"{name}/{leaf}"]
            filled = tight != 0
            self.assertGreater(np.abs(loose[filled] / tight[filled] - 1).max(), 1e-5, name)
            self.assert_equal(found[f"{name}/exact/{leaf}"], tight[:2], name)
            self.assert_equal(found[f"{name}/sloppy/{leaf}"], loose, name)
            self.assert_equal(found[f"{name}/{leaf}"], loose + (tight - loose)[:2].mean(0), name)
            np.testing.assert_array_equal(found[f"{name}/positions"], exact[f"{name}/positions"])
        # Forward, sequential and noise solves: four sloppy and two exact of each.
        self.assertEqual(len(found["solves/index"]), 12 * 3 * (4 + 2))


class Resuming(TinyLattice):
    def test_more_sources_add_only_their_own_solves(self) -> None:
        lines = 'quarks = ["light", "light"]'
        tables = f"""
            source.spots = {{type = "point", positions = {{random = 2, seed = 1}}, smear = {SMEAR}}}
            source.open = {{type = "sequential", source = "spots", {lines}, separation = 2}}
            source.wall = {{type = "wall", times = [0], gauge_fix = "coulomb"}}
            source.noise = {{type = "z2_wall", times = [1, 1], seed = 1}}
            measure.wall = {{type = "baryon", baryon = "xi", source = "wall", {lines}}}
            measure.pipi = {{type = "two_pion", source = "noise", quark = "light"}}
            [measure.charge]
            type = "three_point"
            source = "open"
            quark = "light"
            ama = {{tolerance = 1e-3, exact = 1}}
            """
        more = ["source.spots.positions.random=3", "source.wall.times=[2, 0]",
                "source.noise.times=[1, 1, 1]", "measure.charge.ama.exact=2"]
        wanted = self.measure(tables, *more)
        self.measure(tables)
        outcome = self.run_job(f"output.directory={self.results}", *more, groups=SINGLE_RANKS)
        self.assert_done(outcome)
        # A sloppy and an exact position with two solves each, a wall, and all noise for the pairs.
        self.assertEqual(outcome.output.count("iterations"), 4 + 1 + 3)
        found = read_datasets(self.results / "tiny.h5")
        self.assertEqual(found.keys(), wanted.keys())
        for name in ["wall/correlator", "pipi/correlator", "pipi/pairs", "charge/correlator"]:
            self.assert_equal(found[name], wanted[name], name)

        plain = self.run_job(f"output.directory={self.results}", *more,
                             'measure.charge={type="three_point", source="open", quark="light"}')
        self.assertEqual(plain.status, 2)
        self.assertIn("holds 'charge/exact' with other parameters", plain.errors)

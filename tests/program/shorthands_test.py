"""Short ways to write a job. Each must give what the long way does, and resume from it."""
import itertools

import dense_lattice as dense
import numpy as np
from harness import read_datasets
from tiny_lattice import JOB, LINKS, SINGLE_RANKS, TinyLattice

STOUT = '{type = "stout", rho = 0.1, steps = 1, spatial = true}'
SHELL = f"{{width = 1, steps = 2, links = {STOUT}}}"
SINK = 'type = "sequential", source = "point", baryon = "sigma", quarks = ["light", "strange"]'
LISTS = f"""\
smearing.stout = {STOUT}
smearing.shell = {{width = 1, steps = 2, links = "stout"}}
source.sink = {{{SINK}, flavour = ["u", "s"], separation = [1, 2], sink_smear = "shell"}}
measure.current = {{type = "three_point", source = "sink", momenta = {{up_to = 1}}}}
"""
MOMENTA = [[0, 0, 0], [-1, 0, 0], [0, -1, 0], [0, 0, -1], [0, 0, 1], [0, 1, 0], [1, 0, 0]]
PION = 'measure.pion = {type = "meson", source = "point", quarks = ["light", "light"]}\n'


class Shorthands(TinyLattice):
    def solves_to_go_on(self, tables: str, *settings: str) -> int:
        self.write_job(JOB + tables)
        outcome = self.run_job(f"output.directory={self.results}", *settings)
        self.assert_done(outcome)
        return outcome.output.count(" iterations, residual ")

    def test_lists_and_names_equal_the_tables_that_they_stand_for(self) -> None:
        in_full = "".join(
            f'source.sink_{flavour}_{t} = {{{SINK}, flavour = "{flavour}", separation = {t}, '
            f"sink_smear = {SHELL}}}\n"
            f'measure.current_{flavour}_{t} = {{type = "three_point", quark = "{quark}", '
            f'source = "sink_{flavour}_{t}", momenta = {MOMENTA}}}\n'
            for flavour, quark in [("u", "light"), ("s", "strange")] for t in [1, 2])
        short = self.measure(LISTS, groups=SINGLE_RANKS)
        wanted = self.measure(in_full)
        self.assertEqual(short.keys(), wanted.keys())
        for name in ["current_u_1", "current_u_2", "current_s_1", "current_s_2"]:
            self.assert_equal(short[name + "/correlator"], wanted[name + "/correlator"], name)
        self.assertEqual(self.solves_to_go_on(LISTS), 0)
        # Two forward propagators again, and one sequential for each flavour.
        self.assertEqual(self.solves_to_go_on(LISTS, "source.sink.separation=[3, 1, 2]"), 4)
        self.assertEqual(read_datasets(self.results / "tiny.h5")["current_s_3/separation"], 3)

    def test_momenta_polarisations_and_named_links(self) -> None:
        found = self.measure(
            LISTS + PION, "source.sink.flavour=u", "source.sink.separation=1",
            "source.sink.momentum=[[0, 0, 0], [1, 0, -1]]", 'source.sink.polarisation=["1+z"]',
            'source.sink.sink_smear=["shell", {width = 0.5, steps = 2, links = "stout"}]',
            "quark.strange.links=stout", "measure.pion.momenta={up_to = 4}")
        self.assertEqual(found["current_1+z_p1,0,-1/sink_momentum"].tolist(), [1, 0, -1])
        wanted = [n for n in itertools.product(range(-2, 3), repeat=3) if np.dot(n, n) <= 4]
        self.assertEqual(list(map(tuple, found["pion/momenta"])),
                         sorted(wanted, key=lambda n: np.dot(n, n)))

    def test_refusals(self) -> None:
        self.assert_refused(LISTS, {
            "source.sink.sink_smear=shel": "did you mean 'shell'",
            "smearing.shell.width=-1": "smearing.shell.width must be greater than 0",
            "smearing.shell.links=shell": "smearing.shell",
            "smearing.width=4": "such as [smearing.first]",
            "source.sink.separation=[1, 9]": "separation[1] must be from 0 to 3",
            "source.sink.separation=[1, 1]": "source.sink_u_1 is there twice",
            "source.sink.separation=[]": "must not be empty",
            'source.sink.flavour=["u", "d"]': "names 'd'",
            "source.sink.gammas=1": "has no effect",
            "measure.current.momenta={up_to = -1}": "up_to must be from 0",
            "measure.current.momenta={upto = 1}": "did you mean 'up_to'"})

    def use_files(self, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            (self.directory / name).write_bytes(content)

    def positions_on(self, name: str, measurement: str = "pion") -> list[list[int]]:
        return read_datasets(self.results / f"{name}.h5")[measurement + "/positions"].tolist()

    def test_positions_from_files_as_they_are_saved(self) -> None:
        (self.directory / "ensemble/tiny").rename(self.directory / "ensemble/tiny.0020")
        dense.write_nersc(self.directory / "ensemble/tiny.100", LINKS)
        first, second = [[1, 0, 1, 3], [0, 1, 0, 2]], [[0, 0, 0, 1], [1, 1, 1, 0]]
        self.use_files({
            "tiny.0020.txt": b"\xef\xbb\xbf# x y z t\r\n1 0 1 3\r\n\r\n0,\t1, 0, 2  # late\r\n",
            "tiny.100.txt": b"(0, 0, 0, 1)\r[1, 1, 1, 0],",
            "all.csv": b'"cfg";"T";"X";"Y";"Z"\n"tiny.0020";3;1;0;1\n100;1;0;0;0\n7;0;0;0;0\n'
                       b'"tiny.0020";2;0;1;0\n100;0;1;1;1\n'})
        np.savetxt(self.directory / "numpy.txt",
                   [[20, *x] for x in first] + [[100, *x] for x in second] + [[100, 0, 0, 0, 0]])
        self.results = self.directory / "results"
        self.assertEqual(
            self.solves_to_go_on(PION, 'source.point.positions={file = "numpy.txt", count = 1}'), 2)
        for file, solves in [("{configuration}.txt", 2), ("all.csv", 0)]:
            self.assertEqual(
                self.solves_to_go_on(PION, f'source.point.positions={{file = "{file}"}}'), solves)
            self.assertEqual([self.positions_on("tiny.0020"), self.positions_on("tiny.100")],
                             [first, second])
        found = read_datasets(self.results / "tiny.100.h5")["pion/correlator"]

        self.use_files({"tiny.100.txt": b"1 1 1 0\n0 0 0 1\n"})
        changed = self.run_job('source.point.positions={file = "{configuration}.txt"}')
        self.assertEqual(changed.status, 2)
        self.assertIn("and this job gives it the position", changed.errors)

        self.results = self.directory / "listed"
        self.solves_to_go_on(PION, f"source.point.positions={second}",
                             "gauge.files=ensemble/tiny.100")
        self.assert_equal(read_datasets(self.results / "tiny.100.h5")["pion/correlator"], found)

    def test_times_from_a_file(self) -> None:
        self.use_files({"times.txt": b"t\n3\n1\n"})
        self.measure(PION,
                     'source.point={type = "z2_wall", seed = 1, times = {file = "times.txt"}}')
        self.assertEqual(self.positions_on("tiny"), [[0, 0, 0, 3], [0, 0, 0, 1]])

    def test_bad_files_are_refused(self) -> None:
        dense.write_nersc(self.directory / "ensemble/tiny2", LINKS)
        dense.write_nersc(self.directory / "ensemble/tiny_b2", LINKS)
        both = b"tiny2 0 0 0 0\ntiny_b2 0 0 0 0\n"
        cases = {b"0 0 0 0\r\n0 0 0 4\r\n": "line 2: t is '4', but must be an integer from 0 to 3",
                 b"0 0.5 0 0": "y is '0.5'",
                 b"0 0 0": "it has 3 columns",
                 b"0 0 0 0\ntiny 0 0 0 0": "those before it have 4",
                 b"# nothing": "no line for tiny",
                 b"tiny 0 0 0 0\n2 0 0 0 0": "no line for tiny_b2",
                 both + b"tiny 0 0 0 0\ntiny 0 0 0 1": "add count = 1",
                 "0 0 0 0".encode("utf-16"): "UTF-16"}
        self.use_files({f"{n}.txt": content for n, content in enumerate(cases)})
        self.assert_refused(PION, {
            **{f'source.point.positions={{file = "{n}.txt"}}': words
               for n, words in enumerate(cases.values())},
            'source.point.positions={file = "6.txt", count = 2}': "has only 1",
            'source.point.positions={file = "{configuration}.in"}': "'tiny.in': No such file"})

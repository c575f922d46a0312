"""inspect, convert, jobs on each format, and stored propagators."""
import json
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import plain_formats as plain
from harness import (ALONE, LARGE_GAUGE, PROGRAM, QUICK_JOB, ROOT, SMALL_GAUGE, THREE_GROUPS,
                     Launch, Outcome, ProgramTest, launch, read_datasets)

GRID_PROPAGATOR = ROOT / "tests/data/gauge/4x4x4x8.shamir-light-propagator.scidac"
PUBLIC = ROOT.parent / "shared/data/public"
needs_public_files = unittest.skipUnless(PUBLIC.is_dir(), f"{PUBLIC} is absent")

PION_JOB = """\
gauge.files = ["ensemble/*"]
quark.light = { mass = 0.5, m5 = 1.8, ls = 2 }
source.point = { type = "point", positions = [[1, 2, 3, 0]] }
measure.pion = { type = "meson", source = "point", quarks = ["light", "light"] }
output.directory = "results"
"""
STORED_PION_JOB = PION_JOB.replace("mass = 0.5, m5 = 1.8, ls = 2", 'file = "propagator"')


class FilesTest(ProgramTest):
    def modqcd(self, *arguments: str | Path, groups: Launch = ALONE) -> Outcome:
        return launch([str(word) for word in arguments], groups, self.directory, limit=600)

    def inspect(self, *arguments: str | Path, groups: Launch = ALONE) -> Any:
        outcome = self.modqcd("inspect", *arguments, "--json", groups=groups)
        self.assert_done(outcome)
        return json.loads(outcome.output)

    def assert_refusal(self, outcome: Outcome, cause: str) -> None:
        self.assertEqual(outcome.status, 2, outcome.output + outcome.errors)
        self.assertEqual(outcome.errors.count("modqcd: error:"), 1, outcome.errors)
        self.assertIn(cause, outcome.errors)


class Commands(FilesTest):
    def test_inspect(self) -> None:
        facts = self.inspect(LARGE_GAUGE, groups=[(3, "-geom 1 3 1 1")])
        self.assertEqual([facts[key] for key in ("format", "lattice", "precision", "checksum")],
                         ["nersc", [6, 4, 8, 12], 64, "ok"])
        self.assertAlmostEqual(facts["plaquette"], 0.5978429883, delta=1e-10)
        self.assertAlmostEqual(facts["link_trace"], 0.002348050811, delta=1e-12)
        self.assertRegex(self.modqcd("inspect", SMALL_GAUGE).output, "lattice +4x4x4x8\n")

    def test_numpy_reads_what_convert_writes(self) -> None:
        links = np.frombuffer(LARGE_GAUGE.read_bytes().split(b"END_HEADER\n")[1], ">c16")
        links = links.reshape(12, 8, 4, 6, 4, 3, 3)
        for words, read, wanted in [
                ("out --rows 2 --byte-order little", plain.read_nersc, links[..., :2, :]),
                ("out.ildg --precision 32", plain.read_lime, links.astype("c8")),
                ("out.ildg --format scidac", plain.read_lime, links),
                ("out.milc", plain.read_milc, links.astype("c8")),
                ("out.oqcd", plain.read_openqcd, links),
                ("out.h5", plain.read_hdf5, links)]:
            with self.subTest(words):
                self.assert_done(self.modqcd("convert", LARGE_GAUGE, *words.split(),
                                             groups=[(2, "")]))
                np.testing.assert_array_equal(read(self.directory / words.split()[0]), wanted)

    def test_little_endian_floats_are_labelled_as_grid_expects(self) -> None:
        self.assert_done(self.modqcd("convert", SMALL_GAUGE, "out", "--precision", "32",
                                     "--byte-order", "little"))
        self.assertIn(b"FLOATING_POINT = IEEE32\n", (self.directory / "out").read_bytes())
        self.assertEqual(self.inspect("out")["byte_order"], "little")

    def test_refusals_write_nothing(self) -> None:
        for words, cause in [("out --format milc --precision 64", "has no 64-bit precision"),
                             ("out --format lime", "--format"),
                             ("out --lattice 4 4 4 4", "--lattice says 4x4x4x4"),
                             ("absent/out", "absent: No such file"),
                             ("ensemble/../ensemble/lat.10", "it is the input file")]:
            with self.subTest(words):
                outcome = self.modqcd("convert", "ensemble/lat.10", *words.split())
                self.assert_refusal(outcome, cause)
        self.assertEqual({path.name for path in self.directory.iterdir()}, {"ensemble", "job.toml"})

    def test_a_compressed_hdf5_propagator(self) -> None:
        self.assert_done(self.modqcd("convert", GRID_PROPAGATOR, "plain.h5", "--propagator"))
        with h5py.File(self.directory / "plain.h5") as source:
            wanted = plain.read_hdf5(self.directory / "plain.h5")
            with h5py.File(self.directory / "packed.h5", "w") as packed:
                dataset = packed.create_dataset("a/b", (8, 4, 4, 4), source["propagator"].dtype,
                                                chunks=(3, 2, 4, 3), compression="gzip")
                dataset.id.write(h5py.h5s.ALL, h5py.h5s.ALL, wanted, dataset.id.get_type())
        outcome = self.modqcd("convert", "packed.h5", "out.lime", "--propagator", groups=[(3, "")])
        self.assert_done(outcome)
        self.assertEqual(outcome.errors.count("packed.h5 has no checksum"), 1)
        np.testing.assert_array_equal(plain.read_lime(self.directory / "out.lime"), wanted)

    def test_hdf5_links_are_not_followed(self) -> None:
        other = ROOT / "tests/data/formats/propagator-version-1.h5"
        own = shutil.copyfile(other, self.directory / "own.h5")
        with h5py.File(own, "r+") as file:
            file["alias"] = h5py.SoftLink("/propagator")
            file["broken"] = h5py.SoftLink("/absent")
            file["other"] = h5py.ExternalLink(str(other), "/propagator")
        self.assertEqual(self.inspect(own, "--propagator")["checksum"], "ok")

    def test_lost_output_is_a_failure(self) -> None:
        for words in [["inspect", str(SMALL_GAUGE)], ["--version"]]:
            with self.subTest(words[0]), open("/dev/full", "wb") as full:
                done = subprocess.run([PROGRAM, *words], stdout=full, stderr=subprocess.PIPE,
                                      text=True, timeout=60, check=False)
                self.assertEqual(done.returncode, 1)
                self.assertIn("cannot write to standard output: No space left", done.stderr)

    def test_the_first_hdf5_format_is_still_read(self) -> None:
        facts = self.inspect(ROOT / "tests/data/formats/gauge-version-1.h5")
        self.assertEqual((facts["lattice"], facts["checksum"]), ([2, 2, 2, 2], "ok"))
        self.assertAlmostEqual(facts["link_trace"], 0.0283367545, delta=1e-10)


class Jobs(FilesTest):
    def pions(self, *files: Path, settings: tuple[str, ...] = ()) -> list[Any]:
        (self.directory / "ensemble/lat.10").unlink()
        for file in files:
            self.add_configuration(file.name, file)
        self.write_job(PION_JOB)
        self.assert_done(self.run_job(*settings))
        return [read_datasets(self.results / f"{file.name}.h5")["pion/correlator"]
                for file in files]

    @needs_public_files
    def test_one_milc_field_in_four_formats(self) -> None:
        names = ["milc_4444_le.milc", "milc_4444.ildg", "milc_4444.scidac", "milc_4444.nersc",
                 "latticeqcdjl_4444.ildg"]
        first, ildg, scidac, nersc, other = self.pions(*(PUBLIC / name for name in names),
                                                       settings=("gauge.lattice=[4,4,4,4]",))
        self.assert_close(ildg, first, 1e-14)
        self.assert_close(scidac, first, 1e-14)
        self.assert_close(nersc, first, 1e-6)  # its third rows are rebuilt
        self.assertGreater(np.abs(other / first - 1).max(), 1e-2)

    @needs_public_files
    def test_a_gauge_transformed_pair(self) -> None:
        plain_pion, fixed = self.pions(PUBLIC / "milc_4448_be.milc", PUBLIC / "milc_4448_gf.milc")
        self.assert_close(fixed, plain_pion, 1e-6)

    def test_grids_propagator_gives_grids_mesons(self) -> None:
        case = ROOT / "tests/cases/shamir-4x4x4x8"
        tables = (case / "job.toml").read_text(encoding="utf-8").split("\n\n")
        kept = [table for table in tables if table.startswith(("[source.", "[measure.light_light"))]
        shutil.copyfile(GRID_PROPAGATOR, self.directory / "propagator")
        self.write_job('gauge.files = ["ensemble/*"]\nquark.light.file = "propagator"\n'
                       'output.directory = "results"\n' + "\n".join(kept))
        self.assert_done(self.run_job(groups=[(2, "")]))
        found = read_datasets(self.results / "lat.10.h5")
        expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
        values = expected["datasets"]["/light_light/correlator"]
        wanted = np.array(values["re"]) + 1j * np.array(values["im"])
        self.assert_close(found["light_light/correlator"], wanted, expected["tolerance"])
        self.assertEqual(len(found.get("solves/quark", [])), 0)

    def test_store_and_then_contract_without_solving(self) -> None:
        self.write_job(QUICK_JOB + """
            [measure.keep]
            type = "store"
            source = "point"
            quark = "light"

            [measure.keep_strange]
            type = "store"
            source = "point"
            quark = "strange"
            file = "s/{configuration}/{quark}.{position}.h5"
            """)
        self.assert_done(self.run_job(groups=THREE_GROUPS))
        solved = read_datasets(self.results / "lat.10.h5")
        self.assertEqual(list(solved["keep/files"]),
                         [f"results/keep/lat.10.{index}.scidac" for index in (0, 1)])
        record = plain.lime_records(self.directory / solved["keep/files"][1])["scidac-record-xml"]
        described = xml.fromstring(record.rstrip(b"\0"))
        self.assertEqual(described.findtext("ForwardProp/FermionAction/Mass"), "0.5")
        self.assertEqual(described.findtext("PropSource/Source/t_srce"), "1 2 3 5")

        storing = (self.directory / "job.toml").read_text(encoding="utf-8")
        self.write_job(PION_JOB.split("quark.light")[0] + """
            quark.light.file = "results/keep/{configuration}.{index}.scidac"
            quark.strange.file = "s/{configuration}/{quark}.{position}.h5"
            source.point = { type = "point", positions = [[0, 0, 0, 0], [1, 2, 3, 5]] }
            measure.kaon = { type = "meson", source = "point", quarks = ["light", "strange"] }
            output.directory = "again"
            """)
        self.assert_done(self.run_job("groups={io=[0], contract=[1]}", groups=THREE_GROUPS))
        loaded = read_datasets(self.directory / "again/lat.10.h5")
        self.assert_close(loaded["kaon/correlator"], solved["kaon/correlator"], 1e-13)
        moved = self.run_job("source.point.positions=[[1, 2, 3, 5]]", "output.directory=moved")
        self.assert_refusal(moved, "its source is at (0, 0, 0, 0), but the job's is at (1, 2, 3,")

        self.write_job(storing)
        self.assert_done(self.run_job("output.directory=same"))
        heavier = self.run_job("quark.strange.mass=0.9", "output.directory=heavier")
        self.assert_refusal(heavier, "it holds a propagator of another action")

    def test_a_stored_propagator_is_kept_from_another_twist_and_another_ensemble(self) -> None:
        self.write_job("""
            gauge.files = ["ensemble/lat.10"]
            quark.q = { mass = 0.8, m5 = 1.8, ls = 2, twist = [0.4, 0, 0, 0.5] }
            solver.tolerance = 1e-2
            source.point = { type = "point", positions = [[0, 0, 0, 0]] }
            measure.keep = { type = "store", source = "point", quark = "q", file = "kept" }
            output.directory = "results"
            """)
        self.assert_done(self.run_job())
        kept = (self.directory / "kept").read_bytes()
        record = plain.lime_records(self.directory / "kept")["scidac-record-xml"].rstrip(b"\0")
        self.assertEqual(xml.fromstring(record).findtext(".//FermionBC/boundary"), "1 1 1 -1")

        opposite = self.run_job("quark.q.twist=[-0.4, 0, 0, 0.5]", "output.directory=opposite")
        self.assert_refusal(opposite, "it holds a propagator of another action")
        (self.directory / "other").mkdir()
        self.assert_done(self.modqcd("convert", SMALL_GAUGE, "other/lat.10", "--precision", "32"))
        other = self.run_job("gauge.files=other/lat.10", "output.directory=other/results")
        self.assert_refusal(other, "source or configuration")
        self.assertEqual((self.directory / "kept").read_bytes(), kept)

    def test_refusals(self) -> None:
        shutil.copyfile(GRID_PROPAGATOR, self.directory / "propagator")
        self.write_job(STORED_PION_JOB)
        for setting, cause in [
                ("gauge.files=propagator", "it holds a propagator, not a gauge field"),
                ("quark.light.file=ensemble/lat.10", "it holds a gauge field, not a propagator"),
                ("quark.light.file=p.{config}", "may have only {configuration}"),
                ("source.point.positions=[[0,0,0,0],[0,0,0,1]]", "needs {index} or {position}"),
                ("measure.w={type='ward', source='point', quark='light'}", "5D solution")]:
            with self.subTest(setting):
                self.assert_refusal(self.run_job(setting), cause)


class Long(FilesTest):
    @needs_public_files
    def test_every_public_file_on_one_to_three_ranks(self) -> None:
        for entry in json.loads((PUBLIC / "manifest.json").read_text(encoding="utf-8")):
            file = PUBLIC / entry["file"]
            flags = ["--lattice", *map(str, entry["dims"])] if "given" in entry["expect"] else []
            for ranks in (1, 2, 3):
                with self.subTest(file.name, ranks=ranks):
                    if entry["expect"].startswith("accept"):
                        facts = self.inspect(file, *flags, groups=[(ranks, "")])
                        self.assertAlmostEqual(facts["plaquette"], entry["plaquette"], delta=1e-6)
                    else:
                        outcome = self.modqcd("inspect", file, groups=[(ranks, "")])
                        self.assert_refusal(outcome, file.name)

    def test_more_than_2_gib_on_one_rank(self) -> None:
        text, data = SMALL_GAUGE.read_bytes().split(b"END_HEADER\n")
        copies = 8000  # of the field, along t; the averages stay as they are
        text = text.replace(b"DIMENSION_4 = 8", b"DIMENSION_4 = %d" % (8 * copies))
        text = text.replace(b"a2e06ed5", b"%x" % (0xA2E06ED5 * copies % 2**32))
        with open(self.directory / "large", "wb") as file:
            file.writelines([text, b"END_HEADER\n", *[data] * copies])
        self.assertGreater((self.directory / "large").stat().st_size, 2**31)
        outcome = self.modqcd("convert", "large", "large.ildg")
        self.assert_done(outcome)
        self.assertIn("writing: 50%", outcome.errors)
        facts = self.inspect("large.ildg", groups=[(2, "-geom 2 1 1 1")])
        self.assertEqual(facts["checksum"], "ok")
        self.assertAlmostEqual(facts["plaquette"], 0.5931710788, delta=1e-10)

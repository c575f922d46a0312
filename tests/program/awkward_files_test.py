"""Files as other programs write them, and files of other kinds that are given as fields."""
import bz2
import gzip
import io
import lzma
import shutil
import struct
import tarfile
import zipfile
from pathlib import Path
from typing import Any

import files_test
import h5py
import numpy as np
import plain_formats as plain
from harness import ALONE, ROOT, SMALL_GAUGE, Launch

AWKWARD = ROOT / "tests/data/awkward"
LINKS = plain.read_nersc(SMALL_GAUGE)
SITES = 4 * 4 * 4 * 8


def lime(*records: tuple[str, bytes | str]) -> bytes:
    payloads = [(name, text.encode() if isinstance(text, str) else text) for name, text in records]
    return b"".join(struct.pack(">IHHQ128s", 0x456789AB, 1, 0, len(data), name.encode()) + data +
                    bytes(-len(data) % 8) for name, data in payloads)


def ildg_format(bits: int, rows: str = "") -> tuple[str, str]:
    return ("ildg-format", '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<ildgFormat xmlns="http://www.lqcd.org/ildg">\n <version>1.2</version>\n'
            f" <field>su3gauge</field>\n {rows}\n <precision>{bits}</precision>\n"
            " <lx>4</lx> <ly>4</ly> <lz>4</lz> <lt>8</lt>\n</ildgFormat>")


def scidac_record(bits: int, reals: int, count: int) -> tuple[str, str]:
    return ("scidac-private-record-xml",
            f"<scidacRecord><precision>{'D' if bits == 64 else 'F'}</precision><typesize>"
            f"{reals * bits // 8}</typesize><datacount>{count}</datacount></scidacRecord>")


def with_checksum(data: bytes) -> list[tuple[str, bytes | str]]:
    a, b = plain.scidac_sums(data, SITES)
    return [("ildg-binary-data", data),
            ("scidac-checksum", f"<suma>{a:x}</suma><sumb>{b:x}</sumb>")]


class AwkwardFiles(files_test.FilesTest):
    def saved(self, data: bytes) -> Path:
        (self.directory / "file").write_bytes(data)
        return self.directory / "file"

    def links_of(self, file: Path, groups: Launch = ALONE) -> tuple[Any, str]:
        outcome = self.modqcd("convert", file, "out.nersc", "--precision", "64", groups=groups)
        self.assert_done(outcome)
        return plain.read_nersc(self.directory / "out.nersc"), outcome.errors

    def test_a_record_without_a_file_record(self) -> None:
        np.testing.assert_array_equal(self.links_of(AWKWARD / "record-only.scidac")[0], LINKS)

    def test_a_boundary_sign_is_taken_off(self) -> None:
        for groups in [ALONE, [(3, "")]]:
            links, errors = self.links_of(AWKWARD / "boundary-in-links.scidac", groups)
            np.testing.assert_array_equal(links, LINKS)
            self.assertEqual(errors.count("note:"), 1, errors)
            self.assertIn("last t slice", errors)

    def test_boundary_signs_in_space_and_in_a_stated_link_trace(self) -> None:
        signed = LINKS.copy()
        signed[-1, :, :, :, 3] *= -1
        signed[:, :, :, -1, 0] *= -1
        for links in [LINKS, signed]:
            mean = np.trace(links, axis1=-2, axis2=-1).real.mean() / 3
            stated = ("scidac-record-xml", f"<usqcdInfo><linktr>{mean}</linktr></usqcdInfo>")
            file = self.saved(lime(stated, ildg_format(64), *with_checksum(signed.tobytes())))
            found, errors = self.links_of(file)
            np.testing.assert_array_equal(found, LINKS)
            self.assertEqual(errors.count("taken off"), 2)

    def test_a_sign_on_other_links_is_damage(self) -> None:
        for where, cause in [(np.s_[-1, :3, :, :, 3], "48 of the 64 t links"),
                             (np.s_[-2, :, :, :, 3], "not unitary with determinant 1")]:
            signed = LINKS.copy()
            signed[where] *= -1
            file = self.saved(lime(ildg_format(64), *with_checksum(signed.tobytes())))
            self.assert_refusal(self.modqcd("inspect", file, groups=[(2, "")]), cause)

    def test_old_milc_headers(self) -> None:
        facts = self.inspect(AWKWARD / "old-header.milc")
        self.assertEqual([facts[key] for key in ("format", "lattice", "plaquette", "checksum")],
                         ["milc", [4, 4, 4, 4], 1, "absent"])
        rounded = LINKS.astype(">c8")
        file = self.saved(struct.pack(">5i2f", 59354, 4, 4, 4, 8, 6, 0) + rounded.tobytes())
        np.testing.assert_array_equal(self.links_of(file)[0], rounded)

    def test_ildg_with_two_rows(self) -> None:
        rows = "<rows>2</rows>"
        for bits, records in [(64, [ildg_format(64, rows)]),
                              (32, [scidac_record(32, 18, 4), ildg_format(32, rows)]),
                              (64, [scidac_record(64, 12, 4), ildg_format(64, rows)]),
                              (64, [scidac_record(64, 12, 4), ildg_format(64)])]:
            data = LINKS[..., :2, :].astype(f">c{bits // 4}").tobytes()
            found, _ = self.links_of(self.saved(lime(*records, *with_checksum(data))))
            np.testing.assert_allclose(found, LINKS, rtol=0, atol=1e-14 if bits == 64 else 1e-6)

    def assert_named(self, file: Path, cause: str, *flags: str) -> None:
        with self.subTest(cause):
            outcome = self.modqcd("inspect", file, *flags)
            self.assert_refusal(outcome, cause)
            self.assertNotIn("truncated", outcome.errors)

    def test_files_that_are_no_fields(self) -> None:
        whole = SMALL_GAUGE.read_bytes()[:2000]
        tar, zipped, array = io.BytesIO(), io.BytesIO(), io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            archive.add(SMALL_GAUGE, "a")
        with zipfile.ZipFile(zipped, "w") as packed:
            packed.writestr("a", whole)
        np.save(array, LINKS)
        unknown = "in a format that modqcd reads: NERSC"
        for data, cause in [
                (gzip.compress(whole, mtime=1), "gzip"), (bz2.compress(whole), "bzip2"),
                (lzma.compress(whole), "xz"), (tar.getvalue(), "tar"), (zipped.getvalue(), "zip"),
                (b"version https://git-lfs.github.com/spec/v1\nsize 295564\n", "git lfs pull"),
                (struct.pack("<5i", 12781, 4, 4, 4, 8) + whole, "Wilson propagator"),
                (struct.pack(">5i", 53546, 4, 4, 4, 8) + whole, "format of 1996"),
                (array.getvalue(), unknown), (LINKS.tobytes(), unknown),
                ("plaquette 0.59\n".encode("utf-32-le"), unknown),
                (np.arange(2, 200, 2, dtype="<i4").tobytes(), unknown),
                (struct.pack("<4id", 8, 4, 4, 4, 1.5) + np.ones(24 * SITES).tobytes(), unknown)]:
            self.assert_named(self.saved(data), cause)
        self.assert_named(self.directory / "job.toml", unknown)

    def test_lime_files_of_other_kinds(self) -> None:
        dims = ("scidac-private-file-xml", "<dims>4 4 4 8</dims>")
        fermion = ("scidac-binary-data", bytes(24 * 8 * SITES))
        for records, cause in [
                ([("xlf-info", "plaquette = 0.5")], "none of its LIME records"),
                ([dims, scidac_record(64, 24, 1), fermion], "holds a fermion field"),
                ([("etmc-propagator-format", "<lx>4</lx>"), fermion], "tmLQCD"),
                ([("grid-format", "<nd>5</nd>"), fermion], "5 dimensions"),
                ([dims, fermion], "another kind of field"),
                ([dims, scidac_record(64, 48, 1), fermion], "another kind of field")]:
            self.assert_named(self.saved(lime(*records)), cause)
        self.assert_named(files_test.GRID_PROPAGATOR, "holds a propagator")
        self.assert_named(AWKWARD / "record-only.scidac", "holds a gauge field", "--propagator")
        self.assert_named(self.saved(lime(dims) + b"\n"), "no LIME record starts")

    def test_hdf5_files_of_other_kinds(self) -> None:
        samples = ROOT / "tests/data/formats"
        self.assert_named(samples / "campaign-version-1/sample/lat.1.h5", "none of its HDF5")
        self.assert_named(samples / "propagator-version-1.h5", "holds a propagator")
        outside = [(str(shutil.copy(SMALL_GAUGE, self.directory / "raw")), 0, 576 * SITES)]
        for settings, cause in [({}, "never written"), ({"external": outside}, "in other files")]:
            with h5py.File(self.directory / "odd.h5", "w") as file:
                file.create_dataset("links", (8, 4, 4, 4), np.dtype(("c16", (4, 3, 3))), **settings)
            self.assert_named(self.directory / "odd.h5", cause)

    def test_a_file_that_was_cut_short_is_called_truncated(self) -> None:
        self.assert_done(self.modqcd("convert", SMALL_GAUGE, "whole.oqcd"))
        for data in [(self.directory / "whole.oqcd").read_bytes()[:1000], lime(ildg_format(64)),
                     (AWKWARD / "old-header.milc").read_bytes()[:-4]]:
            self.assert_refusal(self.modqcd("inspect", self.saved(data)), "truncated")

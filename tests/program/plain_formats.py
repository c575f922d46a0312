"""Readers of each gauge format that share nothing with the program, for checking what it writes.

Each gives the links as [t][z][y][x][direction][row][column], and asserts the file's checksum.
"""
import re
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np


def rotated_sums(words: Iterable[int]) -> tuple[int, int]:
    sums = [0, 0]
    for index, word in enumerate(words):
        for which, turn in enumerate((index % 29, index % 31)):
            sums[which] ^= (word << turn | word >> (32 - turn)) & 0xFFFFFFFF
    return sums[0], sums[1]


def scidac_sums(data: bytes, sites: int) -> tuple[int, int]:
    size = len(data) // sites
    return rotated_sums(zlib.crc32(data[at:at + size]) for at in range(0, len(data), size))


def read_nersc(path: Path) -> Any:
    text, data = path.read_bytes().split(b"END_HEADER\n", 1)
    header = dict(line.split(" = ") for line in text.decode().splitlines()[1:])
    order = ">" if header["FLOATING_POINT"].endswith("BIG") else "<"
    words = np.frombuffer(data, order + "u4")
    assert int(words.sum(dtype=np.uint32)) == int(header["CHECKSUM"], 16)
    extents = [int(header[f"DIMENSION_{mu}"]) for mu in (4, 3, 2, 1)]
    number = "c16" if "64" in header["FLOATING_POINT"] else "c8"
    return np.frombuffer(data, order + number).reshape(*extents, 4, -1, 3)


def lime_records(path: Path) -> dict[str, bytes]:
    rest, records = path.read_bytes(), {}
    while rest:
        magic, version, _, length, name = struct.unpack(">IHHQ128s", rest[:144])
        assert (magic, version) == (0x456789AB, 1)
        records[name.rstrip(b"\0").decode()] = rest[144:144 + length]
        rest = rest[144 + (length + 7) // 8 * 8:]
    return records


def read_lime(path: Path) -> Any:
    records = lime_records(path)

    def value(record: str, tag: str) -> str:
        return str(re.findall(f"<{tag}>(.*?)</{tag}>", records[record].decode())[0])

    data = records.get("ildg-binary-data") or records["scidac-binary-data"]
    extents = [int(n) for n in reversed(value("scidac-private-file-xml", "dims").split())]
    stated = tuple(int(value("scidac-checksum", tag), 16) for tag in ("suma", "sumb"))
    assert scidac_sums(data, int(np.prod(extents))) == stated
    number = ">c16" if value("scidac-private-record-xml", "precision") == "D" else ">c8"
    return np.frombuffer(data, number).reshape(*extents, -1, 3, 3)


def read_milc(path: Path) -> Any:
    data = path.read_bytes()
    order = "<" if data[:4] == struct.pack("<i", 20103) else ">"
    magic, x, y, z, t, _, site_order, *sums = struct.unpack(order + "5i64si2I", data[:96])
    assert (magic, site_order) == (20103, 0)
    assert rotated_sums(np.frombuffer(data[96:], order + "u4").tolist()) == tuple(sums)
    return np.frombuffer(data[96:], order + "c8").reshape(t, z, y, x, 4, 3, 3)


def read_openqcd(path: Path) -> Any:
    data = path.read_bytes()
    extents = struct.unpack("<4i", data[:16])
    stored = iter(np.frombuffer(data[24:], "<c16").reshape(-1, 3, 3))
    links = np.zeros((*extents, 4, 3, 3), complex)  # [t][x][y][z][t, x, y, z]
    for site in np.ndindex(*extents):
        for mu in range(4 * (sum(site) % 2)):
            links[site][mu] = next(stored)
            links[tuple(n - (nu == mu) for nu, n in enumerate(site))][mu] = next(stored)
    return np.roll(links.transpose(0, 3, 2, 1, 4, 5, 6), -1, axis=4)


def read_hdf5(path: Path) -> Any:
    with h5py.File(path, "r") as file:
        (dataset,) = file.values()
        values = dataset[()]
        stated = tuple(int(word, 16) for word in dataset.attrs["checksum"].split())
        assert scidac_sums(values.tobytes(), dataset.size) == stated
        return values.reshape(*dataset.shape, -1, 3, 3)


def change_gauge(file: Path, extents: list[int], site: tuple[int, ...]) -> None:
    """Of one site in a NERSC file of doubles, by the matrix that shifts the colours. That only
    moves numbers, so the checksum and the plaquette stay. The header loses its link trace."""
    text, data = file.read_bytes().split(b"END_HEADER\n", 1)
    links = np.frombuffer(data, ">c16").reshape(*reversed(extents), 4, 3, 3).copy()
    links[site] = np.roll(links[site], 1, axis=1)
    for mu in range(4):
        behind = tuple(n - (axis == 3 - mu) for axis, n in enumerate(site))
        links[behind][mu] = np.roll(links[behind][mu], 1, axis=1)
    file.write_bytes(text.replace(b"LINK_TRACE", b"LINK_OTHER") + b"END_HEADER\n" + links.tobytes())

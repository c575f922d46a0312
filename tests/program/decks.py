"""Writes Chroma decks, launches them, and reads their output."""
import re
import struct
import xml.etree.ElementTree as Xml
from collections.abc import Iterator
from typing import Any

import numpy as np

from harness import ROOT, Outcome, ProgramTest, launch

RECORDED = ROOT.parent / "shared/data/chroma"
LINKS = "default_gauge_field"
PROPAGATOR, FERMION, GAUGE = "LatticePropagator", "LatticeFermion", "Multi1dLatticeColorMatrix"
QPHIX_FLAGS = "-by 4 -bz 4 -c 24 -sy 1 -sz 1 -pxy 1 -pxyz 0 -minct 1"


def tags(**children: Any) -> str:
    """One to a line. A dict holds further tags, and a list or tuple numbers."""
    def content(value: Any) -> str:
        if isinstance(value, dict):
            return "\n" + tags(**value)
        return " ".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)

    return "".join(f"<{tag}>{content(value)}</{tag}>\n" for tag, value in children.items())


def element(name: str, **children: Any) -> str:
    return tags(elem={"Name": name, **children})


def deck(*elements: str, nrow: Any = (4, 2, 2, 4), cfg: str = "WEAK_FIELD", file: Any = "-") -> str:
    return tags(chroma={"Param": {"InlineMeasurements": "\n" + "".join(elements), "nrow": nrow},
                        "Cfg": {"cfg_type": cfg, "cfg_file": file}})


def source(name: str, kind: str = "POINT", **keys: Any) -> str:
    group = {"version": 1, "SourceType": f"{kind}_SOURCE", "j_decay": 3, **keys}
    return element("MAKE_SOURCE", Param={"version": 6, "Source": group},
                   NamedObject={"gauge_id": LINKS, "source_id": name})


def solve_parameters(observe: str = "false", **action: Any) -> dict[str, Any]:
    state = {} if "FermState" in action else {"boundary": "1 1 1 -1"}
    return {"version": 10, "quarkSpinType": "FULL", "obsvP": observe,
            "FermionAction": {"FermAct": "WILSON", **state, **action},
            "InvertParam": {"invType": "CG_INVERTER", "RsdCG": 1e-12, "MaxCG": 1000}}


def solve(name: str, source_id: str, observe: str = "false", **action: Any) -> str:
    return element("PROPAGATOR", Param=solve_parameters(observe, **action),
                   NamedObject={"gauge_id": LINKS, "source_id": source_id, "prop_id": name})


def sink(name: str, propagator: str, kind: str = "POINT", **keys: Any) -> str:
    group = {"version": 1, "SinkType": f"{kind}_SINK", "j_decay": 3, **keys}
    return element("SINK_SMEAR", Param={"version": 5, "Sink": group},
                   NamedObject={"gauge_id": LINKS, "prop_id": propagator, "smeared_prop_id": name})


def spectrum(first: str, second: str, **keys: Any) -> str:
    parameters = {"version": 1, "MesonP": "true", "CurrentP": "true", "BaryonP": "true",
                  "time_rev": "false", "mom2_max": 1, "avg_equiv_mom": "false", **keys}
    pairs = {"elem": {"first_id": first, "second_id": second}}
    return element("HADRON_SPECTRUM", Param=parameters,
                   NamedObject={"gauge_id": LINKS, "sink_pairs": pairs})


def plaquette(links: str = LINKS, **keys: Any) -> str:
    return element("PLAQUETTE", Param={"version": 2, **keys}, NamedObject={"gauge_id": links})


def flow(name: str, steps: int, time: float, **keys: Any) -> str:
    return element("WILSON_FLOW",
                   Param={"version": 1, "nstep": steps, "wtime": time, "t_dir": 3, **keys},
                   NamedObject={"gauge_in": LINKS, "gauge_out": name})


def send(name: str, colour: Any, kind: str = PROPAGATOR, verb: str = "SEND") -> str:
    return element(f"QMOD_{verb}_NAMED_OBJECT", Group={"color": colour},
                   NamedObject={"object_id": name, "object_type": kind})


def receive(name: str, colour: Any, kind: str = PROPAGATOR) -> str:
    return send(name, colour, kind, "RECEIVE")


def write(name: str, file: str, kind: str = PROPAGATOR) -> str:
    return element("QIO_WRITE_NAMED_OBJECT", NamedObject={"object_id": name, "object_type": kind},
                   File={"file_name": file, "file_volfmt": "SINGLEFILE"})


def read(name: str, file: Any, kind: str = PROPAGATOR) -> str:
    return element("QIO_READ_NAMED_OBJECT", NamedObject={"object_id": name, "object_type": kind},
                   File={"file_name": file})


def hdf5(verb: str, name: str, file: str, path: str) -> str:
    return element(f"HDF5_{verb}_NAMED_OBJECT",
                   NamedObject={"object_id": name, "object_type": PROPAGATOR},
                   File={"file_name": file, "path": path, "obj_name": name})


def nersc(verb: str, name: str, file: str) -> str:
    return element(f"NERSC_{verb}_NAMED_OBJECT", NamedObject={"object_id": name},
                   File={"file_name": file})


def erase(name: str) -> str:
    return element("ERASE_NAMED_OBJECT", NamedObject={"object_id": name})


def with_elements(text: str, kept: slice, before: str = "", after: str = "") -> str:
    """Another deck, with some of the measurements of this one."""
    root = Xml.fromstring(text)
    measurements = root.findall("Param/InlineMeasurements")[0]
    measurements[:] = [*Xml.fromstring(f"<a>{before}</a>"), *measurements[kept],
                       *Xml.fromstring(f"<a>{after}</a>")]
    return Xml.tostring(root, encoding="unicode")


def fermion_file(values: Any) -> bytes:
    """As QIO writes a LatticeFermion of the default lattice."""
    records = {
        "private-file-xml": tags(scidacFile={"spacetime": 4, "dims": "4 2 2 4", "volfmt": 0}),
        "private-record-xml": tags(scidacRecord={
            "datatype": "QDP_D3_DiracFermion", "precision": "D", "colors": 3, "spins": 4,
            "typesize": 192, "datacount": 1}),
        "record-xml": tags(note="kept")}
    contents = {name: text.encode() for name, text in records.items()}
    contents["binary-data"] = values.astype(">f8").tobytes()
    return b"".join(struct.pack(">IHHQ128s", 0x456789AB, 1, 0, len(data), f"scidac-{name}".encode())
                    + data + bytes(-len(data) % 8) for name, data in contents.items())


def numbers(node: Xml.Element) -> Any:
    if len(node) == 0:
        return np.array((node.text or "").split(), float)
    return np.array([complex(float(z[0].text or ""), float(z[1].text or "")) for z in node])


def all_numbers(node: Xml.Element, path: str) -> Any:
    return np.array([numbers(found) for found in node.findall(path)])


def leaves(node: Xml.Element, path: str = "") -> Iterator[tuple[str, Xml.Element]]:
    """Values and complex lists, by a path that counts equal tags."""
    if len(node) == 0 or node.find("elem/re") is not None:
        yield path, node
        return
    seen: dict[str, int] = {}
    for child in node:
        seen[child.tag] = seen.get(child.tag, 0) + 1
        yield from leaves(child, f"{path}/{child.tag}[{seen[child.tag]}]")


class DeckTest(ProgramTest):
    def launch_decks(self, *groups: tuple[str, int, str]) -> Outcome:
        """Each is a deck, its ranks and its flags. Group n reads n.xml and writes out<n>.xml."""
        segments = []
        for colour, (text, ranks, flags) in enumerate(groups):
            (self.directory / f"{colour}.xml").write_text(text, encoding="utf-8")
            segments.append((ranks, f"-i {colour}.xml -o out{colour}.xml {flags}" +
                             (f" -modcolor {colour}" if len(groups) > 1 else "")))
        if len(groups) == 1 and groups[0][1] == 1:
            return launch(segments[0][1].split(), [], self.directory, 200)
        return launch([], segments, self.directory, 200)

    def run_deck(self, text: str, ranks: int = 1, flags: str = "") -> Xml.Element:
        self.assert_done(self.launch_decks((text, ranks, flags)))
        return self.output()

    def output(self, name: str = "out0.xml") -> Xml.Element:
        return Xml.parse(self.directory / name).getroot()

    def recorded(self, name: str) -> str:
        if not RECORDED.is_dir():
            self.skipTest("needs Chroma's regression decks")
        return (RECORDED / name).read_text(encoding="utf-8")

    def assert_same_output(self, found: Xml.Element, wanted: Xml.Element, tolerance: float,
                           but: str = "ProgramInfo") -> int:
        """All that `wanted` has, except where a path matches `but`. Counts the correlators."""
        ours = dict(leaves(found))
        correlators = 0
        for path, node in leaves(wanted):
            if re.search(but, path):
                continue
            self.assertTrue(path in ours, f"{path} is missing")
            if (ours[path].text or "").split() != (node.text or "").split() or len(node) > 0:
                self.assert_close(numbers(ours[path]), numbers(node), tolerance, path)
            correlators += bool(re.search("prop|corr|current", node.tag))
        return correlators

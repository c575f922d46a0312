"""Joins a Python script to a modqcd launch as one group, through the library's C interface.

Fields are NumPy arrays whose first axes are the t, z, y and x of this rank's box; a field of one
parity has one axis of sites instead. Every call on a session is collective over its group.
"""
import ctypes
import enum
import math
import sys
import traceback
from collections.abc import Iterator, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_void_p
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

_library = ctypes.CDLL(str(Path(__file__).resolve().parents[2] / "libmodqcd.so"))
_library.modqcd_last_error.restype = c_char_p
_library.modqcd_local_sites.restype = c_size_t
_Four = c_int * 4


class Error(RuntimeError):
    """What the library refuses. All ranks of the group raise it."""


class Kind(enum.IntEnum):
    USER = 0
    GAUGE = 1
    PROPAGATOR = 2
    FERMION = 3
    FERMION_5D = 4
    EIGENVECTORS = 5
    COMPLEX = 6


class Sites(enum.IntEnum):
    ALL = 0
    EVEN = 1
    ODD = 2


_SITE_SHAPES = {Kind.GAUGE: (4, 3, 3), Kind.PROPAGATOR: (4, 4, 3, 3), Kind.FERMION: (4, 3),
                Kind.COMPLEX: ()}
_ELEMENT_BYTES = {"uint8": 1, "float32": 4, "complex64": 4, "float64": 8, "complex128": 8}


class Group(NamedTuple):
    colour: int
    part: int = -1  # all groups of that colour


class _Group(ctypes.Structure):
    _fields_ = [("colour", c_int), ("part", c_int)]


class _Type(ctypes.Structure):
    _fields_ = [("kind", c_int), ("element", c_int), ("elements", c_int)]


class _Layout(ctypes.Structure):
    _fields_ = [("lattice", _Four), ("origin", _Four), ("extents", _Four), ("sites", c_int),
                ("axes", _Four), ("even_first", c_int), ("positions", c_void_p)]


class _Options(ctypes.Structure):
    _fields_ = [("group_size", c_int), ("fields_in_flight", c_int), ("packet_bytes", c_size_t),
                ("report_after_seconds", c_double), ("deadline_seconds", c_double)]


class _Field(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", _Type), ("metadata", c_void_p),
                ("metadata_bytes", c_size_t)]


class _Filter(ctypes.Structure):
    _fields_ = [("senders", POINTER(_Group)), ("count", c_int), ("name", c_char_p)]


class _Offer(ctypes.Structure):
    _fields_ = [("sender", _Group), ("field", _Field), ("lattice", _Four), ("sites", c_int)]


@dataclass(frozen=True)
class Layout:
    """This rank's box, in the order x, y, z, t."""
    lattice: Sequence[int]
    origin: Sequence[int]
    extents: Sequence[int]
    sites: Sites = Sites.ALL

    def _for_c(self) -> _Layout:
        return _Layout(_Four(*self.lattice), _Four(*self.origin), _Four(*self.extents), self.sites)

    @property
    def shape(self) -> tuple[int, ...]:
        if self.sites == Sites.ALL:
            return tuple(reversed(self.extents))
        return (_library.modqcd_local_sites(byref(self._for_c())),)


@dataclass
class Offer:
    sender: Group
    name: str
    metadata: str
    kind: Kind
    lattice: tuple[int, ...]
    sites: Sites
    _handle: Any = field(repr=False, compare=False)

    def __del__(self) -> None:
        _library.modqcd_offer_free(self._handle)


def _check(status: int) -> None:
    if status != 0:
        raise Error(_decode(_library.modqcd_last_error()))


def _decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _groups(groups: Sequence[int | Group]) -> Any:
    pairs = [group if isinstance(group, Group) else Group(group) for group in groups]
    return (_Group * len(pairs))(*(_Group(*pair) for pair in pairs))


def _buffer(array: NDArray[Any]) -> tuple[c_void_p, c_size_t]:
    return c_void_p(array.ctypes.data), c_size_t(array.nbytes)


class Session:
    """Use it in a `with` statement: an exception then ends the whole launch."""

    def __init__(self, colour: int, world: Any = MPI.COMM_WORLD, *, group_size: int = 0,
                 fields_in_flight: int = 0, deadline_seconds: float = 0) -> None:
        self._handle = c_void_p()
        options = _Options(group_size, fields_in_flight, deadline_seconds=deadline_seconds)
        _check(_library.modqcd_join_fortran(world.py2f(), colour, byref(options),
                                            byref(self._handle)))
        self.communicator = MPI.Comm.f2py(_library.modqcd_communicator_fortran(self._handle))

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if error is None or isinstance(error, SystemExit) and not error.code:
            self.finish()
            return
        traceback.print_exception(error)
        sys.stdout.flush()
        MPI.COMM_WORLD.Abort(1)

    def finish(self) -> None:
        if self._handle:
            _check(_library.modqcd_finish(self._handle))
            self._handle = c_void_p()

    def split(self, lattice: Sequence[int], grid: Sequence[int] | None = None,
              sites: Sites = Sites.ALL) -> Layout:
        box = _Layout()
        _check(_library.modqcd_split(self._handle, _Four(*lattice), grid and _Four(*grid),
                                     byref(box)))
        return Layout(tuple(lattice), tuple(box.origin), tuple(box.extents), sites)

    def send(self, to: Sequence[int | Group], name: str, kind: Kind, layout: Layout,
             values: NDArray[Any], metadata: str = "") -> None:
        values = np.ascontiguousarray(values)
        site_axes = len(layout.shape)
        if values.dtype.name not in _ELEMENT_BYTES or not values.dtype.isnative:
            raise Error(f"a field must be of {', '.join(_ELEMENT_BYTES)}, not {values.dtype.str}")
        if values.shape[:site_axes] != layout.shape:
            raise Error(f"the shape {values.shape} does not start with the box's, {layout.shape}")
        element = _ELEMENT_BYTES[values.dtype.name]
        elements = math.prod(values.shape[site_axes:]) * values.itemsize // element
        text = _encode(metadata)
        info = _Field(_encode(name), _Type(kind, element, elements),
                      ctypes.cast(c_char_p(text), c_void_p), len(text))
        _check(_library.modqcd_send(self._handle, _groups(to), len(to), byref(info),
                                    byref(layout._for_c()), *_buffer(values), None))

    def wait_for_offer(self, senders: Sequence[int | Group] = (),
                       name: str | None = None) -> Offer | None:
        """None means that no such offer can come any more."""
        wanted = _Filter(_groups(senders), len(senders), None if name is None else _encode(name))
        handle = POINTER(_Offer)()
        _check(_library.modqcd_wait_for_offer(self._handle, byref(wanted), byref(handle)))
        if not handle:
            return None
        offer, info = handle.contents, handle.contents.field
        return Offer(Group(offer.sender.colour, offer.sender.part), _decode(info.name),
                     _decode(ctypes.string_at(info.metadata, info.metadata_bytes)),
                     Kind(info.type.kind), tuple(offer.lattice), Sites(offer.sites), handle)

    def offers(self, senders: Sequence[int | Group] = ()) -> Iterator[Offer]:
        """Each must be received or declined before the next is asked for."""
        while (offer := self.wait_for_offer(senders)) is not None:
            yield offer

    def receive(self, offer: Offer, layout: Layout) -> NDArray[Any]:
        """In the precision of the wire. Only user records are not complex."""
        record = offer._handle.contents.field.type
        shape: tuple[int, ...]
        if offer.kind == Kind.USER:
            shape, dtype = (record.elements,), f"f{record.element}".replace("f1", "u1")
        else:
            shape = _SITE_SHAPES.get(offer.kind, (record.elements // 2,))
            dtype = f"c{2 * record.element}"
        values = np.empty(layout.shape + shape, dtype)
        _check(_library.modqcd_receive(self._handle, offer._handle, record,
                                       byref(layout._for_c()), *_buffer(values)))
        return values

    def decline(self, offer: Offer) -> None:
        _check(_library.modqcd_decline(self._handle, offer._handle))

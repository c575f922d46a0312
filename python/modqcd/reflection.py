"""What the reflection of time about the source makes of a correlator."""
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .errors import ResultsError
from .gamma import parse_gamma
from .jobs import Measurement

if TYPE_CHECKING:
    from .labelled import LabelledArray

_SYMMETRIC_TYPES = ["meson", "all_to_all_meson", "low_mode_averaging", "ward", "conserved_vector",
                    "baryon", "feynman_hellmann", "two_pion", "vacuum_polarisation"]
_SOURCES_ON_ONE_SLICE = ["point", "wall", "z2_wall", "distillation"]
_PARITY_PARTNERS = {"correlator": "negative_parity", "negative_parity": "correlator"}


def reversed_in_time(values: NDArray[Any], axis: int = -1) -> NDArray[Any]:
    """Entry t becomes entry T - t, and entry 0 stays."""
    return np.roll(np.flip(values, axis), 1, axis)


def mirror_image(array: "LabelledArray", datasets: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    """The second estimate of a whole dataset, which the slices before the source give."""
    group, _, name = array.name.rpartition("/")
    is_baryon = "baryon" in array.measurement.table
    _check_symmetry(array)
    partner = datasets[f"{group}/{_PARITY_PARTNERS[name]}"] if is_baryon else array.values
    image = array.attributes.get("boundary_sign", 1) * reversed_in_time(partner)

    # A conserved current in time lies on the link from t to t + 1, which becomes that from -t - 1.
    if name == "pa0":
        return -np.roll(image, -1, -1)
    if "current" in array.labels:
        in_time = array.labels["current"][:, 0] == "t"
        image[:, :, in_time] = -np.roll(image[:, :, in_time], -1, -1)

    for axis in {"insertion", "gammas", "current"} & set(array.labels):
        labels = array.labels[axis][:, 1] if axis == "current" else array.labels[axis]
        parities = [np.prod([parse_gamma(matrix).time_parity for matrix in np.atleast_1d(label)])
                    for label in labels]
        np.moveaxis(image, array.axes.index(axis), -1)[...] *= parities
    return np.asarray(image)


def _check_symmetry(array: "LabelledArray") -> None:
    def refuse(reason: str) -> NoReturn:
        raise ResultsError(f"/{array.name} cannot be folded: {reason}; give fold() a sign if you "
                           "know that it is even or odd in time")

    measurement = array.measurement
    is_loop = measurement.type == "low_mode_averaging" and "insertion" in array.axes
    is_own = "time_origin" in array.attributes or measurement.type == "vacuum_polarisation"
    if measurement.type not in _SYMMETRIC_TYPES or is_loop or not is_own:
        refuse("no symmetry about the source is known for it")
    quarks = measurement.quarks.values()
    if any(quark.get("twist", [0] * 4)[3] != 0 for quark in quarks):
        refuse("a quark has a twist in time")
    if measurement.type != "all_to_all_meson" and not _starts_on_one_slice(measurement):
        refuse("its source is not known to lie on one time slice")


def _starts_on_one_slice(measurement: Measurement) -> bool:
    sources = measurement.sources.values()
    if measurement.type == "two_pion":  # which pairs the entries of its source
        lists = [source.get("times") for source in sources]
        return all(isinstance(times, list) and len(set(times)) == 1 for times in lists)
    return all(source.get("type") in _SOURCES_ON_ONE_SLICE for source in sources)

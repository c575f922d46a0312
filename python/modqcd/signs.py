"""The signs of the time boundary that mesons and matrix elements are stored without."""
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .axes import Neighbours
from .jobs import Measurement

# The order of a baryon's `quarks`, where it is not u, d, s.
_FLAVOURS = {"sigma": "us", "xi": "su", "omega": "s"}


class MissingSigns(NamedTuple):
    """They are 1 if all quarks have the same boundary. docs/conventions.md lists the others."""
    of_time: int = 1  # on the entries k with t0 + k ≥ T
    of_separation: int = 1  # on all entries, if t0 + separation ≥ T

    def applied_to(self, values: NDArray[Any], neighbours: Neighbours) -> NDArray[Any]:
        def aligned(array: NDArray[Any]) -> NDArray[Any]:
            """Its axes are the first ones of the values."""
            return array.reshape(array.shape + (1,) * (values.ndim - array.ndim))

        positions = neighbours.get("positions")
        if positions is None or self == MissingSigns():
            return values
        times = values.shape[-1]
        t0 = aligned(positions[..., 3])
        signs = np.where(t0 + np.arange(times) < times, 1, self.of_time)
        for name in ["separation", "separations"]:
            if (separation := neighbours.get(name)) is not None:
                signs = signs * np.where(t0 + aligned(separation) < times, 1, self.of_separation)
        return np.asarray(values * signs)


def missing_signs(measurement: Measurement) -> MissingSigns:
    table, kind = measurement.table, measurement.type
    if kind == "three_point":
        return _of_three_point(measurement)
    if kind not in ["meson", "feynman_hellmann", "four_quark"] or "baryon" in table:
        return MissingSigns()
    if len(table.get("quarks", [])) != 2:  # a user's own kind has taken the name of the type
        return MissingSigns()
    first, second = map(measurement.time_boundary, table["quarks"])
    if kind == "four_quark":
        return MissingSigns(of_separation=first * second)
    return MissingSigns(of_time=first * second)


def _of_three_point(measurement: Measurement) -> MissingSigns:
    """The current turns the struck quark into the table's `quark`, which goes on to the sink."""
    if len({measurement.time_boundary(name) for name in measurement.quarks}) < 2:
        return MissingSigns()
    sink = measurement.sources[measurement.table["source"]]
    baryon = sink.get("baryon")
    struck = _FLAVOURS.get(baryon, "uds").index(sink["flavour"]) if baryon else 0
    after = measurement.time_boundary(measurement.table.get("quark", sink["quarks"][struck]))
    change = after * measurement.time_boundary(sink["quarks"][struck])
    # A baryon's sequential source has the signs of its three quarks before the current.
    return MissingSigns(
        change, change if baryon else after * measurement.time_boundary(sink["quarks"][1]))

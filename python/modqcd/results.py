"""What modqcd.load returns."""
import difflib
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .axes import Neighbours, label_axes, name_axes
from .errors import ResultsError
from .files import Collection, open_store
from .jobs import Measurement, read_jobs, read_measurements
from .labelled import LabelledArray
from .reflection import mirror_image
from .signs import missing_signs
from .trajectories import chain_of, number_trajectories

_BOOKKEEPING = ("job/steps/", "job/large/", "job/checksums", "job/format_version")


class Results(Mapping[str, NDArray[Any]]):
    """The datasets of all finished configurations, by paths such as "pion/correlator".

    Each is read when it is asked for, as a NumPy array with the configuration first.
    `configurations`, `chains` and `trajectories` say what the entries of that axis are.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._store = open_store(self.path)
        names = self._store.configurations
        jobs = read_jobs(self._store)
        self.configurations = np.array(names)
        self.chains = np.array([chain_of(name) for name in names])
        if isinstance(self._store, Collection) and "gauge/trajectory" in self._store.paths:
            self.trajectories = self._store.read("gauge/trajectory")
        else:
            self.trajectories = np.array(number_trajectories(names, [own[0] for own in jobs]))

        # A result file does not hold these under the names that they have in a collection.
        self._derived: dict[str, NDArray[Any]] = {
            "gauge/configuration": self.configurations, "gauge/chain": self.chains,
            "gauge/trajectory": self.trajectories}
        if "job/steps/lattice" in self._store.paths:
            self._derived["gauge/lattice"] = self._store.read("job/steps/lattice")
        stored = {path for path in self._store.paths if not path.startswith(_BOOKKEEPING)}
        self._paths = dict.fromkeys(sorted(stored | set(self._derived)))

        self.lattice = self._common_lattice()
        groups = {path.partition("/")[0] for path in self._paths if "/" in path}
        self.measurements = read_measurements(
            self._store, sorted(groups - {"gauge", "job", "solves"}), jobs)

    def __getitem__(self, path: str) -> NDArray[Any]:
        if path not in self:
            nearest = difflib.get_close_matches(str(path), self._paths, n=1)
            raise KeyError(f"{self.path} has no dataset '{path}'" +
                           "".join(f"; did you mean '{other}'?" for other in nearest))
        path = path.lstrip("/")
        return self._derived[path].copy() if path in self._derived else self._store.read(path)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path.lstrip("/") in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return (f"<results of {len(self.configurations)} configurations in {self.path}: "
                f"{', '.join(self.measurements)}>")

    def labelled(self, path: str, axes: Sequence[str] | None = None) -> LabelledArray:
        """A dataset with named axes. For one of your own, `axes` may name those after the first."""
        values = self[path]
        path = path.lstrip("/")
        attributes = {} if path in self._derived else self._store.attributes(path)
        group = path.partition("/")[0]
        measurement = self.measurements.get(group, Measurement(group, {}))
        neighbours = Neighbours(self, path)
        if "boundary_sign" in attributes:
            signs = missing_signs(measurement)
            values = signs.applied_to(values, neighbours)
            if signs.of_time < 0:
                attributes["boundary_sign"] = -1
        shape = values.shape[1:]
        if axes is None:
            has_all_slices = self.lattice is not None and shape[-1:] == self.lattice[3:]
            is_correlator = "time_origin" in attributes or has_all_slices and len(shape) > 1
            axes = name_axes(path, shape, measurement.type, neighbours, is_correlator)
        names = ("configuration", *axes)
        if len(set(names)) != values.ndim or len(names) != values.ndim:
            raise ResultsError(f"/{path} needs {len(shape)} different names for its axes, which "
                               f"have the lengths {shape} after the configuration")
        labels = {"configuration": self.configurations,
                  **label_axes(path, values, names, neighbours)}
        array: LabelledArray = LabelledArray(
            path, values, names, labels, self.trajectories, self.chains, attributes, measurement,
            _entries_in_a_hit(neighbours), _mirror_image=lambda: mirror_image(array, self))
        return array

    def _common_lattice(self) -> tuple[int, ...] | None:
        """Version 1 of the format does not store it."""
        rows = self.get("gauge/lattice", np.empty((0, 4))).tolist()
        lattices = list(dict.fromkeys(tuple(row) for row in rows if row[0] > 0))
        if len(lattices) > 1:
            warnings.warn(f"{self.path} has results on the lattices {lattices[0]} and "
                          f"{lattices[1]}; do not average over them", stacklevel=4)
        return lattices[0] if lattices else None


def _entries_in_a_hit(neighbours: Neighbours) -> int:
    """A loop's noise may be diluted. Configurations that lack the loop have -1 here."""
    entries = 1
    for name in ["time_dilution", "space_dilution"]:
        if (periods := neighbours.get(name)) is not None:
            entries *= int(periods.max(axis=0).prod())
    return entries

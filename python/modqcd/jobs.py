"""What the results record of the jobs that made them."""
import contextlib
import functools
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .files import Collection, Store
from .shorthands import under_own_names, with_lists_written_out

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Table = dict[str, Any]
Keys = dict[str, Any]  # values by their dotted keys, such as "quark.light.mass"

_OVERRIDE_MARK = "\n# --set "
_BASES = ["measure", "conserved", "local"]  # keys that name an earlier measurement
_SOLVER_TABLES = ["solver", "low_modes", "multigrid"]


@dataclass(frozen=True)
class Measurement:
    """`keys` has those of its table in the job, and of all tables that it builds on."""
    name: str
    keys: Keys

    @property
    def table(self) -> Keys:
        """The keys of its own table, as in table["source"]."""
        return _below(self.keys, f"measure.{self.name}")

    @property
    def type(self) -> str:
        """Such as "meson"; empty if the results do not say."""
        return str(self.table.get("type", ""))

    @property
    def quarks(self) -> dict[str, Keys]:
        """The keys of each quark by its name, as in quarks["light"]["m5"]."""
        return self._tables("quark", ["mass", "ls", "file", "group"])

    @property
    def sources(self) -> dict[str, Keys]:
        return self._tables("source", ["positions", "times", "hits", "momenta", "separation"])

    @property
    def masses(self) -> dict[str, float]:
        """The bare mass of each quark that has one."""
        return {name: float(keys["mass"]) for name, keys in self.quarks.items() if "mass" in keys}

    def time_boundary(self, quark: str) -> int:
        """1 if the quark of that name is periodic in time, and -1 if it is antiperiodic."""
        keys = _below(self.keys, f"quark.{quark}")
        if "stands_in_for" in keys:
            return self.time_boundary(keys["stands_in_for"])
        return int(keys.get("boundary", [1, 1, 1, -1])[3])

    def _tables(self, section: str, marks: Sequence[str]) -> dict[str, Keys]:
        """A name may hold dots, so a table is found by the `marks`, of which it must have one."""
        own = _below(self.keys, section)
        names = [f"{key}.".partition(f".{mark}.")[0]
                 for key in own for mark in marks if f".{mark}." in f"{key}."]
        return {name: _below(own, name) for name in names}


def read_jobs(store: Store) -> list[list[Table]]:
    """For each configuration, the jobs that have added to its results, from the latest back."""
    def column(path: str) -> list[list[str]]:
        return [[text for text in ([row] if isinstance(row, str) else row) if text]
                for row in _rows(store, path)]

    return [[_parse_job(whole) for whole in [_OVERRIDE_MARK.join(text + overrides), *earlier[::-1]]]
            for text, overrides, earlier
            in zip(column("job/text"), column("job/overrides"), column("job/earlier_texts"))]


def read_measurements(store: Store, names: Sequence[str],
                      jobs: Sequence[Sequence[Table]]) -> dict[str, Measurement]:
    """Each has the keys of the first configuration with it. Warns if others have other quarks."""
    keys: dict[str, Keys] = {name: {} for name in names}
    first: dict[str, str] = {}
    mixed: dict[str, str] = {}
    for configuration, own_jobs, stored in zip(store.configurations, jobs, _stored_keys(store)):
        for name in names:
            own = stored.get(name) or _keys_as_written(name, own_jobs)
            if own and name not in first:
                first[name], keys[name] = configuration, own
            for key in _differing_quark_keys(keys[name], own):
                mixed.setdefault(name, f"'{name}' has {key} = {keys[name][key]} on {first[name]}, "
                                 f"but {own[key]} on {configuration}; do not average over them")
    for message in mixed.values():
        warnings.warn(message, stacklevel=4)
    if isinstance(store, Collection):
        keys = {name: _keys_in(store.attributes(name)) or keys[name] for name in names}
    keys = {name: under_own_names(name, own) for name, own in keys.items()}
    return {name: Measurement(name, _with_bases(name, keys)) for name in names}


def _rows(store: Store, path: str) -> list[Any]:
    """One for each configuration, even if no file has the dataset."""
    return list(store.read(path)) if path in store.paths else [[]] * len(store.configurations)


def _below(keys: Mapping[str, Any], path: str) -> Keys:
    return {key[len(path) + 1:]: value for key, value in keys.items() if key.startswith(path + ".")}


def _parse_value(text: str) -> Any:
    """As `--set` takes it: TOML, or else a number such as .5, or else plain text."""
    with contextlib.suppress(ValueError):
        return tomllib.loads(f"value = {text}")["value"]
    with contextlib.suppress(ValueError):
        return float(text)
    return text


_parse_stored_value = functools.lru_cache(maxsize=1024)(_parse_value)


@functools.lru_cache(maxsize=16)
def _parse_job(text_and_overrides: str) -> Table:
    """The results of a job that cannot be read are still of use, so that gives an empty table."""
    text, *overrides = text_and_overrides.split(_OVERRIDE_MARK)
    try:
        job = tomllib.loads(text.removeprefix("\ufeff"))
        for override in overrides:
            key, _, value = override.partition("=")
            _assign(job, tomllib.loads(f"{key} = 0"), _parse_value(value))
    except tomllib.TOMLDecodeError:
        return {}
    return with_lists_written_out(job)


def _assign(table: Table, path: Table, value: Any) -> None:
    """`path` is a dotted key as nested tables."""
    [(key, rest)] = path.items()
    if isinstance(rest, dict):
        _assign(table.setdefault(key, {}), rest, value)
    else:
        table[key] = value


def _stored_keys(store: Store) -> Iterator[dict[str, Keys]]:
    """By configuration and measurement. Only result files from version 2 on have them."""
    for rows in _rows(store, "job/steps/keys"):
        keys: dict[str, Keys] = {}
        for measurement, key, value in rows:
            keys.setdefault(measurement, {})[key] = _parse_stored_value(value)
        yield keys


def _keys_in(attributes: Mapping[str, Any]) -> Keys:
    """A collection holds numbers and texts as such, and all else as TOML."""
    def plain(value: Any) -> Any:
        if not isinstance(value, str):
            return value.tolist()
        is_toml = value.startswith("[") or value in ["true", "false"]
        return _parse_value(value) if is_toml else value

    return {key: plain(value) for key, value in attributes.items()
            if key.startswith(("measure.", "quark.", "smearing.", "source."))}


def _keys_as_written(name: str, jobs: Sequence[Table]) -> Keys:
    for job in jobs:
        if name in job.get("measure", {}):
            keys: Keys = {}
            _add_keys(f"measure.{name}", job["measure"][name], job, keys)
            return keys
    return {}


def _add_keys(path: str, value: Any, job: Table, keys: Keys) -> None:
    """Also those of the quarks and sources that the value names."""
    if isinstance(value, dict):
        for key, entry in value.items():
            _add_keys(f"{path}.{key}", entry, job, keys)
    elif path not in keys:
        keys[path] = value
        words = [] if path.endswith(".type") else value if isinstance(value, list) else [value]
        for section in ["quark", "source"]:
            for name, table in job.get(section, {}).items():
                if name in words:
                    _add_keys(f"{section}.{name}", table, job, keys)


def _with_bases(name: str, keys: Mapping[str, Keys]) -> Keys:
    whole = dict(keys[name])
    for base in (keys[name].get(f"measure.{name}.{key}") for key in _BASES):
        if isinstance(base, str) and base != name and base in keys:
            whole = _with_bases(base, keys) | whole
    return whole


def _differing_quark_keys(first: Keys, second: Keys) -> list[str]:
    """Only single numbers count, since the files of version 1 may spell a list differently."""
    return [key for key, value in first.items()
            if key.startswith("quark.") and not any(f".{table}." in key for table in _SOLVER_TABLES)
            and all(isinstance(number, (int, float)) for number in [value, second.get(key)])
            and second[key] != value]

"""Lists in a sequential source, by which one table stands for current_u, current_d and so on."""
import itertools
import re
from collections.abc import Iterator
from typing import Any

_LISTED_KEYS = ["flavour", "polarisation", "momentum", "separation"]  # in the order of the endings


def with_lists_written_out(job: dict[str, Any]) -> dict[str, Any]:
    """Adds a source for each combination of the lists, and the measurements on those sources."""
    sources, measures = dict(job.get("source", {})), dict(job.get("measure", {}))
    for source, table in job.get("source", {}).items():
        for ending, choice in _combinations(table):
            sources[source + ending] = table | choice
            for name, measure in job.get("measure", {}).items():
                if measure.get("source") == source:
                    measures[name + ending] = measure | {"source": source + ending}
    return job | {"source": sources, "measure": measures}


def under_own_names(name: str, keys: dict[str, Any]) -> dict[str, Any]:
    """A measurement's keys are stored as the job spells them, such as source.sink.flavour[1] for
    current_d. This gives source.sink_d.flavour."""
    for key, source in keys.items():
        found = re.fullmatch(r"measure\.(.*)\.source", key)
        if found and name.startswith(f"{found[1]}_"):
            listed = source.removesuffix(name.removeprefix(found[1]))
            tables = {f"measure.{found[1]}.": f"measure.{name}.",
                      f"source.{listed}.": f"source.{source}."}
            return {_moved(own, tables): value for own, value in keys.items()}
    return keys


def _moved(key: str, tables: dict[str, str]) -> str:
    for old, new in tables.items():
        if key.startswith(old):
            return new + re.sub(r"\[\d+\]$", "", key.removeprefix(old))
    return key


def _combinations(source: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The ending of each one's name, and its values."""
    if source.get("type") != "sequential":
        return
    if lists := {key: source[key] for key in _LISTED_KEYS if _is_list_of(key, source.get(key))}:
        for items in itertools.product(*lists.values()):
            yield "".join(map(_ending, items)), dict(zip(lists, items))


def _is_list_of(key: str, value: Any) -> bool:
    """A single momentum is itself a list."""
    return isinstance(value, list) and (key != "momentum" or isinstance(value[0], list))


def _ending(item: Any) -> str:
    return "_p" + ",".join(map(str, item)) if isinstance(item, list) else f"_{item}"

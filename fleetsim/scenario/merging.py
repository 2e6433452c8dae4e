"""How a file's keys, or an override, lie over those that they inherit."""

from dataclasses import dataclass
from typing import Any

from fleetsim.errors import InputError, suggest, within_cluster
from fleetsim.scenario.changes import INCIDENT_FACTORS
from fleetsim.scenario.hardware import PROFILE_KEYS, TOPOLOGY
from fleetsim.scenario.jobs import SIZE_KEYS
from fleetsim.scenario.keypaths import ABSENT, value_at, with_value
from fleetsim.scenario.keypaths import KeyPath as KeyPath

NAMED_SECTIONS: tuple[KeyPath, ...] = (
    ("bom", "nodes"),
    ("bom", "frus"),
    ("bom", "components"),
    ("faults",),
    ("fabric_faults",),
    ("incidents",),
    ("regimes",),
    ("campaigns",),
    ("diagnosis", "checks"),
    ("diagnosis", "screens"),
    ("repair", "remedies"),
    ("repair", "shifts"),
    ("parts",),
    ("jobs",),
    ("services",),
    ("queue", "classes"),
    ("clusters",),
    ("depots",),
)
"""The sections whose keys are names that users make up."""

_BY_LABEL = (("repair", "playbooks"), ("repair", "priorities"), ("uncertainty",))
"""Their keys are symptoms and sources, which need no + to be added."""
_KEYED_BY_NAME = ("fixed_by", "relapses", "sensitivity", "next", "stress", *INCIDENT_FACTORS)
_SECTIONS = {
    *NAMED_SECTIONS,
    *_BY_LABEL,
    *((name,) for name in ("run", "fleet", "bom", "network", "replay", "policy", "power")),
    *((name,) for name in ("cooling", "ambient", "grid", "storage", "costs", "pooling")),
    ("run", "precision"),
    ("power", "recovery"),
    ("diagnosis",),
    ("repair",),
    ("repair", "retirement"),
    ("queue",),
    ("scheduler",),
    ("scheduler", "quarantine"),
}


@dataclass(frozen=True)
class Inherited:
    """A value from before the topology was named. It counts only if the profile has none for its key."""

    value: Any


def merge(base: dict[str, Any], changes: dict[str, Any], path: KeyPath = ()) -> dict[str, Any]:
    """A new mapping; neither argument changes."""
    if not path and value_at(changes, TOPOLOGY) not in (None, ABSENT):
        base, changes = _yield_to_profile(base), with_topology_as_mapping(changes)
    merged = dict(base)
    if len(path) == 2 and path[0] == "jobs" and any(changes.get(key) is not None for key in SIZE_KEYS):
        merged = {key: value for key, value in merged.items() if key not in SIZE_KEYS}
    for key, value in changes.items():
        here = (*path, key)
        if value is None and _holds_names(path):
            if key not in merged:
                raise InputError(
                    f"{'.'.join(here)}: null removes an inherited entry, but there is no '{key}'. "
                    f"{suggest(key, merged) if merged else 'For an entry with all its defaults, write {}.'}"
                )
            del merged[key]
        elif value is None and here in _SECTIONS:
            merged.pop(key, None)
        elif isinstance(value, dict) and path == ("clusters",):
            with within_cluster(key):
                merged[key] = merge(_inherited(merged.get(key), value, here), value)
        elif isinstance(value, dict):
            merged[key] = merge(_inherited(merged.get(key), value, here), value, here)
        else:
            merged[key] = value
    return merged


def with_topology_as_mapping(data: dict[str, Any]) -> dict[str, Any]:
    named = value_at(data, TOPOLOGY)
    return with_value(data, TOPOLOGY, {"file": named}) if isinstance(named, str) else data


def _yield_to_profile(data: dict[str, Any]) -> dict[str, Any]:
    for key in PROFILE_KEYS:
        if (value := value_at(data, key)) is not ABSENT and not isinstance(value, Inherited):
            data = with_value(data, key, Inherited(value))
    return data


def _holds_names(path: KeyPath) -> bool:
    in_an_entry = path[:-2] in NAMED_SECTIONS and path[-1] in _KEYED_BY_NAME
    return in_an_entry or path in NAMED_SECTIONS or path in _BY_LABEL


def _inherited(old: object, new: dict[str, Any], path: KeyPath) -> dict[str, Any]:
    """What a mapping keeps of the value under it: nothing, if it names another distribution or policy."""
    if path == TOPOLOGY and "file" in new:  # One file's kind, chunk and scale are wrong for the next.
        return {}
    is_policy = path[-2:-1] == ("policy",)
    if is_policy and isinstance(old, str):
        old = {"name": old}
    if not isinstance(old, dict):
        return {}
    kind = "name" if is_policy else "dist"
    changes_kind = isinstance(new.get(kind), str) and new[kind] != old.get(kind)
    return {} if changes_kind else old

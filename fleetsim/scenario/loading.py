"""From plain data and its overrides to a scenario, and from a scenario back to plain data."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fleetsim.errors import within_cluster
from fleetsim.scenario.extending import anchored, drop_shared_run_keys, read_cluster
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.federation_checks import validate_federation
from fleetsim.scenario.hardware import PROFILE_KEYS
from fleetsim.scenario.keypaths import value_at, with_value
from fleetsim.scenario.merging import Inherited
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import validate

_TOPOLOGY_SETTINGS = ("network.topology.kind", "network.topology.chunk_bytes", "network.topology.scale")


def apply_overrides(data: dict[str, Any], overrides: Iterable[Override]) -> dict[str, Any]:
    """To a topology they are all one layer, whatever their order."""
    overrides = list(overrides)
    if "clusters" in data or any(override.sets(("clusters",)) for override in overrides):
        return _apply_to_clusters(data, overrides)
    return _apply(data, overrides)


def _apply(data: dict[str, Any], overrides: list[Override]) -> dict[str, Any]:
    # Naming a profile drops the settings before it, so those go last.
    ordered = sorted(overrides, key=lambda override: override.key in _TOPOLOGY_SETTINGS)
    for override in ordered:
        data = override.apply(data)
    for key in PROFILE_KEYS:
        if isinstance(held := value_at(data, key), Inherited) and any(o.sets(key) for o in ordered):
            data = with_value(data, key, held.value)
    return anchored(data, Path())


def _apply_to_clusters(data: dict[str, Any], overrides: list[Override]) -> dict[str, Any]:
    """Each cluster takes its own overrides as a lone scenario would."""
    own: dict[str, list[Override]] = {}
    for override in overrides:
        if not isinstance(changes := override.value_at(("clusters",)), dict):
            data = _apply(data, [override])
            if override.sets(("clusters",)):
                own.clear()
            continue
        for name, keys in changes.items():
            known = isinstance(value_at(data, ("clusters", name)), dict)
            if known and isinstance(keys, dict) and "extends" not in keys:
                own.setdefault(name, []).extend(override.inside(("clusters", name)))
                continue
            whole = read_cluster(name, keys, Path(), ())
            bare = with_value(data, ("clusters", name), {}) if known else data
            data = replace(override, key=f"clusters.{name}", value=whole).apply(bare)
            own.pop(name, None)
    for name, its_own in own.items():
        with within_cluster(name):
            data = with_value(data, ("clusters", name), _apply(data["clusters"][name], its_own))
    return data


def build_scenario(data: dict[str, Any]) -> AnyScenario:
    """It reads no topology profile, so users' keys go through `studies.topology.resolve_scenario`."""
    data = apply_overrides(data, ())
    return validate_federation(data) if "clusters" in data else validate(data)


def to_data(scenario: AnyScenario) -> dict[str, Any]:
    """Every key, defaults included, as plain data."""
    data = scenario.model_dump(mode="json")
    for cluster in data.get("clusters", {}).values():
        drop_shared_run_keys(cluster)
    return data

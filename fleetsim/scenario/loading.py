"""A name or a path to a scenario: finding the file, following `extends`, applying overrides."""

import os
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from fleetsim import text
from fleetsim.errors import InputError, suggest, within_cluster
from fleetsim.scenario import yamlio
from fleetsim.scenario.federation import OWN_RUN_KEYS, AnyScenario
from fleetsim.scenario.federation_checks import clusters_in, validate_federation
from fleetsim.scenario.hardware import PROFILE_KEYS
from fleetsim.scenario.input_files import anchor_files
from fleetsim.scenario.keypaths import ABSENT, value_at, with_value
from fleetsim.scenario.merging import Inherited, merge, with_topology_as_mapping
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.shipped import shipped_files
from fleetsim.scenario.validation import validate
from fleetsim.version import FORMAT

MAX_SCENARIO_BYTES = 5_000_000
MAX_EXTENDS = 50
_parse = lru_cache(maxsize=64)(yamlio.parse)  # Many clusters may extend one file.

_TOPOLOGY_SETTINGS = ("network.topology.kind", "network.topology.chunk_bytes", "network.topology.scale")


def read_scenario(name_or_path: str | os.PathLike[str]) -> dict[str, Any]:
    """The file's keys over all that it extends, not yet checked."""
    return _flatten(_locate(name_or_path, Path(), "scenario"), ())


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
    return _anchored(data, Path())


def _apply_to_clusters(data: dict[str, Any], overrides: list[Override]) -> dict[str, Any]:
    """Each cluster takes its own overrides as a lone scenario would."""
    own: dict[str, list[Override]] = {}
    for override in overrides:
        if not isinstance(changes := override.value_at(("clusters",)), dict):
            data = _apply(data, [override])
            continue
        for name, keys in changes.items():
            known = name in clusters_in(data) if "clusters" in data else False
            if known and isinstance(keys, dict) and "extends" not in keys:
                own.setdefault(name, []).extend(override.inside(("clusters", name)))
                continue
            whole = _read_cluster(name, keys, Path(), ())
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
        _drop_shared_run_keys(cluster)
    return data


def _drop_shared_run_keys(cluster: dict[str, Any]) -> None:
    if isinstance(run := cluster.get("run"), dict):
        cluster["run"] = {key: value for key, value in run.items() if key in OWN_RUN_KEYS}


def _locate(name_or_path: str | os.PathLike[str], folder: Path, key: str) -> Path:
    name, shipped = os.fspath(name_or_path), shipped_files()
    if isinstance(name_or_path, str) and name in shipped:
        return shipped[name]
    path = folder / os.path.expanduser(name)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    nearby = [
        str(Path(name).with_name(p.name)) for p in sorted(path.parent.glob("*.y*ml")) if Path(name).name
    ]
    raise InputError(
        f"{key}: '{name}' is no shipped scenario and no file. {suggest(name, [*shipped, *nearby])}"
    )


def _flatten(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in children or len(children) > MAX_EXTENDS:
        raise InputError(f"{path}: extends: the files extend one another in a circle.")
    data, chain = _anchored(_read(path), path.parent), (*children, path.resolve())
    inherited = _parent_of(data, path.parent, f"{path}: extends", chain)
    if isinstance(data.get("clusters"), dict):
        for name, keys in data["clusters"].items():
            data["clusters"][name] = _read_cluster(name, keys, path.parent, chain)
            starts_afresh = isinstance(keys, str) or (isinstance(keys, dict) and "extends" in keys)
            if starts_afresh and value_at(inherited, ("clusters", name)) is not ABSENT:
                inherited = with_value(inherited, ("clusters", name), {})
    return merge(inherited, data)


def _parent_of(data: dict[str, Any], folder: Path, key: str, chain: tuple[Path, ...]) -> dict[str, Any]:
    """It takes `extends` out of the data."""
    parent = data.pop("extends", None)
    if parent is None:
        return {}
    if not isinstance(parent, str):
        raise InputError(f"{key}: should be one shipped name or one path.")
    return _flatten(_locate(parent, folder, key), chain)


def _read_cluster(name: str, keys: object, folder: Path, chain: tuple[Path, ...]) -> object:
    """A name or a path stands for a cluster that extends it."""
    if not isinstance(keys, str | dict):
        return keys
    data = _anchored({"extends": keys} if isinstance(keys, str) else dict(keys), folder)
    if not (inherited := _parent_of(data, folder, f"clusters.{name}.extends", chain)):
        return data
    if "clusters" in inherited:
        raise InputError(f"clusters.{name}.extends: has clusters of its own. Name a scenario of one cluster.")
    _drop_shared_run_keys(inherited)
    with within_cluster(name):
        return merge(inherited, data)


def _read(path: Path) -> dict[str, Any]:
    content = text.decode(text.read_bytes(path, MAX_SCENARIO_BYTES), str(path), MAX_SCENARIO_BYTES)
    data = deepcopy(_parse(content.replace("\u00a0", " "), str(path)))  # Pasting from a page leaves these.
    if not isinstance(data, dict):
        raise InputError(f"{path}: is not a scenario: it should hold keys such as 'fleet' or 'extends'.")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{path}: format: is {data['format']}, and this fleetsim reads up to {FORMAT}. Upgrade fleetsim."
        )
    return data


def _anchored(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    return anchor_files(with_topology_as_mapping(data), folder)

"""A topology profile as a layer that fills a scenario's plain keys. The simulator reads only those."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fleetsim import text
from fleetsim.errors import InputError, suggest, within_cluster
from fleetsim.models.host_links import bus_bytes_s
from fleetsim.readers.taccl import MAX_PROFILE_BYTES, Profile, read_profile
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.federation_checks import clusters_in, validate_federation
from fleetsim.scenario.hardware import PROFILE_KEYS, TOPOLOGY, Topology
from fleetsim.scenario.keypaths import ABSENT, KeyPath, value_at, with_value
from fleetsim.scenario.loading import apply_overrides
from fleetsim.scenario.merging import Inherited
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.shipped import shipped_topologies
from fleetsim.scenario.validation import SWEEP_HINT, parse, validate

_IN_EVERY_PROFILE = (
    ("fleet", "accelerators_per_host"),
    ("network", "intra_host_gbyte_s"),
    ("network", "intra_host_latency_us"),
)


class Layer(NamedTuple):
    topology: Topology
    """With the settings that were used, assumed ones included."""
    profile: Profile
    values: Mapping[KeyPath, float | None]
    """Those of `PROFILE_KEYS` that the profile gives."""


def resolve_scenario(data: dict[str, Any], overrides: Iterable[Override] = ()) -> AnyScenario:
    """The way from a user's keys to a scenario."""
    overrides = list(overrides)
    changed = apply_overrides(data, overrides)
    if "clusters" not in changed:
        return validate(_with_profile(data, changed, overrides))
    for name, cluster in clusters_in(changed).items():
        key = ("clusters", name)
        own = [each for o in overrides if isinstance(o.value_at(key), dict) for each in o.inside(key)]
        with within_cluster(name):
            changed = with_value(changed, key, _with_profile(value_at(data, key), cluster, own))
    return validate_federation(changed)


def _with_profile(data: dict[str, Any], changed: dict[str, Any], overrides: list[Override]) -> dict[str, Any]:
    """`data` is from before the overrides, and `changed` from after."""
    layer = _layer_in(changed)
    values = layer.values if layer else {}
    if any(override.sets(TOPOLOGY) for override in overrides):
        unset = [key for key in PROFILE_KEYS if not any(override.sets(key) for override in overrides)]
        _refuse_leftovers(data, [key for key in unset if key not in values])
    if layer:
        changed = with_value(changed, TOPOLOGY, layer.topology.model_dump())
    for key in PROFILE_KEYS:
        held = value_at(changed, key)
        if isinstance(held, Inherited):
            changed = with_value(changed, key, values.get(key, held.value))
        elif held is ABSENT and key in values:
            changed = with_value(changed, key, values[key])
    return changed


def load_layer(topology: Topology, key: str) -> Layer:
    """`key` is what named the file, for messages."""
    shipped = shipped_topologies()
    path = shipped.get(topology.file) or Path(os.path.expanduser(topology.file))
    if not os.path.exists(path):
        hint = SWEEP_HINT if "," in path.name and key == ".".join(TOPOLOGY) else ""
        raise InputError(
            f"{key}: '{path}' is no shipped topology and no file. {suggest(path.name, shipped)}{hint}"
        )
    try:
        return _layer_of(text.read_bytes(path, MAX_PROFILE_BYTES), topology)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def doubts_about(scenario: Scenario, topology: Topology, content: bytes) -> list[str]:
    """For a run's warnings. They follow from the file and the settings used, so a rerun has the same."""
    layer = _layer_of(content, topology)
    doubts = [f"network.topology: {warning}" for warning in layer.profile.warnings]
    overruled = [
        f"{section}.{key} is {'null' if held is None else f'{held:g}'}, not {value:g}"
        for (section, key), value in layer.values.items()
        if value is not None and (held := getattr(getattr(scenario, section), key)) != value
    ]
    if overruled:
        doubts.append(
            f"network.topology: the scenario's own keys win over the profile: {'; '.join(overruled)}."
        )
    if layer.profile.is_guessed:
        doubts.append(
            f"network.topology: read with chunk_bytes {layer.profile.chunk_bytes:,} and scale "
            f"{layer.profile.scale:g}, which the file does not state. Wrong ones make every speed wrong: "
            f"check the speeds with `fleetsim allreduce --topology`, and put both in the file."
        )
    return doubts


@functools.lru_cache(maxsize=64)  # A sweep asks at every point.
def _layer_of(content: bytes, topology: Topology) -> Layer:
    profile = read_profile(content, topology)
    inside = (profile.accelerators, _bus_gbyte_s(profile), profile.inside_latency_us)
    values: dict[KeyPath, float | None] = dict(zip(_IN_EVERY_PROFILE, inside, strict=True))
    if profile.nics:
        values["fleet", "nics_per_host"] = profile.nics
    if profile.nic_bytes_s:
        values["network", "nic_gbit_s"] = profile.nic_bytes_s * 8 / 1e9
        values["network", "latency_us"] = profile.latency_us
    used = Topology(
        file=topology.file, kind=profile.kind, chunk_bytes=profile.chunk_bytes, scale=profile.scale
    )
    return Layer(used, profile, values)


def _bus_gbyte_s(profile: Profile) -> float | None:
    inside = profile.inside_bytes_s
    if not isinstance(inside, tuple):
        return inside / 1e9
    return bus_bytes_s(inside) / 1e9 if profile.accelerators > 1 else None


def _layer_in(data: dict[str, Any]) -> Layer | None:
    named, key = value_at(data, TOPOLOGY), ".".join(TOPOLOGY)
    if named is None or named is ABSENT:
        return None
    topology = parse(Topology, named, lambda path: ".".join([key, *path]))
    if value_at(data, ("network", "kind")) == "torus":
        raise InputError(f"{key}: describes a host on a switched fabric, but network.kind is torus.")
    return load_layer(topology, key)


def _refuse_leftovers(data: dict[str, Any], keys: list[KeyPath]) -> None:
    """A loaded or saved scenario has its profile's values as keys, and has lost what lay under them."""
    held = [value_at(data, key) for key in _IN_EVERY_PROFILE]
    is_resolved = not any(value is ABSENT or isinstance(value, Inherited) for value in held)
    old = _layer_in(data) if keys and is_resolved else None
    if old and (
        left := [key for key in keys if key in old.values and value_at(data, key) == old.values[key]]
    ):
        raise InputError(
            f"network.topology: the old profile's values would stay in {', '.join(map('.'.join, left))}. "
            f"Set them too, or start from the scenario without that profile."
        )

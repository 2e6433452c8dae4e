"""The keys that name input files. Each is anchored, fingerprinted and saved with a result in the same way."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fleetsim.scenario.keypaths import value_at, with_value
from fleetsim.scenario.shipped import shipped_topologies

_SHIPPED_BY_KEY: dict[str, Callable[[], Mapping[str, Path]]] = {
    "replay.file": dict,
    "queue.file": dict,
    "ambient.file": dict,
    "network.topology.file": shipped_topologies,
}
"""Every such key, and the names that it takes in place of a path."""


def files_in(data: dict[str, Any]) -> dict[str, str]:
    """By the key that names each."""
    clusters = data.get("clusters")
    prefixes = ["", *(f"clusters.{name}." for name in (clusters if isinstance(clusters, dict) else ()))]
    keys = [prefix + key for prefix in prefixes for key in _SHIPPED_BY_KEY]
    values = {key: value_at(data, tuple(key.split("."))) for key in keys}
    return {key: value for key, value in values.items() if isinstance(value, str) and value}


def with_files(data: dict[str, Any], files: Mapping[str, str | None]) -> dict[str, Any]:
    for key, file in files.items():
        data = with_value(data, tuple(key.split(".")), file)
    return data


def anchor_files(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make the paths absolute, counting from `folder`. A cluster's are anchored when it is read."""
    paths = {
        key: _SHIPPED_BY_KEY[key]().get(file) or folder / os.path.expanduser(file)
        for key, file in files_in(data).items()
        if key in _SHIPPED_BY_KEY
    }
    return with_files(data, {key: str(path.absolute()) for key, path in paths.items()})

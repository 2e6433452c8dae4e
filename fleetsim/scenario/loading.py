"""A name or a path to a scenario: finding the file, following `extends`, applying overrides."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fleetsim import text
from fleetsim.errors import InputError, suggest
from fleetsim.scenario import yamlio
from fleetsim.scenario.merging import merge
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.shipped import shipped_files
from fleetsim.scenario.validation import validate
from fleetsim.version import FORMAT

MAX_SCENARIO_BYTES = 5_000_000
MAX_EXTENDS = 50


def read_scenario(name_or_path: str | os.PathLike[str]) -> dict[str, Any]:
    """The file's keys over all that it extends, not yet checked."""
    return _flatten(_locate(name_or_path, Path(), "scenario"), ())


def build_scenario(data: dict[str, Any], overrides: Iterable[Override] = ()) -> Scenario:
    for override in overrides:
        data = override.apply(data)
    return validate(_anchor_paths(data, Path()))


def to_data(scenario: Scenario) -> dict[str, Any]:
    """Every key, defaults included, as plain data."""
    return scenario.model_dump(mode="json")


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
    data = _anchor_paths(_read(path), path.parent)
    parent = data.pop("extends", None)
    if parent is None:
        return merge({}, data)
    if not isinstance(parent, str):
        raise InputError(f"{path}: extends: should be one shipped name or one path.")
    inherited = _flatten(_locate(parent, path.parent, f"{path}: extends"), (*children, path.resolve()))
    return merge(inherited, data)


def _read(path: Path) -> dict[str, Any]:
    content = text.decode(text.read_bytes(path, MAX_SCENARIO_BYTES), str(path), MAX_SCENARIO_BYTES)
    data = yamlio.parse(content.replace("\u00a0", " "), str(path))  # Pasting from a page leaves these.
    if not isinstance(data, dict):
        raise InputError(f"{path}: is not a scenario: it should hold keys such as 'fleet' or 'extends'.")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{path}: format: is {data['format']}, and this fleetsim reads up to {FORMAT}. Upgrade fleetsim."
        )
    return data


def _anchor_paths(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make the input files' paths absolute, counting from `folder`."""
    replay = data.get("replay")
    if not (isinstance(replay, dict) and isinstance(replay.get("file"), str) and replay["file"]):
        return data
    file = (folder / os.path.expanduser(replay["file"])).absolute()
    return {**data, "replay": {**replay, "file": str(file)}}

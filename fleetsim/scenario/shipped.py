"""Where the shipped scenarios, their JSON Schema, topology profiles and Hydra configs are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the data inside the package; a checkout has it alongside.
DATA_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent
JSON_SCHEMA = DATA_ROOT / "scenarios" / "scenario.schema.json"


def shipped_files() -> dict[str, Path]:
    """By name: the scenarios that run, then the files in subfolders, which are for extending."""
    folder = DATA_ROOT / "scenarios"
    paths = [*sorted(folder.glob("*.yaml")), *sorted(folder.glob("*/*.yaml"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def shipped_topologies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA_ROOT / "scenarios" / "topologies").glob("*.json"))}


def log_path(name_or_path: str | os.PathLike[str]) -> Path:
    """A user's file, or else the example log that is shipped under that name."""
    path = Path(os.path.expanduser(name_or_path))
    examples = {each.stem: each for each in (DATA_ROOT / "scenarios" / "logs").glob("*")}
    return path if os.path.exists(path) else examples.get(os.fspath(name_or_path), path)


def shipped_experiments() -> dict[str, Path]:
    """The named sweeps."""
    return {path.stem: path for path in sorted((DATA_ROOT / "conf" / "experiment").glob("*.yaml"))}

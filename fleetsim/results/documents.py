"""A result's JSON files. Those read back may have been cut short, edited, or written by something else."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.documents import parse_json
from fleetsim.version import FORMAT, __version__


class Shape(BaseModel):
    """What a part of a JSON file must hold. It may hold more."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class Figure(Shape):
    mean: float | None
    low: float | None
    high: float | None


Figures = dict[str, Figure]


def stamp() -> dict[str, Any]:
    """What every summary starts with."""
    return {"format": FORMAT, "fleetsim_version": __version__}


def to_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def read_text(path: Path) -> str:
    return text.decode(text.read_bytes(path), str(path))


def read_json(path: Path) -> dict[str, Any]:
    data = parse_json(read_text(path), str(path))
    if not isinstance(data, dict):
        raise InputError(f"{path}: should hold a JSON object.")
    return data


def read_document(path: Path, shape: type[Shape] = Shape) -> dict[str, Any]:
    """A JSON file that starts with `stamp`."""
    document = read_json(path)
    found = document.get("format")
    if type(found) is int and found > FORMAT:
        raise InputError(
            f"{path}: format: is {found}, and this fleetsim reads up to {FORMAT}. Upgrade fleetsim."
        )
    if type(found) is not int or found < 1 or "fleetsim_version" not in document:
        raise InputError(f"{path}: is no result of fleetsim, which would have format and fleetsim_version.")
    return checked(document, shape, path)


def checked(document: dict[str, Any], shape: type[Shape], path: Path) -> dict[str, Any]:
    try:
        shape.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        problem = "is missing" if first["type"] == "missing" else "holds the wrong kind of value"
        raise InputError(f"{path}: is damaged: {'.'.join(map(str, first['loc']))} {problem}.") from None
    return document

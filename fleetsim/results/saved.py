"""Reading a result's files back. They may have been cut short, edited, or written by something else."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from fleetsim.errors import InputError
from fleetsim.results.folder import SCENARIO, read_json
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.loading import build_scenario
from fleetsim.version import FORMAT


class Shape(BaseModel):
    """What a part of a JSON file must hold. It may hold more."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class Figure(Shape):
    mean: float | None
    low: float | None
    high: float | None


Figures = dict[str, Figure]


def read_document(path: Path, shape: type[Shape]) -> dict[str, Any]:
    """The JSON file that marks a folder as a result of some kind."""
    document = read_json(path)
    found = document.get("format")
    if type(found) is not int or "fleetsim_version" not in document:
        raise InputError(f"{path}: is no result of fleetsim, which would have format and fleetsim_version.")
    if found != FORMAT:
        raise InputError(f"{path}: format: is {found}, and this fleetsim reads {FORMAT}. Upgrade fleetsim.")
    return checked(document, shape, path)


def checked(document: dict[str, Any], shape: type[Shape], path: Path) -> dict[str, Any]:
    try:
        shape.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        problem = "is missing" if first["type"] == "missing" else "holds the wrong kind of value"
        raise InputError(f"{path}: is damaged: {'.'.join(map(str, first['loc']))} {problem}.") from None
    return document


def scenario_in(folder: Path) -> AnyScenario:
    path = folder / SCENARIO
    if not path.is_file():
        raise InputError(f"{path}: is missing.")
    try:
        return build_scenario(read_scenario(path))
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from None

"""From what a program passes to what the studies take."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from fleetsim.errors import InputError
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.hardware import PROFILE_KEYS
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.overrides import Override, plain_value
from fleetsim.scenario.schema import Scenario

PathLike = str | os.PathLike[str]
_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


def naming_keywords(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """Where a study's refusal names a flag, make it name this function's argument instead."""
    keywords = {f"--{name.replace('_', '-')}": name for name in inspect.signature(function).parameters}

    @wraps(function)
    def call(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Returned:
        try:
            return function(*arguments, **named)
        except InputError as error:
            error.args = (
                re.sub(r"(?<!\S)--[a-z-]+", lambda flag: keywords.get(flag[0], flag[0]), str(error)),
            )
            raise

    return call


def path_of(folder: PathLike, key: str = "dir") -> Path:
    if not os.fspath(folder):
        raise InputError(f"{key}: is empty.")
    return Path(os.path.expanduser(folder))


def data_of(scenario: AnyScenario) -> dict[str, Any]:
    if not isinstance(scenario, AnyScenario):
        raise TypeError(f"Expected a Scenario from load_scenario(), not {type(scenario).__name__}.")
    data = to_data(scenario)
    # One that was made without load_scenario() has defaults where its profile's values belong.
    for section, key in PROFILE_KEYS if isinstance(scenario, Scenario) and scenario.network.topology else ():
        if key not in getattr(scenario, section).model_fields_set:
            del data[section][key]
    return data


def axis_of(key: str, values: Iterable[Any]) -> list[Override]:
    listed = [] if isinstance(values, str | Mapping) or not isinstance(values, Iterable) else list(values)
    if not listed:
        raise InputError(f"{key}: needs a list of one or more values.")
    return [Override.of(key, plain_value(value)) for value in listed]

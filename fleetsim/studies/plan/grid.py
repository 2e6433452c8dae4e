"""All the choices that a plan could make, and the scenario of each."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from fleetsim.errors import InputError
from fleetsim.policies.registry import PolicyFactory
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.keypaths import value_at
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import SWEEP_HINT
from fleetsim.studies.inputs import Prepared, Preparer
from fleetsim.studies.levers import as_overrides, changed, scaled_fault_rates
from fleetsim.studies.plan.axes import (
    FAULT_RATE_FACTOR,
    MAX_LISTED,
    Axis,
    Span,
    check_span,
    real_axis,
    whole_axis,
)
from fleetsim.studies.topology import resolve_scenario

Choice = tuple[int, ...]
"""For each axis, the number of its value."""
Varied = Mapping[str, Span | Sequence[Any]]

MAX_KEYS = 5
_BY_WHOLE_CUBES = (["fleet", "hosts"], ["scheduler", "hot_spares"], ["scheduler", "cold_spares"])


class Grid:
    """Making one checks the scenario at each corner. The varied keys come after `overrides`."""

    def __init__(
        self,
        data: dict[str, Any],
        overrides: Sequence[Override],
        varied: Varied,
        policies: Mapping[str, PolicyFactory],
    ) -> None:
        self._data, self._overrides, self._preparer = data, overrides, Preparer(policies)
        self._typed_keys = list(varied)
        _check_keys(varied)
        lowest = to_data(self._resolve([values[0] for values in varied.values()]))
        self.axes = [_axis(key.lstrip("+"), values, lowest) for key, values in varied.items()]
        self.corners: list[Choice] = list(itertools.product(*(self._ends(axis) for axis in self.axes)))
        self._prepared: dict[Choice, Prepared] = {}
        for corner in self.corners:
            self.prepared(corner)
        self.prepared(tuple(min(1, len(axis.values) - 1) for axis in self.axes))  # A wrong step shows here.

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    def values(self, choice: Choice) -> dict[str, Any]:
        return {axis.key: axis.values[index] for axis, index in zip(self.axes, choice, strict=True)}

    def overrides(self, choice: Choice) -> dict[str, Any]:
        """The values as keys of a scenario."""
        values = self.values(choice)
        if values.pop(FAULT_RATE_FACTOR, None) is None:
            return values
        data = to_data(self.prepared(choice).setup.scenario)
        rates = {path: value_at(data, path) for path in scaled_fault_rates(data, 2)}
        return values | as_overrides(rates)

    def prepared(self, choice: Choice) -> Prepared:
        if choice not in self._prepared:
            self._prepared[choice] = self._preparer.prepare(self._resolve(list(self.values(choice).values())))
        return self._prepared[choice]

    def _resolve(self, values: Sequence[Any]) -> AnyScenario:
        chosen = dict(zip(self._typed_keys, values, strict=True))
        own = [Override.of(key, value) for key, value in chosen.items() if key != FAULT_RATE_FACTOR]
        try:
            scenario = resolve_scenario(self._data, [*self._overrides, *own])
            return (
                _with_factor(scenario, chosen[FAULT_RATE_FACTOR]) if FAULT_RATE_FACTOR in chosen else scenario
            )
        except InputError as error:
            where = " ".join(f"{key}={value}" for key, value in chosen.items())
            message = str(error).replace(SWEEP_HINT, " To try several values, use --vary.")
            raise InputError(f"{message} At the choice {where}") from None

    @staticmethod
    def _ends(axis: Axis) -> Sequence[int]:
        return sorted({0, len(axis.values) - 1}) if axis.is_span else range(len(axis.values))


def _check_keys(varied: Varied) -> None:
    if not 0 < len(varied) <= MAX_KEYS:
        raise InputError(f"--vary: takes 1 to {MAX_KEYS} keys, as in --vary parts.tray.stock=0:20.")
    for key, values in varied.items():
        if key.lstrip("+").partition(".")[0] in ("run", "scenario", "out"):
            raise InputError(f"--vary {key}: is not a choice about the fleet. Use compare or -m for it.")
        if isinstance(values, Span):
            check_span(key, values)
    if (listed := math.prod(len(v) for v in varied.values() if not isinstance(v, Span))) > MAX_LISTED:
        raise InputError(
            f"--vary: the lists make {listed:,} combinations, past the limit of {MAX_LISTED}. "
            "Give numbers as LOW:HIGH."
        )


def _axis(key: str, values: Span | Sequence[Any], scenario: dict[str, Any]) -> Axis:
    if not isinstance(values, Span):
        return Axis(key, [value for n, value in enumerate(values) if value not in values[:n]], is_span=False)
    path = key.split(".")
    held = value_at(scenario, tuple(path))
    # A policy's parameters have no type but that of the ends.
    if type(held) is not int or ("policy" in path and any(type(each) is float for each in values)):
        return real_axis(key, values)
    network = value_at(scenario, (*path[:-2], "network"))
    by_cubes = path[-2:] in _BY_WHOLE_CUBES and network["kind"] == "torus"
    return whole_axis(key, values, network["hosts_per_cube"] if by_cubes else 1)


def _with_factor(scenario: AnyScenario, factor: object) -> AnyScenario:
    if isinstance(factor, bool) or not isinstance(factor, int | float) or not 1e-6 <= factor <= 1e6:
        raise InputError(f"{FAULT_RATE_FACTOR}: should be a number from 1e-06 to 1e+06.")
    data = to_data(scenario)
    if not scaled_fault_rates(data, 2):
        raise InputError(f"{FAULT_RATE_FACTOR}: no fault of this scenario has a rate or a life.")
    return resolve_scenario(changed(data, scaled_fault_rates(data, factor)))

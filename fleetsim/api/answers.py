"""The functions that answer a question with many runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fleetsim.api.arguments import axis_of, data_of, naming_keywords
from fleetsim.api.results import StudyResult
from fleetsim.errors import InputError
from fleetsim.policies.registry import PolicyFactory
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.overrides import plain_value
from fleetsim.studies.compare import Comparison
from fleetsim.studies.explain import Explanation
from fleetsim.studies.plan.axes import Span
from fleetsim.studies.plan.grid import Grid
from fleetsim.studies.plan.study import Plan
from fleetsim.studies.sweeps import plan_points
from fleetsim.studies.topology import resolve_scenario


def compare(
    scenario: AnyScenario | Mapping[str, AnyScenario],
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    policies: Mapping[str, PolicyFactory] | None = None,
) -> StudyResult:
    """Paired differences from the first of the points of `sweep`, for one scenario or several by name."""
    named = scenario.items() if isinstance(scenario, Mapping) else [(None, scenario)]
    axes = [axis_of(key, values) for key, values in (grid or {}).items()]
    points = plan_points({name: data_of(each) for name, each in named}, axes, policies or {})
    return StudyResult(Comparison(points).answer())


@naming_keywords
def explain(
    scenario: AnyScenario, *, by: str | None = None, policies: Mapping[str, PolicyFactory] | None = None
) -> StudyResult:
    """Rank what to fix first, by the paired gain in the metric `by` from halving each rate and time."""
    return StudyResult(Explanation(resolve_scenario(data_of(scenario)), by, policies or {}).answer())


@naming_keywords
def plan(
    scenario: AnyScenario,
    vary: Mapping[str, Iterable[Any]],
    require: Iterable[str] = (),
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    policies: Mapping[str, PolicyFactory] | None = None,
) -> StudyResult:
    """The best choice that meets every requirement with 95% confidence.

    In `vary`, a tuple is `(low, high)` or `(low, high, step)`, and a list holds the values to try.
    """
    grid = Grid(
        data_of(scenario), (), {key: _values(key, each) for key, each in vary.items()}, policies or {}
    )
    return StudyResult(
        Plan(grid, [require] if isinstance(require, str) else list(require), minimize, maximize).answer()
    )


def _values(key: str, values: Iterable[Any]) -> Span | Sequence[Any]:
    if isinstance(values, range) and values.step > 0 and values:
        return Span(values[0], values[-1], values.step)
    if not isinstance(values, tuple):
        return [override.value for override in axis_of(key, values)]
    if len(values) not in (2, 3):
        raise InputError(f"{key}: a tuple is (low, high) or (low, high, step). Give other values as a list.")
    return Span(*map(plain_value, values))

"""A scenario as it might truly be, given the errors of its keys."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from fleetsim.errors import InputError
from fleetsim.scenario.base import MAX_VALUE, Section
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.limits import check_size
from fleetsim.scenario.schema import Scenario

MOST_ERRORS = 3.0
"""No key moves further than this many of its standard errors."""

_Scenario = TypeVar("_Scenario", bound=Scenario)


class Scale(NamedTuple):
    """A key moves by the logarithm of its distance from `floor`, or as a share by its log-odds."""

    floor: float = 0.0
    ceiling: float = MAX_VALUE
    is_share: bool = False

    def position(self, value: float) -> float:
        above = max(value - self.floor, 1e-12)
        return math.log(above / max(1 - value, 1e-12) if self.is_share else above)

    def moved(self, value: float, shift: float) -> float:
        grown = (value - self.floor) * math.exp(shift)
        return grown / (grown + (1 - value)) if self.is_share else min(self.floor + grown, self.ceiling)


_DRAWS = (
    r"(faults\.[^.]+\.(life_days|detect_h|clears_h|worsens_h|relapse_h)"
    r"|repair\.remedies\.[^.]+\.time_h|parts\.[^.]+\.lead_time_h)"
)
_SCALES = {
    r"faults\.[^.]+\.rate_per_1000_host_days|fabric_faults\.[^.]+\.rate_per_1000_unit_days": Scale(),
    r"faults\.[^.]+\.(batch_chance|(fixed_by|relapses)\.[^.]+)|fleet\.lemon_share": Scale(is_share=True),
    r"faults\.[^.]+\.lemon_factor": Scale(ceiling=1000),
    r"faults\.[^.]+\.batch_hosts": Scale(2, 1e6),
    r"regimes\.[^.]+\.(rate_factor(\.[^.]+)?|next\.[^.]+)": Scale(),
    r"regimes\.[^.]+\.mean_days": Scale(0.01),
    rf"{_DRAWS}(\.mean|\.(means|weights)\.\d+)?": Scale(),
    rf"{_DRAWS}\.sigma": Scale(ceiling=5),
    rf"{_DRAWS}\.shape": Scale(0.1, 1000),
}
_MORE_EVENTS_IF_LOWER = r"\.(life_days|detect_h|relapse_h|time_h|mean_days|fixed_by)(\.|$)(?!sigma)"


def scale_of(key: str) -> Scale | None:
    """None for a key that cannot be uncertain."""
    return next((scale for pattern, scale in _SCALES.items() if re.fullmatch(pattern, key)), None)


def is_uncertain(scenario: AnyScenario) -> bool:
    clusters = scenario.clusters.values() if isinstance(scenario, Federation) else [scenario]
    return any(standard_errors(cluster) for cluster in clusters)


def standard_errors(scenario: Scenario) -> dict[str, float]:
    """Of each key that is in doubt, over all sources."""
    variances: dict[str, float] = defaultdict(float)
    for loadings in scenario.uncertainty.values():
        for key, loading in loadings.items():
            variances[key] += loading**2
    return {key: math.sqrt(variance) for key, variance in variances.items() if variance}


def dangling_keys(scenario: Scenario) -> list[str]:
    """Those in doubt that hold no number, as after a fault was removed or a draw replaced."""
    return [key for key in standard_errors(scenario) if _shifted(scenario, {key: 0.0}) is scenario]


def drawn(scenario: _Scenario, normal_of: Callable[[str], float]) -> _Scenario:
    """`normal_of` gives a standard normal number for each source."""
    shifts: dict[str, float] = defaultdict(float)
    for source, loadings in scenario.uncertainty.items():
        normal = normal_of(source)
        for key, loading in loadings.items():
            shifts[key] += loading * normal
    reach = {key: MOST_ERRORS * error for key, error in standard_errors(scenario).items()}
    return _shifted(scenario, {key: max(-most, min(shifts[key], most)) for key, most in reach.items()})


def check_uncertainty(scenario: Scenario) -> None:
    for source, loadings in scenario.uncertainty.items():
        for key in loadings:
            if not scale_of(key):
                raise InputError(
                    f"uncertainty.{source}: '{key}' is not a key that can be uncertain. Those are the rates, "
                    "chances and times of faults, regimes, remedies and parts, written in full, as in "
                    "faults.gpu.rate_per_1000_host_days or repair.remedies.swap.time_h.mean."
                )
    if upward := {key: MOST_ERRORS * error for key, error in standard_errors(scenario).items()}:
        quicker = {
            key: -shift if re.search(_MORE_EVENTS_IF_LOWER, key) else shift for key, shift in upward.items()
        }
        try:
            for shifts in (upward, quicker):
                check_size(_shifted(scenario, shifts))
        except InputError as error:
            raise InputError(f"uncertainty: {MOST_ERRORS:g} standard errors off, {error}") from None


def _shifted(scenario: _Scenario, shifts: Mapping[str, float]) -> _Scenario:
    for key, shift in shifts.items():
        scale = scale_of(key)
        assert scale
        scenario = _changed(scenario, key.split("."), partial(scale.moved, shift=max(-50, min(shift, 50))))
    return scenario


def _changed(node: Any, path: Sequence[str], change: Callable[[float], float]) -> Any:
    """A copy with the number at `path` changed. If there is none, the node itself."""
    if not path:
        return change(node) if isinstance(node, float) else node
    inside = {str(n): each for n, each in enumerate(node)} if isinstance(node, tuple) else node
    old = dict(inside).get(path[0]) if isinstance(inside, dict | Section) else None
    if (new := _changed(old, path[1:], change)) is old:
        return node
    if isinstance(node, Section):
        return node.model_copy(update={path[0]: new})
    changed = inside | {path[0]: new}
    return tuple(changed.values()) if isinstance(node, tuple) else changed

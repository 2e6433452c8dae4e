"""The sections that change a fleet as time passes: `incidents`, `regimes` and `campaigns`."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from pydantic import Field

from fleetsim.scenario.base import MAX_VALUE, Count, Name, NonNegative, PositiveCount, Real, Section
from fleetsim.scenario.factors import Factors, factor_for

INCIDENT_FACTORS = ("rate_factor", "false_alarm_factor", "repair_time_factor", "lead_time_factor")


class Incident(Section):
    at_h: NonNegative
    fault: Name | None = None
    hosts: tuple[Count, ...] = ()
    racks: tuple[Count, ...] = ()
    for_h: NonNegative = 0.0
    rate_factor: Factors = 1.0
    false_alarm_factor: Factors = 1.0
    repair_time_factor: Factors = 1.0
    lead_time_factor: Factors = 1.0


class Window(NamedTuple):
    start_h: float
    end_h: float
    factor: float


def windows_of(incidents: Iterable[Incident], field: str, name: str) -> list[Window]:
    """The times in which one of `INCIDENT_FACTORS` changes the fault, test, remedy or part of this name."""
    windows = (Window(i.at_h, i.at_h + i.for_h, factor_for(getattr(i, field), name)) for i in incidents)
    return [window for window in windows if window.factor != 1]


class Regime(Section):
    mean_days: Annotated[Real, Field(ge=0.01, le=MAX_VALUE)]
    rate_factor: Factors = 1.0
    next: dict[Name, NonNegative] = Field(default_factory=dict)
    """Relative weights. With none, each other regime is as likely."""


class Campaign(Section):
    at_h: NonNegative
    remedy: Name
    hosts_at_once: PositiveCount = 1
    rate_factor: Factors = 1.0

"""The sections that change a fleet as time passes: `incidents`, `regimes` and `campaigns`."""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from fleetsim.scenario.base import MAX_VALUE, Count, Name, NonNegative, PositiveCount, Real, Section, Share
from fleetsim.scenario.draws import Draw, mean_of
from fleetsim.scenario.factors import Factors, factor_for
from fleetsim.scenario.repair import YEAR_H

Target = Literal["power_domain", "cooling_domain", "switch", "power", "cooling", "grid", "storage"]
INCIDENT_FACTORS = ("rate_factor", "false_alarm_factor", "repair_time_factor", "lead_time_factor")


class Incident(Section):
    """Each replicate turns one that has `per_year`, or a draw, into copies with a plain time and length."""

    at_h: NonNegative | None = None
    """When it begins. An incident needs this or `per_year`."""
    per_year: NonNegative | None = None
    """Its rate, if it comes at random. For domains and switches, that of each."""
    fault: Name | None = None
    """A name under `faults`, whose rate may be 0. It strikes `hosts` and `racks`."""
    hosts: tuple[Count, ...] = ()
    """The hosts that `fault` strikes, numbered from 0."""
    racks: tuple[Count, ...] = ()
    """The racks that `fault` strikes, numbered from 0."""
    for_h: Draw = 0.0
    """How long its factors, its heat and what it takes last."""
    rate_factor: Factors = 1.0
    """On the rates of faults, by fault."""
    false_alarm_factor: Factors = 1.0
    """On false alarms, by test."""
    repair_time_factor: Factors = 1.0
    """On the times of remedies, by remedy."""
    lead_time_factor: Factors = 1.0
    """On lead times, by part."""
    ambient_rise_c: Annotated[Real, Field(ge=0, le=50)] = 0.0
    """Added to the outdoor temperature."""
    takes: Target | None = None
    """What it takes away."""
    domains: tuple[Count, ...] = ()
    """Which domains or switches it takes, numbered from 0. With none, a random one."""
    leaves: Share = 0.0
    """The share that remains of what it takes."""

    @property
    def per_h(self) -> float:
        return (self.per_year or 0.0) / YEAR_H

    @property
    def factors_set(self) -> list[str]:
        return [field for field in INCIDENT_FACTORS if getattr(self, field) != 1]

    @property
    def span_h(self) -> tuple[float, float]:
        assert self.at_h is not None
        return self.at_h, self.at_h + mean_of(self.for_h)


class Window(NamedTuple):
    start_h: float
    end_h: float
    factor: float


def windows_of(incidents: Iterable[Incident], field: str, name: str) -> list[Window]:
    """The times in which one of `INCIDENT_FACTORS` changes the fault, test, remedy or part of this name."""
    windows = (
        Window(*i.span_h, factor_for(getattr(i, field), name)) for i in incidents if i.at_h is not None
    )
    return [window for window in windows if window.factor != 1]


class Regime(Section):
    mean_days: Annotated[Real, Field(ge=0.01, le=MAX_VALUE)]
    """The mean stay in it. Stays are exponential."""
    rate_factor: Factors = 1.0
    """On the rates of faults, by fault."""
    next: dict[Name, NonNegative] = Field(default_factory=dict)
    """Relative weights of the regimes that may follow. With none, each other one is as likely."""


class Campaign(Section):
    at_h: NonNegative
    """When it starts."""
    remedy: Name
    """The name under `repair.remedies` that it gives every host."""
    hosts_at_once: PositiveCount = 1
    """The most that it has out at a time."""
    rate_factor: Factors = 1.0
    """On the rates of the hosts that it has reached, by fault."""

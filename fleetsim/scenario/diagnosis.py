"""The `diagnosis` section: tests, and the beliefs at which operators act."""

from typing import Annotated

from pydantic import Field, field_validator

from fleetsim.scenario.base import MAX_VALUE, Name, NonNegative, PositiveCount, Real, Section, Share
from fleetsim.scenario.draws import INSTANT_H, Draw, mean_of

_Period = Annotated[Real, Field(ge=1e-4, le=MAX_VALUE)]


class Test(Section):
    sensitivity: Annotated[dict[Name, Share], Field(min_length=1)]
    """By fault, the chance that one run finds it."""
    false_alarm: Annotated[Real, Field(ge=0, le=0.999)] = 0.0
    """The chance of an alarm in one run on a sound host."""


class Check(Test):
    """It runs beside the jobs."""

    every_h: _Period
    """Its period. Five minutes is 0.0833."""
    time_h: NonNegative = 0.0
    """Until the result."""


class Screen(Test):
    """It takes the host out of service."""

    time_h: Draw
    """One run, with a mean of a second or more."""
    every_h: _Period | None = None
    """Its period on each host. Null is no schedule."""
    hosts_at_once: PositiveCount = 1
    """How many hosts come due together. A job pays one restart for all of them."""
    idle_only: bool = False
    """A screen that is due waits until no job holds the host."""
    burn_in: bool = False
    """It runs after each repair."""
    confirms: bool = False
    """It runs on a suspicion between `diagnosis.test_above` and `diagnosis.drain_above`."""

    @field_validator("time_h")
    @classmethod
    def _takes_time(cls, time_h: Draw) -> Draw:
        if mean_of(time_h) < INSTANT_H:  # Else a repair and its burn-in could alternate at one instant.
            raise ValueError("should be a second or more, since a screen takes its host out of service")
        return time_h


class Diagnosis(Section):
    checks: dict[Name, Check] = Field(default_factory=dict)
    """Tests that run beside the jobs."""
    screens: dict[Name, Screen] = Field(default_factory=dict)
    """Tests that take the host out of service."""
    test_above: Share = 0.0
    """The belief in a fault from which a host is tested once it is idle."""
    drain_above: Share | None = 0.0
    """The belief from which it is drained and repaired. Null is never."""
    skip_below: Share = 0.0
    """A remedy is passed over below this belief in the faults that it fixes."""

    @property
    def tests(self) -> dict[str, Check | Screen]:
        return {**self.checks, **self.screens}

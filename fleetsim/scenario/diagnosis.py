"""The `diagnosis` section: tests, and the beliefs at which operators act."""

from typing import Annotated

from pydantic import Field, field_validator

from fleetsim.scenario.base import MAX_VALUE, Name, NonNegative, PositiveCount, Real, Section, Share
from fleetsim.scenario.draws import INSTANT_H, Draw, mean_of

_Period = Annotated[Real, Field(ge=1e-4, le=MAX_VALUE)]


class Test(Section):
    sensitivity: Annotated[dict[Name, Share], Field(min_length=1)]
    false_alarm: Annotated[Real, Field(ge=0, le=0.999)] = 0.0


class Check(Test):
    """It runs beside the jobs."""

    every_h: _Period
    time_h: NonNegative = 0.0


class Screen(Test):
    """It takes the host out of service."""

    time_h: Draw
    every_h: _Period | None = None
    hosts_at_once: PositiveCount = 1
    idle_only: bool = False
    burn_in: bool = False
    confirms: bool = False

    @field_validator("time_h")
    @classmethod
    def _takes_time(cls, time_h: Draw) -> Draw:
        if mean_of(time_h) < INSTANT_H:  # Else a repair and its burn-in could alternate at one instant.
            raise ValueError("should be a second or more, since a screen takes its host out of service")
        return time_h


class Diagnosis(Section):
    checks: dict[Name, Check] = Field(default_factory=dict)
    screens: dict[Name, Screen] = Field(default_factory=dict)
    test_above: Share = 0.0
    drain_above: Share | None = 0.0
    skip_below: Share = 0.0

    @property
    def tests(self) -> dict[str, Check | Screen]:
        return {**self.checks, **self.screens}

"""The `faults`, `incidents` and `replay` sections."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from fleetsim.scenario.base import Count, Name, NonNegative, Section, Share
from fleetsim.scenario.draws import Draw, mean_of

Effect = Literal["crash", "nic_down", "straggle"]
TimeUnit = Literal["seconds", "minutes", "hours", "days"]
DateOrder = Literal["day_first", "month_first"]


class FaultMode(Section):
    rate_per_1000_host_days: NonNegative = 0.0
    effect: Effect = "crash"
    slowdown: Draw = 1.0
    detect_h: Draw | None = 0.0
    clears_h: Draw | None = None
    fixed_by: dict[Name, Share] = Field(default_factory=dict)
    symptom: Name | None = None

    @field_validator("slowdown")
    @classmethod
    def _slows(cls, slowdown: Draw) -> Draw:
        if mean_of(slowdown) < 1:
            raise ValueError("should be at least 1: it is how many times longer compute takes")
        return slowdown

    @property
    def rate_per_host_h(self) -> float:
        return self.rate_per_1000_host_days / 24_000


class Incident(Section):
    at_h: NonNegative
    fault: Name
    hosts: Annotated[tuple[Count, ...], Field(min_length=1)]


class Replay(Section):
    file: Annotated[str, Field(min_length=1)] | None = None
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None

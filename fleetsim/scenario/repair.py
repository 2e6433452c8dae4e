"""The `repair` and `parts` sections."""

import re
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from fleetsim.scenario.base import (
    Count,
    Name,
    NonNegative,
    Positive,
    PositiveCount,
    Real,
    Section,
    Share,
    Whole,
)
from fleetsim.scenario.draws import Draw

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
YEAR_DAYS = 365
YEAR_H = YEAR_DAYS * 24


def _clock_time(value: object) -> str:
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00", str(value))
    if match is None:
        raise ValueError("should be a time of day from 00:00 to 24:00")
    return match[0].zfill(5)


def _lowercase(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _minutes(clock_time: str) -> int:
    return 60 * int(clock_time[:2]) + int(clock_time[3:])


class Remedy(Section):
    time_h: Draw
    technician: bool = False
    part: Name | None = None
    fru: Name | None = None
    in_service: bool = False
    cuts_links: bool = False
    neighbors: Literal["drained", "healthy"] | None = None


class Shift(Section):
    technicians: Count = 1
    days: tuple[Annotated[Weekday, BeforeValidator(_lowercase)], ...] = WEEKDAYS
    start: Annotated[str, BeforeValidator(_clock_time)] = "00:00"
    end: Annotated[str, BeforeValidator(_clock_time)] = "24:00"
    works_holidays: bool = False
    wage_factor: Annotated[Real, Field(ge=0, le=100)] = 1.0

    @property
    def start_min(self) -> int:
        return _minutes(self.start)

    @property
    def length_min(self) -> int:
        """A shift that ends when it starts lasts a whole day."""
        return (_minutes(self.end) - self.start_min) % 1440 or 1440


class Retirement(Section):
    repairs: PositiveCount | None = None
    within_days: Positive = 30.0
    part_wait_h: NonNegative | None = None
    replacement_h: Draw = 0.0


class Repair(Section):
    remedies: dict[Name, Remedy] = Field(default_factory=dict)
    playbooks: dict[Name, tuple[Name, ...]] = Field(default_factory=dict)
    shifts: dict[Name, Shift] = Field(default_factory=dict)
    holidays: tuple[Annotated[Whole, Field(ge=0, lt=YEAR_DAYS)], ...] = ()
    travel_h: Draw = 0.0
    priorities: dict[Name, Real] = Field(default_factory=dict)
    memory_days: NonNegative = 0.0
    max_hosts_out: PositiveCount | None = None
    retirement: Retirement = Retirement()


class Stocking(Section):
    stock: Count | None = None
    lead_time_h: Draw = 0.0
    reorder_point: Count | None = None
    batch: PositiveCount = 1


class Part(Stocking):
    price_usd: NonNegative = 0.0
    refund_share: Share = 0.0
    """Of the price, for the part that was taken out."""

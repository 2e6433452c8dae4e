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
CLOCK_TIME = r"([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00"
YEAR_DAYS = 365
YEAR_H = YEAR_DAYS * 24


def clock_time(value: object) -> str:
    match = re.fullmatch(CLOCK_TIME, str(value))
    if match is None:
        raise ValueError("should be a time of day from 00:00 to 24:00")
    return match[0].zfill(5)


def _lowercase(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _minutes(time: str) -> int:
    return 60 * int(time[:2]) + int(time[3:])


class Remedy(Section):
    time_h: Draw
    """One try."""
    technician: bool = False
    """It needs one throughout."""
    part: Name | None = None
    """A name under `parts`. Each try uses one up."""
    fru: Name | None = None
    """In place of `part`: the name under `bom.frus` that it swaps."""
    in_service: bool = False
    """The host serves through it. Only with no technician and no part."""
    cuts_links: bool = False
    """Torus: the host's neighbors lack their links to it during the work."""
    neighbors: Literal["drained", "healthy"] | None = None
    """Torus: what the host's neighbors must be before it starts."""


class Shift(Section):
    technicians: Count = 1
    """How many are on duty."""
    days: tuple[Annotated[Weekday, BeforeValidator(_lowercase)], ...] = WEEKDAYS
    """Those on which it starts."""
    start: Annotated[str, BeforeValidator(clock_time)] = "00:00"
    """The time of day at which it starts."""
    end: Annotated[str, BeforeValidator(clock_time)] = "24:00"
    """It may be past midnight. The same as `start` means 24 hours."""
    works_holidays: bool = False
    """It is on duty on `repair.holidays` too."""
    wage_factor: Annotated[Real, Field(ge=0, le=100)] = 1.0
    """On `costs.wage_usd_per_h`."""

    @property
    def start_min(self) -> int:
        return _minutes(self.start)

    @property
    def length_min(self) -> int:
        """A shift that ends when it starts lasts a whole day."""
        return (_minutes(self.end) - self.start_min) % 1440 or 1440


class Retirement(Section):
    repairs: PositiveCount | None = None
    """A host is retired at this many repairs. Null is never."""
    within_days: Positive = 30.0
    """The time over which they are counted."""
    part_wait_h: NonNegative | None = None
    """It is also retired after this long a wait for a part. Null is never."""
    replacement_h: Draw = 0.0
    """Until a new host serves in its place."""


class Repair(Section):
    remedies: dict[Name, Remedy] = Field(default_factory=dict)
    """What operators can do to a host."""
    playbooks: dict[Name, tuple[Name, ...]] = Field(default_factory=dict)
    """By symptom, the remedies and screens to go through in order, the last again and again. By default,
    those that can fix any fault with the symptom, quickest first; a fault with no `fixed_by` gets none. One
    that can end in a remedy that takes under a second and has under a 1% chance is refused."""
    shifts: dict[Name, Shift] = Field(default_factory=dict)
    """Overlapping shifts add up. With none at all, technicians are unlimited."""
    holidays: tuple[Annotated[Whole, Field(ge=0, lt=YEAR_DAYS)], ...] = ()
    """Days of the year, from 0 at time 0. They come again each year."""
    travel_h: Draw = 0.0
    """A technician's way to a host."""
    priorities: dict[Name, Real] = Field(default_factory=dict)
    """By symptom. The highest gets technicians and parts first, and one left out has 0."""
    memory_days: NonNegative = 0.0
    """A symptom that is back within this time gets the next remedy."""
    max_hosts_out: PositiveCount | None = None
    """The most hosts that operators have out at once. Null is any number."""
    retirement: Retirement = Retirement()
    """When operators give up on a host."""


class Stocking(Section):
    stock: Count | None = None
    """On the shelf at the start. Null is unlimited, which a depot cannot be."""
    lead_time_h: Draw = 0.0
    """From an order to its delivery by the supplier."""
    reorder_point: Count | None = None
    """The position at which to order, at most `stock`. Null is after each batch used."""
    batch: PositiveCount = 1
    """Parts in an order."""


class Part(Stocking):
    price_usd: NonNegative = 0.0
    """Of one part."""
    refund_share: Share = 0.0
    """Of the price, for the part that was taken out, as under a warranty."""

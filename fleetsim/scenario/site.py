"""The `power`, `cooling`, `ambient`, `grid` and `storage` sections: what the hosts depend on."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from fleetsim.scenario.base import (
    FileName,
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
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.repair import YEAR_DAYS

Celsius = Annotated[Real, Field(ge=-90, le=60)]
Degrees = Annotated[Real, Field(ge=0, le=100)]
_Generators = Annotated[Whole, Field(ge=0, le=1000)]


class PowerRecovery(Section):
    """How hosts come back, whatever took their power."""

    racks_per_min: Positive | None = None
    """How fast racks get their power back. Null is all at once."""
    boot_min: Draw = 0.0
    """From then until a rack serves."""
    fail_chance: Share = 0.0
    """The chance that a host comes back with `fault`."""
    fault: Name | None = None
    """The name under `faults` that such a host comes back with."""


class Power(Section):
    busy_w: NonNegative = 0.0
    """An accelerator that computes."""
    waiting_w: NonNegative = 0.0
    """An accelerator that a job holds and that does not compute."""
    idle_w: NonNegative = 0.0
    """An accelerator at any other time with power."""
    host_w: NonNegative = 0.0
    """The rest of a host."""
    network_w: NonNegative = 0.0
    """The whole fabric."""
    pue: Annotated[Real, Field(ge=1, le=10)] = 1.0
    """The meter's reading over what hosts and the fabric draw, in cool weather."""
    cap_kw: Positive | None = None
    """The limit on the site, at the meter."""
    racks_per_domain: PositiveCount | None = None
    """Consecutive racks that share a feed. Null is the whole cluster."""
    domain_cap_kw: Positive | None = None
    """The limit on the draw of each power domain's hosts."""
    speed_exponent: Annotated[Real, Field(ge=1, le=4)] = 2.0
    """Under a throttle, the watts for computing go as this power of the speed. The default is an
    assumption."""
    min_speed: Annotated[Real, Field(ge=0.05, le=1)] = 0.25
    """Below this share of full speed, hosts are switched off instead."""
    recovery: PowerRecovery = PowerRecovery()
    """How hosts come back, whatever took their power."""

    @property
    def is_metered(self) -> bool:
        return any((self.busy_w, self.waiting_w, self.idle_w, self.host_w, self.network_w))


class CoolingCurve(NamedTuple):
    free_below_c: float
    pue_per_c: float
    rated_c: float
    derate_per_c: float


# Assumptions. Liquid runs warm, so it needs chillers later and less.
_CURVES = {
    None: CoolingCurve(18.0, 0.0, 32.0, 0.0),
    "air": CoolingCurve(18.0, 0.012, 32.0, 0.04),
    "liquid": CoolingCurve(30.0, 0.006, 40.0, 0.03),
}


class Cooling(Section):
    kind: Literal["air", "liquid"] | None = None
    """It gives the defaults of `free_below_c`, `pue_per_c`, `rated_c` and `derate_per_c`."""
    racks_per_domain: PositiveCount | None = None
    """Consecutive racks that share a cooling loop. Null is the whole cluster."""
    domain_cap_kw: Positive | None = None
    """The limit on the draw of each cooling domain's hosts."""
    free_below_c: Celsius | None = None
    """The temperature above which PUE rises. Null is the kind's."""
    pue_per_c: Share | None = None
    """By how much it rises with each degree. Null is the kind's."""
    rated_c: Celsius | None = None
    """The temperature above which cooling falls short. Null is the kind's."""
    derate_per_c: Share | None = None
    """The share of its capacity that it loses with each degree. Null is the kind's."""

    @property
    def curve(self) -> CoolingCurve:
        """What is null comes from the kind."""
        own = {key: value for key in CoolingCurve._fields if (value := getattr(self, key)) is not None}
        return _CURVES[self.kind]._replace(**own)


class Ambient(Section):
    mean_c: Celsius = 15.0
    """Over the year."""
    daily_range_c: Degrees = 0.0
    """From the low to the high of a day."""
    seasonal_range_c: Degrees = 0.0
    """From the lowest to the highest of the year's daily means."""
    hottest_day: Annotated[Real, Field(ge=0, le=YEAR_DAYS)] = 200.0
    """Counted from time 0."""
    file: FileName | None = None
    """A table of temperatures, in place of the daily and yearly waves."""
    time_unit: TimeUnit | None = None
    """Of times in the file that are bare numbers."""
    date_order: DateOrder | None = None
    """Of dates like 03/04/2024. Null tells it from the file."""


class Grid(Section):
    """What stands between a failure of the grid and the hosts."""

    battery_min: NonNegative = 0.0
    """How long batteries carry the site."""
    generators: _Generators = 0
    """How many there are."""
    generators_needed: Annotated[_Generators, Field(ge=1)] = 1
    """How many carry the whole site."""
    start_chance: Share = 1.0
    """The chance that each one starts."""
    transfer_chance: Share = 1.0
    """The chance that the site can switch to them at all."""
    start_min: NonNegative = 0.0
    """From the failure until they give power."""
    fuel_h: NonNegative | None = None
    """How long they run. Null is without end."""


class Storage(Section):
    gbyte_s: Positive | None = None
    """Its bandwidth, which all jobs and services share. Null is unlimited."""

"""The `power`, `cooling`, `ambient`, `grid` and `storage` sections: what the hosts depend on."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from fleetsim.scenario.base import Name, NonNegative, Positive, PositiveCount, Real, Section, Share, Whole
from fleetsim.scenario.draws import Draw
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.repair import YEAR_DAYS

Celsius = Annotated[Real, Field(ge=-90, le=60)]
Degrees = Annotated[Real, Field(ge=0, le=100)]
_Generators = Annotated[Whole, Field(ge=0, le=1000)]


class PowerRecovery(Section):
    """How hosts come back, whatever took their power."""

    racks_per_min: Positive | None = None
    boot_min: Draw = 0.0
    fail_chance: Share = 0.0
    fault: Name | None = None


class Power(Section):
    busy_w: NonNegative = 0.0
    waiting_w: NonNegative = 0.0
    idle_w: NonNegative = 0.0
    host_w: NonNegative = 0.0
    network_w: NonNegative = 0.0
    pue: Annotated[Real, Field(ge=1, le=10)] = 1.0
    cap_kw: Positive | None = None
    """At the meter."""
    racks_per_domain: PositiveCount | None = None
    domain_cap_kw: Positive | None = None
    speed_exponent: Annotated[Real, Field(ge=1, le=4)] = 2.0
    min_speed: Annotated[Real, Field(ge=0.05, le=1)] = 0.25
    recovery: PowerRecovery = PowerRecovery()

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
    racks_per_domain: PositiveCount | None = None
    domain_cap_kw: Positive | None = None
    free_below_c: Celsius | None = None
    pue_per_c: Share | None = None
    rated_c: Celsius | None = None
    derate_per_c: Share | None = None

    @property
    def curve(self) -> CoolingCurve:
        """What is null comes from the kind."""
        own = {key: value for key in CoolingCurve._fields if (value := getattr(self, key)) is not None}
        return _CURVES[self.kind]._replace(**own)


class Ambient(Section):
    mean_c: Celsius = 15.0
    daily_range_c: Degrees = 0.0
    seasonal_range_c: Degrees = 0.0
    hottest_day: Annotated[Real, Field(ge=0, le=YEAR_DAYS)] = 200.0
    file: Annotated[str, Field(min_length=1)] | None = None
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None


class Grid(Section):
    """What stands between a failure of the grid and the hosts."""

    battery_min: NonNegative = 0.0
    generators: _Generators = 0
    generators_needed: Annotated[_Generators, Field(ge=1)] = 1
    start_chance: Share = 1.0
    transfer_chance: Share = 1.0
    start_min: NonNegative = 0.0
    fuel_h: NonNegative | None = None


class Storage(Section):
    gbyte_s: Positive | None = None

"""The `faults`, `fabric_faults` and `replay` sections."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from fleetsim.scenario.base import Name, NonNegative, Real, Section, Share
from fleetsim.scenario.draws import Draw, Exponential, Lognormal, Weibull, mean_of
from fleetsim.scenario.factors import Calendar, Factor, HostFactor, WeeklyCycle, holds
from fleetsim.scenario.repair import YEAR_DAYS

Effect = Literal["crash", "nic_down", "accelerator_down", "straggle", "corrupt", "latent"]
TimeUnit = Literal["seconds", "minutes", "hours", "days"]
DateOrder = Literal["day_first", "month_first"]


class FaultMode(WeeklyCycle):
    rate_per_1000_host_days: NonNegative = 0.0
    life_days: Draw | None = None
    unit: Name | None = None
    effect: Effect = "crash"
    slowdown: Draw = 1.0
    detect_h: Draw | None = 0.0
    clears_h: Draw | None = None
    worsens_to: Name | None = None
    worsens_h: Draw | None = None
    fixed_by: dict[Name, Share] = Field(default_factory=dict)
    relapses: dict[Name, Share] = Field(default_factory=dict)
    relapse_h: Draw | None = None
    symptom: Name | None = None
    wrong_host: Share = 0.0
    prior: Annotated[Real, Field(ge=1e-12, le=0.999)] = 0.01
    idle_factor: HostFactor = 1.0
    lemon_factor: HostFactor = 1.0
    by_month: Annotated[tuple[Factor, ...], holds(12)] | None = None
    doubling_c: Annotated[Real, Field(ge=1, le=1000)] | None = None
    scope: Literal["host", "rack"] = "host"
    batch_chance: Share = 0.0
    batch_hosts: Annotated[Real, Field(ge=2, le=1e6)] = 2.0

    @field_validator("slowdown")
    @classmethod
    def _slows(cls, slowdown: Draw) -> Draw:
        if mean_of(slowdown) < 1:
            raise ValueError("should be at least 1: it is how many times longer compute takes")
        return slowdown

    @field_validator("life_days")
    @classmethod
    def _has_a_hazard(cls, life: Draw | None) -> Draw | None:
        if life is None:
            return None
        if not isinstance(life, Exponential | Weibull | Lognormal):
            raise ValueError("should be a weibull, lognormal or exponential draw")
        if life.mean < 1e-6 or (isinstance(life, Lognormal) and life.sigma < 1e-3):
            raise ValueError("needs a mean above 0 and, if lognormal, a sigma of 0.001 or more")
        return life

    @property
    def rate_per_host_h(self) -> float:
        return self.rate_per_1000_host_days / 24_000

    def mean_batch(self, fleet_hosts: int) -> float:
        """How many hosts one strike takes. None takes more than the fleet."""
        extra = self.batch_hosts - 2
        return 1 + self.batch_chance * (1 + extra * (1 - (extra / (extra + 1)) ** max(0, fleet_hosts - 2)))

    @property
    def calendar(self) -> Calendar:
        return super().calendar + ([(YEAR_DAYS * 24 / 12, self.by_month)] if self.by_month else [])


class FabricFault(Section):
    """Of a torus's cable or optical switch. Its hosts serve on, and through the repair."""

    unit: Literal["cable", "switch"]
    remedy: Name
    rate_per_1000_unit_days: NonNegative = 0.0
    at_h: tuple[NonNegative, ...] = ()


class LogColumns(Section):
    """The titles that a fault log gives its columns."""

    host: Name | None = None
    start: Name | None = None
    end: Name | None = None
    cause: Name | None = None


class Replay(Section):
    file: Annotated[str, Field(min_length=1)] | None = None
    columns: LogColumns = LogColumns()
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None

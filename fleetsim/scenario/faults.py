"""The `faults`, `fabric_faults` and `replay` sections."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from fleetsim.scenario.base import FileName, Name, NonNegative, Real, Section, Share
from fleetsim.scenario.draws import Draw, Exponential, Lognormal, Weibull, mean_of
from fleetsim.scenario.factors import Calendar, Factor, Holds, HostFactor, WeeklyCycle
from fleetsim.scenario.repair import YEAR_DAYS

Effect = Literal["crash", "nic_down", "accelerator_down", "straggle", "corrupt", "latent"]
TimeUnit = Literal["seconds", "minutes", "hours", "days"]
DateOrder = Literal["day_first", "month_first"]


class FaultMode(WeeklyCycle):
    rate_per_1000_host_days: NonNegative = 0.0
    """The Poisson rate on serving hosts, busy or idle."""
    life_days: Draw | None = None
    """The life of each unit, beside any rate: a weibull, lognormal or exponential draw."""
    unit: Name | None = None
    """The node, FRU or component that it sits on. Null is the host."""
    effect: Effect = "crash"
    """What it does to its host."""
    slowdown: Draw = 1.0
    """How many times longer a straggler computes. The mean must be 1 or more."""
    detect_h: Draw | None = 0.0
    """Until it is noticed. A job hangs this long after a crash. With null only a test finds it."""
    clears_h: Draw | None = None
    """Until it goes by itself. Null is never."""
    worsens_to: Name | None = None
    """The fault that it becomes after `worsens_h`."""
    worsens_h: Draw | None = None
    """The time in service until it becomes `worsens_to`."""
    fixed_by: dict[Name, Share] = Field(default_factory=dict)
    """The truth: by remedy, the chance that one try fixes it. A crash needs this, a swap of its FRU, or
    `clears_h`."""
    relapses: dict[Name, Share] = Field(default_factory=dict)
    """By remedy, the chance that its fix does not hold."""
    relapse_h: Draw | None = None
    """The time in service until a fix that does not hold gives way."""
    symptom: Name | None = None
    """What operators see. Faults with one symptom share a playbook. Null is the fault's own name."""
    wrong_host: Share = 0.0
    """The chance that the symptom points at another host of the job."""
    prior: Annotated[Real, Field(ge=1e-12, le=0.999)] = 0.01
    """Operators' belief that a host has it, before any evidence."""
    idle_factor: HostFactor = 1.0
    """On the rate, while no job holds the host."""
    lemon_factor: HostFactor = 1.0
    """On the rate of the hosts that are lemons."""
    by_month: Annotated[tuple[Factor, ...], AfterValidator(Holds(12))] | None = None
    """12 factors on the rate, for the twelfths of a 365-day year that starts at time 0."""
    doubling_c: Annotated[Real, Field(ge=1, le=1000)] | None = None
    """The rate doubles with each so many degrees above `cooling.rated_c`."""
    scope: Literal["host", "rack"] = "host"
    """What one strike takes."""
    batch_chance: Share = 0.0
    """The share of strikes that take several hosts, from anywhere in the fleet."""
    batch_hosts: Annotated[Real, Field(ge=2, le=1e6)] = 2.0
    """How many such a strike takes, on average."""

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
    """What fails."""
    remedy: Name
    """The name under `repair.remedies` that mends it."""
    rate_per_1000_unit_days: NonNegative = 0.0
    """The Poisson rate of each cable or switch."""
    at_h: tuple[NonNegative, ...] = ()
    """Times at which a random one fails besides."""


class LogColumns(Section):
    """The titles that a fault log gives its columns."""

    host: Name | None = None
    """The title of the column of hosts. Null is the format's own."""
    start: Name | None = None
    """The title of the column of starts. Null is the format's own."""
    end: Name | None = None
    """The title of the column of ends. Null is the format's own."""
    cause: Name | None = None
    """The title of the column of causes. A replay treats all causes alike."""


class Replay(Section):
    file: FileName | None = None
    """A fault log. Each outage is a crash that lasts just as long as the log says."""
    columns: LogColumns = LogColumns()
    """The log's own titles for its columns."""
    time_unit: TimeUnit | None = None
    """Of times that are bare numbers. With null they are read as hours, with a warning."""
    date_order: DateOrder | None = None
    """Of dates like 03/04/2024. Null tells it from the file."""

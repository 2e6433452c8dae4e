"""The `run` section: how long, how often, and what to keep."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fleetsim.scenario.base import Name, Positive, Real, Section, Whole
from fleetsim.scenario.loadings import dotted

MAX_DAYS = 36_500
MAX_REPLICATES = 100_000


def _by_figure(margins: object) -> object:
    if not isinstance(margins, dict):
        raise ValueError("should name a metric, as in run.precision.goodput=0.002")
    return dotted(margins)


class Run(Section):
    days: Annotated[Real, Field(ge=1e-6, le=MAX_DAYS)] = 30.0
    """Measured days. Time 0 is their start, a Monday at 00:00."""
    warmup_days: Annotated[Real, Field(ge=0, le=MAX_DAYS)] | Literal["auto"] = 0.0
    """Simulated before time 0, and not measured. `auto` chooses it from pilot runs."""
    replicates: Annotated[Whole, Field(ge=1, le=MAX_REPLICATES)] = 10
    """Independent runs, from which the intervals come."""
    precision: Annotated[dict[str, Positive], BeforeValidator(_by_figure)] = Field(default_factory=dict)
    """By figure, the most that its 95% interval may reach to either side, as in `{goodput: 0.002}`.
    Replicates are added until it holds."""
    max_replicates: Annotated[Whole, Field(ge=10, le=MAX_REPLICATES)] | Literal["auto"] = "auto"
    """The most that `run.precision` runs, and that `plan` gives one choice. `auto` is 500 to 4,000: 200,000
    over the days, faults and jobs of a replicate. With services or unlike workers it is 500."""
    seed: Annotated[Whole, Field(ge=0)] = 0
    """Scenarios with the same seed meet the same faults."""
    workers: Annotated[Whole, Field(ge=1, le=1024)] | Literal["auto"] = "auto"
    """Processes, which change no result. `auto` uses all cores once a run proves long enough to gain."""
    events: bool = False
    """Write `events.csv` and `job_events.csv` for the first replicate."""
    headline_job: Name | None = None
    """The job whose steps `metrics` reports. Null is the first."""
    headline_service: Name | None = None
    """The service whose requests `metrics` reports. Null is the first."""

    @property
    def known_warmup_days(self) -> float:
        """A study turns `auto` into a number before it simulates. Until then it counts as none."""
        return 0.0 if self.warmup_days == "auto" else self.warmup_days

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
    warmup_days: Annotated[Real, Field(ge=0, le=MAX_DAYS)] | Literal["auto"] = 0.0
    replicates: Annotated[Whole, Field(ge=1, le=MAX_REPLICATES)] = 10
    precision: Annotated[dict[str, Positive], BeforeValidator(_by_figure)] = Field(default_factory=dict)
    """By figure, the most that its 95% interval may reach to either side."""
    max_replicates: Annotated[Whole, Field(ge=10, le=MAX_REPLICATES)] | Literal["auto"] = "auto"
    seed: Annotated[Whole, Field(ge=0)] = 0
    workers: Annotated[Whole, Field(ge=1, le=1024)] | Literal["auto"] = "auto"
    events: bool = False
    headline_job: Name | None = None
    headline_service: Name | None = None

    @property
    def known_warmup_days(self) -> float:
        """A study turns `auto` into a number before it simulates. Until then it counts as none."""
        return 0.0 if self.warmup_days == "auto" else self.warmup_days

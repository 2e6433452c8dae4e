"""The `run` section: how long, how often, and what to keep."""

from typing import Annotated, Literal

from pydantic import Field

from fleetsim.scenario.base import Name, Real, Section, Whole

MAX_DAYS = 36_500


class Run(Section):
    days: Annotated[Real, Field(ge=1e-6, le=MAX_DAYS)] = 30.0
    warmup_days: Annotated[Real, Field(ge=0, le=MAX_DAYS)] = 0.0
    replicates: Annotated[Whole, Field(ge=1, le=100_000)] = 10
    seed: Annotated[Whole, Field(ge=0)] = 0
    workers: Annotated[Whole, Field(ge=1, le=1024)] | Literal["auto"] = "auto"
    events: bool = False
    headline_job: Name | None = None
    headline_service: Name | None = None

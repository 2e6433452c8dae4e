"""The `queue` and `scheduler` sections: jobs that arrive, and the rules by which all jobs get hosts."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field

from fleetsim.scenario.base import Count, Name, NonNegative, Positive, PositiveCount, Real, Section
from fleetsim.scenario.draws import Draw
from fleetsim.scenario.factors import WeeklyCycle
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.jobs import Job, Training
from fleetsim.scenario.policy import ClassPolicy

LOGGED = "logged"
"""The class of the jobs in `queue.file`. It has all the defaults unless the scenario defines it."""
NODE_FAIL = "logged_node_fail"
"""The fault that `calibrate jobs` fits to a log. It stands for every crash of a host, whatever the cause."""


class _Demand(WeeklyCycle):
    jobs_per_day: NonNegative = 0.0
    min_accelerators: PositiveCount = 1
    max_accelerators: PositiveCount | None = None
    size_exponent: Annotated[Real, Field(ge=-10, le=10)] = 1.0
    run_h: Draw = 1.0
    max_run_h: Positive | None = None


class JobClass(Training, _Demand):
    policy: ClassPolicy | None = None

    def as_job(self, accelerators: int) -> Job:
        return Job.like(self, accelerators=accelerators)

    def sizes(self, fleet_accelerators: int) -> list[int]:
        """Each is twice the one before."""
        most = self.max_accelerators or max(self.min_accelerators, fleet_accelerators // 2)
        return [self.min_accelerators << n for n in range((most // self.min_accelerators).bit_length())]


_Class = TypeVar("_Class", bound=JobClass)


class Arrivals(Section, Generic[_Class]):
    """The jobs that arrive, at one cluster or at the scheduler over several."""

    classes: dict[Name, _Class] = Field(default_factory=dict)
    file: Annotated[str, Field(min_length=1)] | None = None
    columns: tuple[Name, ...] = ()
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None
    load_factor: Annotated[Real, Field(ge=1e-6, le=1e6)] = 1.0

    @property
    def all_classes(self) -> dict[str, JobClass]:
        return {**({LOGGED: JobClass()} if self.file else {}), **self.classes}

    @property
    def has_jobs(self) -> bool:
        return bool(self.file) or any(each.jobs_per_day for each in self.classes.values())


class Queue(Arrivals[JobClass]):
    backfill: Literal["easy", "greedy", "none"] = "easy"


class Quarantine(Section):
    crashes: PositiveCount | None = None
    within_h: Positive = 1.0
    fix_h: Draw = 24.0


class Scheduling(Section):
    preempt_after_h: NonNegative | None = None
    hot_spares: Count = 0
    cold_spares: Count = 0
    cold_start_min: Draw = 0.0
    quarantine: Quarantine = Quarantine()

"""The `queue` and `scheduler` sections: jobs that arrive, and the rules by which all jobs get hosts."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field

from fleetsim.scenario.base import Count, FileName, Name, NonNegative, Positive, PositiveCount, Real, Section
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
    """The rate of Poisson arrivals."""
    min_accelerators: PositiveCount = 1
    """The smallest size. The others double it."""
    max_accelerators: PositiveCount | None = None
    """No size is larger. Null is half the fleet."""
    size_exponent: Annotated[Real, Field(ge=-10, le=10)] = 1.0
    """A size n has the weight n to the power of minus this."""
    run_h: Draw = 1.0
    """A job's useful work: its time on healthy hosts, without checkpoints."""
    max_run_h: Positive | None = None
    """Longer draws of `run_h` are cut to this."""


class JobClass(Training, _Demand):
    policy: ClassPolicy | None = None
    """This class's own policies."""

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
    """Kinds of job, each with its own stream of arrivals."""
    file: FileName | None = None
    """A job log to replay. Its jobs are of the class `logged`."""
    columns: tuple[Name, ...] = ()
    """The leading titles of a table, or of `sacct` output, that has no header."""
    time_unit: TimeUnit | None = None
    """Of bare numbers whose title gives no unit. Null is seconds."""
    date_order: DateOrder | None = None
    """Of dates like 03/04/2024. Null tells it from the file."""
    load_factor: Annotated[Real, Field(ge=1e-6, le=1e6)] = 1.0
    """It multiplies every class's rate, and divides the log's times of submission."""

    @property
    def all_classes(self) -> dict[str, JobClass]:
        return {**({LOGGED: JobClass()} if self.file else {}), **self.classes}

    @property
    def has_jobs(self) -> bool:
        return bool(self.file) or any(each.jobs_per_day for each in self.classes.values())


class Queue(Arrivals[JobClass]):
    backfill: Literal["easy", "greedy", "none"] = "easy"
    """Which later jobs may start while the first does not fit."""


class Quarantine(Section):
    crashes: PositiveCount | None = None
    """A job is held after this many quick crashes in a row. Null is never."""
    within_h: Positive = 1.0
    """A crash is quick if it comes within this time of a start."""
    fix_h: Draw = 24.0
    """How long the job is held."""


class Scheduling(Section):
    preempt_after_h: NonNegative | None = None
    """How long a job holds its hosts before one of higher priority may take them. Null is never."""
    hot_spares: Count = 0
    """Hosts that are kept free for jobs that a fault or a repair stopped."""
    cold_spares: Count = 0
    """Hosts that are switched off until another is out."""
    cold_start_min: Draw = 0.0
    """Until a cold spare joins."""
    quarantine: Quarantine = Quarantine()
    """When a job that keeps crashing is held back."""

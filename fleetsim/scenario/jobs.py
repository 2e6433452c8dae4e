"""The `jobs` section, and the groups of keys that it shares with the queue and with services."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from fleetsim.scenario.base import Name, NonNegative, Positive, PositiveCount, Real, Section, Share, Whole
from fleetsim.scenario.draws import INSTANT_H, Draw, mean_of
from fleetsim.scenario.factors import HostFactors
from fleetsim.scenario.policy import JobPolicy

SIZE_KEYS = ("hosts", "accelerators", "shape")

Priority = Annotated[Whole, Field(ge=-(10**9), le=10**9)]
Copies = Annotated[Whole, Field(ge=1, le=100_000)]


class Poison(Section):
    """Each of a `share` of the jobs gives one of its hosts the `fault`, `after_h` from every start."""

    fault: Name
    after_h: Draw
    share: Share = 1.0

    @field_validator("after_h")
    @classmethod
    def _takes_time(cls, after_h: Draw) -> Draw:
        if mean_of(after_h) < INSTANT_H:
            raise ValueError("should be a second or more, or the job could crash without end at one instant")
        return after_h


class Workload(Section):
    """Whatever holds accelerators and runs in steps."""

    priority: Priority = 0
    compute_s: Positive = 1.0
    jitter: Annotated[Real, Field(ge=0, le=2)] = 0.0
    overlap: Share = 0.0
    stress: HostFactors = 1.0


class UnlikeWorkers(Section):
    speed_spread: Share = 0.0
    workers_per_host: PositiveCount = 1
    copy_us: NonNegative = 0.0
    copy_over_nics: bool = True
    workers_per_link: Annotated[Whole, Field(ge=1, le=4096)] = 1
    timing_noise: Share = 0.0
    retune_delay_min: NonNegative = 0.0
    retune_s: NonNegative = 0.0

    @property
    def copy_s(self) -> float:
        return self.copy_us * 1e-6

    @property
    def has_unlike_workers(self) -> bool:
        """Whether each must be followed on its own."""
        return self.speed_spread > 0 or self.copy_us > 0

    @property
    def shares_links(self) -> bool:
        return self.copy_us > 0 and self.workers_per_link > 1


class Training(Workload):
    gradient_gbyte: NonNegative = 0.0
    checkpoint_min: Positive | Literal["auto", "never", "ideal"] = "ideal"
    checkpoint_write_s: NonNegative = 0.0
    checkpoint_gbyte: NonNegative = 0.0
    restart_min: Draw = 0.0
    requeue_min: Draw | None = None
    min_size_share: Annotated[Positive, Field(le=1)] = 1.0
    regrow_after_h: NonNegative = 0.0
    poison: Poison | None = None


class _Size(Section):
    hosts: PositiveCount | None = None
    accelerators: PositiveCount | None = None
    shape: Annotated[tuple[PositiveCount, ...], Field(min_length=3, max_length=3)] | None = None
    count: Copies = 1
    steps: Annotated[Whole, Field(ge=0, le=10**15)] | None = None


class Job(UnlikeWorkers, Training, _Size):
    hosts_per_replica: PositiveCount = 1
    policy: JobPolicy | None = None

    @model_validator(mode="after")
    def _has_a_size(self) -> Self:
        if all(getattr(self, key) is None for key in SIZE_KEYS):
            raise ValueError("needs a size: hosts, accelerators or shape")
        return self

    @classmethod
    def like(cls, section: Section, **keys: object) -> Self:
        """With the values of the keys that `section` shares with a job, but for `keys`."""
        shared = section.model_dump(include=set(cls.model_fields))
        return cls.model_validate(shared | keys)

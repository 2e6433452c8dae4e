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
    """The name under `faults` that the job gives one of its hosts."""
    after_h: Draw
    """From each start of the job until then, with a mean of a second or more."""
    share: Share = 1.0
    """The chance that a job, or a copy of one, is poison."""

    @field_validator("after_h")
    @classmethod
    def _takes_time(cls, after_h: Draw) -> Draw:
        if mean_of(after_h) < INSTANT_H:
            raise ValueError("should be a second or more, or the job could crash without end at one instant")
        return after_h


class Workload(Section):
    """Whatever holds accelerators and runs in steps."""

    priority: Priority = 0
    """The highest gets hosts first."""
    compute_s: Positive = 1.0
    """A healthy worker's median compute time in a step."""
    jitter: Annotated[Real, Field(ge=0, le=2)] = 0.0
    """Sigma of each worker's lognormal factor on `compute_s`, fresh every step."""
    overlap: Share = 0.0
    """The share of `compute_s` behind which the AllReduce can hide."""
    stress: HostFactors = 1.0
    """On the fault rates of the hosts that it holds, by fault."""


class UnlikeWorkers(Section):
    speed_spread: Share = 0.0
    """Sigma of each worker's lasting lognormal factor on `compute_s`."""
    workers_per_host: PositiveCount = 1
    """It divides the accelerators held in a host. Those of a worker share one jitter and one speed."""
    copy_us: NonNegative = 0.0
    """A worker's input copy in each step, with the link to itself."""
    copy_over_nics: bool = True
    """Input comes through the host's NICs, so lost ones stretch the copy. Set false for local data."""
    workers_per_link: Annotated[Whole, Field(ge=1, le=4096)] = 1
    """Consecutive workers that share an input link."""
    timing_noise: Share = 0.0
    """Sigma of the lognormal error in the times that offsets are computed from."""
    retune_delay_min: NonNegative = 0.0
    """From a change in the workers' times until new offsets."""
    retune_s: NonNegative = 0.0
    """The pause for new offsets."""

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
    """The whole model's gradient, reduced every step."""
    checkpoint_min: Positive | Literal["auto", "never", "ideal"] = "ideal"
    """Running time between writes. `auto` is the best interval, and `ideal` never loses work."""
    checkpoint_write_s: NonNegative = 0.0
    """The pause for a write. One that is cut short saves nothing."""
    checkpoint_gbyte: NonNegative = 0.0
    """What it writes to the store after that pause, and reads after `restart_min`."""
    restart_min: Draw = 0.0
    """The time to restart, in which the job holds its hosts."""
    requeue_min: Draw | None = None
    """After a crash it gives up all its hosts, and queues again this much later. With null it keeps the
    others."""
    min_size_share: Annotated[Positive, Field(le=1)] = 1.0
    """Below 1 the job is elastic, and runs on as little as this share of its hosts."""
    regrow_after_h: NonNegative = 0.0
    """The least time from an elastic job's last restart until it grows."""
    poison: Poison | None = None
    """A job that breaks a host wherever it runs."""


class _Size(Section):
    hosts: PositiveCount | None = None
    """The size of one copy."""
    accelerators: PositiveCount | None = None
    """The size in accelerators: whole hosts, or fewer than one has."""
    shape: Annotated[tuple[PositiveCount, ...], Field(min_length=3, max_length=3)] | None = None
    """Torus: the size in chips on three axes, such as `[4, 4, 8]`. Null is the most nearly cubic."""
    count: Copies = 1
    """Copies of the job."""
    steps: Annotated[Whole, Field(ge=0, le=10**15)] | None = None
    """To finish, counted from time 0. Null is endless."""


class Job(UnlikeWorkers, Training, _Size):
    hosts_per_replica: PositiveCount = 1
    """Switched: the hosts over which one copy of the model is sharded. It divides the job's hosts."""
    policy: JobPolicy | None = None
    """This job's own policies."""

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

"""The ledger's pages for jobs and services."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import NamedTuple, TypeVar

from fleetsim.models.durations import Durations
from fleetsim.models.latencies import Latencies
from fleetsim.models.step_mixture import StepMixture

_Key = TypeVar("_Key")

HELD = (
    "useful",
    "slow_network",
    "stragglers",
    "stale_offsets",
    "retuning",
    "checkpointing",
    "lost_work",
    "corrupted",
    "detection",
    "restart",
)
"""The headings for accelerators that a job holds in serving hosts."""


class JobEvent(NamedTuple):
    time_h: float
    job: str
    event: str
    accelerators: int
    by: str | None = None
    cascade: int | None = None
    generation: int | None = None


JobEventSink = Callable[[JobEvent], None]


@dataclass(slots=True)
class JobTime:
    """Accelerator-hours that jobs asked for."""

    held: dict[str, float] = field(default_factory=dict.fromkeys(HELD, 0.0).copy)
    waiting: float = 0.0
    hung_on_down_hosts: float = 0.0
    """The rest of a hung job's time. To the fleet, those hosts are unavailable."""
    computing: float = 0.0
    """How much of `held` drew busy power."""
    spared: float = 0.0
    """The computing time, times the share of its dynamic power that a throttle took off."""
    throttled: float = 0.0

    def add(self, other: "JobTime") -> None:
        for heading, hours in other.held.items():
            self.held[heading] += hours
        _add_numbers(self, other)

    def budget(self) -> dict[str, float]:
        detection = self.held["detection"] + self.hung_on_down_hosts
        return {**self.held, "detection": detection, "waiting": self.waiting}


@dataclass(slots=True)
class JobAccount:
    """The measured totals of a named job's copies, a service's replicas, or a class's jobs of like size."""

    time: JobTime = field(default_factory=JobTime)
    counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    """Of each event in the life of a job."""
    headroom: float = 0.0
    steps: StepMixture = field(default_factory=StepMixture)
    steps_run: float = 0.0
    running_h: float = 0.0
    allreduce_s: float = 0.0
    """Summed over the steps run, like `saved_h`, which is what offsets took off them."""
    saved_h: float = 0.0
    exposed_s: float = 0.0
    steps_slowed: float = 0.0
    """By offsets."""
    retuning_h: float = 0.0
    steps_kept: float = 0.0
    last_finish_h: float = 0.0
    waits_h: Durations = field(default_factory=Durations)
    """Until the first start, of the jobs that were submitted in the measured time."""
    open_waits_h: list[float] = field(default_factory=list)
    waited_h: float = 0.0
    """By all jobs that had yet to start."""
    latencies: Latencies = field(default_factory=Latencies)
    energy_j: float = 0.0
    """Like `cost_usd`, entered when the run ends."""
    cost_usd: float = 0.0
    _asking: int = 0
    _ever_asked: int = 0
    _asked_h: float = 0.0

    def add(self, other: "JobAccount") -> None:
        last_finish_h = max(self.last_finish_h, other.last_finish_h)
        _add_numbers(self, other)
        self.last_finish_h = last_finish_h
        self.time.add(other.time)
        _add_counts(self.counts, other.counts)
        self.steps.merge(other.steps)
        self.waits_h.merge(other.waits_h)
        self.open_waits_h += other.open_waits_h
        self.latencies.add(other.latencies)

    def ask(self, accelerators: int, time_h: float) -> None:
        """From a submission on; or, with a negative number, no longer."""
        self._asking += accelerators
        self._ever_asked += max(0, accelerators)
        self._asked_h -= accelerators * max(0.0, time_h)

    @property
    def is_done(self) -> bool:
        return not self._asking

    def asked_h(self, time_h: float) -> float:
        return self._asked_h + self._asking * time_h

    def scale_h(self, time_h: float) -> float:
        """That of the terms of `asked_h`, of which rounding leaves a trace."""
        return 1e-4 * self._ever_asked * time_h


def _add_counts(counts: dict[_Key, int], more: dict[_Key, int]) -> None:
    for key, count in more.items():
        counts[key] += count


def _add_numbers(books: JobTime | JobAccount, other: JobTime | JobAccount) -> None:
    for each in fields(books):
        if isinstance(value := getattr(other, each.name), int | float):
            setattr(books, each.name, getattr(books, each.name) + value)


@dataclass(slots=True, eq=False)
class Cascade:
    number: int
    by_arrival: bool
    """A new job set it off, and not a fault or a repair."""
    is_measured: bool
    displaced: int = 0


@dataclass(slots=True)
class Shock:
    """Why a job is not running: generation 0 set the cascade off, and each later one was preempted."""

    cascade: Cascade
    generation: int


class CascadeBooks:
    """Of the cascades that faults and repairs set off."""

    def __init__(self) -> None:
        self._begun = 0
        self.jobs_by_generation: dict[int, int] = defaultdict(int)
        self.by_size: Counter[int] = Counter()
        self.first_hand_h = self.second_hand_h = 0.0

    def add(self, other: "CascadeBooks") -> None:
        _add_counts(self.jobs_by_generation, other.jobs_by_generation)
        self.by_size.update(other.by_size)
        self.first_hand_h += other.first_hand_h
        self.second_hand_h += other.second_hand_h

    def begin(self, *, by_arrival: bool, measuring: bool) -> Shock:
        self._begun += 1
        cascade = Cascade(self._begun, by_arrival, measuring and not by_arrival)
        self.jobs_by_generation[0] += cascade.is_measured
        return Shock(cascade, 0)

    def spread(self, shock: Shock) -> Shock:
        cascade, generation = shock.cascade, shock.generation + 1
        cascade.displaced += 1
        if cascade.is_measured:
            self.jobs_by_generation[generation] += 1
            self.by_size[cascade.displaced] += 1
            if cascade.displaced > 1:
                self.by_size[cascade.displaced - 1] -= 1
        return Shock(cascade, generation)

    def lose(self, shock: Shock | None, accelerator_h: float) -> None:
        if shock and not shock.cascade.by_arrival:
            if shock.generation:
                self.second_hand_h += accelerator_h
            else:
                self.first_hand_h += accelerator_h

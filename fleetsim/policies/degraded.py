"""What a job does about the slow hosts that it knows of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class SlowHost:
    """A host of the job with faults that operators have noticed. Faults that they have not are left out."""

    host: int
    symptoms: tuple[str, ...]
    slowdown: float
    """How many times longer its compute takes."""
    nics_down: int
    """Lost NICs; on a torus, lost links."""


@dataclass(frozen=True, kw_only=True)
class DegradedView:
    """What operators know when spares are free to replace a job's slow hosts."""

    time_h: float
    job: str
    job_hosts: int
    slow_hosts: tuple[SlowHost, ...]
    """Those that an eviction would replace, worst first."""
    step_time_s: float
    """The mean step, given all known faults."""
    step_time_after_s: float
    """The same once `slow_hosts` are gone."""
    eviction_cost_s: float
    """The checkpoint that an eviction needs, and a mean restart; during a restart, the part of it done."""
    expected_remaining_s: float
    """How long the slowness would last if kept: until a crash, the faults clear, or the job or run ends.

    Time in which only milder faults are left counts in proportion to their loss.
    """


DegradedChoice = Literal["keep", "evict"]
DegradedPolicy = Callable[[DegradedView], DegradedChoice]


def keep() -> DegradedPolicy:
    """Carry on. The slow hosts leave at the job's next restart."""
    return lambda _: "keep"


def evict() -> DegradedPolicy:
    """Checkpoint now, and restart without them."""
    return lambda _: "evict"


def break_even() -> DegradedPolicy:
    """Do whichever is expected to lose less time."""

    def decide(view: DegradedView) -> DegradedChoice:
        lost_by_keeping_s = view.expected_remaining_s * (1 - view.step_time_after_s / view.step_time_s)
        return "evict" if lost_by_keeping_s > view.eviction_cost_s else "keep"

    return decide

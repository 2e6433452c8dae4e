"""How a job gives up a host that repair has asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class DrainView:
    """What the scheduler knows of a job, one of whose hosts is wanted."""

    time_h: float
    host: int
    job: str
    """Its name, or that of its class in the queue."""
    job_hosts: int
    priority: int
    until_checkpoint_h: float
    """Until its next regular write begins. Infinite if it never writes."""
    until_end_h: float
    """If nothing changes. Infinite for an endless job."""


DrainChoice = Literal["now", "checkpoint", "job_end", "preempt"]
DrainPolicy = Callable[[DrainView], DrainChoice]


def now() -> DrainPolicy:
    """Write a checkpoint at once, and restart without the host."""
    return lambda _: "now"


def checkpoint() -> DrainPolicy:
    """Run on until the next regular checkpoint is written."""
    return lambda _: "checkpoint"


def job_end() -> DrainPolicy:
    """Run on until the job ends, or stops for another reason."""
    return lambda _: "job_end"


def preempt() -> DrainPolicy:
    """Stop at once, and lose what is not saved."""
    return lambda _: "preempt"

"""When to repair a host that can go on without some of its accelerators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class PartialView:
    """What operators know of a host with dead accelerators. Unnoticed faults are left out."""

    time_h: float
    host: int
    accelerators: int
    """All that it has, dead or not."""
    accelerators_dead: int
    symptoms: tuple[str, ...]


PartialChoice = Literal["now", "when_idle", "next_visit", "wait"]
PartialPolicy = Callable[[PartialView], PartialChoice]


def at_once() -> PartialPolicy:
    return lambda _: "now"


def when_idle() -> PartialPolicy:
    """As soon as no job holds the host."""
    return lambda _: "when_idle"


def next_visit() -> PartialPolicy:
    """When a technician next starts work in its rack."""
    return lambda _: "next_visit"


def at_k_dead(k: int = 2) -> PartialPolicy:
    if type(k) not in (int, float) or not k >= 1:
        raise ValueError(f"k should be a number, 1 or more (got {k!r})")
    return lambda view: "now" if view.accelerators_dead >= k else "wait"

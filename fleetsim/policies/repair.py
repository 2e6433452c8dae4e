"""What to do about repairs that wait for one another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeGuard

SHORTEST_PAUSE_H = 1 / 60
LONGEST_PAUSE_H = 1e9


@dataclass(frozen=True, kw_only=True)
class RepairView:
    """What operators know of one repair in a deadlock."""

    time_h: float
    host: int
    remedy: str
    blocked_h: float
    """Since it first asked to start."""
    retries: int
    """How often it has given up since."""
    waits_for: tuple[int, ...]
    """The hosts whose repairs are in its way, and cannot start either."""
    cycle: tuple[int, ...]
    """All the hosts that wait for one another, this one included."""
    places_held: int
    """Under `repair.max_hosts_out`: its own, and those of the neighbors that it has had drained."""
    places_missing: int


RepairChoice = Literal["wait", "joint"] | float
"""A number gives up all that the repair holds, and tries again after so many hours."""
RepairPolicy = Callable[[RepairView], RepairChoice]


def is_pause(hours: object) -> TypeGuard[float]:
    if isinstance(hours, bool) or not isinstance(hours, int | float):
        return False
    return SHORTEST_PAUSE_H <= hours <= LONGEST_PAUSE_H


def naive() -> RepairPolicy:
    """Keep what it has, and wait for the rest."""
    return lambda _: "wait"


def retry(after_h: float = 4.0) -> RepairPolicy:
    """Give it all up, and try again later."""
    if not is_pause(after_h):
        raise ValueError(f"after_h should be hours, from a minute up to {LONGEST_PAUSE_H:g}")
    return lambda _: after_h


def joint() -> RepairPolicy:
    """Repair the hosts of the cycle together."""
    return lambda _: "joint"

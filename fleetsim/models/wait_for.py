"""The wait-for graph of blocked repairs, each named by its host.

A repair waits for all of its neighbors that must be healthy, and for any of the places under the cap
on hosts out. So a cycle alone does not prove a deadlock: a place may come from outside it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Protocol


class Wait(Protocol):
    @property
    def wants(self) -> Set[int]:
        """The hosts that need a place before it can start. Repairs that want the same host share one."""

    @property
    def holds(self) -> Set[int]:
        """Those of them that it has."""

    @property
    def healthy(self) -> Set[int]:
        """The hosts that must serve before it can start."""


def stuck_among(waits: Mapping[int, Wait], cap: float, stuck: Set[int], held: Set[int]) -> set[int]:
    """Those of `waits` that could not start even if all other work ended, in the best order.

    `stuck` are other repairs that are known never to start, and `held` is what they hold.
    """
    left = dict(waits)
    places = Counter([*held, *(place for wait in left.values() for place in wait.holds)])
    before = None
    while before != len(left):
        before = len(left)
        for host, wait in list(left.items()):
            if any(other in left or other in stuck for other in wait.healthy):
                continue
            if not _is_short(wait, places.keys(), cap):
                del left[host]
                for place in wait.holds:
                    places[place] -= 1
                    if not places[place]:
                        del places[place]
    return set(left)


def waits_for(wait: Wait, cap: float, stuck: Set[int], holders: Set[int], held: Set[int]) -> set[int]:
    """The stuck repairs in its way. `holders` are those of them that have places, and `held` the places."""
    return {other for other in wait.healthy if other in stuck}.union(
        holders if _is_short(wait, held, cap) else ()
    )


def cycle_through(host: int, onward: Callable[[int], Iterable[int]]) -> set[int]:
    """The host, and all that it waits for and that wait for it, however indirectly."""
    backward = defaultdict(list)

    def note(here: int) -> list[int]:
        others = list(onward(here))
        for other in others:
            backward[other].append(here)
        return others

    _reach(host, note)
    return _reach(host, backward.__getitem__)


def _is_short(wait: Wait, held: Set[int], cap: float) -> bool:
    return len(held) + sum(place not in held for place in wait.wants) > cap


def _reach(start: int, onward: Callable[[int], Iterable[int]]) -> set[int]:
    reached, frontier = {start}, {start}
    while frontier := {other for here in frontier for other in onward(here)} - reached:
        reached |= frontier
    return reached

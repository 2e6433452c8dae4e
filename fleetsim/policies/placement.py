"""To which cluster a global job goes."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ClusterView:
    """A cluster that could run the job."""

    name: str
    region: str | None
    speed: float
    accelerators: int
    up_accelerators: int
    """Those in hosts that are not known to be down."""
    endless_accelerators: int
    """Those that its services, and its jobs that never end, ask for."""
    free_accelerators: int
    waiting_accelerators: int
    """Those that its waiting jobs ask for."""
    has_room: bool
    """Whether the job could start there now, and would pass no job in its queue. It may have to preempt."""


@dataclass(frozen=True, kw_only=True)
class PlacementView:
    time_h: float
    job: str
    """Its name, or that of its class in the queue."""
    accelerators: int
    priority: int
    leaving: str | None
    """The cluster that it is in. None for a job that has just come."""
    clusters: tuple[ClusterView, ...]
    """In the job's order. For a job that would move, only those that have room: its own, if it runs."""


PlacementPolicy = Callable[[PlacementView], str]
"""It returns the name of one of the clusters, or `leaving` to keep the job there."""


def in_order() -> PlacementPolicy:
    """The first that has room. Else the first in which room can come."""
    return lambda view: max(view.clusters, key=lambda each: _prospect(view, each)).name


def most_free() -> PlacementPolicy:
    """Of those that have room, the one with the most to spare. Else the shortest queue, for its size."""
    return lambda view: max(view.clusters, key=lambda c: (_slack(view, c), c.name == view.leaving)).name


def fastest() -> PlacementPolicy:
    """Of those that have room, the fastest, and a job leaves only for a faster one. Else as `most_free`."""

    def choose(view: PlacementView) -> str:
        def rank(each: ClusterView) -> tuple[object, ...]:
            return each.has_room * each.speed, each.name == view.leaving, _slack(view, each)

        return max(view.clusters, key=rank).name

    return choose


def _in_reach(cluster: ClusterView) -> int:
    """The accelerators that a job can hope to get by waiting."""
    return cluster.up_accelerators - cluster.endless_accelerators


def _prospect(view: PlacementView, cluster: ClusterView) -> tuple[bool, bool]:
    return cluster.has_room, cluster.has_room or _in_reach(cluster) >= view.accelerators


def _slack(view: PlacementView, cluster: ClusterView) -> tuple[bool, bool, float]:
    spare = cluster.free_accelerators - cluster.waiting_accelerators - view.accelerators
    work_per_h = max(1, _in_reach(cluster)) * cluster.speed
    return *_prospect(view, cluster), spare if cluster.has_room else spare / work_per_h

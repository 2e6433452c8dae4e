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
    """The first that has room, or else the first."""
    return lambda view: max(view.clusters, key=lambda cluster: cluster.has_room).name


def most_free() -> PlacementPolicy:
    """Of those that have room, the one with the most to spare. Else the shortest queue, for its size."""
    return lambda view: max(view.clusters, key=_slack).name


def fastest() -> PlacementPolicy:
    """Of those that have room, the fastest. Else as `most_free`."""
    return lambda view: max(view.clusters, key=lambda each: (each.has_room * each.speed, _slack(each))).name


def _slack(cluster: ClusterView) -> tuple[bool, float]:
    spare = cluster.free_accelerators - cluster.waiting_accelerators
    return cluster.has_room, spare if cluster.has_room else spare / (cluster.accelerators * cluster.speed)

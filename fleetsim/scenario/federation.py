"""A scenario of several clusters on one clock."""

from typing import Annotated

from pydantic import Field

from fleetsim.errors import InputError
from fleetsim.scenario.base import MAX_VALUE, Name, NonNegative, Positive, Real, Section
from fleetsim.scenario.changes import Incident
from fleetsim.scenario.draws import Draw
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.policy import PolicyChoice
from fleetsim.scenario.queue import Arrivals, JobClass
from fleetsim.scenario.repair import Stocking
from fleetsim.scenario.schema import Header, Scenario

MAX_CLUSTERS = 100
OWN_RUN_KEYS = ("headline_job", "headline_service")
"""The others under `run` are the same for all clusters."""


class Member(Scenario):
    region: Name | None = None
    """A name that regional incidents go by."""
    speed: Annotated[Real, Field(ge=1e-3, le=1e3)] = 1.0
    """Global jobs' `compute_s` and `run_h` are divided by it here. The cluster's own jobs are not."""


class _Bound(Section):
    clusters: tuple[Name, ...] = ()
    """The clusters that it may run on, in order, or that a depot serves. None is all."""


class GlobalJob(_Bound, Job):
    pass


class GlobalClass(_Bound, JobClass):
    pass


class GlobalQueue(Arrivals[GlobalClass]):
    pass


class Depot(_Bound, Stocking):
    """It takes the place of its clusters' supplier of one part."""

    part: Name
    """A part that each of its clusters has, with a finite `stock`."""
    ship_h: Draw = 0.0
    """From the depot to a cluster."""


class RegionalIncident(Incident):
    region: Name | None = None
    """The region whose clusters it strikes. Null is all."""


class Pooling(Section):
    move_after_h: NonNegative | None = None
    """How long a job waits before it may move. Null is never."""
    rebalance_h: Annotated[Real, Field(ge=0.1, le=MAX_VALUE)] | None = None
    """How often running long jobs are asked to move. Null is never."""
    move_min: Draw = 0.0
    """The fixed time of a move."""
    wan_gbit_s: Positive | None = None
    """A move also takes the job's `checkpoint_gbyte` over this. Null is no time."""
    move_usd_per_gbyte: NonNegative = 0.0
    """The price of a move, for each gbyte of the job's checkpoint."""
    replicated: bool = False
    """Checkpoints can be fetched although their cluster has no power or no storage."""


class GlobalPolicy(Section):
    placement: PolicyChoice = PolicyChoice(name="most_free")
    """Which cluster a global job goes to: `most_free`, `fastest`, `in_order` or your own."""


class Federation(Header):
    """A checked, frozen scenario of several clusters. Its attributes are the keys of the file."""

    clusters: dict[Name, Member]
    """Each is a scenario of one cluster, or the name or path of one. A cluster's name holds no `.` or `/`."""
    jobs: dict[Name, GlobalJob] = Field(default_factory=dict)
    """Long jobs that any cluster may run, each sized in `accelerators`."""
    queue: GlobalQueue = GlobalQueue()
    """Jobs that arrive at the scheduler over all clusters. `backfill` is each cluster's own."""
    incidents: dict[Name, RegionalIncident] = Field(default_factory=dict)
    """Events that strike all clusters of a region at once."""
    depots: dict[Name, Depot] = Field(default_factory=dict)
    """Stocks that take the place of their clusters' supplier of one part."""
    pooling: Pooling = Pooling()
    """When and how global jobs move between clusters."""
    policy: GlobalPolicy = GlobalPolicy()
    """The decisions of the scheduler over all clusters."""

    @property
    def largest_cluster_accelerators(self) -> int:
        return max(member.fleet.accelerators for member in self.clusters.values())

    def clusters_for(self, bound: object) -> tuple[str, ...]:
        """Those that a job or a class may run on, or that a depot serves, in its own order."""
        named = bound.clusters if isinstance(bound, _Bound) else ()
        return tuple(dict.fromkeys(named or self.clusters))


AnyScenario = Scenario | Federation


def one_cluster(scenario: AnyScenario, command: str) -> Scenario:
    if isinstance(scenario, Federation):
        raise InputError(f"clusters: {command} takes one cluster. Give it that cluster's own scenario.")
    return scenario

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
    speed: Annotated[Real, Field(ge=1e-3, le=1e3)] = 1.0
    """How many times quicker than their `compute_s` and `run_h` say it runs global jobs."""


class _Bound(Section):
    clusters: tuple[Name, ...] = ()
    """None is all."""


class GlobalJob(_Bound, Job):
    pass


class GlobalClass(_Bound, JobClass):
    pass


class GlobalQueue(Arrivals[GlobalClass]):
    pass


class Depot(_Bound, Stocking):
    """It takes the place of its clusters' supplier of one part."""

    part: Name
    ship_h: Draw = 0.0


class RegionalIncident(Incident):
    region: Name | None = None


class Pooling(Section):
    move_after_h: NonNegative | None = None
    rebalance_h: Annotated[Real, Field(ge=0.1, le=MAX_VALUE)] | None = None
    move_min: Draw = 0.0
    wan_gbit_s: Positive | None = None
    move_usd_per_gbyte: NonNegative = 0.0
    replicated: bool = False


class GlobalPolicy(Section):
    placement: PolicyChoice = PolicyChoice(name="most_free")


class Federation(Header):
    """A checked, frozen scenario of several clusters. Its attributes are the keys of the file."""

    clusters: dict[Name, Member]
    jobs: dict[Name, GlobalJob] = Field(default_factory=dict)
    queue: GlobalQueue = GlobalQueue()
    incidents: dict[Name, RegionalIncident] = Field(default_factory=dict)
    depots: dict[Name, Depot] = Field(default_factory=dict)
    pooling: Pooling = Pooling()
    policy: GlobalPolicy = GlobalPolicy()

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

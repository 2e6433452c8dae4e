"""The `services` section: inference."""

from pydantic import field_validator

from fleetsim.scenario.base import NonNegative, Positive, PositiveCount
from fleetsim.scenario.draws import Draw, mean_of
from fleetsim.scenario.factors import WeeklyCycle
from fleetsim.scenario.jobs import Copies, Job, UnlikeWorkers, Workload
from fleetsim.scenario.policy import ServicePolicy


class _Demand(WeeklyCycle):
    replicas: Copies = 1
    """They share one queue."""
    hosts_per_replica: PositiveCount = 1
    """The size of one replica."""
    accelerators_per_replica: PositiveCount | None = None
    """In place of `hosts_per_replica`, for replicas that share a host."""
    slots_per_replica: Copies = 1
    """The requests that one serves at a time."""
    requests_per_s: NonNegative = 1.0
    """The rate of Poisson arrivals, to the whole service."""
    service_ms: Draw = 100.0
    """A request's time in a slot, if a step took just `compute_s`."""
    slo_ms: Positive = 1000.0
    """The limit on waiting plus service."""
    timeout_ms: Positive | None = None
    """When a request is given up. Null is never."""

    @field_validator("service_ms")
    @classmethod
    def _takes_time(cls, service_ms: Draw) -> Draw:
        if mean_of(service_ms) < 1e-3:
            raise ValueError("should be a microsecond or more")
        return service_ms


class Service(UnlikeWorkers, Workload, _Demand):
    allreduce_gbyte: NonNegative = 0.0
    """Reduced over a replica in each step."""
    reload_min: Draw = 0.0
    """Until a restarted replica serves."""
    reload_gbyte: NonNegative = 0.0
    """What it reads from the store after `reload_min`, before it serves."""
    policy: ServicePolicy | None = None
    """This service's own policies."""

    def as_job(self) -> Job:
        """A replica is an endless job that loses nothing when it dies, and whose hosts all reduce as one."""
        return Job.like(
            self,
            hosts=None if self.accelerators_per_replica else self.hosts_per_replica,
            accelerators=self.accelerators_per_replica,
            count=self.replicas,
            hosts_per_replica=1,
            gradient_gbyte=self.allreduce_gbyte,
            restart_min=self.reload_min,
            checkpoint_gbyte=self.reload_gbyte,
        )

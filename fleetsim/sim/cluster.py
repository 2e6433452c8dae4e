"""The one file that wires a cluster together. It is handed its clock, so several can share one."""

from collections.abc import Callable
from dataclasses import dataclass

from simpy import Environment

from fleetsim.policies.degraded import DegradedPolicy
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.hosts.feed import FaultFeed
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import EventSink, Ledger
from fleetsim.sim.repair.workflow import RepairWorkflow
from fleetsim.sim.streams import Streams
from fleetsim.sim.workload.plan import plan_jobs
from fleetsim.sim.workload.scheduler import Scheduler


@dataclass(frozen=True)
class Setup:
    """A scenario with its files read and its policies found."""

    scenario: Scenario
    log: FaultLog
    degraded_policies: dict[str, Callable[[], DegradedPolicy]]
    """A factory for each job."""


class Cluster:
    def __init__(self, env: Environment, setup: Setup, streams: Streams, events: EventSink | None) -> None:
        scenario, fleet = setup.scenario, setup.scenario.fleet
        self.ledger = ledger = Ledger(env, fleet, events)
        nics = fleet.nics_per_host if scenario.network.kind == "switched" else None
        hosts = Hosts(env, fleet.hosts, nics, ledger)
        capacity = Capacity(env, scenario, hosts, ledger)
        plans = plan_jobs(scenario, setup.log, setup.degraded_policies)
        self._scheduler = Scheduler(env, plans, hosts, capacity, ledger)
        repair = RepairWorkflow(env, scenario, hosts, drains=capacity)
        self._feed = FaultFeed(env, scenario, setup.log, streams, hosts, ledger)

        # Capacity hears first, since jobs read from it which of their hosts are down.
        for part in (capacity, self._scheduler, repair):
            hosts.listen(part.host_changed)
        self._checks = (hosts.check, capacity.check, repair.check, self._scheduler.check, ledger.check)
        self._scheduler.start()

    def open_day(self) -> None:
        self.ledger.open_day()
        self._scheduler.open_day()

    def close_day(self) -> None:
        self._scheduler.close_day()
        self.ledger.close_day()

    def check(self) -> None:
        """Raise SimulationError unless hosts, parts and time were conserved."""
        for check in self._checks:
            check()

    def surprises(self) -> dict[str, float]:
        """Counts of what did not go as the scenario's author may expect."""
        return {
            "jobs_not_started_at_once": self._scheduler.not_started_at_once,
            "scripted_faults_missed": self._feed.scripted_missed,
        }

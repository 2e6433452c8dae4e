"""The one file that wires a cluster together. It is handed its clock, so several can share one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from simpy import Environment

from fleetsim.policies.partial import PartialPolicy
from fleetsim.policies.repair import RepairPolicy
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.ledger import Ledger, Sinks
from fleetsim.sim.pod_map import PodMap
from fleetsim.sim.repair.operators import Operators
from fleetsim.sim.streams import Streams
from fleetsim.sim.workload.plan import JobPolicies, Planner
from fleetsim.sim.workload.scheduler import Scheduler
from fleetsim.sim.workload.tenancy import Floor


@dataclass(frozen=True)
class Setup:
    """A scenario with its files read and its policies found."""

    scenario: Scenario
    log: FaultLog
    job_log: JobLog
    job_policies: dict[str, JobPolicies]
    """By the key of each job, service and class."""
    partial_policy: Callable[[], PartialPolicy]
    repair_policy: Callable[[], RepairPolicy]


class Cluster:
    def __init__(self, env: Environment, setup: Setup, streams: Streams, sinks: Sinks | None) -> None:
        scenario = setup.scenario
        self.ledger = ledger = Ledger(env, scenario.fleet, sinks)
        hosts = Hosts(scenario, ledger)
        capacity = Capacity(env, scenario, hosts, ledger)
        planner = Planner(scenario, setup.log, setup.job_policies, streams, ledger)
        floor = Floor(env, ledger, hosts, capacity, self._strike)
        self._scheduler = scheduler = Scheduler(floor, scenario, planner, setup.job_log, streams)
        self.pod_map = PodMap(scenario, hosts, capacity, ledger, scheduler.label_of)
        # Capacity hears first, since jobs read from it which of their hosts are lost.
        hosts.listen(capacity.host_changed)
        hosts.listen(scheduler.host_changed)
        self._physics = physics = Physics(env, scenario, setup.log, streams, hosts, capacity, ledger)
        self._operators = Operators(
            env,
            scenario,
            setup.partial_policy(),
            setup.repair_policy(),
            streams,
            hosts,
            physics,
            capacity,
            ledger.repair,
        )
        capacity.on_recall.append(scheduler.recall)
        physics.course.on_corruption_found.append(scheduler.corruption_found)
        physics.on_switches_changed.append(scheduler.switches_changed)
        self._checks = (hosts.check, capacity.check, self._operators.check, scheduler.check, ledger.check)
        self._scheduler.start()

    def open_day(self) -> None:
        self.ledger.open_day()
        self._scheduler.open_day()

    def close_day(self) -> None:
        self._scheduler.close_day()
        self.ledger.close_day()
        self.pod_map.close_day()

    def close(self) -> None:
        """Book what is still open. Raise SimulationError unless hosts, parts and time were conserved."""
        self._scheduler.close()
        for check in self._checks:
            check()

    @property
    def recovery_h(self) -> float:
        """From the incident that took longest."""
        times_h = [recovery.took_h for recovery in self._physics.feed.recoveries]
        return max((time_h for time_h in times_h if not math.isnan(time_h)), default=math.nan)

    def surprises(self) -> dict[str, float]:
        """Counts of what did not go as the scenario's author may expect."""
        return {
            **{f"{who}_not_started_at_once": n for who, n in self._scheduler.not_started_at_once.items()},
            "scripted_faults_missed": self._physics.feed.scripted_missed,
            **{f"not_reached.{name}": rollout.left for name, rollout in self._operators.rollouts.items()},
        }

    def _strike(self, host: int, fault: str, key: int) -> None:
        course = self._physics.course
        course.strike(host, course.modes[fault], key)

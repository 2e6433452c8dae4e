"""The one file that wires a cluster together. It is handed its clock, so several can share one."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from simpy import Environment

from fleetsim.models.climate import Climate
from fleetsim.policies.partial import PartialPolicy
from fleetsim.policies.repair import RepairPolicy
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.outages import FaultLog
from fleetsim.readers.weather_records import Weather
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.closing import close_books
from fleetsim.sim.figures import longest
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.incidents import as_scripted, cuts_of, occurrences
from fleetsim.sim.ledger import Ledger, LevelHours, Sinks
from fleetsim.sim.meter import Mains, Meter
from fleetsim.sim.pod_map import PodMap
from fleetsim.sim.repair.operators import Operators
from fleetsim.sim.repair.stock import Supplier
from fleetsim.sim.site.site import Site, zones_for
from fleetsim.sim.site.storage import Storage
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
    weather: Weather
    job_policies: dict[str, JobPolicies]
    """By the key of each job, service and class."""
    partial_policy: Callable[[], PartialPolicy]
    repair_policy: Callable[[], RepairPolicy]
    guests: frozenset[str] = frozenset()
    """Of its jobs and classes, the global ones."""
    regional: frozenset[str] = frozenset()
    """Of its incidents, those that other clusters may have too."""


class Commons(NamedTuple):
    """What a cluster shares with others."""

    mains: Mains
    hosts_down: LevelHours | None = None
    depots: Mapping[str, Supplier] = MappingProxyType({})
    """By part."""


class Cluster:
    def __init__(
        self, env: Environment, setup: Setup, streams: Streams, commons: Commons, sinks: Sinks | None
    ) -> None:
        drawn = occurrences(setup.scenario, streams, setup.regional)
        self._scenario = scenario = as_scripted(setup.scenario, drawn)
        self.incidents_seen = dict.fromkeys(setup.scenario.incidents, 0) | Counter(
            each.source for each in drawn if 0 <= each.at_h < scenario.run.days * 24
        )
        self._climate = climate = Climate(scenario, setup.weather, env.now)
        cuts = list(cuts_of(drawn, scenario.grid, streams))
        self.ledger = ledger = Ledger(env, scenario.fleet, sinks, commons.hosts_down)
        self._meter = meter = Meter(commons.mains, scenario)
        hosts, zones = Hosts(scenario, ledger), zones_for(scenario, climate, cuts)
        capacity, storage = Capacity(env, scenario, hosts, ledger), Storage(env, scenario.storage.gbyte_s)
        planner = Planner(scenario, setup.log, setup.job_policies, streams, ledger)
        floor = Floor(env, ledger, hosts, capacity, self._strike, meter, storage, zones)
        self._scheduler = scheduler = Scheduler(
            floor, scenario, planner, setup.job_log, streams, setup.guests
        )
        self.gateway = scheduler.gateway
        self._pod_map = PodMap(scenario, hosts, capacity, ledger, scheduler.label_of)
        # Capacity hears first, since jobs read from it which of their hosts are lost.
        hosts.listen(capacity.host_changed)
        hosts.listen(scheduler.host_changed)
        self._physics = physics = Physics(env, scenario, setup.log, climate, streams, hosts, capacity, ledger)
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
            commons.depots,
        )
        capacity.on_recall.append(scheduler.recall)
        physics.course.on_corruption_found.append(scheduler.corruption_found)
        physics.on_switches_changed.append(scheduler.switches_changed)
        if zones:
            zones.on_speed_changed.append(scheduler.speed_changed)
        self._site = Site(env, scenario, streams, climate, cuts, hosts, physics, meter, zones, storage)
        self._checks = (hosts.check, capacity.check, self._operators.check, scheduler.check, ledger.check)
        self._scheduler.start()

    def listen(self, listener: Callable[[], None]) -> None:
        """It hears whenever a job may have come to wait, to find room, or to be free to leave."""
        self._scheduler.on_turn.append(listener)
        self._site.on_changed.append(listener)

    @property
    def can_send(self) -> bool:
        return self._site.can_send

    def open_day(self) -> None:
        self.ledger.open_day()
        self._scheduler.open_day()

    def close_day(self) -> None:
        self.ledger.today.power = self._meter.turn_page()
        self._scheduler.close_day()
        self.ledger.close_day()
        self._pod_map.close_day()

    def close(self, depot_shelf_h: Mapping[str, float] = MappingProxyType({})) -> None:
        """Book what is still open. Raise SimulationError unless hosts, parts, time and energy add up."""
        self._scheduler.close()
        for check in self._checks:
            check()
        close_books(self._scenario, self.ledger, depot_shelf_h)

    @property
    def recovery_h(self) -> float:
        """From the incident that took longest."""
        recoveries = (*self._physics.feed.recoveries, *self._site.recoveries.values())
        return longest(recovery.took_h for recovery in recoveries)

    def surprises(self) -> dict[str, float]:
        """Counts of what did not go as the scenario's author may expect."""
        return {
            **{f"{who}_not_started_at_once": n for who, n in self._scheduler.not_started_at_once.items()},
            "scripted_faults_missed": self._physics.feed.scripted_missed,
            "hosts_over_cap": self._site.hosts_over_cap,
            **{f"not_reached.{name}": rollout.left for name, rollout in self._operators.rollouts.items()},
        }

    def sketches(self) -> dict[str, object]:
        power, ambient_c = self._meter.profile.trace(), self._climate.ambient_c
        if ambient_c.edges_h:
            power["ambient_c"] = [round(ambient_c.at(time_h), 2) for time_h in power["time_h"]]
        return {"pod_map": self._pod_map.drawing, "power": power}

    def _strike(self, host: int, fault: str, key: int) -> None:
        course = self._physics.course
        course.strike(host, course.modes[fault], key)

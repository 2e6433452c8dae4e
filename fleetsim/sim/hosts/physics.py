"""The truth about a cluster's hosts, put together: all that happens to them whatever operators know."""

from collections.abc import Callable
from typing import Protocol

from simpy import Environment

from fleetsim.models.climate import Climate
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.aging import Aging
from fleetsim.sim.hosts.course import FaultCourse
from fleetsim.sim.hosts.cures import Cures
from fleetsim.sim.hosts.fabric import Fabric
from fleetsim.sim.hosts.faults import modes_of
from fleetsim.sim.hosts.feed import FaultFeed
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.rates import Rates
from fleetsim.sim.hosts.service import ServiceClock
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.streams import Streams


class Load(Protocol):
    """What faults need to know of jobs."""

    def is_held(self, host: int) -> bool: ...

    def stress_on(self, host: int, fault: str) -> float: ...

    def peer_of(self, host: int, u: float) -> int | None: ...


class Physics:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        log: FaultLog,
        climate: Climate,
        streams: Streams,
        hosts: Hosts,
        load: Load,
        ledger: Ledger,
    ) -> None:
        modes, service = modes_of(scenario), ServiceClock(env, scenario.run.days * 24)
        self.service = service
        timed = (
            m.spec.life_days or m.worsens_h or m.relapse_h or m.loss.accelerators for m in modes.values()
        )
        if any(timed) or scenario.incidents:
            hosts.listen(service.host_changed)
        self.on_switches_changed: list[Callable[[frozenset[int]], None]] = []
        """They hear the axes that now have an optical switch down."""
        self.course = FaultCourse(env, modes, hosts, service, ledger, load.peer_of)
        self.cures = Cures(scenario, hosts, self.course, service, ledger)
        self.rates = Rates(scenario, climate, streams, env.now, load.is_held, load.stress_on)
        self.feed = FaultFeed(env, scenario, log, streams, hosts, self.course, self.rates, service, ledger)
        self.fabric: Fabric | None = None
        if scenario.network.kind == "torus":
            self.fabric = Fabric(env, scenario, streams, hosts, ledger, self.on_switches_changed)
        self.cures.on_renewed.append(self.rates.renewed)
        for mode in modes.values():
            if mode.spec.life_days:
                self.cures.on_renewed.append(
                    Aging(env, scenario, mode, streams, self.course, service).renewed
                )

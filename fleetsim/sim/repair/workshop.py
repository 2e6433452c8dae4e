"""One try of one remedy: its part, its technician, its time, and then its effect."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from simpy import Environment, Event

from fleetsim.models.sampling import Sampler, sampler
from fleetsim.models.staffing import Staffing
from fleetsim.models.steps import Steps
from fleetsim.scenario.playbooks import part_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.cures import Aim, Cures
from fleetsim.sim.hosts.host import Hold
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.crew import Crew
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.states import State
from fleetsim.sim.streams import label, uniform

_TRAVEL = label("travel")


@dataclass(frozen=True, slots=True)
class _Remedy:
    time_h: Sampler
    delays: Steps
    technician: bool
    stock: Stock | None
    waiting: State
    working: State
    time_label: int
    lead_label: int


class Workshop:
    def __init__(
        self, env: Environment, scenario: Scenario, hosts: Hosts, cures: Cures, books: RepairBooks
    ) -> None:
        self._env, self._hosts, self._cures, self._repair = env, hosts, cures, scenario.repair
        self._hosts_per_rack = scenario.fleet.hosts_per_rack
        self._crew = Crew(env, Staffing(scenario.repair), books)
        self._travel_h = sampler(scenario.repair.travel_h)
        self._stocks = {
            name: Stock(env, name, part, Steps.of_incidents(scenario, "lead_time_factor", name), books)
            for name, part in scenario.parts.items()
            if part.stock is not None
        }
        self._remedies: dict[str, _Remedy] = {}
        for name, spec in scenario.repair.remedies.items():
            part = part_of(scenario, name)
            self._remedies[name] = _Remedy(
                time_h=sampler(spec.time_h),
                delays=Steps.of_incidents(scenario, "repair_time_factor", name),
                technician=spec.technician,
                stock=self._stocks.get(part) if part else None,
                waiting=State.AWAITING_SWAP if part else State.AWAITING_TECHNICIAN,
                working=State.SWAPPING if part else State.HANDS_ON if spec.technician else State.AUTOMATED,
                time_label=label("time", name),
                lead_label=label("lead", name),
            )
        self.on_visit: list[Callable[[int], None]] = []
        """They hear each rack in which a technician starts work."""

    def check(self) -> None:
        for stock in self._stocks.values():
            stock.check()

    def time_h(self, name: str, aim: Aim) -> float:
        remedy = self._remedies[name]
        return remedy.time_h(uniform(aim.key, remedy.time_label, aim.attempt)) * remedy.delays.at(
            self._env.now
        )

    def apply(self, name: str, aim: Aim, throughout: State | None = None) -> Generator[Event, Any, bool]:
        """With the host out of service. False if operators gave up waiting for the part."""
        remedy, rack = self._remedies[name], aim.host // self._hosts_per_rack
        priority = self._repair.priorities.get(aim.symptom, 0.0) if aim.symptom else 0.0

        def enter(state: State) -> None:
            self._hosts.hold(aim.host, Hold.REPAIR, throughout or state, name)

        def report(on_site: bool) -> None:
            enter(remedy.working if on_site else remedy.waiting)
            for listener in self.on_visit if on_site else ():
                listener(rack)

        stock, patience_h = remedy.stock, self._repair.retirement.part_wait_h
        if stock and (turn := stock.take(uniform(aim.key, remedy.lead_label, aim.attempt), priority)):
            enter(State.AWAITING_PART)
            yield turn if patience_h is None else turn | self._env.timeout(patience_h)
            if not turn.triggered:
                stock.withdraw(turn)
                return False
        if remedy.technician:
            travel_h = self._travel_h(uniform(aim.key, _TRAVEL, aim.attempt))
            yield self._crew.work(self.time_h(name, aim), travel_h, rack, priority, report)
        else:
            enter(remedy.working)
            yield self._env.timeout(self.time_h(name, aim))
        self._cures.apply(name, aim)
        return True

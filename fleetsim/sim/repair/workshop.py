"""One try of one remedy: its part, its permit, its technician, its time, and then its effect."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from simpy import Environment, Event

from fleetsim.models.staffing import Staffing
from fleetsim.models.steps import Steps
from fleetsim.scenario.playbooks import part_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.cures import Aim
from fleetsim.sim.hosts.fabric import Breakage
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import REPAIR
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.repair.crew import Crew
from fleetsim.sim.repair.permits import Permits
from fleetsim.sim.repair.stock import Stock, Supplier
from fleetsim.sim.repair.tasks import Process
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.states import State
from fleetsim.sim.streams import KeyedDraw, keyed, label, uniform

_RACK_OF_SWITCHES = -1


@dataclass(frozen=True, slots=True)
class _Remedy:
    time_h: KeyedDraw
    delays: Steps
    technician: bool
    needs_permit: bool
    cuts_links: bool
    part: str | None
    stock: Stock | None
    waiting: State
    working: State
    lead_label: int


class Workshop:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        hosts: Hosts,
        physics: Physics,
        permits: Permits,
        books: RepairBooks,
        depots: Mapping[str, Supplier],
    ) -> None:
        self._env, self._hosts, self._cures, self._repair = env, hosts, physics.cures, scenario.repair
        self._fabric, self._fabric_faults = physics.fabric, scenario.fabric_faults
        self._permits, self._books = permits, books
        self._hosts_per_rack = scenario.fleet.hosts_per_rack
        self._crew = Crew(env, Staffing(scenario.repair), books)
        self._travel_h = keyed(scenario.repair.travel_h, label("travel"))
        self._stocks = {
            name: Stock(
                env,
                name,
                part,
                Steps.of_incidents(scenario, "lead_time_factor", name),
                books,
                depots.get(name),
            )
            for name, part in scenario.parts.items()
            if part.stock is not None
        }
        self._remedies: dict[str, _Remedy] = {}
        for name, spec in scenario.repair.remedies.items():
            part = part_of(scenario, name)
            self._remedies[name] = _Remedy(
                time_h=keyed(spec.time_h, label("time", name)),
                delays=Steps.of_incidents(scenario, "repair_time_factor", name),
                technician=spec.technician,
                needs_permit=permits.are_needed_for(name),
                cuts_links=spec.cuts_links,
                part=part,
                stock=self._stocks.get(part) if part else None,
                waiting=State.AWAITING_SWAP if part else State.AWAITING_TECHNICIAN,
                working=State.SWAPPING if part else State.HANDS_ON if spec.technician else State.AUTOMATED,
                lead_label=label("lead", name),
            )
        self.on_visit: list[Callable[[int], None]] = []
        """They hear each rack in which a technician starts work."""

    def check(self) -> None:
        for stock in self._stocks.values():
            stock.check()

    def time_h(self, name: str, aim: Aim) -> float:
        return self._time_h(name, aim.key, aim.attempt)

    def apply(self, name: str, aim: Aim, throughout: State | None = None) -> Generator[Event, Any, bool]:
        """With the host out of service. False if operators gave up waiting for the part."""
        remedy, permit = self._remedies[name], None
        if remedy.stock and not (yield from self._get_part(remedy.stock, name, aim, throughout)):
            return False
        if remedy.needs_permit:
            block = partial(self._hosts.hold, aim.host, REPAIR, throughout or State.BLOCKED, name)
            permit = yield from self._permits.obtain(name, aim.host, aim.key, block)
        cut: list[Fault] = []
        if remedy.technician:
            report = partial(self._report, name, aim, throughout, cut)
            rack = aim.host // self._hosts_per_rack
            yield self._visit(name, aim.key, aim.attempt, rack, self._priority_of(aim), report)
        else:
            self._report(name, aim, throughout, cut, True)
            yield self._env.timeout(self._time_h(name, aim.key, aim.attempt))
        if self._fabric:
            self._fabric.restore(cut)
        self._cures.apply(name, aim)
        if permit:
            self._permits.hand_in(permit)
        return True

    def see_to(self, breakage: Breakage) -> None:
        self._env.process(self._mend(breakage))

    def _mend(self, breakage: Breakage) -> Process:
        """One try mends a cable or a switch, and takes no host out."""
        name, key = self._fabric_faults[breakage.name].remedy, breakage.key
        remedy, priority = self._remedies[name], self._repair.priorities.get(breakage.name, 0.0)
        if remedy.stock and (turn := remedy.stock.take(uniform(key, remedy.lead_label), priority)):
            yield turn
        rack = _RACK_OF_SWITCHES if breakage.host is None else breakage.host // self._hosts_per_rack
        if remedy.technician:
            yield self._visit(name, key, 0, rack, priority, lambda _: None)
        else:
            yield self._env.timeout(self._time_h(name, key, 0))
        if remedy.part:
            self._books.count("parts_used", remedy.part)
        breakage.mend()

    def _time_h(self, name: str, key: int, attempt: int) -> float:
        remedy = self._remedies[name]
        time_h = remedy.time_h(key, attempt)
        return time_h * remedy.delays.at(self._env.now) if remedy.delays.edges_h else time_h

    def _priority_of(self, aim: Aim) -> float:
        return self._repair.priorities.get(aim.symptom, 0.0) if aim.symptom else 0.0

    def _get_part(
        self, stock: Stock, name: str, aim: Aim, throughout: State | None
    ) -> Generator[Event, Any, bool]:
        luck = uniform(aim.key, self._remedies[name].lead_label, aim.attempt)
        if turn := stock.take(luck, self._priority_of(aim)):
            self._hosts.hold(aim.host, REPAIR, throughout or State.AWAITING_PART, name)
            self._permits.awaits_part(aim.host)
            patience_h = self._repair.retirement.part_wait_h
            yield turn if patience_h is None else turn | self._env.timeout(patience_h)
            if not turn.triggered:
                stock.withdraw(turn)
                return False
        return True

    def _report(self, name: str, aim: Aim, throughout: State | None, cut: list[Fault], at_work: bool) -> None:
        """The work begins or is broken off. `cut` keeps the links that are down for it."""
        remedy = self._remedies[name]
        self._hosts.hold(
            aim.host, REPAIR, throughout or (remedy.working if at_work else remedy.waiting), name
        )
        if self._fabric and remedy.cuts_links:
            self._fabric.restore(cut)
            cut[:] = self._fabric.cut_links(aim.host, name, aim.key) if at_work else ()

    def _visit(
        self, name: str, key: int, attempt: int, rack: int, priority: float, report: Callable[[bool], None]
    ) -> Event:
        """An event for when a technician has done it. `report` hears whether one is at work."""

        def visit(on_site: bool) -> None:
            report(on_site)
            for listener in self.on_visit if on_site and rack != _RACK_OF_SWITCHES else ():
                listener(rack)

        travel_h = self._travel_h(key, attempt)
        return self._crew.work(self._time_h(name, key, attempt), travel_h, rack, priority, visit)

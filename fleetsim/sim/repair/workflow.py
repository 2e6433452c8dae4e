"""What operators do about the faults that they know of: a process for each host in trouble."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Protocol

from simpy import Environment, Event

from fleetsim.models.roster import Roster
from fleetsim.models.sampling import Sampler, sampler
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Hold, Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.crew import Crew
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.states import State
from fleetsim.sim.streams import label, uniform

_Steps = Generator[Event, Any, None]


class Drains(Protocol):
    """How repair gets a host out of the hands of jobs."""

    def holder_of(self, host: int) -> int | None: ...

    def drain(self, host: int) -> Event: ...

    def end_drain(self, host: int) -> None: ...


@dataclass(frozen=True, slots=True)
class _Remedy:
    name: str
    time_h: Sampler
    technician: bool
    stock: Stock | None
    waiting: State
    working: State
    time_label: int
    lead_label: int
    luck_label: int


class RepairWorkflow:
    def __init__(self, env: Environment, scenario: Scenario, hosts: Hosts, drains: Drains) -> None:
        self._env, self._hosts, self._drains = env, hosts, drains
        shifts = scenario.repair.shifts
        self._crew = Crew(env, Roster(shifts.values()) if shifts else None)
        self._stocks = {
            name: Stock(env, name, part.stock, sampler(part.lead_time_h))
            for name, part in scenario.parts.items()
            if part.stock is not None
        }
        self._remedies = {
            name: _Remedy(
                name,
                sampler(spec.time_h),
                spec.technician,
                self._stocks.get(spec.part) if spec.part else None,
                State.AWAITING_SWAP if spec.part else State.AWAITING_TECHNICIAN,
                State.SWAPPING if spec.part else State.HANDS_ON if spec.technician else State.AUTOMATED,
                *(label(draw, name) for draw in ("time", "lead", "luck")),
            )
            for name, spec in scenario.repair.remedies.items()
        }
        self._tickets: dict[int, Event | None] = {}
        """The hosts that have a process. The event, if any, wakes it when the host changes."""

    def host_changed(self, host: Host) -> None:
        if host.number in self._tickets:
            if (wake := self._tickets[host.number]) and not wake.triggered:
                wake.succeed()
        elif _most_urgent(host):
            self._tickets[host.number] = None
            self._env.process(self._attend(host.number))

    def check(self) -> None:
        for stock in self._stocks.values():
            stock.check()

    def _attend(self, number: int) -> _Steps:
        last_tried = "cleared"
        while (host := self._hosts.get(number)) and (fault := _most_urgent(host)):
            if not fault.mode.playbook:  # A crash that can only clear by itself.
                self._hosts.hold(number, Hold.REPAIR, State.LOGGED, fault.mode.name)
                yield self._next_change(number)
            elif _known_to_be_out(host) or self._drains.holder_of(number) is None:
                last_tried = yield from self._climb_playbook(host, fault)
            else:
                yield self._drains.drain(number) | self._next_change(number)
                self._drains.end_drain(number)
        del self._tickets[number]
        self._hosts.release(number, Hold.REPAIR, last_tried)

    def _next_change(self, number: int) -> Event:
        wake = self._tickets[number] = self._env.event()
        return wake

    def _climb_playbook(self, host: Host, fault: Fault) -> Generator[Event, Any, str]:
        """Try remedies until the fault is gone, and return the last. Each may fix other faults too."""
        playbook, attempt = fault.mode.playbook, 0
        while True:
            remedy = self._remedies[playbook[min(attempt, len(playbook) - 1)]]
            yield from self._apply(remedy, fault, attempt)
            for present in list(host.faults):
                chance = present.mode.fixed_by.get(remedy.name, 0.0)
                key = fault.key if present is fault else fault.key ^ present.key
                if chance == 1 or uniform(key, remedy.luck_label, attempt) < chance:
                    self._hosts.remove(present, remedy.name)
            if not fault.present:
                return remedy.name
            attempt += 1

    def _apply(self, remedy: _Remedy, fault: Fault, attempt: int) -> _Steps:
        def enter(state: State) -> None:
            self._hosts.hold(fault.host, Hold.REPAIR, state, remedy.name)

        if remedy.stock and (delivery := remedy.stock.take(uniform(fault.key, remedy.lead_label, attempt))):
            enter(State.AWAITING_PART)
            yield delivery
        duration_h = remedy.time_h(uniform(fault.key, remedy.time_label, attempt))
        if remedy.technician:
            yield self._crew.work(
                duration_h, lambda on_it: enter(remedy.working if on_it else remedy.waiting)
            )
        else:
            enter(remedy.working)
            yield self._env.timeout(duration_h)


def _known_to_be_out(host: Host) -> bool:
    crashed = any(fault.fatal and fault.known for fault in host.faults)
    return crashed or Hold.REPAIR in host.holds or Hold.LOG in host.holds


def _most_urgent(host: Host) -> Fault | None:
    """Of the known faults: a crash with a playbook, else the oldest with one, else a crash without."""
    oldest = stuck = None
    for fault in host.faults:
        if fault.known and fault.mode.playbook:
            if fault.fatal:
                return fault
            oldest = oldest or fault
        elif fault.known and fault.fatal:
            stuck = fault
    return oldest or stuck

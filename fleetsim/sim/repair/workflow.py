"""The order of work on a host: a process for each one that operators have anything to do on."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain
from typing import Any

from simpy import Environment, Event

from fleetsim.sim.clock import Errand
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import REPAIR, Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.cap import Cap
from fleetsim.sim.repair.cases import Case
from fleetsim.sim.repair.casework import Casework
from fleetsim.sim.repair.partial_hosts import PartialHosts
from fleetsim.sim.repair.suspicions import Suspicion, Suspicions
from fleetsim.sim.repair.tasks import DRAIN, IDLE, NOTHING, Drains, Need, Process, Task
from fleetsim.sim.repair.tickets import Ticket
from fleetsim.sim.states import State


class RepairWorkflow:
    def __init__(
        self,
        env: Environment,
        hosts: Hosts,
        drains: Drains,
        cap: Cap,
        casework: Casework,
        suspicions: Suspicions,
        partial_hosts: PartialHosts,
    ) -> None:
        self._env, self._hosts, self._drains, self._cap = env, hosts, drains, cap
        self._casework, self._suspicions, self._partial_hosts = casework, suspicions, partial_hosts
        self._tickets: dict[int, Ticket] = {}

    def host_changed(self, host: Host) -> None:
        if ticket := self._tickets.get(host.number):
            ticket.changed()
            return
        for fault in host.known:
            if fault.fatal or fault.mode.playbook:
                self.look_at(host.number)
                return

    def alarmed(self, suspicion: Suspicion) -> None:
        ticket = self.look_at(suspicion.host)
        if self._suspicions.warrants_drain(suspicion):
            self._casework.take_up(ticket, suspicion)

    def look_at(self, number: int) -> Ticket:
        """Have the host's work looked over again, within this instant."""
        if ticket := self._tickets.get(number):
            ticket.changed()
        else:
            ticket = self._tickets[number] = Ticket(number)
            Errand(self._env, self._attend(ticket))
        return ticket

    def _attend(self, ticket: Ticket) -> Process:
        number, hosts, drained = ticket.host, self._hosts, False
        while first := next(tasks := self._tasks(ticket), None):
            if hosts.known_to_be_out(number):
                drained = False
                yield from first.run()
            else:
                drained = yield from self._attend_in_service(ticket, first, tasks, was_drained=drained)
        del self._tickets[number]
        hosts.release(number, REPAIR)
        self._cap.keep(number, wanted=False)

    def _attend_in_service(
        self, ticket: Ticket, first: Task, others: Iterator[Task], *, was_drained: bool
    ) -> Generator[Event, Any, bool]:
        """Do one task on a host that serves, or wait until one can be done. True if its jobs have left it."""
        number, cap, tasks = ticket.host, self._cap, chain([first], others)
        if not cap.admits(number):
            if task := next((task for task in tasks if task.need is NOTHING), None):
                yield from task.run()
            else:
                yield cap.turn_of(number) | ticket.next_change(self._env)
        elif was_drained or not self._drains.is_held(number):
            # What needs the host out goes first, before a job takes it again.
            task = next((task for task in tasks if task.need is not NOTHING), first)
            cap.keep(number, wanted=task.need is not NOTHING)
            yield from task.run()
        else:
            by_need = {task.need: task for task in reversed(list(tasks))}
            cap.keep(number, wanted=DRAIN in by_need)  # No job leaves for a place that is gone.
            if DRAIN in by_need or NOTHING not in by_need:
                return (yield from self._drain(ticket, by_need[DRAIN].key if DRAIN in by_need else None))
            yield from by_need[NOTHING].run()
        return False

    def _drain(self, ticket: Ticket, recall_key: int | None) -> Generator[Event, Any, bool]:
        """False if the host changed first, or its place under the cap was called in."""
        number, cap = ticket.host, self._cap
        drain, called_in = self._drains.drain(number, recall_key), cap.while_draining(number)
        yield self._env.any_of([drain, ticket.next_change(self._env), called_in])
        drained = drain.triggered
        cap.end_drain(number)
        self._drains.end_drain(number)
        if called_in.triggered and not (drained or self._hosts.known_to_be_out(number)):
            cap.keep(number, wanted=False)
        return drained

    def _tasks(self, ticket: Ticket) -> Iterator[Task]:
        """The most pressing first."""
        if ticket.campaigns:
            yield from ticket.campaigns.values()
        if (case := ticket.in_hand) and (case.fault is None or case.fault.present):
            yield self._step(ticket, case, IDLE)
        host = self._hosts.get(ticket.host)
        known = host.known if host else ()
        for fault in known:
            if fault.mode.playbook and (need := self._need_of(fault)):
                yield self._step(ticket, self._casework.case_of(ticket, fault), need)
        for case in list(ticket.cases.values()) if ticket.cases else ():
            if case.fault is None:
                yield self._step(ticket, case, DRAIN)
        for suspicion in self._suspicions.of(ticket.host):
            if self._suspicions.is_ripe(suspicion):
                yield Task(IDLE, suspicion.key, partial(self._casework.confirm, ticket, suspicion))
        if known and known[0].fatal:
            yield Task(IDLE, known[0].key, partial(self._sit_out, ticket, known[0]))
        if ticket.owes_burn_in:
            yield Task(IDLE, 0, partial(self._casework.burn_in, ticket))
        if ticket.screens:
            yield from ticket.screens.values()

    def _need_of(self, fault: Fault) -> Need | None:
        if fault.mode.loss.accelerators and not fault.fatal:
            return self._partial_hosts.need_of(fault.host)
        return IDLE

    def _step(self, ticket: Ticket, case: Case, need: Need) -> Task:
        need = NOTHING if self._casework.runs_in_service(case) else need
        return Task(need, case.key, partial(self._casework.take_step, ticket, case))

    def _sit_out(self, ticket: Ticket, crash: Fault) -> Process:
        """It has no playbook, and can only clear by itself."""
        self._hosts.hold(ticket.host, REPAIR, State.LOGGED, crash.mode.name)
        yield ticket.next_change(self._env)

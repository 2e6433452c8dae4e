"""The order of work on a host: a process for each one that operators have anything to do on."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from simpy import Environment

from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Hold, Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.cap import Cap
from fleetsim.sim.repair.cases import Case
from fleetsim.sim.repair.casework import Casework
from fleetsim.sim.repair.partial_hosts import PartialHosts
from fleetsim.sim.repair.suspicions import Suspicion, Suspicions
from fleetsim.sim.repair.tasks import Drains, Need, Process, Task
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
        elif any(fault.fatal or fault.mode.playbook for fault in host.known):
            self.look_at(host.number)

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
            self._env.process(self._attend(ticket))
        return ticket

    def _attend(self, ticket: Ticket) -> Process:
        number, hosts, drains, drained = ticket.host, self._hosts, self._drains, False
        while first := next(tasks := self._tasks(ticket), None):
            is_free, drained = drained or not drains.is_held(number), False
            if hosts.known_to_be_out(number):
                yield from first.run()
            elif not self._cap.admits(number):
                if task := next((t for t in chain([first], tasks) if t.need is Need.NOTHING), None):
                    yield from task.run()
                else:
                    yield self._cap.turn_of(number) | ticket.next_change(self._env)
            elif is_free:  # What needs the host out goes first, before a job takes it again.
                task = next((t for t in chain([first], tasks) if t.need is not Need.NOTHING), first)
                self._cap.keep(number, wanted=task.need is not Need.NOTHING)
                yield from task.run()
            else:
                by_need = {task.need: task for task in reversed([first, *tasks])}
                # No job leaves for a place that is gone.
                self._cap.keep(number, wanted=Need.DRAIN in by_need)
                if Need.NOTHING in by_need and Need.DRAIN not in by_need:
                    yield from by_need[Need.NOTHING].run()
                    continue
                drain = drains.drain(number, by_need[Need.DRAIN].key if Need.DRAIN in by_need else None)
                called_in = self._cap.while_draining(number)
                yield self._env.any_of([drain, ticket.next_change(self._env), called_in])
                drained = drain.triggered
                self._cap.end_drain(number)
                drains.end_drain(number)
                if called_in.triggered and not (drained or hosts.known_to_be_out(number)):
                    self._cap.keep(number, wanted=False)
        del self._tickets[number]
        hosts.release(number, Hold.REPAIR)
        self._cap.keep(number, wanted=False)

    def _tasks(self, ticket: Ticket) -> Iterator[Task]:
        """The most pressing first."""
        yield from ticket.campaigns.values()
        if (case := ticket.in_hand) and (case.fault is None or case.fault.present):
            yield self._step(ticket, case, Need.IDLE)
        host = self._hosts.get(ticket.host)
        known = sorted(host.known, key=lambda fault: not fault.fatal) if host else []
        for fault in known:
            if fault.mode.playbook and (need := self._need_of(fault)):
                yield self._step(ticket, self._casework.case_of(ticket, fault), need)
        for case in list(ticket.cases.values()):
            if case.fault is None:
                yield self._step(ticket, case, Need.DRAIN)
        for suspicion in self._suspicions.of(ticket.host):
            if self._suspicions.is_ripe(suspicion):
                yield Task(Need.IDLE, suspicion.key, partial(self._casework.confirm, ticket, suspicion))
        if known and known[0].fatal:
            yield Task(Need.IDLE, known[0].key, partial(self._sit_out, ticket, known[0]))
        if ticket.owes_burn_in:
            yield Task(Need.IDLE, 0, partial(self._casework.burn_in, ticket))
        yield from ticket.screens.values()

    def _need_of(self, fault: Fault) -> Need | None:
        if fault.mode.loss.accelerators and not fault.fatal:
            return self._partial_hosts.need_of(fault.host)
        return Need.IDLE

    def _step(self, ticket: Ticket, case: Case, need: Need) -> Task:
        need = Need.NOTHING if self._casework.runs_in_service(case) else need
        return Task(need, case.key, partial(self._casework.take_step, ticket, case))

    def _sit_out(self, ticket: Ticket, crash: Fault) -> Process:
        """It has no playbook, and can only clear by itself."""
        self._hosts.hold(ticket.host, Hold.REPAIR, State.LOGGED, crash.mode.name)
        yield ticket.next_change(self._env)

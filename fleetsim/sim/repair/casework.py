"""The steps that operators take on a host: remedies, the screens around them, and retirement."""

from simpy import Environment

from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Hold
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.repair.cases import Case, playbooks_of
from fleetsim.sim.repair.history import History
from fleetsim.sim.repair.screens import Screens
from fleetsim.sim.repair.suspicions import Suspicion, Suspicions
from fleetsim.sim.repair.tasks import Process
from fleetsim.sim.repair.tickets import Ticket
from fleetsim.sim.repair.workshop import Workshop
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.states import State
from fleetsim.sim.streams import keyed, label


class Casework:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        hosts: Hosts,
        physics: Physics,
        workshop: Workshop,
        screens: Screens,
        suspicions: Suspicions,
        books: RepairBooks,
    ) -> None:
        self._env, self._hosts, self._course, self._cures = env, hosts, physics.course, physics.cures
        self._workshop, self._screens, self._suspicions, self._books = workshop, screens, suspicions, books
        self._remedies, self._playbooks = scenario.repair.remedies, playbooks_of(scenario)
        self._in_service = {name for name, remedy in self._remedies.items() if remedy.in_service}
        self._history = History(env, scenario.repair)
        self._replacement_h = keyed(scenario.repair.retirement.replacement_h, label("replacement"))

    def case_of(self, ticket: Ticket, fault: Fault) -> Case:
        if fault not in ticket.cases:
            playbook = self._playbooks[fault.mode.symptom]
            rung = self._history.first_rung(ticket.host, playbook.symptom)
            ticket.cases[fault] = Case(playbook, ticket.host, fault.key, fault, playbook.belief, rung)
        return ticket.cases[fault]

    def take_up(self, ticket: Ticket, suspicion: Suspicion) -> None:
        host, symptom = ticket.host, suspicion.symptom
        rung = ticket.next_rungs.get(symptom) or self._history.first_rung(host, symptom)
        case = Case(self._playbooks[symptom], host, suspicion.key, None, suspicion.belief, rung)
        ticket.cases.setdefault(symptom, case)
        self._suspicions.forget(host, symptom)
        self._course.expose(host, symptom)

    def runs_in_service(self, case: Case) -> bool:
        step = case.next_step()
        return step is None or step in self._in_service

    def confirm(self, ticket: Ticket, suspicion: Suspicion) -> Process:
        for name in self._screens.confirming(suspicion.symptom):
            if self._suspicions.is_ripe(suspicion):
                yield from self._screens.run(name, ticket.host, State.TESTING)
        if self._suspicions.is_ripe(suspicion):
            self.take_up(ticket, suspicion)

    def take_step(self, ticket: Ticket, case: Case) -> Process:
        step = case.next_step()
        if step is None:
            if case.fault:
                self._cures.dismiss(case.fault, "cleared")
            self._close(ticket, case)
        elif step not in self._remedies:
            ticket.in_hand = case
            case.screened((yield from self._screens.run(step, ticket.host, State.TESTING, case.symptom)))
        elif step in self._in_service and not self._hosts.known_to_be_out(ticket.host):
            yield from self._mend_in_service(ticket, case, step)
        else:
            retires = not ticket.on_record and self._history.is_one_too_many(ticket.host)
            ticket.in_hand, ticket.on_record = case, True
            if not retires and (yield from self._workshop.apply(step, case.aim)):
                ticket.owes_burn_in = bool(self._screens.burn_ins)
                self._judge(ticket, case, step)
            else:
                yield from self._retire(ticket, case)

    def burn_in(self, ticket: Ticket) -> Process:
        ticket.owes_burn_in = False
        for name in self._screens.burn_ins:
            yield from self._screens.run(name, ticket.host, State.BURN_IN)

    def _mend_in_service(self, ticket: Ticket, case: Case, remedy: str) -> Process:
        """If the host goes down meanwhile, the remedy is broken off."""
        aim = case.aim
        done = self._env.timeout(self._workshop.time_h(remedy, aim))
        while not done.processed:
            yield done | ticket.next_change(self._env)
            if self._hosts.known_to_be_out(ticket.host):
                return
        self._cures.apply(remedy, aim)
        self._judge(ticket, case, remedy)

    def _judge(self, ticket: Ticket, case: Case, remedy: str) -> None:
        self._history.note_remedy(ticket.host, case.symptom, case.rung)
        self._suspicions.forget(ticket.host, case.symptom)
        self._reckon_with(remedy, ticket, case)
        if case.persists:
            case.remedy_failed(remedy)
        else:
            ticket.next_rungs[case.symptom] = case.rung + 1
            self._close(ticket, case)

    def _reckon_with(self, remedy: str, ticket: Ticket, meant_for: Case) -> None:
        """It may also have fixed what tests had raised on the host."""
        for suspicion in self._suspicions.of(ticket.host):
            fixes = self._playbooks[suspicion.symptom].fixes[remedy]
            self._suspicions.revise(suspicion, suspicion.belief.after_remedy(fixes))
        for case in list(ticket.cases.values()) if len(ticket.cases) > 1 else ():
            if case.fault is None and case is not meant_for:
                case.belief = case.belief.after_remedy(self._playbooks[case.symptom].fixes[remedy])
                if not self._suspicions.stands(case.symptom, case.belief):
                    del ticket.cases[case.symptom]

    def _close(self, ticket: Ticket, case: Case) -> None:
        del ticket.cases[case.fault or case.symptom]
        ticket.in_hand = None

    def _retire(self, ticket: Ticket, case: Case) -> Process:
        self._books.count("hosts_retired")
        self._hosts.hold(ticket.host, Hold.REPAIR, State.RETIRED, "retired")
        self._cures.replace_host(ticket.host)
        self._history.forget(ticket.host)
        self._suspicions.forget(ticket.host)
        ticket.cases, ticket.next_rungs = {}, {}
        ticket.in_hand, ticket.on_record, ticket.owes_burn_in = None, False, False
        yield self._env.timeout(self._replacement_h(case.key))

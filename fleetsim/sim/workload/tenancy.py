"""A job's hold on its hosts, with their condition kept up to date."""

from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.capacity.placement import Allocation, Move, Site
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.states import State
from fleetsim.sim.workload.impairments import Impairments
from fleetsim.sim.workload.plan import JobPlan


class Tenancy:
    def __init__(self, plan: JobPlan, allocation: Allocation, hosts: Hosts, capacity: Capacity) -> None:
        self._plan, self._hosts, self._capacity = plan, hosts, capacity
        self.allocation = allocation
        self.undetected: set[int] = set()
        """Crashed hosts that nobody has noticed. The job hangs while it has any."""
        self.truth = Impairments(plan, allocation.layout)
        self._cuts: list[Fault] = []
        self._count_all()

    def update(self, host: Host) -> None:
        self.truth.discard(host.number)
        (self.undetected.add if host.state is State.UNDETECTED else self.undetected.discard)(host.number)
        if host.faults and not host.holds:
            cut = self.truth.add(host.number, self._capacity.rank_of(host.number), host.faults)
            if cut:
                self._cuts.append(cut)

    def crash_cut_rings(self) -> None:
        """A second lost link in a ring crashes its host. That calls back into the job, so do it last."""
        while self._cuts:
            self._hosts.make_fatal(self._cuts.pop())

    def propose(self) -> Move | None:
        """How spares would replace the down hosts, and as many known slow ones as they can."""
        return self._capacity.propose(self.allocation, list(self.known_faults()))

    def move(self, move: Move) -> None:
        self._capacity.carry_out(self.allocation, move)
        if isinstance(move, Site):
            self.truth = Impairments(self._plan, self.allocation.layout)
            self._count_all()
            return
        for number in move.leaving:
            self.truth.discard(number)
        for number in move.joining:
            if host := self._hosts.get(number):
                self.update(host)

    def release(self, *, will_return: bool) -> None:
        self._capacity.release(self.allocation, will_return=will_return)

    def known_faults(self) -> dict[int, list[Fault]]:
        """By serving host. The host that alone would make the longest step comes first."""
        hosts = filter(None, map(self._hosts.get, sorted(self.allocation.suspects)))
        faults = {host.number: [fault for fault in host.faults if fault.known] for host in hosts}
        if len(faults) < 2:
            return faults
        return dict(sorted(faults.items(), key=lambda pair: -self.as_known(dict([pair])).plain_step_s))

    def as_known(self, faults: dict[int, list[Fault]]) -> Impairments:
        """What the job's condition would be with these faults alone."""
        impairments = Impairments(self._plan, self.allocation.layout)
        for number, of_host in faults.items():
            impairments.add(number, self._capacity.rank_of(number), of_host)
        return impairments

    def _count_all(self) -> None:
        for host in self._hosts.troubled_among(self.allocation.hosts):
            self.update(host)

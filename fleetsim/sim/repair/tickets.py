"""The file that is open on a host while operators have anything to do on it."""

from dataclasses import dataclass, field

from simpy import Environment, Event

from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.repair.cases import Case
from fleetsim.sim.repair.tasks import Task


@dataclass(slots=True, eq=False)
class Ticket:
    """It spans one outage at most, since a host that is out gets all its work done before it returns."""

    host: int
    cases: dict[Fault | str, Case] = field(default_factory=dict)
    """By the fault that showed itself, or by the symptom that tests raised."""
    in_hand: Case | None = None
    next_rungs: dict[str, int] = field(default_factory=dict)
    """For an alarm that comes again."""
    campaigns: dict[str, Task] = field(default_factory=dict)
    screens: dict[str, Task] = field(default_factory=dict)
    on_record: bool = False
    owes_burn_in: bool = False
    _wake: Event | None = None

    def next_change(self, env: Environment) -> Event:
        self._wake = env.event()
        return self._wake

    def changed(self) -> None:
        if self._wake and not self._wake.triggered:
            self._wake.succeed()

"""The record of a host in trouble. A healthy host has none."""

from dataclasses import dataclass, field
from enum import IntEnum

from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.states import State


class Hold(IntEnum):
    """A reason to be out of service. Of several, the highest names the host's state."""

    CRASH = 1
    REPAIR = 2
    LOG = 3


@dataclass(slots=True, eq=False)
class Host:
    """Only `Hosts` changes it."""

    number: int
    key: int = 0
    """That of the latest fault, for the draws of what it leads to."""
    state: State = State.HEALTHY
    faults: list[Fault] = field(default_factory=list)
    holds: dict[Hold, State] = field(default_factory=dict)
    """The host serves when it has none."""

    @property
    def suspect(self) -> bool:
        """It serves, with a fault that operators know of."""
        return not self.holds and any(fault.known for fault in self.faults)

    def worst_state(self) -> State:
        if self.holds:
            return self.holds[max(self.holds)]
        if any(fault.mode.effect == "straggle" for fault in self.faults):
            return State.STRAGGLING
        return State.DEGRADED_NIC if self.faults else State.HEALTHY

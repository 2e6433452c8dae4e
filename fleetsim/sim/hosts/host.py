"""The record of a host in trouble. A healthy host has none."""

from dataclasses import dataclass, field
from enum import IntEnum

from fleetsim.sim.hosts.faults import Fault, Standing
from fleetsim.sim.hosts.losses import share_out_losses
from fleetsim.sim.states import State


class Hold(IntEnum):
    """A reason to be out of service. Of several, the highest names the host's state."""

    CRASH = 1
    REPAIR = 2
    """Operators have taken it out: for a remedy, a screen or a campaign."""
    LOG = 3
    SWITCH = 4
    POWER = 5


@dataclass(slots=True, eq=False)
class Host:
    """Only `Hosts` changes it."""

    number: int
    key: int = 0
    """That of the latest fault, for the draws of what it leads to."""
    state: State = State.HEALTHY
    cause: str = ""
    """Of the latest change."""
    faults: list[Fault] = field(default_factory=list)
    dormant: list[Fault] = field(default_factory=list)
    blamed: list[Fault] = field(default_factory=list)
    holds: dict[Hold, State] = field(default_factory=dict)
    """The host serves when it has none."""
    accelerators_dead: int = 0
    accelerators_booked_dead: int = 0

    @property
    def known(self) -> list[Fault]:
        """What operators take to be its faults."""
        return [fault for fault in self.faults if fault.known] + self.blamed

    @property
    def known_slow(self) -> list[Fault]:
        """Those that a job on it would do better without."""
        return [] if self.holds else [fault for fault in self.known if not fault.mode.loss.accelerators]

    @property
    def known_to_be_out(self) -> bool:
        if len(self.holds) > (Hold.CRASH in self.holds):
            return True
        return bool(self.holds) and any(fault.fatal for fault in self.known)

    def list_for(self, fault: Fault) -> list[Fault]:
        if fault.standing is Standing.REAL:
            return self.faults
        return self.dormant if fault.standing is Standing.DORMANT else self.blamed

    def worst_state(self) -> State:
        if self.holds:
            return self.holds[max(self.holds)]
        if self.accelerators_dead:
            return State.PARTIAL
        if not self.faults:
            return State.HEALTHY
        if any(fault.mode.corrupts for fault in self.faults):
            return State.CORRUPTING
        if any(fault.mode.slowdown for fault in self.faults):
            return State.STRAGGLING
        return State.DEGRADED_NIC if any(fault.nics for fault in self.faults) else State.HEALTHY

    def assess(self, nics: float, accelerators: int) -> None:
        """Work out what its faults cost a host with so many of each, and whether they crash it."""
        share_out_losses(self.faults)
        nics_down, dead, crashed = 0, 0, False
        for fault in self.faults:
            nics_down, dead = nics_down + fault.nics, dead + fault.accelerators
            fault.fatal = (
                fault.mode.loss.whole_host
                or fault.cuts_ring
                or (fault.known and fault.mode.corrupts)
                or (fault.nics > 0 and nics_down >= nics)
                or (fault.accelerators > 0 and (dead >= accelerators or not fault.known))
            )
            crashed |= fault.fatal
        for blamed in self.blamed:  # Operators switch off what they take for dead.
            if blamed.accelerators:
                dead += blamed.accelerators
                blamed.fatal = dead >= accelerators
            crashed |= blamed.fatal
        self.accelerators_dead = min(dead, accelerators)
        if crashed:
            self.holds[Hold.CRASH] = State.UNDETECTED
        else:
            self.holds.pop(Hold.CRASH, None)

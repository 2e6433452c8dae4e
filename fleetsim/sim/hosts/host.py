"""The record of a host in trouble. A healthy host has none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from fleetsim.sim.hosts.faults import DORMANT, REAL, Fault
from fleetsim.sim.hosts.losses import share_out_losses
from fleetsim.sim.hosts.places import Place
from fleetsim.sim.states import State


class Hold(IntEnum):
    """A reason to be out of service. Of several, the highest names the host's state."""

    CRASH = 1
    REPAIR = 2
    """Operators have taken it out: for a remedy, a screen or a campaign."""
    LOG = 3
    SWITCH = 4
    POWER = 5


CRASH, REPAIR = Hold.CRASH, Hold.REPAIR
_HEALTHY, _UNDETECTED = State.HEALTHY, State.UNDETECTED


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
    known: Sequence[Fault] = ()
    """What operators take to be its faults, the crashes first."""

    @property
    def known_slow(self) -> list[Fault]:
        """Those that a job on it would do better without."""
        if self.holds or not self.known:
            return []
        return [fault for fault in self.known if not fault.mode.loss.accelerators]

    @property
    def known_to_be_out(self) -> bool:
        holds = self.holds
        if len(holds) == 1 and CRASH in holds:
            return bool(self.known) and self.known[0].fatal
        return bool(holds)

    def can_be_struck_at(self, place: Place) -> bool:
        return not self.holds and not any(fault.kills(place) for fault in self.faults)

    def list_for(self, fault: Fault) -> list[Fault]:
        if fault.standing is REAL:
            return self.faults
        return self.dormant if fault.standing is DORMANT else self.blamed

    def worst_state(self) -> State:
        if self.holds:
            worst = CRASH
            for hold in self.holds:
                if hold > worst:
                    worst = hold
            return self.holds[worst]
        if self.accelerators_dead:
            return State.PARTIAL
        if not self.faults:
            return _HEALTHY
        if any(fault.mode.corrupts for fault in self.faults):
            return State.CORRUPTING
        if any(fault.mode.slowdown for fault in self.faults):
            return State.STRAGGLING
        return State.DEGRADED_NIC if any(fault.nics for fault in self.faults) else State.HEALTHY

    def assess(self, nics: float, accelerators: int) -> None:
        """Work out what its faults cost a host with so many of each, and whether they crash it."""
        share_out_losses(self.faults)
        nics_down, dead, crashed, known = 0, 0, False, []
        for fault in self.faults:
            if fault.known:
                known.append(fault)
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
            known.append(blamed)
        if crashed and len(known) > 1:
            known.sort(key=lambda fault: not fault.fatal)
        self.known, self.accelerators_dead = known, dead if dead < accelerators else accelerators
        if crashed:
            self.holds[CRASH] = _UNDETECTED
        else:
            self.holds.pop(CRASH, None)

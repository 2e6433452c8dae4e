"""What several faults cost one host together, when some lie inside the units that others killed."""

import math

from fleetsim.sim.hosts.faults import Fault


def share_out_losses(faults: list[Fault]) -> None:
    """Give each fault what it adds. Known ones go first, so hidden ones never change what they show."""
    inside_units = False
    for fault in faults:
        loss = fault.mode.loss
        if loss.nics or loss.accelerators:
            fault.nics, fault.accelerators = loss.nics, loss.accelerators
            inside_units |= loss.depth > 0
    if not inside_units:
        return
    faults = [fault for fault in faults if fault.mode.loss.nics or fault.mode.loss.accelerators]
    faults.sort(key=lambda fault: not fault.known)
    before = 0, 0
    for count, fault in enumerate(faults, 1):
        after = _together(faults[:count])
        fault.nics, fault.accelerators, before = after[0] - before[0], after[1] - before[1], after


def _together(faults: list[Fault]) -> tuple[int, int]:
    """NICs and accelerators. A dead unit costs what it loses, or what is dead inside it if that is more."""
    outermost: dict[Fault, tuple[int, int]] = {}
    for fault in sorted(faults, key=lambda fault: -(fault.mode.loss.depth or math.inf)):
        inside = [outermost.pop(other) for other in list(outermost) if fault.kills(other.place)]
        (nics, accelerators), loss = _sum(inside), fault.mode.loss
        outermost[fault] = max(nics, loss.nics), max(accelerators, loss.accelerators)
    return _sum(list(outermost.values()))


def _sum(losses: list[tuple[int, int]]) -> tuple[int, int]:
    return sum(nics for nics, _ in losses), sum(accelerators for _, accelerators in losses)

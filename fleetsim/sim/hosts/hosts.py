"""The owner of host state. It makes every move, tells the ledger, and announces it to listeners."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from simpy import Environment

from fleetsim.errors import SimulationError
from fleetsim.models.step_time import quantize
from fleetsim.sim.hosts.faults import Fault, Mode
from fleetsim.sim.hosts.host import Hold, Host
from fleetsim.sim.ledger import Ledger, check_balance
from fleetsim.sim.states import LEGAL_MOVES, State
from fleetsim.sim.streams import label, uniform

Listener = Callable[[Host], None]
"""Called after any change to a host. It reads the record as it is now, so a repeated call is harmless."""

_SLOWDOWN, _DETECT, _CLEAR = label("slowdown"), label("detect"), label("clear")


class Hosts:
    def __init__(self, env: Environment, count: int, nics_per_host: int | None, ledger: Ledger) -> None:
        """`nics_per_host` is None on a torus, where the slice decides when lost links are fatal."""
        self._env, self._count, self._nics, self._ledger = env, count, nics_per_host, ledger
        self._records: dict[int, Host] = {}
        self._troubled = np.zeros(count, dtype=np.bool_)
        self._listeners: list[Listener] = []

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def get(self, number: int) -> Host | None:
        """None for a healthy host."""
        return self._records.get(number)

    def troubled_among(self, numbers: NDArray[np.int64]) -> list[Host]:
        return [self._records[number] for number in numbers[self._troubled[numbers]].tolist()]

    def strike(self, number: int, mode: Mode, key: int) -> bool:
        """Give the host a fault. A host out of service is not struck, and then this returns False."""
        host = self._record(number)
        if host.holds:
            return False
        fault = Fault(mode, number, key)
        host.faults.append(fault)
        host.key = key
        if mode.effect == "straggle":
            fault.slowdown = quantize(mode.slowdown(uniform(key, _SLOWDOWN)))
        elif mode.effect == "crash" or sum(f.mode.effect == "nic_down" for f in host.faults) == self._nics:
            fault.fatal = True
            host.holds[Hold.CRASH] = State.UNDETECTED
        if mode.clears_h:
            self._after(mode.clears_h(uniform(key, _CLEAR)), self._clear, fault)
        if mode.detect_h:
            delay_h = mode.detect_h(uniform(key, _DETECT))
            if delay_h > 0:
                self._after(delay_h, self._detect, fault)
            else:
                fault.known = True
        self._ledger.count_fault(mode.name)
        self._update(host, mode.name)
        return True

    def make_fatal(self, fault: Fault) -> None:
        host = self._records[fault.host]
        fault.fatal = True
        host.holds[Hold.CRASH] = State.UNDETECTED
        self._update(host, fault.mode.name)

    def remove(self, fault: Fault, cause: str) -> None:
        host = self._records[fault.host]
        host.faults.remove(fault)
        fault.present = False
        if fault.mode.effect == "nic_down" and self._nics:  # With any NIC back, the host is reachable.
            for other in host.faults:
                other.fatal = other.mode.effect == "crash"
        if not any(other.fatal for other in host.faults):
            host.holds.pop(Hold.CRASH, None)
        self._update(host, cause)

    def hold(self, number: int, reason: Hold, state: State, cause: str, key: int | None = None) -> None:
        """Take the host out of service, or change the state in which this reason keeps it."""
        host = self._record(number)
        host.holds[reason] = state
        if key is not None:
            host.key = key
        self._update(host, cause)

    def release(self, number: int, reason: Hold, cause: str) -> None:
        host = self._records.get(number)
        if host and host.holds.pop(reason, None):
            self._update(host, cause)

    def check(self) -> None:
        counted = Counter(host.worst_state() for host in self._records.values())
        counted[State.HEALTHY] += self._count - len(self._records)
        for state, booked in self._ledger.hosts_in.items():
            check_balance(f"the hosts in {state}", booked, counted[state])

    def _record(self, number: int) -> Host:
        host = self._records.get(number)
        if host is None:
            host = self._records[number] = Host(number)
            self._troubled[number] = True
        return host

    def _after(self, delay_h: float, call: Callable[[Fault], None], fault: Fault) -> None:
        self._env.timeout(delay_h).callbacks.append(lambda _: call(fault))

    def _detect(self, fault: Fault) -> None:
        if fault.present:
            fault.known = True
            self._update(self._records[fault.host], fault.mode.name)

    def _clear(self, fault: Fault) -> None:
        if fault.present:
            in_hand = fault.known and fault.mode.repairable and Hold.REPAIR in self._records[fault.host].holds
            if not in_hand:
                self.remove(fault, "cleared")

    def _update(self, host: Host, cause: str) -> None:
        old, new = host.state, host.worst_state()
        if new is not old:
            if new not in LEGAL_MOVES[old]:
                raise SimulationError(f"Host {host.number} may not move from {old} to {new}.")
            host.state = new
            self._ledger.host_moved(host.number, old, new, cause)
            if new is State.HEALTHY:
                del self._records[host.number]
                self._troubled[host.number] = False
        for listener in self._listeners:
            listener(host)

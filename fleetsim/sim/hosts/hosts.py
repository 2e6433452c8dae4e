"""The owner of host state. It makes every move, tells the ledger, and announces it to listeners."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fleetsim.errors import SimulationError
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Hold, Host
from fleetsim.sim.ledger import Ledger, check_balance
from fleetsim.sim.states import LEGAL_MOVES, State

Listener = Callable[[Host], None]
"""Called after any change to a host. It reads the record as it is now, so a repeated call is harmless."""


class Hosts:
    def __init__(self, scenario: Scenario, ledger: Ledger) -> None:
        fleet = scenario.fleet
        self._count, self._accelerators, self._ledger = fleet.hosts, fleet.accelerators_per_host, ledger
        # On a torus, the slice decides when lost links are fatal.
        self._nics = fleet.nics_per_host if scenario.network.kind == "switched" else math.inf
        self._records: dict[int, Host] = {}
        self.get: Callable[[int], Host | None] = self._records.get
        """None for a host with nothing against it."""
        self._troubled = bytearray(fleet.hosts)
        self._listeners: list[Listener] = []

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def serves(self, number: int) -> bool:
        host = self._records.get(number)
        return host is None or not host.holds

    def known_to_be_out(self, number: int) -> bool:
        host = self._records.get(number)
        return host is not None and host.known_to_be_out

    def troubled_among(self, numbers: NDArray[np.int64]) -> list[Host]:
        is_troubled = np.frombuffer(self._troubled, dtype=np.bool_)[numbers]
        return [self._records[number] for number in numbers[is_troubled].tolist()]

    def add(self, fault: Fault) -> None:
        host = self.get(fault.host) or self._open_record(fault.host)
        host.list_for(fault).append(fault)
        host.key = fault.key
        self._reassess(host, fault.mode.name)

    def make_known(self, fault: Fault) -> None:
        fault.known = True
        self._reassess(self._records[fault.host], fault.mode.name)

    def cut_ring(self, fault: Fault) -> None:
        fault.cuts_ring = True
        self._reassess(self._records[fault.host], fault.mode.name)

    def remove(self, fault: Fault, cause: str) -> None:
        host = self._records[fault.host]
        host.list_for(fault).remove(fault)
        fault.present = False
        self._reassess(host, cause)

    def hold(self, number: int, reason: Hold, state: State, cause: str, key: int | None = None) -> None:
        """Take the host out of service, or change the state in which this reason keeps it."""
        host = self.get(number) or self._open_record(number)
        host.holds[reason] = state
        if key is not None:
            host.key = key
        self._update(host, cause)

    def release(self, number: int, reason: Hold, cause: str | None = None) -> None:
        """By default, the cause is whatever last changed the host."""
        host = self._records.get(number)
        if host and host.holds.pop(reason, None):
            self._update(host, cause or host.cause)

    def remark(self, number: int, cause: str) -> None:
        """Log something that befell a host in trouble and left its state as it was."""
        self._ledger.remark(number, self._records[number].state, cause)

    def check(self) -> None:
        counted = Counter(host.worst_state() for host in self._records.values())
        counted[State.HEALTHY] += self._count - len(self._records)
        for state, booked in self._ledger.hosts_in.items():
            check_balance(f"the hosts in {state}", booked, counted[state])

    def _open_record(self, number: int) -> Host:
        host = self._records[number] = Host(number)
        self._troubled[number] = True
        return host

    def _reassess(self, host: Host, cause: str) -> None:
        host.assess(self._nics, self._accelerators)
        self._update(host, cause)

    def _update(self, host: Host, cause: str) -> None:
        old, new, host.cause = host.state, host.worst_state(), cause
        if new is not old:
            if new not in LEGAL_MOVES[old]:
                raise SimulationError(f"Host {host.number} may not move from {old} to {new}.")
            host.state = new
            self._ledger.host_moved(host.number, old, new, cause)
        dead = 0 if host.holds else host.accelerators_dead
        if dead != host.accelerators_booked_dead:
            self._ledger.add_dead(dead - host.accelerators_booked_dead)
            host.accelerators_booked_dead = dead
        if not (host.holds or host.faults or host.dormant or host.blamed):
            del self._records[host.number]
            self._troubled[host.number] = False
        for listener in self._listeners:
            listener(host)

"""The course of a fault by itself: it strikes, shows, is blamed on another host, worsens or clears."""

from collections.abc import Callable
from functools import partial

from simpy import Environment

from fleetsim.models.step_time import quantize
from fleetsim.sim.hosts.faults import BLAMED, Corruption, Fault, Mode
from fleetsim.sim.hosts.host import REPAIR
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.places import place_near
from fleetsim.sim.hosts.service import ServiceClock
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.streams import derive, label, uniform

PeerOf = Callable[[int, float], int | None]
"""From a host and a uniform number to another host of its job, if there is one."""

_WORSEN, _PLACE, _BLAME, _PEER = map(label, ("worsen", "place", "blame", "peer"))


class FaultCourse:
    def __init__(
        self,
        env: Environment,
        modes: dict[str, Mode],
        hosts: Hosts,
        service: ServiceClock,
        ledger: Ledger,
        peer_of: PeerOf,
    ) -> None:
        self._env, self._hosts, self._service, self._ledger = env, hosts, service, ledger
        self.modes, self._peer_of = modes, peer_of
        self.on_corruption_found: list[Callable[[Corruption], None]] = []

    def strike(self, number: int, mode: Mode, key: int) -> Fault | None:
        """At a random place. None if the host is out of service or that place is dead already."""
        host = self._hosts.get(number)
        place = place_near(mode.lineage, uniform(key, _PLACE)) if mode.lineage else ()
        if host and not host.can_be_struck_at(place):
            return None
        fault = Fault(mode, number, key, place)
        self.begin(fault)
        return fault

    def begin(self, fault: Fault) -> None:
        mode, key = fault.mode, fault.key
        if mode.corrupts and not fault.corruption:
            fault.corruption = Corruption(key)
        if mode.slowdown:
            fault.slowdown = quantize(mode.slowdown(key))
        if mode.clears_h:
            self._after(mode.clears_h(key), partial(self._clear, fault))
        if mode.worsens_h:
            self._service.after(fault.host, mode.worsens_h(key), partial(self._worsen, fault))
        if mode.detect_h:
            delay_h = mode.detect_h(key)
            # A dead accelerator must first stop its jobs, and blame must first have a fault to lay.
            if delay_h > 0 or mode.loss.accelerators or mode.wrong_host:
                self._after(delay_h, partial(self._detect, fault, 0))
            else:
                fault.known = True
        self._ledger.count_fault(mode.name)
        self._hosts.add(fault)

    def end(self, fault: Fault, cause: str, *, used_part: bool = False) -> None:
        self._hosts.remove(fault, cause)
        if fault.corruption:
            fault.corruption.traceable = False
        for blamed in fault.blamed_on:
            self._clear(blamed)
        if fault.on_end:
            fault.on_end(used_part)

    def expose(self, number: int, symptom: str) -> None:
        """Operators have come to believe in this symptom. If corruption is behind it, they trace that."""
        host = self._hosts.get(number)
        for fault in list(host.faults) if host else ():
            if fault.mode.symptom == symptom:
                self._trace(fault)

    def _after(self, delay_h: float, call: Callable[[], None]) -> None:
        self._env.timeout(delay_h).callbacks.append(lambda _: call())

    def _trace(self, fault: Fault) -> None:
        if fault.corruption:
            for listener in self.on_corruption_found:
                listener(fault.corruption)

    def _detect(self, fault: Fault, attempt: int) -> None:
        if not fault.present or fault.known:
            return
        mode, key, peer = fault.mode, fault.key, None
        if mode.wrong_host and uniform(key, _BLAME, attempt) < mode.wrong_host:
            peer = self._peer_of(fault.host, uniform(key, _PEER, attempt))
        if peer is None:
            self._trace(fault)
            self._hosts.make_known(fault)
            return
        assert mode.detect_h
        self._after(mode.detect_h(key, attempt + 1), partial(self._detect, fault, attempt + 1))
        fault.blamed_on = tuple(blamed for blamed in fault.blamed_on if blamed.present)
        if self._hosts.serves(peer) and all(blamed.host != peer for blamed in fault.blamed_on):
            self._blame(fault, peer, derive(key, _BLAME, attempt))

    def _blame(self, fault: Fault, peer: int, key: int) -> None:
        mode = fault.mode
        blamed = Fault(mode, peer, key, fault.place, BLAMED, fault.slowdown, known=True)
        blamed.nics, blamed.accelerators = fault.nics, fault.accelerators
        blamed.fatal = (fault.fatal and not fault.accelerators) or mode.corrupts
        fault.blamed_on += (blamed,)
        self._ledger.repair.count("wrong_hosts_blamed")
        self._hosts.add(blamed)

    def _clear(self, fault: Fault) -> None:
        host = self._hosts.get(fault.host)
        if not (host and fault.present):
            return
        if not (fault.known and fault.mode.repairable and REPAIR in host.holds):
            self.end(fault, "cleared")
        elif fault.mode.loss.accelerators:  # The host may be out for another reason, and come back with it.
            self._service.after(fault.host, 0.0, partial(self._clear, fault))

    def _worsen(self, fault: Fault) -> None:
        if fault.present and fault.mode.spec.worsens_to:
            mode, key = self.modes[fault.mode.spec.worsens_to], derive(fault.key, _WORSEN)
            place = place_near(mode.lineage, uniform(key, _PLACE), fault.place)
            worse, fault.on_end = Fault(mode, fault.host, key, place, on_end=fault.on_end), None
            if mode.corrupts:
                worse.corruption, fault.corruption = fault.corruption, None
            self.begin(worse)
            self.end(fault, mode.name)

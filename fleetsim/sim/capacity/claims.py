"""The hosts that jobs must keep off: for their own repair, for a neighbor's, or as cold spares."""

from dataclasses import dataclass

import numpy as np
from simpy import Environment, Event


@dataclass(slots=True)
class Claim:
    """All that is asked of one host."""

    drain: Event | None = None
    drain_is_urgent: bool = False
    loan: Event | None = None
    borrowers: int = 0
    is_cold: bool = False

    @property
    def recalls(self) -> bool:
        """Its jobs have been told to leave."""
        return self.drain_is_urgent or self.borrowers > 0

    def grant(self, *, only_if_urgent: bool = False) -> None:
        for event in (self.drain if self.drain_is_urgent or not only_if_urgent else None, self.loan):
            if event and not event.triggered:
                event.succeed()


class Claims:
    def __init__(self, env: Environment, hosts: int) -> None:
        self._env = env
        self.on: dict[int, Claim] = {}
        self.is_claimed = np.zeros(hosts, dtype=np.bool_)

    def drain(self, host: int, *, urgent: bool) -> Event:
        claim = self._open(host)
        claim.drain, claim.drain_is_urgent = self._env.event(), urgent
        return claim.drain

    def end_drain(self, host: int) -> None:
        self.on[host].drain, self.on[host].drain_is_urgent = None, False
        self._close(host)

    def borrow(self, host: int) -> Event:
        claim = self._open(host)
        claim.loan, claim.borrowers = claim.loan or self._env.event(), claim.borrowers + 1
        return claim.loan

    def give_back(self, host: int) -> None:
        claim = self.on[host]
        claim.borrowers -= 1
        if not claim.borrowers:
            claim.loan = None
        self._close(host)

    def set_cold(self, host: int, is_cold: bool) -> None:
        self._open(host).is_cold = is_cold
        self._close(host)

    def _open(self, host: int) -> Claim:
        self.is_claimed[host] = True
        return self.on.setdefault(host, Claim())

    def _close(self, host: int) -> None:
        claim = self.on[host]
        if not (claim.drain or claim.loan or claim.is_cold):
            del self.on[host]
            self.is_claimed[host] = False

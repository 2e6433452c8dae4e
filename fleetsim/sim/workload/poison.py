"""A job that carries a fault to every placement, and the rule by which operators catch such jobs."""

from collections.abc import Callable

from simpy import Environment

from fleetsim.scenario import jobs, queue
from fleetsim.sim.capacity.placement import Allocation
from fleetsim.sim.clock import Alarm
from fleetsim.sim.streams import derive, keyed, label, uniform

Strike = Callable[[int, str, int], None]
"""Takes a host, the name of a fault, and its key."""

_POISONED, _DOSE, _WHEN, _WHERE, _FIX = map(label, ("poisoned", "dose", "when", "where", "fix"))


class Poison:
    """The truth about one job."""

    def __init__(self, env: Environment, spec: jobs.Poison, key: int, strike: Strike) -> None:
        self._fault, self._after_h, self._key, self._strike = (
            spec.fault,
            keyed(spec.after_h, _WHEN),
            key,
            strike,
        )
        self._alarm, self._starts = Alarm(env), 0

    @classmethod
    def drawn(cls, env: Environment, spec: jobs.Poison | None, key: int, strike: Strike) -> "Poison | None":
        return cls(env, spec, key, strike) if spec and uniform(key, _POISONED) < spec.share else None

    def start(self, allocation: Allocation) -> None:
        self._starts += 1
        key = derive(self._key, _DOSE, self._starts)
        host = allocation.hosts.item(int(uniform(key, _WHERE) * len(allocation.hosts)))
        self._alarm.set(self._after_h(key), lambda: self._strike(host, self._fault, key))

    def stop(self) -> None:
        self._alarm.cancel()


class CrashRecord:
    """All that operators know of it. A sound job that is unlucky looks the same."""

    def __init__(self, spec: queue.Quarantine) -> None:
        self._spec, self._in_a_row = spec, 0

    def crashed(self, ran_h: float) -> None:
        self._in_a_row = self._in_a_row + 1 if ran_h <= self._spec.within_h else 0

    def quarantine_h(self, new_key: Callable[[], int]) -> float | None:
        """How long the job is now to be held and mended. None if it may go on."""
        if self._spec.crashes is None or self._in_a_row < self._spec.crashes:
            return None
        self._in_a_row = 0
        return keyed(self._spec.fix_h, _FIX)(new_key())

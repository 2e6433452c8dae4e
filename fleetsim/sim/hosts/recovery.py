"""How long the hosts that one incident struck take to come back."""

import math
from collections.abc import Callable
from functools import partial

from simpy import Environment

from fleetsim.sim.hosts.service import ServiceClock


class Recovery:
    """A host is back once it serves without that fault, or whatever it worsened to."""

    def __init__(self, env: Environment, at_h: float, service: ServiceClock) -> None:
        self._env, self._at_h, self._service = env, at_h, service
        self._struck = 0
        self._back_h: list[float] = []

    def follow(self, host: int) -> Callable[[bool], None]:
        """Note a strike. Returns what to call when its fault ends."""
        self._struck += 1
        return partial(self._fault_ended, host)

    @property
    def took_h(self) -> float:
        """Until nine tenths were back. Infinite while they are not, and NaN if none was struck."""
        needed = math.ceil(self._struck * 9 / 10)
        if not needed:
            return math.nan
        return self._back_h[needed - 1] - self._at_h if len(self._back_h) >= needed else math.inf

    def _fault_ended(self, host: int, _: bool) -> None:
        self._service.after(host, 0.0, lambda: self._back_h.append(self._env.now))

"""Timers that run only while their host serves."""

from collections.abc import Callable

from simpy import Environment

from fleetsim.sim.clock import FAULTS, LateTimeout
from fleetsim.sim.hosts.host import Host


class ServiceClock:
    def __init__(self, env: Environment, end_h: float) -> None:
        self._env, self._end_h = env, end_h
        self._out_since_h: dict[int, float] = {}
        self._was_out_h: dict[int, float] = {}
        self._paused: dict[int, list[tuple[float, Callable[[], None]]]] = {}

    def host_changed(self, host: Host) -> None:
        number = host.number
        if host.holds:
            self._out_since_h.setdefault(number, self._env.now)
        elif number in self._out_since_h:
            self._was_out_h[number] = self._out_h(number)
            del self._out_since_h[number]
            for delay_h, call in self._paused.pop(number, ()):
                self.after(number, delay_h, call)

    def after(self, host: int, delay_h: float, call: Callable[[], None]) -> None:
        if self._env.now + delay_h >= self._end_h:
            return
        if host in self._out_since_h:
            self._paused.setdefault(host, []).append((delay_h, call))
        else:
            out_h = self._out_h(host)
            LateTimeout(self._env, delay_h, FAULTS).callbacks.append(lambda _: self.due(host, call, out_h))

    def due(self, host: int, call: Callable[[], None], out_before_h: float = 0.0) -> None:
        """The call would be due now if the host had served all along, but for `out_before_h`."""
        missed_h = self._out_h(host) - out_before_h
        if missed_h > 0 or host in self._out_since_h:
            self.after(host, missed_h, call)
        else:
            call()

    def _out_h(self, host: int) -> float:
        now_h = self._env.now
        return self._was_out_h.get(host, 0.0) + (now_h - self._out_since_h.get(host, now_h))

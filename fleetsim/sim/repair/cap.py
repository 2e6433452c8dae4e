"""The places under `repair.max_hosts_out`: one for each host that operators have out or keep drained."""

import math
from collections.abc import Callable
from itertools import islice

from simpy import Environment, Event

from fleetsim.sim.clock import PLACEMENT, OnceAnInstant


class Cap:
    """Repairs that need the same host share its place."""

    def __init__(self, env: Environment, limit: int | None) -> None:
        self._env, self.limit, self.is_set = env, limit or math.inf, limit is not None
        self.users: dict[int, set[int]] = {}
        """For each host with a place, the hosts whose work holds it."""
        self._lobby: dict[int, Event] = {}
        self._draining: dict[int, Event] = {}
        self._next = OnceAnInstant(env, PLACEMENT, self._call_next)
        self.on_placed: list[Callable[[int], None]] = []
        self.on_room: list[Callable[[], None]] = []
        """They hear first, so repairs of hosts that are down go ahead of hosts that still serve."""

    @property
    def has_room(self) -> bool:
        return len(self.users) < self.limit

    def admits(self, host: int) -> bool:
        return self.has_room or host in self.users

    def take(self, host: int, user: int) -> None:
        is_new = host not in self.users
        self.users.setdefault(host, set()).add(user)
        for listener in self.on_placed if is_new else ():
            listener(host)

    def give_up(self, host: int, user: int) -> None:
        """Call `hand_on` afterwards."""
        self.users[host].remove(user)
        if not self.users[host]:
            del self.users[host]

    def hand_on(self) -> None:
        for listener in self.on_room:
            listener()
        self._call_later()

    def keep(self, host: int, *, wanted: bool) -> None:
        """Take or give up a host's own place. It must be admitted to take one."""
        if not self.is_set:
            return
        self._lobby.pop(host, None)
        if wanted:
            self.take(host, host)
        elif host in self.users.get(host, ()):
            self.give_up(host, host)
            self.hand_on()

    def turn_of(self, host: int) -> Event:
        """For a host that serves on meanwhile: an event for when it may ask again."""
        self._lobby[host] = self._env.event()
        return self._lobby[host]

    def while_draining(self, host: int) -> Event:
        """For a host that has a place and still serves: an event for when one that is down needs it."""
        self._draining[host] = self._env.event()
        return self._draining[host]

    def end_drain(self, host: int) -> None:
        self._draining.pop(host, None)

    def call_in(self, places: int) -> None:
        """From the hosts that began to drain last."""
        alone = (host for host in reversed(self._draining) if self.users.get(host) == {host})
        for host in list(islice(alone, places)):
            self._draining.pop(host).succeed()

    def _call_later(self) -> None:
        if self._lobby and self.has_room:
            self._next.call()

    def _call_next(self) -> None:
        """One at a time, since the one that is called may not take the place."""
        if self._lobby and self.has_room:
            self._lobby.pop(next(iter(self._lobby))).succeed()
            self._call_later()

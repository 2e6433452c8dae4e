"""The stock of one part. Each request orders one more at once."""

from collections import deque

from simpy import Environment, Event

from fleetsim.models.sampling import Sampler
from fleetsim.sim.ledger import check_balance


class Stock:
    def __init__(self, env: Environment, name: str, level: int, lead_time_h: Sampler) -> None:
        self._env, self._name, self._level, self._lead_time_h = env, name, level, lead_time_h
        self._on_hand, self._on_order = level, 0
        self._waiting: deque[Event] = deque()

    def take(self, u: float) -> Event | None:
        """None if a part was on the shelf; else an event for when this request's turn comes."""
        self._on_order += 1
        self._env.timeout(self._lead_time_h(u)).callbacks.append(self._deliver)
        if self._on_hand:
            self._on_hand -= 1
            return None
        self._waiting.append(self._env.event())
        return self._waiting[-1]

    def check(self) -> None:
        position = self._on_hand + self._on_order - len(self._waiting)
        check_balance(
            f"the parts '{self._name}' in stock or on order, less those owed,", position, self._level
        )

    def _deliver(self, _: Event) -> None:
        self._on_order -= 1
        if self._waiting:
            self._waiting.popleft().succeed()
        else:
            self._on_hand += 1

"""The stock of one part, reordered in batches whenever its position falls to the reorder point."""

import heapq
from itertools import count
from typing import Protocol

from simpy import Environment, Event

from fleetsim.models.sampling import sampler
from fleetsim.models.steps import Steps
from fleetsim.scenario.repair import Stocking
from fleetsim.sim.ledger import check_balance
from fleetsim.sim.repair_books import RepairBooks


class Supplier(Protocol):
    def order(self, u: float, delay: float) -> Event: ...


class Stock:
    def __init__(
        self,
        env: Environment,
        name: str,
        part: Stocking,
        delays: Steps,
        books: RepairBooks,
        depot: Supplier | None = None,
    ) -> None:
        assert part.stock is not None
        self._env, self._name, self._batch, self._delays = env, name, part.batch, delays
        self._lead_time_h, self._depot = sampler(part.lead_time_h), depot
        self._reorder_point = (
            max(part.stock - part.batch, -1) if part.reorder_point is None else part.reorder_point
        )
        self._on_hand = self._bought = part.stock
        self._on_order = self._issued = 0
        self._waiting: list[tuple[float, int, Event]] = []
        self._numbers = count()
        self._shelf, self._owed = books.gauge("stock", name), books.gauge("part_waits", name)
        self._hand_out()

    def take(self, u: float, priority: float) -> Event | None:
        """None if a part was on the shelf; else an event for when this request's turn comes."""
        turn = None
        if self._on_hand:
            self._on_hand -= 1
            self._issued += 1
        else:
            turn = self._env.event()
            heapq.heappush(self._waiting, (-priority, next(self._numbers), turn))
        while self._on_hand + self._on_order - len(self._waiting) <= self._reorder_point:
            self._on_order += self._batch
            self._bought += self._batch
            self._order(u, self._delays.at(self._env.now))
        self._hand_out()
        return turn

    def withdraw(self, turn: Event) -> None:
        """What was ordered for it still comes."""
        self._waiting = sorted(request for request in self._waiting if request[2] is not turn)
        self._hand_out()

    def check(self) -> None:
        found = self._on_hand + self._on_order + self._issued
        check_balance(f"the parts '{self._name}' in stock, on order or used", found, self._bought)

    def _order(self, u: float, delay: float) -> None:
        if self._depot:
            for _ in range(self._batch):
                self._depot.order(u, delay).callbacks.append(self._deliver)
        else:
            self._env.timeout(self._lead_time_h(u) * delay).callbacks.append(self._deliver)

    def _deliver(self, _: Event) -> None:
        parts = 1 if self._depot else self._batch
        self._on_order -= parts
        self._on_hand += parts
        self._hand_out()

    def _hand_out(self) -> None:
        while self._on_hand and self._waiting:
            self._on_hand -= 1
            self._issued += 1
            heapq.heappop(self._waiting)[2].succeed()
        self._shelf.set(self._on_hand)
        self._owed.set(len(self._waiting))

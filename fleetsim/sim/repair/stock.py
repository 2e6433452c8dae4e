"""The stock of one part, reordered in batches whenever its position falls to the reorder point."""

import heapq
from itertools import count

from simpy import Environment, Event

from fleetsim.models.sampling import sampler
from fleetsim.models.steps import Steps
from fleetsim.scenario.repair import Part
from fleetsim.sim.ledger import check_balance
from fleetsim.sim.repair_books import RepairBooks


class Stock:
    def __init__(self, env: Environment, name: str, part: Part, delays: Steps, books: RepairBooks) -> None:
        assert part.stock is not None
        self._env, self._name, self._batch, self._delays = env, name, part.batch, delays
        self._lead_time_h = sampler(part.lead_time_h)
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
            lead_time_h = self._lead_time_h(u) * self._delays.at(self._env.now)
            self._env.timeout(lead_time_h).callbacks.append(self._deliver)
        self._hand_out()
        return turn

    def withdraw(self, turn: Event) -> None:
        """What was ordered for it still comes."""
        self._waiting = sorted(request for request in self._waiting if request[2] is not turn)
        self._hand_out()

    def check(self) -> None:
        found = self._on_hand + self._on_order + self._issued
        check_balance(f"the parts '{self._name}' in stock, on order or used", found, self._bought)

    def _deliver(self, _: Event) -> None:
        self._on_order -= self._batch
        self._on_hand += self._batch
        self._hand_out()

    def _hand_out(self) -> None:
        while self._on_hand and self._waiting:
            self._on_hand -= 1
            self._issued += 1
            heapq.heappop(self._waiting)[2].succeed()
        self._shelf.set(self._on_hand)
        self._owed.set(len(self._waiting))

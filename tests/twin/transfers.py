"""A schedule of transfers, run on arrays and timed port by port.

It checks the closed forms of `fleetsim/models/allreduce.py`, and so uses none of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Transfer(NamedTuple):
    source: int
    target: int
    piece: int
    adds: bool
    """Whether the target adds the piece to its own, or stores it in its place."""


class Round(NamedTuple):
    ticks: list[list[Transfer]]
    """Each is usable from the next tick on."""
    spread: list[Transfer]
    """These flow evenly through all the ticks, and are usable once the round ends."""


class Schedule(NamedTuple):
    shares: list[float]
    """Of the buffer, for each piece."""
    rounds: list[Round]


def execute(schedule: Schedule, inputs: NDArray[Any]) -> NDArray[Any]:
    """What each host holds at the end. The first two axes are host and piece."""
    state = inputs.copy()

    def read(transfers: list[Transfer]) -> NDArray[Any]:
        return state[[t.source for t in transfers], [t.piece for t in transfers]]

    def deliver(transfers: list[Transfer], payloads: NDArray[Any]) -> None:
        for (_, target, piece, adds), payload in zip(transfers, payloads, strict=True):
            state[target, piece] = state[target, piece] + payload if adds else payload

    for ticks, spread in schedule.rounds:
        in_flight = read(spread)
        for tick in ticks:
            deliver(tick, read(tick))
        deliver(spread, in_flight)
    return state


def tick_times(schedule: Schedule, slowdowns: Sequence[float]) -> list[float]:
    """In units of the buffer's time through a healthy port. A tick lasts as long as its busiest port."""

    def volumes(transfers: list[Transfer]) -> NDArray[np.float64]:
        sent, received = [0.0] * len(slowdowns), [0.0] * len(slowdowns)
        for source, target, piece, _ in transfers:
            sent[source] += schedule.shares[piece]
            received[target] += schedule.shares[piece]
        return np.array([sent, received])

    times: list[float] = []
    for ticks, spread in schedule.rounds:
        background = volumes(spread) / len(ticks)
        times += (float(((volumes(tick) + background) * slowdowns).max()) for tick in ticks)
    return times

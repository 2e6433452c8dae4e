"""A Markov chain built from a function that lists the moves out of a state, likeliest states first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import numpy as np
from scipy import sparse

from fleetsim.models.arrays import Floats
from fleetsim.models.markov import Chain, PrecisionError, TooLargeError

S = TypeVar("S", bound=Hashable)
Weighted = list[tuple[float, S]]
"""States, each after its chance or its rate."""

MAX_STATES = 50_000
_NEGLIGIBLE = 1e-11

_LEAST_GROWTH = 12
_GROWTH = 1.6
_MOST_INSTANT_MOVES = 20_000
_NO_CHANCE = 1e-17


def settle(outcomes: Weighted[S], at_once: Callable[[S], Weighted[S]]) -> Weighted[S]:
    """Follow the moves that take no time, to the states for which `at_once` lists none."""
    settled: dict[S, float] = defaultdict(float)
    least = _NO_CHANCE * min((weight for weight, _ in outcomes), default=0.0)
    seen: set[S] = set()
    for _ in range(_MOST_INSTANT_MOVES):
        moving: dict[S, float] = defaultdict(float)
        for weight, state in outcomes:
            if not (branches := at_once(state)):
                settled[state] += weight
            elif weight > least or state not in seen:  # Only a loop is ever cut short.
                seen.add(state)
                for chance, onward in branches:
                    moving[onward] += weight * chance
        if not moving:
            return [(weight, state) for state, weight in settled.items()]
        outcomes = [(weight, state) for state, weight in moving.items()]
    raise PrecisionError


def explore(
    start: Weighted[S],
    moves: Callable[[S], Weighted[S]],
    depth: Callable[[S], int],
    stakes: Callable[[Chain[S]], Floats],
) -> Chain[S]:
    """Grow the chain until it is whole, or what it leaves out is negligible.

    `stakes` says, for each state, how much is lost for each unit of rate that is cut from it. `depth` is how
    far a state lies from the start, which is at 0. Those at 1 are never cut, however rare.
    """
    explorer = _Explorer(start, moves, depth)
    while True:
        chain, outward = explorer.chain()
        if not outward.nnz:
            return chain
        wanted = stakes(chain) @ outward
        if wanted.sum() < _NEGLIGIBLE:
            return chain
        if len(chain.states) >= MAX_STATES:
            raise TooLargeError
        explorer.grow(wanted, min(MAX_STATES, int(_GROWTH * len(chain.states)) + _LEAST_GROWTH))


class _Explorer(Generic[S]):
    """States go by the order in which they were found."""

    def __init__(
        self, start: Weighted[S], moves: Callable[[S], Weighted[S]], depth: Callable[[S], int]
    ) -> None:
        self._moves, self._depth, self._start = moves, depth, [chance for chance, _ in start]
        self._found = [state for _, state in start]
        self._numbers = {state: number for number, state in enumerate(self._found)}
        self._depths = list(map(depth, self._found))
        self._rows: dict[int, int] = {}
        """Of the states that are in the chain."""
        self._edges: list[tuple[int, int, float]] = []
        for number, near in enumerate(self._depths):  # The list grows meanwhile.
            if number >= MAX_STATES:
                raise TooLargeError
            if near <= 1:
                self._take_in(number)

    def grow(self, wanted: Floats, size: int) -> None:
        """Take in the most wanted states. Each hands its claim on, by the chances of its moves."""
        claims: dict[int, float] = defaultdict(float)
        claims.update((n, claim) for n, claim in enumerate(wanted.tolist()) if n not in self._rows)
        heap = sorted((-claim, number) for number, claim in claims.items())
        while heap and len(self._rows) < size:
            number: int | None = heapq.heappop(heap)[1]
            while number is not None and number not in self._rows:
                moves = self._take_in(number)
                total = sum(rate for rate, _ in moves)
                for rate, onward in moves:
                    if onward not in self._rows:
                        claims[onward] += claims[number] * rate / total
                        heapq.heappush(heap, (-claims[onward], onward))
                number = self._way_back(number, moves)

    def chain(self) -> tuple[Chain[S], sparse.csr_array]:
        """And the rates that were cut from it, to each state found."""
        table, inside = np.array(self._edges, dtype=np.float64).reshape(-1, 3), list(self._rows)
        if not np.isfinite(table).all():
            raise PrecisionError
        rows, columns = table[:, :2].T.astype(np.int64)
        shape, cut = (len(inside), len(self._found)), ~np.isin(columns, inside)
        rates = sparse.csr_array((table[:, 2], (rows, columns)), shape)[:, inside]
        start = np.pad(self._start, (0, len(self._found) - len(self._start)))[inside]
        outward = sparse.csr_array((table[cut, 2], (rows[cut], columns[cut])), shape)
        return Chain([self._found[number] for number in inside], start, rates), outward

    def _take_in(self, number: int) -> Weighted[int]:
        state, row = self._found[number], len(self._rows)
        moves = [(rate, self._number(to)) for rate, to in self._moves(state) if rate and to != state]
        self._rows[number] = row
        self._edges += [(row, onward, rate) for rate, onward in moves]
        return moves

    def _number(self, state: S) -> int:
        number = self._numbers.setdefault(state, len(self._found))
        if number == len(self._found):
            self._found.append(state)
            self._depths.append(self._depth(state))
        return number

    def _way_back(self, number: int, moves: Weighted[int]) -> int | None:
        """A state to take in as well, lest the cut make a trap of this one."""
        depths = self._depths
        if any(onward in self._rows and depths[onward] < depths[number] for _, onward in moves):
            return None
        ways = [
            (depths[n], -rate, n) for rate, n in moves if n not in self._rows and depths[n] <= depths[number]
        ]
        return min(ways)[2] if ways else None

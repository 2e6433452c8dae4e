"""A user's oracle, with its answers checked."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fleetsim.errors import InputError
from fleetsim.models.arrays import Floats
from fleetsim.readers.step_times import Rank, microseconds, rank_of, shown


class UsersOracle:
    """Takes and gives arrays in rank order, as the search does."""

    def __init__(self, oracle: Callable[[dict[Any, float]], object], ranks: Sequence[Rank]) -> None:
        if not callable(oracle):
            raise InputError(f"oracle should be a function of {{rank: delay_us}}, not {shown(oracle)}.")
        self._oracle, self._ranks = oracle, ranks
        self._plain_ranks = [rank_of(rank, "times") for rank in ranks]
        self._calls = self._size = 0

    def __call__(self, delays_us: Floats) -> Floats:
        self._calls += 1
        where = f"oracle, call {self._calls}"
        answer = self._oracle(dict(zip(self._ranks, delays_us.tolist(), strict=True)))
        finishes_us = self._checked(answer, where)
        self._size = self._size or len(finishes_us)
        if len(finishes_us) != self._size:
            raise InputError(f"{where}: changed between one step time and each worker's finish. Keep to one.")
        return np.array(finishes_us)

    def _checked(self, answer: Any, where: str) -> list[float]:
        if hasattr(answer, "items"):
            answer = self._in_rank_order(list(answer.items()), where)
        elif hasattr(answer, "tolist"):  # An array or a tensor
            answer = answer.tolist()
        if not isinstance(answer, Sequence) or isinstance(answer, str | bytes):
            return [microseconds(answer, f"{where}: the step time")]
        if len(answer) != len(self._ranks):
            raise InputError(f"{where}: should give {len(self._ranks)} finishes, not {len(answer)}.")
        return [
            microseconds(finish, f"{where}: the finish of rank {rank!r}")
            for rank, finish in zip(self._ranks, answer, strict=True)
        ]

    def _in_rank_order(self, pairs: list[tuple[object, object]], where: str) -> list[object]:
        finishes = {rank_of(rank, where): finish for rank, finish in pairs}
        for rank in self._plain_ranks:
            if rank not in finishes:
                raise InputError(f"{where}: gave no finish for rank {rank!r}.")
        if len(pairs) != len(self._ranks):
            raise InputError(f"{where}: should give {len(self._ranks)} finishes, not {len(pairs)}.")
        return [finishes[rank] for rank in self._plain_ranks]

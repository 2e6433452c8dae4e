"""Jobs that write checkpoints to one store, which shares its bandwidth evenly among the writes under way.

With their cycles out of step that is a closed queue, solved here by Schweitzer's approximation of mean
value analysis: a write meets as many others as are under way on average, less its own job's.
"""

import math
from functools import lru_cache
from typing import NamedTuple

_HALVINGS = 50


class Writers(NamedTuple):
    alone_h: float
    """A write's time in the store, with all the bandwidth."""
    between_h: float
    """The rest of its cycle."""
    jobs: int


@lru_cache(maxsize=1024)
def write_times_h(kinds: tuple[Writers, ...]) -> tuple[float, ...]:
    """The mean time in the store, for each kind."""
    low, high = 0.0, float(sum(kind.jobs for kind in kinds))
    if high == 1:
        return (kinds[0].alone_h,)
    for _ in range(_HALVINGS):
        under_way = (low + high) / 2
        if sum(kind.jobs * _share_writing(kind, under_way) for kind in kinds) > under_way:
            low = under_way
        else:
            high = under_way
    return tuple(kind.alone_h * (1 + max(0.0, high - _share_writing(kind, high))) for kind in kinds)


def _share_writing(kind: Writers, under_way: float) -> float:
    """The q that solves q = R / (R + between) with R = alone * (1 + under_way - q)."""
    crowd, between = 1 + under_way, kind.between_h / kind.alone_h
    half = (crowd + 1 + between) / 2
    return crowd / (half + math.sqrt(max(0.0, half * half - crowd)))

"""`run.warmup_days=auto`: double the warm-up until half of it and twice it give the same first week.

Faults are drawn by the clock, so a longer warm-up only adds earlier ones. Once those are forgotten, the
two runs agree replicate by replicate, and few replicates are enough to see it.
"""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from fleetsim.models.fault_times import lasting_h
from fleetsim.models.roster import WEEK_H
from fleetsim.results.differences import changes_of, difference_of
from fleetsim.scenario.limits import check_size
from fleetsim.scenario.run import MAX_DAYS, MAX_REPLICATES
from fleetsim.studies.batch import Batch
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.workers import Pool

_PILOTS, _FEW = 16, 3
_LONGEST_DAYS = 448
_NEGLIGIBLE = 0.1
"""Of the standard deviation of replicates."""
_WATCHED = (
    "availability",
    "accelerator_availability",
    "host_states.serving.healthy",
    "repair_backlog",
    "goodput",
    "utilization",
    "jobs_waiting",
    "faults",
)


def with_warmup(prepared: Prepared, pool: Pool) -> Prepared:
    """With a number in the place of `auto`."""
    if prepared.run.warmup_days != "auto":
        return prepared
    days = _least_days(prepared)
    longest_days = min(max(_LONGEST_DAYS, 2 * days), MAX_DAYS)
    pilot = cache(partial(_pilot, prepared, pool))
    while True:
        moved = [name for name in _WATCHED if _moved(name, pilot(days / 2), pilot(2 * days))]
        if not moved or 2 * days > longest_days:
            break
        days *= 2
    doubts = [
        f"No warm-up settles this fleet: {name} still changed from one of {days / 2:g} days to one of "
        f"{2 * days:g}. The run had {days:g}, and its means depend on that."
        for name in moved[:1]
    ]
    return replace(prepared.with_run(warmup_days=days), warnings=[*prepared.warnings, *doubts])


def _least_days(prepared: Prepared) -> float:
    """Three times the slowest repair, in whole fortnights: the pilots may not meet a rare one."""
    slowest_h = max(max(lasting_h(own.scenario).values(), default=0.0) for own in prepared.clusters)
    return 14.0 * min(max(1, math.ceil(1.5 * slowest_h / WEEK_H)), MAX_DAYS // 14)


def _pilot(prepared: Prepared, pool: Pool, warmup_days: float) -> Batch:
    for own in prepared.with_run(warmup_days=warmup_days).clusters:
        check_size(own.scenario)
    # On a seed of its own, the choice cannot lean on the luck of the run.
    batch = Batch(
        prepared.with_run(warmup_days=warmup_days, days=7.0, seed=prepared.run.seed + MAX_REPLICATES)
    )
    pool.grow([batch], _PILOTS)
    return batch


def _moved(name: str, shorter: Batch, longer: Batch) -> bool:
    """A slow drift may reach only a few pilots, but it moves those all one way."""
    before, after = shorter.values(name), longer.values(name)
    change, signs = difference_of(before, after), np.sign(changes_of(before, after))
    is_real = change.sign != 0 or _FEW <= abs(signs.sum()) == np.count_nonzero(signs)
    return bool(is_real and abs(change.entry["mean"] or 0) > _NEGLIGIBLE * np.std(after))

"""When the headline job finishes, as percentiles over the replicates."""

import math
from typing import NamedTuple

from fleetsim.report import words
from fleetsim.results.record import RunRecord
from fleetsim.scenario.schema import headline_job

LEVELS = {"p50": 0.5, "p90": 0.9}
_TAIL = 0.025


class Percentile(NamedTuple):
    label: str
    value: str
    interval: str


def sorted_days(record: RunRecord) -> list[float]:
    """Infinite where the run ended first. Empty if the job is endless."""
    job = headline_job(record.whole)
    if job not in record.whole.jobs or record.whole.jobs[job].steps is None:
        return []
    return sorted(math.inf if days is None else days for days in record.replicates["finish_days"])


def percentiles(record: RunRecord) -> list[Percentile]:
    days = sorted_days(record)
    if len(days) < 2:
        return []
    entry = record.summary["metrics"]["finish_days"]
    return [
        Percentile(name.upper(), _or_not_reached(entry[name]), _interval(days, level, record.whole.run.days))
        for name, level in LEVELS.items()
    ]


def notes(record: RunRecord) -> list[str]:
    """Why a percentile or an end of its interval may be missing, and what would supply it."""
    days, found = sorted_days(record), []
    if late := days.count(math.inf):
        found.append(
            f"Unfinished after {words.counted(record.whole.run.days, 'day')}: {late:,} of "
            f"{words.counted(len(days), 'replicate')}, counted as the latest. Raise run.days."
        )
    # The latest of n replicates is below the true percentile with chance level ** n.
    needed = {name: math.ceil(math.log(_TAIL, level)) for name, level in LEVELS.items()}
    short = [f"{name.upper()} takes {count}" for name, count in needed.items() if 0 < len(days) < count]
    if short:
        found.append(f"Too few replicates for an upper bound: {' and '.join(short)}. Raise run.replicates.")
    return found


def _or_not_reached(days: float | None) -> str:
    return "not reached" if days is None else words.amount(days, "days")


def _interval(days: list[float], level: float, run_days: float) -> str:
    """Between two of the replicates, so it holds for any distribution: the number of them below the
    true percentile is binomial. Too few replicates, or unfinished ones, leave an end open."""
    from scipy.special import bdtr

    at_most = bdtr(range(len(days)), len(days), level)
    ends = [-math.inf, *days, math.inf]
    low, high = min(ends[sum(at_most <= _TAIL)], run_days), ends[sum(at_most < 1 - _TAIL) + 1]
    if math.isfinite(low) and math.isfinite(high):
        return f"{words.amount(low, 'days').removesuffix(' days')} to {words.amount(high, 'days')}"
    if math.isfinite(low):
        return f"{words.amount(low, 'days')} or more"
    return f"{words.amount(high, 'days')} or less" if math.isfinite(high) else "too few replicates"

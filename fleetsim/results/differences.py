"""The paired difference of one figure between two scenarios, and whether that is for the better."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.results.intervals import Entry, finite, summarize

BETTER, WORSE, HIGHER, LOWER, CANNOT_TELL = "better", "worse", "higher", "lower", "cannot tell yet"
ROUNDING = 1e-9
"""Two figures that differ by less than this share of themselves are the same."""

SHARES_OF_USEFUL_TIME = frozenset(
    {
        "goodput",
        "worst_week_goodput",
        "fleet_goodput",
        "useful_hours",
        "lost_hours",
        "cost_per_useful_hour_usd",
    }
)
"""They measure a job against its own healthy step."""
OF_WHAT_WAS_ASKED = frozenset({"goodput", "worst_week_goodput", "lost_hours"})
"""They flatter jobs that ask for less."""
_MORE_IS_BETTER = (
    "goodput worst_week_goodput fleet_goodput useful_hours useful_steps availability "
    "accelerator_availability replica_availability jobs_completed slo_attainment offset_gain"
)
_LESS_IS_BETTER = (
    "lost_hours faults interruptions hosts_down_p99 jobs_waiting wait_mean_h wait_p50_h wait_p99_h "
    "request_p50_ms request_p99_ms worst_day_request_p99_ms timeout_share repair_p50_h repair_p99_h "
    "recovery_h repair_backlog good_parts_swapped false_alarms wrong_hosts_blamed deadlocks livelocks "
    "hosts_deadlocked cables_down switches_down finish_days step_mean_s step_p50_s step_p99_s step_p999_s "
    "allreduce_mean_s offset_loss_share throttled_share pue energy_per_step_j cost_per_useful_hour_usd "
    "cost_per_step_usd cost_usd energy_mwh"
)
_DIRECTIONS = dict.fromkeys(_MORE_IS_BETTER.split(), 1) | dict.fromkeys(_LESS_IS_BETTER.split(), -1)


class Difference(NamedTuple):
    entry: Entry
    sign: int
    """0 unless it is known with 95% confidence."""
    pairing_gain: float | None
    """How many times as many replicates unpaired runs would need for the same interval."""
    is_defined: bool = True
    """On both sides, in some replicate."""

    def judged(self, direction: int) -> dict[str, Any]:
        """As in the JSON of a study."""
        up, down = {1: (BETTER, WORSE), -1: (WORSE, BETTER), 0: (HIGHER, LOWER)}[direction]
        verdict = {1: up, -1: down, 0: CANNOT_TELL}[self.sign] if self.is_defined else None
        return {**self.entry, "verdict": verdict, "pairing_gain": self.pairing_gain}


def direction_of(name: str) -> int:
    """1 if more is better, -1 if less is, and 0 if that depends."""
    if part := re.fullmatch(r"(?:clusters\..+\.)?(?:\w+_budget|host_states|cost_usd|energy_mwh)\.(.+)", name):
        return {"useful": 1, "serving.healthy": 1, "idle": 0, "headroom": 0}.get(part[1], -1)
    return _DIRECTIONS.get(name.rpartition(".")[2], 0)


def changes_of(first: Sequence[float], other: Sequence[float]) -> NDArray[np.float64]:
    """Over the replicates that both have. Two values that the run's end hides count as the same."""
    count = min(len(first), len(other))
    before, after = np.array(first[:count]), np.array(other[:count])
    same = np.isclose(before, after, rtol=ROUNDING, atol=0)
    return np.where(same, 0.0, after) - np.where(same, 0.0, before)


def difference_of(first: Sequence[float], other: Sequence[float], *, paired: bool = False) -> Difference:
    """Other minus first. If `paired`, each two replicates share a draw of the uncertain keys."""
    changes = changes_of(first, other)
    if (math.inf in first or math.inf in other) and not np.isnan(changes).all():
        from scipy.special import bdtr

        # There is no mean, but which is larger still shows.
        ups, downs = int((changes > 0).sum()), int((changes < 0).sum())
        is_clear = ups != downs and bdtr(min(ups, downs), ups + downs, 0.5) < 0.025
        return Difference(summarize([]), int(np.sign(ups - downs)) * bool(is_clear), None)
    entry, known = summarize(changes.tolist(), floor=-math.inf, paired=paired), ~np.isnan(changes)
    if entry["low"] is None or entry["high"] is None:
        return Difference(entry, 0, None, is_defined=bool(known.any()))
    sign = (entry["low"] > 0) - (entry["high"] < 0)
    before, after = (np.array(each[: len(known)]) for each in (first, other))
    if (np.isnan(before) != np.isnan(after)).any():  # The replicates that are left may be the lucky ones.
        sign = 0
    unpaired, variance = before[known].var() + after[known].var(), changes[known].var()
    varies = math.sqrt(variance) > ROUNDING * np.abs(before[known]).max()
    return Difference(entry, sign, finite(unpaired / variance) if varies else None)

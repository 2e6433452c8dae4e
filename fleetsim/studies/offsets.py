"""Start delays that shorten the step of workers whose times were measured."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fleetsim.errors import InputError
from fleetsim.models.arrays import Floats
from fleetsim.models.measured_links import ROUNDING, MeasuredLinks
from fleetsim.models.offset_search import Oracle, Trial, search_offsets
from fleetsim.readers.step_times import StepTimes, shown, step_times
from fleetsim.studies.offset_doubts import doubts_about_oracle, doubts_about_times
from fleetsim.studies.offset_oracle import UsersOracle
from fleetsim.studies.offset_settings import Settings, checked_settings

_RIDGE_MOST_WORKERS, _RIDGE_MOST_PER_LINK = 16_384, 64

# Assumptions, to show the scale of a gain: small to large batches, at about the speed of PCIe 4.0 x16.
_TYPICAL_MBYTE, _TYPICAL_GBYTE_S, _TYPICAL_PER_LINK = (1, 4, 16, 64), 25, 4


def optimize_offsets(
    times: Mapping[Any, Any] | Sequence[Mapping[str, Any]],
    *,
    copy_us: float | None = None,
    workers_per_link: int | None = None,
    method: str = "exact",
    oracle: Callable[[dict[Any, float]], object] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """A start delay for each rank, such that the slowest finishes soonest.

    `times` maps ranks to microseconds measured with no delays, or is a parsed log. Each `workers_per_link`
    consecutive ranks share a link, on which one input copy alone takes `copy_us`. `method` is "exact" or
    "ridge". An `oracle` replaces the link model, and makes the method ridge: it takes {rank: delay_us} and
    returns each worker's finish, or only the step time, in microseconds.
    """
    settings = checked_settings(copy_us, workers_per_link, method, seed)
    times_us = step_times(times, "times")
    checked = None if oracle is None else UsersOracle(oracle, list(times_us))
    return find_offsets(times_us, "times", settings, checked)


def find_offsets(
    times_us: StepTimes, source: str, settings: Settings, oracle: Oracle | None = None
) -> dict[str, Any]:
    """`source` is for messages."""
    started_s = time.perf_counter()
    study = _Study(times_us, source, settings, oracle)
    baseline, found = study.solve()
    # Scored afresh, since the best of many noisy answers is a lucky one.
    best = again = study.score(found.delays_us) if found.delays_us.any() else baseline
    if best.step_us >= baseline.step_us * (1 - ROUNDING):
        best = baseline
    ranks, measured_us = study.ranks, study.measured_us
    slowest = int((baseline.finishes_us if len(baseline.finishes_us) > 1 else measured_us).argmax())
    link = range(slowest - slowest % study.per_link, len(ranks))[: study.per_link] if settings.sharing else ()
    warnings = list(
        doubts_about_times(times_us, settings.sharing.workers_per_link if settings.sharing else 1)
    )
    if oracle:
        warnings += doubts_about_oracle(measured_us.max(), baseline.step_us, found.step_us, again.step_us)
    return {
        **_gain(baseline.step_us, best.step_us),
        "baseline_tail_us": baseline.step_us,
        "best_tail_us": best.step_us,
        "best_schedule": dict(zip(ranks, best.delays_us.tolist(), strict=True)),
        "straggler": ranks[slowest],
        "pressure_workers": [ranks[worker] for worker in link if worker != slowest],
        "reason": study.why_no_gain() if best is baseline else None,
        "what_if": [] if settings.sharing or oracle else _what_if(measured_us),
        "warnings": warnings,
        "method": study.method,
        "oracle_calls": study.calls,
        "duration_ms": (time.perf_counter() - started_s) * 1e3,
    }


class _Study:
    def __init__(self, times_us: StepTimes, source: str, settings: Settings, oracle: Oracle | None) -> None:
        self._source, self._settings, self._oracle = source, settings, oracle
        self.ranks, self.measured_us = list(times_us), np.array(list(times_us.values()))
        self.method = "ridge" if oracle else settings.method
        self.calls = 0
        sharing, workers = settings.sharing, len(self.ranks)
        self.per_link = min(sharing.workers_per_link, workers) if sharing else workers
        self._links = None
        if sharing and not oracle:
            self._links = self._fitted_links(sharing.copy_us)
            self._oracle = self._links.finishes_us

    def solve(self) -> tuple[Trial, Trial]:
        """With no delays, and with the best found."""
        measured = Trial(np.zeros(len(self.ranks)), self.measured_us)
        if not self._oracle:
            return measured, measured
        if self._links and self.method == "exact":
            return measured, Trial(self._links.best_delays_us(), np.array([self._links.least_step_us()]))
        self._check_size()
        start = self.score(measured.delays_us)
        found = start
        if self.per_link > 1:
            longest_us = self._longest_delay_us(start)
            found = search_offsets(self._ask, start, self.per_link, longest_us, self._settings.seed)
        return measured if self._links else start, found

    def score(self, delays_us: Floats) -> Trial:
        return Trial(delays_us, self._ask(delays_us))

    def why_no_gain(self) -> str:
        spelled = self._settings.spelled
        if len(self.ranks) == 1:
            return "There is only one worker, so a delay makes way for nobody."
        if not self._oracle:
            return (
                "No shared link was declared, and a delay helps only where workers share one. "
                f"If they do, give {spelled('copy_us')} and {spelled('workers_per_link')}."
            )
        if self.per_link == 1:
            return "Each worker has a link to itself, so a delay makes way for nobody."
        if self.method == "ridge":
            return "The search found no schedule that beats zero delays. That does not prove there is none."
        return (
            "One link has only workers with the slowest time. Whichever of them copies last "
            "finishes as late as before."
        )

    def _ask(self, delays_us: Floats) -> Floats:
        assert self._oracle
        self.calls += 1
        return self._oracle(delays_us)

    def _longest_delay_us(self, start: Trial) -> float:
        if sharing := self._settings.sharing:
            return (self.per_link - 1) * sharing.copy_us
        spread_us = np.ptp(start.finishes_us if len(start.finishes_us) > 1 else self.measured_us)
        return max(float(spread_us), 0.05 * start.step_us)

    def _fitted_links(self, copy_us: float) -> MeasuredLinks:
        links = MeasuredLinks(self.measured_us, copy_us, self.per_link)
        if len(links.too_quick):
            worker = links.too_quick[0]
            sharers = links.sharers[worker]
            raise InputError(
                f"{self._source}: rank {shown(self.ranks[worker])} took {self.measured_us[worker]:g} us, but "
                f"with {self._settings.spelled('copy_us')} {copy_us:g} and {sharers} on its link, its copy "
                f"alone lasts {sharers * copy_us:g} us. Check the units, and give the time of one copy that "
                "has the link to itself."
            )
        return links

    def _check_size(self) -> None:
        spelled = self._settings.spelled
        advice = f" Use {spelled('method')} exact." if self._links else ""
        if len(self.ranks) > _RIDGE_MOST_WORKERS:
            raise InputError(
                f"{self._source}: has {len(self.ranks):,} ranks, and ridge takes at most "
                f"{_RIDGE_MOST_WORKERS:,}.{advice}"
            )
        if self._settings.sharing and self.per_link > _RIDGE_MOST_PER_LINK:
            raise InputError(
                f"{spelled('workers_per_link')}: ridge takes at most {_RIDGE_MOST_PER_LINK}.{advice}"
            )


def _gain(baseline_us: float, best_us: float) -> dict[str, float]:
    gain_us = baseline_us - best_us if best_us < baseline_us * (1 - ROUNDING) else 0.0
    return {"gain_pct": 100 * gain_us / baseline_us, "gain_us": gain_us}


def _what_if(measured_us: Floats) -> list[dict[str, Any]]:
    """Of the typical copies, those that fit inside the measured times."""
    per_link = min(_TYPICAL_PER_LINK, len(measured_us))
    cases = []
    for mbyte in _TYPICAL_MBYTE:
        copy_us = 1e3 * mbyte / _TYPICAL_GBYTE_S
        links = MeasuredLinks(measured_us, copy_us, per_link)
        if per_link > 1 and not len(links.too_quick):
            cases.append(
                {
                    "assumption": f"{mbyte} MB of input at {_TYPICAL_GBYTE_S} GB/s",
                    "copy_us": copy_us,
                    "workers_per_link": per_link,
                    **_gain(float(measured_us.max()), links.least_step_us()),
                }
            )
    return cases

"""Fit a log, and check the fit."""

from dataclasses import dataclass
from typing import Any

import scipy.optimize  # noqa: F401 (Its linear algebra must be loaded before its threads can be limited.)
from threadpoolctl import threadpool_limits

from fleetsim.errors import InputError
from fleetsim.models.outage_history import Outages
from fleetsim.results.fault_check import Comparison, FaultCheck
from fleetsim.scenario.schema import Scenario
from fleetsim.studies.calibrate.faults.check import compare
from fleetsim.studies.calibrate.faults.doubts import doubts
from fleetsim.studies.calibrate.faults.findings import cause_rows, ingredient_rows
from fleetsim.studies.calibrate.faults.fitted import Fitted, fitted
from fleetsim.studies.calibrate.faults.misses import misses
from fleetsim.studies.calibrate.faults.sample import LEAST_OUTAGES, Sample
from fleetsim.studies.calibrate.faults.stages import fit_exponential, fit_model


@dataclass(frozen=True, eq=False)
class FaultFit:
    summary: dict[str, Any]
    """The JSON of `calibrate faults`."""
    check: FaultCheck


def fit_sample(sample: Sample, outages: Outages) -> Fitted:
    """`outages` are the sample's, or those of a part of its period."""
    # The matrices are tiny, and threads make their products several times slower.
    with threadpool_limits(1):
        return fitted(fit_model(outages, sample.tick_h, sample.start_tick_h, sample.labels))


def textbook_scenario(sample: Sample) -> Scenario:
    """One rate and one mean repair, both taken as known."""
    return fitted(fit_exponential(sample.outages, sample.tick_h)).scenario.model_copy(
        update={"uncertainty": {}}
    )


def halves(outages: Outages) -> tuple[Outages, Outages] | None:
    """None if the first is too poor to fit. They meet at a whole day, where the log has several."""
    half_h = outages.span_h / 2
    half_h -= half_h % 24 if half_h >= 24 else 0
    first = outages.between(0, half_h)
    can_fit = first.begun.sum() >= LEAST_OUTAGES and (first.begun & first.ended).any()
    return (first, outages.between(half_h, 2 * half_h)) if can_fit else None


def study(sample: Sample, source: str) -> FaultFit:
    outages, period = sample.outages, sample.period
    try:
        # The last of these holds on to much memory.
        back_test, textbook, fit = _back_test(sample), textbook_scenario(sample), fit_sample(sample, outages)
    except InputError as error:
        raise InputError(f"{source}: gives no scenario that can run. {error}") from None
    check = FaultCheck(
        outages,
        compare(outages, fit.scenario, sample.tick_h),
        compare(outages, textbook, sample.tick_h),
        back_test,
    )
    rows, back_rows = check.model.rows(), back_test.rows() if back_test else []
    causes = cause_rows(fit)
    summary = {
        "log": {
            "outages": int(outages.begun.sum()),
            "open": int((outages.begun & ~outages.ended).sum()),
            "hosts": outages.fleet_hosts,
            "start": period.spelled(period.from_h),
            "end": period.spelled(period.to_h),
            "days": outages.span_h / 24,
        },
        "ingredients": ingredient_rows(fit),
        "causes": causes,
        "parameters": fit.estimates.intervals(),
        "check": {
            "replicates": check.model.replicates,
            "statistics": rows,
            "exponential": check.exponential.rows(),
            "back_test": back_rows,
            "misses": list(misses(rows, back_rows)),
        },
        "scenario": fit.data,
        "warnings": [*sample.notes, *doubts(sample, fit.model, causes)],
    }
    return FaultFit(summary, check)


def _back_test(sample: Sample) -> Comparison | None:
    if not (both := halves(sample.outages)):
        return None
    return compare(both[1], fit_sample(sample, both[0]).scenario, sample.tick_h)

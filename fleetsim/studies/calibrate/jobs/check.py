"""A log's statistics beside those of logs drawn from the scenario that was fitted to it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.scenario.queue import JobClass
from fleetsim.studies.calibrate.jobs.arrivals import weights_by_hour
from fleetsim.studies.calibrate.jobs.classes import quantiles_h
from fleetsim.studies.calibrate.jobs.sample import Counts, Sample

_REPLICATES = (40, 200)
_JOBS_IN_ALL = 4_000_000
_LEAST_QUANTILES = 1000

_LABELS = {
    "jobs_per_day": "Jobs a day",
    "hourly_dispersion": "Jobs by hour, variance/mean",
    "daily_dispersion": "Jobs by day, variance/mean",
    "run_p50_h": "Run time P50, h",
    "run_p90_h": "Run time P90, h",
    "run_p99_h": "Run time P99, h",
    "demand_mean": "Accelerators asked for, mean",
    "demand_p99": "Accelerators asked for, P99",
}
_FITTED = ("jobs_per_day", "demand_mean")
"""The fit aims at these, so agreement shows little."""
_BURSTS = ("hourly_dispersion", "daily_dispersion")


class _Jobs(NamedTuple):
    submit_h: Floats
    run_h: Floats
    sizes: Counts
    weights: Floats | None = None


def check_fit(sample: Sample, weights: Floats, classes: Sequence[JobClass]) -> dict[str, Any]:
    """`weights` allow for the unfinished jobs. The classes have one size each, and share their cycles."""
    logged = _statistics(_Jobs(sample.submit_h, sample.run_h, sample.sizes, weights), sample)
    replicates = int(np.clip(_JOBS_IN_ALL // (len(weights) + len(sample.hour_edges_h)), *_REPLICATES))
    drawn = [_statistics(jobs, sample) for jobs in _drawn_logs(sample, classes, replicates)]
    rows = []
    for name, value in logged.items():
        values = [each[name] for each in drawn if name in each]
        low, median, high = np.quantile(values, [0.025, 0.5, 0.975]).tolist()
        inside = low * (1 - 1e-3) <= value <= high * (1 + 1e-3)  # The scenario's numbers are rounded.
        row = {"name": name, "label": _LABELS[name], "fitted": name in _FITTED, "log": value}
        rows.append(row | {"median": median, "low": low, "high": high, "inside": inside})
    return {"replicates": replicates, "statistics": rows}


def misses(check: dict[str, Any]) -> Iterator[str]:
    missed = {row["name"]: row for row in check["statistics"] if not row["inside"]}
    bursts = [missed[name] for name in _BURSTS if name in missed]
    if over := [row for row in bursts if row["log"] > row["high"]]:
        ratio = max(row["log"] / row["median"] for row in over)
        yield (
            f"The log is burstier than the model: its counts of jobs have up to {ratio:,.1f} times the "
            "variance. A class's jobs arrive one by one at a steady rate, so expect a run to understate "
            "waits. For those, replay the log with queue.file."
        )
    elif bursts:
        yield "The log's jobs come more evenly than the model's, so a run will tend to overstate waits."
    for row in (row for name, row in missed.items() if name not in _BURSTS):
        yield f"{row['label']}: the model gives {row['median']:,.4g} where the log has {row['log']:,.4g}."


def _drawn_logs(sample: Sample, classes: Sequence[JobClass], replicates: int) -> Iterator[_Jobs]:
    """Over the log's own period. Run times come from a fine table of quantiles, for speed."""
    generator, edges_h = np.random.default_rng(0), sample.hour_edges_h
    rates = np.array([each.jobs_per_day for each in classes])
    expected = rates.sum() / 24 * weights_by_hour(sample, classes[0])
    tables_h = [_run_times_h(each, sample.days) for each in classes]
    for _ in range(replicates):
        hours = generator.permutation(np.repeat(np.arange(len(expected)), generator.poisson(expected)))
        counts = generator.multinomial(len(hours), rates / rates.sum())
        submit_h = edges_h[hours] + np.diff(edges_h)[hours] * generator.random(len(hours))
        if sample.tick_h >= 1:
            submit_h = submit_h // sample.tick_h * sample.tick_h
        run_h = np.concatenate([generator.choice(*each) for each in zip(tables_h, counts, strict=True)])
        yield _Jobs(submit_h, run_h, np.repeat([each.min_accelerators for each in classes], counts))


def _run_times_h(job_class: JobClass, days: float) -> Floats:
    count = max(_LEAST_QUANTILES, math.ceil(2 * job_class.jobs_per_day * days))
    return np.minimum(quantiles_h(job_class.run_h, count), job_class.max_run_h or math.inf)


def _statistics(jobs: _Jobs, sample: Sample) -> dict[str, float]:
    """Only those that the jobs define."""
    found = {"jobs_per_day": len(jobs.run_h) / sample.days}
    counts = sample.by_day_and_hour(jobs.submit_h)
    if counts.any() and sample.tick_h <= 1:
        found["hourly_dispersion"] = counts.var(ddof=1) / counts.mean()
    if counts.any() and len(counts) > 2:
        found["daily_dispersion"] = counts.sum(axis=1).var(ddof=1) / counts.sum(axis=1).mean()
    if len(jobs.run_h):
        run_h = np.quantile(jobs.run_h, [0.5, 0.9, 0.99], weights=jobs.weights, method="inverted_cdf")
        found |= dict(zip(("run_p50_h", "run_p90_h", "run_p99_h"), run_h, strict=True))
    work_h = jobs.sizes * jobs.run_h * (1 if jobs.weights is None else jobs.weights)
    found |= {"demand_mean": work_h.sum() / sample.days / 24, "demand_p99": _demand_p99(jobs, sample)}
    return {name: float(value) for name, value in found.items()}


def _demand_p99(jobs: _Jobs, sample: Sample) -> float:
    """On the hour, if every job started when it was submitted."""
    first, stop = math.ceil(sample.from_h), math.ceil(sample.to_h)
    begun, ended = (
        np.bincount(np.minimum(np.ceil(times_h), stop).astype(np.int64), jobs.sizes, stop + 1)
        for times_h in (jobs.submit_h, jobs.submit_h + jobs.run_h)
    )
    return float(np.quantile(np.cumsum(begun - ended)[first:stop], 0.99))

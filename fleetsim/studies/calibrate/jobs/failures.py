"""How often jobs of each size ended in NODE_FAIL."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fleetsim.models.failure_scaling import clumping, poisson_rate, size_exponent
from fleetsim.readers.job_records import History
from fleetsim.studies.calibrate.jobs.classes import SizeClass
from fleetsim.studies.calibrate.jobs.sample import Sample

_H_A_1000_DAYS = 24_000
_FEW_FAILURES = 20
_NOTABLE_CLUMPING = 1.2
_NOTABLE_SHARE = 0.1


def fit_failures(sample: Sample, classes: list[SizeClass], per_host: int) -> dict[str, Any] | None:
    """Exposure counts the hosts that a job takes in the scenario, so a run has the log's failures."""
    if not len(sample.failed_jobs):
        return None
    timed = [each for each in classes if sample.run_h[each.jobs].any()]
    times_h = [sample.failed_at_h[np.isin(sample.failed_jobs, each.jobs)] for each in timed]
    counts = np.array([len(each) for each in times_h], dtype=np.float64)
    hosts = np.ceil([each.accelerators / per_host for each in timed])
    job_h = np.array([sample.run_h[each.jobs].sum() for each in timed])
    exposures, design_effect = hosts * job_h / _H_A_1000_DAYS, clumping(sample.failed_at_h)
    rate = poisson_rate(len(sample.failed_jobs), float(exposures.sum()), design_effect)
    exponent = size_exponent(counts, job_h, hosts, design_effect)
    proportional = None if exponent is None else exponent.low <= 1 <= exponent.high
    stresses = hosts ** (exponent.value - 1 if exponent and not proportional else 0)
    stresses /= np.average(stresses, weights=exposures)
    rows = [
        {
            "class": each.name,
            "accelerators": each.accelerators,
            "hosts": int(hosts[n]),
            "failures": int(counts[n]),
            "host_days": float(1000 * exposures[n]),
            "rate_per_1000_host_days": poisson_rate(
                float(counts[n]), float(exposures[n]), clumping(times_h[n])
            )._asdict(),
            "time_to_failure_h": float(job_h[n] / counts[n]) if counts[n] else None,
            "stress": float(stresses[n]),
            "fitted_failures": float(rate.value * stresses[n] * exposures[n]),
        }
        for n, each in enumerate(timed)
    ]
    return {
        "failures": len(sample.failed_jobs),
        "rate_per_1000_host_days": rate._asdict(),
        "design_effect": design_effect,
        "exponent": exponent._asdict() if exponent else None,
        "proportional": proportional,
        "by_size": rows,
    }


def doubts_about_failures(
    failures: dict[str, Any] | None, history: History, spread: float | None
) -> Iterator[str]:
    """`spread` is the logged host time over what the same jobs take in the scenario."""
    if history.hides_attempts:
        yield (
            "No job has a second attempt. If sacct ran without -D, it hid the attempts of requeued jobs, "
            "and most NODE_FAILs with them."
        )
    if failures is None:
        return
    if failures["failures"] < _FEW_FAILURES:
        yield f"The failure rate rests on only {failures['failures']} NODE_FAIL rows. Mind its interval."
    if np.isnan(history.failed_at_h).any():
        yield (
            "The fit cannot tell when the NODE_FAILs came, so it takes them as independent. Where jobs share "
            "hosts, the intervals are too narrow."
        )
    if failures["design_effect"] > _NOTABLE_CLUMPING:
        yield (
            "Some NODE_FAILs came within a minute of each other, as when jobs share a host. The intervals "
            "are widened for that, and so are not exact."
        )
    if spread and abs(spread - 1) > _NOTABLE_SHARE:
        yield (
            f"The logged jobs held {spread:.2f} times the hosts that they take in the scenario. The failure "
            "rate is for the latter, so it is that many times the rate of a real host."
        )

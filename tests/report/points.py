"""Made-up points of a sweep, whose right charts a reader can work out."""

from fleetsim.report.words import METRICS
from fleetsim.results.documents import stamp
from fleetsim.results.sweep_rows import row_of


def point(overrides, **means):
    """Each interval runs from 1% below its mean to 2% above. With no means, the point failed."""
    if not means:
        return row_of(overrides, None, "It broke.")
    metrics = {name: dict.fromkeys(("mean", "low", "high")) for name in METRICS}
    for name, mean in {"availability": 0.9, **means}.items():
        if mean is not None:
            metrics[name] = {"mean": mean, "low": 0.99 * mean, "high": 1.02 * mean}
    row = row_of(overrides, {"metrics": metrics, "jobs": {}, "clusters": {}, "warnings": [], **stamp()})
    return row | {"healthy": {"job_accelerators": 8 * overrides.get("jobs.j.hosts", 1), "step_s": None}}

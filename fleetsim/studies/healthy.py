"""What a scenario's long jobs ask for and how quick they are before any fault. Goodput sees neither."""

from typing import Any

from fleetsim.scenario.geometry import size_of
from fleetsim.scenario.workloads import Entry
from fleetsim.studies.batch import first_instant
from fleetsim.studies.inputs import Prepared


def healthy_of(prepared: Prepared) -> dict[str, Any]:
    """A point's `healthy`. With several clusters the job may move, so it has no one step."""
    step_s = None
    if len(prepared.clusters) == 1 and prepared.clusters[0].scenario.jobs:
        # On one seed, the hosts' lasting speeds are the same at all points.
        step_s = first_instant(prepared.with_run(seed=0)).entry("step_mean_s")["mean"]
    return {"job_accelerators": _job_accelerators(prepared), "step_s": step_s}


def _job_accelerators(prepared: Prepared) -> int:
    """A global job counts once."""
    sizes = {
        (None if name in own.guests else number, name): job.count
        * size_of(own.scenario, Entry("jobs", name, job))[1]
        for number, own in enumerate(prepared.clusters)
        for name, job in own.scenario.jobs.items()
    }
    return sum(sizes.values())

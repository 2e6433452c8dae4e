"""Whether the jobs of a log suit the scenario that replays them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.job_records import JobLog
from fleetsim.scenario.geometry import footprint_for, say_hosts_for_jobs
from fleetsim.scenario.queue import Arrivals
from fleetsim.scenario.run import Run
from fleetsim.scenario.schema import Scenario


def check_job_log(clusters: Sequence[Scenario], queue: Arrivals[Any], log: JobLog) -> None:
    if not log.ids:
        return
    largest, scenario = (
        int(log.accelerators.argmax()),
        max(clusters, key=lambda each: each.fleet.accelerators),
    )
    size = int(log.accelerators[largest])
    if not any(footprint_for(cluster, size) for cluster in clusters):
        raise InputError(
            f"{queue.file}, line {log.lines[largest]}: a job of {size:,} accelerators could never "
            f"run, since {say_hosts_for_jobs(scenario)}, with {scenario.fleet.accelerators_per_host} in each."
        )
    if (first_days := log.submit_h[0] / 24) >= scenario.run.days:
        raise InputError(
            f"run.days: ends before the first job of queue.file, on day {first_days:,.6g}. "
            f"Raise it, or check queue.time_unit."
        )


def doubts_about_job_log(run: Run, log: JobLog) -> Iterator[str]:
    yield from log.notes
    if late := np.count_nonzero(log.submit_h >= run.days * 24):
        yield (
            f"{late:,} of the {len(log.ids):,} jobs in queue.file are submitted after run.days has ended. "
            f"The last comes on day {log.submit_h[-1] / 24:,.1f}."
        )

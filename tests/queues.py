"""Shorthand for the tests of queues."""

import tempfile
from pathlib import Path

from tests.support import logged, run

DEAD = {
    "faults": {"dead": {"fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": 10}}},
}


def fleet(hosts, accelerators_per_host=1, days=2):
    return {"run": {"days": days}, "fleet": {"hosts": hosts, "accelerators_per_host": accelerators_per_host}}


def replay(jobs, /, *layers, policies=None, **sections):
    """The result for jobs given as (submit_h, run_h, accelerators[, priority]), and its events of jobs."""
    with tempfile.TemporaryDirectory() as folder:
        queue = {}
        if jobs:
            rows = (f"{n},{job[0]},{job[1]},{job[2]},{(*job, 0)[3]}\n" for n, job in enumerate(jobs))
            (file := Path(folder, "jobs.csv")).write_text(
                "id,submit,duration,gpus,priority\n" + "".join(rows)
            )
            queue = {"file": str(file), "time_unit": "hours"}
        result = run(*layers, sections, run={"events": True}, queue=queue, policies=policies)
    return result, logged(result, "job_events.csv")


def times(events, kind):
    """Of each job's first event of that kind, in the order of the log."""
    first = {e["job"]: float(e["time_h"]) for e in reversed(events) if e["event"] == kind and "#" in e["job"]}
    return [first[job] for job in sorted(first, key=lambda job: int(job.partition("#")[2]))]


def life(events, job):
    job = f"logged#{job}" if isinstance(job, int) else job
    return [(float(e["time_h"]), e["event"]) for e in events if e["job"] == job and e["event"] != "submitted"]

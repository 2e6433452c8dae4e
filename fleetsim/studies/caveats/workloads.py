"""Signs that the queue or a service cannot keep up, or that jobs do lasting harm."""

import math
from collections.abc import Iterator

import numpy as np

from fleetsim.models.service_time import service_time
from fleetsim.results.tables import Columns
from fleetsim.results.tally import Tally
from fleetsim.scenario.queue import NODE_FAIL
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries, policy_of

_ENOUGH_JOBS = 10
_NO_SLACK = 0.995
_HEAVY_TAIL = 3.5  # The mean square over the squared mean. A lognormal has that at a sigma of 1.12.


def growing_queue(scenario: Scenario, daily: Columns) -> Iterator[str]:
    """A log's queue is what it is, but a drawn one stands for a steady state."""
    waiting = daily.get("jobs_waiting", [])
    if scenario.queue.file or len(waiting) < 4:
        return
    quarters = np.repeat(waiting, 4).reshape(4, -1).mean(axis=1).tolist()
    if quarters == sorted(quarters) and quarters[3] > max(_ENOUGH_JOBS, 1.5 * quarters[1]):
        yield (
            f"The job queue keeps growing, from {quarters[0]:,.0f} jobs in the first quarter of the run to "
            f"{quarters[3]:,.0f} in the last, so waits and goodput depend on run.days. "
            f"Lower the load, or raise run.warmup_days."
        )


def never_started(scenario: Scenario, tally: Tally) -> Iterator[str]:
    for size in (str(1 << power) for power in range(scenario.fleet.accelerators.bit_length() + 1)):
        submitted, *done = (
            sum(tally.values("job_sizes", size, name))
            for name in ("jobs_submitted", "useful_hours", "jobs_completed", "interruptions", "preemptions")
        )
        if submitted >= 2 * scenario.run.replicates and not any(done):
            yield (
                f"No job in the size group of up to {int(size):,} accelerators did any work, and their wait "
                f"lowers goodput. If long jobs, services and spares leave too few hosts for them, lower "
                f"their class's max_accelerators."
            )
            return


def endless_harm(scenario: Scenario) -> Iterator[str]:
    holds_others_up = scenario.repair.max_hosts_out or any(
        r.neighbors for r in scenario.repair.remedies.values()
    )
    for entry in all_entries(scenario):
        if entry.job.poison and scenario.scheduler.quarantine.crashes is None:
            yield (
                f"{entry.key}.poison breaks one host after another for good, since "
                f"scheduler.quarantine.crashes is null."
            )
        key, drain = policy_of(scenario, entry, "drain")
        if (
            holds_others_up
            and entry.section == "jobs"
            and entry.job.steps is None
            and drain.name == "job_end"
        ):
            yield (
                f"{entry.key} never ends, so with {key}=job_end a repair that needs its hosts waits until "
                f"it crashes, and can hold other repairs up."
            )


def supercritical(tally: Tally) -> Iterator[str]:
    generation = 0
    while jobs := sum(tally.values("cascade_generations", str(generation), "jobs")):
        displaced = sum(tally.values("cascade_generations", str(generation + 1), "jobs"))
        if displaced > jobs and displaced >= _ENOUGH_JOBS:
            who = (
                f"displaced in generation {generation}" if generation else "that a fault or a repair stopped"
            )
            yield (
                f"Cascades are supercritical: over all replicates, each job {who} "
                f"displaced {displaced / jobs:.2f} others."
            )
        generation += 1


def strained_services(scenario: Scenario, tally: Tally) -> Iterator[str]:
    for name, service in scenario.services.items():
        busy = tally.values("services", name, "slot_utilization")
        if service.timeout_ms is None and (full := sum(share > _NO_SLACK for share in busy)):
            yield (
                f"The slots of '{name}' were busy over {_NO_SLACK:.1%} of the time in {full} of {len(busy)} "
                f"replicates. With no timeout_ms, the backlog of a service that cannot keep up grows without "
                f"bound, and its figures depend on run.days."
            )
        if service_time(service.service_ms).variability(math.inf) > _HEAVY_TAIL:
            yield (
                f"services.{name}.service_ms has so long a tail that request percentiles can be out by half "
                f"or more. See docs/model/inference.md."
            )
        if service.timeout_ms in tally.values("services", name, "request_p99_ms"):
            yield f"In some replicates over 1% of the requests to '{name}' time out, so P99 is the timeout."


def failures_counted_twice(scenario: Scenario) -> Iterator[str]:
    others = [
        f"faults.{name}"
        for name, mode in scenario.faults.items()
        if name != NODE_FAIL and mode.effect == "crash" and (mode.rate_per_1000_host_days or mode.life_days)
    ] + ["replay.file"] * bool(scenario.replay.file)
    if others and NODE_FAIL in scenario.faults and scenario.faults[NODE_FAIL].rate_per_1000_host_days:
        yield (
            f"faults.{NODE_FAIL} stands for every crash in a job log, so those of {others[0]} count twice. "
            "Set its rate to 0, or fit the job log again with --extends."
        )

"""Signs that the queue or a service cannot keep up, and settings of theirs that do nothing."""

import math
from collections.abc import Iterator
from statistics import fmean

from fleetsim.results.tables import Columns
from fleetsim.results.tally import Tally
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.queue import LOGGED, JobClass, Quarantine
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries

_ENOUGH_JOBS = 10
_OF_DRAWN_JOBS = ("by_hour", "by_weekday", "min_accelerators", "max_accelerators", "size_exponent", "run_h")


def growing_queue(scenario: Scenario, daily: Columns) -> Iterator[str]:
    """A log's queue is what it is, but a drawn one stands for a steady state."""
    waiting = daily.get("jobs_waiting", [])
    if scenario.queue.file or (length := len(waiting) // 4) < 1:
        return
    quarters = [fmean(waiting[n * length : (n + 1) * length]) for n in range(4)]
    if quarters == sorted(quarters) and quarters[3] > max(_ENOUGH_JOBS, 1.5 * quarters[1]):
        yield (
            f"The job queue keeps growing, from {quarters[0]:,.0f} jobs in the first quarter of the run to "
            f"{quarters[3]:,.0f} in the last, so waits and goodput depend on run.days. "
            f"Lower the load, or raise run.warmup_days."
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


def overloaded_services(scenario: Scenario, tally: Tally) -> Iterator[str]:
    for name, service in scenario.services.items():
        mean_rate = service.requests_per_s * math.prod(fmean(cycle) for _, cycle in service.calendar)
        needed, slots = (
            mean_rate * mean_of(service.service_ms) / 1000,
            service.replicas * service.slots_per_replica,
        )
        if needed >= slots and service.timeout_ms is None:
            yield (
                f"services.{name} needs {needed:,.4g} slots on average and has {slots:,}. With no timeout_ms "
                f"its backlog grows without bound, so its figures depend on run.days."
            )
        if service.timeout_ms in tally.values("services", name, "request_p99_ms"):
            yield f"In some replicates over 1% of the requests to '{name}' time out, so P99 is the timeout."


def without_effect(scenario: Scenario) -> Iterator[str]:
    queue, rules, usual = scenario.queue, scenario.scheduler, JobClass()
    for name, each in queue.classes.items():
        if name == LOGGED and queue.file and not each.jobs_per_day:
            for key in (*_OF_DRAWN_JOBS, "max_run_h"):
                if getattr(each, key) != getattr(usual, key):
                    yield f"queue.classes.{name}.{key} does nothing to the jobs of queue.file."
        elif not each.jobs_per_day:
            yield f"queue.classes.{name} has no jobs, since its jobs_per_day is 0."
    for key in () if queue.file else ("columns", "time_unit", "date_order"):
        if getattr(queue, key):
            yield f"queue.{key} does nothing, since there is no queue.file."
    entries = list(all_entries(scenario))
    if rules.preempt_after_h is not None and not queue.file and len({e.job.priority for e in entries}) < 2:
        yield "scheduler.preempt_after_h does nothing, since all jobs have the same priority."
    if rules.cold_start_min and not rules.cold_spares:
        yield "scheduler.cold_start_min does nothing, since scheduler.cold_spares is 0."
    if rules.quarantine.crashes is None and rules.quarantine != Quarantine():
        yield "scheduler.quarantine holds no job, since its crashes is null."
    for entry in entries:
        if entry.job.regrow_after_h and entry.job.min_size_share == 1:
            yield f"{entry.key}.regrow_after_h does nothing, since its min_size_share is 1."

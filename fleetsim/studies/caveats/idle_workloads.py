"""Settings of jobs, and of their moves between clusters, that do nothing."""

from collections.abc import Iterator

from fleetsim.scenario.costs import Costs
from fleetsim.scenario.domains import DOMAINS
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import course_of, random_faults, stops_jobs
from fleetsim.scenario.federation import Federation, GlobalQueue, Pooling
from fleetsim.scenario.geometry import footprint_of
from fleetsim.scenario.queue import LOGGED, JobClass, Quarantine, Queue
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries, job_entry, policy_of, standing_entries
from fleetsim.sim.cluster import Setup

_OF_DRAWN_JOBS = ("by_hour", "by_weekday", "min_accelerators", "max_accelerators", "size_exponent", "run_h")
_COSTS_OF_A_MOVE = ("move_min", "wan_gbit_s", "move_usd_per_gbyte")


def of_jobs(setup: Setup) -> Iterator[str]:
    scenario = setup.scenario
    stages = (stage for fault in random_faults(scenario) for stage in course_of(scenario, fault))
    crashes = setup.log or any(stops_jobs(scenario, stage) for stage in stages)
    for name, job in scenario.jobs.items():
        if (
            job.gradient_gbyte
            and job.hosts_per_replica == footprint_of(scenario, job_entry(scenario, name)).hosts > 1
        ):
            yield f"jobs.{name}.gradient_gbyte does nothing, since the job is one replica."
    for entry in all_entries(scenario):
        job, key = entry.job, entry.key
        if job.checkpoint_min == "ideal" and job.checkpoint_write_s:
            yield f"{key}.checkpoint_write_s does nothing, since checkpoint_min is ideal."
        if job.checkpoint_min == "auto" and job.checkpoint_write_s and scenario.incidents and not crashes:
            yield f"{key}.checkpoint_min is auto and no crash has a rate, so the job never checkpoints."


def of_offsets(scenario: Scenario) -> Iterator[str]:
    users: dict[str, list[bool]] = {}
    for entry in standing_entries(scenario):
        job = entry.job
        if job.workers_per_link > 1 and not job.copy_us:
            yield f"{entry.key}.workers_per_link does nothing, since its copy_us is 0."
        for key in () if job.shares_links else ("timing_noise", "retune_delay_min", "retune_s"):
            if getattr(job, key):
                yield f"{entry.key}.{key} does nothing, since no workers share a link."
        key, choice = policy_of(scenario, entry, "offsets")
        if choice.name != "none":
            users.setdefault(key, []).append(job.shares_links)
    for key, share_links in users.items():
        if not any(share_links):
            yield f"{key} does nothing, since no workers share a link. Set copy_us and workers_per_link."


def of_queue(scenario: Scenario) -> Iterator[str]:
    queue, rules, usual = scenario.queue, scenario.scheduler, JobClass()
    for name, each in queue.classes.items():
        if name == LOGGED and queue.file and not each.jobs_per_day:
            for key in (*_OF_DRAWN_JOBS, "max_run_h"):
                if getattr(each, key) != getattr(usual, key):
                    yield f"queue.classes.{name}.{key} does nothing to the jobs of queue.file."
        elif not each.jobs_per_day:
            yield f"queue.classes.{name} has no jobs, since its jobs_per_day is 0."
    yield from _of_a_log(queue)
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


def of_clusters(federation: Federation) -> Iterator[str]:
    yield from _of_moves(federation)
    for name, incident in federation.incidents.items():
        if incident.per_year and incident.takes in DOMAINS and not incident.domains:
            yield f"incidents.{name}.per_year counts for a whole region. In a cluster it is of each domain."
    unpriced = [name for name, member in federation.clusters.items() if member.costs == Costs()]
    if 0 < len(unpriced) < len(federation.clusters):
        yield f"These clusters have no costs, so the totals leave them out: {', '.join(unpriced)}."
    yield from _of_a_log(federation.queue)
    for name, depot in federation.depots.items():
        clusters = federation.clusters_for(depot)
        if own := [c for c in clusters if mean_of(federation.clusters[c].parts[depot.part].lead_time_h)]:
            yield (
                f"In {', '.join(own)}: parts.{depot.part}.lead_time_h does nothing, since depots.{name} "
                f"supplies the part. The depot's own lead_time_h and ship_h count."
            )


def _of_moves(federation: Federation) -> Iterator[str]:
    pooling, entries = federation.pooling, [*federation.jobs.values(), *federation.queue.all_classes.values()]
    changed = [key for key, value in pooling if value != getattr(Pooling(), key)]
    visited = {cluster for entry in entries for cluster in federation.clusters_for(entry)}
    for name, member in federation.clusters.items():
        if member.speed != 1 and name not in visited:
            yield f"clusters.{name}.speed does nothing, since no global job may run there."
    if all(len(federation.clusters_for(entry)) == 1 for entry in entries):
        if changed or federation.policy != type(federation.policy)():
            yield "pooling and policy.placement do nothing, since no global job has a choice of clusters."
        return
    if pooling.rebalance_h and not federation.jobs:
        yield "pooling.rebalance_h does nothing, since it moves only the long jobs under jobs."
    if pooling.move_after_h is None and not pooling.rebalance_h:
        if set(changed) & {*_COSTS_OF_A_MOVE, "replicated"}:
            yield "No job moves, since pooling.move_after_h and pooling.rebalance_h are null."
    elif (pooling.wan_gbit_s or pooling.move_usd_per_gbyte) and not any(e.checkpoint_gbyte for e in entries):
        yield "A move carries no data, since no global job has a checkpoint_gbyte."


def _of_a_log(queue: Queue | GlobalQueue) -> Iterator[str]:
    for key in () if queue.file else ("columns", "time_unit", "date_order"):
        if getattr(queue, key):
            yield f"queue.{key} does nothing, since there is no queue.file."

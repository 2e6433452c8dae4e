"""A federation seen as plain scenarios: each cluster with what it shares, and all of them as one."""

from collections.abc import Mapping
from typing import TypeVar

from fleetsim.errors import InputError
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.geometry import footprint_for
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.queue import JobClass, Queue, Scheduling
from fleetsim.scenario.repair import Repair
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workload_checks import check_job
from fleetsim.scenario.workloads import Entry

_T = TypeVar("_T")


def local_name(cluster: str, name: str) -> str:
    """What totals call a cluster's own job, class, service, part or fault."""
    return f"{cluster}/{name}"


def with_shared(federation: Federation, cluster: str) -> Scenario:
    """The cluster with the incidents of its region, and with the global jobs and classes that it can run."""
    member, queue = federation.clusters[cluster], federation.queue
    jobs = {
        name: Job.like(job, compute_s=job.compute_s / member.speed)
        for name, job in federation.jobs.items()
        if cluster in federation.clusters_for(job) and not misfit_of(member, name, job)
    }
    classes: dict[str, JobClass] = {}
    for name, each in queue.all_classes.items():
        sizes = [n for n in each.sizes(federation.largest_cluster_accelerators) if footprint_for(member, n)]
        if cluster in federation.clusters_for(each) and (sizes or not each.jobs_per_day):
            keys = {"compute_s": each.compute_s / member.speed, "max_accelerators": max(sizes, default=None)}
            classes[name] = each.model_copy(update=keys)
    own = member.queue
    arrivals = {"classes": own.classes | classes, "file": own.file or (queue.file if classes else None)}
    return with_region(federation, cluster).model_copy(
        update={"jobs": member.jobs | jobs, "queue": own.model_copy(update=arrivals)}
    )


def with_region(federation: Federation, cluster: str) -> Scenario:
    member = federation.clusters[cluster]
    regional = {name: i for name, i in federation.incidents.items() if i.region in (None, member.region)}
    return member.model_copy(update={"incidents": member.incidents | regional})


def misfit_of(member: Scenario, name: str, job: Job) -> str | None:
    """Why the cluster could never run the job."""
    try:
        check_job(member, Entry("jobs", name, job))
    except InputError as error:
        return str(error)
    return None


def as_one(scenario: AnyScenario) -> Scenario:
    """For totals and their report, never to be run: the clusters' named things under their `local_name`."""
    if isinstance(scenario, Scenario):
        return scenario
    members = scenario.clusters

    def named(of_each: Mapping[str, Mapping[str, _T]]) -> dict[str, _T]:
        return {local_name(c, name): it for c, entries in of_each.items() for name, it in entries.items()}

    rules = [member.scheduler for member in members.values()]
    return Scenario.model_construct(
        description=scenario.description,
        run=scenario.run,
        fleet=Fleet.model_construct(hosts=sum(member.fleet.hosts for member in members.values())),
        faults=named({c: m.faults for c, m in members.items()}),
        repair=Repair.model_construct(
            remedies=named({c: m.repair.remedies for c, m in members.items()}),
            shifts=named({c: m.repair.shifts for c, m in members.items()}),
        ),
        parts=named({c: m.parts for c, m in members.items()}),
        incidents={**scenario.incidents, **named({c: m.incidents for c, m in members.items()})},
        jobs={**scenario.jobs, **named({c: m.jobs for c, m in members.items()})},
        services=named({c: m.services for c, m in members.items()}),
        queue=_AllQueues.model_construct(
            classes=scenario.queue.all_classes | named({c: m.queue.all_classes for c, m in members.items()})
        ),
        scheduler=Scheduling.model_construct(
            preempt_after_h=next((s.preempt_after_h for s in rules if s.preempt_after_h is not None), None),
            quarantine=max((s.quarantine for s in rules), key=lambda rule: rule.crashes or 0),
        ),
    )


class _AllQueues(Queue):
    @property
    def has_jobs(self) -> bool:
        """The classes of the logs are among its own."""
        return bool(self.classes)

"""A federation seen as plain scenarios: each cluster with what it shares, and all of them as one."""

from collections.abc import Mapping
from typing import TypeVar

from fleetsim.errors import InputError
from fleetsim.scenario.base import MAX_VALUE
from fleetsim.scenario.federation import AnyScenario, Federation, Member
from fleetsim.scenario.geometry import footprint_for
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.jobs import Job, Workload
from fleetsim.scenario.queue import LOGGED, JobClass, Queue, Scheduling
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
        name: Job.like(job, compute_s=_compute_s(job, member))
        for name, job in federation.jobs.items()
        if cluster in federation.clusters_for(job) and not misfit_of(member, name, job)
    }
    own = member.queue
    classes: dict[str, JobClass] = {}
    for name, each in queue.all_classes.items():
        keys: dict[str, float] = {"compute_s": _compute_s(each, member)}
        sizes = [n for n in each.sizes(federation.largest_cluster_accelerators) if footprint_for(member, n)]
        if each.jobs_per_day and sizes:  # Only checks read these two, and they apply the cluster's own load.
            keys["jobs_per_day"] = each.jobs_per_day * queue.load_factor / own.load_factor
            keys["max_accelerators"] = max(sizes)
        if cluster in federation.clusters_for(each) and (sizes or not each.jobs_per_day):
            classes[name] = each.model_copy(update=keys)
    arrivals = {"classes": own.classes | classes, "file": queue.file if LOGGED in classes else own.file}
    return with_region(federation, cluster).model_copy(
        update={"jobs": member.jobs | jobs, "queue": own.model_copy(update=arrivals)}
    )


def _compute_s(work: Workload, member: Member) -> float:
    return min(max(work.compute_s / member.speed, 1 / MAX_VALUE), MAX_VALUE)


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
        fleet=_AllFleets.model_construct(
            hosts=sum(member.fleet.hosts for member in members.values()),
            all_accelerators=sum(member.fleet.accelerators for member in members.values()),
        ),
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


class _AllFleets(Fleet):
    all_accelerators: int

    @property
    def accelerators(self) -> int:
        """The clusters' hosts may differ."""
        return self.all_accelerators


class _AllQueues(Queue):
    @property
    def has_jobs(self) -> bool:
        """The classes of the logs are among its own."""
        return bool(self.classes)

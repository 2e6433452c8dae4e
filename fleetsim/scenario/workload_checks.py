"""Checks that jobs, the queue, services and spares suit the fleet."""

from fleetsim.errors import InputError
from fleetsim.scenario.geometry import footprint_for, footprint_of, hosts_for_jobs, say_hosts_for_jobs
from fleetsim.scenario.limits import MAX_WORKERS
from fleetsim.scenario.queue import JobClass
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import Entry, standing_entries


def check_workloads(scenario: Scenario) -> None:
    _check_spares(scenario)
    for name, service in scenario.services.items():
        if name in scenario.jobs or name in scenario.queue.classes:
            raise InputError(f"services.{name}: a job or a class has this name too. Give each its own.")
        if service.accelerators_per_replica and service.hosts_per_replica > 1:
            raise InputError(
                f"services.{name}.accelerators_per_replica: takes the place of hosts_per_replica. "
                f"Set that to 1, or this to null."
            )
    for entry in standing_entries(scenario):
        check_job(scenario, entry)
    for name, job_class in scenario.queue.classes.items():
        _check_class(scenario, f"queue.classes.{name}", job_class)


def _check_spares(scenario: Scenario) -> None:
    network = scenario.network
    for key in ("hot_spares", "cold_spares"):
        spares = getattr(scenario.scheduler, key)
        if network.kind == "torus" and spares % network.hosts_per_cube:
            raise InputError(
                f"scheduler.{key}: on a torus spares are whole cubes, so it should be a multiple of "
                f"network.hosts_per_cube ({network.hosts_per_cube}), not {spares}."
            )
        if spares and hosts_for_jobs(scenario) < 1:
            raise InputError(f"scheduler.{key}: leaves no host for jobs: {say_hosts_for_jobs(scenario)}.")


def check_job(scenario: Scenario, entry: Entry) -> None:
    job, footprint, key = entry.job, footprint_of(scenario, entry), entry.key
    if job.hosts_per_replica > 1 and scenario.network.kind == "torus":
        raise InputError(f"{key}.hosts_per_replica: on a torus, the whole slice reduces as one. Set it to 1.")
    if footprint.hosts % job.hosts_per_replica:
        raise InputError(f"{key}.hosts_per_replica: should divide the job's hosts ({footprint.hosts}).")
    accelerators = footprint.share or scenario.fleet.accelerators_per_host
    if accelerators % job.workers_per_host:
        raise InputError(
            f"{key}.workers_per_host: should divide its accelerators in a host ({accelerators})."
        )
    if job.has_unlike_workers and scenario.fleet.hosts * job.workers_per_host > MAX_WORKERS:
        raise InputError(
            f"{key}.workers_per_host: times fleet.hosts, it is past the limit of {MAX_WORKERS:,} "
            f"for a job with speed_spread or copy_us."
        )


def _check_class(scenario: Scenario, key: str, job_class: JobClass) -> None:
    sizes = job_class.sizes(scenario.fleet.accelerators)
    if not sizes:
        raise InputError(
            f"{key}.max_accelerators: should be at least min_accelerators ({job_class.min_accelerators})."
        )
    if job_class.jobs_per_day and not footprint_for(scenario, sizes[-1]):
        raise InputError(
            f"{key}.{'max' if len(sizes) > 1 else 'min'}_accelerators: a job of {sizes[-1]:,} could never "
            f"run, since {say_hosts_for_jobs(scenario)}."
        )

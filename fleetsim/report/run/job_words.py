"""What the page says of the jobs' sizes and AllReduce, which depend on the cluster that runs them."""

from fleetsim.report import words
from fleetsim.report.sites import sites_of
from fleetsim.results.record import RunRecord
from fleetsim.scenario.federation import Federation
from fleetsim.scenario.geometry import footprint_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import job_entry


def size(record: RunRecord, name: str) -> str:
    job = record.whole.jobs[name]
    if not isinstance(scenario := record.scenario, Federation):
        text = _hosts(scenario, name)
    elif name in scenario.jobs:
        text = words.counted(job.accelerators or 0, "accelerator")
    else:
        cluster, _, own_name = name.partition("/")
        text = _hosts(scenario.clusters[cluster], own_name)
    return text if job.count == 1 else f"{job.count} x {text}"


def collectives(record: RunRecord) -> dict[str, list[str]]:
    """Those of switched networks, each with the sites that use it, if there are sites."""
    sites, found = sites_of(record), dict[str, list[str]]()
    if not sites:
        return {record.whole.network.collective: []} if record.whole.network.kind == "switched" else {}
    for site in sites:
        if site.scenario.network.kind == "switched" and site.summary["jobs"]:
            found.setdefault(site.scenario.network.collective, []).append(site.name)
    return found


def _hosts(scenario: Scenario, job: str) -> str:
    return words.counted(footprint_of(scenario, job_entry(scenario, job)).hosts, "host")

"""What only shows across clusters."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.federation import Federation
from fleetsim.scenario.members import misfit_of
from fleetsim.scenario.schema import Scenario
from fleetsim.studies.caveats import workloads


def of_global_jobs(federation: Federation, whole: Scenario, tally: Tally) -> Iterator[str]:
    """One that is submitted in one cluster may work in another."""
    if not federation.queue.has_jobs:
        return
    if not (federation.queue.file or any(each.queue.file for each in federation.clusters.values())):
        yield from workloads.growing_queue(whole, tally.daily())
    yield from workloads.never_started(whole, tally)


def misfits(federation: Federation) -> Iterator[str]:
    for name, job in federation.jobs.items():
        for cluster in federation.clusters_for(job):
            if reason := misfit_of(federation.clusters[cluster], name, job):
                yield f"The job '{name}' never goes to {cluster}. {reason}"


def as_supplied(federation: Federation, cluster: str, scenario: Scenario) -> Scenario:
    """With the time that a part takes if its depot is bare, for the warnings about slow repairs."""
    parts = dict(scenario.parts)
    for depot in federation.depots.values():
        if cluster in federation.clusters_for(depot):
            lead_time_h = mean_of(depot.lead_time_h) + mean_of(depot.ship_h)
            parts[depot.part] = parts[depot.part].model_copy(update={"lead_time_h": lead_time_h})
    return scenario.model_copy(update={"parts": parts})

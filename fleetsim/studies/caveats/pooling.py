"""What only shows across clusters, and settings of theirs that did nothing."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.costs import Costs
from fleetsim.scenario.domains import DOMAINS
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.federation import Federation, Pooling
from fleetsim.scenario.members import misfit_of
from fleetsim.scenario.schema import Scenario
from fleetsim.studies.caveats import workloads

_COSTS_OF_A_MOVE = ("move_min", "wan_gbit_s", "move_usd_per_gbyte")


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


def without_effect(federation: Federation) -> Iterator[str]:
    yield from _of_moves(federation)
    for name, incident in federation.incidents.items():
        if incident.per_year and incident.takes in DOMAINS and not incident.domains:
            yield f"incidents.{name}.per_year counts for a whole region. In a cluster it is of each domain."
    unpriced = [name for name, member in federation.clusters.items() if member.costs == Costs()]
    if 0 < len(unpriced) < len(federation.clusters):
        yield f"These clusters have no costs, so the totals leave them out: {', '.join(unpriced)}."
    queue = federation.queue
    for key in () if queue.file else ("columns", "time_unit", "date_order"):
        if getattr(queue, key):
            yield f"queue.{key} does nothing, since there is no queue.file."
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

"""The warnings of a result: reasons not to take its figures at face value."""

from collections.abc import Mapping
from dataclasses import replace

from fleetsim.models.roster import Roster
from fleetsim.results.tally import Tally
from fleetsim.sim.cluster import Setup
from fleetsim.sim.replicate import AnySetup
from fleetsim.studies.caveats import (
    blocked_repairs,
    evidence,
    idle_settings,
    idle_workloads,
    pooling,
    settling,
    site,
    step_times,
    workloads,
)


def caveats(setup: AnySetup, tally: Tally, of_clusters: Mapping[str, Tally]) -> list[str]:
    if isinstance(setup, Setup):
        return _of_cluster(setup, tally)
    federation = setup.scenario
    shared = setup.whole.model_copy(update={"jobs": federation.jobs, "services": {}})
    found = [
        *evidence.hidden_figures(shared, tally),
        *pooling.of_global_jobs(federation, setup.whole, tally),
        *pooling.misfits(federation),
        *idle_workloads.of_clusters(federation),
    ]
    where: dict[str, list[str]] = {}
    for name, own in setup.clusters.items():
        supplied = replace(own, scenario=pooling.as_supplied(federation, name, own.scenario))
        for warning in _of_cluster(supplied, of_clusters[name]):
            where.setdefault(warning, []).append(name)
    return found + [f"In {', '.join(names)}: {warning}" for warning, names in where.items()]


def _of_cluster(setup: Setup, tally: Tally) -> list[str]:
    """Global jobs come and go, so only the totals can tell what became of them."""
    scenario, daily, guests = setup.scenario, tally.daily(), setup.guests
    own = scenario.model_copy(
        update={"jobs": {n: job for n, job in scenario.jobs.items() if n not in guests}}
    )
    roster = Roster(scenario.repair.shifts.values())
    return [
        *blocked_repairs.jams(tally),
        *idle_settings.of_fabric(scenario),
        *settling.dead_ends(scenario, roster),
        *settling.overload(scenario, roster, daily),
        *settling.short_warmup(scenario),
        *settling.levels_of_their_own(scenario, tally),
        *evidence.rare_faults(scenario, tally),
        *evidence.hidden_figures(own, tally),
        *evidence.replay(setup),
        *evidence.uncertain_keys(scenario),
        *workloads.growing_queue(scenario, daily),
        *(() if guests & scenario.queue.classes.keys() else workloads.never_started(scenario, tally)),
        *workloads.endless_harm(scenario),
        *workloads.supercritical(tally),
        *workloads.strained_services(scenario, tally),
        *workloads.failures_counted_twice(scenario),
        *idle_workloads.of_queue(scenario),
        *step_times.long_hops(scenario),
        *step_times.absurd_offsets(scenario, tally),
        *evidence.unmet_plans(scenario, tally),
        *idle_workloads.of_jobs(setup),
        *idle_workloads.of_offsets(scenario),
        *idle_settings.of_faults(scenario),
        *idle_settings.of_repair(scenario),
        *idle_settings.unused(scenario),
        *site.of_incidents(scenario, tally),
        *site.of_supply(scenario, tally),
        *site.of_storage(scenario),
        *site.of_costs(scenario),
    ]

"""The warnings of `risk`."""

from collections.abc import Iterator, Mapping

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.roster import Roster
from fleetsim.results.exceedance import Estimate
from fleetsim.results.tally import Tally
from fleetsim.scenario.repair import YEAR_H
from fleetsim.sim.cluster import Setup
from fleetsim.sim.replicate import AnySetup
from fleetsim.studies.caveats import blocked_repairs, evidence, settling, site, workloads
from fleetsim.studies.risk.severity import Numbers
from fleetsim.studies.risk.sifting import COUNT, clusters_of


def of_levels(levels: Mapping[int, Estimate], years: int) -> Iterator[str]:
    for once_in, level in levels.items():
        if level.high is None:
            what = "estimate" if level.value is None else "put an upper bound on"
            yield f"{years:,} years are too few to {what} the loss of one year in {once_in}. Raise --years."


def of_saving(
    names: list[str], levels: Mapping[int, Estimate], years: int, *, is_plain: bool
) -> Iterator[str]:
    worth = [level.plain_years for level in levels.values() if level.plain_years]
    if not names:
        yield "No incident has per_year, so years were taken as they came, which saved nothing."
    elif is_plain:
        yield "Incidents explain little of the loss, so years were taken as they came, which saved nothing."
    elif max(worth, default=0) <= years:
        yield "Sifting saved nothing that the levels' intervals show: as many plain years would do as well."


def of_incidents(names: list[str], harms: Floats, pilot: Numbers) -> Iterator[str]:
    struck, tried = (np.count_nonzero(years[:, :, COUNT], axis=0) for years in (harms, harms[pilot]))
    if rare := [f"{name} ({n})" for name, n in zip(names, struck, strict=True) if n < evidence.TOO_FEW]:
        yield (
            f"Incidents that did harm in too few of the {len(harms):,} sifted years to estimate their effect "
            f"on the mean: {', '.join(rare)}."
        )
    if untried := [name for name, n, met in zip(names, struck, tried, strict=True) if n and not met]:
        yield (
            f"The pilot had no room for these incidents, so the intervals may leave out their harm: "
            f"{', '.join(untried)}. Raise --years."
        )


def of_clusters(setup: AnySetup, tallies: Mapping[str, Tally]) -> Iterator[str]:
    if setup.scenario.run.events:
        yield "run.events does nothing here: risk writes no event log."
    for name, own in clusters_of(setup).items():
        for doubt in (*_not_a_usual_year(own), *_of_cluster(own, tallies[name])):
            yield doubt if own is setup else f"In {name}: {doubt}"


def of_speeds(setup: AnySetup) -> Iterator[str]:
    if isinstance(setup, Setup):
        return
    federation = setup.scenario
    entries = {**federation.jobs, **federation.queue.all_classes}
    speeds = {
        n: {federation.clusters[c].speed for c in federation.clusters_for(e)} for n, e in entries.items()
    }
    if names := [name for name in entries if len(speeds[name]) > 1]:
        yield (
            f"An hour on a slower cluster counts as no loss, so a failover costs more than this shows for: "
            f"{', '.join(names)}. Compare useful_steps in a run."
        )


def _not_a_usual_year(setup: Setup) -> Iterator[str]:
    scenario = setup.scenario
    timed = [(f"incidents.{name}", each.at_h) for name, each in scenario.incidents.items()]
    timed += [(f"campaigns.{name}", each.at_h) for name, each in scenario.campaigns.items()]
    scripted = [key for key, at_h in timed if at_h is not None and at_h < YEAR_H]
    scripted += [
        key
        for key, file in (("replay.file", scenario.replay.file), ("queue.file", scenario.queue.file))
        if file
    ]
    if scripted:
        yield f"These are scripted, so they recur in every year: {', '.join(scripted)}."
    if ending := [f"jobs.{name}" for name, job in scenario.jobs.items() if job.steps is not None]:
        yield f"These have steps, and lose nothing once they have finished: {', '.join(ending)}."


def _of_cluster(setup: Setup, tally: Tally) -> Iterator[str]:
    """Those of a run's warnings that bear on a year's loss."""
    scenario, daily = setup.scenario, tally.daily()
    roster = Roster(scenario.repair.shifts.values())
    if rare := evidence.seldom_seen(scenario, tally):
        yield (
            f"Faults seen too seldom to estimate their effect, which the intervals may leave out: "
            f"{', '.join(rare)}. Only incidents are sought out. Make them incidents, or raise --years."
        )
    yield from blocked_repairs.jams(tally)
    yield from settling.dead_ends(scenario, roster)
    yield from settling.overload(scenario, roster, daily)
    yield from settling.short_warmup(scenario)
    yield from evidence.replay(setup)
    yield from workloads.growing_queue(scenario, daily)
    yield from workloads.never_started(scenario, tally)
    yield from workloads.endless_harm(scenario)
    yield from site.of_supply(scenario, tally)
    yield from site.of_storage(scenario)
    yield from site.of_costs(scenario)

"""Refuse a scenario whose replicate would not fit in memory or would not end."""

import math
from collections.abc import Iterable, Mapping
from operator import attrgetter

from fleetsim.errors import InputError
from fleetsim.scenario.domains import incidents_per_h
from fleetsim.scenario.expected import all_events, arriving_jobs, copies, faults_by_name
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.hardware import MAX_HOSTS
from fleetsim.scenario.repair import YEAR_H
from fleetsim.scenario.repeats import hours_of, lingering
from fleetsim.scenario.schema import Scenario

MAX_EVENTS = 1_000_000_000
MAX_JOBS = 20_000_000  # All may wait at once.
MAX_COPIES = 2_000_000
MAX_LINGERING = 20_000_000
MAX_LINGERING_A_HOST = 1000
MAX_INCIDENTS = 100_000
MAX_REGIME_CHANGES = 100_000
MAX_AGING_UNITS = 100_000_000
MAX_CLUSTER_DAYS = 365_000
MAX_WORKERS = 4_194_304
MAX_NAMES = {
    10_000: ("jobs", "incidents"),
    1000: (
        "faults",
        "repair.remedies",
        "parts",
        "bom.nodes",
        "bom.frus",
        "bom.components",
        "services",
        "queue.classes",
        "uncertainty",
        "depots",
    ),
    100: ("diagnosis.checks", "diagnosis.screens", "repair.shifts", "fabric_faults", "regimes", "campaigns"),
}
"""The sections that may hold so many."""


def check_names(scenario: AnyScenario) -> None:
    """It comes first, since other checks compare each name with the rest."""
    for most, sections in MAX_NAMES.items():
        for key in sections:
            if hasattr(scenario, key.partition(".")[0]) and (count := len(attrgetter(key)(scenario))) > most:
                raise InputError(f"{key}: holds {count:,} names, past the limit of {most:,}.")


def check_size(scenario: Scenario) -> None:
    _check_sums({"": scenario})
    hosts, hours = scenario.fleet.hosts, hours_of(scenario)
    for name, mode in scenario.faults.items():
        if mode.life_days and (units := hosts * scenario.bom.in_a_host(mode.unit)) > MAX_AGING_UNITS:
            raise InputError(
                f"faults.{name}.life_days: the fleet has {units:,} such units, past the limit of "
                f"{MAX_AGING_UNITS:,}. Give the fault a rate instead."
            )
    _require(
        lingering(scenario, faults_by_name(scenario)),
        min(MAX_LINGERING, MAX_LINGERING_A_HOST * hosts),
        "faults at once that nothing ends",
        "Make them rarer, or let them clear or be found sooner.",
    )
    _require(  # A whole year's are drawn, however short the run.
        (
            (f"incidents.{name}.per_year", incidents_per_h(scenario, each) * max(hours, YEAR_H))
            for name, each in scenario.incidents.items()
        ),
        MAX_INCIDENTS,
        "random incidents, counting at least a year",
        "Make them rarer, or give a fault a rate instead.",
    )
    # Of two stays in a row, only one can be in the briefest regime.
    if briefest := sorted((regime.mean_days, name) for name, regime in scenario.regimes.items())[:2]:
        changes = hours / 24 * len(briefest) / sum(days for days, _ in briefest)
        key = f"regimes.{briefest[0][1]}.mean_days"
        _require([(key, changes)], MAX_REGIME_CHANGES, "changes of regime", "Raise it, or lower run.days.")


def check_total_size(federation: Federation, clusters: Mapping[str, Scenario]) -> None:
    """One process runs all `clusters`, which here lack the global jobs."""
    hosts = ((f"clusters.{name}.fleet.hosts", each.fleet.hosts) for name, each in clusters.items())
    _require(hosts, MAX_HOSTS, "hosts over all clusters", "Split the clusters among scenarios.")
    days = [("run.days", len(clusters) * federation.run.days)]
    _require(days, MAX_CLUSTER_DAYS, "days over all clusters", "Lower it, or have fewer clusters.")
    largest = max((each.fleet for each in clusters.values()), key=attrgetter("accelerators"))
    shared = Scenario.model_construct(
        run=federation.run, fleet=largest, jobs=federation.jobs, queue=federation.queue
    )
    _check_sums({f"clusters.{name}.": each for name, each in clusters.items()} | {"": shared})
    if every_h := federation.pooling.rebalance_h:
        looks = sum(job.count for job in federation.jobs.values()) * hours_of(shared) / every_h
        _require(
            [("pooling.rebalance_h", looks)], MAX_EVENTS, "looks at a job", "Raise it, or lower run.days."
        )


def _check_sums(by_prefix: Mapping[str, Scenario]) -> None:
    for counts_of, most, what, advice in (
        (copies, MAX_COPIES, "copies of jobs and replicas", "Ask for fewer, larger ones."),
        (arriving_jobs, MAX_JOBS, "arriving jobs", "Make them rarer, or lower run.days."),
        (all_events, MAX_EVENTS, "events", "Make them rarer, or lower fleet.hosts or run.days."),
    ):
        counts = ((prefix + key, n) for prefix, each in by_prefix.items() for key, n in counts_of(each))
        _require(counts, most, what, advice)


def _require(counts: Iterable[tuple[str, float]], most: int, what: str, advice: str) -> None:
    """That their sum is at most so many. Otherwise, name the key of the largest."""
    listed = [(key, math.inf if math.isnan(count) else count) for key, count in counts]
    if (total := sum(count for _, count in listed)) > most:
        key = max(listed, key=lambda each: each[1])[0]
        shown = f"{total:,.0f}" if total < 1e12 else f"{total:.2g}"
        raise InputError(
            f"{key}: a replicate could hold {shown} {what}, past the limit of {most:,}. {advice}"
        )

"""Bounds on what a replicate holds, each after the key that drives it. Factors count at their peak."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from fleetsim.scenario.changes import Incident, windows_of
from fleetsim.scenario.domains import hosts_per_domain, incidents_per_h
from fleetsim.scenario.draws import INSTANT_H, Lognormal, Weibull, mean_of
from fleetsim.scenario.effects import course_of
from fleetsim.scenario.fabric import fabric_faults_per_h
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.playbooks import chances_along, part_of, playbook_for
from fleetsim.scenario.repeats import Counts, hours_of, poisonings, repeats
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import stresses_on

MAX_HEAT_FACTOR = 100.0


def copies(scenario: Scenario) -> Counts:
    yield from ((f"jobs.{name}.count", job.count) for name, job in scenario.jobs.items())
    yield from ((f"services.{name}.replicas", each.replicas) for name, each in scenario.services.items())


def arriving_jobs(scenario: Scenario) -> Counts:
    for name, each in scenario.queue.classes.items():
        peak = scenario.queue.load_factor * math.prod(max(cycle) for _, cycle in each.calendar)
        yield f"queue.classes.{name}.jobs_per_day", each.jobs_per_day * peak * hours_of(scenario) / 24


def _jobs(scenario: Scenario) -> dict[str, float]:
    return {key.rpartition(".")[0]: count for key, count in (*copies(scenario), *arriving_jobs(scenario))}


def all_events(scenario: Scenario) -> Counts:
    """Each costs about as much as a fault."""
    fleet, days = scenario.fleet, hours_of(scenario) / 24
    yield from expected_events(scenario)
    yield from ((key, count) for key, _, count in poisonings(scenario, _jobs(scenario)))
    yield from repeats(scenario, faults_by_name(scenario))
    yield from ((key, min(count, fleet.accelerators) * days) for key, count in copies(scenario))
    yield from ((f"campaigns.{name}", fleet.hosts) for name in scenario.campaigns)
    for name, incident in scenario.incidents.items():
        key = f"incidents.{name}.per_year" if incident.per_year else f"incidents.{name}"
        yield key, _times(scenario, incident) * (_struck(scenario, incident) + _taken(scenario, incident))


def _times(scenario: Scenario, incident: Incident) -> float:
    return 1.0 if incident.per_year is None else incidents_per_h(scenario, incident) * hours_of(scenario)


def _struck(scenario: Scenario, incident: Incident) -> int:
    return len(incident.hosts) + len(incident.racks) * scenario.fleet.hosts_per_rack


def _taken(scenario: Scenario, incident: Incident) -> int:
    if incident.takes in (None, "storage"):
        return 0
    return (len(incident.domains) or 1) * hosts_per_domain(scenario, incident.takes)


def faults_by_name(scenario: Scenario) -> dict[str, float]:
    """Of each kind, those that others worsen to included."""
    first = defaultdict[str, float](float)
    for _, name, count in (*_strikes(scenario), *poisonings(scenario, _jobs(scenario))):
        first[name] += count
    for incident in scenario.incidents.values():
        if incident.fault:
            first[incident.fault] += _times(scenario, incident) * _struck(scenario, incident)
    counts = dict.fromkeys(scenario.faults, 0.0)
    for name in scenario.faults:
        for stage in course_of(scenario, name):
            counts[stage] += first[name]
    return counts


def expected_events(scenario: Scenario) -> Counts:
    """Bounds on the faults, false alarms and screens, each after the key that drives it."""
    hosts, hours = scenario.fleet.hosts, hours_of(scenario)
    yield from ((key, count) for key, _, count in _strikes(scenario))
    for name in scenario.fabric_faults:
        yield f"fabric_faults.{name}.rate_per_1000_unit_days", fabric_faults_per_h(scenario, name) * hours
    for name, check in scenario.diagnosis.checks.items():
        if check.false_alarm:
            runs = hosts * _weighted_h(scenario, "false_alarm_factor", name, hours) / check.every_h
            yield f"diagnosis.checks.{name}.false_alarm", runs * check.false_alarm
    for name, screen in scenario.diagnosis.screens.items():
        if screen.every_h:
            yield f"diagnosis.screens.{name}.every_h", hosts * hours / screen.every_h


def _strikes(scenario: Scenario) -> Iterator[tuple[str, str, float]]:
    """A key, its fault, and how many."""
    hosts, hours = scenario.fleet.hosts, hours_of(scenario)
    for name, mode in scenario.faults.items():
        if mode.rate_per_host_h:
            factors = [
                *(max(cycle) for _, cycle in mode.calendar),
                max(1.0, mode.idle_factor) * max(1.0, mode.lemon_factor),
                max(stresses_on(scenario, name)),
                MAX_HEAT_FACTOR if mode.doubling_c else 1.0,
                *(max(1.0, factor_for(c.rate_factor, name)) for c in scenario.campaigns.values()),
                max((factor_for(r.rate_factor, name) for r in scenario.regimes.values()), default=1.0),
                _weighted_h(scenario, "rate_factor", name, hours),
            ]
            count = mode.rate_per_host_h * hosts * math.prod(factors)
            yield f"faults.{name}.rate_per_1000_host_days", name, count
        if mode.life_days:
            units = hosts * scenario.bom.in_a_host(mode.unit)
            yield f"faults.{name}.life_days", name, units * _failures_of_a_unit(scenario, name, hours)


def _weighted_h(scenario: Scenario, field: str, name: str, hours: float) -> float:
    """The run's hours, each counted as often as the incidents then in force multiply something."""
    end_h, rises = scenario.run.days * 24, defaultdict[float, float](float)
    for window in windows_of(scenario.incidents.values(), field, name):
        if window.factor > 1 and window.start_h < end_h:
            rises[window.start_h] += math.log(window.factor)
            rises[min(window.end_h, end_h)] -= math.log(window.factor)
    scripted_h, level = hours, 0.0
    for edge_h, next_h in pairwise(sorted(rises)):
        level += rises[edge_h]
        scripted_h += (next_h - edge_h) * math.expm1(min(level, 700.0))
    in_force = (
        (incidents_per_h(scenario, each) * mean_of(each.for_h), factor_for(getattr(each, field), name))
        for each in scenario.incidents.values()
        if each.per_year
    )
    return scripted_h * math.prod(1 + min(1.0, share) * max(0.0, factor - 1) for share, factor in in_force)


def _failures_of_a_unit(scenario: Scenario, fault: str, hours: float) -> float:
    """A worn unit that is mended, not replaced, fails ever faster. Only the time to mend it bounds that."""
    mode = scenario.faults[fault]
    assert mode.life_days is not None
    lives = hours / 24 / mean_of(mode.life_days)
    mends_h = [time_h for stage in course_of(scenario, fault) for time_h in _mends_h(scenario, fault, stage)]
    if not mends_h:
        return lives
    ages = lives + scenario.fleet.age_days / mean_of(mode.life_days)
    unchecked = lives
    if isinstance(life := mode.life_days, Weibull):
        unchecked = math.exp(min(700.0, life.shape * math.log(ages)))
    elif isinstance(life, Lognormal):
        unchecked = (max(0.0, math.log(ages)) / life.sigma) ** 2 / 2
    return max(lives, min(unchecked, hours / max(min(mends_h), INSTANT_H / 1000)))


def _mends_h(scenario: Scenario, fault: str, stage: str) -> list[float]:
    """The mean times of the ways to end a stage of the fault, if its unit may never be renewed by them."""
    remedies, clears_h = scenario.repair.remedies, scenario.faults[stage].clears_h
    frus = scenario.bom.frus.keys() & scenario.bom.lineage(scenario.faults[fault].unit)
    clears = [] if clears_h is None else [mean_of(clears_h)]
    times_h = []
    for step, chance in zip(playbook_for(scenario, stage), chances_along(scenario, stage), strict=True):
        if chance:
            if remedies[step].fru in frus if frus else part_of(scenario, step):
                return clears
            times_h.append(mean_of(remedies[step].time_h))
        if chance == 1:
            break
    return clears + times_h

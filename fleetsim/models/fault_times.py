"""How long a fault takes to be found and to end, roughly, from a scenario's keys alone."""

import math
from collections.abc import Iterator

from fleetsim.models.fabric_repairs import fabric_repair_h
from fleetsim.models.roster import Roster
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import random_faults
from fleetsim.scenario.fabric import fabric_faults_per_h
from fleetsim.scenario.playbooks import chances_along, part_of, playbook_for
from fleetsim.scenario.schema import Scenario


def lasting_h(scenario: Scenario) -> dict[str, float]:
    """How long each random fault or incident can take to end."""
    roster = Roster(scenario.repair.shifts.values())
    lasts_h = {name: _lasts_h(scenario, roster, name) for name in random_faults(scenario)}
    for name, fault in scenario.fabric_faults.items():
        if fabric_faults_per_h(scenario, name):
            lasts_h[name] = max(fabric_repair_h(scenario, name), _lead_h(scenario, fault.remedy))
    return lasts_h | {name: mean_of(each.for_h) for name, each in scenario.incidents.items() if each.per_year}


def expected_tries(scenario: Scenario, fault: str) -> Iterator[tuple[str, float]]:
    """How often each remedy is tried on one fault. An endless last one counts once."""
    playbook, unfixed = playbook_for(scenario, fault), 1.0
    for rung, (remedy, chance) in enumerate(zip(playbook, chances_along(scenario, fault), strict=True), 1):
        if remedy in scenario.repair.remedies:
            yield remedy, unfixed / chance if chance and rung == len(playbook) else unfixed
        unfixed *= 1 - chance


def _lasts_h(scenario: Scenario, roster: Roster, fault: str) -> float:
    """The mean time to end a fault that needs every remedy and finds every shelf bare, with no queue."""
    mode = scenario.faults[fault]
    repair_h = 0.0
    for name, tries in expected_tries(scenario, fault):
        remedy = scenario.repair.remedies[name]
        work_h = math.ceil(tries) * mean_of(remedy.time_h)
        if remedy.technician and roster.hours_a_week:
            work_h = roster.mean_elapsed_h(work_h)
        repair_h += work_h + _lead_h(scenario, name) if tries else 0.0
    found_h = found_after_h(scenario, fault) if playbook_for(scenario, fault) else None
    if (
        mode.worsens_to
        and mode.worsens_h is not None
        and (found_h is None or mean_of(mode.worsens_h) < found_h)
    ):
        return mean_of(mode.worsens_h) + _lasts_h(scenario, roster, mode.worsens_to)
    if found_h is None:
        return mean_of(mode.clears_h or 0.0)
    return found_h + repair_h + (mean_of(mode.relapse_h or 0.0) if any(mode.relapses.values()) else 0.0)


def _lead_h(scenario: Scenario, remedy: str) -> float:
    part = scenario.parts.get(part_of(scenario, remedy) or "")
    return mean_of(part.lead_time_h) if part and part.stock is not None else 0.0


def found_after_h(scenario: Scenario, fault: str) -> float | None:
    """The mean time until the quickest way to find it does. None if there is no way."""
    detect_h = scenario.faults[fault].detect_h
    times_h = [] if detect_h is None else [mean_of(detect_h)]
    for test in scenario.diagnosis.tests.values():
        if test.every_h and (chance := test.sensitivity.get(fault)):
            times_h.append(test.every_h * (1 / chance - 0.5))
    return min(times_h, default=None)

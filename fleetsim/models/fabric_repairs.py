"""How long a link of a torus stays down, as operators would expect from their records."""

from fleetsim.models.roster import Roster
from fleetsim.scenario.draws import INSTANT_H, mean_of
from fleetsim.scenario.fabric import cut_by
from fleetsim.scenario.playbooks import part_of
from fleetsim.scenario.schema import Scenario


def fabric_repair_h(scenario: Scenario, fault: str) -> float:
    """The mean with no queue. A part is taken to be on the shelf, unless none is ever kept there."""
    repair, name = scenario.repair, scenario.fabric_faults[fault].remedy
    time_h = mean_of(repair.remedies[name].time_h)
    if repair.remedies[name].technician:
        time_h += mean_of(repair.travel_h)
        if (roster := Roster(repair.shifts.values())).hours_a_week:
            time_h = roster.mean_elapsed_h(time_h)
    part = scenario.parts.get(part_of(scenario, name) or "")
    return time_h + (mean_of(part.lead_time_h) if part and part.stock == 0 else 0.0)


def fabric_clears_per_h(scenario: Scenario) -> dict[str, float]:
    """By symptom, for the lost links that come back while a job keeps their host."""
    cables = [name for name, fault in scenario.fabric_faults.items() if fault.unit == "cable"]
    lasts_h = {name: fabric_repair_h(scenario, name) for name in cables}
    for name, remedy in scenario.repair.remedies.items():
        if remedy.cuts_links:
            lasts_h[cut_by(name)] = mean_of(remedy.time_h)
    return {symptom: 1 / max(time_h, INSTANT_H) for symptom, time_h in lasts_h.items()}

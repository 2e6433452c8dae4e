"""Which remedies operators try on a fault, and which of them work."""

from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.schema import Scenario


def symptom_of(scenario: Scenario, fault: str) -> str:
    return scenario.faults[fault].symptom or fault


def faults_by_symptom(scenario: Scenario) -> dict[str, list[str]]:
    faults: dict[str, list[str]] = {}
    for fault in scenario.faults:
        faults.setdefault(symptom_of(scenario, fault), []).append(fault)
    return faults


def part_of(scenario: Scenario, remedy: str) -> str | None:
    spec = scenario.repair.remedies[remedy]
    return scenario.bom.frus[spec.fru].part if spec.fru else spec.part


def fix_chances(scenario: Scenario, fault: str) -> dict[str, float]:
    """`fixed_by`, and a sure fix by any swap of the FRU that holds the fault and that it does not name."""
    mode = scenario.faults[fault]
    lineage = scenario.bom.lineage(mode.unit)
    swaps = [name for name, remedy in scenario.repair.remedies.items() if remedy.fru in lineage]
    return {**dict.fromkeys(swaps, 1.0), **mode.fixed_by}


def symptom_playbook(scenario: Scenario, symptom: str) -> tuple[str, ...]:
    """The remedies and screens that operators go through, in order."""
    if symptom in scenario.repair.playbooks:
        return scenario.repair.playbooks[symptom]
    alike = [fix_chances(scenario, fault) for fault in faults_by_symptom(scenario)[symptom]]
    remedies = scenario.repair.remedies
    useful = [name for name in remedies if any(chances.get(name) for chances in alike)]
    return tuple(sorted(useful, key=lambda name: mean_of(remedies[name].time_h)))


def playbook_for(scenario: Scenario, fault: str) -> tuple[str, ...]:
    """That of its symptom. Empty if operators leave the fault alone."""
    symptom = symptom_of(scenario, fault)
    if symptom in scenario.repair.playbooks or any(fix_chances(scenario, fault).values()):
        return symptom_playbook(scenario, symptom)
    return ()


def chances_along(scenario: Scenario, fault: str) -> list[float]:
    """The chance that each step of its playbook fixes this fault."""
    chances = fix_chances(scenario, fault)
    return [chances.get(step, 0.0) for step in playbook_for(scenario, fault)]

"""Names and numbers that one section uses and another must define."""

from collections.abc import Collection, Iterable, Mapping

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.playbooks import faults_by_symptom
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries


def check_references(scenario: Scenario) -> None:
    bom, repair, diagnosis = scenario.bom, scenario.repair, scenario.diagnosis
    require_distinct({"bom.nodes": bom.nodes, "bom.frus": bom.frus, "bom.components": bom.components})
    require_distinct(
        {
            "repair.remedies": repair.remedies,
            "diagnosis.screens": diagnosis.screens,
            "diagnosis.checks": diagnosis.checks,
        }
    )
    faults, remedies = (scenario.faults, "faults"), (repair.remedies, "repair.remedies")
    parts, frus = (scenario.parts, "parts"), (bom.frus, "bom.frus")
    symptoms = (faults_by_symptom(scenario), "the symptoms of faults")
    tests = (diagnosis.tests, "diagnosis.checks or diagnosis.screens")
    # For each named section, the keys of its entries that hold a name or are keyed by names.
    uses: list[tuple[str, Mapping[str, object], dict[str, tuple[Collection[str], str]]]] = [
        ("bom.frus", bom.frus, {"node": (bom.nodes, "bom.nodes"), "part": parts}),
        ("bom.components", bom.components, {"fru": frus}),
        (
            "faults",
            scenario.faults,
            {"fixed_by": remedies, "relapses": remedies, "worsens_to": faults, "unit": (bom.units, "bom")},
        ),
        ("repair.remedies", repair.remedies, {"part": parts, "fru": frus}),
        ("diagnosis.checks", diagnosis.checks, {"sensitivity": faults}),
        ("diagnosis.screens", diagnosis.screens, {"sensitivity": faults}),
        ("regimes", scenario.regimes, {"rate_factor": faults, "next": (scenario.regimes, "regimes")}),
        ("fabric_faults", scenario.fabric_faults, {"remedy": remedies}),
        ("campaigns", scenario.campaigns, {"rate_factor": faults, "remedy": remedies}),
        (
            "incidents",
            scenario.incidents,
            {
                "fault": faults,
                "rate_factor": faults,
                "false_alarm_factor": tests,
                "repair_time_factor": remedies,
                "lead_time_factor": parts,
            },
        ),
    ]
    for section, entries, targets in uses:
        for name, entry in entries.items():
            for field, target in targets.items():
                require(f"{section}.{name}.{field}", getattr(entry, field), *target)
    require("repair.playbooks", repair.playbooks, *symptoms)
    require("repair.priorities", repair.priorities, [*symptoms[0], *scenario.fabric_faults], symptoms[1])
    for symptom, playbook in repair.playbooks.items():
        for step in playbook:
            require(f"repair.playbooks.{symptom}", step, [*repair.remedies, *diagnosis.screens], remedies[1])
    for entry in all_entries(scenario):
        require(f"{entry.key}.stress", entry.job.stress, *faults)
        require(f"{entry.key}.poison.fault", entry.job.poison and entry.job.poison.fault, *faults)
    require("power.recovery.fault", scenario.power.recovery.fault, *faults)
    require("run.headline_job", scenario.run.headline_job, scenario.jobs, "jobs")
    require("run.headline_service", scenario.run.headline_service, scenario.services, "services")
    for name, incident in scenario.incidents.items():
        require_numbers(f"incidents.{name}.hosts", incident.hosts, scenario.fleet.hosts, "host")
        require_numbers(f"incidents.{name}.racks", incident.racks, scenario.fleet.racks, "rack")


def require(key: str, value: object, known: Collection[str], section: str) -> None:
    if isinstance(value, dict):
        for name in value:
            require(f"{key}.{name}", name, known, section)
    elif isinstance(value, str) and value not in known:
        raise InputError(f"{key}: there is no '{value}' in {section}. {suggest(value, known)}")


def require_numbers(key: str, numbers: Iterable[int], count: int, noun: str) -> None:
    if (highest := max(numbers, default=0)) >= count:
        raise InputError(
            f"{key}: there is no {noun} {highest}. {noun.title()}s are numbered from 0 to {count - 1}."
        )


def require_distinct(sections: dict[str, Collection[str]]) -> None:
    owners: dict[str, str] = {}
    for section, names in sections.items():
        for name in names:
            if owners.setdefault(name, section) != section:
                raise InputError(f"{section}.{name}: {owners[name]} has this name too. Rename one of them.")

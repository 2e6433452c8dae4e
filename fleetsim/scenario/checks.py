"""Checks that span sections: names that must exist, and faults that must be able to end."""

from collections.abc import Collection

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.geometry import footprint_of, pod_of
from fleetsim.scenario.schema import Scenario, always_crashes, chances_along, playbook_for, symptom_of

MAX_FAULTS_A_REPLICATE = 1e9

# A remedy quicker than this, with a chance below this, would be retried while the clock stood still.
_INSTANT_H = 1 / 3600
_HOPELESS = 0.01


def check(scenario: Scenario) -> None:
    _check_names(scenario)
    _check_incidents(scenario)
    for fault in scenario.faults:
        _check_fault_can_end(scenario, fault)
    _check_fault_count(scenario)
    if scenario.network.kind == "torus":
        pod_of(scenario)
    for job in scenario.jobs:
        footprint_of(scenario, job)


def _require(key: str, name: str | None, known: Collection[str], section: str) -> None:
    if name is not None and name not in known:
        raise InputError(f"{key}: there is no '{name}' in {section}. {suggest(name, known)}")


def _check_names(scenario: Scenario) -> None:
    remedies = scenario.repair.remedies
    for name, mode in scenario.faults.items():
        for remedy in mode.fixed_by:
            _require(f"faults.{name}.fixed_by.{remedy}", remedy, remedies, "repair.remedies")
    for name, spec in remedies.items():
        _require(f"repair.remedies.{name}.part", spec.part, scenario.parts, "parts")
    symptoms = dict.fromkeys(symptom_of(scenario, fault) for fault in scenario.faults)
    for symptom, playbook in scenario.repair.playbooks.items():
        _require(f"repair.playbooks.{symptom}", symptom, symptoms, "the symptoms of faults")
        for remedy in playbook:
            _require(f"repair.playbooks.{symptom}", remedy, remedies, "repair.remedies")
    _require("run.headline_job", scenario.run.headline_job, scenario.jobs, "jobs")


def _check_incidents(scenario: Scenario) -> None:
    for name, incident in scenario.incidents.items():
        _require(f"incidents.{name}.fault", incident.fault, scenario.faults, "faults")
        if max(incident.hosts) >= scenario.fleet.hosts:
            raise InputError(
                f"incidents.{name}.hosts: there is no host {max(incident.hosts)}. "
                f"Hosts are numbered from 0 to {scenario.fleet.hosts - 1}."
            )


def _check_fault_can_end(scenario: Scenario, fault: str) -> None:
    mode, chances = scenario.faults[fault], chances_along(scenario, fault)
    if always_crashes(scenario, fault) and mode.clears_h is None and not any(chances):
        if any(mode.fixed_by.values()):
            raise InputError(
                f"repair.playbooks.{symptom_of(scenario, fault)}: none of its remedies fixes the crash "
                f"'{fault}'. Add one from faults.{fault}.fixed_by."
            )
        raise InputError(
            f"faults.{fault}.fixed_by: nothing fixes this crash. "
            f"Name a remedy with a chance above 0, or set faults.{fault}.clears_h."
        )
    if chances and 1 not in chances and chances[-1] < _HOPELESS:
        last = playbook_for(scenario, fault)[-1]
        if mean_of(scenario.repair.remedies[last].time_h) < _INSTANT_H:
            raise InputError(
                f"repair.remedies.{last}.time_h: this remedy ends the playbook for '{fault}', takes no "
                f"time and has a chance of {chances[-1]:g}, so it would repeat without end. "
                f"Give it a time, or raise faults.{fault}.fixed_by.{last}."
            )


def _check_fault_count(scenario: Scenario) -> None:
    host_h = scenario.fleet.hosts * (scenario.run.days + scenario.run.warmup_days) * 24
    expected = {name: mode.rate_per_host_h * host_h for name, mode in scenario.faults.items()}
    if sum(expected.values()) > MAX_FAULTS_A_REPLICATE:
        raise InputError(
            f"faults.{max(expected, key=expected.__getitem__)}.rate_per_1000_host_days: a replicate would "
            f"hold {sum(expected.values()):.2g} faults, past the limit of {MAX_FAULTS_A_REPLICATE:.0e}. "
            f"Lower the rate, fleet.hosts or run.days."
        )

"""Checks that span keys: what must come together, and faults that must be able to end."""

from fleetsim.errors import InputError
from fleetsim.scenario.bom import MAX_UNITS_A_HOST
from fleetsim.scenario.draws import INSTANT_H, mean_of
from fleetsim.scenario.effects import always_crashes, course_of
from fleetsim.scenario.fabric import check_fabric
from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.limits import check_names, check_size
from fleetsim.scenario.playbooks import chances_along, fix_chances, part_of, playbook_for, symptom_of
from fleetsim.scenario.references import check_references
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site_checks import check_site
from fleetsim.scenario.uncertainty import check_uncertainty
from fleetsim.scenario.workload_checks import check_workloads

# What takes no time and ends with a chance below this would repeat while the clock stood still.
_HOPELESS = 0.01


def check(scenario: Scenario) -> None:
    check_names(scenario)
    check_references(scenario)
    _check_bom(scenario)
    _check_repair(scenario)
    check_site(scenario)
    _check_regimes(scenario)
    for fault in scenario.faults:
        _check_fault(scenario, fault)
        _check_fault_can_end(scenario, fault)
    check_size(scenario)
    check_uncertainty(scenario)
    if scenario.network.kind == "torus":
        pod_of(scenario)
    check_fabric(scenario)
    check_workloads(scenario)


def _check_bom(scenario: Scenario) -> None:
    bom, fleet = scenario.bom, scenario.fleet
    has = {"accelerators": fleet.accelerators_per_host, "nics": fleet.nics_per_host}
    for section in ("nodes", "frus", "components"):
        for name, unit in getattr(bom, section).items():
            key, units = f"bom.{section}.{name}", bom.in_a_host(name)
            if units > MAX_UNITS_A_HOST:
                raise InputError(f"{key}.count: makes {units:,} in a host, past {MAX_UNITS_A_HOST:,}.")
            for what, most in has.items():
                if unit.loses and (each := getattr(unit.loses, what)) * units > most:
                    raise InputError(
                        f"{key}.loses.{what}: {units} such units of {each} each are more than "
                        f"fleet.{what}_per_host ({most})."
                    )


def _check_repair(scenario: Scenario) -> None:
    repair, diagnosis = scenario.repair, scenario.diagnosis
    for name, remedy in repair.remedies.items():
        if remedy.fru and remedy.part:
            raise InputError(f"repair.remedies.{name}.part: a swap uses its FRU's part. Keep part or fru.")
        if remedy.in_service and (remedy.technician or part_of(scenario, name)):
            raise InputError(
                f"repair.remedies.{name}.in_service: only a remedy with no technician and no part "
                f"can run while its host serves."
            )
    for symptom, playbook in repair.playbooks.items():
        if playbook and playbook[-1] in diagnosis.screens:
            raise InputError(f"repair.playbooks.{symptom}: should end with a remedy, not with a screen.")
    for name, campaign in scenario.campaigns.items():
        if part_of(scenario, campaign.remedy) or repair.remedies[campaign.remedy].in_service:
            raise InputError(
                f"campaigns.{name}.remedy: should be one that takes the host out and uses no part."
            )
    for name, part in scenario.parts.items():
        if part.stock is not None and part.reorder_point is not None and part.reorder_point > part.stock:
            raise InputError(
                f"parts.{name}.reorder_point: should be at most parts.{name}.stock ({part.stock})."
            )
    if diagnosis.drain_above is not None and diagnosis.test_above > diagnosis.drain_above:
        raise InputError(
            f"diagnosis.test_above: should be at most diagnosis.drain_above ({diagnosis.drain_above:g})."
        )


def _check_regimes(scenario: Scenario) -> None:
    """Each must lead to all, or the chain has no one long-run mix to start from."""
    onward = {
        name: {to for to in scenario.regimes if to != name and (not regime.next or regime.next.get(to))}
        for name, regime in scenario.regimes.items()
    }
    for name, regime in scenario.regimes.items():
        if name in regime.next:
            raise InputError(f"regimes.{name}.next.{name}: a regime cannot follow itself. Raise mean_days.")
        reached, frontier = {name}, {name}
        while frontier := {to for here in frontier for to in onward[here]} - reached:
            reached |= frontier
        if missed := [other for other in onward if other not in reached]:
            raise InputError(f"regimes.{name}.next: nothing leads from here to '{missed[0]}'.")


def _check_fault(scenario: Scenario, fault: str) -> None:
    mode, key = scenario.faults[fault], f"faults.{fault}"
    if mode.worsens_to and mode.worsens_h is None:
        raise InputError(f"{key}.worsens_h: is required with worsens_to.")
    if mode.worsens_h is not None and not mode.worsens_to:
        raise InputError(f"{key}.worsens_to: is required with worsens_h.")
    if scenario.faults[course_of(scenario, fault)[-1]].worsens_to:
        raise InputError(f"{key}.worsens_to: these faults worsen into one another in a circle.")
    if any(mode.relapses.values()) and mean_of(mode.relapse_h or 0.0) < INSTANT_H:
        raise InputError(f"{key}.relapse_h: is required with relapses, and should be a second or more.")
    if mode.scope == "rack" and mode.batch_chance:
        raise InputError(f"{key}.batch_chance: a fault takes a rack or a batch, not both.")
    if mode.batch_chance and mode.batch_hosts > scenario.fleet.hosts:
        raise InputError(f"{key}.batch_hosts: should be at most fleet.hosts ({scenario.fleet.hosts}).")
    if mode.wrong_host > 1 - _HOPELESS and mode.detect_h is not None and mean_of(mode.detect_h) < INSTANT_H:
        raise InputError(
            f"{key}.detect_h: takes no time, and wrong_host is {mode.wrong_host:g}, so hosts would be "
            f"blamed without end. Give it a time."
        )


def _check_fault_can_end(scenario: Scenario, fault: str) -> None:
    mode, chances = scenario.faults[fault], chances_along(scenario, fault)
    ends_service = always_crashes(scenario, fault) or (mode.effect == "corrupt" and mode.detect_h is not None)
    if ends_service and mode.clears_h is None and not any(chances):
        what = "corruption" if mode.effect == "corrupt" else "crash"
        if any(fix_chances(scenario, fault).values()):
            raise InputError(
                f"repair.playbooks.{symptom_of(scenario, fault)}: none of its remedies fixes the {what} "
                f"'{fault}'. Add one from faults.{fault}.fixed_by."
            )
        raise InputError(
            f"faults.{fault}.fixed_by: nothing fixes this {what}. "
            f"Name a remedy with a chance above 0, or set faults.{fault}.clears_h."
        )
    if chances and 1 not in chances and chances[-1] < _HOPELESS:
        last = playbook_for(scenario, fault)[-1]
        if mean_of(scenario.repair.remedies[last].time_h) < INSTANT_H:
            raise InputError(
                f"repair.remedies.{last}.time_h: this remedy ends the playbook for '{fault}', takes no "
                f"time and has a chance of {chances[-1]:g}, so it would repeat without end. "
                f"Give it a time, or raise faults.{fault}.fixed_by.{last}."
            )

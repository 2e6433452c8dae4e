"""What can fail in a torus's fabric, and the checks on the keys that only a torus can honor."""

from collections.abc import Iterator

from fleetsim.errors import InputError
from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.hardware import Network
from fleetsim.scenario.neighbors import AXES, neighbors_of
from fleetsim.scenario.playbooks import faults_by_symptom
from fleetsim.scenario.schema import Scenario

_OF_A_TRAY = ("cuts_links", "neighbors")


def units_of(scenario: Scenario, fault: str) -> int:
    """How many cables or switches this fabric fault can strike. A chip has one cable on each axis."""
    if scenario.fabric_faults[fault].unit == "cable":
        return AXES * scenario.fleet.accelerators
    return scenario.network.optical_switches if scenario.network.wiring == "ocs" else 0


def fabric_faults_per_h(scenario: Scenario, fault: str) -> float:
    return scenario.fabric_faults[fault].rate_per_1000_unit_days * units_of(scenario, fault) / 24_000


def cut_by(remedy: str) -> str:
    """The symptom of a link that is down for this remedy on a neighbor."""
    return f"{remedy} next door"


def check_fabric(scenario: Scenario) -> None:
    remedies, cap = scenario.repair.remedies, scenario.repair.max_hosts_out
    if scenario.network.kind != "torus" and (key := next(_keys_of_a_torus(scenario), None)):
        raise InputError(f"{key}: only a torus has this. Set network.kind to torus, or leave the key out.")
    for name, fault in scenario.fabric_faults.items():
        if name in scenario.faults or name in faults_by_symptom(scenario):
            raise InputError(f"fabric_faults.{name}: a fault or a symptom has this name too. Rename one.")
        for field in _OF_A_TRAY:
            if getattr(remedies[fault.remedy], field):
                raise InputError(
                    f"fabric_faults.{name}.remedy: '{fault.remedy}' has {field}, which is for work on a "
                    f"host. Give the {fault.unit} a remedy without it."
                )
    for name, remedy in remedies.items():
        for field in _OF_A_TRAY if remedy.in_service else ():
            if getattr(remedy, field):
                raise InputError(
                    f"repair.remedies.{name}.{field}: is for a remedy that takes its host out, "
                    f"and this one is in_service."
                )
        if remedy.neighbors == "drained" and cap is not None:
            neighbors = len(neighbors_of(pod_of(scenario), 0))
            if cap <= neighbors:
                raise InputError(
                    f"repair.max_hosts_out: should be at least {neighbors + 1}, since '{name}' takes out "
                    f"a host and drains its neighbors, of which it has {neighbors}."
                )


def _keys_of_a_torus(scenario: Scenario) -> Iterator[str]:
    yield from (f"fabric_faults.{name}" for name in scenario.fabric_faults)
    if scenario.network.optical_switches != Network().optical_switches:
        yield "network.optical_switches"
    for name, remedy in scenario.repair.remedies.items():
        yield from (f"repair.remedies.{name}.{field}" for field in _OF_A_TRAY if getattr(remedy, field))

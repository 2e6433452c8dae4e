"""Checks of incidents, and of power, cooling and the grid."""

from fleetsim.errors import InputError
from fleetsim.scenario.changes import Incident
from fleetsim.scenario.domains import DOMAINS, count_domains
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.references import require_numbers
from fleetsim.scenario.schema import Scenario


def check_site(scenario: Scenario) -> None:
    power = scenario.power
    caps = {
        "power.cap_kw": power.cap_kw,
        "power.domain_cap_kw": power.domain_cap_kw,
        "cooling.domain_cap_kw": scenario.cooling.domain_cap_kw,
    }
    for key, cap_kw in caps.items():
        if cap_kw and not (power.busy_w or power.host_w):
            raise InputError(f"{key}: needs the hosts' draw. Set power.busy_w and power.host_w.")
    if power.recovery.fail_chance and not power.recovery.fault:
        raise InputError("power.recovery.fault: is required with fail_chance, to say what such a host has.")
    for name, incident in scenario.incidents.items():
        check_incident(f"incidents.{name}", incident)
        if incident.takes and incident.domains:
            count = count_domains(scenario, incident.takes)
            require_numbers(f"incidents.{name}.domains", incident.domains, count, "domain")


def check_incident(key: str, incident: Incident) -> None:
    lasting = incident.factors_set + [
        field for field in ("takes", "ambient_rise_c") if getattr(incident, field)
    ]
    if incident.at_h is None and incident.per_year is None:
        raise InputError(f"{key}.at_h: is required, unless per_year makes the incident come at random.")
    if incident.at_h is not None and incident.per_year is not None:
        raise InputError(f"{key}.per_year: an incident has at_h or per_year. Set the other to null.")
    if incident.fault and not (incident.hosts or incident.racks):
        raise InputError(f"{key}.hosts: is required with a fault, unless racks are given.")
    if lasting and not mean_of(incident.for_h):
        raise InputError(f"{key}.for_h: is required, to say how long {lasting[0]} holds.")
    if incident.takes and not incident.fault and (incident.hosts or incident.racks):
        where = "hosts" if incident.hosts else "racks"
        raise InputError(f"{key}.{where}: is where a fault strikes. To say what it takes, use domains.")
    if not incident.fault and (incident.hosts or incident.racks or not mean_of(incident.for_h)):
        raise InputError(f"{key}.fault: is required, unless the incident only has effects that last for_h.")
    if incident.domains and incident.takes not in DOMAINS:
        raise InputError(f"{key}.domains: needs takes to be one of {', '.join(DOMAINS)}.")
    if incident.leaves and incident.takes in (None, "switch"):
        raise InputError(f"{key}.leaves: needs takes to name power, cooling, the grid or storage.")

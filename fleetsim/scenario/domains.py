"""The runs of consecutive racks that share a power feed, a cooling loop or a switch."""

from fleetsim.scenario.changes import Incident, Target
from fleetsim.scenario.schema import Scenario

DOMAINS = ("power_domain", "cooling_domain", "switch")


def hosts_per_domain(scenario: Scenario, target: Target) -> int:
    """The last domain may be short. What has no domains is one."""
    racks = {
        "power_domain": scenario.power.racks_per_domain,
        "cooling_domain": scenario.cooling.racks_per_domain,
        "switch": scenario.network.racks_per_switch,
    }.get(target)
    return min(scenario.fleet.hosts, (racks or scenario.fleet.racks) * scenario.fleet.hosts_per_rack)


def count_domains(scenario: Scenario, target: Target) -> int:
    return -(-scenario.fleet.hosts // hosts_per_domain(scenario, target))


def sites_of(scenario: Scenario, incident: Incident) -> int:
    """How many places the incident strikes one at a time."""
    return count_domains(scenario, incident.takes) if incident.takes and not incident.domains else 1


def incidents_per_h(scenario: Scenario, incident: Incident) -> float:
    return incident.per_h * sites_of(scenario, incident)

"""Doubts about incidents, power, cooling, storage and costs."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.changes import INCIDENT_FACTORS
from fleetsim.scenario.domains import DOMAINS, count_domains
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site import Ambient
from fleetsim.scenario.workloads import all_entries
from fleetsim.studies.caveats.evidence import TOO_FEW


def of_incidents(scenario: Scenario, tally: Tally) -> Iterator[str]:
    rare = []
    for name, incident in scenario.incidents.items():
        key, takes = f"incidents.{name}", incident.takes
        if incident.at_h is not None and incident.at_h >= scenario.run.days * 24:
            yield f"{key}.at_h lies after the end of the run."
        lasts = takes or incident.ambient_rise_c or any(getattr(incident, f) != 1 for f in INCIDENT_FACTORS)
        if mean_of(incident.for_h) and not lasts:
            yield f"{key}.for_h changes nothing, since all its factors are 1."
        if takes in DOMAINS and count_domains(scenario, takes) == 1 < scenario.fleet.racks:
            yield f"{key} takes the whole cluster, since that is one {takes.replace('_', ' ')}."
        if incident.per_year and (seen := sum(tally.values("incidents", name))) < TOO_FEW:
            rare.append(f"{name} ({seen:.0f})")
    if rare:
        yield (
            f"Incidents seen too seldom, over all replicates, to estimate their effect: {', '.join(rare)}. "
            f"The intervals leave out what did not happen. `fleetsim risk` seeks out the bad years."
        )


def of_supply(scenario: Scenario, tally: Tally) -> Iterator[str]:
    ambient, curve = scenario.ambient, scenario.cooling.curve
    if hosts := max(tally.values("surprises", "hosts_over_cap")):
        yield (
            f"Up to {hosts:,.0f} hosts were switched off, since the power or the cooling could not carry "
            f"them even at power.min_speed."
        )
    heated = [name for name, mode in scenario.faults.items() if mode.doubling_c]
    has_weather = ambient != Ambient() or any(each.ambient_rise_c for each in scenario.incidents.values())
    if has_weather and not (curve.pue_per_c or curve.derate_per_c or heated):
        yield "The temperature changes nothing. Set cooling.kind, or a fault's doubling_c."
    if ambient.file and (
        ambient.daily_range_c or ambient.seasonal_range_c or ambient.mean_c != Ambient().mean_c
    ):
        yield "ambient.file takes the place of ambient.mean_c and its ranges."
    for name in heated:
        if not scenario.faults[name].rate_per_host_h:
            yield f"faults.{name}.doubling_c does nothing, since that fault's rate is 0."


def of_storage(scenario: Scenario) -> Iterator[str]:
    users = [entry for entry in all_entries(scenario) if entry.job.checkpoint_gbyte]
    is_cut = any(incident.takes == "storage" for incident in scenario.incidents.values())
    if (scenario.storage.gbyte_s or is_cut) and not users:
        yield "No job uses the storage, since none has a checkpoint_gbyte."


def of_costs(scenario: Scenario) -> Iterator[str]:
    costs = scenario.costs
    if (costs.energy_usd_per_mwh or costs.facility_usd_per_kw_year) and not scenario.power.is_metered:
        yield "Energy and the facility cost nothing, since the scenario sets no power."
    if costs.holding_share_per_year and (
        free := [n for n, part in scenario.parts.items() if not part.price_usd]
    ):
        yield f"These parts have no price_usd, so using and holding them costs nothing: {', '.join(free)}."

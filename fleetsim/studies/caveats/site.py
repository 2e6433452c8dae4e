"""Doubts about incidents, power, cooling, storage and costs."""

from collections.abc import Iterator

from fleetsim.models.energy import dynamic_w, rated_w
from fleetsim.results.tally import Tally
from fleetsim.scenario.domains import DOMAINS, count_domains
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site import Ambient, Grid
from fleetsim.scenario.workloads import all_entries
from fleetsim.studies.caveats.evidence import TOO_FEW

_MOST_W = 50_000


def of_incidents(scenario: Scenario, tally: Tally) -> Iterator[str]:
    rare = []
    for name, incident in scenario.incidents.items():
        key, takes = f"incidents.{name}", incident.takes
        if incident.at_h is not None and incident.at_h >= scenario.run.days * 24:
            yield f"{key}.at_h lies after the end of the run."
        lasts = takes or incident.ambient_rise_c or incident.factors_set
        if mean_of(incident.for_h) and not lasts:
            yield f"{key}.for_h changes nothing, since all its factors are 1."
        if incident.leaves == 1:
            yield f"{key} takes nothing, since it leaves all."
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
    if hosts := max(tally.values("surprises", "hosts_over_cap")):
        why = "even at power.min_speed"
        if not dynamic_w(scenario.power):
            why = "and nothing can throttle unless power.busy_w is above waiting_w and idle_w"
        yield f"Too little power or cooling switched off up to {hosts:,.0f} of the hosts, {why}."
    yield from _of_watts(scenario)
    yield from _of_weather(scenario)
    yield from _of_backup(scenario)


def _of_watts(scenario: Scenario) -> Iterator[str]:
    power, price = scenario.power, scenario.costs.energy_usd_per_mwh
    if 0 < power.busy_w < max(power.waiting_w, power.idle_w) or power.busy_w > _MOST_W:
        yield f"power.busy_w is {power.busy_w:g}. It should be one accelerator's watts, and its highest draw."
    if power.cap_kw and power.cap_kw > 10 * (full_kw := rated_w(scenario) * power.pue / 1000):
        yield f"power.cap_kw is over ten times the {full_kw:,.4g} kW that the site can draw. Check its unit."
    if 0 < price < 1:
        yield f"costs.energy_usd_per_mwh is {price:g}, which looks like the price of a kWh."


def _of_weather(scenario: Scenario) -> Iterator[str]:
    ambient, curve = scenario.ambient, scenario.cooling.curve
    heated = [name for name, mode in scenario.faults.items() if mode.doubling_c]
    rise_c = sum(each.ambient_rise_c for each in scenario.incidents.values())
    if (ambient != Ambient() or rise_c) and not (curve.pue_per_c or curve.derate_per_c or heated):
        yield "The temperature changes nothing. Set cooling.kind, or a fault's doubling_c."
    ranges_c = ambient.daily_range_c + ambient.seasonal_range_c
    if ambient.file and (ranges_c or ambient.mean_c != Ambient().mean_c):
        yield "ambient.file takes the place of ambient.mean_c and its ranges."
    for name in heated:
        if not scenario.faults[name].rate_per_host_h:
            yield f"faults.{name}.doubling_c does nothing, since that fault's rate is 0."
    if heated and not ambient.file and ambient.mean_c + ranges_c / 2 + rise_c <= curve.rated_c:
        yield "doubling_c does nothing, since the temperature never passes cooling.rated_c."


def _of_backup(scenario: Scenario) -> Iterator[str]:
    grid = scenario.grid
    if grid != Grid() and all(each.takes != "grid" for each in scenario.incidents.values()):
        yield "Batteries and generators do nothing, since no incident has takes: grid."
    elif not grid.generators and grid != Grid(battery_min=grid.battery_min):
        yield "The generators' keys do nothing, since grid.generators is 0."


def of_storage(scenario: Scenario) -> Iterator[str]:
    users = [entry for entry in all_entries(scenario) if entry.job.checkpoint_gbyte]
    cuts = {name: each for name, each in scenario.incidents.items() if each.takes == "storage"}
    if (scenario.storage.gbyte_s or cuts) and not users:
        yield "No job uses the storage, since none has a checkpoint_gbyte."
    for name, cut in cuts.items():
        if cut.leaves and not scenario.storage.gbyte_s:
            yield f"incidents.{name} slows nothing, since storage.gbyte_s is unlimited."
    for entry in users:
        if entry.section != "services" and entry.job.checkpoint_min == "ideal":
            yield f"{entry.key} never writes to the storage, since its checkpoint_min is ideal."


def of_costs(scenario: Scenario) -> Iterator[str]:
    costs = scenario.costs
    if (costs.energy_usd_per_mwh or costs.facility_usd_per_kw_year) and not scenario.power.is_metered:
        yield "Energy and the facility cost nothing, since the scenario sets no power."
    if costs.holding_share_per_year and (
        free := [n for n, part in scenario.parts.items() if not part.price_usd]
    ):
        yield f"These parts have no price_usd, so using and holding them costs nothing: {', '.join(free)}."

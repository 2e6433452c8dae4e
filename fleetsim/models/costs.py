"""Dollars, from what a cluster has and what it used."""

from collections.abc import Mapping

from fleetsim.models.energy import rated_w
from fleetsim.scenario.repair import YEAR_H
from fleetsim.scenario.schema import Scenario


def costs_usd(
    scenario: Scenario,
    *,
    energy_mwh: float,
    paid_h: float,
    parts_used: Mapping[str, float],
    shelf_h: Mapping[str, float],
    hosts_replaced: float,
) -> dict[str, float]:
    """Over the measured days. `paid_h` counts an hour as often as its shift's wage factor says."""
    costs, fleet, power = scenario.costs, scenario.fleet, scenario.power
    years = scenario.run.days * 24 / YEAR_H
    hardware = fleet.accelerators * costs.accelerator_usd
    hardware += fleet.hosts * (costs.host_usd + costs.network_usd_per_host)
    provisioned_kw = power.cap_kw or rated_w(scenario) * power.pue / 1000
    parts = scenario.parts
    used_usd = sum(
        parts[name].price_usd * (1 - parts[name].refund_share) * n for name, n in parts_used.items()
    )
    shelf_usd_h = sum(parts[name].price_usd * hours for name, hours in shelf_h.items())
    return {
        "hardware": hardware * years / costs.amortization_years,
        "facility": provisioned_kw * costs.facility_usd_per_kw_year * years,
        "energy": energy_mwh * costs.energy_usd_per_mwh,
        "wages": paid_h * costs.wage_usd_per_h,
        "parts": used_usd + hosts_replaced * costs.replacement_usd,
        "holding": shelf_usd_h / YEAR_H * costs.holding_share_per_year,
    }

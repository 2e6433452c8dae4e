"""Dollars, against sums by hand."""

import pytest
from pytest import approx  # noqa: PT013

from fleetsim import load_scenario
from fleetsim.scenario.shipped import shipped_files
from tests.support import at, mean, run

SHOP = {
    "run": {"days": 7, "warmup_days": 1},
    "fleet": {"hosts": 4, "accelerators_per_host": 2},
    "faults": {"dead": {"fixed_by": {"swap": 1}}},
    "incidents": at((10, "dead", 3)),
    "repair": {"remedies": {"swap": {"time_h": 2, "technician": True, "part": "board"}}},
    "parts": {"board": {"stock": 2, "lead_time_h": 48, "price_usd": 8760, "refund_share": 0.75}},
    "jobs": {"a": {"hosts": 2}, "b": {"hosts": 1, "compute_s": 4}},
    "power": {"host_w": 1000, "pue": 1.25},
    "costs": {
        "accelerator_usd": 36500,
        "host_usd": 7300,
        "network_usd_per_host": 3650,
        "amortization_years": 2,
        "facility_usd_per_kw_year": 365,
        "energy_usd_per_mwh": 100,
        "wage_usd_per_h": 10,
        "holding_share_per_year": 0.5,
    },
}
SHIFTS = {
    "day": {"technicians": 2, "days": ["mon", "tue"], "start": "09:00", "end": "17:00"},
    "night": {"days": ["tue"], "start": "22:00", "end": "06:00", "wage_factor": 1.5},
}


def test_the_breakdown_matches_a_sum_by_hand():
    result = run(SHOP, repair={"shifts": SHIFTS})
    expected = {
        "hardware": 7 * (8 * 100 + 4 * 30) / 2,
        "facility": 7 * 5,
        "energy": 5 * 168 / 10,
        "wages": 10 * (32 + 1.5 * 8),
        "parts": 8760 / 4,
        "holding": (2 * 168 - 48) / 2,
        "moves": 0,
    }
    assert {name: entry["mean"] for name, entry in result.summary["cost_usd"].items()} == approx(expected)
    total = sum(expected.values())
    assert mean(result, "cost_usd") == approx(total)
    assert mean(result, "cost_per_useful_hour_usd") == approx(total / (6 * 168))
    assert mean(result, "cost_per_step_usd") == approx(total * 2 / 3 / (168 * 3600))
    assert mean(result, "jobs.b.cost_per_step_usd") == approx(total / 3 / (168 * 900))


@pytest.mark.parametrize(
    ("change", "heading", "usd"),
    [
        ({}, "wages", 20),
        ({"repair": {"shifts": SHIFTS, "holidays": [1]}}, "wages", 10 * (16 + 1.5 * 6)),
        ({"power": {"cap_kw": 20}}, "facility", 7 * 20),
        ({"parts": {"board": {"stock": None}}}, "holding", 0),
        ({"repair": {"retirement": {"repairs": 1}}, "costs": {"replacement_usd": 99}}, "parts", 99),
    ],
    ids=["no shifts", "a holiday", "a cap", "no stock", "a retirement"],
)
def test_one_heading(change, heading, usd):
    assert mean(run(SHOP, change), f"cost_usd.{heading}") == approx(usd)


def test_a_job_pays_for_a_standby_cluster_too():
    site = {"fleet": {"hosts": 1}, "costs": {"host_usd": 365 * 5}}
    result = run(run={"days": 1}, clusters={"a": site, "b": site}, jobs={"j": {"accelerators": 8}})
    assert mean(result, "cost_per_step_usd") == approx(2 / 86400)


def test_no_useful_work_has_no_unit_cost():
    result = run(SHOP, jobs=None)
    assert mean(result, "cost_usd") > 0
    assert (mean(result, "cost_per_useful_hour_usd"), mean(result, "cost_per_step_usd")) == (None, None)


@pytest.mark.parametrize("name", [name for name in shipped_files() if "/" not in name])
def test_every_shipped_scenario_has_prices(name):
    scenario = load_scenario(name)
    for cluster in getattr(scenario, "clusters", {name: scenario}).values():
        costs = cluster.costs
        assert min(costs.accelerator_usd, costs.energy_usd_per_mwh, costs.wage_usd_per_h) > 0
        assert all(part.price_usd for part in cluster.parts.values())

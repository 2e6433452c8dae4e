"""Several clusters on one clock: independence, totals, depots and regions."""

import math

import numpy as np
import pytest

from fleetsim.sim.replicate import run_replicate
from fleetsim.studies.inputs import Preparer
from tests.federations import of, site
from tests.support import assert_agrees, at, exponential, logged, mean, run, scenario

BUSY = {
    "fleet": {"hosts": 16},
    "faults": {"dead": {"rate_per_1000_host_days": 40, "detect_h": 0.2, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": exponential(5), "part": "fan"}}},
    "parts": {"fan": {"stock": 1, "lead_time_h": 20, "price_usd": 50}},
    "jobs": {"j": {"hosts": 14, "checkpoint_min": 60, "restart_min": 20}},
    "power": {"busy_w": 500, "idle_w": 100},
    "costs": {"energy_usd_per_mwh": 80},
}
POD = {**BUSY, "fleet": {"hosts": 16}, "network": {"kind": "torus", "hosts_per_cube": 4}}
POD["jobs"] = {"j": {**BUSY["jobs"]["j"], "hosts": 12}}


def test_a_cluster_with_the_same_luck_gives_just_what_it_gives_alone():
    """A lone scenario draws under the name `main`."""
    own = {**BUSY, "queue": {"classes": {"x": {"jobs_per_day": 10, "max_accelerators": 8}}}}
    span = {"run": {"days": 4, "warmup_days": 1}}
    alone, together = run(own, span), run(span, clusters={"other": POD, "main": own})
    for table in ("replicates", "daily"):
        lone, joint = getattr(alone, table), getattr(together, table)
        for column in lone.columns[1:]:
            np.testing.assert_allclose(
                joint[f"clusters.main.{column}"].astype(float), lone[column].astype(float), 1e-9, 1e-9
            )


def test_the_total_of_one_cluster_is_that_cluster():
    own = {
        **BUSY,
        "queue": {"classes": {"x": {"jobs_per_day": 10, "max_accelerators": 8}}},
        "services": {"s": {"requests_per_s": 5, "priority": 1}},
        "scheduler": {"preempt_after_h": 0},
    }
    own["repair"] = {
        "remedies": {"swap": {"time_h": 2, "part": "fan", "technician": True}},
        "shifts": {"day": {"start": "08:00", "end": "16:00"}},
    }
    summary = run(run={"days": 8, "warmup_days": 1}, clusters={"a": own}).summary
    for table in ("metrics", "host_states", "time_budget", "goodput_budget", "energy_mwh", "cost_usd"):
        total, only = (
            {n: e["mean"] for n, e in s[table].items()} for s in (summary, summary["clusters"]["a"])
        )
        assert total == pytest.approx(only), table
    assert summary["jobs"]["a/j"] == summary["clusters"]["a"]["jobs"]["j"]
    assert summary["services"]["a/s"] == summary["clusters"]["a"]["services"]["s"]


@pytest.mark.slow
def test_clusters_that_share_nothing_give_what_each_gives_alone():
    span = {"run": {"days": 12, "replicates": 14}}
    together = run(span, clusters={"a": BUSY, "b": POD}).replicates
    for name, own in (("a", BUSY), ("b", POD)):
        alone = run(own, span).replicates
        for metric, precision in (
            ("goodput", 0.15),
            ("availability", 0.025),
            ("faults", 6),
            ("cost_usd", 300),
        ):
            joint = together[f"clusters.{name}.{metric}"]
            margin = 4 * math.hypot(joint.sem(), alone[metric].sem())
            assert abs(joint.mean() - alone[metric].mean()) < margin < precision, (name, metric)


def daily_correlation(incidents):
    twin = site(50, region="west", faults={"dead": {"rate_per_1000_host_days": 20}})
    setup = Preparer().prepare(
        scenario(run={"days": 225}, clusters={"a": twin, "b": twin}, incidents=incidents)
    )
    clusters = run_replicate(setup.setup, 0).clusters
    return np.corrcoef([each.daily["faults"] for each in clusters.values()])[0, 1]


def test_identical_clusters_have_uncorrelated_faults_unless_their_region_is_struck():
    margin = 3 / math.sqrt(225)
    storms = {"storm": {"region": "west", "per_year": 20, "for_h": 24, "rate_factor": 8}}
    assert abs(daily_correlation({})) < margin
    assert daily_correlation(storms) > 2 * margin


def test_totals_by_hand():
    """Two hosts of a are down from 0 to 10 h, and one of b from 20 to 24 h. Their jobs stop meanwhile."""
    a = site(
        2,
        incidents=at((0, "dead", 0, 1)),
        jobs={"j": {"hosts": 2}},
        power={"busy_w": 1000},
        costs={"energy_usd_per_mwh": 1000},
    )
    b = site(
        3,
        fleet={"accelerators_per_host": 4},
        incidents=at((20, "dead", 0)),
        repair={"remedies": {"fix": {"time_h": 4}}},
        jobs={"j": {"hosts": 3, "compute_s": 2, "steps": 5 * 1800}},
        power={"busy_w": 500},
        costs={"energy_usd_per_mwh": 2000},
    )
    result = run(run={"days": 2}, clusters={"a": a, "b": b})
    expected = {
        "availability": 1 - (2 * 10 + 4) / (5 * 48),
        "accelerator_availability": 1 - (2 * 10 + 4 * 4) / (14 * 48),
        "goodput": (2 * 38 + 12 * 5) / (2 * 48 + 12 * 5),
        "fleet_goodput": (2 * 38 + 12 * 5) / (14 * 48),
        "faults": 3,
        "hosts_down_p99": 2,
        "peak_power_mw": 0.006,
        "energy_mwh": 0.076 + 0.030,
        "cost_usd": 76 + 60,
        "cost_per_useful_hour_usd": 1,
        "repair_p50_h": 10,
        "useful_steps": 38 * 3600,
        "jobs.b/j.finish_days": 5 / 24,
        "jobs.b/j.cost_per_step_usd": 60 / 9000,
    }
    assert {name: mean(result, name) for name in expected} == pytest.approx(expected)
    assert [of(result, c, "hosts_down_p99") for c in "ab"] == [2, 1]
    assert [of(result, c, "peak_power_mw") for c in "ab"] == pytest.approx([0.002, 0.006])
    assert [of(result, c, "repair_p50_h") for c in "ab"] == [10, 4]
    assert "14 accelerators, 5 hosts" in repr(result)
    assert list(result.daily.hosts_down) == pytest.approx([1, 0])


def test_what_happens_at_once_adds_up():
    twin = site(2, incidents=at((5, "dead", 0)), jobs={"j": {"hosts": 2}}, power={"busy_w": 1000})
    result = run(run={"days": 1}, clusters={"a": twin, "b": twin})
    names = ("hosts_down_p99", "peak_power_mw", "power_swing_mw")
    assert [mean(result, name) for name in names] == pytest.approx([2, 0.004, 0.004])


def test_open_repairs_of_all_clusters_are_censored():
    slow = site(1, incidents=at((20, "dead", 0)))
    quick = site(1, incidents=at((1, "dead", 0)), repair={"remedies": {"fix": {"time_h": 1}}})
    assert mean(run(run={"days": 1}, clusters={"a": slow, "q": quick}), "repair_p50_h") == 1
    assert mean(run(run={"days": 1}, clusters={"a": slow, "b": slow, "q": quick}), "repair_p50_h") is None


def test_the_headline_job_may_be_any_clusters():
    clusters = {name: site(1, jobs={"j": {"hosts": 1, "compute_s": s}}) for name, s in (("a", 1), ("b", 3))}
    assert mean(
        run(run={"days": 1, "headline_job": "b/j"}, clusters=clusters), "step_mean_s"
    ) == pytest.approx(3)


def stocked(hosts, stock, *layers, **sections):
    swap = {"repair": {"remedies": {"fix": {"time_h": 0, "part": "fan"}}}, "parts": {"fan": {"stock": stock}}}
    return site(hosts, swap, *layers, **sections)


def returns(result):
    rows = logged(result, "events.csv")
    return [(float(r["time_h"]), r["cluster"]) for r in rows if r["to_state"] == "serving.healthy"]


DEPOT = {"part": "fan", "stock": 1, "lead_time_h": 10, "ship_h": 2}


def test_a_depot_serves_its_clusters_in_turn():
    clusters = {
        "a": stocked(2, 0, incidents=at((1, "dead", 0), (5, "dead", 1))),
        "b": stocked(2, 0, incidents=at((3, "dead", 0))),
        "c": stocked(2, 0, incidents=at((2, "dead", 0)), parts={"fan": {"lead_time_h": 20}}),
    }
    result = run(
        run={"days": 1, "events": True}, clusters=clusters, depots={"d": {**DEPOT, "clusters": ["a", "b"]}}
    )
    assert returns(result) == [(3, "a"), (13, "b"), (15, "a"), (22, "c")]
    assert result.daily["stock.d"][0] == pytest.approx((1 + 9) / 24)


def test_a_depot_refills_a_clusters_own_shelf():
    clusters = {"a": stocked(3, 1, incidents=at((1, "dead", 0), (2, "dead", 1), (4, "dead", 2)))}
    result = run(run={"days": 1, "events": True}, clusters=clusters, depots={"d": DEPOT})
    assert returns(result) == [(1, "a"), (3, "a"), (13, "a")]


@pytest.mark.parametrize(("region", "back_h"), [(None, 1 + 30 + 6), ("west", 1 + 10 + 6)])
def test_a_shortage_in_one_region_slows_only_the_shipping(region, back_h):
    result = run(
        run={"days": 2, "events": True},
        clusters={"a": stocked(1, 0, region="west", incidents=at((1, "dead", 0)))},
        depots={"d": {**DEPOT, "stock": 0}},
        incidents={"strike": {"region": region, "at_h": 0, "for_h": 5, "lead_time_factor": 3}},
    )
    assert returns(result) == [(back_h, "a")]


@pytest.mark.parametrize("served", [[], ["a", "b", "a"]])
def test_clusters_share_the_cost_of_a_depots_shelf(served):
    own = stocked(1, 0, parts={"fan": {"price_usd": 365}}, costs={"holding_share_per_year": 1})
    depots = {"d": {**DEPOT, "stock": 6, "clusters": served}}
    result = run(run={"days": 1}, clusters={"a": own, "b": own}, depots=depots)
    assert [mean(result, "cost_usd.holding"), of(result, "a", "cost_usd.holding")] == pytest.approx([6, 3])


def share_down(hosts, stock, faults_per_h, lead_time_h):
    """The birth-death chain of the parts on order. Those beyond the stock each keep a host down."""
    weights = [1.0]
    for ordered in range(hosts + stock):
        up = hosts - max(0, ordered - stock)
        weights.append(weights[-1] * up * faults_per_h * lead_time_h / (ordered + 1))
    return sum(w * max(0, n - stock) for n, w in enumerate(weights)) / sum(weights) / hosts


@pytest.mark.slow
def test_a_shared_depot_and_separate_stocks_agree_with_their_chains():
    span, lead = {"run": {"days": 70, "warmup_days": 8, "replicates": 8}}, {"lead_time_h": exponential(48)}
    faults = {"faults": {"dead": {"rate_per_1000_host_days": 100}}}
    bare, own = stocked(10, 0, faults), stocked(10, 2, faults, parts={"fan": lead})
    shared = run(span, clusters={"a": bare, "b": bare}, depots={"d": {"part": "fan", "stock": 4, **lead}})
    separate = run(span, clusters={"a": own, "b": own})
    pooled_down, separate_down = share_down(20, 4, 0.1 / 24, 48), share_down(10, 2, 0.1 / 24, 48)
    assert (shared.replicates.availability - separate.replicates.availability).mean() > 0
    assert_agrees(1 - shared.replicates.availability, pooled_down, 0.03)
    assert_agrees(1 - separate.replicates.availability, separate_down, 0.03)


def test_an_incident_strikes_all_of_its_region_at_once_and_no_other():
    def blackouts(**region):
        result = run(
            run={"days": 10, "events": True},
            clusters={"a": site(1, region="west"), "b": site(3, region="west"), "c": site(1, region="east")},
            incidents={"cut": {"per_year": 700, "for_h": exponential(2), "takes": "grid", **region}},
        )
        rows = [row for row in logged(result, "events.csv") if row["host"] == "0"]
        return [[(r["time_h"], r["to_state"]) for r in rows if r["cluster"] == name] for name in "abc"]

    a, b, c = blackouts(region="west")
    assert (len(a) > 4, b, c) == (True, a, [])
    assert blackouts() == [a, a, a]


def test_each_cluster_of_a_region_has_its_own_luck_with_its_generators():
    own = site(1, region="west", grid={"generators": 1, "start_chance": 0.5, "battery_min": 5})
    table = run(
        run={"days": 1, "replicates": 20},
        clusters={"a": own, "b": own},
        incidents={"cut": {"region": "west", "at_h": 1, "for_h": 5, "takes": "grid"}},
    ).replicates
    assert len({*zip(table["clusters.a.availability"], table["clusters.b.availability"], strict=True)}) == 4

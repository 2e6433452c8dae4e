"""Paired differences, against timelines and closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

import fleetsim
from fleetsim.report.words import METRICS
from fleetsim.results.differences import _DIRECTIONS, difference_of
from fleetsim.results.merit import merit_of
from tests.federations import site
from tests.support import at, exponential, scenario

SLOW = {
    "run": {"days": 1, "replicates": 2},
    "fleet": {"hosts": 3},
    "faults": {"slow": {"effect": "straggle", "slowdown": 2}},
    "incidents": at((0.01, "slow", 0)),
    "jobs": {"j": {"hosts": 2, "gradient_gbyte": 1}},
}
CRASHES = {
    "run": {"days": 5, "replicates": 40},
    "fleet": {"hosts": 50},
    "faults": {"dead": {"rate_per_1000_host_days": 50, "fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": exponential(2)}}},
}


def only(result):
    [difference] = result.summary["differences"]
    return difference


def test_the_difference_is_the_other_minus_the_first():
    result = fleetsim.compare(scenario(SLOW), {"policy.degraded": ["keep", "evict", "keep"]})
    evict, keep = result.summary["differences"]
    assert (evict["overrides"], evict["ranked_by"], evict["verdict"]) == (
        {"policy.degraded": "evict"},
        "goodput",
        "better",
    )
    assert evict["metrics"]["goodput"]["mean"] == pytest.approx(0.5, abs=0.01)
    assert evict["jobs"]["j"]["step_mean_s"]["verdict"] == "better"
    assert evict["metrics"]["evictions"]["verdict"] == "higher"
    assert (keep["verdict"], keep["metrics"]["goodput"]["high"]) == ("cannot tell yet", 0)
    assert list(result.table.goodput_verdict) == ["better", "cannot tell yet"]
    assert "no replicate differed" in repr(result)


def test_it_agrees_with_a_closed_form_and_with_a_paired_t_interval(tmp_path):
    result = fleetsim.compare(
        scenario(CRASHES, run={"warmup_days": 1}), {"repair.remedies.fix.time_h.mean": [2, 2.4]}
    )
    entry = only(result)["metrics"]["availability"]
    exact = 1 / (1 + 0.05 * 2.4 / 24) - 1 / (1 + 0.05 * 2 / 24)
    assert (only(result)["ranked_by"], entry["verdict"]) == ("availability", "worse")
    assert abs(entry["mean"] - exact) < entry["high"] - entry["low"] < abs(exact) / 3
    first, other = (
        fleetsim.load_result(result.save(tmp_path) / "points" / n).replicates.availability for n in "12"
    )
    assert (entry["low"], entry["high"]) == pytest.approx(stats.ttest_rel(other, first).confidence_interval())
    assert entry["pairing_gain"] == pytest.approx((first.var() + other.var()) / (other - first).var())
    assert entry["pairing_gain"] > 5


def test_scenarios_run_on_the_first_ones_seed_and_the_most_replicates():
    named = {
        "a": scenario(CRASHES, run={"replicates": 3}),
        "b": scenario(CRASHES, run={"seed": 7, "replicates": 5}),
    }
    result = fleetsim.compare(named)
    assert (only(result)["overrides"], result.summary["run"]["replicates"]) == ({"scenario": "b"}, 5)
    assert only(result)["metrics"]["faults"]["p95"] == only(result)["metrics"]["faults"]["p05"] == 0
    assert only(fleetsim.compare(named["a"], {"run.seed": [0, 7]}))["metrics"]["availability"]["mean"]


def test_goodput_does_not_judge_networks_or_sizes():
    slower = only(fleetsim.compare(scenario(SLOW), {"network.nic_gbit_s": [400, 1]}))
    assert (slower["ranked_by"], slower["verdict"], slower["metrics"]["goodput"]["verdict"]) == (
        "useful_steps",
        "worse",
        "higher",
    )
    smaller = only(fleetsim.compare(scenario(SLOW), {"jobs.j.hosts": [2, 1]}))
    assert (smaller["ranked_by"], smaller["verdict"]) == ("fleet_goodput", "worse")


def test_precision_is_for_the_difference():
    base = scenario(CRASHES, run={"days": 1, "replicates": 2, "precision": {"availability": 2e-4}})
    result = fleetsim.compare(base, {"repair.remedies.fix.time_h.mean": [2, 2.4]})
    entry, own = (
        only(result)["metrics"]["availability"],
        result.summary["points"][0]["metrics"]["availability"],
    )
    assert entry["high"] - entry["mean"] <= 2e-4 < own["high"] - own["mean"]
    assert result.summary["run"]["replicates"] > 20


def test_doubt_about_keys_widens_the_difference():
    doubt = {"uncertainty": {"few": {"faults.dead.rate_per_1000_host_days": 0.7}}}
    grid = {"repair.remedies.fix.time_h.mean": [2, 4]}
    known, unsure = (
        only(fleetsim.compare(scenario(CRASHES, more), grid))["metrics"]["availability"]
        for more in ({}, doubt)
    )
    assert unsure["high"] - unsure["low"] > 5 * (known["high"] - known["low"])


def test_unlike_horizons_and_a_lone_replicate_are_warnings():
    warnings = fleetsim.compare(scenario(SLOW, run={"replicates": 1}), {"run.days": [1, 2]}).summary[
        "warnings"
    ]
    assert [w.split()[0] for w in warnings[:2]] == ["run.days", "One"]


def test_no_true_difference_gets_a_verdict_once_in_twenty():
    luck = np.random.default_rng(0).normal(size=(2000, 2, 10))
    assert np.mean([difference_of(*pair).sign != 0 for pair in luck.tolist()]) == pytest.approx(
        0.05, abs=0.02
    )


@pytest.mark.parametrize(
    ("first", "other", "mean", "sign"),
    [
        ([1.0] * 6, [math.inf] * 6, None, 1),
        ([1.0] * 5, [math.inf] * 5, None, 0),
        ([math.inf, 1, 1], [math.inf, 2, 2], None, 0),
        ([1, 1, 1], [math.nan, 2, 2], 1, 0),
        ([math.nan, 1, 1], [math.nan, 2, 2], 1, 1),
        ([0.3] * 3, [0.1 + 0.2] * 3, 0, 0),
    ],
)
def test_hidden_undefined_and_rounded_values(first, other, mean, sign):
    found = difference_of(first, other)
    assert (found.entry["mean"], found.sign) == (mean, sign)


def test_only_real_figures_have_a_direction():
    assert _DIRECTIONS.keys() - METRICS.keys() == {"replica_availability"}


def test_sizes_count_however_they_are_given():
    result = fleetsim.compare(
        {"big": scenario(SLOW), "small": scenario(SLOW, jobs={"j": {"accelerators": 8}})}
    )
    assert (only(result)["ranked_by"], only(result)["verdict"]) == ("fleet_goodput", "worse")
    assert "differ in size" in result.summary["warnings"][0]


@pytest.mark.parametrize(
    ("grid", "metric"),
    [
        ({"jobs.j": [{"hosts": 2}, {"hosts": 1}]}, "fleet_goodput"),
        ({"jobs.j.compute_s": [1, 1.004]}, "useful_steps"),
        ({"faults.slow.slowdown": [2, 3]}, "goodput"),
    ],
)
def test_a_sweep_ranks_by_the_same_metric(grid, metric):
    found = only(fleetsim.compare(scenario(SLOW), grid))
    assert (found["ranked_by"], found["verdict"]) == (metric, "worse")
    assert merit_of(fleetsim.sweep(scenario(SLOW), grid).points).metric == metric


def test_a_move_to_a_slower_cluster_is_judged_by_steps():
    """It hides 3 hours of the cut, and then works at half speed for 21."""
    dark = {"incidents": {"cut": {"at_h": 2, "for_h": 4, "takes": "grid"}}}
    clusters = {"a": site(1, dark), "b": site(1, speed=0.5)}
    base = scenario(
        {"run": {"days": 1, "replicates": 2}, "pooling": {"replicated": True}},
        clusters=clusters,
        jobs={"j": {"accelerators": 1}},
    )
    moved = only(fleetsim.compare(base, {"pooling.move_after_h": [None, 1]}))
    assert moved["metrics"]["goodput"]["mean"] > 0
    assert (moved["ranked_by"], moved["verdict"]) == ("useful_steps", "worse")


def test_jobs_that_finish_are_ranked_by_when():
    slower = only(
        fleetsim.compare(scenario(SLOW, jobs={"j": {"steps": 1000}}), {"network.nic_gbit_s": [400, 1]})
    )
    assert (slower["ranked_by"], slower["verdict"]) == ("finish_days", "worse")


def test_a_figure_that_one_side_lacks_gets_no_verdict():
    found = only(fleetsim.compare({"jobs": scenario(SLOW), "none": scenario(SLOW, jobs=None)}))
    assert (found["ranked_by"], found["metrics"]["goodput"]["verdict"]) == ("availability", None)


@pytest.mark.parametrize(
    ("days", "key", "is_warned"),
    [
        (5, "repair.shifts.end.technicians", True),
        (7, "repair.shifts.end.technicians", False),
        (5, "run.seed", False),
    ],
)
def test_shifts_are_not_compared_on_a_cut_week_without_a_warning(days, key, is_warned):
    weekdays = {"days": ["mon", "tue", "wed", "thu", "fri"]}
    base = scenario(
        run={"days": days, "warmup_days": 7, "replicates": 2},
        fleet={"hosts": 2},
        faults={"dead": {"rate_per_1000_host_days": 300, "fixed_by": {"swap": 1}}},
        repair={
            "remedies": {"swap": {"time_h": 1, "technician": True, "part": "board"}},
            "shifts": {"week": weekdays, "end": {"days": ["sat", "sun"]}},
        },
        parts={"board": {"price_usd": 9000}},
    )
    warnings = fleetsim.compare(base, {key: [0, 1]}).summary["warnings"]
    assert any("whole number of weeks" in warning for warning in warnings) == is_warned

"""Runs that choose their own replicates and warm-up."""

import pytest

import fleetsim
from fleetsim.studies.effort import most_replicates
from fleetsim.studies.inputs import Preparer
from tests.support import exponential, mean, run, scenario

CRASHES = {
    "run": {"days": 1, "warmup_days": 1},
    "fleet": {"hosts": 50},
    "faults": {"dead": {"rate_per_1000_host_days": 100, "fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": exponential(2)}}},
}
ONE_TECHNICIAN = {"repair": {"remedies": {"fix": {"technician": True}}, "shifts": {"crew": {}}}}


def margin(result, name="availability"):
    entry = result.summary["metrics"][name]
    return entry["mean"] - entry["low"]


def test_it_stops_soon_after_the_interval_is_narrow_enough(tmp_path):
    result = run(CRASHES, run={"precision": {"availability": 1e-3, "faults": 5}})
    count = result.summary["run"]["replicates"]
    assert 0.85e-3 < margin(result) <= 1e-3
    assert count == len(result.replicates) == result.scenario.run.replicates > 40
    assert abs(mean(result, "availability") - 1 / (1 + 0.1 * 2 / 24)) < 2e-3
    assert run(CRASHES, run={"replicates": count}).summary == result.summary
    assert fleetsim.simulate(fleetsim.load_result(result.save(tmp_path)).scenario).summary == result.summary


def test_a_precision_out_of_reach_is_a_warning():
    result = run(CRASHES, run={"precision": {"availability": 1e-5, "goodput": 0.1}, "max_replicates": 25})
    assert result.summary["run"]["replicates"] == 25
    wide, undefined = result.summary["warnings"][-2:]
    assert f"availability is known to {margin(result):.3g} after 25 replicates" in wide
    assert "goodput has no interval" in undefined


def test_each_point_of_a_sweep_takes_what_it_needs():
    base = scenario(CRASHES, run={"precision": {"faults": 0.7}})
    table = fleetsim.sweep(base, {"fleet.hosts": [5, 80]}).table
    assert table.replicates[0] == 20
    assert table.replicates[1] > 40


def test_figures_of_jobs_and_clusters_can_be_named():
    sites = {"a": {key: CRASHES[key] for key in ("fleet", "faults", "repair")}}
    base = {"run": {"days": 1, "max_replicates": 10}, "clusters": sites, "jobs": {"j": {"accelerators": 400}}}
    for name in ("jobs.j.goodput", "clusters.a.availability"):
        assert f"{name} is known to" in run(base, run={"precision": {name: 1e-9}}).summary["warnings"][-1]
    with pytest.raises(fleetsim.InputError, match=r"^run\.precision: .*'jobs\.j\.goodput'"):
        run(base, run={"precision": {"jobs.k.goodput": 1}})


@pytest.mark.slow
def test_the_warmup_outlasts_a_queue_that_fills_slowly():
    """Each repair takes 12 hours, but the lone technician's backlog takes weeks to build up."""
    slow = {"fleet": {"hosts": 30}, "repair": {"remedies": {"fix": {"time_h": exponential(12)}}}}
    keys = CRASHES, ONE_TECHNICIAN, slow, {"faults": {"dead": {"rate_per_1000_host_days": 70}}}
    result = run(*keys, run={"warmup_days": "auto"})
    days = result.summary["run"]["warmup_days"]

    def share_missing(warmup_days):
        exact = fleetsim.exact(scenario(*keys, run={"warmup_days": warmup_days}))
        return 1 - (1 - exact.transient.availability[0]) / (1 - mean(exact, "availability"))

    assert share_missing(days) < 0.02 < 0.1 < share_missing(14)
    assert days <= 112
    assert result.replicates.equals(run(*keys, run={"warmup_days": days}).replicates)


def test_quick_repairs_get_a_short_warmup_and_rare_slow_ones_a_long_one():
    assert run(CRASHES, fleet={"hosts": 5}, run={"warmup_days": "auto"}).scenario.run.warmup_days == 14
    rare = {"rare": {"rate_per_1000_host_days": 1e-6, "clears_h": 24 * 20}}
    result = run(CRASHES, fleet={"hosts": 5}, faults=rare, run={"warmup_days": "auto"})
    assert result.scenario.run.warmup_days == 70
    assert "it chose a warm-up of 70 days" in repr(result)
    assert not any("warm-up is too short" in warning for warning in result.summary["warnings"])


def test_a_fleet_that_never_settles_says_so(monkeypatch):
    monkeypatch.setattr("fleetsim.studies.warmup._LONGEST_DAYS", 56)
    faults = {"slow": {"rate_per_1000_host_days": 0.1, "effect": "straggle", "slowdown": 2}}
    result = run(fleet={"hosts": 400}, faults=faults, run={"days": 1, "warmup_days": "auto"})
    assert result.summary["warnings"][0].startswith("No warm-up settles this fleet")


def test_the_other_studies_choose_a_warmup_too(monkeypatch):
    monkeypatch.setattr("fleetsim.studies.risk.scope.YEAR_DAYS", 5)
    base = scenario(CRASHES, fleet={"hosts": 1}, run={"warmup_days": "auto", "max_replicates": 10})
    studies = (
        fleetsim.compare(base, {"fleet.hosts": [1, 2]}),
        fleetsim.explain(base),
        fleetsim.plan(base, {"fleet.hosts": (1, 2)}, "availability>=0.5"),
    )
    assert [study.summary["run"]["warmup_days"] for study in studies] == [14] * 3
    fixed = scenario(CRASHES, fleet={"hosts": 1}, run={"warmup_days": 14})
    assert fleetsim.risk(base, years=20).summary == fleetsim.risk(fixed, years=20).summary


@pytest.mark.parametrize(
    ("keys", "most"),
    [
        ({}, 4000),
        ({"run": {"days": 32}}, 1000),
        ({"run": {"days": 365}}, 500),
        ({"services": {"s": {}}}, 500),
        ({"run": {"max_replicates": 10, "replicates": 12}}, 12),
    ],
)
def test_cheap_scenarios_may_take_more_replicates(keys, most):
    """5 faults a day, and the day itself."""
    assert most_replicates(Preparer().prepare(scenario(CRASHES, keys))) == most

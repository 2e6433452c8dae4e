"""Plans on the simulator, and their requirements and ranges."""

import math

import numpy as np
import pytest
from scipy import stats

import fleetsim
from benchmarks.plan_cases import CASES
from fleetsim.scenario.extending import read_scenario
from fleetsim.studies.plan.axes import Span, real_axis
from fleetsim.studies.plan.grid import Grid
from fleetsim.studies.plan.requirements import Requirement
from tests.support import at, exponential, mean, scenario

THREE_CRASHES = {
    "run": {"days": 1, "max_replicates": 10},
    "fleet": {"hosts": 4},
    "faults": {"dead": {"clears_h": 12}},
    "incidents": at((1, "dead", 0, 1, 2)),
    "jobs": {"j": {"hosts": 4, "restart_min": 144}},
}
"""With three spares, the restart still loses a tenth of the day."""
CRASHES = {
    "run": {"days": 2, "warmup_days": 1, "max_replicates": 64},
    "fleet": {"hosts": 100},
    "faults": {
        "a": {"rate_per_1000_host_days": 100, "fixed_by": {"fix": 1}},
        "b": {"life_days": exponential(10), "fixed_by": {"fix": 1}},
    },
    "repair": {"remedies": {"fix": {"time_h": 6}}},
}


def test_the_chosen_scenario_repeats_the_confirmation(tmp_path):
    result = fleetsim.plan(
        scenario(THREE_CRASHES, costs={"host_usd": 1825}), {"fleet.hosts": (4, 20)}, "goodput>=90%"
    )
    summary = result.summary
    assert (summary["feasible"], summary["choice"], summary["reason"]) == (True, {"fleet.hosts": 7}, None)
    assert summary["run"]["seed"] != 0
    assert fleetsim.load_scenario(result.save(tmp_path) / "scenario.yaml") == result.chosen
    assert fleetsim.simulate(result.chosen).summary["metrics"] == summary["metrics"]
    rows = {row["overrides"]["fleet.hosts"]: row for row in summary["tried"]}
    assert [(rows[n]["verdict"], rows[n]["extra"]["cost_usd"]["mean"]) for n in (6, 7, 20)] == [
        ("fails", pytest.approx(-1)),
        ("chosen", 0),
        ("meets", pytest.approx(13)),
    ]


@pytest.mark.parametrize(
    ("high", "require", "said"),
    [
        (20, ["goodput>0.9"], "gives 90.00%. The largest loss in its goodput_budget is restart, at 10.00%."),
        (6, ["goodput>=0.8"], "The largest loss in its goodput_budget is waiting, at 50.00%"),
        (20, ["availability>=0.99"], "host_states is down.logged"),
        (20, ["availability>=0.99"], "It still improves at the high end of fleet.hosts"),
        (20, ["goodput>=0.9", "availability<=0.7"], "together with the other requirements"),
        (20, ["step_p99_s<=0.5"], "healthy figures cap it"),
        (20, ["finish_days<=1"], "hidden by the end of the run"),
    ],
)
def test_when_nothing_passes_the_reason_names_what_caps_it(high, require, said):
    base = scenario(THREE_CRASHES, jobs={"j": {"steps": 10**6}})
    result = fleetsim.plan(base, {"fleet.hosts": (4, high)}, require)
    assert (result.summary["feasible"], result.summary["choice"], result.chosen) == (False, None, None)
    assert said in result.summary["reason"]


def test_the_factor_scales_rates_and_lives():
    """Availability is 1 / (1 + 0.05 x the factor)."""
    vary = {"fault_rate_factor": (0.25, 2, 0.25)}
    result = fleetsim.plan(scenario(CRASHES), vary, "availability>=0.9697", maximize="fault_rate_factor")
    assert result.summary["choice"] == {"fault_rate_factor": 0.5}
    assert result.summary["overrides"] == {
        "faults.a.rate_per_1000_host_days": 50,
        "faults.b.life_days": exponential(20),
    }


@pytest.mark.slow
def test_doubt_about_keys_asks_for_a_margin():
    """At a factor of 1 the mean passes, but a rate 2 standard errors higher would not."""
    base = scenario(
        CRASHES, faults={"b": None}, uncertainty={"few": {"faults.a.rate_per_1000_host_days": 0.5}}
    )
    vary = {"fault_rate_factor": [0.25, 1, 4]}
    plans = [
        fleetsim.plan(each, vary, "availability>=0.965", maximize="fault_rate_factor").summary
        for each in (scenario(CRASHES, faults={"b": None}), base)
    ]
    assert [plan["choice"] for plan in plans] == [{"fault_rate_factor": 1}, {"fault_rate_factor": 0.25}]
    assert ["keys are uncertain" in str(plan["warnings"]) for plan in plans] == [False, True]


@pytest.mark.slow
def test_it_finds_an_exact_optimum_on_the_simulator():
    case = CASES["The longest checkpoint interval, past a peak"]
    vary = {"jobs.train.checkpoint_min": (2, 202, 25)}
    found = fleetsim.plan(case.scenario(0, days=4), vary, "goodput>=0.81", **case.goal)
    assert case.exact(2) < case.exact(77) < 0.81 < case.exact(52)
    assert found.summary["choice"] == {"jobs.train.checkpoint_min": 52}
    assert mean(found, "goodput") == pytest.approx(case.exact(52), abs=0.015)


def test_goodput_cannot_choose_a_network():
    base = scenario(THREE_CRASHES, jobs={"j": {"gradient_gbyte": 100}})
    warnings = fleetsim.plan(base, {"network.nic_gbit_s": (100, 400, 300)}, "goodput>=0.1").summary[
        "warnings"
    ]
    assert "goodput is blind" in warnings[0]
    assert "at the low end of its range" in warnings[1]


@pytest.mark.parametrize(("count", "failures"), [(59, 0), (58, 0), (93, 1), (92, 1), (200, 4), (200, 5)])
def test_a_share_is_met_as_by_clopper_and_pearson(count, failures):
    slack = Requirement.parse("x <= 5 @ 95%").slack([5] * (count - failures) + [math.inf] * failures)
    assert (slack.low >= 0) == (stats.beta.ppf(0.05, count - failures, failures + 1) >= 0.95)


def test_a_long_tail_widens_the_bound_on_its_side():
    samples = 1 - np.random.default_rng(0).exponential(size=(2000, 30))
    passed = np.mean([Requirement.parse("x>=0").slack(each).low >= 0 for each in samples])
    plain = (stats.ttest_1samp(samples, 0, axis=1, alternative="greater").pvalue < 0.05).mean()
    assert passed < 0.06 < 0.09 < plain


@pytest.mark.parametrize(
    ("span", "start", "count"),
    [
        (Span(0, 1), [0, 0.02, 0.04], 51),
        (Span(7, 30), [7, 7.5, 8], 47),
        (Span(0.1, 1), [0.1, 0.11, 0.12], 39),
        (Span(0.1, 0.4, 0.1), [0.1, 0.2, 0.3], 4),
        (Span(2, 2), [2], 1),
    ],
)
def test_a_range_of_real_numbers_gets_round_values(span, start, count):
    values = real_axis("k", span).values
    assert (values[:3], values[-1], len(values)) == (start, span.high, count)


def test_steps_follow_the_type_of_the_key():
    vary = {"fleet.hosts": Span(960, 1024), "parts.tray.stock": Span(1, 4.0), "repair.travel_h": Span(0, 1)}
    hosts, stock, travel = Grid(read_scenario("tpu_pod"), (), vary, {}).axes
    assert (hosts.values[1], list(stock.values), travel.values[1]) == (976, [1, 2, 3, 4], 0.02)


def test_an_objective_that_the_run_hides_chooses_nothing():
    with pytest.raises(fleetsim.InputError, match=r"^run\.days: finish_days has no mean"):
        fleetsim.plan(
            scenario(THREE_CRASHES, jobs={"j": {"steps": 10**6}}),
            {"fleet.hosts": (4, 8)},
            minimize="finish_days",
        )


def test_the_confirmation_has_at_least_the_runs_replicates():
    result = fleetsim.plan(
        scenario(THREE_CRASHES, run={"replicates": 12}), {"fleet.hosts": [7]}, "goodput>=0.5"
    )
    assert result.summary["run"]["replicates"] == 12


def test_the_lowest_rate_and_a_small_confirmation_are_warnings():
    base = scenario(CRASHES, fleet={"hosts": 1}, run={"max_replicates": 10})
    hint, few, *_ = fleetsim.plan(base, {"fault_rate_factor": (0.1, 1)}, "availability>=0.5").summary[
        "warnings"
    ]
    assert "add --maximize fault_rate_factor" in hint
    assert "confirmed on 10 replicates" in few


@pytest.mark.slow
@pytest.mark.parametrize("sigma", [0, 0.7])
def test_doubt_about_keys_can_make_a_rival(sigma):
    """The commoner fault should get the quicker remedy. With the doubt, either may be the commoner."""
    base = scenario(
        run={"days": 5, "max_replicates": 200},
        fleet={"hosts": 20},
        faults={n: {"rate_per_1000_host_days": r, "fixed_by": {n: 1}} for n, r in (("a", 100), ("b", 60))},
        repair={"remedies": {"a": {"time_h": 1}, "b": {"time_h": 1}}},
        uncertainty={"few": {"faults.a.rate_per_1000_host_days": sigma}} if sigma else {},
    )
    vary = {"repair.remedies": [{"a": {"time_h": h}, "b": {"time_h": 3 - h}} for h in (1, 2)]}
    warnings = fleetsim.plan(base, vary, [], maximize="availability").summary["warnings"]
    assert any("cannot be told apart" in warning for warning in warnings) == bool(sigma)

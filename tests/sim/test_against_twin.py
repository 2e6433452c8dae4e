"""The product's shortcuts (closed-form progress, thinned faults, exact percentiles) against the slow twin."""

import copy
import math

import pandas as pd
import pytest

import fleetsim
from tests.twin import run_twin, scenarios

REPLICATES = 40
STANDARD_ERRORS = 4

# The twin runs whole steps, so a write, a slowdown or an eviction comes up to a step off the product's time.
# In random scenarios most of that averages out, and this share of each figure covers the rest.
RANDOM_ALLOWANCE = 0.005
# In scripted ones, a share of time may be off by 20 s in 18 h, about five steps.
SCRIPTED_SHARE_ALLOWANCE = 3e-4
SCRIPTED_RELATIVE_ALLOWANCE = 1e-3

TABLES = ("host_states.", "time_budget.", "goodput_budget.")
SHARES = ("goodput", "availability")
AMOUNTS = (
    "faults",
    "interruptions",
    "evictions",
    "useful_steps",
    "step_mean_s",
    "step_p50_s",
    "step_p99_s",
    "energy_mwh",
)


def run_both(keys, replicates, twin_keys=None):
    """Two frames with the same columns, and a row for each replicate."""

    def scenario(keys):
        run = {**keys["run"], "replicates": replicates, "seed": 0, "workers": 1}
        return fleetsim.Scenario.model_validate({**keys, "run": run})

    product = fleetsim.simulate(scenario(keys)).replicates
    twin = pd.DataFrame(run_twin(scenario(twin_keys or keys), replicates))
    names = [*SHARES, *AMOUNTS, *(name for name in product if name.startswith(TABLES))]
    assert set(twin) <= set(names)
    return product[names], twin.reindex(columns=names).fillna(0)


def disagreements(product, twin, tolerance):
    found = {}
    for name in product:
        ours, theirs = product[name].mean(skipna=False), twin[name].mean()
        allowed = tolerance(product[name], twin[name])
        if not abs(ours - theirs) <= allowed + 1e-9:
            found[name] = f"product {ours:.6g}, twin {theirs:.6g}, allowed {allowed:.2g}"
    return found


def random_tolerance(product, twin):
    return STANDARD_ERRORS * math.hypot(product.sem(), twin.sem()) + RANDOM_ALLOWANCE * product.mean()


def scripted_tolerance(product, _twin):
    if product.name in AMOUNTS:
        return SCRIPTED_RELATIVE_ALLOWANCE * product.mean()
    return SCRIPTED_SHARE_ALLOWANCE


def scaled(keys, path, factor):
    keys = section = copy.deepcopy(keys)
    *parents, last = path.split(".")
    for parent in parents:
        section = section[parent]
    section[last] *= factor
    return keys


# What each random scenario is there to exercise. Agreeing on a figure that is 0 would show nothing.
EXERCISED = {
    "crashes": ["host_states.down.logged", "time_budget.lost_work", "goodput_budget.waiting"],
    "workshop": [
        "host_states.repair.awaiting_technician",
        "host_states.repair.hands_on",
        "host_states.fru_swap.awaiting_part",
        "host_states.fru_swap.awaiting_technician",
        "host_states.fru_swap.swapping",
    ],
    "keep": ["time_budget.slow_network", "time_budget.stragglers"],
    "evict": ["evictions"],
    "torus": ["time_budget.stranded", "time_budget.slow_network", "goodput_budget.waiting"],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", scenarios.RANDOM)
def test_random_scenarios_agree(name):
    product, twin = run_both(scenarios.RANDOM[name], REPLICATES)
    assert disagreements(product, twin, random_tolerance) == {}
    assert (twin[EXERCISED[name]].mean() > 0.002).all()


@pytest.mark.parametrize("name", scenarios.SCRIPTED)
def test_scripted_scenarios_agree(name):
    assert disagreements(*run_both(scenarios.SCRIPTED[name], 1), scripted_tolerance) == {}


def test_a_crash_that_only_clears_is_detected_on_a_known_slow_host():
    assert disagreements(*run_both(scenarios.SLOW_HOST_CRASHES, 1), scripted_tolerance) == {}


def test_a_host_found_slow_during_a_restart_is_evicted_at_once():
    assert disagreements(*run_both(scenarios.SLOW_DURING_RESTART, 1), scripted_tolerance) == {}


@pytest.mark.slow
def test_the_random_tolerance_catches_a_quarter_more_crashes():
    changed = scaled(scenarios.CRASHES, "faults.crash.rate_per_1000_host_days", 1.25)
    found = disagreements(*run_both(scenarios.CRASHES, REPLICATES, changed), random_tolerance)
    assert "interruptions" in found


@pytest.mark.parametrize(
    ("path", "figure"),
    [
        ("jobs.large.restart_min", "time_budget.restart"),
        ("parts.tray.lead_time_h", "host_states.fru_swap.awaiting_part"),
        ("power.waiting_w", "energy_mwh"),
    ],
)
def test_the_scripted_tolerance_catches_five_percent(path, figure):
    keys = scenarios.SCRIPTED_CRASHES
    assert figure in disagreements(*run_both(keys, 1, scaled(keys, path, 1.05)), scripted_tolerance)

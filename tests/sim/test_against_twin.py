"""The product's shortcuts (closed-form progress, thinned faults, exact percentiles) against the slow twin."""

import copy
import functools
import itertools
import json
import math

import pandas as pd
import pytest

import fleetsim
from fleetsim.sim.streams import Streams
from tests.twin import run_twin, scenarios

REPLICATES = 30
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
    "step_p999_s",
    "energy_mwh",
)
OF_OFFSETS = ("offset_gain", "retunes")
STEP_TIMES = ["step_mean_s", "step_p50_s", "step_p99_s", "step_p999_s"]
POLICIES = ("none", "static", "adaptive")


def scenario(keys, replicates):
    run = {**keys["run"], "replicates": replicates, "seed": 0, "workers": 1}
    return fleetsim.Scenario.model_validate({**keys, "run": run})


@functools.cache
def twin_of(as_json):
    """The tests of a tolerance change the product's keys, so they share the twin of the test of agreement."""
    keys, replicates, speeds = json.loads(as_json)
    return pd.DataFrame(run_twin(scenario(keys, replicates), replicates, speeds))


def run_both(keys, replicates, product_keys=None, speeds=None):
    """Two frames with the same columns, and a row for each replicate. The product has one for `speeds`."""
    product = fleetsim.simulate(scenario(product_keys or keys, 1 if speeds else replicates)).replicates
    twin = twin_of(json.dumps([keys, replicates, speeds]))
    names = [*SHARES, *AMOUNTS, *(name for name in product if name.startswith(TABLES))]
    names += [name for name in OF_OFFSETS if product[name].notna().any()]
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


def with_offsets(keys, policy):
    return {**keys, "policy": {"offsets": policy}}


def first_speeds(keys):
    """Those of the product's first replicate."""
    per_host = keys["jobs"]["train"]["workers_per_host"]
    generator = Streams(0, 0, "main").generator("speed", per_host)
    return generator.standard_normal((keys["fleet"]["hosts"], per_host)).tolist()


@pytest.mark.parametrize(
    ("offsets", "degraded"),
    [("none", "keep"), ("static", "keep"), ("adaptive", "keep"), ("adaptive", "evict")],
)
def test_scripted_offsets_agree(offsets, degraded):
    keys = {**scenarios.SCRIPTED_OFFSETS, "policy": {"offsets": offsets, "degraded": degraded}}
    assert disagreements(*run_both(keys, 1, speeds=first_speeds(keys)), scripted_tolerance) == {}


@pytest.mark.slow
def test_step_percentiles_with_jitter_stragglers_and_offsets_are_within_one_percent():
    twins = []
    for policy in POLICIES:
        keys = with_offsets(scenarios.TAILS, policy)
        product, twin = (frame[STEP_TIMES] for frame in run_both(keys, 12, speeds=first_speeds(keys)))
        assert (twin.sem() < 0.002 * twin.mean()).all(), policy
        assert dict(product.mean()) == pytest.approx(dict(twin.mean()), rel=0.01), policy
        twins.append(twin.mean())
    # No figure of one policy would pass for that of another.
    for one, other in itertools.combinations(twins, 2):
        assert (abs(one / other - 1) > 0.025).all()


def sampling_tolerance(product, twin):
    return STANDARD_ERRORS * math.hypot(product.sem(), twin.sem())


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["static", "adaptive"])
def test_offsets_agree_with_random_faults_speeds_and_noise(policy):
    product, twin = run_both(with_offsets(scenarios.OFFSETS, policy), 44)
    assert disagreements(product, twin, sampling_tolerance) == {}
    exercised = [
        "offset_gain",
        *(f"goodput_budget.{h}" for h in ("slow_network", "stragglers", "stale_offsets")),
    ]
    if policy == "adaptive":
        exercised += ["retunes", "goodput_budget.retuning"]
    for name in exercised:
        assert sampling_tolerance(product[name], twin[name]) < 0.6 * twin[name].mean(), name


@pytest.mark.parametrize(
    ("key", "figure"), [("copy_us", "offset_gain"), ("retune_delay_min", "goodput_budget.stale_offsets")]
)
def test_the_scripted_tolerance_catches_a_tenth_more_in_offsets(key, figure):
    keys = {**scenarios.SCRIPTED_OFFSETS, "policy": {"offsets": "adaptive", "degraded": "keep"}}
    both = run_both(keys, 1, scaled(keys, f"jobs.train.{key}", 1.1), first_speeds(keys))
    assert figure in disagreements(*both, scripted_tolerance)

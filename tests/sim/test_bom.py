"""Units that die on their own, the partial hosts that they leave, and the small jobs that can use those."""

import pytest

from tests.by_hand import (
    MANY,
    NO_PART,
    SLOW,
    SWAPPING,
    UNDETECTED,
    WORKING,
    accelerator_hours,
    host_hours,
    hours_a_host,
    job_budget,
    means,
    per_host_day,
)
from tests.support import assert_agrees, at, exponential, mean, run

PARTIAL = "serving.partial"
LEFT_PARTIAL = {"policy": {"partial": {"name": "at_k_dead", "k": 8}}}
TRAY = {
    "run": {"days": 1},
    "fleet": {"hosts": 1},
    "bom": {
        "nodes": {"tray": {}},
        "frus": {"board": {"node": "tray", "part": "board"}},
        "components": {"gpu": {"fru": "board", "count": 2}},
    },
    "faults": {unit: {"unit": unit, "clears_h": 10} for unit in ("tray", "board", "gpu")},
    "parts": {"board": {}},
}
BOARDS = {
    "run": {"days": 1},
    "fleet": {"hosts": 1},
    "bom": {
        "frus": {"board": {"count": 4, "part": "board"}},
        "components": {"gpu": {"fru": "board", "count": 2, "loses": {"accelerators": 1}}},
    },
    "faults": {"gpu": {"unit": "gpu"}},
    "repair": {"remedies": {"swap": {"time_h": 3, "fru": "board"}}},
    "parts": {"board": {}},
}
SMART_NICS = {
    "run": {"days": 1},
    "fleet": {"hosts": 2},
    "bom": {"nodes": {"nic": {"count": 2, "loses": {"nics": 4}}}},
    "faults": {"hang": {"unit": "nic", "fixed_by": {"restart": 1}}},
    "repair": {"remedies": {"restart": {"time_h": 6}}},
    "incidents": at((3, "hang", 0)),
    "jobs": {"j": {"hosts": 2, "gradient_gbyte": 400}},
}
RACKS = {
    "run": {"days": 1},
    "fleet": {"hosts": 4, "hosts_per_rack": 2},
    "faults": {
        "gpu": {"effect": "accelerator_down", "detect_h": 0.5, "fixed_by": {"fix": 1}},
        "dead": {"fixed_by": {"fix": 1}},
    },
    "repair": {"remedies": {"fix": {"time_h": 3, "technician": True}}},
}


def losing(**accelerators):
    kinds = {"tray": "nodes", "board": "frus", "gpu": "components"}
    return {"bom": {kinds[u]: {u: {"loses": {"accelerators": n}}} for u, n in accelerators.items()}}


@pytest.mark.parametrize(("unit", "lost"), [("gpu", 1), ("board", 2), ("tray", 4)])
def test_a_host_lacks_what_its_dead_unit_loses(unit, lost):
    result = run(TRAY, LEFT_PARTIAL, losing(gpu=1, board=2, tray=4), incidents=at((1, unit, 0)))
    assert host_hours(result) == {PARTIAL: 10}
    assert means(result, "availability", "accelerator_availability") == pytest.approx(
        (1, 1 - 10 * lost / 192)
    )


@pytest.mark.parametrize(("loses", "lost"), [({"board": 2, "tray": 4}, 2), ({"tray": 4}, 4), ({}, 8)])
def test_a_unit_with_no_loses_takes_down_its_holder(loses, lost):
    result = run(TRAY, LEFT_PARTIAL, losing(**loses), incidents=at((1, "gpu", 0)))
    assert accelerator_hours(result)["unavailable"] == 10 * lost


def test_a_redundant_unit_dies_without_harm():
    bom = {"components": {"gpu": {"loses": {}}}}
    result = run(TRAY, bom=bom, incidents=at((1, "gpu", 0)), jobs={"j": {"hosts": 1, "restart_min": 30}})
    assert means(result, "faults", "interruptions", "goodput", "accelerator_availability") == (1, 0, 1, 1)


def test_a_dead_unit_inside_a_dead_one_is_not_counted_twice():
    incidents = at((1, "gpu", 0), (3, "board", 0), (5, "tray", 0))
    result = run(TRAY, LEFT_PARTIAL, losing(gpu=1, board=2, tray=4), incidents=incidents)
    assert accelerator_hours(result)["unavailable"] == 2 * 1 + 2 * 2 + 10 * 4


def test_a_unit_is_still_dead_when_its_holder_comes_back():
    result = run(
        TRAY,
        LEFT_PARTIAL,
        losing(gpu=1, tray=4),
        faults={"tray": {"clears_h": 2}},
        incidents=at((1, "gpu", 0), (3, "tray", 0)),
    )
    assert accelerator_hours(result)["unavailable"] == 8 * 1 + 2 * 4


def test_a_rate_does_not_strike_a_dead_unit():
    """Each of two GPUs is up for a mean of 12 hours, and then dead for 10."""
    result = run(
        TRAY,
        MANY,
        LEFT_PARTIAL,
        losing(gpu=1),
        run={"days": 10, "warmup_days": 1},
        fleet={"hosts": 4},
        faults={"gpu": {**per_host_day(4), "clears_h": exponential(10)}},
    )
    assert_agrees(8 * result.replicates["time_budget.unavailable"], 2 * 10 / 22, precision=0.1)


def test_a_rate_does_not_strike_inside_a_dead_unit():
    result = run(
        TRAY,
        MANY,
        LEFT_PARTIAL,
        losing(gpu=1, tray=4),
        faults={"gpu": {**per_host_day(48), "clears_h": 1e-4}},
        incidents=at((1, "tray", 0)),
    )
    assert_agrees(result.replicates.faults, 1 + 2 * 14, precision=7)


def test_a_swap_takes_the_fru_with_the_dead_component():
    result = run(BOARDS, fleet={"hosts": 10}, incidents=at((1, "gpu", *range(10))))
    assert host_hours(result) == {SWAPPING: 30}
    assert means(result, "parts_used", "good_parts_swapped") == (10, 0)


def test_a_swap_fixes_hidden_faults_in_that_fru_alone():
    result = run(
        BOARDS,
        MANY,
        fleet={"hosts": 30},
        faults={"hot": {"unit": "board", "effect": "straggle", "slowdown": 2, "detect_h": None}},
        incidents=at((1, "hot", *range(30)), (1.001, "gpu", *range(30))),
    )
    assert_agrees(hours_a_host(result, SLOW) / 20, 3 / 4, precision=0.1)


def test_two_dead_gpus_need_one_swap_only_if_they_share_a_board():
    result = run(
        BOARDS,
        MANY,
        run={"days": 10},
        faults={"gpu": per_host_day(10)},
        repair={"remedies": {"swap": {"time_h": 0}}},
        policy={"partial": {"name": "at_k_dead", "k": 2}},
    )
    assert_agrees(result.replicates.parts_used / (result.replicates.faults // 2), 2 - 1 / 7, precision=0.07)


def test_fixed_by_overrides_the_sure_fix_of_a_swap():
    faults = {"gpu": {"fixed_by": {"swap": 0.5}}}
    result = run(
        BOARDS,
        MANY,
        run={"days": 3},
        fleet={"hosts": 20},
        faults=faults,
        incidents=at((1, "gpu", *range(20))),
    )
    assert_agrees(result.replicates.parts_used / 20, 2, precision=0.4)


def test_several_frus_draw_on_one_part():
    sides = ("front", "rear")
    result = run(
        run={"days": 1},
        fleet={"hosts": 2},
        bom={"frus": {side: {"part": "fan"} for side in sides}},
        faults={side: {"unit": side} for side in sides},
        repair={"remedies": {f"swap_{side}": {"time_h": 1, "fru": side} for side in sides}},
        parts={"fan": {"stock": 1, "lead_time_h": 10}},
        incidents=at((1, "front", 0), (4, "rear", 1)),
    )
    assert host_hours(result) == {SWAPPING: 2, NO_PART: 7}


@pytest.mark.parametrize(("in_service", "slow_h"), [(True, 6), (False, 21)])
def test_only_a_remedy_in_service_reaches_a_busy_host(in_service, slow_h):
    """Half the NICs make a step of 2 seconds one of 3."""
    result = run(SMART_NICS, repair={"remedies": {"restart": {"in_service": in_service}}})
    assert host_hours(result) == {"serving.degraded_nic": slow_h}
    assert job_budget(result) == {"useful": 24 - slow_h / 3, "slow_network": slow_h / 3}


def test_a_unit_with_the_last_nic_takes_the_host_down():
    result = run(SMART_NICS, bom={"nodes": {"nic": {"count": 1, "loses": {"nics": 8}}}})
    assert job_budget(result) == {"useful": 18, "waiting": 6}


@pytest.mark.parametrize(
    ("policy", "later", "partial_h", "repairs"),
    [
        ("at_once", [], 0, 1),
        ("when_idle", [], 9, 1),  # The job hung for half an hour, so it ends at 10.5.
        ({"name": "at_k_dead", "k": 2}, [], 22.5, 0),
        ({"name": "at_k_dead", "k": 2}, [(6, "gpu", 0)], 4.5, 1),
        ("next_visit", [(8, "dead", 1)], 6.5, 2),
        ("next_visit", [(8, "dead", 2)], 22.5, 1),
    ],
)
def test_the_policy_says_how_long_a_host_stays_partial(policy, later, partial_h, repairs):
    result = run(
        RACKS,
        incidents=at((1, "gpu", 0), *later),
        jobs={"j": {"accelerators": 2, "steps": 10 * 3600}},
        policy={"partial": policy},
    )
    spent = host_hours(result)
    assert (spent.get(PARTIAL, 0), spent.get(WORKING, 0)) == (partial_h, 3 * repairs)


def test_a_job_of_whole_hosts_leaves_a_partial_one_idle():
    result = run(
        RACKS, incidents=at((1, "gpu", 0)), jobs={"j": {"hosts": 4}}, policy={"partial": "when_idle"}
    )
    assert host_hours(result) == {UNDETECTED: 0.5, WORKING: 3}
    assert job_budget(result) == {"useful": 20.5, "detection": 0.5, "waiting": 3}


def test_losing_the_last_accelerator_is_a_crash_under_any_policy():
    fleet = {"accelerators_per_host": 2}
    result = run(
        RACKS, fleet=fleet, incidents=at((1, "gpu", 0), (5, "gpu", 0)), policy={"partial": "next_visit"}
    )
    assert host_hours(result) == {UNDETECTED: 1, PARTIAL: 3.5, WORKING: 3}


def test_the_time_budget_of_a_partial_host():
    """Four jobs of 2 fill the host. From 1.5 on, three fit, one accelerator is dead and one is left over."""
    result = run(
        RACKS,
        LEFT_PARTIAL,
        fleet={"hosts": 1, "hosts_per_rack": 1},
        incidents=at((1, "gpu", 0)),
        jobs={"j": {"accelerators": 2, "count": 4, "restart_min": 30}},
    )
    assert accelerator_hours(result) == {
        "useful": 8 * 1 + 6 * 22,
        "restart": 6 * 0.5,
        "idle": 22.5,
        "unavailable": 8 * 0.5 + 22.5,
    }
    assert means(result, "interruptions", "accelerator_availability", "utilization") == pytest.approx(
        (4, 1 - 26.5 / 192, 143 / 192)
    )


@pytest.mark.parametrize("network", ["switched", "torus"])
@pytest.mark.parametrize(("host", "stopped"), [(0, 2), (1, 1), (2, 0)])
def test_a_crash_stops_the_small_jobs_that_share_the_host(network, host, stopped):
    result = run(
        RACKS,
        fleet={"hosts": 16, "accelerators_per_host": 4},
        network={"kind": network},
        incidents=at((1, "dead", host)),
        jobs={"j": {"accelerators": 2, "count": 3, "restart_min": 60}},
    )
    assert mean(result, "interruptions") == stopped
    assert accelerator_hours(result)["useful"] == 2 * (3 * 24 - stopped)


def test_a_small_job_goes_where_it_leaves_the_fewest_free():
    jobs = {name: {"accelerators": size} for name, size in (("a", 5), ("b", 6), ("c", 2))}
    result = run(RACKS, incidents=at((1, "dead", 1)), jobs=jobs)
    assert means(result, *(f"jobs.{name}.interruptions" for name in jobs)) == (0, 1, 1)


@pytest.mark.parametrize("network", ["switched", "torus"])
def test_a_small_job_takes_a_partial_host_before_a_whole_one(network):
    result = run(
        RACKS,
        fleet={"hosts": 16, "accelerators_per_host": 4},
        network={"kind": network},
        incidents=at((1, "gpu", 15), (3, "dead", 0), (10, "dead", 15)),
        jobs={"j": {"accelerators": 2}},
        policy={"partial": {"name": "at_k_dead", "k": 2}},
    )
    assert mean(result, "interruptions") == 2

"""Slices on a pod of cubes."""

import itertools

import pytest
from pytest import approx  # noqa: PT013

from fleetsim.scenario.geometry import pod_of
from fleetsim.sim.capacity.layout import Layout
from tests.support import at, job_hours, mean, run, scenario

POD = {
    "run": {"days": 1},
    "fleet": {"hosts": 1024, "accelerators_per_host": 4},
    "network": {"kind": "torus", "link_gbyte_s": 50},
    "faults": {
        "dead": {"fixed_by": {"fix": 1}},
        "link": {"effect": "nic_down", "fixed_by": {"fix": 1}},
        "slow": {"effect": "straggle", "slowdown": 2, "fixed_by": {"fix": 1}},
    },
    "repair": {"remedies": {"fix": {"time_h": 6}}},
}
STATIC = {"network": {"wiring": "static"}}


@pytest.mark.parametrize(
    ("wiring", "size", "chips", "links", "hops"),
    [
        ("ocs", {"hosts": 16}, 64, 6, 6),
        ("ocs", {"accelerators": 2048}, 2048, 6, 20),
        ("ocs", {"shape": [4, 4, 32]}, 512, 6, 20),
        ("ocs", {"hosts": 8}, 32, 3, 7),
        ("ocs", {"hosts": 1}, 4, 2, 2),
        ("static", {"hosts": 16}, 64, 3, 9),
        ("static", {"shape": [16, 4, 4]}, 256, 4, 14),
        ("static", {"hosts": 1024}, 4096, 6, 24),
    ],
)
def test_wraparound_sets_the_allreduce(wiring, size, chips, links, hops):
    result = run(
        POD, network={"wiring": wiring, "latency_us": 100}, jobs={"j": {**size, "gradient_gbyte": 150}}
    )
    assert mean(result, "step_mean_s") == approx(1 + 2 * (chips - 1) / chips * 3 / links + 2 * hops * 1e-4)


def test_a_lost_link_halves_one_axis():
    result = run(POD, jobs={"j": {"hosts": 32, "gradient_gbyte": 150}}, incidents=at((0, "link", 20)))
    assert mean(result, "step_mean_s") == approx(1 + 2 * 127 / 128 * 3 / 5)


@pytest.mark.slow
def test_a_second_lost_link_in_a_ring_is_a_crash():
    """A cube has 48 rings of 4 links. Two hosts along z share 4 of them, and each has 12 links."""
    result = run(
        POD,
        run={"replicates": 600},
        fleet={"hosts": 32},
        jobs={"j": {"hosts": 16}},
        incidents=at((1, "link", 0, 1)),
    )
    crashes = result.replicates.interruptions.sum()
    assert abs(crashes - 600 * 4 / 144) < 4 * (600 * 4 / 144) ** 0.5
    assert crashes > 0


def test_every_link_of_a_slice_lies_in_one_ring_of_the_right_length():
    layout = Layout(pod_of(scenario(POD)), (1, 2, 3), whole_cubes=True)
    rings = sorted(layout.ring_of(rank, (link + 0.5) / 12) for rank in range(96) for link in range(12))
    assert {(ring.axis, len(list(same))) for ring, same in itertools.groupby(rings)} == {
        (0, 4),
        (1, 8),
        (2, 12),
    }


def test_a_crash_takes_a_spare_cube_and_strands_the_old_one():
    result = run(
        POD, fleet={"hosts": 48}, jobs={"j": {"hosts": 32, "restart_min": 60}}, incidents=at((2, "dead", 5))
    )
    assert mean(result, "goodput") == approx(23 / 24)
    assert mean(result, "time_budget.stranded") == approx(15 * 6 / (48 * 24))
    assert mean(result, "time_budget.idle") == approx(16 * 18 / (48 * 24))


def test_a_cube_with_a_host_down_is_no_spare():
    result = run(
        POD, fleet={"hosts": 48}, jobs={"j": {"hosts": 32}}, incidents=at((1, "dead", 40), (2, "dead", 5))
    )
    assert job_hours(result, "waiting") == approx(5)


def test_static_wiring_needs_a_box():
    """In a 2x2x2 pod, two opposite corners touch every half."""
    sections = {"fleet": {"hosts": 128}, "jobs": {"j": {"hosts": 64}}}
    assert mean(run(POD, **sections, incidents=at((1, "dead", 0, 127))), "goodput") == 1
    assert job_hours(run(POD, STATIC, **sections, incidents=at((1, "dead", 0, 127))), "waiting") == approx(6)
    for other_corner in (16, 32, 64, 48, 80, 96):
        assert mean(run(POD, STATIC, **sections, incidents=at((1, "dead", 0, other_corner))), "goodput") == 1


def test_small_slices_share_a_cube_and_leave_whole_ones_alone():
    jobs = {"small": {"hosts": 4, "count": 3}, "cube": {"hosts": 16}}
    result = run(POD, fleet={"hosts": 48}, jobs=jobs, incidents=at((1, "dead", 0), (2, "dead", 16)))
    assert (mean(result, "goodput"), mean(result, "interruptions")) == (1, 2)


@pytest.mark.parametrize(("wiring", "hosts"), [("ocs", 32), ("static", 32), ("ocs", 2)])
def test_every_kind_of_slice_can_evict(wiring, hosts):
    result = run(
        POD,
        network={"wiring": wiring},
        jobs={"j": {"hosts": hosts, "restart_min": 60}},
        policy={"degraded": "evict"},
        incidents=at((1, "slow", 1)),
    )
    assert mean(result, "goodput") == approx(23 / 24)
    assert mean(result, "repair_p50_h") == 6


@pytest.mark.parametrize("small", [{"hosts": 16, "count": 2}, {"hosts": 8, "count": 4}])
def test_small_jobs_stay_out_of_the_box_that_a_large_one_waits_for(small):
    jobs = {"big": {"hosts": 32}, "small": small}
    result = run(POD, STATIC, fleet={"hosts": 64}, jobs=jobs, incidents=at((1, "dead", 0), (2, "dead", 48)))
    assert mean(result, "jobs.big.goodput") == approx(18 / 24)
    assert mean(result, "jobs.small.goodput") == approx(1 - 6 / 24 / small["count"])

"""A job's AllReduce against the formulas of docs/model/collectives.md, worked out by hand."""

import pytest
from pytest import approx  # noqa: PT013

from fleetsim import InputError
from tests.support import at, job_hours, mean, run, scenario

# A port moves 1 GB/s, so n is 8 s, and a healthy ring takes 1.75 n.
BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 9, "nics_per_host": 4},
    "network": {"nic_gbit_s": 2},
    "faults": {"nic": {"effect": "nic_down", "detect_h": None}, "dead": {"clears_h": 100}},
    "jobs": {"j": {"hosts": 8, "compute_s": 10, "gradient_gbyte": 8}},
}
SHARDED = {"jobs": {"j": {"hosts_per_replica": 2}}}
PIPELINE = 65 / 64


def losing(nics_by_host, hour=0):
    return [(hour, "nic", host) for host, nics in nics_by_host.items() for _ in range(nics)]


def allreduce_s(collective, lost, *layers, **network):
    network = {"collective": collective, **network}
    result = run(BASE, *layers, network=network, incidents=at(*losing(lost)))
    assert mean(result, "step_mean_s") == approx(10 + mean(result, "allreduce_mean_s"))
    return mean(result, "allreduce_mean_s")


# Lost NICs by host. One, two and three lost make l = 4/3, 2 and 4.
MILD, HALF, TWO_HALVES, MIXED = {3: 1}, {3: 2}, {3: 2, 6: 2}, {1: 3, 5: 1}
MOSTLY_MILD = {0: 3, 1: 1, 2: 1, 3: 1, 4: 1, 5: 1}


@pytest.mark.parametrize(
    ("collective", "lost", "times_n"),
    [
        ("ring", {}, 1.75),
        ("ring", HALF, 3.5),
        ("ring", TWO_HALVES, 3.5),
        ("ring", MIXED, 7),
        ("tree", {}, 2 / 0.92),
        ("tree", HALF, 4 / 0.92),
        ("tree", MIXED, 8 / 0.92),
        ("r2ccl", {}, 1.75),
        ("r2ccl", MILD, 1.75 * 4 / 3),  # The last pass would cost 4 Y, and save 7/3 Y.
        ("r2ccl", HALF, (24 / 7 + 2) * 49 / 97),  # h = 7, W = 2, Y = 49/97
        ("r2ccl", TWO_HALVES, (65 / 21 + 13 / 6) * 49 / 89),  # h = 6, W = 13/6, Y = 49/89
        ("r2ccl", MIXED, (16 / 9 + 4) * 63 / 79),  # h = 3, W = 4, Y = 63/79
        ("r2ccl", MOSTLY_MILD, (3 + 4) * 0.7),  # h = 4, s = 4/3, W = 4, Y = 0.7
        ("optcc", {}, 1.75),
        ("optcc", MILD, 14 / 7.75 * PIPELINE),
        ("optcc", {2: 1, 3: 1, 7: 1}, 14 / 7.25 * PIPELINE),
        ("optcc", HALF, 2 * PIPELINE),
        ("optcc", {0: 2, 3: 2, 6: 2}, 14 / 6.5 * PIPELINE),
        ("optcc", MIXED, 4 * PIPELINE),
        ("optcc", dict.fromkeys(range(8), 2), 3.5),
        ("best", {}, 1.75),
        ("best", MIXED, 4 * PIPELINE),
    ],
)
def test_bandwidth_terms(collective, lost, times_n):
    assert allreduce_s(collective, lost) == approx(8 * times_n)


@pytest.mark.parametrize(
    ("collective", "hop_s", "seconds"),
    [
        ("ring", 0.1, 28 + 1.4),
        ("tree", 0.1, 32 / 0.92 + 0.6),
        ("r2ccl", 0.1, 8 * 266 / 97 + 2.1),
        ("r2ccl", 1, 28 + 14),  # the ring
        ("optcc", 0.1, 16 * 6 / 5 + 8 * 0.6),  # k = 5
        ("optcc", 0.5, 28 + 7),  # the ring; k = 3 takes 39.3
        ("best", 0.1, 16 * 6 / 5 + 8 * 0.6),  # optcc
        ("best", 0.5, 8 * 266 / 97 + 10.5),  # r2ccl
        ("best", 2, 32 / 0.92 + 12),  # the tree
    ],
)
def test_hops(collective, hop_s, seconds):
    assert allreduce_s(collective, HALF, latency_us=hop_s * 1e6) == approx(seconds)


def test_the_depth_of_a_tree_is_rounded_down():
    assert allreduce_s("tree", {}, {"jobs": {"j": {"hosts": 7}}}, latency_us=1e6) == approx(16 / 0.92 + 4)


@pytest.mark.parametrize(
    ("collective", "lost", "gbyte_s", "seconds"),
    [
        ("ring", {}, 7, 14 + 2 / 64),
        ("ring", {}, 0.7, 20 + 14 / 64),
        ("ring", HALF, 0.7, 28 + 20 / 64),
        ("optcc", HALF, 0.7, 20 + 16.25 / 64),
        ("tree", {}, 7, 16 / 0.92 + 2 / 64),
    ],
)
def test_links_inside_a_host_work_at_the_same_time(collective, lost, gbyte_s, seconds):
    inside = {"intra_host_gbyte_s": gbyte_s, "intra_host_latency_us": 10_000}
    assert allreduce_s(collective, lost, **inside) == approx(seconds + 14 * 0.01)


@pytest.mark.parametrize("collective", ["ring", "tree", "r2ccl", "optcc", "best"])
@pytest.mark.parametrize(("accelerators", "seconds"), [(8, 2 + 0.14), (2, 8 / 7 + 0.02)])
def test_a_job_in_one_host_uses_no_nic(collective, accelerators, seconds):
    network = {"intra_host_gbyte_s": 7, "intra_host_latency_us": 10_000, "latency_us": 1e6}
    small = {"jobs": {"j": {"accelerators": accelerators}}}
    assert allreduce_s(collective, {0: 2}, small, **network) == approx(seconds)


# Two rings of four hosts, the even and the odd ranks, with n = 4 s.
ONE_IN_A_RING, TWO_IN_A_RING = 4 * 6 / 3.75 * PIPELINE, 4 * 6 / 3.5 * PIPELINE


@pytest.mark.parametrize(
    ("collective", "lost", "seconds"),
    [
        ("ring", {}, 6),
        ("ring", {0: 1, 1: 2}, 12),
        ("optcc", {0: 1}, ONE_IN_A_RING),
        ("optcc", {0: 1, 1: 1}, ONE_IN_A_RING),
        ("optcc", {0: 1, 2: 1}, TWO_IN_A_RING),
        ("optcc", {0: 1, 1: 1, 7: 1}, TWO_IN_A_RING),
    ],
)
def test_the_step_waits_for_the_slowest_ring(collective, lost, seconds):
    assert allreduce_s(collective, lost, SHARDED) == approx(seconds)


def test_the_slowest_ring_need_not_hold_the_slowest_host():
    fine = {"fleet": {"nics_per_host": 8}, "network": {"nic_gbit_s": 1}}
    # Alone in its ring, l = 8/5 gives 6 / 3.625. Three hosts at l = 4/3 give 6 / 3.25.
    assert allreduce_s("optcc", {0: 3, 1: 2, 3: 2, 5: 2}, SHARDED, fine) == approx(4 * 6 / 3.25 * PIPELINE)


def test_sharded_replicas_have_shorter_rings_and_reduce_nothing_inside_a_host():
    network = {"intra_host_gbyte_s": 0.1, "intra_host_latency_us": 1e6, "latency_us": 100_000}
    assert allreduce_s("ring", {}, SHARDED, **network) == approx(6 + 0.6)


def test_a_single_replica_reduces_nothing():
    assert allreduce_s("ring", HALF, {"jobs": {"j": {"hosts_per_replica": 8}}}, latency_us=1e6) == 0


@pytest.mark.parametrize(("other", "seconds"), [(3, TWO_IN_A_RING), (2, ONE_IN_A_RING)])
def test_a_spare_takes_the_ring_of_its_rank(other, seconds):
    incidents = at((1, "dead", 1), (2, "nic", 8, other))
    result = run(BASE, SHARDED, network={"collective": "optcc"}, incidents=incidents)
    assert mean(result, "useful_steps") == approx(2 * 3600 / 16 + 22 * 3600 / (10 + seconds))


def test_the_mean_allreduce_is_over_steps_and_includes_what_overlap_hides():
    jobs = {"j": {"compute_s": 20, "overlap": 0.8}}
    result = run(BASE, jobs=jobs, incidents=at(*losing(HALF, hour=8)))
    healthy, slow = 8 * 3600 / 20, 16 * 3600 / 32
    assert mean(result, "useful_steps") == approx(healthy + slow)
    assert mean(result, "allreduce_mean_s") == approx((14 * healthy + 28 * slow) / (healthy + slow))
    assert job_hours(result, "slow_network") == approx(16 * 12 / 32)


def test_the_mean_allreduce_counts_lost_steps_and_not_the_warm_up():
    result = run(
        BASE,
        run={"warmup_days": 1},
        jobs={"j": {"checkpoint_min": "never"}},
        incidents=at(*losing(HALF, hour=1), (20, "dead", 3)),
    )
    healthy, slow = 5 * 3600 / 24, 19 * 3600 / 38
    assert mean(result, "allreduce_mean_s") == approx((14 * healthy + 28 * slow) / (healthy + slow))


@pytest.mark.parametrize(
    ("collective", "evictions", "steps"),
    [("ring", 1, 23 * 3600 / 24), ("optcc", 0, 3600 / 24 + 23 * 3600 / (10 + 8 * 14 / 7.75 * PIPELINE))],
)
def test_break_even_weighs_the_jobs_own_algorithm(collective, evictions, steps):
    # Over the 23 h that are left, the host costs 3.7 h in a ring and 0.6 h under optcc. A restart costs 1 h.
    result = run(
        BASE,
        network={"collective": collective},
        faults={"nic": {"detect_h": 0}},
        jobs={"j": {"restart_min": 60}},
        policy={"degraded": "break_even"},
        incidents=at(*losing(MILD, hour=1)),
    )
    assert mean(result, "evictions") == evictions
    assert mean(result, "useful_steps") == approx(steps)


def test_a_policy_for_slow_hosts_sees_which_ring_they_are_in():
    def step_seen(*hosts):
        seen = []
        sections = {"faults": {"nic": {"detect_h": 0}}, "network": {"collective": "optcc"}}
        policies = {"mine": lambda: lambda view: seen.append(view) or "keep"}
        incidents = at((1, "nic", *hosts))
        run(BASE, SHARDED, sections, incidents=incidents, policy={"degraded": "mine"}, policies=policies)
        return seen[-1].step_time_s - 10, seen[-1].step_time_after_s - 10

    # There is one spare.
    assert step_seen(0, 2) == approx((TWO_IN_A_RING, ONE_IN_A_RING))
    assert step_seen(0, 1) == approx((ONE_IN_A_RING, ONE_IN_A_RING))


TORUS = {
    "fleet": {"hosts": 16, "accelerators_per_host": 4},
    "network": {"kind": "torus"},
    "jobs": {"j": {"hosts": 16, "gradient_gbyte": 8}},
}


@pytest.mark.parametrize(
    ("base", "sections", "key"),
    [
        (BASE, {"network": {"collective": "rign"}}, "network.collective"),
        (BASE, {"network": {"intra_host_gbyte_s": 0}}, "network.intra_host_gbyte_s"),
        (BASE, {"network": {"intra_host_latency_us": -1}}, "network.intra_host_latency_us"),
        (BASE, {"jobs": {"j": {"hosts_per_replica": 0}}}, "jobs.j.hosts_per_replica"),
        (BASE, {"jobs": {"j": {"hosts_per_replica": 3}}}, "jobs.j.hosts_per_replica"),
        (BASE, {"jobs": {"j": {"hosts_per_replica": 16}}}, "jobs.j.hosts_per_replica"),
        (BASE, {"jobs": {"j": {"accelerators": 4, "hosts_per_replica": 2}}}, "jobs.j.hosts_per_replica"),
        (TORUS, SHARDED, "jobs.j.hosts_per_replica"),
    ],
)
def test_refusals(base, sections, key):
    with pytest.raises(InputError, match=key):
        scenario(base, sections)


@pytest.mark.parametrize(
    ("layers", "key", "value"),
    [
        ((TORUS,), "collective", "optcc"),
        ((TORUS,), "intra_host_gbyte_s", 3),
        ((BASE, SHARDED), "intra_host_gbyte_s", 3),
    ],
)
def test_a_setting_that_does_nothing_is_warned_of(layers, key, value):
    warnings = run(*layers, network={key: value}).summary["warnings"]
    assert any(f"network.{key}" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("network", "warns"),
    [
        ({"latency_us": 100}, False),
        ({"latency_us": 100, "collective": "optcc"}, True),
        ({"latency_us": 10, "collective": "optcc"}, False),
        ({"latency_us": 1e6}, True),
    ],
)
def test_a_long_hop_is_warned_of_where_it_weighs(network, warns):
    assert any("long for a hop" in text for text in run(BASE, network=network).summary["warnings"]) == warns


def test_a_lone_replica_is_warned_of():
    warnings = run(BASE, jobs={"j": {"hosts_per_replica": 8}}).summary["warnings"]
    assert any("gradient_gbyte does nothing" in warning for warning in warnings)

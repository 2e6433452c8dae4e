"""Inference in the fleet: replicas that slow down, die and reload, before one queue of requests."""

import numpy as np
import pytest

from tests.queues import DEAD, fleet, life, replay
from tests.support import at, exponential, mean, run
from tests.twin.requests import erlang_c_quantile, run_requests


def service(**keys):
    return {"services": {"s": keys}}


@pytest.mark.parametrize(("replicas", "slots", "load"), [(1, 1, 0.5), (4, 2, 0.9), (10, 16, 0.98)])
def test_p99_is_erlang_c(replicas, slots, load):
    demand = {"requests_per_s": 10 * replicas * slots * load, "service_ms": exponential(100)}
    result = run(fleet(10), service(replicas=replicas, slots_per_replica=slots, **demand))
    for name, level in (("request_p50_ms", 0.5), ("request_p99_ms", 0.99)):
        assert mean(result, name) == pytest.approx(
            100 * erlang_c_quantile(replicas * slots, load, level), rel=0.02
        )
    assert mean(result, "fleet_goodput") == pytest.approx(load * replicas / 10)
    assert mean(result, "time_budget.headroom") == pytest.approx((1 - load) * replicas / 10)


@pytest.mark.slow
@pytest.mark.parametrize("timeout_ms", [None, 60_000])
def test_p99_matches_a_twin_through_a_failure_and_an_overload(timeout_ms):
    """One replica of four straggles in hour 1, another is gone for 40 minutes, and hour 4 asks too much."""
    request = {
        "service_ms": {"dist": "lognormal", "mean": 2000, "sigma": 0.5},
        "slo_ms": 8000,
        "timeout_ms": timeout_ms,
    }
    by_hour = [1, 1, 1, 1, 1.3] + [1] * 19
    result = run(
        fleet(4, days=0.25),
        service(
            replicas=4, slots_per_replica=4, requests_per_s=6.8, by_hour=by_hour, reload_min=10, **request
        ),
        faults={"dead": {"clears_h": 0.5}, "slow": {"effect": "straggle", "slowdown": 1.5, "clears_h": 1}},
        incidents=at((1, "slow", 0), (2, "dead", 1)),
    )
    whole = ((1, 16),)
    stretches = [
        (3600, 6.8, whole),
        (3600, 6.8, ((1, 12), (1.5, 4))),
        (2400, 6.8, ((1, 12),)),
        (4800, 6.8, whole),
        (3600, 6.8 * 1.3, whole),
        (3600, 6.8, whole),
    ]
    request["service_ms"] = result.scenario.services["s"].service_ms
    twins = [run_requests(stretches, seed, **request) for seed in range(3)]
    p99_ms = np.mean([np.quantile(twin.latencies_ms, 0.99) for twin in twins])
    assert mean(result, "request_p99_ms") == pytest.approx(p99_ms, rel=0.1)
    within = np.mean([twin.within_slo / len(twin.latencies_ms) for twin in twins])
    assert mean(result, "slo_attainment") == pytest.approx(within, abs=0.02)
    timed_out = np.mean([twin.timed_out / len(twin.latencies_ms) for twin in twins])
    assert mean(result, "timeout_share") == pytest.approx(timed_out, rel=0.1)
    assert mean(result, "services.s.replica_availability") == pytest.approx(1 - 40 / 60 / 24)


def test_a_replica_has_the_step_of_a_job_like_it():
    step = {"compute_s": 0.02, "jitter": 0.1, "copy_us": 4000, "workers_per_link": 2, "speed_spread": 0}
    broken = {
        "faults": {"nic": {"effect": "nic_down", "detect_h": None}},
        "incidents": at((0, "nic", 0)),
        "policy": {"offsets": "static"},
    }
    job = run(fleet(4, 8), broken, jobs={"j": {"hosts": 4, "gradient_gbyte": 2, **step}})
    served = run(
        fleet(4, 8), broken, service(hosts_per_replica=4, allreduce_gbyte=2, requests_per_s=1e-3, **step)
    )
    assert mean(served, "request_p50_ms") == pytest.approx(100 * mean(job, "step_mean_s") / 0.02, rel=0.01)
    assert mean(served, "time_budget.slow_network") > 0


def test_a_dead_replica_displaces_a_job_and_reloads():
    result, events = replay(
        [(0, 20, 1)],
        fleet(2),
        DEAD,
        service(priority=1, reload_min=30, timeout_ms=1000),
        incidents=at((3, "dead", 0)),
        scheduler={"preempt_after_h": 0},
    )
    assert life(events, 0)[1:3] == [(3, "preempted"), (13, "resumed")]
    assert mean(result, "timeout_share") == pytest.approx(0.5 / 48, rel=0.01)
    assert list(result.daily["request_p99_ms"] == 1000) == [True, False]
    assert mean(result, "worst_day_request_p99_ms") == 1000


def test_a_backlog_that_grows_without_bound_is_censored_and_warned_of():
    result = run(fleet(1), service(requests_per_s=12))
    assert mean(result, "request_p99_ms") is None
    assert mean(result, "services.s.requests") == pytest.approx(12 * 48 * 3600)
    assert mean(result, "worst_day_request_p99_ms") is None
    assert sum("without bound" in w or "hide its request_p99" in w for w in result.summary["warnings"]) == 2


def test_a_request_belongs_to_the_day_on_which_it_arrived():
    """The only replica is gone from hour 30 to hour 72, and then clears the backlog in no time."""
    result = run(
        fleet(1, days=4),
        service(slots_per_replica=10_000, requests_per_s=1),
        faults={"dead": {"clears_h": 42}},
        incidents=at((30, "dead", 0)),
    )
    assert list(result.daily["slo_attainment"]) == pytest.approx([1, 0.25, 0, 1], abs=0.005)
    p99_h = result.daily["request_p99_ms"] / 3.6e6
    assert list(p99_h) == pytest.approx([0, 42, 24, 0], rel=0.12, abs=1e-3)
    assert mean(result, "worst_day_request_p99_ms") / 3.6e6 == pytest.approx(42, rel=0.02)


@pytest.mark.parametrize(("load", "timeout_ms"), [(0.5, 200), (0.9, 400), (1.2, 1000)])
def test_work_on_requests_that_time_out_is_lost(load, timeout_ms):
    request = {"service_ms": exponential(100), "slo_ms": timeout_ms, "timeout_ms": timeout_ms}
    result = run(fleet(1), service(slots_per_replica=4, requests_per_s=40 * load, **request))
    request["service_ms"] = result.scenario.services["s"].service_ms
    twin = run_requests([(3000, 40 * load, ((1, 4),))], 0, **request)
    assert mean(result, "time_budget.lost_work") == pytest.approx(twin.late_s / 12_000, abs=0.015)
    assert mean(result, "fleet_goodput") == pytest.approx((twin.work_s[1] - twin.late_s) / 12_000, abs=0.015)

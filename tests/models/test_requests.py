import itertools
import math
import random

import numpy as np
import pytest

from fleetsim.models.latencies import Latencies
from fleetsim.models.requests import RequestQueue
from fleetsim.scenario.draws import Empirical, Exponential, Gamma, Lognormal, Mixture, Weibull
from tests.twin.requests import (
    erlang_c_quantile,
    erlang_c_tail,
    fixed_service_quantile,
    run_requests,
    settled,
)

SLO_MS = 400.0
# Each has a mean of 100 ms, so a slot serves 10 requests a second.
EXPONENTIAL = Exponential(dist="exponential", mean=100)
LOGNORMAL = Lognormal(dist="lognormal", mean=100, sigma=1)
DRAWS = {
    "fixed": 100.0,
    "exponential": EXPONENTIAL,
    "lognormal": LOGNORMAL,
    "weibull": Weibull(dist="weibull", mean=100, shape=0.8),
    "gamma": Gamma(dist="gamma", mean=100, shape=4),
    "mixture": Mixture(dist="mixture", weights=(3, 1), means=(50, 250)),
    "empirical": Empirical(dist="empirical", values=(20, 30, 50, 100, 300)),
}
every_draw = pytest.mark.parametrize("service_ms", DRAWS.values(), ids=DRAWS)


def like(count):
    return ((1.0, count),)


def modeled(pieces, service_ms, timeout_ms=None):
    queue = RequestQueue(service_ms, SLO_MS, timeout_ms)
    for piece in pieces:
        queue.advance(*piece)
    return queue.close()[0]


def backlog(queue):
    return sum(page.censored for page in queue.close())


def assert_like_the_twin(pieces, service_ms, timeout_ms=None, runs=1):
    seen = [run_requests(pieces, seed, service_ms, SLO_MS, timeout_ms) for seed in range(runs)]
    latencies_ms = np.concatenate([run.latencies_ms for run in seen])
    page = settled(modeled(pieces, service_ms, timeout_ms))
    assert page.quantiles_ms([0.99])[0] == pytest.approx(np.quantile(latencies_ms, 0.99), rel=0.1)
    for name in ("within_slo", "timed_out"):
        share = sum(getattr(run, name) for run in seen) / len(latencies_ms)
        assert getattr(page, name) / page.requests == pytest.approx(share, abs=0.02), name


@pytest.mark.parametrize("slots", [1, 2, 8, 64, 10_000])
@pytest.mark.parametrize("load", [0.1, 0.5, 0.8, 0.95, 0.99])
def test_a_steady_queue_matches_erlang_c(slots, load):
    page = modeled([(1e8, 10 * slots * load, like(slots))], EXPONENTIAL)
    exact_ms = [100 * erlang_c_quantile(slots, load, level) for level in (0.5, 0.99)]
    assert page.quantiles_ms([0.5, 0.99]) == pytest.approx(exact_ms, rel=0.02)
    assert page.within_slo / page.requests == pytest.approx(1 - erlang_c_tail(slots, load, 4), abs=0.005)


@pytest.mark.parametrize(("slots", "load"), [(1, 0.8), (2, 0.5), (4, 0.5), (8, 0.7), (16, 0.8), (128, 0.95)])
def test_fixed_service_is_near_the_exact_answer(slots, load):
    page = modeled([(1e8, 10 * slots * load, like(slots))], 100.0)
    assert page.quantiles_ms([0.99]) == pytest.approx(
        [100 * fixed_service_quantile(slots, load, 0.99)], rel=0.05
    )


@pytest.mark.parametrize(
    ("service_ms", "exact"), [(EXPONENTIAL, erlang_c_quantile), (100.0, fixed_service_quantile)]
)
def test_the_twin_matches_the_exact_answers(service_ms, exact):
    seen = run_requests([(3000, 20, like(4))], 0, service_ms, SLO_MS)
    assert np.quantile(seen.latencies_ms, 0.99) == pytest.approx(100 * exact(4, 0.5, 0.99), rel=0.05)


@every_draw
def test_one_slot_has_the_mean_of_pollaczek_and_khinchine(service_ms):
    levels = 1 - np.geomspace(1, 1e-7, 2000)

    def moment(load, power):
        times_ms = modeled([(1e12, 10 * load, like(1))], service_ms).quantiles_ms(levels)
        return np.trapezoid(np.array(times_ms) ** power, levels)

    assert moment(1e-10, 1) == pytest.approx(100, rel=0.01)
    assert moment(0.7, 1) == pytest.approx(100 + 0.007 * moment(1e-10, 2) / (2 * 0.3), rel=0.02)


@every_draw
def test_a_steady_queue_matches_the_twin(service_ms):
    assert_like_the_twin([(1000, 56, like(8))], service_ms)


CHANGES = {
    "failure": (30, 112, like(8)),
    "overload": (30, 240, like(16)),
    "outage": (10, 112, ()),
    "slowdown": (30, 112, ((1.0, 8), (10.0, 8))),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize(("service_ms", "timeout_ms"), [(100.0, None), (LOGNORMAL, None), (LOGNORMAL, 3000)])
def test_a_backlog_and_its_draining_match_the_twin(change, service_ms, timeout_ms):
    assert_like_the_twin([(5, 112, like(16)), change, (80, 112, like(16))], service_ms, timeout_ms, runs=5)


def test_unlike_slots_are_as_busy_as_in_the_twin():
    piece = (2000, 30, ((1.0, 4), (3.0, 6)))
    seen = run_requests([piece], 0, LOGNORMAL, SLO_MS)
    busy = [seen.work_s[stretch] / count / 2000 for stretch, count in piece[2]]
    assert RequestQueue(LOGNORMAL, SLO_MS, None).advance(*piece) == pytest.approx(busy, abs=0.015)
    assert_like_the_twin([piece], LOGNORMAL)


def test_the_busy_time_is_the_work_that_came_though_it_had_to_wait():
    queue = RequestQueue(LOGNORMAL, SLO_MS, None)
    pieces = [(600, 56, like(8)), (600, 56, like(4)), (3600, 56, like(8))]
    busy = [queue.advance(*piece)[0] for piece in pieces]
    assert busy[:2] == pytest.approx([0.7, 1], abs=0.005)
    busy_s = sum(share * s * slots[0][1] for share, (s, _, slots) in zip(busy, pieces, strict=True))
    assert busy_s == pytest.approx(4800 * 56 * 0.1, rel=0.005)


def test_a_backlog_grows_and_drains_by_the_gap_between_demand_and_capacity():
    queue = RequestQueue(100.0, SLO_MS, None)
    queue.advance(3600, 100, like(8))
    assert backlog(queue) == pytest.approx(3600 * 20, rel=0.01)
    queue.advance(900, 40, like(8))
    assert backlog(queue) == pytest.approx(3600 * 10, rel=0.01)
    queue.advance(3600, 40, like(8))
    assert backlog(queue) == 0
    assert queue.close()[0].quantiles_ms([1])[0] == pytest.approx(900_000, rel=0.05)


def test_with_no_slots_every_request_counts_at_the_timeout():
    queue = RequestQueue(100.0, slo_ms=5000, timeout_ms=2000)
    assert queue.advance(3600, 10, ()) == ()
    (page,) = queue.close()
    assert (page.requests, page.timed_out, page.within_slo) == pytest.approx((36_000, 35_980, 0))
    assert page.quantiles_ms([0.01, 0.99]) == [2000, 2000]
    assert page.censored == pytest.approx(20)


def test_requests_that_still_wait_are_censored_and_miss_the_slo():
    queue = RequestQueue(100.0, SLO_MS, None)
    queue.advance(900, 10, like(100))
    queue.advance(100, 10, ())
    (total,) = queue.close()
    assert (total.requests, total.within_slo, total.timed_out) == pytest.approx((10_000, 9000, 0))
    assert total.quantiles_ms([0.5, 0.99]) == [100, math.inf]


def test_no_requests_have_no_quantiles():
    assert math.isnan(Latencies().quantiles_ms([0.99])[0])
    assert math.isnan(modeled([(60, 0, like(4))], LOGNORMAL).quantiles_ms([0.99])[0])


def test_a_request_of_exactly_the_slo_meets_it():
    page = modeled([(60, 1, ((4.0, 100),))], 100.0)
    assert page.within_slo == page.requests == 60


@pytest.mark.parametrize("timeout_ms", [None, 3000])
def test_cutting_the_time_into_more_pieces_changes_little(timeout_ms):
    pieces = [(600, 56, like(8)), (60, 56, like(4)), (600, 56, like(8))]
    cut = [(duration_s / 20, *rest) for duration_s, *rest in pieces for _ in range(20)]
    whole, parts = (modeled(each, LOGNORMAL, timeout_ms) for each in (pieces, cut))
    assert parts.quantiles_ms([0.5, 0.99]) == pytest.approx(whole.quantiles_ms([0.5, 0.99]), rel=0.02)
    assert parts.within_slo == pytest.approx(whole.within_slo, rel=0.005)


def random_pieces(rng):
    slots = [(), like(1), like(8), like(8), ((1.0, 4), (2.5, 4)), like(10_000)]
    durations_s, rates_per_s = [1e-6, 1, 60, 3600], [0, 5, 56, 80, 200]
    return [(rng.choice(durations_s), rng.choice(rates_per_s), rng.choice(slots)) for _ in range(25)]


@pytest.mark.slow
@every_draw
def test_requests_are_conserved(service_ms):
    for seed, timeout_ms in itertools.product(range(2), [None, 50, 3000]):
        queue, total, arrived = RequestQueue(service_ms, SLO_MS, timeout_ms), Latencies(), 0.0
        for piece in random_pieces(random.Random(seed)):
            assert all(0 <= share <= 1 for share in queue.advance(*piece))
            for page in queue.turn_page():
                total.add(page)
            arrived += piece[0] * piece[1]
            assert total.requests + sum(page.requests for page in queue.close()) == pytest.approx(
                arrived, rel=1e-9
            )
            assert total.within_slo + total.timed_out <= total.requests * (1 + 1e-9)
        queue.advance(1e6, 0, like(8))
        assert backlog(queue) == 0


def test_the_same_history_gives_the_same_figures():
    first, second = (modeled(random_pieces(random.Random(0)), LOGNORMAL) for _ in range(2))
    assert first.quantiles_ms([0.5, 0.99]) == second.quantiles_ms([0.5, 0.99])
    assert first.within_slo == second.within_slo

"""The pipeline's transfers give the right sum, and take the time that the closed form says."""

from collections import Counter

import numpy as np
import pytest

from fleetsim.models.allreduce import pipeline
from tests.twin.pipeline_schedule import four_stages, owner_shares, stars
from tests.twin.transfers import Round, Schedule, Transfer, execute, tick_times


def one_slow(hosts, slowdown):
    return [1.0, slowdown, *[1.0] * (hosts - 2)]


def several_slow(seed):
    rng = np.random.default_rng(seed)
    hosts = rng.integers(3, 10)
    down = [*rng.integers(1, 3 if seed % 2 else 8, rng.integers(2, hosts + 1)), *[0] * hosts][:hosts]
    return [8 / (8 - int(nics)) for nics in rng.permutation(down)], int(rng.integers(3, 7))


def assert_is_an_allreduce(schedule, hosts):
    inputs = np.random.default_rng(0).integers(1, 2**50, (hosts, len(schedule.shares), 2))
    assert (execute(schedule, inputs) == inputs.sum(axis=0)).all()
    assert min(schedule.shares) > 0
    assert sum(schedule.shares) == pytest.approx(1, rel=1e-12)
    transfers = [t for ticks, spread in schedule.rounds for batch in (*ticks, spread) for t in batch]
    assert sum(schedule.shares[t.piece] for t in transfers) == pytest.approx(2 * (hosts - 1), rel=1e-12)


def test_data_moves_one_hop_a_tick_and_spread_data_one_a_round():
    first, second = Transfer(0, 1, 0, adds=True), Transfer(1, 2, 0, adds=True)

    def ends_with(*rounds):
        return execute(Schedule([1.0], list(rounds)), np.array([[1], [10], [100]]))[2, 0]

    assert ends_with(Round([[first], [second]], [])) == 111
    assert ends_with(Round([[first, second]], [])) == 110
    assert ends_with(Round([[], [second]], [first])) == 110
    assert ends_with(Round([[first], []], [second])) == 110
    assert ends_with(Round([[]], [first]), Round([[]], [second])) == 111


def test_a_tick_lasts_as_long_as_its_busiest_port_in_either_direction():
    ticks = [[Transfer(0, 2, 0, True), Transfer(1, 2, 0, True), Transfer(2, 0, 0, True)], []]
    schedule = Schedule([0.25, 0.75], [Round(ticks, [Transfer(1, 0, 1, True)])])
    assert tick_times(schedule, [1, 1, 4]) == [4 * 0.5, 0.375]
    assert tick_times(schedule, [1, 8, 1]) == [8 * (0.25 + 0.375), 8 * 0.375]


@pytest.mark.parametrize(("slowdown", "star", "time"), [(2, 0, 2.5), (4 / 3, 5 / 57, 40 / 19)])
def test_five_hosts_and_four_segments_by_hand(slowdown, star, time):
    slowdowns = one_slow(5, slowdown)
    assert owner_shares(slowdowns)[1] == pytest.approx(star)
    assert sum(tick_times(four_stages(slowdowns, 4), slowdowns)) == pytest.approx(time, rel=1e-12)


@pytest.mark.parametrize("slowdown", [1, 8 / 7, 4 / 3, 1.75, 2, 4])
@pytest.mark.parametrize(
    ("hosts", "segments"), [(3, 3), (3, 64), (4, 4), (4, 16), (5, 3), (5, 7), (8, 4), (16, 3)]
)
def test_one_slow_host_takes_just_the_closed_form(hosts, segments, slowdown):
    slowdowns = one_slow(hosts, slowdown)
    schedule = four_stages(slowdowns, segments)
    assert_is_an_allreduce(schedule, hosts)
    times, closed = tick_times(schedule, slowdowns), pipeline(Counter(slowdowns), 1.0, segments)
    assert sum(times) == pytest.approx(closed.bandwidth_s, rel=1e-9)
    assert len(times) == closed.hops


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("make", "rounds_over"), [(stars, 0), (four_stages, 1)])
def test_with_several_slow_hosts_stars_attain_the_closed_form_and_stages_come_close(make, rounds_over, seed):
    slowdowns, segments = several_slow(seed)
    schedule = make(slowdowns, segments)
    assert_is_an_allreduce(schedule, len(slowdowns))
    times, closed = tick_times(schedule, slowdowns), pipeline(Counter(slowdowns), 1.0, segments)
    round_s = closed.bandwidth_s / (segments + 1)
    assert -1 - 1e-9 < (sum(times) - closed.bandwidth_s) / round_s < rounds_over + 1e-9
    assert len(times) <= closed.hops

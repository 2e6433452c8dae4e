import numpy as np
import pytest

from fleetsim.models.arrival_cycles import daily_cycle, weekly_cycle
from fleetsim.models.failure_scaling import clumping, poisson_rate, size_exponent


@pytest.mark.parametrize(("burst", "spell_h"), [(1, 1), (20, 1), (5, 7)])
def test_cycles_are_seldom_found_where_there_are_none(burst, spell_h):
    generator, found = np.random.default_rng(0), 0
    for _ in range(50):
        counts = burst * np.repeat(generator.poisson(2, 24 * 28 // spell_h), spell_h).reshape(28, 24) * 1.0
        found += daily_cycle(counts) is not None or weekly_cycle(counts.sum(axis=1), 0) is not None
    assert found <= 4


def test_a_rate_has_the_tabulated_poisson_interval():
    assert poisson_rate(10, 2) == pytest.approx((5, 4.795 / 2, 18.390 / 2), abs=1e-3)
    assert poisson_rate(0, 1) == pytest.approx((0, 0, 3.689), abs=1e-3)


def test_failures_that_strike_together_tell_no_more_than_one():
    effect = clumping(np.repeat(np.arange(10.0), 4))
    assert poisson_rate(40, 8, effect) == pytest.approx(poisson_rate(10, 2))


def test_two_sizes_give_the_exponent_of_their_ratio():
    found = size_exponent(np.array([400.0, 800.0]), np.array([2.0, 1.0]), np.array([1.0, 16.0]))
    margin = 1.96 * np.sqrt(1 / 400 + 1 / 800) / np.log(16)
    assert found == pytest.approx((0.5, 0.5 - margin, 0.5 + margin), abs=0.005)
    assert size_exponent(np.array([5.0, 9.0]), np.ones(2), np.ones(2)) is None

"""The Markov solvers, against dense algebra and closed forms."""

import math

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy import sparse
from scipy.linalg import expm

from fleetsim.models import exploration
from fleetsim.models.exploration import explore, settle
from fleetsim.models.markov import Chain, PrecisionError, TooLargeError, generator
from fleetsim.models.phases import first_phases
from fleetsim.models.steady_state import long_run, stationary
from fleetsim.models.transient import means_over
from fleetsim.scenario.draws import Draw

draw = TypeAdapter(Draw).validate_python


def chain_of(rates):
    rates = sparse.csr_array(rates, dtype=float)
    return Chain(list(range(rates.shape[0])), np.eye(1, rates.shape[0])[0], rates)


def random_chain(seed, size=60):
    """A ring with shortcuts, whose rates span six orders of magnitude."""
    rng = np.random.default_rng(seed)
    links = (rng.random((size, size)) < 0.05) | np.roll(np.eye(size, dtype=bool), 1, axis=1)
    return chain_of(links * ~np.eye(size, dtype=bool) * 10 ** rng.uniform(-3, 3, (size, size)))


@pytest.mark.parametrize(
    ("data", "mean", "variance"),
    [
        (0, 0, 0),
        ({"dist": "lognormal", "mean": 0, "sigma": 1}, 0, 0),
        ({"dist": "exponential", "mean": 3}, 3, 9),
        ({"dist": "weibull", "mean": 3, "shape": 1}, 3, 9),
        ({"dist": "gamma", "mean": 6, "shape": 4}, 6, 9),
        ({"dist": "mixture", "weights": [2, 1, 1], "means": [0, 2, 6]}, 2, 16),
    ],
)
def test_phases_have_the_moments_of_their_draw(data, mean, variance):
    starts = [(chance, phase) for chance, phase in first_phases(draw(data)) if phase]
    assert sum(p * at.stages / at.rate_per_h for p, at in starts) == pytest.approx(mean)
    second = sum(p * at.stages * (at.stages + 1) / at.rate_per_h**2 for p, at in starts)
    assert second - mean**2 == pytest.approx(variance)


@pytest.mark.parametrize(
    "data",
    [
        2,
        {"dist": "lognormal", "mean": 3, "sigma": 1},
        {"dist": "weibull", "mean": 3, "shape": 2},
        {"dist": "gamma", "mean": 3, "shape": 1.5},
        {"dist": "empirical", "values": [0, 1]},
    ],
)
def test_other_draws_have_no_phases(data):
    assert first_phases(draw(data)) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_stiff_chain_against_dense_algebra(seed):
    chain = random_chain(seed)
    dense, values = generator(chain.rates).toarray(), np.linspace(0, 1, len(chain.states))
    shares = np.linalg.solve(np.vstack([dense.T[1:], np.ones(len(dense))]), np.eye(len(dense))[-1])
    assert long_run(chain).shares == pytest.approx(shares, abs=1e-10)
    expected = [expm(dense * (0.7 + 3 * n))[0] @ values for n in range(21)]
    assert means_over(chain, values, 0.7, 3, 20) == pytest.approx(expected, abs=1e-9)


def test_a_transient_that_moves_as_a_sharp_front():
    stages = 400
    chain, done = chain_of(sparse.eye_array(stages + 1, k=1)), np.eye(stages + 1)[-1]

    def erlang(t):
        return 1 - math.fsum(math.exp(k * math.log(t) - t - math.lgamma(k + 1)) for k in range(stages))

    assert means_over(chain, done, 380, 20, 3) == pytest.approx(
        [*map(erlang, (380, 400, 420, 440))], abs=1e-9
    )


def test_shares_that_span_more_than_floats_do():
    """Shuffled, so that it is not seen to be a birth-death chain."""
    size = 3000
    order = np.random.default_rng(0).permutation(size)
    rates = sparse.diags_array([2.0, 1.0], offsets=[1, -1], shape=(size, size), format="csr")
    expected = 0.5 ** np.arange(size, 0, -1)
    assert stationary(rates) == pytest.approx(expected, abs=1e-13)
    assert stationary(rates[order][:, order]) == pytest.approx(expected[order], abs=1e-13)


def test_a_chain_with_two_fates():
    steady = long_run(chain_of([[0, 1, 3, 0], [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 2, 0]]))
    assert steady.fates == 2
    assert steady.shares == pytest.approx([0, 1 / 4, 1 / 2, 1 / 4])
    assert steady.passing == pytest.approx([1 / 4, 0, 0, 0])


def test_the_time_to_a_very_rare_state():
    rates = np.diag(np.full(12, 0.01), 1) + np.diag([*np.ones(11), 0], -1)
    expected = sum(100**k * (13 - k) for k in range(1, 13))
    assert long_run(chain_of(rates)).passing.sum() == pytest.approx(expected, rel=1e-10)


def test_moves_that_take_no_time_may_loop():
    branches = {"try": [(0.97, "try"), (0.01, "a"), (0.02, "b")]}
    settled = settle([(6.0, "try")], lambda state: branches.get(state, []))
    assert {state: rate for rate, state in settled} == pytest.approx({"a": 2, "b": 4}, rel=1e-12)
    with pytest.raises(PrecisionError):
        settle([(1.0, "for ever")], lambda state: [(1.0, state)])


def queue(load):
    def moves(n):
        return [(load, n + 1), *([(1.0, n - 1)] if n else [])]

    return explore([(1.0, 0)], moves, lambda n: n, lambda chain: long_run(chain).shares)


def test_an_endless_chain_is_cut_where_it_no_longer_matters():
    chain = queue(0.9)
    assert long_run(chain).shares @ chain.states == pytest.approx(9, abs=1e-7)


def test_one_that_drifts_away_is_not_cut(monkeypatch):
    monkeypatch.setattr(exploration, "MAX_STATES", 500)
    with pytest.raises(TooLargeError):
        queue(1.0)


def test_a_slow_leak_from_a_fast_cycle():
    """The cycle turns 1e11 times, and each of its states leaks alike."""
    rates = np.zeros((6, 6))
    rates[range(5), [1, 2, 3, 4, 0]], rates[:5, 5] = 1e8 / np.array([1, 3, 7, 11, 13]), 1e-4
    expected = np.exp(-1e-4 * (5000 + 3000 * np.arange(11)))
    chain, alive = chain_of(rates), np.array([1, 1, 1, 1, 1, 0.0])
    assert means_over(chain, alive, 5000, 3000, 10) == pytest.approx(expected, abs=1e-10)

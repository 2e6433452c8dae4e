import math

import numpy as np
import pytest
from scipy import stats

from fleetsim.models.duration_bins import tick_of
from fleetsim.models.duration_fit import fit_durations

NONE = np.zeros(0)


def test_a_censored_exponential_has_the_closed_form_mean_and_error():
    generator = np.random.default_rng(1)
    lives_h, ages_h = generator.exponential(20, 2000), generator.uniform(0, 60, 2000)
    ended = lives_h < ages_h
    best = fit_durations(lives_h[ended], ages_h[~ended])[0]
    mean_h = np.minimum(lives_h, ages_h).sum() / ended.sum()
    assert best.draw() == {"dist": "exponential", "mean": pytest.approx(mean_h, rel=1e-3)}
    assert best.estimate.covariance[0, 0] == pytest.approx(1 / ended.sum(), rel=0.01)


def test_a_censored_weibull_agrees_with_scipy():
    generator = np.random.default_rng(2)
    lives_h, ages_h = 30 * generator.weibull(1.7, 400), generator.uniform(0, 100, 400)
    ended = lives_h < ages_h
    shape, _, scale = stats.weibull_min.fit(stats.CensoredData(lives_h[ended], right=ages_h[~ended]), floc=0)
    assert fit_durations(lives_h[ended], ages_h[~ended])[0].draw() == {
        "dist": "weibull",
        "mean": pytest.approx(scale * math.gamma(1 + 1 / shape), rel=0.003),
        "shape": pytest.approx(shape, rel=0.003),
    }


def test_a_mixture_comes_back():
    generator = np.random.default_rng(3)
    draw = fit_durations(generator.exponential(generator.choice([1, 100], 20_000, p=[0.3, 0.7])), NONE)[
        0
    ].draw()
    assert draw["weights"] == pytest.approx([0.3, 0.7], abs=0.015)
    assert draw["means"] == pytest.approx([1, 100], rel=0.06)


def test_stamps_by_the_day_neither_bias_the_mean_nor_invent_a_shape():
    generator = np.random.default_rng(4)
    starts_h = generator.uniform(0, 1e4, 100_000)
    stamps_h = 24 * np.floor(np.stack([starts_h, starts_h + generator.exponential(20, 100_000)]) / 24)
    best = fit_durations(stamps_h[1] - stamps_h[0], NONE, tick_of(stamps_h))[0]
    assert best.draw() == {"dist": "exponential", "mean": pytest.approx(20, rel=0.01)}


def test_a_lognormal_that_suits_the_bulk_and_misses_the_mean_is_left_out():
    generator = np.random.default_rng(5)
    durations_h = np.append(generator.lognormal(0, 0.2, 990), generator.uniform(50, 150, 10))
    draw = fit_durations(durations_h, NONE)[0].draw()
    assert np.dot(draw["weights"], draw["means"]) == pytest.approx(durations_h.mean(), rel=0.01)


@pytest.mark.parametrize("tick_h", [24, 1, 1 / 60, 0.0024, 1 / 3600, 0])
def test_the_tick_of_a_clock(tick_h):
    stamps_h = np.random.default_rng(6).uniform(0, 9000, 300)
    assert tick_of(5.5 + (np.floor(stamps_h / tick_h) * tick_h if tick_h else stamps_h)) == tick_h

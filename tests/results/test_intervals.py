import math

import numpy as np
import pytest
from scipy import stats

from fleetsim.results.intervals import summarize
from fleetsim.results.tally import Tally


def test_an_entry_matches_scipy():
    values = np.random.default_rng(0).normal(10, 1, 7)
    entry = summarize([*values, math.nan])
    assert (entry["low"], entry["high"]) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert [entry[p] for p in ("p05", "p50", "p90", "p95")] == pytest.approx(
        np.percentile(values, [5, 50, 90, 95])
    )


def test_one_replicate_has_no_interval():
    assert summarize([3]) == {"mean": 3, "low": None, "high": None, "p05": 3, "p50": 3, "p90": 3, "p95": 3}


def test_a_censored_value_hides_the_mean_but_not_the_median():
    entry = summarize([1, 2, 3, 4, math.inf])
    assert (entry["mean"], entry["high"], entry["p50"], entry["p90"]) == (None, None, 3, None)


def test_days_get_the_same_intervals_as_metrics():
    tally, days = Tally(), [[0.5, math.nan], [0.6, 0.9], [0.55, math.nan]]
    for goodput in days:
        tally.add({}, {"goodput": goodput})
    daily, first = tally.daily(), summarize(day[0] for day in days)
    assert daily["goodput"] == pytest.approx([0.55, 0.9])
    assert daily["goodput_low"] == [pytest.approx(first["low"]), None]

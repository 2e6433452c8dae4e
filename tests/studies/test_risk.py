"""Rare years: against a closed form and against brute force.

A simulated year costs a tenth of a second, so most tests simulate none: where a cut is all that happens, a
year's loss is its exposure, and `test_a_year_loses_what_was_sifted` holds the simulator to that.
"""

import numpy as np
import pytest
from scipy import optimize, stats

import fleetsim
from fleetsim.results.exceedance import Stratum, curve_of, level_of, mean_of
from fleetsim.studies.inputs import Preparer
from fleetsim.studies.risk import doubts
from fleetsim.studies.risk.sampling import sample_years
from fleetsim.studies.risk.sifting import EXPOSURE, random_incidents, sift
from fleetsim.studies.risk.years import Years
from tests.support import exponential, run, scenario

RATE, MEAN_H, ACCELERATORS = 0.3, 10, 16
OUTAGE = {"per_year": RATE, "takes": "power", "for_h": exponential(MEAN_H)}
DARK = {"fleet": {"hosts": 2}, "incidents": {"outage": OUTAGE}}
YEAR = {"run": {"days": 365}}


def chance_above(loss_h):
    """Of a Poisson number of exponential outages."""
    counts = np.arange(1, 30)
    return stats.poisson.pmf(counts, RATE) @ stats.gamma.sf(loss_h, counts, scale=MEAN_H * ACCELERATORS)


TRUTH = np.array(
    [
        RATE * MEAN_H * ACCELERATORS,
        *(optimize.brentq(lambda x, p=p: chance_above(x) - p, 0, 1e4) for p in (0.1, 0.01)),
    ]
)


def setup_of(*layers, **sections):
    return Preparer().prepare(scenario(*layers, YEAR, **sections)).setup


def estimates(strata):
    curve = curve_of(strata)
    return np.array([mean_of(strata), level_of(strata, curve, 10), level_of(strata, curve, 100)], dtype=float)


def outages(years, random):
    counts = random.poisson(RATE, years)
    hours = random.gamma(counts, MEAN_H)
    return np.column_stack([counts, hours, hours * ACCELERATORS])[:, None, :]


def studies(repeats, budget, seen):
    """`seen` makes what the sifting sees of the true harms."""
    random, found = np.random.default_rng(0), []
    for _ in range(repeats):
        harms = outages(41 * budget, random)
        sample = sample_years(seen(harms[: 40 * budget], random), budget, harms[:, 0, EXPOSURE].take, random)
        assert len({*sample.years, *sample.pilot}) == budget
        found.append(sample.strata)
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seen", "most_error"),
    [
        pytest.param(lambda harms, _: harms, 0.1, id="all"),
        pytest.param(lambda harms, _: harms * [1, 0, 0], 0.3, id="counts alone"),
        pytest.param(lambda harms, r: harms * (r.random((len(harms), 1, 1)) < 0.5), 0.5, id="half of them"),
    ],
)
def test_the_chance_is_unbiased_and_intervals_cover_whatever_the_score(seen, most_error):
    found = studies(50, 120, seen)
    chances = np.array([curve.chance[curve.loss <= TRUTH[2]][-1] for curve in map(curve_of, found)])
    assert abs(chances.mean() - 0.01) < 4 * stats.sem(chances) < 0.006
    value, low, high, _ = np.transpose([estimates(strata) for strata in found])
    assert ((low <= TRUTH[:, None]) & ~(high < TRUTH[:, None])).mean(axis=1).min() > 0.86
    assert np.sqrt(np.mean((value[2] / TRUTH[2] - 1) ** 2)) < most_error


def test_the_same_years_with_equal_weights_are_far_off():
    [strata] = studies(1, 200, lambda harms, _: harms)
    losses = np.concatenate([each.losses for each in strata])
    assert estimates(strata)[:, 0] == pytest.approx(TRUTH, rel=0.15)
    assert (estimates([Stratum(200, losses)])[:, 0] > 1.4 * TRUTH).all()


def test_levels_of_sifted_years_agree_with_the_closed_form():
    harms = sift(setup_of(DARK), 10_000)
    sample = sample_years(harms, 200, harms[:, 0, EXPOSURE].take, np.random.default_rng(0))
    value, low, high, plain_years = estimates(sample.strata).T
    assert (low < TRUTH).all()
    assert (high > TRUTH).all()
    assert value == pytest.approx(TRUTH, rel=0.1)
    assert plain_years[2] > 10 * 200


def test_the_sifting_has_an_error_of_its_own():
    """Each stratum is known without error, and their sizes are not."""
    mean = mean_of([Stratum(900, np.zeros(50)), Stratum(100, np.ones(50))])
    assert mean.value - mean.low == pytest.approx(1.98 * np.sqrt(0.1 * 0.9 / 1000), rel=0.01)


def test_a_stratum_with_no_exceedance_still_adds_doubt():
    def high_at_12(spread):
        curve = curve_of(
            [Stratum(99_000, np.linspace(0, spread, 10)), Stratum(1000, np.linspace(12, 13, 100))]
        )
        return curve.high[curve.loss == 12][0]

    assert high_at_12(0.1) < 0.012
    assert high_at_12(11) > 0.05


@pytest.mark.parametrize(("years", "has_value", "has_bound"), [(99, 0, 0), (367, 1, 0), (368, 1, 1)])
def test_too_few_plain_years_give_no_level(years, has_value, has_bound):
    strata = [Stratum(years, np.arange(years, dtype=float))]
    level = level_of(strata, curve_of(strata), 100)
    assert (level.value is not None, level.high is not None) == (has_value, has_bound)
    assert len(list(doubts.of_levels({100: level}, years))) == 1 - has_bound


def test_where_noise_drives_the_loss_years_are_taken_as_they_come():
    random = np.random.default_rng(0)
    harms = outages(20_200, random)
    losses = harms[:, 0, EXPOSURE] + random.gamma(4, 1e4, len(harms))
    sample = sample_years(harms[:20_000], 200, losses.take, random)
    assert len(sample.strata) == 1
    assert mean_of(sample.strata).plain_years == 200 - len(sample.pilot)
    assert "saved nothing" in next(doubts.of_saving(["outage"], {}, 200, is_plain=True))


def test_incidents_that_the_sifting_or_the_pilot_missed_are_named():
    harms = np.zeros((100, 2, 3))
    harms[:3, 0] = harms[50:, 1] = 1
    rare, untried = doubts.of_incidents(["flood", "fire"], harms, np.arange(5))
    assert rare.endswith(": flood (3).")
    assert ": fire. " in untried


FEDERATION = {
    "incidents": {"storm": OUTAGE | {"per_year": 2}},
    "clusters": {
        "a": {
            "fleet": {"hosts": 3, "hosts_per_rack": 1, "accelerators_per_host": 4},
            "power": {"racks_per_domain": 1},
            "incidents": {"breaker": OUTAGE | {"per_year": 1, "takes": "power_domain"}},
        },
        "b": {
            "fleet": {"hosts": 1},
            "grid": {"battery_min": 30, "generators": 1, "start_chance": 0.5},
            "incidents": {"grid": OUTAGE | {"per_year": 4, "takes": "grid"}},
        },
    },
}


@pytest.mark.parametrize(
    ("layer", "names"),
    [
        (FEDERATION, ["storm", "a/breaker", "b/grid"]),
        (FEDERATION["clusters"]["b"] | {"jobs": {"j": {"hosts": 1}}}, ["grid"]),
    ],
)
def test_a_year_loses_what_was_sifted(layer, names):
    setup = setup_of(layer)
    harms = sift(setup, 20)
    years = np.flatnonzero(harms[:, :, EXPOSURE].all(axis=1))[:1]
    assert random_incidents(setup) == names
    assert len(years) == 1
    assert Years(setup).simulate(years) == pytest.approx(harms[years, :, EXPOSURE].sum(axis=1))


def test_an_incident_of_all_clusters_counts_once():
    count, hours, exposure_h = sift(setup_of(FEDERATION), 400)[:, 0].mean(axis=0)
    assert count == pytest.approx(2, abs=0.28)
    assert exposure_h == pytest.approx(hours * (12 + 8))


def test_incidents_that_take_nothing_are_sifted_too():
    incidents = {
        "bug": {"per_year": 1, "fault": "dead", "hosts": [0]},
        "heat": {"per_year": 1, "for_h": 5, "rate_factor": 9},
        "planned": {"at_h": 5, "takes": "power", "for_h": 5},
    }
    setup = setup_of(fleet={"hosts": 2}, faults={"dead": {"clears_h": 1}}, incidents=incidents)
    assert sift(setup, 400).mean(axis=0) == pytest.approx(np.array([[1, 0, 0], [1, 5, 0]]), rel=0.2)


@pytest.mark.slow
def test_risk_agrees_with_brute_force():
    busy = {
        "fleet": {"hosts": 3},
        "incidents": {"outage": OUTAGE},
        "faults": {"dead": {"rate_per_1000_host_days": 3, "clears_h": 5}},
        "jobs": {"j": {"hosts": 2, "checkpoint_min": 60, "restart_min": 20}},
    }
    losses = fleetsim.risk(scenario(busy), years=30).summary["losses"]
    brute = run(busy, run={"days": 365, "replicates": 40, "seed": 1}).replicates.lost_hours
    mean = losses["mean"]["hours"]
    assert abs(mean["value"] - brute.mean()) < 3 * np.hypot(brute.sem(), (mean["value"] - mean["low"]) / 2)
    assert 1 <= (brute > losses["1_in_10"]["hours"]["value"]).sum() <= 10
    assert (brute > losses["1_in_100"]["hours"]["value"]).sum() <= 3
    # Crashes add some 40 hours a year to the outages' closed form.
    assert losses["1_in_100"]["hours"]["value"] == pytest.approx(TRUTH[2] + 40, rel=0.3)

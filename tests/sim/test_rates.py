"""How often faults strike: lifetimes, the factors on a rate, and faults that take several hosts."""

import math
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.by_hand import BACK, MANY, SLOW, SWAPPING, per_host_day
from tests.support import assert_agrees, at, exponential, run, timeline

# A fault that is over at once, so that hosts always serve and counts follow the rate alone.
BLIP = {
    "run": {"days": 1},
    "fleet": {"hosts": 10},
    "faults": {
        "f": {**per_host_day(4), "effect": "straggle", "slowdown": 2, "detect_h": None, "clears_h": 1e-3}
    },
}
BOARD = {
    "fleet": {"hosts": 1},
    "bom": {"frus": {"board": {"part": "board"}}, "components": {"gpu": {"fru": "board"}}},
    "faults": {"f": {"unit": "gpu"}},
    "repair": {"remedies": {"swap": {"time_h": 0, "fru": "board"}}},
    "parts": {"board": {}},
}
CRASH = {"faults": {"f": {"fixed_by": {"fix": 1}}}, "repair": {"remedies": {"fix": {"time_h": 0}}}}
REGIMES = {
    "regimes": {
        "calm": {"mean_days": 1.5, "rate_factor": 0.25},
        "storm": {"mean_days": 0.5, "rate_factor": 3},
    }
}


def weibull(shape):
    return {"dist": "weibull", "mean": 1, "shape": shape}


def lognormal(sigma):
    return {"dist": "lognormal", "mean": 1, "sigma": sigma}


def fault(**keys):
    return {"faults": {"f": keys}}


def counts(*layers, **sections):
    return run(MANY, *layers, **sections).replicates.faults


@pytest.mark.parametrize(
    ("life", "days", "precision"),
    [(weibull(0.7), 70, 0.2), (weibull(3), 35, 0.1), (lognormal(0.8), 30, 0.22)],
)
def test_renewed_units_fail_once_in_a_mean_life(life, days, precision):
    faults = counts(BOARD, fault(life_days=life), run={"days": days, "warmup_days": days / 7})
    assert_agrees(faults / days, 1, precision)


@pytest.mark.parametrize(("boards", "gpus"), [(2, 1), (2, 4)])
def test_a_swap_renews_all_of_one_fru_and_nothing_else(boards, gpus):
    """A board lasts the least of its GPUs' lives, which is Weibull again."""
    bom = {"frus": {"board": {"count": boards}}, "components": {"gpu": {"count": gpus}}}
    faults = counts(BOARD, fault(life_days=weibull(3)), bom=bom, run={"days": 10, "warmup_days": 3})
    assert_agrees(faults / 10, boards * gpus ** (1 / 3), precision=0.3)


@pytest.mark.parametrize(
    ("life", "survival", "age_days"),
    [
        (weibull(2), stats.weibull_min(2, scale=1 / math.gamma(1.5)), 1),
        (weibull(0.5), stats.weibull_min(0.5, scale=0.5), 0),
        (lognormal(0.5), stats.lognorm(0.5, scale=math.exp(-0.125)), 1),
    ],
)
def test_a_unit_that_is_only_rebooted_fails_by_its_cumulative_hazard(life, survival, age_days):
    expected = survival.logsf(age_days) - survival.logsf(age_days + 2)
    hosts = round(25 / expected)
    faults = counts(
        CRASH, fault(life_days=life), run={"days": 2}, fleet={"hosts": hosts, "age_days": age_days}
    )
    assert_agrees(faults / hosts, expected, precision=0.3 * expected)


@pytest.mark.parametrize(
    ("sections", "failures_h"),
    [
        ({}, [24, 54]),
        ({"fleet": {"age_days": 0.25}, "run": {"warmup_days": 0.25}}, [12, 42]),
        ({"incidents": at((10, "hang", 0))}, [26, 56]),
        ({"incidents": at((10, "burnt", 0))}, [10, 40]),
        (
            {"incidents": at((10, "hang", 0)), "repair": {"retirement": {"repairs": 1, "replacement_h": 1}}},
            [10, 35],
        ),
    ],
    ids=["new", "aged", "out for a reboot", "swapped early", "replaced"],
)
def test_a_life_of_one_day_counts_service_since_the_unit_was_new(sections, failures_h):
    moves = timeline(
        BOARD,
        fault(life_days=lognormal(0.001)),
        {
            "run": {"days": 2.4},
            "faults": {"hang": {"fixed_by": {"reboot": 1}}, "burnt": {"unit": "board"}},
            "repair": {"remedies": {"swap": {"time_h": 6}, "reboot": {"time_h": 2}}},
        },
        sections,
    )
    assert [round(time_h) for time_h, _, state in moves if state in (SWAPPING, "retired")] == failures_h


def test_a_part_renews_a_unit_outside_any_fru():
    repair = {"remedies": {"fix": {"part": "fan"}}}
    layers = (CRASH, fault(life_days=weibull(3)), {"repair": repair, "parts": {"fan": {}}})
    assert_agrees(counts(*layers, run={"days": 20, "warmup_days": 3}, fleet={"hosts": 1}), 20, precision=2)


def test_a_lifetime_adds_to_the_rate_and_is_free_of_its_factors():
    assert_agrees(
        counts(BLIP, fault(life_days=exponential(0.5), idle_factor=0.25)), 10 * (1 + 2), precision=7
    )


@pytest.mark.parametrize(
    ("layer", "factor"),
    [
        ({**fault(idle_factor=0.25), "jobs": {"j": {"hosts": 8, "steps": 18 * 3600}}}, 0.6 + 0.4 * 0.25),
        (
            {**fault(lemon_factor=5), "fleet": {"hosts": 100, "lemon_share": 0.2}, "run": {"days": 0.1}},
            0.8 + 0.2 * 5,
        ),
        ({**fault(by_hour=[6] * 3 + [2] * 3 + [0] * 18), "run": {"days": 1.125}}, 42 / 24),
        ({"incidents": {"heat": {"at_h": 6, "for_h": 6, "rate_factor": {"f": 5}}}}, 0.75 + 0.25 * 5),
        (
            {
                **fault(idle_factor=0.5, by_weekday=[3] + [0] * 6, by_hour=[0] * 12 + [2] * 12),
                "incidents": {"heat": {"at_h": 18, "for_h": 6, "rate_factor": 2}},
            },
            0.5 * 3 * 2 * (0.25 + 0.25 * 2),
        ),
    ],
    ids=["load", "lemons", "hours", "an incident", "all multiply"],
)
def test_factors_multiply_the_rate(layer, factor):
    assert_agrees(counts(BLIP, layer), 40 * factor, precision=9 * factor)


def test_weekdays_count_from_monday():
    result = run(BLIP, MANY, fault(by_weekday=[0, 0, 0.5, 0, 0, 0, 0.25]), run={"days": 10, "warmup_days": 2})
    assert list(np.flatnonzero(result.daily.faults)) == [2, 6, 9]
    assert_agrees(result.replicates.faults, 40 * 1.25, precision=9)


def test_months_are_twelfths_of_a_year_that_comes_again():
    """The second twelfth runs from day 30.4 to day 60.8."""
    result = run(BLIP, fault(**per_host_day(1), by_month=[0, 2] + [0] * 10), run={"days": 440})
    assert list(np.flatnonzero(result.daily.faults)) == [*range(30, 61), *range(395, 426)]
    assert_agrees(result.daily.faults.iloc[[*range(31, 60), *range(396, 425)]], 20, precision=3)


def test_a_lemon_stays_one():
    """Lemons have some ten faults each, and other hosts next to none."""
    moves = timeline(
        BLIP, fault(**per_host_day(0.01), lemon_factor=1000), fleet={"hosts": 300, "lemon_share": 0.25}
    )
    faults = np.bincount([host for _, host, state in moves if state == SLOW], minlength=300)
    assert_agrees(pd.Series(faults > 2), 0.25, precision=0.12)


def test_a_replacement_draws_anew_whether_it_is_a_lemon():
    """Each fault retires its host, so a life is that of a fresh draw. Lasting lemons would give 5.5."""
    faults = counts(
        CRASH,
        fault(**per_host_day(1), lemon_factor=10),
        run={"days": 8, "warmup_days": 2},
        fleet={"hosts": 4, "lemon_share": 0.5},
        repair={"retirement": {"repairs": 1}},
    )
    assert_agrees(faults / 32, 1 / (0.5 / 1 + 0.5 / 10), precision=0.45)


def test_regimes_give_the_mean_and_variance_of_a_modulated_poisson_process():
    faults = counts(BLIP, REGIMES, fleet={"hosts": 2}, run={"replicates": 250})
    calm, storm, share, mixing = 8 * 0.25, 8 * 3, 0.25, 1 / 1.5 + 1 / 0.5
    expected = (1 - share) * calm + share * storm
    extra = 2 * (storm - calm) ** 2 * share * (1 - share) * (mixing + math.expm1(-mixing)) / mixing**2
    assert_agrees(faults, expected, precision=2.2)
    assert_agrees((faults - expected) ** 2, expected + extra, precision=extra / 2)


def test_regimes_follow_one_another_by_their_weights():
    """Every other stay is in the hub, and a fifth of the rest are in the one regime that has faults."""
    regimes = {
        "hub": {"mean_days": 0.02, "rate_factor": 0, "next": {"quiet": 4, "loud": 1}},
        "quiet": {"mean_days": 0.02, "rate_factor": 0, "next": {"hub": 1}},
        "loud": {"mean_days": 0.02, "rate_factor": {"f": 1}, "next": {"hub": 1}},
    }
    assert_agrees(counts(BLIP, regimes=regimes, run={"days": 5}), 200 * 0.1, precision=8)


@pytest.mark.parametrize("keys", [{"scope": "rack"}, {"batch_chance": 0.5, "batch_hosts": 5}])
def test_the_rate_counts_hosts_struck_and_not_strikes(keys):
    faults = counts(BLIP, fault(**per_host_day(0.5), **keys), fleet={"hosts": 200, "hosts_per_rack": 4})
    assert_agrees(faults, 100, precision=28)


def test_batches_that_the_fleet_cuts_short_keep_the_rate():
    """A batch takes 4.4 hosts on average here, and not 6."""
    faults = counts(BLIP, fault(**per_host_day(80), batch_chance=1, batch_hosts=6), fleet={"hosts": 6})
    assert_agrees(faults, 480, precision=50)


def strikes(**keys):
    """For each strike, the hour at which each of its hosts came back."""
    moves = timeline(
        CRASH,
        fault(**per_host_day(0.05), detect_h=exponential(0.1), **keys),
        run={"days": 20},
        fleet={"hosts": 1000, "hosts_per_rack": 4},
        repair={"remedies": {"fix": {"time_h": exponential(0.1)}}},
    )
    struck_h, back_h = {}, defaultdict(dict)
    for time_h, host, state in moves:
        if state == BACK:
            back_h[struck_h.pop(host)][host] = time_h
        else:
            struck_h.setdefault(host, time_h)
    return list(back_h.values())


def test_a_rack_goes_and_comes_back_as_one():
    racks = strikes(scope="rack")
    assert {tuple(sorted(host - min(rack) // 4 * 4 for host in rack)) for rack in racks} == {(0, 1, 2, 3)}
    assert {len(set(rack.values())) for rack in racks} == {1}


def test_a_batch_is_two_hosts_and_a_geometric_number_that_come_back_as_one():
    batches = strikes(batch_chance=0.6, batch_hosts=4)
    sizes = pd.Series(map(len, batches))
    assert_agrees(sizes > 1, 0.6, precision=0.12)
    assert_agrees(sizes[sizes > 1], 4, precision=0.85)
    assert_agrees(sizes[sizes > 1] == 2, 1 / 3, precision=0.15)
    assert {len(set(batch.values())) for batch in batches} == {1}
    assert_agrees(pd.Series([host for batch in batches for host in batch]), 499.5, precision=45)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (fault(idle_factor=0.5), fault(idle_factor=2, lemon_factor=3)),
        (
            REGIMES,
            {"regimes": {name: {**keys, "rate_factor": 4} for name, keys in REGIMES["regimes"].items()}},
        ),
        (
            {},
            {
                **fault(by_hour=[1] * 18 + [3] * 6),
                "incidents": {"heat": {"at_h": 6, "for_h": 6, "rate_factor": 5}},
            },
        ),
    ],
    ids=["by host", "by regime", "by time"],
)
def test_raising_a_factor_only_adds_faults(low, high):
    fewer, more = (
        {move for move in timeline(BLIP, layer, fleet={"lemon_share": 0.5}) if move[2] == SLOW}
        for layer in (low, high)
    )
    assert set() < fewer < more

"""The search, on made-up figures whose best choice is known by going through all of them."""

import functools
import itertools
import math

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import fleetsim
from fleetsim.results.record import RunRecord
from fleetsim.sim.replicate import Outcome
from fleetsim.studies.batch import Batch
from fleetsim.studies.plan import confirmation
from tests.support import scenario

X, Y = "fleet.hosts", "fleet.hosts_per_rack"
SEEDS = range(20)


@functools.lru_cache(maxsize=500)
def draws(*key):
    return np.random.default_rng(key).normal(size=(500, 2))


@pytest.fixture
def plan(monkeypatch):
    """Goodput and cost are functions of two keys, plus luck that is half shared by all choices."""

    def run(vary, require, goodput, cost=lambda x, y: 0, *, seed=0, sd=0.02, cost_sd=0, luck=None, **goal):
        def replicate(task):
            own, number = task[0].scenario, task[1]
            x, y = own.fleet.hosts, own.fleet.hosts_per_rack
            shared, alone = (draws(own.run.seed, *key)[number] for key in ((0, 0), (x, y)))
            normal = (shared + alone) / math.sqrt(2)
            figures = {
                "goodput": goodput(x, y) + sd * (luck(ndtr(alone[0])) if luck else normal[0]),
                "cost_usd": cost(x, y) + cost_sd * normal[1],
                "availability": 1,
                "cost_per_useful_hour_usd": 0,
            }
            return Outcome({("metrics", name): value for name, value in figures.items()}, {"d": [0]}, {}, {})

        def record(batch):
            summary = {
                "run": {"replicates": batch.count},
                "warnings": [],
                "metrics": {},
                "goodput_budget": {},
            }
            return RunRecord(batch.prepared.setup.scenario, {}, summary, {}, {}, {})

        monkeypatch.setattr("fleetsim.studies.workers._run", replicate)
        monkeypatch.setattr("fleetsim.results.moments.Moments.add", lambda *_: None)
        monkeypatch.setattr(Batch, "record", record)
        monkeypatch.setattr("fleetsim.studies.plan.study.files_of", lambda record: {})
        monkeypatch.setattr("fleetsim.studies.plan.study.scenario_files", lambda *_: {})
        return fleetsim.plan(
            scenario(fleet={"hosts": 1}, run={"seed": seed, "max_replicates": 500}), vary, require, **goal
        ).summary

    return run


def cheapest(vary, limit, goodput, cost):
    (x0, x1), (y0, y1) = vary[X], vary.get(Y, (1, 1))
    good = [c for c in itertools.product(range(x0, x1 + 1), range(y0, y1 + 1)) if goodput(*c) >= limit]
    return min(good, key=lambda choice: cost(*choice))[: len(vary)]


def saturating(x, y):
    return 0.98 - 0.5 * math.exp(-x / 12)


def traded(x, y):
    return 0.98 - 0.6 * math.exp(-x / 6) - 0.7 * math.exp(-y / 1.5)


def peaked(x, y):
    return 0.9 - 0.3 * math.log(x / 9) ** 2


CASES = {
    "one key": ({X: (1, 60)}, 0.8883, saturating, lambda x, y: x, {}),
    "two keys, by cost": (
        {X: (1, 30), Y: (1, 8)},
        0.8565,
        traded,
        lambda x, y: 7 * x + 30 * y,
        {"cost_sd": 3},
    ),
    "a narrow peak that the ends hide": ({X: (1, 100)}, 0.873, peaked, lambda x, y: x, {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_it_finds_the_optimum_for_a_fifth_of_a_grid(plan, name):
    """A grid needs the same replicates everywhere: enough for the optimum to pass 9 times in 10."""
    vary, limit, goodput, cost, noise = CASES[name]
    plans = [plan(vary, f"goodput>={limit}", goodput, cost, seed=seed, **noise) for seed in SEEDS]
    optimum = cheapest(vary, limit, goodput, cost)
    assert sum(tuple(each["choice"].values()) == optimum for each in plans) >= 18
    each_choice = ((ndtri(0.95) + ndtri(0.9)) * 0.02 / (goodput(*(*optimum, 1)[:2]) - limit)) ** 2
    assert np.mean([each["replicates_spent"] for each in plans]) <= each_choice * plans[0]["choices"] / 5


def test_a_share_of_replicates_needs_more_than_the_mean(plan):
    plans = [plan({X: (1, 60)}, "goodput>=0.84@90%", saturating, sd=0.03, seed=seed) for seed in SEEDS]
    [optimum] = cheapest({X: (1, 60)}, 0.84 + 0.03 * ndtri(0.9), saturating, lambda x, y: x)
    picks = [each["choice"][X] for each in plans]
    assert min(picks) >= optimum
    assert max(picks) <= optimum + 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "luck",
    [None, lambda chance: 1 + math.log(chance), lambda chance: (0.1 - (chance < 0.1)) / 0.3],
)
def test_it_seldom_passes_a_choice_that_just_fails(plan, luck):
    """Twenty choices lie a hair under the limit. Bad replicates may be rare, as they are for goodput."""
    plans = [
        plan({X: (1, 30)}, "goodput>=0.9", lambda x, y: 0.8999 if x <= 20 else 0.95, seed=seed, luck=luck)
        for seed in range(40)
    ]
    assert sum(each["choice"][X] <= 20 for each in plans) <= 2


def test_a_noisy_objective_with_a_best_value_inside(plan):
    picks = [
        plan({X: (1, 100)}, [], peaked, sd=0.005, seed=seed, maximize="goodput")["choice"][X]
        for seed in SEEDS
    ]
    assert picks.count(9) >= 18


def test_with_no_costs_the_first_key_is_least(plan):
    vary = {X: (1, 30), Y: (1, 8)}
    assert tuple(plan(vary, "goodput>=0.85", traded, sd=0)["choice"].values()) == cheapest(
        vary, 0.85, traded, lambda *c: c
    )
    assert plan(dict(reversed(vary.items())), "goodput>=0.85", traded, sd=0)["choice"] == {Y: 3, X: 18}


def test_a_key_outside_the_objective_is_set_for_safety(plan):
    assert plan({X: (1, 30), Y: (1, 8)}, "goodput>=0.85", traded, sd=0, minimize=X)["choice"] == {X: 10, Y: 8}


def test_of_equal_choices_the_smallest_wins(plan):
    assert plan({X: (1, 64)}, [], lambda x, y: min(x, 13) / 20, sd=0, maximize="goodput")["choice"] == {X: 13}


def test_listed_values_need_no_shape(plan):
    found = plan({X: [50, 3, 20, 7, 40]}, "goodput>=0.9", lambda x, y: 0.95 if x in (7, 50) else 0.5)
    assert found["choice"] == {X: 7}


def test_a_winner_that_fresh_seeds_do_not_confirm_gives_way(plan, monkeypatch):
    passes = confirmation._passes

    def not_at_first(fresh, *rest):
        return passes(fresh, *rest) and fresh.prepared.setup.scenario.fleet.hosts > 21

    monkeypatch.setattr(confirmation, "_passes", not_at_first)
    found = plan({X: (1, 60)}, "goodput>=0.8883", saturating, sd=0)
    assert found["choice"] == {X: 22}
    assert "too close to a limit to call: fleet.hosts=21" in found["warnings"][0]


def test_a_search_that_is_cut_short_says_so(plan, monkeypatch):
    monkeypatch.setattr("fleetsim.studies.plan.search.MAX_TRIED", 4)
    found = plan({X: (1, 60)}, "goodput>=0.8883", saturating, sd=0)
    assert found["choice"][X] > 21
    assert "The search stopped" in found["warnings"][0]


@pytest.mark.parametrize("seed", range(30))
def test_without_luck_it_agrees_with_brute_force(plan, seed):
    """Goodput is concave along each key, with its peak inside the range or not."""
    peak_x, peak_y, price_x, price_y, limit = np.random.default_rng(seed).uniform(
        [5, 2, -1, -3, 0.8], [50, 14, 3, 9, 0.89]
    )

    def goodput(x, y):
        return 0.9 - ((x - peak_x) / 60) ** 2 - ((y - peak_y) / 20) ** 2

    def cost(x, y):
        return 100 + price_x * x + price_y * y

    vary = {X: (1, 40), Y: (1, 12)}
    assert tuple(plan(vary, f"goodput>={limit}", goodput, cost, sd=0)["choice"].values()) == cheapest(
        vary, limit, goodput, cost
    )


@pytest.mark.parametrize("high", [200, 720, 1440])
def test_a_peak_with_a_long_flat_tail(plan, high):
    def goodput(x, y):
        return x / 60 / math.expm1((x + 2) / 60)

    vary = {X: (1, high)}
    assert plan(vary, [], goodput, sd=0, maximize="goodput")["choice"][X] == max(
        range(1, 99), key=lambda x: goodput(x, 1)
    )
    assert (plan(vary, "goodput>=0.75", goodput, sd=0)["choice"][X],) == cheapest(
        vary, 0.75, goodput, lambda x, y: x
    )


def test_two_keys_that_help_only_together(plan):
    vary = {X: (1, 40), Y: (1, 40)}

    def paired(x, y):
        return 0.5 + 0.03 * min(x, y, 20) - 0.01 * (x + y)

    assert plan(vary, "goodput>=0.695", paired, sd=0)["choice"] == {X: 20, Y: 20}
    assert plan(vary, [], paired, sd=0, maximize="goodput")["choice"] == {X: 20, Y: 20}


def test_a_few_replicates_that_tie_drop_no_choice(plan):
    """Two in three replicates miss the limit by a little, and the mean clears it."""
    picks = [
        plan(
            {X: (1, 8)},
            "goodput>=0.6",
            lambda x, y: 0.5 * (x > 4),
            sd=0.5,
            luck=lambda p: p > 0.65,
            seed=seed,
        )
        for seed in SEEDS
    ]
    assert [each["choice"] for each in picks] == [{X: 5}] * 20


def test_a_flat_optimum_names_its_rivals(plan):
    found = plan({X: [1, 2, 3]}, [], lambda x, y: 0.9 - 0.1 * (x == 3), maximize="goodput")
    assert found["warnings"] == [
        f"The choice cannot be told apart in goodput from {X}={3 - found['choice'][X]}."
    ]

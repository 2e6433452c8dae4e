import json
from itertools import permutations, product

import numpy as np
import pytest

from fleetsim.errors import InputError
from fleetsim.studies.offsets import optimize_offsets
from tests.shared_link import finishes

TIMES = {0: 12000, 1: 11800, 2: 15500, 3: 12500}
SHARED = {"copy_us": 100, "workers_per_link": 4}


class Job:
    """An oracle that remembers what it was asked."""

    def __init__(self, workers, seed, per_link=4, copies_us=300, answer=lambda finishes_us: finishes_us):
        self.computes_us = 12000 * np.random.default_rng(seed).lognormal(0, 0.03, workers)
        self.copies_us, self.per_link, self.answer = copies_us, per_link, answer
        self.sharing = {"copy_us": np.max(copies_us), "workers_per_link": per_link}
        self.times = dict(enumerate(self.finishes_us([0] * workers)))
        self.asked = []

    def finishes_us(self, delays_us):
        return finishes(delays_us, self.computes_us, self.copies_us, self.per_link)

    def __call__(self, schedule):
        self.asked.append(schedule)
        return self.answer(self.finishes_us(schedule.values()))

    def search(self, **settings):
        return optimize_offsets(self.times, oracle=self, **{**self.sharing, **settings})

    def share_of_best(self, result):
        return result["gain_us"] / optimize_offsets(self.times, **self.sharing)["gain_us"]


@pytest.mark.parametrize("method", ["exact", "ridge"])
def test_two_steps_worked_by_hand(method):
    result = optimize_offsets({0: 18, 1: 17, 2: 13, 3: 12}, copy_us=2, workers_per_link=4, method=method)
    assert (result["baseline_tail_us"], result["best_tail_us"]) == pytest.approx((18, 13), abs=0.02)
    result = optimize_offsets(TIMES, **SHARED, method=method)
    assert (result["gain_us"], result["gain_pct"]) == pytest.approx((300, 1.935), abs=5e-4)
    assert (result["straggler"], result["pressure_workers"]) == (2, [0, 1, 3])
    assert (result["reason"], result["what_if"], result["warnings"]) == (None, [], [])


@pytest.mark.parametrize("seed", range(12))
def test_exact_equals_brute_force_and_needs_each_delay(seed):
    per_link, workers = [(2, 5), (3, 5), (4, 4), (3, 4)][seed % 4]
    job = Job(workers, seed, per_link)
    result = optimize_offsets(job.times, **job.sharing)
    grid = product(np.arange(per_link) * 300.0, repeat=workers)
    least_us = min(job.finishes_us(delays_us).max() for delays_us in grid)
    delays_us = np.array(list(result["best_schedule"].values()))
    assert [result["best_tail_us"], job.finishes_us(delays_us).max()] == pytest.approx([least_us] * 2)
    for worker in np.flatnonzero(delays_us):
        assert job.finishes_us(np.where(np.arange(workers) == worker, 0, delays_us)).max() > least_us + 1e-6


@pytest.mark.parametrize("method", ["exact", "ridge"])
def test_delays_that_gain_nothing_are_zero(method):
    times = dict(enumerate([900, 800, 700, 600, 2000, 2000, 1000, 1000, 1500, 1400]))
    result = optimize_offsets(times, **SHARED, method=method)
    assert result["gain_us"] == pytest.approx(200)
    assert [rank for rank, delay_us in result["best_schedule"].items() if delay_us] == [6, 7]
    assert (result["straggler"], result["pressure_workers"]) == (4, [5, 6, 7])


@pytest.mark.parametrize(
    ("times", "settings", "reason"),
    [
        (TIMES, {}, "No shared link"),
        (TIMES, {"method": "ridge"}, "No shared link"),
        ({0: 500}, SHARED, "only one worker"),
        (TIMES, {"copy_us": 100, "workers_per_link": 1, "method": "ridge"}, "a link to itself"),
        (dict.fromkeys(range(7), 1000.1), {"copy_us": 0.7, "workers_per_link": 7}, "the slowest time"),
        ({**TIMES, 4: 16000}, SHARED, "the slowest time"),
        ({**TIMES, 4: 16000}, {**SHARED, "method": "ridge"}, "found no schedule"),
        (TIMES, {"oracle": lambda delays: {r: TIMES[r] + delays[r] for r in TIMES}}, "found no schedule"),
    ],
)
def test_no_gain_has_a_reason_and_no_delays(times, settings, reason):
    result = optimize_offsets(times, **settings)
    assert (result["gain_us"], result["gain_pct"], result["best_tail_us"]) == (0, 0, max(times.values()))
    assert result["best_schedule"] == dict.fromkeys(times, 0)
    assert reason in result["reason"]


def test_what_if_lists_the_typical_copies_that_fit():
    result = optimize_offsets({0: 3000, 1: 2800, 2: 4000, 3: 3500})
    cases = [(case["copy_us"], case["workers_per_link"], case["gain_us"]) for case in result["what_if"]]
    assert cases == [(40, 4, 120), (160, 4, 480), (640, 4, 1200)]
    assert result["pressure_workers"] == []


def test_a_parsed_log_with_numpy_numbers_gives_plain_data():
    log = {"timing_logs": [{"worker": np.int64(r), "time_ms": np.float32(t / 1e3)} for r, t in TIMES.items()]}
    result = optimize_offsets(log, copy_us=np.float32(100), workers_per_link=np.int64(4))
    assert json.loads(json.dumps(result))["best_schedule"] == {"0": 200, "1": 300, "2": 0, "3": 100}


@pytest.mark.parametrize(
    ("times", "settings", "warning"),
    [
        ({0: 10000, 1: 10003}, {}, "after a barrier"),
        ({0: 900, 1: 800, 3: 700}, SHARED, "Rank 2 has no time"),
        ({5: 900, 6: 800}, SHARED, "Rank 4 has no time"),
        (TIMES, {"oracle": lambda delays: 0.0155}, "both are in microseconds"),
    ],
)
def test_doubtful_input_warns(times, settings, warning):
    [found] = optimize_offsets(times, **settings)["warnings"]
    assert warning in found


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"copy_us": 100}, "copy_us and workers_per_link go together"),
        ({"workers_per_link": 4}, "copy_us and workers_per_link go together"),
        ({**SHARED, "copy_us": 2960}, "times: rank 1 took 11800 us.* lasts 11840 us"),
        *(({**SHARED, "copy_us": bad}, "copy_us should be") for bad in (0, -1, np.nan, True, 10**5000)),
        *(({**SHARED, "workers_per_link": bad}, "workers_per_link: should") for bad in (0, 2.5, True, 10**9)),
        ({"method": "rigde"}, "Did you mean 'ridge'"),
        ({"seed": -1}, "seed: should be"),
        ({"oracle": 5}, "oracle should be a function"),
        ({"oracle": lambda _: None}, "oracle, call 1: the step time should be"),
        ({"oracle": lambda _: [1, 2, np.inf, 4]}, "the finish of rank 2 should be"),
        ({"oracle": lambda _: [1, 2]}, "should give 4 finishes, not 2"),
        ({"oracle": lambda _: {0: 1, 1: 1, 2: 1}}, "no finish for rank 3"),
        ({"oracle": lambda _: {**TIMES, 4: 1}}, "should give 4 finishes, not 5"),
        ({"oracle": lambda delays: 5 if any(delays.values()) else TIMES}, "call 2: changed between"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        optimize_offsets(TIMES, **settings)


@pytest.mark.parametrize(("workers", "per_link", "limit"), [(16_385, 4, "16,384"), (65, 65, "64")])
def test_ridge_refuses_past_its_limits(workers, per_link, limit):
    times = dict.fromkeys(range(workers), 1000)
    with pytest.raises(InputError, match=f"at most {limit}. Use method exact"):
        optimize_offsets(times, copy_us=1, workers_per_link=per_link, method="ridge")


@pytest.mark.parametrize(
    ("answer", "least_share"),
    [
        (list, 0.9),
        (lambda finishes_us: {str(r): f for r, f in reversed(list(enumerate(finishes_us)))}, 0.9),
        (np.max, 0.3),
    ],
    ids=["sequence", "mapping", "scalar"],
)
def test_ridge_returns_what_the_oracle_scored(answer, least_share):
    job = Job(10, seed=1, answer=answer)
    result = job.search()
    assert result["method"] == "ridge"
    assert result["oracle_calls"] == len(job.asked) <= 80
    assert job.asked[0] == dict.fromkeys(range(10), 0)
    assert result["best_schedule"] in job.asked[:-1]
    assert result["best_tail_us"] == job.finishes_us(result["best_schedule"].values()).max()
    assert all(0 <= delay_us <= 900 for schedule in job.asked for delay_us in schedule.values())
    assert job.share_of_best(result) > least_share


def test_the_seed_decides_the_questions():
    jobs = [Job(4, seed=0) for _ in range(3)]
    for job, seed in zip(jobs, (5, 5, 6), strict=True):
        job.search(seed=seed)
    assert jobs[0].asked == jobs[1].asked != jobs[2].asked


def test_ridge_follows_the_oracle_and_not_the_measured_times():
    job = Job(4, seed=3, copies_us=np.array([400, 50, 300, 150]))
    turns = (
        np.cumsum([0, *job.copies_us[list(order)]])[np.argsort(order)] for order in permutations(range(4))
    )
    least_us = min(job.finishes_us(delays_us).max() for delays_us in turns)
    result = optimize_offsets(dict(enumerate([12000, 12100, 12200, 12300])), oracle=job, **job.sharing)
    assert result["gain_us"] == pytest.approx(max(job.times.values()) - least_us, rel=0.05)
    assert result["straggler"] == max(job.times, key=job.times.get)


def test_an_oracle_needs_no_declared_links():
    job = Job(16, seed=0)
    assert job.share_of_best(job.search(copy_us=None, workers_per_link=None)) > 0.9


def test_a_lucky_answer_is_not_reported_as_a_gain():
    answers = iter([15500, 15500, 9000])
    result = optimize_offsets(TIMES, oracle=lambda _: next(answers, 15600), **SHARED)
    assert (result["gain_us"], any(result["best_schedule"].values())) == (0, False)
    assert "at 9000 us, and then at 15600 us" in result["warnings"][0]


@pytest.mark.parametrize("workers", [8, 16, 64])
@pytest.mark.parametrize("seeds", [2, pytest.param(16, marks=pytest.mark.slow)])
def test_ridge_gets_nine_tenths_of_the_best_gain(workers, seeds):
    jobs = [Job(workers, seed) for seed in range(seeds)]
    assert np.mean([job.share_of_best(job.search(seed=seed)) for seed, job in enumerate(jobs)]) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize(("workers", "per_link", "least_share"), [(2048, 4, 0.9), (64, 16, 0.85)])
def test_ridge_on_many_links_and_on_long_ones(workers, per_link, least_share):
    """Links of 16 get under this share if the regression is left out."""
    shares = []
    for seed in range(2 if workers > 64 else 20):
        job = Job(workers, seed, per_link)
        result = optimize_offsets(job.times, method="ridge", seed=seed, **job.sharing)
        assert result["oracle_calls"] <= 80
        shares.append(job.share_of_best(result))
    assert np.mean(shares) >= least_share


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ([{"rank": 0, "step_time": 15500}, {"rank": 1, "step_time": 12000}], "Check the unit"),
        ([{"rank": 0, "time_ms": ms} for ms in (900, 12, 12)], "warm-up"),
    ],
)
def test_a_doubtful_log_is_warned_of(times, words):
    [warning] = optimize_offsets(times)["warnings"]
    assert words in warning

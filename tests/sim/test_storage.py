"""The shared checkpoint store, against timelines and a reference that makes every write."""

import math
import random
from statistics import fmean

import pytest
from pytest import approx  # noqa: PT013

from fleetsim.models.shared_storage import Writers, shares_of
from tests.support import at, job_hours, mean, run

# Alone, a checkpoint takes an hour to write or to read.
STORE = {
    "run": {"days": 1},
    "fleet": {"hosts": 8},
    "storage": {"gbyte_s": 1},
    "faults": {"dead": {"fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": 100}}},
    "jobs": {"j": {"hosts": 1, "checkpoint_gbyte": 3600}},
}


def cut(at_h, for_h, leaves=0):
    return {"cut": {"at_h": at_h, "for_h": for_h, "takes": "storage", "leaves": leaves}}


@pytest.mark.parametrize("jobs", [1, 4])
def test_jobs_that_restart_together_share_the_bandwidth(jobs):
    result = run(
        STORE, jobs={"j": {"count": jobs, "restart_min": 30}}, incidents=at((1, "dead", *range(jobs)))
    )
    assert job_hours(result, "restart") == approx(0.5 + jobs)


def test_a_restore_speeds_up_when_another_ends_or_is_broken_off():
    # The first has half to go at 1.5 h, and has it by 2.5 h. The second is then half done.
    result = run(STORE, jobs={"j": {"count": 2}}, incidents=at((1, "dead", 0), (1.5, "dead", 1)))
    assert 2 * job_hours(result, "restart") == approx(1.5 + 1.5)
    # A second crash sends the second back to its start at 2 h, when the first has a quarter to go.
    again = run(
        STORE, jobs={"j": {"count": 2}}, incidents=at((1, "dead", 0), (1.5, "dead", 1), (2, "dead", 3))
    )
    assert 2 * job_hours(again, "restart") == approx(1.5 + 1.75)


@pytest.mark.parametrize(
    ("gbyte_s", "leaves", "restart_h"), [(1, 0, 3), (1, 0.25, 2.5), (None, 0, 0), (None, 0.5, 0)]
)
def test_a_cut_holds_up_a_restore_under_way(gbyte_s, leaves, restart_h):
    result = run(STORE, storage={"gbyte_s": gbyte_s}, incidents=at((1, "dead", 0)) | cut(1.5, 2, leaves))
    assert job_hours(result, "restart") == approx(restart_h)


def test_nothing_restarts_while_a_store_of_any_speed_is_down():
    result = run(STORE, storage={"gbyte_s": None}, incidents=at((2, "dead", 0)) | cut(1, 4))
    assert job_hours(result, "restart") == approx(3)


@pytest.mark.parametrize(
    ("incidents", "finish_h"),
    [({}, 11.5), (cut(1, 2), 11.5), (cut(4, 4), 14.5), (cut(6, 4), 15.5), (cut(0, 24, 0.5), 12.5)],
)
def test_a_write_waits_for_the_store(incidents, finish_h):
    job = {"steps": 36000, "checkpoint_min": 300, "checkpoint_write_s": 1800}
    result = run(STORE, jobs={"j": job}, incidents=incidents)
    assert mean(result, "finish_days") * 24 == approx(finish_h)
    assert mean(result, "lost_hours") == approx(8 * (finish_h - 10))


def test_a_crash_in_a_blocked_write_loses_the_interval():
    result = run(STORE, jobs={"j": {"checkpoint_min": 300}}, incidents=at((9, "dead", 0)) | cut(4, 6))
    assert (job_hours(result, "lost_work"), job_hours(result, "restart")) == approx((5, 2))


def test_the_write_before_an_eviction_goes_through_the_store():
    result = run(
        STORE,
        faults={"slow": {"effect": "straggle", "slowdown": 2}},
        incidents=at((2, "slow", 0)) | cut(1, 3),
        jobs={"j": {"checkpoint_min": "never"}},
        policy={"degraded": "evict"},
    )
    assert (job_hours(result, "checkpointing"), job_hours(result, "restart")) == approx((3, 1))


def test_replicas_reload_through_the_store():
    service = {"replicas": 2, "reload_gbyte": 3600}
    result = run(STORE, jobs=None, services={"s": service}, incidents=at((1, "dead", 0, 1)))
    assert mean(result, "services.s.replica_availability") == approx(22 / 24)


def mean_write_h(jobs, alone_h, between_h):
    """The closed queue's own solution, which holds for any distribution of the two times."""
    weights = [math.perm(jobs, n) * (alone_h / between_h) ** n for n in range(jobs + 1)]
    writing = sum(n * weight for n, weight in enumerate(weights)) / sum(weights)
    return writing * between_h / (jobs - writing)


@pytest.mark.parametrize("jobs", [1, 2, 8, 150])
@pytest.mark.parametrize("load", [0.1, 1, 3])
def test_periodic_writes_slow_each_other_as_in_a_closed_queue(jobs, load):
    assert shares_of((Writers(load / jobs, 1.0, jobs),)).write_times_h == approx(
        [mean_write_h(jobs, load / jobs, 1.0)]
    )


def every_transfer(jobs, until_h, rng, restores=0, restore_at_h=math.inf):
    """Yields the job, start and end of each write. The first `restores` jobs begin with a read."""
    due_h = {n: restore_at_h if n < restores else rng.random() * job.between_h for n, job in enumerate(jobs)}
    now_h, left_h, began_h = 0.0, {}, {}
    while now_h < until_h:
        step_h = min([due - now_h for due in due_h.values()] + [h * len(left_h) for h in left_h.values()])
        now_h, left_h = now_h + step_h, {n: h - step_h / len(left_h) for n, h in left_h.items()}
        for n in [n for n, h in left_h.items() if h < 1e-12]:
            del left_h[n]
            due_h[n] = now_h + jobs[n].between_h * rng.uniform(0.5, 1.5)  # So that none stay in step.
            yield n, began_h[n], now_h
        for n in [n for n, due in due_h.items() if due < now_h + 1e-12]:
            del due_h[n]
            left_h[n], began_h[n] = jobs[n].alone_h, now_h


def test_unlike_writers_against_making_every_write():
    kinds = (Writers(0.3, 1.0, 1), Writers(0.1, 0.7, 3))
    jobs = [kind for kind in kinds for _ in range(kind.jobs)]
    writes = list(every_transfer(jobs, 4000, random.Random(1)))
    means_h = [fmean(end - start for n, start, end in writes if jobs[n] is kind) for kind in kinds]
    assert shares_of(kinds).write_times_h == approx(means_h, rel=0.02)


@pytest.mark.parametrize("others", [9, 45, 90, 150])
def test_a_mass_restart_beside_writers_against_making_every_write(others):
    """90 just fill the store. Writers take time to pile up behind the restores, which the mean skips."""
    jobs, rng = [Writers(1 / 90, 1.0, 1)] * (20 + others), random.Random(1)
    ends = [
        end
        for _ in range(3)
        for n, at_h, end in every_transfer(jobs, 4.5, rng, 20, 3.0)
        if n < 20 and at_h < 3.001
    ]
    result = run(
        STORE,
        fleet={"hosts": 40 + others},
        jobs={"j": {"count": 20 + others, "checkpoint_gbyte": 40, "checkpoint_min": 60}},
        incidents=at((3, "dead", *range(20))),
    )
    ratio = job_hours(result, "restart") * (20 + others) / 20 / (fmean(ends) - 3)
    assert len(ends) == 60
    assert 0.9 < ratio < 1.45


def test_jobs_write_as_slowly_as_the_closed_queue_says():
    result = run(
        STORE, run={"days": 30}, jobs={"j": {"count": 8, "checkpoint_gbyte": 180, "checkpoint_min": 60}}
    )
    write_h = mean_write_h(8, 0.05, 1.0)
    assert write_h > 1.4 * 0.05
    assert mean(result, "goodput_budget.checkpointing") == approx(write_h / (1 + write_h), rel=0.005)


def test_writes_never_take_more_than_the_bandwidth():
    result = run(STORE, run={"days": 200}, jobs={"j": {"count": 8, "checkpoint_min": 10}})
    writes_an_hour = 8 * mean(result, "goodput") * 6
    assert 0.95 < writes_an_hour < 1.005

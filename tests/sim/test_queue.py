"""The job queue: arrivals, order, backfill and spares."""

import math

import numpy as np
import pytest

from fleetsim import InputError
from tests.queues import DEAD, fleet, life, replay, times
from tests.support import assert_agrees, at, exponential, mean, public_data, run
from tests.twin.backfill import start_times


def erlang_c(servers, offered):
    last = offered**servers / math.factorial(servers) / (1 - offered / servers)
    return last / (last + sum(offered**n / math.factorial(n) for n in range(servers)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hosts", "per_host", "size", "load", "jobs"), [(2, 4, 1, 0.75, 2400), (6, 2, 4, 0.6, 1200)]
)
def test_without_faults_the_queue_is_m_m_c(hosts, per_host, size, load, jobs):
    servers = hosts * per_host // size
    drawn = {"min_accelerators": size, "max_accelerators": size, "run_h": exponential(1)}
    result = run(
        fleet(hosts, per_host, days=jobs / 24 / servers / load),
        run={"replicates": 12, "warmup_days": 1},
        queue={"classes": {"all": {"jobs_per_day": 24 * servers * load, **drawn}}},
    )
    waits, drains_per_h = erlang_c(servers, servers * load), servers * (1 - load)
    wait_h, figures = waits / drains_per_h, result.replicates
    assert_agrees(figures["wait_mean_h"], wait_h, 0.4 * wait_h)
    assert_agrees(figures["jobs_waiting"], wait_h * servers * load, 0.4 * wait_h * servers * load)
    assert_agrees(figures["goodput"], 1 / (1 + wait_h), 0.05)
    assert_agrees(figures["utilization"], load, 0.04)


@pytest.mark.parametrize("backfill", ["easy", "greedy", "none"])
@pytest.mark.parametrize(("seed", "priorities"), [(0, 1), (1, 3), (2, 1)])
@pytest.mark.parametrize("shape", [(24, 1), (1, 24)], ids=["whole hosts", "a shared host"])
def test_start_times_match_a_scheduler_that_counts_processors(shape, backfill, seed, priorities):
    rng = np.random.default_rng(seed)
    columns = [
        np.cumsum(rng.integers(0, 4, 150)) / 4,
        rng.integers(1, 24, 150) / 4,
        rng.choice([1, 1, 2, 2, 3, 5, 8, 13, 24], 150),
        rng.integers(0, priorities, 150),
    ]
    jobs = list(zip(*(column.tolist() for column in columns), strict=True))
    _, events = replay(jobs, fleet(*shape, days=20), queue={"backfill": backfill})
    assert times(events, "started") == pytest.approx(start_times(jobs, 24, backfill))


def test_waits_and_goodput_by_size():
    result, _ = replay([(0, 4, 4), (1, 2, 3), (1, 0, 1)], fleet(4))
    sizes = {
        size: {k: v["mean"] for k, v in row.items()} for size, row in result.summary["job_sizes"].items()
    }
    assert list(sizes) == ["1", "4"]
    assert (sizes["1"]["wait_mean_h"], sizes["4"]["wait_mean_h"]) == pytest.approx((3, 1.5))
    assert sizes["4"]["goodput"] == pytest.approx(22 / (22 + 9))
    assert mean(result, "jobs_completed") == 3
    assert mean(result, "goodput_budget.waiting") == pytest.approx(12 / 34)


def test_jobs_still_waiting_at_the_end_are_censored():
    result, _ = replay([(0, 100, 1), (1, 1, 1), (2, 1, 1)], fleet(1, days=1))
    assert mean(result, "wait_mean_h") == pytest.approx((23 + 22) / 3)
    assert mean(result, "wait_p50_h") is None
    assert any("hide wait_p99_h and wait_p50_h" in warning for warning in result.summary["warnings"])


def test_sizes_follow_the_power_law_and_arrivals_the_day():
    by_hour = [0] * 12 + [1] * 6 + [3] * 6
    drawn = {"jobs_per_day": 400, "size_exponent": 1.5, "by_hour": by_hour, "run_h": 0.01}
    _, events = replay([], fleet(4, 4, days=5), queue={"classes": {"c": drawn}})
    jobs = [(float(e["time_h"]) % 24, int(e["accelerators"])) for e in events if e["event"] == "submitted"]
    hours, sizes = np.array(jobs).T
    weights = np.array([1, 2, 4, 8]) ** -1.5
    counts = [*((sizes == size).sum() for size in (1, 2, 4, 8)), *np.histogram(hours, [0, 12, 18, 24])[0]]
    expected = 2000 * np.array([*weights / weights.sum(), 0, 0.25, 0.75])
    assert (np.abs(counts - expected) <= 4 * np.sqrt(expected)).all()
    assert sizes.max() == 8


def test_a_higher_rate_only_adds_jobs():
    def submitted(jobs_per_day):
        _, events = replay([], fleet(64), queue={"classes": {"c": {"jobs_per_day": jobs_per_day}}})
        return {(e["time_h"], e["accelerators"]) for e in events if e["event"] == "submitted"}

    assert set() < submitted(20) < submitted(30)


def test_small_jobs_share_hosts_and_the_rest_of_a_rounded_size_is_stranded():
    result, events = replay([(0, 24, 3), (0, 24, 5), (0, 24, 9), (0, 1, 1)], fleet(3, 8, days=2))
    assert times(events, "started") == [0, 0, 0, 24]
    assert mean(result, "time_budget.stranded") == pytest.approx(7 / 48)


def test_a_small_job_uses_a_partial_host():
    _, events = replay(
        [(2, 1, 8), (2, 1, 7)],
        fleet(1, 8),
        faults={"gpu": {"effect": "accelerator_down", "clears_h": 20}},
        incidents=at((1, "gpu", 0)),
    )
    assert times(events, "started") == [21, 2]


def test_a_small_job_can_reserve_a_partial_host():
    _, events = replay(
        [(2, 2, 4), (2, 1, 6), (2, 9, 2), (2, 9, 1)],
        fleet(1, 8),
        faults={"gpu": {"effect": "accelerator_down", "clears_h": 40}},
        incidents=at((1, "gpu", 0)),
    )
    assert times(events, "started") == [2, 4, 5, 2]


def test_a_crashed_job_goes_back_ahead_of_new_ones_and_loses_its_unsaved_work():
    logged = {"checkpoint_min": 120, "restart_min": 30}
    result, events = replay(
        [(0, 5, 2), (1, 1, 2)],
        fleet(2),
        DEAD,
        incidents=at((3, "dead", 0)),
        queue={"classes": {"logged": logged}},
    )
    assert life(events, 0) == [(0, "started"), (3, "interrupted"), (13, "resumed"), (16.5, "finished")]
    assert life(events, 1) == [(16.5, "started"), (17.5, "finished")]
    assert mean(result, "time_budget.lost_work") * 48 == pytest.approx(1)


def test_a_requeued_job_gives_all_its_hosts_up():
    logged = {"requeue_min": 30}
    _, events = replay(
        [(0, 5, 2), (1, 1, 2)],
        fleet(3),
        DEAD,
        incidents=at((3, "dead", 0)),
        queue={"classes": {"logged": logged}},
    )
    assert life(events, 0) == [(0, "started"), (3, "interrupted"), (4, "resumed"), (6, "finished")]


def test_a_load_factor_brings_the_jobs_of_a_log_sooner():
    _, events = replay([(0, 1, 1), (6, 1, 1)], fleet(1), queue={"load_factor": 2})
    assert times(events, "finished") == [1, 4]


def test_hot_spares_are_for_jobs_that_a_fault_stopped():
    _, events = replay(
        [(0, 20, 2), (0, 1, 1)], fleet(3), DEAD, incidents=at((3, "dead", 0)), scheduler={"hot_spares": 1}
    )
    assert life(events, 0) == [(0, "started"), (3, "interrupted"), (20, "finished")]
    assert life(events, 1)[0] == (20, "started")


def test_a_cold_spare_takes_time_to_join_and_draws_no_power_while_off():
    result, events = replay(
        [],
        fleet(3, days=1),
        DEAD,
        incidents=at((3, "dead", 0)),
        jobs={"j": {"hosts": 2}},
        scheduler={"cold_spares": 1, "cold_start_min": 90},
        power={"host_w": 1e6},
    )
    assert life(events, "j") == [(3, "interrupted"), (4.5, "resumed")]
    assert mean(result, "energy_mwh") == pytest.approx(2 * 24 + 10)


def test_a_host_that_is_back_before_the_cold_spare_joins_stays_on():
    _, events = replay(
        [],
        fleet(3, days=1),
        DEAD,
        incidents=at((3, "dead", 0)),
        jobs={"j": {"hosts": 2}},
        scheduler={"cold_spares": 1, "cold_start_min": 15 * 60},
    )
    assert life(events, "j") == [(3, "interrupted"), (13, "resumed")]


def test_an_elastic_job_shrinks_and_regrows():
    job = {
        "hosts": 4,
        "min_size_share": 0.5,
        "restart_min": 30,
        "checkpoint_min": 600,
        "checkpoint_write_s": 900,
    }
    result, events = replay([], fleet(4, days=1), DEAD, incidents=at((2, "dead", 0)), jobs={"j": job})
    assert life(events, "j") == [(2, "interrupted"), (2, "resumed"), (2, "shrunk"), (12, "grown")]
    assert mean(result, "goodput") * 96 == pytest.approx(3 * 9.5 + 4 * 11)
    assert mean(result, "goodput_budget.waiting") * 96 == pytest.approx(10)
    assert mean(result, "resizes") == 2


def test_a_shrunk_job_does_its_work_more_slowly():
    _, events = replay(
        [(0, 30, 2), (0, 6, 4)], fleet(4), queue={"classes": {"logged": {"min_size_share": 0.5}}}
    )
    assert life(events, 1) == [(0, "started"), (0, "shrunk"), (12, "finished")]


@pytest.mark.parametrize(("free_at_h", "end_h"), [(7.5, 8), (6, 7.5)])
def test_a_job_grows_only_to_finish_sooner(free_at_h, end_h):
    logged = {"min_size_share": 0.5, "restart_min": 30}
    _, events = replay([(0, free_at_h, 2), (0, 4, 4)], fleet(4), queue={"classes": {"logged": logged}})
    assert times(events, "finished") == [free_at_h, end_h]


def test_the_last_week_counts_though_the_queue_is_empty_at_its_end():
    result, _ = replay([(0, 1, 1), (200, 1, 1), (200, 1, 1), (400, 1, 1)], fleet(1, days=14))
    assert mean(result, "worst_week_goodput") == pytest.approx(2 / 3)


def test_a_job_too_large_for_the_fleet_is_refused_by_its_line():
    with pytest.raises(InputError, match=r"jobs.csv, line 3: a job of 9 accelerators .* fleet.hosts is 2"):
        replay([(0, 1, 8), (0, 1, 9)], fleet(2, 4))


@pytest.mark.slow
def test_the_nasa_log_completes_with_its_processor_seconds():
    (file,) = public_data("data", "swf-nasa-ipsc").glob("*.swf*")
    rows = [line.split() for line in file.read_text().splitlines() if line.strip() and line[0] != ";"]
    result = run(fleet(128, days=100), queue={"file": str(file)})
    assert mean(result, "jobs_completed") == len(rows) == 18_239
    logged_s = sum(int(row[3]) * int(row[4]) for row in rows)
    assert mean(result, "fleet_goodput") * 128 * 100 * 86_400 == pytest.approx(logged_s, rel=1e-9)

"""Preemption and what follows from it, jobs that harm hosts, and repairs that wait for jobs."""

import math

import pytest

from fleetsim import DrainView
from tests.queues import DEAD, fleet, life, replay, times
from tests.support import assert_agrees, at, exponential, mean, run, timeline

AT_ONCE = {"scheduler": {"preempt_after_h": 0}}


def test_a_job_is_safe_until_its_minimum_run_time_and_then_loses_its_unsaved_work():
    logged = {"checkpoint_min": 90, "restart_min": 30}
    result, events = replay(
        [(0, 5, 1), (1, 1, 1, 9)],
        fleet(1),
        scheduler={"preempt_after_h": 2},
        queue={"classes": {"logged": logged}},
    )
    assert life(events, 0) == [(0, "started"), (2, "preempted"), (3, "resumed"), (7, "finished")]
    assert [e["by"] for e in events if e["by"]] == ["logged#1"]
    assert (mean(result, "preemptions"), mean(result, "cascades")) == (1, 0)


@pytest.mark.parametrize(
    ("running", "size", "victims"),
    [
        ([(4, 1), (4, 0)], 4, [1]),
        ([(4, 0), (2, 0), (2, 0)], 2, [2]),
        ([(1, 0), (1, 0), (6, 0)], 4, [2]),
        ([(1, 0), (7, 5)], 2, []),
    ],
)
@pytest.mark.parametrize("shape", [(8, 1), (1, 8)], ids=["whole hosts", "a shared host"])
def test_who_is_displaced(shape, running, size, victims):
    jobs = [(n / 10, 9, *job) for n, job in enumerate(running)]
    _, events = replay([*jobs, (1, 1, size, 5)], fleet(*shape), AT_ONCE)
    assert [e["job"] for e in events if e["event"] == "preempted"] == [f"logged#{n}" for n in victims]


@pytest.mark.parametrize(
    ("running", "victims"),
    [
        ([(7, 4), (1, 0), (4, 1), (4, 1)], [3]),
        ([*[(1, 0)] * 8, (1, 0), (4, 5)], [8]),
        ([(8, 0), (4, 5), (4, 0)], [2]),
    ],
)
def test_the_shared_host_that_costs_least_is_chosen(running, victims):
    jobs = [(n / 10, 9, *job) for n, job in enumerate(running)]
    hosts = math.ceil(sum(size for size, _ in running) / 8)
    _, events = replay([*jobs, (1, 1, 4, 5)], fleet(hosts, 8), AT_ONCE)
    assert [e["job"] for e in events if e["event"] == "preempted"] == [f"logged#{n}" for n in victims]


def test_a_cascade_by_hand():
    """A job of 4 loses 4 hosts and displaces two of 2, each of which displaces two of 1."""
    jobs = [(0, 20, 4, 2), *[(0, 20, 2, 1)] * 2, *[(0, 20, 1, 0)] * 4]
    # The jobs of 1 only become ripe once the first job has chosen.
    result, events = replay(
        [*jobs[:3], *((0.75, *job[1:]) for job in jobs[3:])],
        fleet(12, days=3),
        DEAD,
        incidents=at((1.5, "dead", 0, 1, 2, 3)),
        scheduler={"preempt_after_h": 1},
        queue={"classes": {"logged": {"checkpoint_min": "never"}}},
    )
    displaced = [
        (float(e["time_h"]), e["generation"], e["cascade"]) for e in events if e["event"] == "preempted"
    ]
    assert displaced == [(1.5, "1", "1")] * 2 + [(1.75, "2", "1")] * 4
    assert [mean(result, f"cascade_generations.{g}.jobs") for g in range(3)] == [1, 2, 4]
    assert [mean(result, f"cascade_generations.{g}.branching_ratio") for g in range(3)] == [2, 2, 0]
    assert (mean(result, "cascades"), mean(result, "cascade_size_max")) == (1, 6)
    assert mean(result, "second_hand_loss_share") == pytest.approx((6 + 4) / (6 + 6 + 4))


def test_a_supercritical_fleet_says_so():
    """Each crash of a job of whole hosts clears a host of 8 small ones, since repairs outlast the run."""
    result = run(
        fleet(40, 8),
        AT_ONCE,
        run={"replicates": 5},
        faults={"dead": {"rate_per_1000_host_days": 150, "fixed_by": {"fix": 1}}},
        repair={"remedies": {"fix": {"time_h": 99}}},
        jobs={
            "big": {"hosts": 20, "priority": 1, "stress": 1},
            "small": {"accelerators": 1, "count": 160, "stress": 0},
        },
    )
    assert mean(result, "branching_ratio") == 8
    assert mean(result, "cascade_generations.1.branching_ratio") == 0
    assert any("supercritical" in w and "displaced 8.00 others" in w for w in result.summary["warnings"])


def test_stress_multiplies_the_rate_of_the_hosts_that_a_job_holds():
    result = run(
        fleet(30, days=20),
        run={"replicates": 12},
        faults={name: {"rate_per_1000_host_days": 100, "clears_h": 1e-6} for name in ("hot", "other")},
        jobs={"hard": {"hosts": 10, "stress": {"hot": 5}}, "mild": {"hosts": 20}},
    )
    assert_agrees(result.replicates["jobs.hard.interruptions"], 10 * 20 * 0.1 * 6, 20)
    assert_agrees(result.replicates["jobs.mild.interruptions"], 20 * 20 * 0.1 * 2, 20)


POISONED = {"queue": {"classes": {"logged": {"poison": {"fault": "dead", "after_h": 0.5}}}}}


def test_a_poison_job_kills_each_placement_until_it_is_quarantined():
    quarantine = {"crashes": 3, "fix_h": 4}
    result, events = replay([(0, 6, 1)], fleet(8), DEAD, POISONED, scheduler={"quarantine": quarantine})
    crashes = [(time_h, "interrupted") for time_h in (0.5, 1, 1.5)]
    assert life(events, 0) == [
        (0, "started"),
        *crashes,
        (1.5, "quarantined"),
        (5.5, "resumed"),
        (10, "finished"),
    ]
    assert (mean(result, "quarantines"), mean(result, "faults")) == (1, 3)
    assert mean(replay([(0, 6, 1)], fleet(16), DEAD, POISONED)[0], "faults") == 11


def test_only_a_share_of_jobs_is_poison():
    poison = {"fault": "dead", "after_h": 0.5, "share": 0.25}
    result, _ = replay(
        [(0, 0.75, 1)] * 400, fleet(600), DEAD, queue={"classes": {"logged": {"poison": poison}}}
    )
    assert abs(mean(result, "faults") - 100) < 4 * math.sqrt(400 * 0.25 * 0.75)


FLASH = {
    "campaigns": {"flash": {"at_h": 3, "remedy": "fix"}},
    "repair": {"remedies": {"fix": {"time_h": 1}}},
    "queue": {"classes": {"logged": {"checkpoint_min": 300, "checkpoint_write_s": 900, "restart_min": 30}}},
}


@pytest.mark.parametrize(
    ("drain", "repaired_from_h", "finished_h"),
    [("now", 3.25, 9.75), ("checkpoint", 5.25, 9.75), ("job_end", 8.25, 8.25), ("preempt", 3, 12.75)],
)
def test_a_repair_waits_as_the_drain_policy_says(drain, repaired_from_h, finished_h):
    result, events = replay([(0, 8, 1)], fleet(1), FLASH, policy={"drain": drain})
    assert times(events, "finished") == [finished_h]
    assert timeline(result.scenario.model_dump(exclude={"queue"}), jobs={"j": LONG})[0][0] == repaired_from_h


LONG = {"hosts": 1, "steps": 8 * 3600, **FLASH["queue"]["classes"]["logged"]}


def test_a_drain_policy_of_ones_own_sees_what_the_scheduler_knows():
    views = []
    own = {"own": lambda: lambda view: views.append(view) or "job_end"}
    replay([(0, 8, 1, 7)], fleet(1), FLASH, policy={"drain": "own"}, policies=own)
    known = {"host": 0, "job": "logged", "job_hosts": 1, "priority": 7}
    assert views == [DrainView(time_h=3, until_checkpoint_h=2, until_end_h=5.25, **known)]


@pytest.mark.slow
def test_cascades_grow_with_the_load():
    def branching(load):
        """Large jobs ask for 96 of the 256 accelerators at full load, and small ones for 144."""
        usual = {"run_h": exponential(6), "requeue_min": 5}
        classes = {
            "small": {"jobs_per_day": 576, "max_accelerators": 1, **usual},
            "large": {
                "jobs_per_day": 24,
                "min_accelerators": 16,
                "max_accelerators": 16,
                "priority": 1,
                **usual,
            },
        }
        result = run(
            fleet(64, 4),
            DEAD,
            run={"days": 4, "warmup_days": 1, "replicates": 4},
            faults={"dead": {"rate_per_1000_host_days": 200}},
            queue={"classes": classes, "load_factor": load},
            scheduler={"preempt_after_h": 0},
        )
        return result.summary["metrics"]["branching_ratio"]

    light, heavy = branching(0.5), branching(0.9)
    assert light["high"] < heavy["low"]


def test_a_generation_that_never_came_has_no_row():
    result = run(
        fleet={"hosts": 2},
        faults={"dead": {"clears_h": 1}},
        incidents=at((1, "dead", 0)),
        scheduler={"preempt_after_h": 1},
        jobs={"j": {"hosts": 1}},
    )
    assert list(result.summary["cascade_generations"]) == ["0"]

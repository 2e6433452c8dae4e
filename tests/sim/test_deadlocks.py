"""Repairs that need their neighbors, under a cap on hosts out. Host 0's are 1, 3, 4 and 8."""

import json
import random

import pytest

import fleetsim
from fleetsim import InputError, RepairView, SimulationError
from fleetsim.sim.repair.cap import Cap
from tests.by_hand import AUTOMATED, BACK, accelerator_hours, host_hours, means
from tests.support import assert_agrees, at, exponential, mean, run, timeline

BLOCKED = "repair.blocked"
POD = {
    "run": {"days": 1},
    "fleet": {"hosts": 48, "accelerators_per_host": 4},
    "network": {"kind": "torus"},
    "faults": {
        "plain": {"fixed_by": {"reboot": 1}},
        "tested": {"fixed_by": {"test": 1}},
        "wet": {"fixed_by": {"drain": 1}},
        "stubborn": {"fixed_by": {"drain": 1}},
        "slow": {"effect": "straggle", "slowdown": 2, "fixed_by": {"reboot": 1}},
    },
    "repair": {
        "remedies": {
            "reboot": {"time_h": 1},
            "test": {"time_h": 2, "neighbors": "healthy"},
            "drain": {"time_h": 3, "neighbors": "drained"},
        },
        "playbooks": {"stubborn": ["reboot", "drain"]},
    },
}
PAIR = {"incidents": at((1, "tested", 0, 1))}
KNOT = {"incidents": at((1, "stubborn", 0, 16)), "repair": {"max_hosts_out": 5}}
COUNTS = ("deadlocks", "livelocks", "joint_repairs")


def cap(hosts):
    return {"repair": {"max_hosts_out": hosts}}


ALONE = {"repair": {"remedies": {"drain": {"neighbors": None}}}}


def warning(result, start):
    return next((line for line in result.summary["warnings"] if line.startswith(start)), None)


def test_a_host_that_is_down_takes_the_place_of_one_that_waits_for_its_job():
    moves = timeline(
        POD,
        ALONE,
        cap(1),
        jobs={"j": {"hosts": 16}},
        campaigns={"f": {"at_h": 1, "remedy": "reboot"}},
        policy={"drain": "job_end"},
        incidents=at((5, "plain", 20, 30)),
    )
    assert [(time_h, host) for time_h, host, state in moves if state == BACK] == [(6, 20), (7, 30)]


def test_a_dead_host_holds_no_place_while_it_waits_for_a_part():
    moves = timeline(
        POD,
        ALONE,
        cap(1),
        faults={"worn": {"fixed_by": {"swap": 1}}},
        parts={"tray": {"stock": 0, "lead_time_h": 10}},
        repair={
            "remedies": {"swap": {"time_h": 1, "part": "tray"}},
            "playbooks": {"worn": ["reboot", "swap"]},
        },
        incidents=at((1, "worn", 1), (5, "plain", 20)),
    )
    assert [(time_h, host) for time_h, host, state in moves if state == BACK] == [(6, 20), (13, 1)]


def test_a_repair_waits_for_a_healthy_neighbor(tmp_path):
    layers = POD, {"incidents": at((1, "plain", 1), (1.5, "tested", 0))}
    assert timeline(*layers) == [
        (1, 1, AUTOMATED),
        (1.5, 0, BLOCKED),
        (2, 0, AUTOMATED),
        (2, 1, BACK),
        (4, 0, BACK),
    ]
    result = run(*layers)
    assert means(result, *COUNTS, "hosts_deadlocked") == (0, 0, 0, 0)
    details = json.loads((result.save(tmp_path) / "details.json").read_text("utf-8"))
    assert details["waits"]["neighbor_down"]["mean"] == 0.5


def test_drained_neighbors_are_stranded_and_their_jobs_leave_first():
    """The job on hosts 0 to 3 saves for half an hour, and moves within the cube. Host 4 is next to 0."""
    jobs = {"j": {"shape": [2, 2, 4], "checkpoint_min": 600, "checkpoint_write_s": 1800}}
    result = run(POD, jobs=jobs, incidents=at((1, "wet", 4)), run={"days": 0.25})
    assert host_hours(result) == {BLOCKED: 0.5, AUTOMATED: 3}
    assert means(result, "evictions", "interruptions") == (1, 0)
    assert accelerator_hours(result)["stranded"] == 4 * (16 - 4 - 1) * 3.5


def test_the_cap_lines_up_hosts_that_are_down_and_leaves_others_serving():
    incidents = at((1, "plain", 0), (1.25, "slow", 7), (1.5, "plain", 20))
    assert timeline(POD, ALONE, cap(1), incidents=incidents) == [
        (1, 0, AUTOMATED),
        (1.25, 7, "serving.straggling"),
        (1.5, 20, BLOCKED),
        (2, 0, BACK),
        (2, 20, AUTOMATED),
        (3, 7, AUTOMATED),
        (3, 20, BACK),
        (4, 7, BACK),
    ]


def test_the_cap_slows_a_campaign_and_drains_no_job_early():
    result = run(
        POD,
        cap(2),
        fleet={"hosts": 16},
        network={"hosts_per_cube": 1},
        campaigns={"c": {"at_h": 0, "remedy": "reboot", "hosts_at_once": 16}},
        jobs={"j": {"hosts": 1, "count": 16, "checkpoint_min": 6000, "checkpoint_write_s": 360}},
    )
    assert host_hours(result) == {"maintenance.firmware": 16}
    assert mean(result, "hosts_down_p99") == 2
    assert mean(result, "evictions") <= 16


def test_the_cap_is_a_queue_with_one_server():
    """Four hosts fail once a day each and take 6 h: the machine repair model."""
    result = run(
        run={"days": 100, "warmup_days": 3, "replicates": 10},
        fleet={"hosts": 4},
        faults={"dead": {"rate_per_1000_host_days": 1000, "fixed_by": {"fix": 1}}},
        repair={"remedies": {"fix": {"time_h": exponential(6)}}, "max_hosts_out": 1},
    )
    weights = [1, 1, 3 / 4, 6 / 16, 6 / 64]
    down = sum(hosts * weight for hosts, weight in enumerate(weights)) / sum(weights)
    assert_agrees(result.replicates.availability, 1 - down / 4, 0.04)


def test_two_neighbors_deadlock_and_a_third_is_stuck_behind_them():
    result = run(POD, incidents=at((1, "tested", 0, 1), (12, "tested", 4)))
    assert host_hours(result) == {BLOCKED: 58}
    assert means(result, *COUNTS, "hosts_deadlocked") == (1, 0, 0, 58 / 24)
    assert warning(result, "Repairs deadlocked").startswith(
        "Repairs deadlocked in 1 of 1 replicates. In replicate 0, at hour 1.0, hosts 0 and 1 each waited for "
        "another's repair. Up to 3 hosts were still stuck"
    )


def test_retrying_is_a_livelock():
    result = run(POD, PAIR, policy={"repair": {"name": "retry", "after_h": 2}})
    assert means(result, *COUNTS, "hosts_deadlocked") == (1, 1, 0, 46 / 24)
    assert "at hour 5.0, hosts 0 and 1 had given up" in warning(result, "Repairs livelocked")
    assert not warning(result, "Repairs deadlocked")


def test_a_joint_repair_breaks_the_cycle(tmp_path):
    result = run(POD, PAIR, policy={"repair": "joint"}, run={"events": True})
    assert host_hours(result) == {AUTOMATED: 4}
    assert means(result, *COUNTS, "hosts_deadlocked") == (1, 0, 1, 0)
    assert not warning(result, "Repairs")
    log = (result.save(tmp_path) / "events.csv").read_text("utf-8")
    assert all(
        f",{n},{BLOCKED},{BLOCKED},{why}" in log for n in (0, 1) for why in ("deadlock", "joint_repair")
    )


@pytest.mark.parametrize(
    ("policy", "back_h", "counts"),
    [("naive", [], (1, 0, 0)), ("retry", [9, 12], (1, 0, 0)), ("joint", [5, 8], (1, 0, 1))],
)
def test_two_repairs_that_fill_the_cap_between_them(policy, back_h, counts):
    """After a reboot each has a place, and needs all five."""
    layers = POD, KNOT, {"policy": {"repair": policy}}
    assert [time_h for time_h, _, state in timeline(*layers) if state == BACK] == back_h
    assert means(run(*layers), *COUNTS) == counts


def test_a_cycle_is_no_deadlock_while_a_place_will_come_from_outside():
    incidents = at((1, "stubborn", 0, 16), (1.5, "plain", 32))
    assert mean(run(POD, cap(6), incidents=incidents), "deadlocks") == 0


def test_a_policy_sees_the_cycle():
    seen = []
    run(POD, KNOT, policy={"repair": "mine"}, policies={"mine": lambda: lambda v: seen.append(v) or "wait"})
    alike = {"time_h": 2, "remedy": "drain", "blocked_h": 0, "retries": 0, "cycle": (0, 16)}
    assert seen == [
        RepairView(host=0, waits_for=(16,), places_held=4, places_missing=1, **alike),
        RepairView(host=16, waits_for=(0,), places_held=1, places_missing=4, **alike),
    ]


@pytest.mark.parametrize("answer", ["retry", 0, True, None, float("nan")])
def test_a_bad_answer_names_the_policy(answer):
    with pytest.raises(SimulationError, match=r"policy\.repair: the policy 'mine' returned"):
        run(POD, PAIR, policy={"repair": "mine"}, policies={"mine": lambda: lambda _: answer})


def test_a_pause_that_takes_no_time_is_refused():
    with pytest.raises(InputError, match=r"policy\.repair: .*after_h"):
        run(POD, policy={"repair": {"name": "retry", "after_h": 0}})


def storm(seed):
    """Faults in the first two days only, so whatever is blocked ten days later is stuck."""
    draw = random.Random(seed)
    kinds = draw.sample(["plain", "tested", "wet", "stubborn", "slow"], 3)
    faults = [
        (draw.randrange(48) / draw.choice([1, 4]), draw.choice(kinds), draw.randrange(32)) for _ in range(14)
    ]
    by_hand = {"time_h": exponential(2), "technician": draw.random() < 0.5, "cuts_links": draw.random() < 0.5}
    return {
        "run": {"days": 12, "seed": seed},
        "fleet": {"hosts": 32},
        "network": {"wiring": draw.choice(["ocs", "static"])},
        "faults": {"tested": {"detect_h": draw.choice([0, 1]), "fixed_by": {"test": 0.7}}},
        "incidents": at(*faults),
        "repair": {
            "max_hosts_out": draw.choice([5, 6, 9, None]),
            "remedies": {"test": by_hand, "drain": by_hand},
        },
        "jobs": {"j": {"hosts": draw.choice([2, 8, 16]), "checkpoint_min": 600, "checkpoint_write_s": 600}},
    }


@pytest.mark.parametrize(
    "seeds", [(*range(16), 20, 315), pytest.param(range(16, 56), marks=pytest.mark.slow)]
)
def test_the_hosts_called_stuck_are_those_that_never_come_back(seeds, monkeypatch):
    def take(self, host, user, take=Cap.take):
        take(self, host, user)
        assert len(self.users) <= self.limit

    monkeypatch.setattr(Cap, "take", take)
    deadlocked = 0
    for seed in seeds:
        for policy in ("naive", "retry", "joint"):
            result = run(POD, storm(seed), policy={"repair": policy})
            last_day = result.daily.iloc[-1]
            assert last_day.hosts_deadlocked == pytest.approx(last_day.hosts_down), (seed, policy)
            assert bool(warning(result, "Repairs dead") or warning(result, "Repairs live")) >= bool(
                last_day.hosts_deadlocked
            )
            assert policy != "joint" or not mean(result, "hosts_deadlocked"), seed
            deadlocked += policy == "naive" and last_day.hosts_deadlocked > 0
    assert 0 < deadlocked < len(seeds)


def test_the_shipped_scenario_deadlocks_and_finishes_under_joint_repair(tmp_path):
    naive, joint = (
        fleetsim.simulate(
            fleetsim.load_scenario("repair_deadlock", ["run.replicates=2", "run.workers=1", *more])
        )
        for more in ([], ["policy.repair=joint"])
    )
    assert "hosts 4 and 5" in warning(naive, "Repairs deadlocked in 2 of 2")
    assert (mean(naive, "jobs_completed"), mean(joint, "jobs_completed")) == (0, 1)
    assert not warning(joint, "Repairs")
    assert "Blocked repairs" in (naive.save(tmp_path) / "report.html").read_text("utf-8")

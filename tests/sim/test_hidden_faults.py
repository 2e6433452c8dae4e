"""Faults that operators do not see, or see in the wrong place."""

import math

import pytest

from tests.by_hand import (
    AUTOMATED,
    BACK,
    MANY,
    SLOW,
    SWAPPING,
    UNDETECTED,
    accelerator_hours,
    host_hours,
    hours_a_host,
    job_budget,
    means,
    per_host_day,
)
from tests.support import assert_agrees, at, exponential, mean, run, timeline

BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 3},
    "faults": {"dead": {"fixed_by": {"swap": 1}}, "hang": {"fixed_by": {"reboot": 1}}},
    "repair": {"remedies": {"reboot": {"time_h": 1}, "swap": {"time_h": 3, "part": "board"}}},
    "parts": {"board": {}},
}
WORN = {"faults": {"worn": {"effect": "latent", "detect_h": None, "worsens_to": "dead", "worsens_h": 10}}}
FLAKY = {
    "faults": {"flaky": {"fixed_by": {"reboot": 1, "swap": 1}, "relapses": {"reboot": 1}, "relapse_h": 8}},
    "incidents": at((1, "flaky", 0)),
}
CORRUPT = {
    "faults": {"sdc": {"effect": "corrupt", "detect_h": None, "fixed_by": {"swap": 1}}},
    "incidents": at((3, "sdc", 0)),
    "jobs": {"j": {"hosts": 2, "checkpoint_min": 120, "restart_min": 30}},
}
MISLEADING = {
    "faults": {"dead": {"detect_h": 4, "wrong_host": 1}},
    "incidents": at((1, "dead", 0)),
    "jobs": {"j": {"hosts": 2}},
}


def outages(*layers, **sections):
    return [(time_h, state) for time_h, _, state in timeline(BASE, *layers, **sections) if state != BACK]


def found_after(detect_h):
    return {"faults": {"sdc": {"detect_h": detect_h}}}


@pytest.mark.parametrize(
    ("detect_h", "host", "spent"),
    [(None, 2, {}), (2, 2, {SWAPPING: 3}), (2, 0, {})],
    ids=["hidden", "idle", "busy"],
)
def test_a_latent_fault_is_harmless_and_repaired_only_when_known_and_idle(detect_h, host, spent):
    faults = {"worn": {"effect": "latent", "detect_h": detect_h, "fixed_by": {"swap": 1}}}
    result = run(BASE, faults=faults, incidents=at((1, "worn", host)), jobs={"j": {"hosts": 2}})
    assert (host_hours(result), mean(result, "goodput")) == (spent, 1)


def test_a_fault_worsens_only_while_its_host_serves():
    assert outages(WORN, incidents=at((1, "worn", 0), (5, "hang", 0))) == [(5, AUTOMATED), (12, SWAPPING)]


def test_the_worse_fault_replaces_the_first_and_starts_its_own_course():
    slow = {"effect": "straggle", "slowdown": 2, "detect_h": None, "worsens_to": "dead", "worsens_h": 5}
    faults = {"worn": {"worsens_to": "slow"}, "slow": slow, "dead": {"detect_h": 2}}
    result = run(BASE, WORN, faults=faults, incidents=at((1, "worn", 0)))
    assert host_hours(result) == {SLOW: 5, UNDETECTED: 2, SWAPPING: 3}


def test_a_fault_that_was_fixed_in_passing_does_not_worsen():
    faults = {"worn": {"fixed_by": {"reboot": 1}}}
    result = run(BASE, WORN, faults=faults, incidents=at((1, "worn", 0), (5, "hang", 0)))
    assert host_hours(result) == {AUTOMATED: 1}


def test_worsening_races_clearing():
    result = run(
        BASE,
        WORN,
        MANY,
        fleet={"hosts": 40},
        faults={"worn": {"worsens_h": exponential(3), "clears_h": exponential(1)}},
        incidents=at((1, "worn", *range(40))),
    )
    assert_agrees(result.replicates.parts_used / 40, (1 / 3) / (1 / 3 + 1), precision=0.08)


def test_a_relapse_comes_after_so_many_hours_of_service():
    moves = outages(
        FLAKY,
        faults={"other": {"fixed_by": {"wait": 1}}},
        repair={"remedies": {"wait": {"time_h": 2}}},
        incidents=at((1, "flaky", 0), (4, "other", 0)),
    )
    assert [time_h for time_h, _ in moves] == [1, 4, 12, 21]


def test_a_later_remedy_fixes_a_pending_relapse():
    result = run(BASE, FLAKY, incidents=at((1, "flaky", 0), (4, "dead", 0)))
    assert host_hours(result) == {AUTOMATED: 1, SWAPPING: 3}


def test_a_host_keeps_one_pending_relapse_for_a_fault():
    """Reboots at 1 and 4 leave one chain, of which two relapses fit the day."""
    result = run(BASE, FLAKY, incidents=at((1, "flaky", 0), (4, "flaky", 0)))
    assert host_hours(result) == {AUTOMATED: 4}


@pytest.mark.parametrize(
    ("diagnosis", "spent"),
    [
        ({"checks": {"t": {"sensitivity": {"flaky": 1}, "every_h": 0.7}}}, {AUTOMATED: 3}),
        (
            {"screens": {"t": {"sensitivity": {"flaky": 1}, "time_h": 2, "burn_in": True}}},
            {AUTOMATED: 1, SWAPPING: 3, "repair.burn_in": 4},
        ),
    ],
)
def test_a_screen_finds_a_pending_relapse_and_a_check_does_not(diagnosis, spent):
    assert host_hours(run(BASE, FLAKY, diagnosis=diagnosis)) == spent


def test_relapses_are_geometric():
    chance = 0.6
    result = run(
        BASE,
        FLAKY,
        MANY,
        run={"days": 2},
        fleet={"hosts": 25},
        faults={"flaky": {"relapses": {"reboot": chance}, "relapse_h": exponential(1)}},
        incidents=at((1, "flaky", *range(25))),
    )
    assert_agrees(hours_a_host(result, AUTOMATED), 1 / (1 - chance), precision=0.8 * chance)


@pytest.mark.parametrize(
    ("job", "budget"),
    [
        ({}, {"useful": 18.5, "lost_work": 1, "corrupted": 4}),
        ({"checkpoint_min": "ideal"}, {"useful": 19.5, "corrupted": 4}),
        ({"checkpoint_min": "never"}, {"useful": 16.5, "lost_work": 3, "corrupted": 4}),
        (  # Writes end at 2, 4 and 6, and eight more follow the restart.
            {"checkpoint_min": 108, "checkpoint_write_s": 720},
            {"useful": 16.7, "lost_work": 1, "corrupted": 3.6, "checkpointing": 2.2},
        ),
    ],
)
def test_corruption_takes_a_job_back_to_before_it_began(job, budget):
    result = run(BASE, CORRUPT, found_after(4), jobs={"j": job})
    assert job_budget(result) == {**budget, "restart": 0.5}
    assert host_hours(result) == {"serving.corrupting": 4, SWAPPING: 3}
    assert means(result, "interruptions", "useful_steps") == pytest.approx((1, 3600 * budget["useful"]))


def test_a_health_check_finds_corruption():
    result = run(BASE, CORRUPT, diagnosis={"checks": {"t": {"sensitivity": {"sdc": 1}, "every_h": 7}}})
    assert job_budget(result) == {"useful": 18.5, "lost_work": 1, "corrupted": 4, "restart": 0.5}
    assert mean(result, "interruptions") == 1


def test_a_screen_finds_corruption_after_the_job_has_left_the_host():
    """The job runs elsewhere from 7.5. At 9 the burn-in takes it back to the checkpoint of 2."""
    result = run(
        BASE,
        CORRUPT,
        incidents=at((3, "sdc", 0), (7, "hang", 0)),
        diagnosis={"screens": {"t": {"sensitivity": {"sdc": 1}, "time_h": 1, "burn_in": True}}},
    )
    assert job_budget(result) == {"useful": 16.5, "lost_work": 1 + 1.5, "corrupted": 4, "restart": 1}
    assert mean(result, "interruptions") == 2


def test_corruption_of_a_spare_counts_from_when_the_job_takes_it():
    """The job takes host 2 at 5, back at the checkpoint of 4, and runs on it from 5.5 to 9."""
    result = run(BASE, CORRUPT, found_after(8), incidents=at((1, "sdc", 2), (5, "hang", 0)))
    assert job_budget(result) == {"useful": 18.5, "lost_work": 1, "corrupted": 3.5, "restart": 1}


def test_work_that_two_hosts_corrupt_is_booked_once():
    """Host 1 corrupts from 3 to 7. Host 0 does from 5, and spoils the work from 7.5 to 9 as well."""
    result = run(
        BASE, CORRUPT, found_after(4), fleet={"hosts": 4}, incidents=at((3, "sdc", 1), (5, "sdc", 0))
    )
    assert job_budget(result) == {"useful": 16.5, "lost_work": 1, "corrupted": 5.5, "restart": 1}


@pytest.mark.parametrize(("clears_h", "corrupted_h"), [(None, 21), (2, 2)])
def test_corruption_that_nobody_finds_is_still_booked(clears_h, corrupted_h):
    result = run(BASE, CORRUPT, faults={"sdc": {"clears_h": clears_h}})
    assert job_budget(result) == {"useful": 24 - corrupted_h, "corrupted": corrupted_h}
    assert mean(result, "interruptions") == 0


@pytest.mark.parametrize(
    ("detect_h", "finish_h", "useful_h"),
    [(None, 10, 3), (8, 10, 3), (4, 7.5 + 8, 10)],
    ids=["never", "late", "in time"],
)
def test_only_an_unfinished_job_redoes_corrupted_work(detect_h, finish_h, useful_h):
    result = run(BASE, CORRUPT, found_after(detect_h), jobs={"j": {"steps": 10 * 3600}})
    assert means(result, "finish_days", "useful_steps") == pytest.approx((finish_h / 24, useful_h * 3600))


def test_a_roll_back_is_booked_on_the_days_that_the_work_ran():
    """The checkpoint is from 20, and the host corrupts from 30 to 60."""
    result = run(
        BASE,
        CORRUPT,
        found_after(30),
        run={"days": 3},
        incidents=at((30, "sdc", 0)),
        jobs={"j": {"checkpoint_min": 20 * 60}},
    )
    job_day = 2 / 3 / 24
    assert list(result.daily["time_budget.lost_work"] / job_day) == pytest.approx([4, 6, 0])
    assert list(result.daily["time_budget.corrupted"] / job_day) == pytest.approx([0, 18, 12])
    assert list(result.daily.goodput * 24) == pytest.approx([20, 0, 11.5])


def test_corruption_is_a_renewal_process():
    """Sound work lasts an exponential time and loses its last, unsaved part. Then 2 hours are corrupt."""
    sound_h, interval_h = 6, 4
    sdc = {"effect": "corrupt", "detect_h": 2, "idle_factor": 0, "fixed_by": {"reboot": 1}}
    result = run(
        BASE,
        MANY,
        run={"days": 15, "warmup_days": 1},
        faults={"sdc": {**per_host_day(24 / sound_h), **sdc}},
        jobs={"j": {"hosts": 1, "checkpoint_min": 60 * interval_h}},
    )
    lost_h = sound_h - interval_h / math.expm1(interval_h / sound_h)
    assert_agrees(result.replicates["goodput_budget.corrupted"], 2 / (sound_h + 2), precision=0.035)
    assert_agrees(result.replicates["goodput_budget.lost_work"], lost_h / (sound_h + 2), precision=0.035)


def test_diagnosis_always_blames_the_wrong_host_and_there_is_one_spare():
    """Host 1 is pulled at 5, 9, 13, 17 and 21, while the job hangs on host 0 and the spare stays idle."""
    pulls = [move for h in range(5, 24, 4) for move in ((h, 1, SWAPPING), (h + 3, 1, BACK))]
    layers = (BASE, MISLEADING, {"run": {"days": 24.5 / 24}})
    assert timeline(*layers) == [(1, 0, UNDETECTED), *pulls]
    result = run(*layers)
    assert means(result, "wrong_hosts_blamed", "good_parts_swapped", "interruptions") == (5, 5, 1)
    assert job_budget(result) == {"useful": 1, "detection": 23.5}
    assert accelerator_hours(result)["unavailable"] == 8 * (23.5 + 5 * 3)


@pytest.mark.parametrize("jobs", [None, {"j": {"hosts": 1}}])
def test_a_host_with_no_peers_is_rightly_blamed(jobs):
    result = run(BASE, MISLEADING, jobs=jobs)
    assert (host_hours(result), mean(result, "wrong_hosts_blamed")) == ({UNDETECTED: 4, SWAPPING: 3}, 0)


def test_evicting_the_wrong_host_leaves_the_job_slow():
    slow = {"effect": "straggle", "slowdown": 2, "detect_h": 9, "wrong_host": 1, "fixed_by": {"swap": 1}}
    result = run(
        BASE, MISLEADING, faults={"slow": slow}, incidents=at((1, "slow", 0)), policy={"degraded": "evict"}
    )
    assert job_budget(result) == {"useful": 1 + 23 / 2, "stragglers": 23 / 2}
    assert means(result, "evictions", "wrong_hosts_blamed", "good_parts_swapped") == (2, 2, 2)


def test_the_blame_is_drawn_until_it_is_right():
    chance = 0.4
    result = run(
        BASE,
        MISLEADING,
        MANY,
        fleet={"hosts": 16 * 20},
        faults={"dead": {"detect_h": 1, "wrong_host": chance}},
        incidents=at((1, "dead", *range(0, 16 * 20, 16))),
        jobs={"j": {"hosts": 16, "count": 20}},
    )
    assert_agrees(result.replicates.wrong_hosts_blamed / 20, chance / (1 - chance), precision=0.8 * chance)
    assert_agrees(
        24 * result.replicates["goodput_budget.detection"], 1 / (1 - chance), precision=0.8 * chance
    )

"""What surrounds a repair: memory, retirement, campaigns, technicians, parts and incidents."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.by_hand import (
    AUTOMATED,
    BACK,
    MANY,
    NO_PART,
    SLOW,
    SWAPPING,
    WAITING,
    WORKING,
    host_hours,
    hours_a_host,
    job_budget,
    means,
    per_host_day,
)
from tests.support import assert_agrees, at, exponential, mean, run, timeline

FIRMWARE = "maintenance.firmware"
BASE = {
    "run": {"days": 2},
    "fleet": {"hosts": 4},
    "faults": {"dead": {"fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": 3, "technician": True}}},
}
ALONE = {"repair": {"shifts": {"all": {}}}}
INSTANT = {"repair": {"remedies": {"fix": {"time_h": 0, "technician": False}}}}
HIDDEN = {"faults": {"slow": {"effect": "straggle", "slowdown": 2, "detect_h": None}}}
LADDER = {
    "faults": {"dead": {"fixed_by": {"reboot": 1}}, "glitch": {"symptom": "dead", "fixed_by": {"reboot": 1}}},
    "repair": {"remedies": {"reboot": {"time_h": 1}}},
}
URGENT = {"faults": {"urgent": {"fixed_by": {"fix": 1}}}, "repair": {"priorities": {"urgent": 1}}}
CAMPAIGN = {
    "repair": {"remedies": {"flash": {"time_h": 2}}},
    "campaigns": {"c": {"at_h": 10, "remedy": "flash"}},
}


def fans(**keys):
    return {"repair": {"remedies": {"fix": {"part": "fan"}}}, "parts": {"fan": keys}}


def returns(*layers, **sections):
    return [(time_h, host) for time_h, host, state in timeline(BASE, *layers, **sections) if state == BACK]


def crashes(*times_h):
    return at(*((time_h, "dead", 0) for time_h in times_h))


@pytest.mark.parametrize(
    ("again", "spent"),
    [
        ((25.5, "dead", 0), {AUTOMATED: 1, WORKING: 3}),
        ((26.5, "dead", 0), {AUTOMATED: 2}),
        ((10, "dead", 1), {AUTOMATED: 2}),
        ((10, "glitch", 0), {AUTOMATED: 2, WORKING: 3}),
    ],
    ids=["in time", "too late", "another host", "from the top again"],
)
def test_a_symptom_that_is_soon_back_gets_the_next_remedy(again, spent):
    result = run(BASE, LADDER, repair={"memory_days": 1}, incidents=at((1, "dead", 0), again))
    assert host_hours(result) == spent


def test_memory_escalates_the_share_of_faults_that_follow_soon():
    result = run(
        BASE,
        LADDER,
        INSTANT,
        MANY,
        fans(),
        run={"days": 10, "warmup_days": 1},
        faults={"dead": per_host_day(2)},
        repair={
            "memory_days": 0.25,
            "remedies": {"reboot": {"time_h": 0}},
            "playbooks": {"dead": ["reboot", "fix"]},
        },
    )
    assert_agrees(result.replicates.parts_used / result.replicates.faults, -math.expm1(-0.5), precision=0.08)


@pytest.mark.parametrize(
    ("times_h", "spent"),
    [
        ((1, 10, 20), {WORKING: 6, "retired": 5}),
        ((1, 10, 30), {WORKING: 9}),
        ((1, 10, 20, 26, 30), {WORKING: 12, "retired": 5}),
    ],
    ids=["third in a day", "too slow", "the new host has no past"],
)
def test_a_repeat_offender_is_retired_in_place_of_a_repair(times_h, spent):
    repair = {"retirement": {"repairs": 3, "within_days": 1, "replacement_h": 5}}
    result = run(BASE, repair=repair, incidents=crashes(*times_h))
    assert (host_hours(result), mean(result, "hosts_retired")) == (spent, "retired" in spent)


def test_an_outage_of_two_remedies_counts_as_one_repair():
    repair = {"retirement": {"repairs": 2}, "playbooks": {"dead": ["fix", "reboot"]}}
    assert host_hours(run(BASE, LADDER, repair=repair, incidents=at((1, "glitch", 0)))) == {
        WORKING: 3,
        AUTOMATED: 1,
    }


def test_a_replacement_has_no_faults():
    repair = {"retirement": {"repairs": 1, "replacement_h": 5}}
    result = run(BASE, HIDDEN, repair=repair, incidents=at((1, "slow", 0), (3, "dead", 0)))
    assert host_hours(result) == {SLOW: 2, "retired": 5}


def test_the_part_of_a_retired_host_goes_to_the_next_in_line():
    moves = timeline(
        BASE,
        fans(stock=0, lead_time_h=10),
        repair={"retirement": {"part_wait_h": 6, "replacement_h": 20}},
        incidents=at((0, "dead", 0), (5, "dead", 1), (16, "dead", 2)),
    )
    assert moves == [
        (0, 0, NO_PART),
        (5, 1, NO_PART),
        (6, 0, "retired"),
        (10, 1, SWAPPING),
        (13, 1, BACK),
        (16, 2, SWAPPING),  # With the part that host 1 had ordered.
        (19, 2, BACK),
        (26, 0, BACK),
    ]


def test_retirement_is_a_renewal_process():
    """A new host has one fault, and then a geometric number until one follows within the window."""
    result = run(
        BASE,
        INSTANT,
        MANY,
        run={"days": 10, "warmup_days": 2},
        faults={"dead": per_host_day(2)},
        repair={"retirement": {"repairs": 2, "within_days": 0.25, "replacement_h": exponential(12)}},
    )
    cycle_days = (1 + 1 / -math.expm1(-0.5)) / 2 + 0.5
    assert_agrees(result.replicates.hosts_retired, 4 * 10 / cycle_days, precision=3.5)
    assert_agrees(result.replicates["host_states.retired"], 0.5 / cycle_days, precision=0.07)


def test_a_campaign_goes_through_the_hosts_in_order_under_its_cap():
    assert returns(CAMPAIGN, fleet={"hosts": 5}, campaigns={"c": {"hosts_at_once": 2}}) == [
        (12, 0),
        (12, 1),
        (14, 2),
        (14, 3),
        (16, 4),
    ]


def test_a_campaign_comes_back_to_a_host_that_was_out():
    result = run(BASE, CAMPAIGN, repair={"remedies": {"fix": {"time_h": 20}}}, incidents=crashes(9))
    assert host_hours(result) == {WORKING: 20, FIRMWARE: 8}


def test_a_campaign_fixes_what_fixed_by_says():
    faults = {"slow": {"fixed_by": {"flash": 1}}}
    result = run(BASE, CAMPAIGN, HIDDEN, faults=faults, incidents=at((1, "slow", 2)))
    assert host_hours(result) == {SLOW: 13, FIRMWARE: 8}
    assert mean(result, "repair_p50_h") is None


@pytest.mark.parametrize(
    ("hosts", "hosts_at_once", "budget"),
    [
        (2, 2, {"checkpointing": 0.25, "waiting": 2, "restart": 0.5}),
        (4, 2, {"checkpointing": 0.5, "restart": 1}),  # To the spares, and back when their turn comes.
    ],
)
def test_a_campaign_drains_a_job_without_losing_work(hosts, hosts_at_once, budget):
    result = run(
        BASE,
        CAMPAIGN,
        fleet={"hosts": hosts},
        campaigns={"c": {"hosts_at_once": hosts_at_once}},
        jobs={"j": {"hosts": 2, "checkpoint_min": "never", "checkpoint_write_s": 900, "restart_min": 30}},
    )
    assert job_budget(result) == {**budget, "useful": 48 - sum(budget.values())}
    assert mean(result, "interruptions") == 0


@pytest.mark.parametrize(("factor", "retire_at"), [(0, None), (0.25, 1)])
def test_a_campaign_changes_the_rate_of_the_hosts_it_has_reached_and_their_replacements(factor, retire_at):
    """The hosts serve 10, 12, 14 and 16 hours before their turn, and 36, 34, 32 and 30 after it."""
    result = run(
        BASE,
        INSTANT,
        CAMPAIGN,
        MANY,
        faults={"dead": per_host_day(12)},
        repair={"retirement": {"repairs": retire_at}},
        campaigns={"c": {"rate_factor": {"dead": factor}}},
    )
    expected = (52 + 132 * factor) / 2
    assert_agrees(result.replicates.faults, expected, precision=expected / 3)


@pytest.mark.parametrize(
    ("second", "waiting_h", "trips"),
    [((0, "dead", 1), 1 + 4, 1), ((0, "dead", 2), 1 + 5, 2), ((9, "dead", 1), 1 + 1, 2)],
)
def test_a_technician_travels_unless_already_at_the_rack(second, waiting_h, trips):
    result = run(
        BASE, ALONE, fleet={"hosts_per_rack": 2}, repair={"travel_h": 1}, incidents=at((0, "dead", 0), second)
    )
    assert host_hours(result) == {WAITING: waiting_h, WORKING: 6}
    assert means(result, "technician_hours", "technician_utilization", "repair_backlog") == pytest.approx(
        (48, (6 + trips) / 48, waiting_h / 48)
    )


def test_a_second_technician_has_no_travel_to_a_rack_with_work_under_way():
    incidents = at((0, "dead", 0), (2, "dead", 1))
    result = run(BASE, fleet={"hosts_per_rack": 2}, repair={"travel_h": 1}, incidents=incidents)
    assert host_hours(result) == {WAITING: 1, WORKING: 6}
    assert means(result, "technician_hours", "technician_utilization") == (None, None)


def test_one_technician_who_travels_is_an_m_g_1_queue():
    """Pollaczek-Khinchine, with so many hosts that those down hardly thin the arrivals."""
    result = run(
        BASE,
        ALONE,
        MANY,
        run={"days": 30, "warmup_days": 2},
        fleet={"hosts": 1000},
        faults={"dead": per_host_day(0.1 * 24 / 1000)},
        repair={"travel_h": exponential(2)},
    )
    queue_h = 0.1 * (5**2 + 2**2) / (2 * (1 - 0.5))
    assert_agrees(result.replicates.technician_utilization, 0.5, precision=0.07)
    assert_agrees(result.replicates.repair_backlog, 0.1 * (queue_h + 2), precision=0.2)


@pytest.mark.parametrize(
    ("works_holidays", "at_h", "waiting_h", "days_on_duty"),
    [(False, 30, 18, 366), (False, 23, 24, 366), (False, 365 * 24 + 30, 18, 366), (True, 30, 0, 368)],
)
def test_a_holiday_stops_work_from_midnight_to_midnight_each_year(
    works_holidays, at_h, waiting_h, days_on_duty
):
    repair = {"holidays": [1], "shifts": {"all": {"works_holidays": works_holidays}}}
    result = run(BASE, run={"days": 368}, repair=repair, incidents=crashes(at_h))
    assert (host_hours(result).get(WAITING, 0), mean(result, "technician_hours")) == (
        waiting_h,
        24 * days_on_duty,
    )


def test_a_holiday_cuts_a_night_shift_at_midnight():
    shifts = {"night": {"technicians": 2, "start": "22:00", "end": "06:00"}}
    result = run(BASE, run={"days": 3}, repair={"holidays": [1], "shifts": shifts}, incidents=crashes(22))
    assert host_hours(result) == {WORKING: 3, WAITING: 24}
    assert means(result, "technician_hours", "technician_utilization") == pytest.approx((2 * 16, 3 / 32))


@pytest.mark.parametrize(
    ("scarce", "order"),
    [(ALONE, [(3, 0), (6, 2), (9, 1)]), (fans(stock=0, lead_time_h=10), [(13, 2), (14, 0), (15, 1)])],
    ids=["technicians", "parts"],
)
def test_priority_jumps_the_queue_but_interrupts_no_work(scarce, order):
    assert returns(URGENT, scarce, incidents=at((0, "dead", 0), (1, "dead", 1), (2, "urgent", 2))) == order


def test_work_of_low_priority_stops_first_when_a_shift_ends():
    repair = {"shifts": {"early": {"end": "02:00"}}}
    assert returns(URGENT, ALONE, repair=repair, incidents=at((0, "dead", 0), (1, "urgent", 1))) == [
        (4, 1),
        (5, 0),
    ]


@pytest.mark.parametrize(
    ("part", "waiting_h"),
    [
        ({"stock": 3}, 21 - 4),
        ({"stock": 3, "batch": 2}, 22 - 4),
        ({"stock": 3, "batch": 2, "reorder_point": 0}, 23 - 4),
        ({"stock": 3, "batch": 2, "reorder_point": 2}, 21 - 4),
        ({"stock": 1, "batch": 5}, (22 - 2) + (22 - 3) + (22 - 4)),
        ({"stock": 1, "batch": 2, "reorder_point": 0}, (21 - 2) + (21 - 3) + (23 - 4)),
    ],
)
def test_a_batch_is_ordered_at_the_reorder_point(part, waiting_h):
    incidents = at(*((host + 1, "dead", host) for host in range(4)))
    result = run(BASE, fans(**part, lead_time_h=20), incidents=incidents)
    assert host_hours(result) == {NO_PART: waiting_h, SWAPPING: 12}
    assert means(result, "repair_backlog", "parts_used") == pytest.approx((waiting_h / 48, 4))


def test_backorders_follow_the_r_q_result():
    """The position is uniform on r + 1 to r + Q, and a Poisson demand of 4 comes within a lead time."""
    point, batch = 2, 3
    result = run(
        BASE,
        INSTANT,
        MANY,
        fans(stock=point + batch, reorder_point=point, batch=batch, lead_time_h=24),
        run={"days": 35, "warmup_days": 2},
        fleet={"hosts": 1000},
        faults={"dead": per_host_day(4 / 1000)},
    )
    demand, positions = np.arange(40), point + 1 + np.arange(batch)
    expected = (np.maximum(0, demand - positions[:, None]) @ stats.poisson.pmf(demand, 4)).mean()
    assert_agrees(result.replicates.repair_backlog, expected, precision=0.35)


@pytest.mark.parametrize(
    ("factors", "at_h", "waiting_h", "swapping_h"),
    [
        ({"repair_time_factor": 3}, 3, 4, 9),
        ({"repair_time_factor": {"fix": 3}}, 0, 4, 3),
        ({"repair_time_factor": 3}, 7, 4, 3),
        ({"lead_time_factor": {"fan": 3}}, 9, 12, 3),
        ({"lead_time_factor": 3}, 3, 4, 3),
        ({"lead_time_factor": 3}, 11, 4, 3),
    ],
)
def test_an_incident_stretches_what_begins_from_5_to_10(factors, at_h, waiting_h, swapping_h):
    incidents = {"storm": {"at_h": 5, "for_h": 5, **factors}, **crashes(at_h)}
    result = run(BASE, fans(stock=0, lead_time_h=4), incidents=incidents)
    assert host_hours(result) == {NO_PART: waiting_h, SWAPPING: swapping_h}


def test_an_incident_compounds_the_chance_of_a_false_alarm():
    """The check at 20 meets the storm, and the one at 40 does not. Any at 0 is silenced."""
    result = run(
        BASE,
        MANY,
        fleet={"hosts": 50},
        diagnosis={"checks": {"c": {"sensitivity": {"dead": 1}, "false_alarm": 0.2, "every_h": 20}}},
        incidents={
            "calm": {"at_h": 0, "for_h": 1, "false_alarm_factor": 0},
            "storm": {"at_h": 15, "for_h": 10, "false_alarm_factor": {"c": 4}},
        },
    )
    assert_agrees(hours_a_host(result, WORKING) / 3, (1 - 0.8**4) + 0.2, precision=0.12)


@pytest.mark.parametrize(
    ("incidents", "recovery_h"),
    [
        ({}, None),
        ({"calm": {"at_h": 1, "for_h": 5, "rate_factor": 2}}, None),
        (at((2, "dead", *range(4))), 12),
        (at((2, "dead", *range(12))), 33),
        (at((2, "dead", *range(4)), (3, "dead", 5)), 14),
        ({"rack": {"at_h": 2, "fault": "dead", "racks": [1]}}, 9),
    ],
)
def test_recovery_lasts_until_nine_tenths_of_the_hosts_struck_are_back(incidents, recovery_h):
    result = run(BASE, ALONE, fleet={"hosts": 12, "hosts_per_rack": 3}, incidents=incidents)
    assert mean(result, "recovery_h") == recovery_h

"""Timelines of repairs with fixed durations, which can be worked out by hand."""

import pytest

from tests.support import at, mean, run, timeline

BASE = {
    "run": {"days": 7},
    "fleet": {"hosts": 4},
    "faults": {"dead": {"fixed_by": {"fix": 1}}},
    "repair": {"remedies": {"fix": {"time_h": 3, "technician": True}}},
}
OFFICE = {
    "repair": {
        "shifts": {"day": {"start": "09:00", "end": "17:00", "days": ["mon", "tue", "wed", "thu", "fri"]}}
    }
}
WORKING, WAITING, BACK = "repair.hands_on", "repair.awaiting_technician", "serving.healthy"


def returns(*layers, **sections):
    return [(time_h, host) for time_h, host, state in timeline(BASE, *layers, **sections) if state == BACK]


def test_work_resumes_with_the_next_shift():
    assert timeline(BASE, OFFICE, incidents=at((16, "dead", 0))) == [
        (16, 0, WORKING),
        (17, 0, WAITING),
        (33, 0, WORKING),
        (35, 0, BACK),
    ]


def test_work_that_ends_with_the_shift_is_done():
    repair = {"remedies": {"fix": {"time_h": 0.7}}}
    assert returns(OFFICE, incidents=at((16.3, "dead", 0)), repair=repair) == [(17, 0)]


def test_a_run_ends_with_the_host_still_down():
    result = run(BASE, OFFICE, run={"days": 6.5}, incidents=at((4 * 24 + 22, "dead", 0)))
    assert mean(result, f"host_states.{WAITING}") == pytest.approx(38 / (4 * 156))
    assert mean(result, "repair_p50_h") is None
    assert "still open" in result.summary["warnings"][0]


def test_one_fault_gets_one_visit_and_one_part():
    moves = timeline(
        BASE,
        incidents=at((1, "dead", 0), (10, "dead", 1), (20, "dead", 2)),
        repair={"remedies": {"fix": {"part": "fan"}}, "shifts": {"all": {"technicians": 2}}},
        parts={"fan": {"stock": 2, "lead_time_h": 100}},
    )
    assert moves == [
        (1, 0, "fru_swap.swapping"),
        (4, 0, BACK),
        (10, 1, "fru_swap.swapping"),
        (13, 1, BACK),
        (20, 2, "fru_swap.awaiting_part"),
        (101, 2, "fru_swap.swapping"),
        (104, 2, BACK),
    ]


def test_a_host_gets_its_part_before_a_technician():
    moves = timeline(
        BASE,
        OFFICE,
        incidents=at((10, "dead", 0)),
        repair={"remedies": {"fix": {"part": "fan"}}},
        parts={"fan": {"stock": 0, "lead_time_h": 10}},
    )
    assert [(time_h, state) for time_h, _, state in moves] == [
        (10, "fru_swap.awaiting_part"),
        (20, "fru_swap.awaiting_technician"),
        (33, "fru_swap.swapping"),
        (36, BACK),
    ]


def test_a_roster_may_start_with_nobody():
    assert returns(OFFICE, incidents=at((0, "dead", 0))) == [(12, 0)]


def test_a_roster_with_nobody_ever_warns():
    result = run(BASE, incidents=at((0, "dead", 0)), repair={"shifts": {"none": {"technicians": 0}}})
    assert mean(result, "availability") == 0.75
    assert "never end" in result.summary["warnings"][0]


def test_no_work_is_lost_as_the_roster_goes_3_1_0_3():
    shifts = {
        "first": {"technicians": 3, "start": "00:00", "end": "02:00"},
        "second": {"technicians": 1, "start": "02:00", "end": "04:00"},
        "third": {"technicians": 3, "start": "06:00", "end": "24:00"},
    }
    incidents = at((0, "dead", 2), (0.5, "dead", 0), (1, "dead", 1))
    repair = {"shifts": shifts, "remedies": {"fix": {"time_h": 5}}}
    assert returns(incidents=incidents, repair=repair) == [(7, 2), (9.5, 0), (10, 1)]


def test_the_oldest_work_resumes_first():
    shifts = {"a": {"technicians": 3, "end": "02:00"}, "b": {"technicians": 1, "start": "04:00"}}
    incidents = at((0, "dead", 2), (0.5, "dead", 0), (1, "dead", 1))
    assert returns(incidents=incidents, repair={"shifts": shifts}) == [(5, 2), (6.5, 0), (8.5, 1)]


def test_a_shift_crosses_midnight_and_the_end_of_the_week():
    shifts = {"night": {"days": ["sun"], "start": "22:00", "end": "02:00"}}
    assert returns(incidents=at((0, "dead", 0)), repair={"shifts": shifts}) == [(167, 0)]


def test_overlapping_shifts_add_up():
    shifts = {"a": {}, "b": {"start": "01:00"}}
    assert returns(incidents=at((0, "dead", 0, 1)), repair={"shifts": shifts}) == [(3, 0), (4, 1)]


def test_operators_follow_the_symptom_and_not_the_truth():
    ladder = {
        "faults": {"hang": {"fixed_by": {"reboot": 1}}, "dead": {"symptom": "hang"}},
        "repair": {"remedies": {"reboot": {"time_h": 1}}},
        "incidents": at((0, "dead", 0), (0, "hang", 1)),
    }
    assert returns(ladder) == [(1, 1), (4, 0)]
    assert returns(ladder, faults={"dead": {"symptom": None}}) == [(1, 1), (3, 0)]
    assert returns(ladder, repair={"playbooks": {"hang": ["fix", "reboot"]}}) == [(3, 0), (4, 1)]


def test_a_crash_is_undetected_before_it_is_repaired():
    moves = timeline(BASE, faults={"dead": {"detect_h": 2}}, incidents=at((1, "dead", 3)))
    assert moves == [(1, 3, "down.undetected"), (3, 3, WORKING), (6, 3, BACK)]


@pytest.mark.parametrize(("clears_h", "back_h"), [(1, 1), (2.5, 5)])
def test_a_fault_clears_only_until_its_host_is_taken_out(clears_h, back_h):
    faults = {"dead": {"detect_h": 2, "clears_h": clears_h}}
    assert returns(faults=faults, incidents=at((0, "dead", 0))) == [(back_h, 0)]


def test_a_crash_with_no_remedy_waits_to_clear():
    moves = timeline(BASE, faults={"blip": {"detect_h": 1, "clears_h": 4}}, incidents=at((0, "blip", 0)))
    assert moves == [(0, 0, "down.undetected"), (1, 0, "down.logged"), (4, 0, BACK)]


def test_an_idle_slow_host_goes_to_repair_once_noticed():
    faults = {"slow": {"effect": "straggle", "slowdown": 2, "detect_h": 2, "fixed_by": {"fix": 1}}}
    moves = timeline(BASE, faults=faults, incidents=at((1, "slow", 0)))
    assert moves == [(1, 0, "serving.straggling"), (3, 0, WORKING), (6, 0, BACK)]


@pytest.mark.parametrize(("fixed_by", "returns_as"), [({"fix": 1}, BACK), ({}, "serving.degraded_nic")])
def test_a_remedy_also_fixes_what_nobody_knew_of(fixed_by, returns_as):
    faults = {"nic": {"effect": "nic_down", "detect_h": None, "fixed_by": fixed_by}}
    assert timeline(BASE, faults=faults, incidents=at((0, "nic", 0), (1, "dead", 0)))[-1] == (
        4,
        0,
        returns_as,
    )


def test_a_host_out_of_service_is_not_struck():
    result = run(BASE, incidents=at((0, "dead", 0), (1, "dead", 0), (3, "dead", 0)))
    assert mean(result, "faults") == 2
    assert "out of service" in result.summary["warnings"][0]


def test_open_repairs_are_censored_and_not_dropped():
    faults = {"long": {"fixed_by": {"wait": 1}}}
    incidents = at((0, "dead", 0, 1, 2), (0, "long", 3))
    result = run(BASE, faults=faults, repair={"remedies": {"wait": {"time_h": 500}}}, incidents=incidents)
    assert (mean(result, "repair_p50_h"), mean(result, "repair_p99_h")) == (3, None)
    assert mean(result, "hosts_down_p99") == 4  # 3 of 168 hours is more than 1%.

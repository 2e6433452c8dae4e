"""Health checks, screens and beliefs, by hand and against a reference that runs every check."""

import numpy as np
import pytest

from tests.by_hand import (
    AUTOMATED,
    MANY,
    SLOW,
    SWAPPING,
    UNDETECTED,
    host_hours,
    hours_a_host,
    job_budget,
    means,
)
from tests.support import assert_agrees, at, count_events, mean, run, timeline

TESTING, SCREENING, BURN_IN = "diagnosis.testing", "diagnosis.screening", "repair.burn_in"
BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 1},
    "faults": {
        "slow": {"effect": "straggle", "slowdown": 2, "detect_h": None, "fixed_by": {"swap": 1}},
        "dead": {"fixed_by": {"swap": 1}},
    },
    "repair": {"remedies": {"swap": {"time_h": 3, "part": "board"}}},
    "parts": {"board": {}},
}
QUICK = {"repair": {"remedies": {"swap": {"time_h": 0.01}}}}
# Operators expect false alarms and none comes. Each hour's alarm multiplies the odds by 10, so the belief
# goes from 1% to 9.2%, 50.3%, 91.0% and 99.0%.
SURE_ALARMS = {
    "diagnosis": {"checks": {"c": {"sensitivity": {"slow": 1}, "false_alarm": 0.1, "every_h": 1}}},
    "incidents": {"calm": {"at_h": 0, "for_h": 48, "false_alarm_factor": 0}, **at((0.5, "slow", 0))},
}
TWO_SUSPECTS = {
    "run": {"days": 1},
    "fleet": {"hosts": 1},
    "faults": {part: {"symptom": "hang", "fixed_by": {f"swap_{part}": 1}} for part in ("board", "cable")},
    "repair": {
        "remedies": {
            "swap_board": {"time_h": 4, "part": "board"},
            "swap_cable": {"time_h": 2, "part": "cable"},
        },
        "playbooks": {"hang": ["probe", "swap_board", "swap_cable"]},
    },
    "diagnosis": {"screens": {"probe": {"sensitivity": {"board": 1}, "time_h": 1}}},
    "parts": {"board": {}, "cable": {}},
}


def check(sensitivity, **keys):
    return {"diagnosis": {"checks": {"c": {"sensitivity": sensitivity, "every_h": 1, **keys}}}}


def screen(sensitivity=1, **keys):
    return {"diagnosis": {"screens": {"s": {"sensitivity": {"slow": sensitivity}, "time_h": 1, **keys}}}}


def bands(test_above, drain_above):
    return {"diagnosis": {"test_above": test_above, "drain_above": drain_above}}


@pytest.mark.parametrize(
    ("at_h", "time_h", "hidden_h"), [(1, 0, 3), (1, 0.5, 3.5), (4.25, 0.5, 4.25), (1, 6, 9)]
)
def test_a_fault_is_found_by_the_first_check_that_starts_after_it(at_h, time_h, hidden_h):
    result = run(BASE, check({"slow": 1}, every_h=4, time_h=time_h), incidents=at((at_h, "slow", 0)))
    assert host_hours(result)[SLOW] == hidden_h


@pytest.mark.parametrize(("detect_h", "hidden_h"), [(None, 3), (10, 3), (2, 2)])
def test_finding_a_crash_settles_the_matter_whatever_the_thresholds(detect_h, hidden_h):
    result = run(
        BASE,
        check({"dead": 1}, every_h=4),
        bands(1, None),
        faults={"dead": {"detect_h": detect_h}},
        incidents=at((1, "dead", 0)),
    )
    assert host_hours(result) == {UNDETECTED: hidden_h, SWAPPING: 3}


def test_a_check_is_blind_to_another_fault_with_its_symptom():
    faults = {"dead": {"symptom": "slow"}}
    assert host_hours(run(BASE, check({"dead": 1}), faults=faults, incidents=at((1, "slow", 0)))) == {
        SLOW: 23
    }


@pytest.mark.parametrize(
    ("sensitivities", "found"), [([0.3], 0.3), ([0.8], 0.8), ([0.3, 0.4], 1 - 0.7 * 0.6)]
)
def test_the_time_to_detection_is_geometric(sensitivities, found):
    checks = {f"c{s}": {"sensitivity": {"slow": s}, "every_h": 0.5, "time_h": 0.2} for s in sensitivities}
    result = run(
        BASE, MANY, fleet={"hosts": 30}, diagnosis={"checks": checks}, incidents=at((0.1, "slow", *range(30)))
    )
    assert_agrees(hours_a_host(result, SLOW), 0.4 + 0.5 * (1 / found - 1) + 0.2, precision=0.11 / found)


@pytest.mark.parametrize(("hosts", "chance"), [(4, 0.4), (1000, 0.002)])
def test_each_false_alarm_swaps_a_good_part(hosts, chance):
    """The results of 24 checks fall in the day."""
    result = run(
        BASE,
        QUICK,
        MANY,
        check({"slow": 0.9}, false_alarm=chance, time_h=0.5),
        run={"warmup_days": 0.1},
        fleet={"hosts": hosts},
    )
    assert_agrees(result.replicates.false_alarms, 24 * hosts * chance, precision=8)
    assert list(result.replicates.good_parts_swapped) == list(result.replicates.false_alarms)


def test_false_alarm_is_the_chance_of_any_among_several_symptoms():
    """With hosts retired for good at their first repair, one check's victims are counted once each."""
    result = run(
        BASE,
        MANY,
        check({"slow": 0.9, "dead": 0.9}, false_alarm=0.5, every_h=20),
        fleet={"hosts": 40},
        repair={"retirement": {"repairs": 1, "replacement_h": 100}},
        incidents={"calm": {"at_h": 0, "for_h": 1, "false_alarm_factor": 0}},
    )
    assert_agrees(result.replicates.hosts_retired / 40, 0.5, precision=0.1)


def test_a_host_that_is_out_is_not_checked():
    result = run(
        BASE,
        check({"slow": 1}, false_alarm=0.9),
        repair={"remedies": {"swap": {"time_h": 100}}},
        incidents={"calm": {"at_h": 0, "for_h": 0.5, "false_alarm_factor": 0}, **at((0.5, "dead", 0))},
    )
    assert mean(result, "false_alarms") == 0


@pytest.mark.parametrize(
    ("threshold", "prior", "alarms"),
    [
        (0.091, 0.01, 1),
        (0.093, 0.01, 2),
        (0.502, 0.01, 2),
        (0.504, 0.01, 3),
        (0.92, 0.01, 4),
        (0.504, 0.1, 1),
    ],
)
def test_a_busy_host_is_drained_once_alarms_have_raised_the_belief(threshold, prior, alarms):
    result = run(
        BASE,
        SURE_ALARMS,
        bands(threshold, threshold),
        faults={"slow": {"prior": prior}},
        jobs={"j": {"hosts": 1}},
    )
    assert host_hours(result) == {SLOW: alarms - 0.5, SWAPPING: 3}
    assert means(result, "interruptions", "good_parts_swapped") == (0, 0)


@pytest.mark.parametrize(
    ("jobs", "drain_above", "spent"),
    [
        (None, None, {SLOW: 1.5, TESTING: 1}),
        (
            {"j": {"hosts": 1, "steps": 3 * 3600}},
            None,
            {SLOW: 5, TESTING: 1},
        ),  # At half speed, it ends at 5.5.
        ({"j": {"hosts": 1}}, 0.95, {SLOW: 3.5}),
    ],
)
def test_the_middle_band_waits_for_an_idle_host_and_confirms(jobs, drain_above, spent):
    result = run(BASE, SURE_ALARMS, bands(0.3, drain_above), screen(confirms=True), jobs=jobs)
    assert host_hours(result) == {**spent, SWAPPING: 3}


@pytest.mark.parametrize(
    ("sensitivity", "spent"), [(1, {TESTING: 1}), (0.6, {TESTING: 1}), (0.4, {TESTING: 1, SWAPPING: 3})]
)
def test_a_clean_screen_saves_a_good_part_if_it_is_sensitive_enough(sensitivity, spent):
    """One false alarm makes the odds 0.101, and the screen cuts them to 0, 0.040 or 0.061; 5% is 0.053."""
    result = run(
        BASE,
        check({"slow": 1}, false_alarm=0.1, every_h=20),
        screen(sensitivity, confirms=True),
        bands(0.05, None),
        run={"days": 1.5},
        incidents={
            "calm": {"at_h": 0, "for_h": 1, "false_alarm_factor": 0},
            "storm": {"at_h": 19, "for_h": 1.5, "false_alarm_factor": {"c": 1000}},
        },
    )
    assert (host_hours(result), mean(result, "false_alarms")) == (spent, 1)


def every_check(hosts, checks, strikes_before, test_above, drain_above, confirm):
    """Of each idle host, with instant repairs: the swaps, and the checks that it spent faulty."""
    rng = np.random.default_rng(1)
    start = 0.05 / 0.95
    odds, faulty = np.full(hosts, start), np.zeros(hosts, bool)
    swaps, faulty_checks = np.zeros(hosts), np.zeros(hosts)

    def after(sensitivity, false_alarm):
        alarm = rng.random(hosts) < np.where(faulty, sensitivity, false_alarm)
        return np.maximum(
            start, odds * np.where(alarm, sensitivity / false_alarm, (1 - sensitivity) / (1 - false_alarm))
        )

    for number in range(checks):
        faulty |= number == strikes_before
        faulty_checks += faulty
        odds = after(0.6, 0.2)
        belief = odds / (1 + odds)
        odds = np.where((belief >= test_above) & (belief < drain_above), after(*confirm), odds)
        repaired = odds / (1 + odds) >= test_above
        swaps += repaired
        faulty &= ~repaired
        odds[repaired] = start
    return swaps, faulty_checks


@pytest.mark.parametrize(("test_above", "drain_above"), [(0.25, 0.25), (0.18, 0.3)])
class TestAgainstRunningEveryCheck:
    CONFIRM = (0.95, 0.1)

    def simulate(self, test_above, drain_above, **sections):
        return run(
            BASE,
            QUICK,
            MANY,
            check({"slow": 0.6}, false_alarm=0.2),
            screen(self.CONFIRM[0], false_alarm=self.CONFIRM[1], time_h=0.001, confirms=True),
            bands(test_above, drain_above),
            faults={"slow": {"prior": 0.05}},
            **sections,
        )

    def test_the_rate_of_needless_swaps(self, test_above, drain_above):
        result = self.simulate(test_above, drain_above, run={"days": 199.5 / 24}, fleet={"hosts": 5})
        expected = every_check(2000, 200, None, test_above, drain_above, self.CONFIRM)[0].mean()
        assert_agrees(result.replicates.good_parts_swapped / 5, expected, precision=expected / 3)

    def test_the_delay_to_repair_a_real_fault(self, test_above, drain_above):
        incidents = at((4.5, "slow", *range(12)))
        result = self.simulate(
            test_above, drain_above, run={"days": 1.5}, fleet={"hosts": 12}, incidents=incidents
        )
        expected = every_check(20_000, 36, 5, test_above, drain_above, self.CONFIRM)[1].mean() - 0.5
        assert_agrees(hours_a_host(result, SLOW), expected, precision=expected / 3)


def test_scheduled_screens_go_in_groups_spread_over_the_period():
    moves = timeline(BASE, screen(every_h=12, hosts_at_once=2), run={"warmup_days": 1}, fleet={"hosts": 6})
    starts = [(time_h, host) for time_h, host, state in moves if state == SCREENING]
    assert [time_h - starts[0][0] for time_h, _ in starts] == pytest.approx(np.repeat(range(0, 24, 4), 2))
    assert sorted(host for _, host in starts[:6]) == list(range(6))


@pytest.mark.parametrize(("hosts_at_once", "drains"), [(4, 2), (2, 4), (1, 8)])
def test_a_job_pays_one_restart_for_each_group_that_is_screened(hosts_at_once, drains):
    result = run(
        BASE,
        screen(every_h=12, hosts_at_once=hosts_at_once),
        run={"warmup_days": 1},
        fleet={"hosts": 4},
        jobs={"j": {"hosts": 4, "restart_min": 30}},
    )
    assert job_budget(result) == {"useful": 24 - 1.5 * drains, "waiting": drains, "restart": drains / 2}
    assert (host_hours(result), *means(result, "interruptions", "repair_p50_h")) == ({SCREENING: 8}, 0, None)


@pytest.mark.parametrize(("steps", "spent"), [(None, {}), (23.5 * 3600, {SCREENING: 0.5})])
def test_an_idle_only_screen_waits_for_the_job_to_end(steps, spent):
    result = run(BASE, screen(every_h=6, idle_only=True), jobs={"j": {"hosts": 1, "steps": steps}})
    assert (host_hours(result), mean(result, "goodput")) == (spent, 1)


def test_scheduled_screens_find_a_fault_after_a_geometric_number_of_periods():
    """The fault comes halfway between two hosts' turns, so the first wait is half a period on average."""
    result = run(
        BASE,
        MANY,
        screen(0.6, every_h=3, time_h=0.001),
        fleet={"hosts": 15},
        incidents=at((0.1, "slow", *range(15))),
    )
    assert_agrees(hours_a_host(result, SLOW), 3 * (1 / 0.6 - 1 / 2), precision=1)


@pytest.mark.parametrize(
    ("sensitivity", "spent"), [(1, {AUTOMATED: 2, BURN_IN: 2}), (0, {BURN_IN: 1, SLOW: 18})]
)
def test_a_burn_in_catches_what_the_repair_left(sensitivity, spent):
    result = run(
        BASE,
        screen(sensitivity, burn_in=True),
        faults={"slow": {"fixed_by": {"swap": 0, "clean": 1}}},
        repair={"remedies": {"clean": {"time_h": 2}}, "playbooks": {"slow": ["clean"]}},
        incidents=at((2, "slow", 0), (2.000001, "dead", 0)),
    )
    assert host_hours(result) == {**spent, SWAPPING: 3}


def test_false_alarms_of_a_burn_in_repeat_the_repair():
    result = run(
        BASE,
        QUICK,
        MANY,
        screen(false_alarm=0.4, burn_in=True),
        fleet={"hosts": 25},
        incidents=at((1, "dead", *range(25))),
    )
    assert_agrees(result.replicates.good_parts_swapped / 25, 0.4 / 0.6, precision=0.25)


@pytest.mark.parametrize(
    ("fault", "skip_below", "swapping_h", "good"),
    [("cable", 0, 6, 1), ("cable", 0.1, 2, 0), ("board", 0.1, 4, 0)],
)
def test_a_screen_in_a_playbook_lets_a_remedy_be_passed_over(fault, skip_below, swapping_h, good):
    result = run(TWO_SUSPECTS, diagnosis={"skip_below": skip_below}, incidents=at((1, fault, 0)))
    assert host_hours(result) == {TESTING: 1, SWAPPING: swapping_h}
    assert mean(result, "good_parts_swapped") == good


@pytest.mark.parametrize(("fault", "swapping_h"), [("cable", 2), ("board", 2 + 4)])
def test_an_unlikely_remedy_is_tried_only_when_none_is_left(fault, swapping_h):
    result = run(
        TWO_SUSPECTS,
        faults={"board": {"prior": 0.001}},
        repair={"playbooks": {"hang": ["swap_board", "swap_cable"]}},
        diagnosis={"skip_below": 0.1, "screens": None},
        incidents=at((1, fault, 0)),
    )
    assert host_hours(result) == {SWAPPING: swapping_h}


@pytest.mark.parametrize(("skip_below", "reboots"), [(0.4, 1), (0.3, 2), (0.1, 3)])
def test_each_failed_remedy_lowers_the_belief_in_what_it_fixes(skip_below, reboots):
    """The belief in a glitch goes 1/2, 1/3, 1/5."""
    result = run(
        BASE,
        faults={"glitch": {"symptom": "dead", "fixed_by": {"reboot": 0.5}}},
        repair={"remedies": {"reboot": {"time_h": 1}}, "playbooks": {"dead": [*["reboot"] * 3, "swap"]}},
        diagnosis={"skip_below": skip_below},
        incidents=at((1, "dead", 0)),
    )
    assert host_hours(result) == {AUTOMATED: reboots, SWAPPING: 3}


def test_each_miss_of_a_playbook_screen_costs_a_good_part():
    """A miss leaves a belief of 0.3 / 1.3 in the board, so the cable goes first."""
    result = run(
        TWO_SUSPECTS,
        MANY,
        fleet={"hosts": 30},
        diagnosis={"skip_below": 0.25, "screens": {"probe": {"sensitivity": {"board": 0.7}}}},
        incidents=at((1, "board", *range(30))),
    )
    assert_agrees(result.replicates.good_parts_swapped / 30, 0.3, precision=0.1)


def test_a_good_part_does_not_go_back_on_the_shelf():
    result = run(
        TWO_SUSPECTS,
        parts={"board": {"stock": 1, "lead_time_h": 15}},
        incidents=at((1, "cable", 0), (10, "board", 0)),
    )
    assert host_hours(result)["fru_swap.awaiting_part"] == (2 + 15) - 11


def test_health_checks_on_healthy_hosts_add_no_event():
    def events(**diagnosis):
        return count_events(fleet={"hosts": 131_072}, faults={"x": {"clears_h": 1}}, diagnosis=diagnosis)

    assert events(checks={"health": {"every_h": 5 / 60, "sensitivity": {"x": 1}}}) == events() > 0

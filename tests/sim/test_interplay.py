"""Timelines in which two parts of the repair loop meet."""

import pytest

from fleetsim import InputError
from tests.support import at, count_events, mean, run, scenario

BASE = {
    "run": {"days": 4},
    "fleet": {"hosts": 1},
    "faults": {"x": {"fixed_by": {"fix": 1}}},
    "incidents": at((5, "x", 0)),
    "repair": {"remedies": {"fix": {"time_h": 10}}},
}
JOB = {"jobs": {"j": {"hosts": 1}}}
HIDDEN = {"faults": {"x": {"detect_h": None}}}
WEARS = {"effect": "latent", "detect_h": None, "worsens_to": "y", "worsens_h": 2}
CRASH = {"fixed_by": {"fix": 1}}


@pytest.mark.parametrize(("partial", "repair_h"), [("at_once", 10.5), ("at_k_dead", None)])
def test_switching_off_an_accelerator_is_no_repair(partial, repair_h):
    faults = {"x": {"effect": "accelerator_down", "detect_h": 0.5}}
    assert mean(run(BASE, JOB, faults=faults, policy={"partial": partial}), "repair_p50_h") == repair_h


def test_a_campaigns_wait_for_a_technician_is_no_repair():
    repair = {"remedies": {"fix": {"technician": True}}, "travel_h": 2}
    result = run(BASE, incidents=None, repair=repair, campaigns={"c": {"at_h": 0, "remedy": "fix"}})
    assert mean(result, "host_states.maintenance.firmware") == pytest.approx(12 / 96)
    assert mean(result, "repair_p50_h") is None


@pytest.mark.parametrize(
    "fault", [{"effect": "accelerator_down", "detect_h": 2}, {"effect": "nic_down", "detect_h": 2}, WEARS]
)
def test_recovery_follows_the_fault_whatever_the_hosts_state(fault):
    assert mean(run(BASE, faults={"x": fault, "y": CRASH}), "recovery_h") == 12


def test_a_screen_finds_the_crash_that_hangs_a_job():
    """Screens at 0, 24, 48 and 72 h. The second ends the hang, and then the host is repaired."""
    screens = {"s": {"every_h": 24, "time_h": 1, "sensitivity": {"x": 1}}}
    result = run(BASE, JOB, HIDDEN, diagnosis={"screens": screens})
    assert mean(result, "goodput") == pytest.approx(1 - (4 + 19 + 10) / 96)


def test_a_campaign_reaches_a_crash_that_nobody_has_noticed():
    result = run(BASE, JOB, HIDDEN, campaigns={"c": {"at_h": 20, "remedy": "fix"}})
    assert mean(result, "recovery_h") == 25


def test_a_drained_host_is_not_handed_back_for_a_remedy_in_service():
    result = run(
        BASE,
        JOB,
        faults={"x": {"effect": "nic_down", "fixed_by": {"fix": 0.001}}},
        repair={"remedies": {"fix": {"time_h": 0.5, "in_service": True}}},
        diagnosis={"screens": {"s": {"every_h": 90, "time_h": 1, "sensitivity": {"x": 0}}}},
    )
    assert mean(result, "evictions") == 2


def test_corruption_that_worsens_dates_from_its_start():
    faults = {"x": WEARS | {"effect": "corrupt"}, "y": CRASH | {"effect": "corrupt", "detect_h": 1}}
    result = run(BASE, faults=faults, jobs={"j": {"hosts": 1, "steps": 20 * 3600}})
    assert mean(result, "useful_steps") == pytest.approx(20 * 3600)
    assert mean(result, "finish_days") * 24 == pytest.approx(20 + 3 + 10)


@pytest.mark.parametrize(("chance", "parts"), [(1, 1), (0, 2)])
def test_a_swap_for_another_reason_can_end_a_suspicion(chance, parts):
    result = run(
        BASE,
        JOB,
        faults={"x": WEARS | {"fixed_by": {"fix": chance, "other": 1}}, "y": CRASH},
        repair={"remedies": {"fix": {"part": "p"}, "other": {"time_h": 1, "part": "p"}}},
        parts={"p": {}},
        diagnosis={"checks": {"c": {"every_h": 6, "sensitivity": {"x": 1}}}, "drain_above": None},
    )
    assert mean(result, "parts_used") == parts


def test_a_hidden_dead_holder_changes_nothing_that_a_policy_sees():
    seen = []
    result = run(
        BASE,
        bom={
            "frus": {"board": {"part": "p", "loses": {"accelerators": 4}}},
            "components": {"gpu": {"fru": "board", "count": 4, "loses": {"accelerators": 1}}},
        },
        parts={"p": {}},
        faults={"x": {"unit": "gpu"}, "y": {"unit": "board", "detect_h": 7}},
        incidents=at((5, "x", 0), (6, "y", 0)),
        policy={"partial": "watch"},
        policies={"watch": lambda: lambda view: seen.append((view.time_h, view.accelerators_dead)) or "wait"},
    )
    assert seen == [(5, 1), (13, 4)]
    assert mean(result, "accelerator_availability") == pytest.approx(1 - (1 / 8 + 7 + 83 / 2) / 96)


def test_a_dead_holder_that_costs_only_nics_brings_no_accelerator_back():
    result = run(
        BASE,
        bom={
            "frus": {"board": {"part": "p", "loses": {"nics": 1}}},
            "components": {"gpu": {"fru": "board", "loses": {"accelerators": 1}}},
        },
        parts={"p": {}},
        faults={"x": {"unit": "gpu"}, "y": {"unit": "board", "detect_h": None, "clears_h": 9}},
        incidents=at((5, "x", 0), (6, "y", 0)),
        policy={"partial": "at_k_dead"},
    )
    assert mean(result, "accelerator_availability") == pytest.approx(1 - 91 / 8 / 96)


def test_checks_cost_no_events_once_operators_are_certain():
    def events(days):
        check = {"every_h": 5 / 60, "sensitivity": {"x": 0.9}, "false_alarm": 1e-6}
        faults, diagnosis = {"x": {"effect": "latent"}}, {"checks": {"c": check}, "drain_above": None}
        return count_events(BASE, JOB, HIDDEN, faults=faults, diagnosis=diagnosis, run={"days": days})

    assert events(20) - events(10) < 30  # The days' own, against 2,880 checks.


@pytest.mark.parametrize("faults", [{"x": {"fixed_by": {"fix": 0.9}}}, {"x": WEARS | {"worsens_h": 0}}])
def test_a_worn_unit_that_is_mended_in_no_time_is_refused(faults):
    life = {"x": {"life_days": {"dist": "weibull", "mean": 0.1, "shape": 10}}, "y": CRASH}
    with pytest.raises(InputError, match=r"faults\.x\.life_days"):
        scenario(
            BASE,
            {"faults": life},
            faults=faults,
            repair={"remedies": {"fix": {"time_h": 0}}},
            run={"days": 400},
        )

"""The story of the shipped scenario, and its two cures."""

import pytest

import fleetsim
from tests.support import mean

SPIN_TEST = "+diagnosis.screens.spin={time_h: 0.25, sensitivity: {worn_fan: 0.98}, false_alarm: 0.02}"


def storm(*overrides):
    return fleetsim.simulate(fleetsim.load_scenario("fan_storm", ["run.replicates=3", *overrides]))


@pytest.fixture(scope="module")
def quiet():
    return storm("diagnosis.checks.fan_speed.false_alarm=0")


def test_false_alarms_empty_the_stock_and_delay_recovery(quiet):
    stormy = storm()
    assert stormy.daily["stock.fan"][6] < 5 < 64 < quiet.daily["stock.fan"][6]
    assert mean(stormy, "good_parts_swapped") > 90 > mean(quiet, "good_parts_swapped") == 0
    assert stormy.replicates.recovery_h.min() > 10 * quiet.replicates.recovery_h.max()


@pytest.mark.parametrize(
    "cure",
    [
        ["parts.fan.stock=250"],
        [SPIN_TEST, "repair.playbooks.fan_alarm=[spin, swap_fan]", "diagnosis.skip_below=0.1"],
    ],
    ids=["more stock", "a confirming test"],
)
def test_it_is_cured_by(cure, quiet):
    assert mean(storm(*cure), "recovery_h") < 1.2 * mean(quiet, "recovery_h")

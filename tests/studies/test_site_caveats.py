"""Warnings about incidents, power, cooling, storage and costs."""

import pytest

from tests.support import run

SOUND = {
    "run": {"days": 1},
    "fleet": {"hosts": 4},
    "power": {"busy_w": 700, "waiting_w": 100},
    "jobs": {"j": {"hosts": 2}},
}


def cut(takes, **keys):
    return {"incidents": {"i": {"at_h": 1, "for_h": 1, "takes": takes, **keys}}}


def test_a_sound_site_has_none():
    assert run(SOUND, cut("grid"), grid={"generators": 1, "fuel_h": 9}).summary["warnings"] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (cut("power_domain"), "takes the whole cluster"),
        (cut("power", leaves=1), "takes nothing"),
        (cut("power", leaves=0.01), "even at power.min_speed"),
        (cut("power", leaves=0.9) | {"power": None}, "nothing can throttle"),
        (cut("power") | {"grid": {"generators": 1}}, "no incident has takes: grid"),
        (cut("grid") | {"grid": {"fuel_h": 1}}, "grid.generators is 0"),
        (cut("grid", at_h=None, per_year=1), "Incidents seen too seldom"),
        (cut("grid", at_h=None, per_year=1, for_h=100), "warm-up is too short"),
        (cut("storage"), "No job uses the storage"),
        (cut("storage", leaves=0.5), "storage.gbyte_s is unlimited"),
        ({"jobs": {"j": {"checkpoint_gbyte": 1}}}, "never writes"),
        ({"power": {"busy_w": 0.7}}, "one accelerator's watts"),
        ({"power": {"cap_kw": 22400}}, "Check its unit"),
        ({"ambient": {"mean_c": 40}}, "temperature changes nothing"),
        ({"faults": {"f": {"doubling_c": 9, "clears_h": 1}}}, "that fault's rate is 0"),
        ({"faults": {"f": {"doubling_c": 9, "clears_h": 1}}}, "never passes cooling.rated_c"),
        ({"costs": {"energy_usd_per_mwh": 0.08}}, "price of a kWh"),
        ({"costs": {"energy_usd_per_mwh": 80}, "power": None}, "sets no power"),
        ({"costs": {"holding_share_per_year": 1}, "parts": {"p": {}}}, "no price_usd"),
    ],
)
def test_a_doubtful_site_says_why(change, words):
    assert any(words in warning for warning in run(SOUND, change).summary["warnings"])

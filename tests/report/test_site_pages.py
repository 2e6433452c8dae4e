"""What the terminal and the pages show of power, costs and several clusters."""

import html
import json
import re

import pytest

import fleetsim
from fleetsim.report import words
from fleetsim.report.sweep import sweep_view
from tests.report.test_pages import Page, curves
from tests.support import at, run, scenario

HALL = {
    "run": {"days": 2},
    "fleet": {"hosts": 4, "accelerators_per_host": 1},
    "power": {"busy_w": 250_000},
    "jobs": {"j": {"hosts": 4}},
}
PRICED = {"costs": {"energy_usd_per_mwh": 100}}
SITE, REGION = "<img src=x>[bold]", "</script><img src=y>[/red]"


def sites():
    """The first site runs its own job on one host and the global one on two. The second idles."""
    repair = {"remedies": {"swap": {"time_h": 1, "technician": True, "part": "fan"}}}
    shift = {"day": {"start": "09:00", "end": "17:00"}}
    common = {
        "faults": {"dead": {"fixed_by": {"swap": 1}}},
        "repair": {**repair, "shifts": shift},
        "parts": {"fan": {"stock": 1}},
        **PRICED,
    }
    first = {
        "region": REGION,
        "fleet": {"hosts": 4, "accelerators_per_host": 8},
        "power": {"busy_w": 1000, "cap_kw": 40},
        "jobs": {"own": {"accelerators": 8}},
        "incidents": at((1, "dead", 3)),
    }
    second = {
        "fleet": {"hosts": 16, "accelerators_per_host": 4},
        "network": {"kind": "torus"},
        "power": {"idle_w": 100},
        "speed": 0.5,
    }
    return scenario(
        run={"days": 2},
        clusters={SITE: common | first, "b": common | second},
        jobs={"shared": {"accelerators": 16, "clusters": [SITE]}},
        depots={"hub": {"part": "fan", "stock": 5}},
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    result = fleetsim.simulate(sites())
    folder = result.save(tmp_path_factory.mktemp("sites"))
    return result, folder, Page(folder)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (25_940_000, "$", "$25.9M"),
        (999_999, "$", "$1.00M"),
        (2.7612, "$", "$2.76"),
        (27.61, "$", "$27.61"),
        (0.0004, "$", "$0.000400"),
        (-1500, "$", "-$1.50k"),
        (0, "$", "$0"),
        (0.2009, "MW", "200.9 kW"),
        (8_097_691, "h", "8.098M h"),
        (1.09, "ratio", "1.090"),
    ],
)
def test_amounts(value, unit, text):
    assert words.amount(value, unit) == text


def test_an_interval_of_dollars_has_the_digits_to_tell_its_ends_apart():
    assert words.interval({"low": 2_748_100, "high": 2_751_900}, "$") == "$2.748M to $2.752M"
    assert words.interval({"low": 0, "high": 2.5}, "$") == "$0 to $2.50"


def test_power_is_drawn_with_its_cap_and_the_temperature(tmp_path):
    """The hall could draw 1 MW. Two days just under the cap are 24 MWh."""
    incidents = {"warm": {"at_h": 24, "for_h": 48, "ambient_rise_c": 10}}
    result = run(HALL, PRICED, power={"cap_kw": 500}, incidents=incidents)
    page = Page(result.save(tmp_path))
    drawn = curves(page.charts["power"])
    assert drawn["cap"]["y"] == [0.5, 0.5]
    assert drawn["draw"]["y"] == pytest.approx([0.5] * 49, rel=1e-3)
    assert drawn["draw"]["x"][-1] == 2
    assert drawn["outside air"]["y"] == [15] * 24 + [25] * 24
    assert page.charts["daily_throttled"]["data"][-1]["y"] == pytest.approx([1, 1])
    assert page.charts["costs"]["data"][0]["x"] == pytest.approx([2400], rel=1e-3)
    assert re.search(r"Incidents by name.*warm\s*1", page.text, re.DOTALL)
    for line in ("Peak power +499.. kW", "Throttled +100.00%", r"Cost +\$2.40k", "Cost: +energy 100%"):
        assert re.search(line, repr(result))


def test_what_a_scenario_does_not_set_is_not_shown(tmp_path):
    result = run(HALL)
    page = Page(result.save(tmp_path))
    assert not re.search(r"\$|[Cc]ost|Site", page.text + repr(result))
    assert "Throttled" not in repr(result)
    assert list(curves(page.charts["power"])) == ["draw"]


def test_sites_are_set_side_by_side(saved):
    result, _, page = saved
    assert "2 sites, 96 accelerators, 20 hosts" in repr(result)
    assert re.search(r"\nb +64 +n/a +100.00% +6.400 kW +\$30.72", repr(result))
    work, power = (curves(page.charts[name]) for name in ("site_work", "site_power"))
    assert work[html.escape(SITE)]["y"] == pytest.approx([24, 24])
    assert power["b"]["y"] == pytest.approx([0.0064, 0.0064])
    assert curves(page.charts["site_costs"])["energy"]["x"] == pytest.approx([115.2, 30.72])
    assert ["cap" in curves(page.charts[name]) for name in ("power", "power_0", "power_1")] == [
        False,
        True,
        False,
    ]


def test_totals_take_sizes_crews_and_stock_from_each_site(saved):
    page = saved[2]
    assert "shared16 accelerators" in page.text
    assert f"{SITE}/own1 host" in page.text
    assert f"Their AllReduce is ring at {SITE}." in page.text
    assert "A map of the pod at b" in page.text
    assert curves(page.charts["technicians"])["on duty"]["y"][:24] == [2 * (9 <= h < 17) for h in range(24)]
    assert "hub" in curves(page.charts["stock"])


def test_names_of_sites_and_regions_stay_text(saved):
    result, _, page = saved
    assert SITE + REGION in page.text
    assert SITE in repr(result)
    assert "img" not in dict(page.tags)
    assert "<img" not in json.dumps(page.charts)


def test_saved_sites_load_and_give_the_same_page(saved, tmp_path):
    result, folder, _ = saved
    loaded = fleetsim.load_result(folder)
    assert repr(loaded) == repr(result)
    assert (loaded.save(tmp_path) / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_a_sweep_over_a_cap_leads_with_power_and_shows_costs(tmp_path):
    screen = repr(fleetsim.sweep(scenario(HALL, PRICED), {"power.cap_kw": [500, 2000]}, out=tmp_path))
    assert re.search(r"Peak power +Throttled +Goodput .*useful hour", screen)
    assert re.search(r"2000 +1.000 +0.00 +100.00 .* 25.00", screen)
    assert "blind" not in screen
    page = Page(tmp_path)
    assert next(attrs["id"] for _, attrs in page.tags if "id" in attrs) == "chart-peak_power_mw"
    assert "cost_usd" in page.charts


def test_a_sweep_over_a_sites_speed_ranks_by_the_step(tmp_path):
    site = {key: HALL[key] for key in ("fleet", "power")} | PRICED
    base = scenario(run=HALL["run"], clusters={"east": site}, jobs={"j": {"accelerators": 4}})
    screen = repr(fleetsim.sweep(base, {"clusters.east.speed": [1, 2]}, out=tmp_path))
    assert re.search(r"Cost a +Energy a", screen)
    assert "goodput is blind" in screen
    assert Page(tmp_path).text.count("east") > 2


@pytest.mark.parametrize(
    ("key", "first"),
    [
        ("clusters.a.cooling.kind", "pue"),
        ("ambient.mean_c", "pue"),
        ("grid.fuel_h", "availability"),
        ("power.recovery.boot_min", "availability"),
        ("costs.host_usd", "cost_usd"),
        ("parts.fan.price_usd", "cost_usd"),
        ("depots.hub.stock", "repair_backlog"),
    ],
)
def test_a_sweep_leads_with_what_its_key_is_about(key, first):
    def row(value):
        metrics = {name: {"mean": value, "low": 0, "high": 9} for name in words.METRICS}
        return {"overrides": {key: value}, "metrics": metrics, "clusters": {}, "healthy": None}

    rows = [row(1), row(2)]
    assert sweep_view.page_metrics(rows)[0] == sweep_view.screen_metrics(rows)[0] == first

"""A sweep's heat maps and frontiers, and its page at one point and at thousands."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleetsim.report.sweep.frontier import undominated
from fleetsim.report.sweep.heat_map import heat_map
from fleetsim.report.sweep.page import sweep_page
from fleetsim.report.sweep.parts import sweep_parts
from tests.report.points import point
from tests.report.test_pages import HOSTILE, Page, curves


@pytest.fixture
def page_of(tmp_path):
    def page(rows):
        (tmp_path / "report.html").write_text(sweep_page(rows), "utf-8")
        return Page(tmp_path)

    return page


def cells(chart):
    """What a reader finds by each panel's title and ticks."""
    layout, found = chart["layout"], {}
    titles = [note["text"] for note in layout.get("annotations", [])] or [""]
    for title, panel in zip(titles, chart["data"], strict=True):
        xs, ys = (layout[f"{side}axis{panel[f'{side}axis'][1:]}"]["ticktext"] for side in "xy")
        for y, line in zip(ys, panel["z"], strict=True):
            found |= {(title, x, y): z for x, z in zip(xs, line, strict=True) if z is not None}
    return found


def test_a_heat_map_has_each_point_in_its_cell_and_blanks_elsewhere(page_of):
    """Of six cells, one failed, one is undefined and one was never tried."""
    chart = page_of(
        [
            point({"a": "keep", "b": 100}, goodput=0.5),
            point({"a": "keep", "b": 9}, goodput=0.0),
            point({"a": "keep", "b": 20}),
            point({"a": "evict", "b": 9}, goodput=None),
            point({"a": "evict", "b": 20}, goodput=0.7),
        ]
    ).charts["heat_goodput"]
    assert cells(chart) == {("", "100", "keep"): 0.5, ("", "9", "keep"): 0, ("", "20", "evict"): 0.7}
    assert chart["layout"]["xaxis"]["ticktext"] == ["9", "20", "100"]
    assert chart["data"][0]["hovertext"][1] == [
        "",
        "a=evict<br>b=20<br>Goodput: 70.00% (69.30% to 71.40%)",
        "",
    ]


def test_a_third_key_makes_panels_on_one_scale(page_of):
    grid = list(product([1, 2, 3], [8, 7], [4, 5, 6]))
    rows = [point({"a": a, "b": b, "c": c}, goodput=float(f"0.{a}{b}{c}")) for a, b, c in grid]
    chart = page_of(rows).charts["heat_goodput"]
    assert cells(chart) == {(f"b={b}", str(c), str(a)): float(f"0.{a}{b}{c}") for a, b, c in grid}
    assert [note["text"] for note in chart["layout"]["annotations"]] == ["b=7", "b=8"]
    assert [panel["coloraxis"] for panel in chart["data"]] == ["coloraxis"] * 2


def test_scattered_points_and_level_metrics_have_no_heat_map():
    scattered = [point({"a": n, "b": -n}, goodput=n / 300) for n in range(300)]
    assert heat_map(scattered[:30], [["a"], ["b"]], "goodput")
    assert not heat_map(scattered, [["a"], ["b"]], "goodput")
    level = [point({"a": n // 2, "b": n % 2}, goodput=n / 9, wait_mean_h=1 if n else None) for n in range(4)]
    assert list(sweep_parts(level).heat_maps) == ["goodput"]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_the_frontier_is_all_that_nothing_beats(pairs):
    def is_beaten(x, y):
        return any(a <= x and b >= y and (a, b) != (x, y) for a, b in pairs)

    assert sorted(undominated(dict(enumerate(pairs)))) == [
        n for n, p in enumerate(pairs) if not is_beaten(*p)
    ]


def test_a_frontier_marks_joins_and_numbers_its_points(page_of):
    """The fourth point sets no costs, which does not make it the cheapest."""
    paid = [(0.9, 300), (0.6, 200), (0.7, 100), (0.95, 0)]
    rows = [point({"a": 10 * n}, goodput=g, cost_usd=usd, energy_mwh=5) for n, (g, usd) in enumerate(paid)]
    page = page_of([*rows, point({"a": 40})])
    beaten, best = page.charts["frontier_cost_usd"]["data"]
    assert (best["x"], best["y"], best["text"]) == ([100, 300], [0.7, 0.9], ["3", "1"])
    assert (beaten["x"], beaten["y"], beaten["text"]) == ([200], [0.6], ["2"])
    assert (best["error_x"]["arrayminus"], best["error_x"]["array"]) == ([1, 3], [2, 6])
    assert best["error_y"]["array"] == pytest.approx([0.014, 0.018])
    text = " ".join(page.text.split())
    assert "On the frontier: 3 (20), 1 (0). Left out for want of a figure: 2 points." in text
    assert "not drawn: Energy." in text


@pytest.mark.parametrize(
    ("key", "first", "second", "metric", "said"),
    [
        ("a", {"goodput": 0.5}, {"goodput": 0.6}, "goodput", None),
        ("a", {"slo_attainment": 0.5}, {"slo_attainment": 0.6}, "slo_attainment", "SLO attainment stands in"),
        ("a", {"availability": 0.5}, {"availability": 0.6}, "availability", "availability stands in"),
        (
            "jobs.j.hosts",
            {"goodput": 0.9, "fleet_goodput": 0.5},
            {"goodput": 0.8, "fleet_goodput": 0.6},
            "fleet_goodput",
            "fleet goodput stands in",
        ),
        (
            "network.nic_gbit_s",
            {"goodput": 0.9, "step_p50_s": 2, "useful_steps": 50},
            {"goodput": 0.8, "step_p50_s": 1, "useful_steps": 90},
            "useful_steps",
            "useful steps stand in",
        ),
        (
            "network.nic_gbit_s",
            {"goodput": 0.9, "step_p50_s": 2, "useful_steps": 50, "finish_days": 9},
            {"goodput": 0.8, "step_p50_s": 1, "useful_steps": 50, "finish_days": 5},
            "finish_days",
            "its finish stands in",
        ),
    ],
)
def test_frontiers_rank_by_what_can_rank_the_points(page_of, key, first, second, metric, said):
    """The second point does better, and pays less."""
    prices = ("step_p99_s", "request_p99_ms", "energy_mwh", "cost_usd")
    page = page_of(
        [point({key: n}, **own, **dict.fromkeys(prices, 3 - n)) for n, own in ((1, first), (2, second))]
    )
    for price in prices:
        assert page.charts[f"frontier_{price}"]["data"][1]["y"] == [second[metric]]
    assert said in page.text if said else "in for goodput" not in page.text


def test_users_keys_and_values_stay_text(page_of):
    grid = enumerate(product([HOSTILE, "x"], repeat=3), start=1)
    rows = [
        point({f"{HOSTILE}{k}": value for k, value in enumerate(values)}, goodput=n / 10, cost_usd=n)
        for n, values in grid
    ]
    page = page_of([*rows, {**point(rows[0]["overrides"] | {f"{HOSTILE}0": "y"}), "error": HOSTILE}])
    assert {"heat_goodput", "frontier_cost_usd"} <= set(page.charts)
    assert "img" not in dict(page.tags)
    assert "<img" not in json.dumps(page.charts)


def test_a_lone_point_and_a_sweep_that_all_failed_have_pages(page_of):
    assert set(page_of([point({"a": 1, "b": 2}, goodput=0.5)]).charts) == {"goodput", "availability"}
    failed = page_of([point({"a": a, "b": b}) for a, b in product([1, 2], repeat=2)])
    assert (failed.charts, failed.text.count("Failed: It broke.")) == ({}, 4)


def test_thousands_of_points_say_what_the_charts_leave_out(page_of):
    grid = product(range(13), range(13), range(14))
    rows = [point({"a": a, "b": b, "c": c}, goodput=(a + b + c) / 40, cost_usd=1 + a) for a, b, c in grid]
    for row in rows[:100]:
        row["warnings"] = ["Too short."]
    page = page_of(rows)
    assert (len(curves(page.charts["goodput"])), len(page.charts["heat_goodput"]["data"])) == (8, 12)
    for said in ("8 of the 169 curves", "12 of the 13 panels", "30 and 70 more: Too short."):
        assert said in page.text
    assert [len(trace["x"]) for trace in page.charts["frontier_cost_usd"]["data"]] == [len(rows) - 13, 13]
    assert sum(tag == "tr" for tag, _ in page.tags) == len(rows) + 1

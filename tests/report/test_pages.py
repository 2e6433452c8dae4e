"""What the terminal and the pages show."""

import html
import json
import re
from html.parser import HTMLParser

import pytest

import fleetsim
from fleetsim.report import colors, words
from tests.support import at, exponential, mean, run, scenario

HOSTILE = "</script><img src=x>[/bold]"


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text = [], ""
        source = (folder / "report.html").read_text("utf-8")
        self.charts = json.loads(re.search(r"Object\.entries\((\{.*\})\)\) \{\n    Plotly", source)[1])
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += "" if self.lasttag in ("script", "style") else data


@pytest.fixture(scope="module")
def pod():
    return fleetsim.simulate(fleetsim.load_scenario("tpu_pod", ["run.replicates=3"]))


def test_the_page_draws_the_results_figures(pod, tmp_path):
    page = Page(pod.save(tmp_path))
    of_repair = {"backlog", "waits", "technicians", "stock"}
    of_site = {"power", "daily_power", "energy", "daily_energy", "costs"}
    assert set(page.charts) == {"budget", "goodput", "hosts", "tail", *of_repair, *of_site}
    assert {a["id"] for _, a in page.tags if "id" in a} == {f"chart-{name}" for name in page.charts}
    assert page.charts["goodput"]["data"][-1]["y"] == list(pod.daily.goodput)
    assert sum(page.charts["energy"]["data"][0]["x"]) == pytest.approx(mean(pod, "energy_mwh"))
    assert sum(page.charts["budget"]["data"][0]["x"]) == pytest.approx(1 - mean(pod, "goodput"))
    assert mean(pod, "step_p99_s") in page.charts["tail"]["data"][-1]["y"]
    assert "serving.healthy to down.undetected" in page.text
    assert not [attrs for _, attrs in page.tags if "src" in attrs or "//" in attrs.get("href", "")]


def test_the_page_shows_the_repair_loop(tmp_path):
    """Host 0 takes the one fan and waits for Monday's shift. Host 1 waits for a fan, and then for host 0."""
    result = run(
        run={"days": 14},
        fleet={"hosts": 2},
        faults={"dead": {"fixed_by": {"swap": 1}}},
        incidents=at((1, "dead", 0, 1)),
        repair={
            "remedies": {"swap": {"time_h": 2, "technician": True, "part": HOSTILE}},
            "shifts": {"day": {"start": "09:00", "end": "17:00", "days": ["mon"]}},
            "travel_h": 0.5,
        },
        parts={HOSTILE: {"stock": 1, "lead_time_h": 9}},
    )
    page = Page(result.save(tmp_path))
    [waits], (on_duty, busy) = page.charts["waits"]["data"], page.charts["technicians"]["data"]
    assert list(zip(waits["y"], waits["x"], strict=True)) == [
        (f"part: {html.escape(HOSTILE)}", 9),
        ("nobody on duty", 8),
        ("technicians all busy", 1.5),
        ("technician on the way", 1),
    ]
    assert on_duty["y"] == [float(9 <= hour < 17) for hour in range(168)]
    assert busy["y"] == [0.5 * (9 <= hour < 14) for hour in range(168)]
    assert page.charts["backlog"]["data"][-1]["y"][:2] == pytest.approx([19.5 / 24, 0])
    assert page.charts["stock"]["data"][0]["y"][:2] == pytest.approx([15 / 24, 1])
    assert "Good parts swapped" in page.text
    assert "img" not in dict(page.tags)


def test_the_screen_fits_a_terminal(pod):
    lines = repr(pod).partition("Warning")[0].splitlines()
    assert len(lines) <= 35
    assert max(map(len, lines)) <= 80
    assert f"{mean(pod, 'goodput'):.2%}" in lines[4]


def test_every_metric_and_heading_has_words(pod):
    assert set(words.METRICS) == set(pod.summary["metrics"])
    assert set(words.HEADINGS) == {*pod.summary["time_budget"], *pod.summary["goodput_budget"]}
    assert set(words.PHASES) == set(pod.summary["energy_mwh"])
    assert set(words.COSTS) == set(pod.summary["cost_usd"])
    assert {*colors.STATES, "retired"} == set(pod.summary["host_states"])


def test_a_bare_fleet_has_a_page(tmp_path):
    assert "All hosts stayed healthy" in Page(run(fleet={"hosts": 1}).save(tmp_path)).text


def test_users_text_stays_text(tmp_path):
    data = {
        "description": HOSTILE,
        "fleet": {"hosts": 2},
        "faults": {HOSTILE: {"clears_h": 1}},
        "incidents": at((1, HOSTILE, 0)),
        "jobs": {HOSTILE: {"hosts": 1}},
    }
    result = run(data)
    result.save(tmp_path / "run")
    swept = fleetsim.sweep(scenario(data), {"description": [HOSTILE, "=1+1"]}, out=tmp_path / "sweep")
    assert HOSTILE in repr(result)
    assert HOSTILE in repr(swept)
    for page in (Page(tmp_path / "run"), Page(tmp_path / "sweep")):
        assert HOSTILE in page.text
        assert "img" not in dict(page.tags)
        assert "<img" not in json.dumps(page.charts)
    assert "\n'=1+1,ok" in (tmp_path / "sweep" / "sweep.csv").read_text()


def test_a_sweeps_chart_puts_each_point_at_its_setting(tmp_path):
    base = scenario({"fleet": {"hosts": 2}, "jobs": {"j": {"hosts": 1}}})
    grid = {"run.days": [1, 2], "policy.degraded": ["keep", "evict"]}
    swept = fleetsim.sweep(base, grid, out=tmp_path)
    chart = Page(tmp_path).charts["useful_steps"]
    ticks = chart["layout"]["xaxis"]["ticktext"]
    drawn = [(ticks[round(x)], y) for s in chart["data"] for x, y in zip(s["x"], s["y"], strict=True)]
    assert drawn == list(zip(swept.table["policy.degraded"], swept.table.useful_steps, strict=True))


def curves(chart):
    return {trace["name"]: trace for trace in chart["data"] if "name" in trace}


def test_a_sweep_over_sizes_leads_with_fleet_goodput(tmp_path):
    """One host of 100 is down for the first quarter of the run, or for half of it."""
    base = scenario(
        run={"days": 1, "replicates": 2},
        fleet={"hosts": 100},
        faults={"dead": {"clears_h": 6}},
        incidents=at((0, "dead", 99)),
        jobs={"j": {"hosts": 1}},
    )
    sizes = [{"hosts": 40, "count": 2}, {"hosts": 1, "count": 10}, {"hosts": 8, "count": 4}]
    grid = {"faults.dead.clears_h": [4.8, 12], "run.seed": [1, 2], "jobs.j": sizes}
    screen = repr(fleetsim.sweep(base, grid, out=tmp_path))
    assert re.search(r"Fleet goodput +Goodput", screen)
    assert re.search(r" 40 +2 +80\.00\+-0\.00 +100\.00", screen)

    page = Page(tmp_path)
    assert next(attrs["id"] for _, attrs in page.tags if "id" in attrs) == "chart-fleet_goodput"
    chart = page.charts["fleet_goodput"]
    axis, drawn = chart["layout"]["xaxis"], curves(chart)
    assert (axis["title"]["text"], axis["type"]) == ("jobs.j.hosts", "log")
    assert list(drawn) == [
        f"{hours}, {seed} (hosts up {up})" for hours, up in ((4.8, "99.8%"), (12, "99.5%")) for seed in (1, 2)
    ]
    for curve in drawn.values():
        assert (curve["x"], curve["y"]) == ([1, 8, 40], pytest.approx([0.1, 0.32, 0.8]))
    colors, dashes = ([curve["line"][key] for curve in drawn.values()] for key in ("color", "dash"))
    assert colors[0] == colors[1] != colors[2] == colors[3]
    assert dashes[0] == dashes[2] != dashes[1] == dashes[3]
    assert sum("fill" in trace for trace in chart["data"]) == 4


@pytest.mark.parametrize(
    ("key", "values", "kind", "ticks"),
    [
        ("run.seed", [1, 11, 21], None, None),
        ("run.seed", [0, 1, 100], None, None),
        ("run.seed", [1, 10, 1000], "log", ["1", "10", "1,000"]),
        ("jobs.j", [{"hosts": 1, "count": 1}, {"hosts": 1, "count": 2}], None, None),
        (
            "jobs.j",
            [{"hosts": h, "count": c} for h, c in ((1, 1), (1, 2), (2, 1))],
            None,
            ["1, 1", "1, 2", "2, 1"],
        ),
        ("jobs.j", [{"hosts": 1}, {"count": 2}], None, ['{"hosts": 1}', '{"count": 2}']),
    ],
)
def test_a_sweeps_axis_suits_its_values(tmp_path, key, values, kind, ticks):
    base = scenario(run={"days": 1}, fleet={"hosts": 2}, jobs={"j": {"hosts": 1}})
    fleetsim.sweep(base, {key: values}, out=tmp_path)
    chart = Page(tmp_path).charts["goodput"]
    [curve], axis = curves(chart).values(), chart["layout"]["xaxis"]
    assert (axis.get("type"), axis.get("ticktext"), len(set(curve["x"]))) == (kind, ticks, len(values))


def finishing(days, replicates):
    """A day of steps, and one restart that takes about a day."""
    return run(
        run={"days": days, "replicates": replicates},
        fleet={"hosts": 2},
        faults={"dead": {"clears_h": 1}},
        incidents=at((1, "dead", 0)),
        jobs={"j": {"hosts": 1, "steps": 86_400, "restart_min": exponential(1440)}},
    )


def test_the_finish_has_percentiles_with_intervals(tmp_path):
    """Tables give the 40th and 61st of 100 values for the median, and the 84th and 96th for P90."""
    result = finishing(days=20, replicates=100)
    days, page = sorted(result.replicates.finish_days), Page(result.save(tmp_path))
    for label, level, low, high in (("P50", 0.5, 40, 61), ("P90", 0.9, 84, 96)):
        value = f"{result.replicates.finish_days.quantile(level):.3f} days"
        interval = f"{days[low - 1]:.3f} to {days[high - 1]:.3f} days"
        assert re.search(f"{label} +{value} +{interval}", repr(result))
        assert f"{label}{value}95% interval: {interval}" in page.text
    assert page.charts["finish"]["data"][0]["x"][1:] == days
    assert repr(fleetsim.load_result(tmp_path)) == repr(result)


def test_unfinished_replicates_count_as_late(tmp_path):
    result = finishing(days=2, replicates=100)
    assert re.search(r"P50 +1\.\d+ days.*\nP90 +not reached +2 days or more", repr(result))
    page, late = Page(result.save(tmp_path)), result.replicates.finish_days.isna().sum()
    [curve] = page.charts["finish"]["data"]
    assert (curve["x"][-1], curve["y"][-1]) == (2, (100 - late) / 100)
    for text in (repr(result), page.text):
        assert f"Unfinished after 2 days: {late} of 100 replicates" in text
    assert repr(fleetsim.load_result(tmp_path)) == repr(result)


def test_a_job_that_never_finishes_has_no_percentile(tmp_path):
    result = finishing(days=0.5, replicates=40)
    assert len(re.findall(r"P[59]0 +not reached +0\.5000 days or more", repr(result))) == 2
    assert "No replicate finished." in Page(result.save(tmp_path)).text


def test_few_replicates_leave_the_finish_open(pod):
    assert re.search(r"P50 .* too few replicates\nP90 .* or more", repr(finishing(days=20, replicates=4)))
    assert "Finish of" not in repr(finishing(days=20, replicates=1)) + repr(pod)


@pytest.mark.parametrize(("label", "needed"), [("P50", 6), ("P90", 36)])
def test_the_count_that_is_asked_for_is_the_first_to_close_the_interval(tmp_path, label, needed):
    few, enough = (finishing(days=20, replicates=count) for count in (needed - 1, needed))
    note, closed = f"{label} takes {needed}", rf"\n{label} .* to .* days"
    assert note in repr(few)
    assert note in Page(few.save(tmp_path)).text
    assert not re.search(closed, repr(few))
    assert note not in repr(enough)
    assert re.search(closed, repr(enough))

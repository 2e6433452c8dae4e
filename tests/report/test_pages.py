"""What the terminal and the pages show."""

import html
import json
import re
from html.parser import HTMLParser

import pytest

import fleetsim
from fleetsim.report import words
from tests.support import at, mean, run, scenario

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
    assert set(page.charts) == {"budget", "goodput", "hosts", "tail", "energy", "daily_energy", *of_repair}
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
    assert len(lines) <= 29
    assert max(map(len, lines)) <= 80
    assert f"{mean(pod, 'goodput'):.2%}" in lines[4]


def test_every_metric_and_heading_has_words(pod):
    assert set(words.METRICS) == set(pod.summary["metrics"])
    assert set(words.HEADINGS) == {*pod.summary["time_budget"], *pod.summary["goodput_budget"]}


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

"""What the page shows of the queue, services and the pod."""

from collections import Counter

import pytest

import fleetsim
from tests.queues import DEAD, fleet, replay
from tests.report.test_pages import HOSTILE, Page
from tests.support import at, mean, run


def bars(page, chart):
    [trace] = page.charts[chart]["data"]
    return dict(zip(trace["x"], trace["y"], strict=True))


def test_wait_and_goodput_by_size(tmp_path):
    """The job of 2 waits 3 hours, and runs for 1."""
    result, _ = replay([(0, 4, 4), (1, 1, 2)], fleet(4))
    page = Page(result.save(tmp_path))
    assert bars(page, "wait_by_size") == pytest.approx({"2": 3, "4": 0})
    assert bars(page, "goodput_by_size") == pytest.approx({"2": 0.25, "4": 1})
    assert repr(fleetsim.load_result(tmp_path)) == repr(result)


def test_cascades(tmp_path):
    """The job on host 0 crashes, and clears host 1 of three small ones."""
    jobs = [(0, 9, 4, 1), *[(0, 9, 1)] * 3]
    result, _ = replay(
        jobs, fleet(2, 4), DEAD, incidents=at((1, "dead", 0)), scheduler={"preempt_after_h": 0}
    )
    page = Page(result.save(tmp_path))
    assert bars(page, "cascade_sizes") == {"4": 1}
    assert bars(page, "branching") == {"0": 3, "1": 0}


def test_request_latency_and_names_that_stay_text(tmp_path):
    result = run(
        fleet(2),
        services={HOSTILE: {"requests_per_s": 5}},
        queue={"classes": {f"{HOSTILE}2": {"jobs_per_day": 5}}},
    )
    page = Page(result.save(tmp_path))
    assert mean(result, "request_p99_ms") in page.charts["request_tail"]["data"][-1]["y"]
    assert f"{HOSTILE}2" in page.text
    assert page.text.count(HOSTILE) >= 2
    assert "img" not in dict(page.tags)


def test_the_map_shows_each_host_of_the_pod(tmp_path):
    result = run(
        fleet(48, 4, days=1),
        DEAD,
        network={"kind": "torus"},
        jobs={"j": {"hosts": 16}},
        incidents=at((20, "dead", 3)),
    )
    page = Page(result.save(tmp_path))
    squares = Counter(a["fill"] for tag, a in page.tags if tag == "rect" and a.get("width") == "12")
    assert sorted(squares.values()) == [1, 15, 16, 16]
    assert "Host 3 in cube 0: repair.automated, out of service" in page.text
    assert "Host 4 in cube 0: serving.healthy, stranded" in page.text
    assert "Host 16 in cube 1: serving.healthy, held by j" in page.text

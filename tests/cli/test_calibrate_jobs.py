import json
from pathlib import Path

from fleetsim import load_scenario
from tests.synthetic_jobs import sacct_log


def test_the_example_log_gives_a_screen_and_a_scenario(fleetsim, monkeypatch):
    monkeypatch.setattr("fleetsim.studies.calibrate.jobs.check._REPLICATES", (40, 40))
    status, out, err = fleetsim("calibrate", "jobs", "synthetic_jobs", "--hosts", "128", "--out", "fit.yaml")
    assert (status, err) == (0, "")
    for words in (
        "1,142 jobs",
        "A weekly cycle",
        "NODE_FAIL",
        "by construction",
        "8 of 8",
        "Written: fit.yaml",
    ):
        assert words in out
    scenario = load_scenario("fit.yaml")
    assert scenario.fleet.hosts == 128
    assert len({(each.by_hour, each.by_weekday) for each in scenario.queue.classes.values()}) == 1


def test_json_holds_the_written_scenario_and_a_second_fit_leaves_it_alone(fleetsim):
    header, rows = sacct_log(1, 10, 5, sizes={8: (1, 4, 0)}, failure_rate=2000).split("\n", 1)
    Path("jobs.txt").write_text(rows)
    words = ["calibrate", "jobs", "jobs.txt", "--columns", header.replace("|", ","), "--out", "fit.yaml"]
    status, out, _ = fleetsim(*words, "--json")
    Path("same.yaml").write_text(json.dumps(json.loads(out)["scenario"]))
    assert (status, load_scenario("fit.yaml")) == (0, load_scenario("same.yaml"))
    written = Path("fit.yaml").read_text()
    status, out, err = fleetsim(*words, "--hosts", "99")
    assert (status, out, Path("fit.yaml").read_text()) == (2, "", written)
    assert "--out: fit.yaml already exists" in err

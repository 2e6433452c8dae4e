"""Sweeps from the command line."""

import json
import os
from pathlib import Path

import pytest

from tests.cli.sweeping import install_policy, rows
from tests.support import cli, skip_the_launcher

PLUGIN = """
import os, signal

def make(fatal_at):
    def decide(view):
        print("a policy may chatter")
        if view.slow_hosts[0].slowdown == fatal_at and "TROUBLE" in os.environ:
            if os.environ["TROUBLE"] == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise RuntimeError("out of order")
        return "keep"
    return decide
"""


def test_two_scenarios_by_three_values_make_six_rows(fleetsim):
    Path("my site (2).yaml").write_text("extends: small.yaml\npolicy: {degraded: evict}")
    status, out, _ = fleetsim(
        "scenario=small.yaml,my site (2).yaml", "-m", "faults.slow.slowdown=1,2,4", "out=it's ${x}"
    )
    table = rows("it's ${x}")
    assert status == 0
    assert [float(row["goodput"]) for row in table] == [1, 0.5, 0.25, 1, 1, 1]
    assert list(table[0])[:6] == [
        "scenario",
        "faults.slow.slowdown",
        "status",
        "goodput",
        "goodput_low",
        "goodput_high",
    ]
    assert "25.00" in out
    assert Path("it's ${x}/report.html").is_file()


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("jobs.j.overlap=range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        (
            "faults.slow.clears_h=null,1e-1,{dist:gamma,mean:1,shape:2}",
            [None, 0.1, {"dist": "gamma", "mean": 1, "shape": 2}],
        ),
        ("incidents.i0.hosts=[0],[0,1]", [[0], [0, 1]]),
        ("+repair.shifts.day.end=17:00,22:00", ["17:00", "22:00"]),
        ("description=é,ü", ["é", "ü"]),
        ("run.seed=1,1", [1, 1]),
    ],
)
def test_any_key_can_be_swept(fleetsim, monkeypatch, word, values):
    skip_the_launcher(monkeypatch)
    status, out, _ = fleetsim("-m", "scenario=small.yaml", word, "--json")
    points, key = json.loads(out)["points"], word.lstrip("+").partition("=")[0]
    assert status == 0
    assert [(point["overrides"][key], point["status"]) for point in points] == [
        (value, "ok") for value in values
    ]


def test_the_command_line_overrules_a_named_sweep(fleetsim):
    words = (
        "-m",
        "experiment=slow_hosts",
        "policy.degraded=keep",
        "run.days=1",
        "run.replicates=1",
        "--json",
    )
    assert len(json.loads(fleetsim(*words)[1])["points"]) == 3


def test_a_sweep_may_grow_but_not_replace_another(fleetsim, monkeypatch):
    skip_the_launcher(monkeypatch)
    assert fleetsim("-m", "scenario=small.yaml", "run.seed=1,2", "out=o")[0] == 0
    assert "2 of 3 points" in fleetsim("-m", "scenario=small.yaml", "run.seed=1,2,3", "out=o")[2]
    assert fleetsim("-m", "scenario=small.yaml", "run.seed=4", "out=o")[0] == 2
    assert fleetsim("scenario=small.yaml", "out=o")[0] == 2
    assert len(rows("o")) == 3


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["raise", "kill"])
def test_a_failure_or_a_kill_loses_no_finished_point(fleetsim, tmp_path, trouble):
    install_policy(tmp_path, PLUGIN)
    words = (
        "-m",
        "scenario=small.yaml",
        "policy.degraded={name:fragile,fatal_at:3}",
        "faults.slow.slowdown=2,3,4",
    )

    first = cli(*words, "out=o", cwd=tmp_path, env={**os.environ, "TROUBLE": trouble})
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("o/points/*/summary.json")}
    if trouble == "kill":
        assert (first.returncode, len(finished)) == (-9, 1)
    else:
        assert (first.returncode, [row["status"] for row in rows("o")]) == (1, ["ok", "failed", "ok"])
        assert "out of order" in first.stdout

    second = cli(*words, "out=o", "--json", cwd=tmp_path)
    assert second.returncode == 0
    steps_s = [point["metrics"]["step_mean_s"]["mean"] for point in json.loads(second.stdout)["points"]]
    assert steps_s == pytest.approx([2, 3, 4])
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_a_sweep_over_networks_is_ranked_by_steps(fleetsim, monkeypatch):
    skip_the_launcher(monkeypatch)
    words = ("-m", "scenario=small.yaml", "jobs.j.gradient_gbyte=100")
    assert "Useful steps" in fleetsim(*words, "network.nic_gbit_s=100,400")[1]
    assert "seful" not in fleetsim(*words, "run.seed=1,2")[1]

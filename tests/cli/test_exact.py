"""`fleetsim exact`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from fleetsim import exact, load_scenario
from fleetsim.sim.states import State
from tests.support import exponential, write_scenario

SOLVE = ("exact", "scenario=chain.yaml")


@pytest.fixture(autouse=True)
def chain(tmp_path):
    write_scenario(
        tmp_path / "chain.yaml",
        description="A <b>[red]chain",
        fleet={"hosts": 100},
        faults={"dead": {"rate_per_1000_host_days": 240, "fixed_by": {"swap": 1}}},
        repair={"remedies": {"swap": {"time_h": exponential(25)}}},
    )


def test_json_is_shaped_as_a_summary_and_nothing_is_written(fleetsim, tmp_path):
    status, out, err = fleetsim(*SOLVE, "--json")
    summary = json.loads(out)
    assert (status, err) == (0, "")
    assert list(summary) == ["format", "fleetsim_version", "warnings", "metrics", "host_states", "transient"]
    assert list(summary["host_states"]) == list(State)
    spread = dict.fromkeys(("p05", "p50", "p90", "p95"))
    assert (
        summary["metrics"]["availability"]
        == dict.fromkeys(("mean", "low", "high"), pytest.approx(0.8)) | spread
    )
    assert summary == exact(load_scenario("chain.yaml")).summary
    assert {path.name for path in tmp_path.iterdir()} == {"chain.yaml", "small.yaml"}


def test_the_screen(fleetsim):
    out = fleetsim(*SOLVE)[1]
    for words in ("A <b>[red]chain", "80.0000%", "100 h", "repair.automated", "100.0000%"):
        assert words in out
    assert len(out.splitlines()) <= 24
    assert "80.0000%" in repr(exact(load_scenario("chain.yaml")))


def test_a_folder_is_written_once_and_never_overwritten(fleetsim):
    printed = fleetsim(*SOLVE, "out=it", "--json")[1]
    files = {path.name: path.read_text("utf-8") for path in Path("it").iterdir()}
    assert set(files) == {"exact.json", "transient.csv", "details.json", "scenario.yaml", "report.html"}
    assert files["exact.json"] == printed == fleetsim("exact", "scenario=it/scenario.yaml", "--json")[1]
    assert files["transient.csv"].startswith("day,availability\n0.0,1.0\n0.25,")
    assert "A &lt;b&gt;[red]chain" in files["report.html"]
    assert "80.0000%" in files["report.html"]

    Path("it/transient.csv").unlink()
    result = exact(load_scenario("chain.yaml"))
    result.save("it")
    assert list(result.transient) == ["day", "availability"]
    for words in ((*SOLVE, "fleet.hosts=7"), ("scenario=chain.yaml",)):
        status, _, err = fleetsim(*words, "out=it")
        assert (status, err[:17]) == (2, "fleetsim: out: it")
    assert {path.name: path.read_text("utf-8") for path in Path("it").iterdir()} == files


@pytest.mark.parametrize(
    ("words", "start"),
    [
        (["exact"], "scenario: is required"),
        ([*SOLVE, "-m"], "exact solves one scenario"),
        ([*SOLVE, "experiment=slow_hosts"], "experiment: belongs to a sweep"),
        ([*SOLVE, "repair.remedies.swap.time_h=4"], "repair.remedies.swap.time_h: exact needs a phase-type"),
        (["exact", "scenario=small.yaml"], "incidents.i0: "),
    ],
)
def test_a_refusal_is_one_line(fleetsim, words, start):
    status, out, err = fleetsim(*words, "out=it")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"fleetsim: {start}")
    assert not Path("it").exists()


def test_a_refused_key_does_not_wait_for_scipy():
    code = (
        "import sys; from fleetsim.cli.main import main;"
        "print(main(['exact', 'scenario=tpu_pod']), 'scipy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "2 False\n"

"""One run from the command line."""

import json
import os
from pathlib import Path

import pytest

from fleetsim import load_scenario
from tests.support import ROOT, cli


def test_the_main_job(tmp_path):
    done = cli("scenario=tpu_pod", cwd=tmp_path)
    [folder] = (tmp_path / "outputs").iterdir()
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("Goodput", "Step time, P99", "Energy", "Where the time went", f"outputs/{folder.name}"):
        assert words in done.stdout
    shown = (ROOT / "README.md").read_text("utf-8").split("```text\n")[1].split("```")[0]
    assert set(shown.splitlines()) <= set(map(str.rstrip, done.stdout.splitlines()))
    files = {"summary.json", "details.json", "scenario.yaml", "replicates.csv", "daily.csv", "report.html"}
    assert {path.name for path in folder.iterdir()} == files
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["warnings"] == []
    for state in ("serving.degraded_nic", "serving.straggling", "repair.hands_on", "fru_swap.awaiting_part"):
        assert summary["host_states"][state]["mean"] > 0


def test_the_pods_first_job_communicates_for_a_tenth_of_a_step(fleetsim):
    def step_s(*words):
        out = fleetsim("scenario=tpu_pod", "faults=null", "run.replicates=1", "--json", *words)[1]
        return json.loads(out)["metrics"]["step_mean_s"]["mean"]

    assert 1 - step_s("jobs.pretrain.gradient_gbyte=0") / step_s() == pytest.approx(0.1, abs=0.01)


def test_the_gpu_clusters_rates_add_up_to_the_published_count():
    crashes = [mode for mode in load_scenario("gpu_cluster").faults.values() if mode.effect == "crash"]
    assert sum(mode.rate_per_1000_host_days for mode in crashes) * 2.048 * 54 == pytest.approx(419, abs=0.1)


def test_json_is_the_summary_and_nothing_else(fleetsim):
    status, out, err = fleetsim("scenario=small.yaml", "--json", "out=a b/é", "faults.slow.slowdown=4")
    assert (status, err) == (0, "")
    assert json.loads(out) == json.loads(Path("a b/é/summary.json").read_text())
    assert json.loads(out)["metrics"]["goodput"]["mean"] == 0.25


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scenario=tpu_pdo", "Did you mean 'tpu_pod'?"),
        ("scenario=smal.yaml", "Did you mean 'small.yaml'?"),
        ("scenario=tpu_pod fleet.hots=1", "fleet.hots"),
        ("scenario=small.yaml policy.degraded=evcit", "policy.degraded"),
        ("scenario=small.yaml replay.file=absent.csv", "replay.file"),
        ("scenario=small.yaml replay.file=small.yaml", "small.yaml"),
        ("scenario=small.yaml out=.", "out: . holds other files"),
        ("scenario=small.yaml --jsno", "--jsno"),
        ("run.days=1", "scenario: is required"),
        ("tpu_pod", "write scenario=tpu_pod"),
        ("scenarios tpu", "Did you mean 'tpu_pod'?"),
        ("experiment=checkpoints", "Add -m"),
        ("-m experiment=checkpoint", "Did you mean 'checkpoints'?"),
        ("-m scenario=small.yaml jobs.j.hosts=1,2,9", "jobs.j.hosts=9"),
        ("-m scenario=small.yaml,absent.yaml", "absent.yaml"),
        ("-m scenario=small.yaml run.seed=range(1000000000)", "run.seed"),
        ("-m scenario=small.yaml run.seed=range(1,5,0)", "run.seed"),
        ("-m scenario=small.yaml run.seed=interval(1,5)", "run.seed"),
        ("-m scenario=small.yaml run.seed=1,,2", "run.seed"),
        ("-m scenario=small.yaml hydra/launcher=absent", "hydra/launcher"),
        ("-m scenario=small.yaml out=.", "out: . holds other files"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(fleetsim, words, message):
    status, out, err = fleetsim(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert [path.name for path in Path().iterdir()] == ["small.yaml"]


def test_a_printed_scenario_is_one_to_start_from(fleetsim):
    listed = json.loads(fleetsim("scenarios", "--json")[1])["scenarios"]
    assert set(listed) == {
        "dead_gpus",
        "degraded_network",
        "fan_storm",
        "global_fleet",
        "gpu_cluster",
        "gpu_cluster_4x",
        "heat_wave",
        "next_generation",
        "tpu_pod_infiniband",
        "inference",
        "million",
        "pcie_offsets",
        "pod_slices",
        "repair_deadlock",
        "repair_shop",
        "shared_cluster",
        "tpu_pod",
    }
    for name in listed:
        Path("mine.yaml").write_text(fleetsim("scenarios", name)[1])
        assert load_scenario("mine.yaml") == load_scenario(name)


def test_an_ascii_terminal_is_enough(fleetsim, tmp_path):
    Path("é.yaml").write_text("extends: small.yaml\ndescription: Zürich", "utf-8")
    done = cli("scenario=é.yaml", cwd=tmp_path, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")

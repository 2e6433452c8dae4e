"""The package in examples/own_policy gives the command line a policy."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT, write_scenario

EXAMPLE = ROOT / "examples" / "own_policy"


def make_visible(site):
    """What an installer would put in `site`, going by the example's own pyproject.toml."""
    settings = tomllib.loads((EXAMPLE / "pyproject.toml").read_text("utf-8"))
    project = settings["project"]
    info = site / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    with (info / "entry_points.txt").open("w") as file:
        for group, entries in project["entry-points"].items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
    for name in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        (site / name).write_bytes((EXAMPLE / name).read_bytes())


@pytest.mark.slow
def test_the_examples_policy_changes_a_result_from_the_command_line(tmp_path):
    """The job's host is wanted at 1 h. Its checkpoint is due at 3 h, and its end just after 5 h."""
    make_visible(tmp_path / "site")
    write_scenario(
        tmp_path / "small.yaml",
        run={"days": 1, "replicates": 1, "workers": 1},
        fleet={"hosts": 1},
        repair={"remedies": {"reboot": {"time_h": 1}}},
        campaigns={"flash": {"at_h": 1, "remedy": "reboot"}},
        jobs={"j": {"hosts": 1, "steps": 18000, "checkpoint_min": 180, "checkpoint_write_s": 360}},
    )
    bounded = [f"{{name: bounded_drain, max_wait_h: {hours}}}" for hours in (1, 3, 6)]
    policies = ",".join(["now", "checkpoint", "job_end", *bounded])
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "fleetsim",
            "compare",
            "scenario=small.yaml",
            f"policy.drain={policies}",
            "--json",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    finish = [point["metrics"]["finish_days"]["mean"] for point in json.loads(done.stdout)["points"]]
    now, checkpoint, job_end = finish[:3]
    assert len({now, checkpoint, job_end}) == 3
    assert finish[3:] == [now, checkpoint, job_end]

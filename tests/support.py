"""Shorthand for the tests."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

import fleetsim
from fleetsim.results.tally import NAMED_TABLES
from fleetsim.scenario.merging import merge
from fleetsim.sim.clock import Clock
from fleetsim.studies.topology import resolve_scenario

ROOT = Path(__file__).parent.parent


def scenario(*layers, **sections):
    """Later layers lie over earlier ones, as a file does over the one that it extends."""
    data = {"run": {"replicates": 1, "workers": 1}}
    for layer in (*layers, sections):
        data = merge(data, layer)
    return resolve_scenario(data)


def run(*layers, policies=None, **sections):
    return fleetsim.simulate(scenario(*layers, **sections), policies=policies)


def mean(result, name):
    """A metric by its name, or any other figure by its column in `replicates`."""
    table, _, rest = name.partition(".")
    if table in NAMED_TABLES:
        row, metric = rest.rsplit(".", 1)
        return result.summary[table][row][metric]["mean"]
    return (result.summary[table][rest] if rest else result.summary["metrics"][name])["mean"]


def job_hours(result, heading):
    """Of a lone job that lasts the whole run."""
    return mean(result, f"goodput_budget.{heading}") * result.scenario.run.days * 24


def logged(result, name):
    """The rows of an event log, read where `save` would copy it from. Saving costs more than most runs."""
    return list(csv.DictReader(result._record.events.with_name(name).read_text("utf-8").splitlines()))


def timeline(*layers, **sections):
    """Each move of a host as (time_h, host, new state), leaving out states that last no time."""
    result = run(*layers, sections, {"run": {"events": True}})
    last = {(float(r["time_h"]), int(r["host"])): r["to_state"] for r in logged(result, "events.csv")}
    return sorted((time_h, host, state) for (time_h, host), state in last.items())


def count_events(*layers, **sections):
    with patch.object(Clock, "schedule", autospec=True, side_effect=Clock.schedule) as schedule:
        run(*layers, **sections)
    return schedule.call_count


def at(*faults):
    """Incidents from (hour, fault, host, ...) tuples."""
    return {f"i{n}": {"at_h": f[0], "fault": f[1], "hosts": list(f[2:])} for n, f in enumerate(faults)}


def exponential(mean):
    return {"dist": "exponential", "mean": mean}


def assert_agrees(values, expected, precision):
    """Within 4 standard errors, which must themselves be within `precision`, or a wrong model would pass."""
    margin = 4 * values.sem()
    assert margin < precision
    assert abs(values.mean() - expected) < margin


def cli(*words, cwd, env=None):
    command = [sys.executable, "-m", "fleetsim", *map(str, words)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=120, check=False)


def skip_the_launcher(monkeypatch):
    """It is handed only the points' numbers, and takes longer to launch a small point than that runs."""

    def launch(task, count, hydra_words, folder):
        assert not hydra_words, "keys for Hydra need the real launcher"
        for number in range(count):
            task(number)

    monkeypatch.setattr("fleetsim.cli.hydra_bridge.launch", launch)


def write_scenario(path, **sections):
    path.write_text(json.dumps(sections))  # JSON is YAML
    return path


def public_data(*parts):
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"the public data file {'/'.join(parts)} is not beside this checkout")
    return path

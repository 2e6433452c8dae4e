"""Every key of the schema changes a result."""

import functools

import pytest
from pydantic import BaseModel

from fleetsim import Scenario
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import _models_in
from tests.support import run

BASE = {
    "run": {"days": 7},
    "fleet": {"hosts": 64, "accelerators_per_host": 4},
    "faults": {
        "dead": {"rate_per_1000_host_days": 20, "fixed_by": {"reboot": 0.5, "swap": 1}},
        "NAME": {"rate_per_1000_host_days": 20, "effect": "straggle", "slowdown": 2, "fixed_by": {"NAME": 1}},
    },
    "incidents": {"NAME": {"at_h": 5, "fault": "dead", "hosts": [0]}},
    "repair": {
        "remedies": {
            "reboot": {"time_h": 1},
            "swap": {"time_h": 2, "part": "NAME"},
            "NAME": {"time_h": 3, "technician": True},
        },
        "shifts": {"NAME": {"start": "09:00", "end": "12:00"}},
    },
    "parts": {"NAME": {"stock": 1, "lead_time_h": 50}},
    "jobs": {
        "NAME": {"hosts": 32, "gradient_gbyte": 50, "checkpoint_min": 60, "restart_min": 5},
        "other": {"hosts": 4, "compute_s": 3},
    },
    "power": {"host_w": 1},
}
TORUS, LOG = "network.kind=torus", "replay.file=dates.csv replay.date_order=day_first"

# Each key's new value, and what else must be set for it to matter.
CHANGES = {
    "run.days": "8",
    "run.warmup_days": "3",
    "run.replicates": "2",
    "run.seed": "1",
    "run.headline_job": "other",
    "fleet.hosts": "40",
    "fleet.accelerators_per_host": ("8", "power.idle_w=1"),
    "fleet.nics_per_host": "4",
    "network.kind": "torus",
    "network.latency_us": "10",
    "network.nic_gbit_s": "100",
    "network.link_gbyte_s": ("90", TORUS),
    "network.hosts_per_cube": ("8", TORUS),
    "network.wiring": ("static", TORUS),
    "faults.NAME.rate_per_1000_host_days": "40",
    "faults.NAME.effect": "nic_down",
    "faults.NAME.slowdown": "3",
    "faults.NAME.detect_h": "20",
    "faults.NAME.clears_h": "1",
    "faults.NAME.fixed_by": "{reboot:1}",
    "faults.NAME.symptom": "dead",
    "incidents.NAME.at_h": "5.5",
    "incidents.NAME.fault": "NAME",
    "incidents.NAME.hosts": "[63]",
    "replay.file": "numbers.csv",
    "replay.time_unit": ("days", "replay.file=numbers.csv"),
    "replay.date_order": ("month_first", LOG),
    "repair.remedies.NAME.time_h": "1",
    "repair.remedies.NAME.technician": "false",
    "repair.remedies.NAME.part": "NAME",
    "repair.playbooks": "{dead:[swap]}",
    "repair.shifts.NAME.technicians": "3",
    "repair.shifts.NAME.days": "[mon]",
    "repair.shifts.NAME.start": "06:00",
    "repair.shifts.NAME.end": "18:00",
    "parts.NAME.stock": "0",
    "parts.NAME.lead_time_h": "500",
    "jobs.NAME.hosts": "16",
    "jobs.NAME.accelerators": "64",
    "jobs.NAME.shape": ("[4,4,16]", f"{TORUS} jobs.NAME.hosts=64 network.latency_us=10"),
    "jobs.NAME.count": "2",
    "jobs.NAME.steps": "1000",
    "jobs.NAME.compute_s": "2",
    "jobs.NAME.jitter": "0.1",
    "jobs.NAME.gradient_gbyte": "5",
    "jobs.NAME.overlap": "0.1",
    "jobs.NAME.checkpoint_min": "10",
    "jobs.NAME.checkpoint_write_s": "10",
    "jobs.NAME.restart_min": "10",
    "jobs.NAME.policy.degraded.name": "evict",
    "policy.degraded.name": "evict",
    **{f"power.{key}": "2" for key in ("busy_w", "waiting_w", "idle_w", "host_w", "network_w", "pue")},
}
# They label a result or choose its files and processes. The ring is the only collective.
NOT_OF_THE_MODEL = {"format", "description", "run.workers", "run.events", "network.collective"}


def keys_of(model: type[BaseModel], prefix=""):
    for name, field in model.model_fields.items():
        inner = [m for m in _models_in(field.annotation) if "dist" not in m.model_fields]
        if inner:
            named = "NAME." if str(field.annotation).startswith("dict") else ""
            yield from keys_of(inner[0], f"{prefix}{name}.{named}")
        else:
            yield prefix + name


def test_no_key_is_left_out():
    assert set(keys_of(Scenario)) == set(CHANGES) | NOT_OF_THE_MODEL


@pytest.mark.parametrize("key", CHANGES)
def test_the_key_changes_a_metric(key, tmp_path, monkeypatch):
    def metrics(words):
        data = functools.reduce(lambda data, word: Override.parse(word).apply(data), words.split(), BASE)
        return run(data).summary["metrics"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "numbers.csv").write_text("host,start,end\na,1,2\n")
    (tmp_path / "dates.csv").write_text("host,start,end\na,01/02/2024,02/02/2024\n")
    value, context = CHANGES[key] if isinstance(CHANGES[key], tuple) else (CHANGES[key], "")
    assert metrics(f"{context} {key}={value}") != metrics(context)

"""Generated scenarios: nothing crashes, and hosts, parts and time are conserved."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleetsim import InputError, SimulationError
from fleetsim.scenario.merging import merge
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.workload.progress import Progress
from tests.generated import outages, scenarios, shops, workloads
from tests.support import at, mean, run, scenario


@pytest.mark.slow
@settings(max_examples=150)
@given(scenarios, outages)
def test_generated_scenarios_conserve(data, log):
    assert_conserves(data, log)


@pytest.mark.slow
@settings(max_examples=80)
@given(scenarios, shops, outages, st.booleans())
def test_generated_repair_loops_conserve(data, shop, log, screens_first):
    if screens_first:
        symptom = shop["faults"]["a"]["symptom"] or "a"
        shop = merge(shop, {"repair": {"playbooks": {symptom: ["screen", "reboot", "swap"]}}})
    assert_conserves(merge(data, shop), log)


@pytest.mark.slow
@settings(max_examples=40)
@given(scenarios, st.just({}) | shops, workloads, outages)
def test_generated_workloads_conserve(data, shop, workload, log):
    assert_conserves(merge(merge(data, shop), workload), log)


def assert_conserves(data, log):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "log.csv")
        file.write_text(
            "host,start,end\n" + "".join(f"{h},{start},{start + length}\n" for h, start, length in log)
        )
        data["replay"] = {"file": str(file), "time_unit": "hours"}
        try:
            scenario(data)
        except InputError:
            return
        result = run(data)  # It raises if its own books do not balance.
    summary, fleet = result.summary, result.scenario.fleet
    json.dumps(summary, allow_nan=False)
    for table in ("host_states", "time_budget"):
        assert sum(entry["mean"] for entry in summary[table].values()) == pytest.approx(1)
    serving = sum(
        entry["mean"] for state, entry in summary["host_states"].items() if state.startswith("serving")
    )
    assert mean(result, "availability") == pytest.approx(serving)
    if not result.scenario.scheduler.cold_spares:
        always_on_mwh = fleet.accelerators * result.scenario.run.days * 24e-4
        assert mean(result, "energy_mwh") == pytest.approx(always_on_mwh)
    for name, spec in result.scenario.jobs.items():
        finished = (spec.steps or 0) * mean(result, f"jobs.{name}.jobs_completed")
        assert mean(result, f"jobs.{name}.useful_steps") >= finished - 1e-6 or mean(
            result, "time_budget.corrupted"
        )


@pytest.mark.parametrize(
    ("owner", "method"),
    [(Progress, "pause"), (Capacity, "_book"), (Stock, "_deliver")],
    ids=["time", "hosts", "parts"],
)
def test_a_leak_fails_the_run(monkeypatch, owner, method):
    def lose_the_part(stock, _):
        stock._on_order -= 1

    monkeypatch.setattr(owner, method, lose_the_part if owner is Stock else lambda *_: None)
    with pytest.raises(SimulationError, match="do not balance"):
        run(
            fleet={"hosts": 3},
            faults={"dead": {"fixed_by": {"swap": 1}}},
            incidents=at((1, "dead", 0)),
            repair={"remedies": {"swap": {"time_h": 1, "part": "fan"}}},
            parts={"fan": {"stock": 1}},
            jobs={"j": {"hosts": 2, "restart_min": 10}},
        )

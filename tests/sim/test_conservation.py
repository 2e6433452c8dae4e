"""Generated scenarios: nothing crashes, and hosts, parts and time are conserved."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleetsim import InputError, SimulationError
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.workload.progress import Progress
from tests.support import at, exponential, mean, run, scenario

one_of, fixed = st.sampled_from, st.fixed_dictionaries
hours = one_of([0, 0.5, 2, 30, exponential(3), {"dist": "lognormal", "mean": 2, "sigma": 1}])
remedies = ("reboot", "reseat", "swap")

fault = fixed(
    {
        "rate_per_1000_host_days": one_of([200, 30, 600, 0]),
        "effect": one_of(["crash", "nic_down", "straggle"]),
        "slowdown": one_of([1, 1.5, {"dist": "gamma", "mean": 1.3, "shape": 9}]),
        "detect_h": hours | st.none(),
        "clears_h": st.none() | hours,
        "fixed_by": st.just({"swap": 1}) | st.dictionaries(one_of(remedies), one_of([1, 0.4, 0])),
        "symptom": one_of([None, "shared"]),
    }
)
shift = fixed(
    {
        "technicians": st.integers(0, 3),
        "days": one_of([["mon", "tue", "wed"], ["sun", "mon"]]),
        "start": one_of(["00:00", "09:00", "22:30"]),
        "end": one_of(["24:00", "17:00", "06:00"]),
    }
)
job = fixed(
    {
        "hosts": one_of([4, 1, 2, 8, 16]),
        "count": st.integers(1, 3),
        "steps": one_of([None, 0, 50_000]),
        "jitter": one_of([0, 0.05]),
        "gradient_gbyte": one_of([0, 80]),
        "overlap": one_of([0, 0.3]),
        "checkpoint_min": one_of([45, "ideal", "never", "auto"]),
        "checkpoint_write_s": one_of([0, 900]),
        "restart_min": one_of([0, 30, exponential(20)]),
        "policy": fixed({"degraded": one_of(["evict", "keep", "break_even"])}),
    }
)
scenarios = fixed(
    {
        "run": fixed(
            {"days": one_of([3, 0.4, 7.5]), "warmup_days": one_of([0, 1.3]), "seed": st.integers(0, 99)}
        ),
        "fleet": fixed(
            {
                "hosts": one_of([32, 16, 24]),
                "accelerators_per_host": one_of([4, 1, 8]),
                "nics_per_host": one_of([2, 1, 8]),
            }
        ),
        "network": fixed(
            {
                "kind": one_of(["torus", "switched"]),
                "wiring": one_of(["ocs", "static"]),
                "hosts_per_cube": st.just(4),
            }
        ),
        "faults": fixed({"a": fault}, optional={"b": fault, "c": fault}),
        "incidents": st.lists(
            st.tuples(one_of([0, 2, 24]), st.just("a"), st.integers(0, 15), st.integers(0, 15)), max_size=3
        ).map(lambda faults: at(*faults)),
        "repair": fixed(
            {
                "remedies": fixed(
                    {
                        name: fixed(
                            {"time_h": hours, "technician": st.booleans(), "part": one_of([None, "fan"])}
                        )
                        for name in remedies
                    }
                ),
                "shifts": st.dictionaries(one_of("xy"), shift),
            }
        ),
        "parts": fixed({"fan": fixed({"stock": one_of([None, 0, 2]), "lead_time_h": hours})}),
        "jobs": fixed({"j": job}, optional={"k": job}),
        "power": st.just({"busy_w": 100, "waiting_w": 100, "idle_w": 100}),
    }
)
outages = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 50), one_of([0, 1, 20])), max_size=8)


@settings(max_examples=300)
@given(scenarios, outages)
def test_generated_scenarios_conserve(data, log):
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
    assert mean(result, "energy_mwh") == pytest.approx(fleet.accelerators * result.scenario.run.days * 24e-4)
    for name, spec in result.scenario.jobs.items():
        assert (
            mean(result, f"jobs.{name}.useful_steps")
            >= (spec.steps or 0) * mean(result, f"jobs.{name}.jobs_completed") - 1e-6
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

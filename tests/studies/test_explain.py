"""What to fix first, against closed forms."""

import math

import pytest

import fleetsim
from fleetsim.scenario.loading import to_data
from fleetsim.studies.levers import changed, halvings
from fleetsim.studies.topology import resolve_scenario
from tests.support import at, exponential, scenario


def by_label(result):
    return {lever["label"]: lever for lever in result.summary["levers"]}


def test_gains_agree_with_the_closed_form():
    """With ample spares, goodput is exp(-F R)."""
    result = fleetsim.explain(
        scenario(
            run={"days": 5, "replicates": 30},
            fleet={"hosts": 60},
            faults={
                "rare": {"rate_per_1000_host_days": 20, "fixed_by": {"fix": 1}},
                "common": {"rate_per_1000_host_days": 80, "fixed_by": {"fix": 1}},
            },
            repair={"remedies": {"fix": {"time_h": 1}}},
            jobs={"j": {"hosts": 50, "restart_min": 30}},
        )
    )
    loss = 5 * 30 / 1440
    left = {"restart of j": 0.5, "rate of common": 0.6, "rate of rare": 0.9, "time to fix": 1}
    assert list(by_label(result)) == list(left)
    for label, lever in by_label(result).items():
        entry = lever["metrics"]["goodput"]
        assert (
            abs(entry["mean"] - (math.exp(-loss * left[label]) - math.exp(-loss)))
            <= entry["high"] - entry["low"]
            < 0.012
        )
    assert "Fix first: restart of j" in repr(result)
    assert result.summary["rivals"] == []


def test_each_wait_is_halved_alone():
    """In hours: 2 to notice, 8 for a part, 1 of travel, 4 of work, and 0.5 to restart."""
    base = scenario(
        run={"days": 1, "replicates": 2},
        fleet={"hosts": 1},
        faults={"dead": {"detect_h": 2, "fixed_by": {"swap": 1}}},
        incidents=at((1, "dead", 0)),
        repair={
            "remedies": {"swap": {"time_h": 4, "part": "p", "technician": True}},
            "travel_h": 1,
            "shifts": {"s": {}},
        },
        parts={"p": {"stock": 0, "lead_time_h": 8}},
        jobs={"j.1": {"hosts": 1, "restart_min": 30}},
        costs={"wage_usd_per_h": 10},
    )
    levers = by_label(fleetsim.explain(base))
    assert {label: 24 * lever["change"]["mean"] for label, lever in levers.items()} == pytest.approx(
        {
            "lead time of p": 4,
            "time to swap": 2,
            "detection of dead": 1,
            "technicians' travel": 0.5,
            "restart of j.1": 0.25,
            "twice the technicians": 0,
            "one more technician at all hours": 0,
        }
    )
    assert levers["twice the technicians"]["metrics"]["cost_usd"]["mean"] == pytest.approx(240)
    assert levers["lead time of p"]["overrides"] == {"parts.p.lead_time_h": 4}
    assert next(iter(by_label(fleetsim.explain(base, by="goodput_budget.detection")))) == "detection of dead"
    assert next(iter(by_label(fleetsim.explain(base, by="host_states.serving.healthy")))) == "lead time of p"
    assert list(by_label(fleetsim.explain(base, by="cost_usd")))[-1].endswith(("technicians", "all hours"))


@pytest.mark.parametrize(
    ("draw", "halved"),
    [
        (exponential(4), exponential(2)),
        ({"dist": "lognormal", "mean": 4, "sigma": 1}, {"dist": "lognormal", "mean": 2, "sigma": 1}),
        (
            {"dist": "mixture", "weights": [1, 3], "means": [2, 8]},
            {"dist": "mixture", "weights": [1, 3], "means": [1, 4]},
        ),
        ({"dist": "empirical", "values": [1, 3]}, {"dist": "empirical", "values": [0.5, 1.5]}),
    ],
)
def test_a_draw_keeps_its_shape(draw, halved):
    faults = {"worn": {"life_days": exponential(50), "detect_h": draw, "clears_h": 1}}
    rate, detection = halvings(to_data(scenario(fleet={"hosts": 1}, faults=faults)))
    assert list(rate.changes.values()) == [exponential(100)]
    assert list(detection.changes.values()) == [halved]


@pytest.mark.parametrize("name", ["tpu_pod", "repair_shop", "global_fleet", "inference"])
def test_the_levers_of_shipped_scenarios_are_valid(name):
    data = to_data(fleetsim.load_scenario(name))
    levers = halvings(data)
    assert len({lever.label for lever in levers}) == len(levers)
    assert {lever.kind for lever in levers} == {"fault_rate", "detection", "restart", "repair"}
    everything = {path: value for lever in levers for path, value in lever.changes.items()}
    assert to_data(resolve_scenario(changed(data, everything))) != data


def test_what_cannot_be_halved_is_a_warning(tmp_path):
    (tmp_path / "log.csv").write_text("host,start,end\na,1,2\n")
    base = scenario(
        run={"days": 1},
        fleet={"hosts": 1},
        faults={"hidden": {"detect_h": None, "clears_h": 1, "effect": "latent"}},
        diagnosis={"checks": {"c": {"every_h": 1e-4, "sensitivity": {"hidden": 1}}}},
        jobs={"j": {"hosts": 1, "restart_min": 1}},
        replay={"file": str(tmp_path / "log.csv"), "time_unit": "hours"},
    )
    left_out, replay, *_ = fleetsim.explain(base).summary["warnings"]
    assert left_out.startswith("Left out the period of the check c")
    assert "replay.file cannot be halved" in replay

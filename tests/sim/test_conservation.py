"""Generated scenarios: nothing crashes or hangs, and hosts, parts, time and energy are conserved."""

import os
from contextlib import suppress
from unittest.mock import patch

import pytest
from pydantic import BaseModel

import fleetsim
from fleetsim import InputError, Scenario, SimulationError
from fleetsim.policies.registry import _BUILT_IN
from fleetsim.scenario.federation import Federation, Member
from fleetsim.scenario.policy import PolicyChoice
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.workload.progress import Progress
from tests.generated import POLICIES, generated
from tests.invariants import checked_run
from tests.scenario.test_every_key import keys_of
from tests.support import at, run, scenario

QUICK_SEEDS = range(180)
SEEDS = range(*map(int, wanted.split(":"))) if (wanted := os.environ.get("FLEETSIM_SEEDS")) else QUICK_SEEDS


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_scenario_conserves(seed, tmp_path):
    try:
        accepted = scenario(generated(seed, tmp_path))
    except InputError as error:
        pytest.skip(f"refused: {error}")
    result = checked_run(accepted, POLICIES)
    if seed % 7 == 0:
        assert "vailability" in repr(result)
    if seed % 49 == 0:
        folder = result.save(tmp_path / "result")
        assert f"Seed {seed}" in (folder / "report.html").read_text("utf-8")
        assert fleetsim.load_result(folder).summary == result.summary


def changed_keys(section, prefix=""):
    """With a value that is not the default. A policy's name follows the last word of its key."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, PolicyChoice):
            yield f"{name}={value.name}"
        if value != field.get_default(call_default_factory=True):
            yield prefix + name
        if isinstance(value, BaseModel):
            yield from changed_keys(value, f"{prefix}{name}.")
        for entry in value.values() if isinstance(value, dict) else ():
            if isinstance(entry, BaseModel):
                yield from changed_keys(entry, f"{prefix}{name}.NAME.")


@pytest.mark.slow
def test_the_quick_seeds_use_every_key_and_policy(tmp_path):
    used = {Scenario: set(), Federation: set()}
    for seed in QUICK_SEEDS:
        with suppress(InputError):
            accepted = scenario(generated(seed, tmp_path))
            used[type(accepted)] |= set(changed_keys(accepted))
    of_clusters = {key.removeprefix("clusters.NAME.") for key in used[Federation] if "clusters.NAME." in key}
    of_one = used[Scenario] | of_clusters
    assert set(keys_of(Member)) - of_one == {"format"}  # It has one value.
    shared = {key for key in keys_of(Federation) if not key.startswith(("clusters.", "run."))}
    # A global job is sized in accelerators.
    assert shared - used[Federation] == {"format", "jobs.NAME.hosts", "jobs.NAME.shape"}
    assert {f"{kind}={name}" for kind, names in _BUILT_IN.items() for name in names} <= of_one | used[
        Federation
    ]


def test_the_count_finds_a_domain_past_its_cap():
    power = {"busy_w": 500, "host_w": 300, "domain_cap_kw": 9}
    capped = scenario(fleet={"hosts": 4}, power=power, jobs={"j": {"hosts": 4}})
    checked_run(capped)
    with (
        patch("fleetsim.sim.site.throttling.Throttler._set_speeds"),
        pytest.raises(AssertionError, match="cap"),
    ):
        checked_run(capped)


def test_a_run_of_too_many_events_fails(monkeypatch):
    monkeypatch.setattr("tests.invariants.MOST_EVENTS", 5)
    with pytest.raises(AssertionError, match="not ended"):
        checked_run(scenario(fleet={"hosts": 1}))


def test_an_uncertain_sure_fix_stays_a_chance():
    result = run(
        run={"replicates": 40, "days": 1},
        fleet={"hosts": 1},
        faults={
            "stubborn": {"fixed_by": {"swap": 0.1}, "symptom": "dead"},
            "plain": {"fixed_by": {"swap": 1}, "symptom": "dead"},
        },
        incidents=at((1, "stubborn", 0)),
        diagnosis={"skip_below": 0.01},
        repair={"remedies": {"swap": {"time_h": 1}}},
        uncertainty={"fit": {"faults.plain.fixed_by.swap": 0.2}},
    )
    assert (result.replicates.faults == 1).all()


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

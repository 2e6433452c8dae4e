"""The contract that users' policies get."""

import dataclasses

import pytest

from fleetsim import InputError, SimulationError, SlowHost
from tests.support import at, mean, run

BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 6},
    "faults": {
        "hot": {"effect": "straggle", "slowdown": 1.5, "detect_h": 1, "symptom": "slow"},
        "secret": {"effect": "straggle", "slowdown": 4, "detect_h": None},
    },
    "incidents": at((1, "hot", 2)),
    "jobs": {"j": {"hosts": 4, "checkpoint_min": 600, "checkpoint_write_s": 20, "restart_min": 5}},
    "policy": {"degraded": "mine"},
}


def views(**sections):
    seen = []
    run(BASE, **sections, policies={"mine": lambda: lambda view: seen.append(view) or "keep"})
    return seen


def test_the_view():
    [view] = views()
    assert (view.time_h, view.job, view.job_hosts) == (2, "j", 4)
    assert view.slow_hosts == (SlowHost(host=2, symptoms=("slow",), slowdown=1.5, nics_down=0),)
    assert (view.step_time_s, view.step_time_after_s) == (1.5, 1)
    assert (view.eviction_cost_s, view.expected_remaining_s) == (320, 22 * 3600)
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.job = "other"


def test_unnoticed_faults_do_not_reach_the_view():
    assert views(incidents=at((1, "hot", 2), (0.5, "secret", 2, 3), (5, "secret", 1))) == views()


@pytest.mark.parametrize(("limit", "evictions"), [(1.2, 1), (2, 0)])
def test_parameters_reach_the_factory_on_workers_too(limit, evictions):
    def above(limit):
        return lambda view: "evict" if view.slow_hosts[0].slowdown > limit else "keep"

    sections = {"policy": {"degraded": {"limit": limit}}, "run": {"workers": 2, "replicates": 2}}
    assert mean(run(BASE, **sections, policies={"mine": above}), "evictions") == evictions


@pytest.mark.parametrize(
    ("choice", "message"), [("evcit", "Did you mean 'evict'"), ({"name": "keep", "limit": 1}, "'limit'")]
)
def test_a_wrong_name_or_parameter_is_bad_input(choice, message):
    with pytest.raises(InputError, match=rf"^policy\.degraded.*{message}"):
        run(BASE, policy={"degraded": choice})


@pytest.mark.parametrize(
    ("policy", "message"), [(lambda _: True, "returned True"), (lambda _: 1 / 0, "raised")]
)
def test_a_broken_policy_fails_the_run(policy, message):
    with pytest.raises(SimulationError, match=message):
        run(BASE, policies={"mine": lambda: policy})

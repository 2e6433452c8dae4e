"""Policies read what operators know: runs that differ only in the hidden truth give them equal views."""

import dataclasses

import pytest

from tests.support import at, exponential, run

KNOWN = {"detect_h": 1, "fixed_by": {"reboot": 1}}
SLOW = {**KNOWN, "effect": "straggle", "slowdown": 1.5, "symptom": "slow"}
DEAD = {**KNOWN, "effect": "accelerator_down", "symptom": "gpu"}
BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 4},
    "faults": {
        "degraded": SLOW,
        "partial": DEAD,
        "crash": KNOWN,
        "latent": {"effect": "latent", "detect_h": None, "worsens_to": "crash", "worsens_h": 30},
        "corrupt": {"effect": "corrupt", "detect_h": None},
        "straggler": {"effect": "straggle", "slowdown": 4, "detect_h": None, "symptom": "slow"},
        "nic": {"effect": "nic_down", "detect_h": None},
    },
    "repair": {"remedies": {"reboot": {"time_h": 1}, "swap": {"time_h": 5}}},
    "jobs": {"j": {"hosts": 2, "gradient_gbyte": 100, "checkpoint_min": 50, "checkpoint_write_s": 20}},
}
both_kinds = pytest.mark.parametrize("kind", ["degraded", "partial"])


def views(kind, *faults, **sections):
    seen, choice = [], {"degraded": "keep", "partial": "wait"}[kind]
    policies = {"record": lambda: lambda view: seen.append(view) or choice}
    run(BASE, sections, incidents=at(*faults), policy={kind: "record"}, policies=policies)
    assert seen
    return seen


@both_kinds
@pytest.mark.parametrize("hidden", ["latent", "corrupt", "straggler", "nic"])
def test_hidden_faults_change_no_view_and_prompt_no_question(kind, hidden):
    """They strike the host in question, its peer and the spares, before and between the known ones."""
    known = (2, kind, 0), (8, kind, 0)
    assert views(kind, *known, (1, hidden, 0, 1, 2, 3), (5, hidden, 0, 1)) == views(kind, *known)


def test_the_time_left_to_a_job_does_not_betray_corrupted_steps():
    jobs = {"j": {"steps": 30_000}}
    known = (5, "degraded", 0)
    [corrupted], [sound] = (views("degraded", known, *more, jobs=jobs) for more in ([(1, "corrupt", 1)], []))
    assert corrupted.expected_remaining_s == pytest.approx(sound.expected_remaining_s)


@both_kinds
def test_a_pending_relapse_is_hidden(kind):
    def after_a_reboot(chance):
        faults = {"crash": {"relapses": {"reboot": chance}, "relapse_h": 30}}
        return views(kind, (1, "crash", 0, 1, 2, 3), (5, kind, 0), faults=faults)

    assert after_a_reboot(1) == after_a_reboot(0)


@both_kinds
@pytest.mark.parametrize(
    "truth",
    [{"fixed_by": {"swap": 1}}, {"clears_h": 30}, {"worsens_to": "crash", "worsens_h": 30}],
    ids=["remedy", "clearing", "worsening"],
)
def test_two_faults_with_one_symptom_look_alike(kind, truth):
    faults = {"twin": {**BASE["faults"][kind], **truth}}
    assert views(kind, (2, "twin", 0), faults=faults) == views(kind, (2, kind, 0), faults=faults)


def test_a_view_does_not_know_when_this_fault_will_clear():
    faults = {"degraded": {"detect_h": 0, "clears_h": exponential(5)}}
    seen = views("degraded", (2, "degraded", 0), faults=faults, run={"replicates": 5})
    assert seen == [seen[0]] * 5


@pytest.mark.parametrize(
    ("kind", "fault"), [("degraded", SLOW), ("degraded", {**KNOWN, "effect": "nic_down"}), ("partial", DEAD)]
)
def test_a_wrongly_blamed_host_looks_like_a_rightly_blamed_one(kind, fault):
    def first(host, wrong_host):
        return views(kind, (2, "f", host), faults={"f": {**fault, "wrong_host": wrong_host}})[0]

    assert first(host=0, wrong_host=1) == first(host=1, wrong_host=0)


def is_plain(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        only_fields = set(getattr(value, "__dict__", ())) <= set(names)
        return (
            value.__dataclass_params__.frozen
            and only_fields
            and all(is_plain(getattr(value, n)) for n in names)
        )
    return all(map(is_plain, value)) if type(value) is tuple else type(value) in (int, float, str)


@both_kinds
def test_views_hold_only_plain_frozen_data(kind):
    assert all(map(is_plain, views(kind, (2, kind, 0), (8, kind, 0, 1))))


def test_the_view_of_a_partial_host_counts_the_dead_as_they_become_known():
    seen = views("partial", (2, "partial", 3), (8, "partial", 3))
    assert [(v.time_h, v.host, v.accelerators, v.accelerators_dead, set(v.symptoms)) for v in seen] == [
        (3, 3, 8, 1, {"gpu"}),
        (9, 3, 8, 2, {"gpu"}),
    ]

"""The JSON Schema takes files as people write them, and the generated files are up to date."""

import json

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

import fleetsim
from docs.generate import generated
from fleetsim.cli.main import main
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.shipped import JSON_SCHEMA, shipped_files

SCHEMA = json.loads(JSON_SCHEMA.read_text("utf-8"))
read = YAML(typ="safe").load


def complaints(data):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(data)]


def test_the_generated_files_are_not_stale():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert stale == [], "run python -m docs.generate"


def test_the_command_prints_a_valid_schema(capsys):
    assert main(["scenarios", "--schema"]) == 0
    printed = json.loads(capsys.readouterr().out)
    Draft7Validator.check_schema(printed)
    assert printed == SCHEMA
    assert main(["scenarios", "tpu_pod", "--schema"]) == 2


@pytest.mark.parametrize("name", shipped_files())
def test_a_shipped_file_passes_as_written(name):
    assert complaints(read(shipped_files()[name])) == []


@pytest.mark.parametrize("name", ["repair_shop", "global_fleet"])
def test_a_saved_scenario_passes(name):
    assert complaints(to_data(fleetsim.load_scenario(name))) == []


@pytest.mark.parametrize(
    "text",
    [
        "{extends: tpu_pod, description: null, jobs: null, faults: {straggler: null}, power: }",
        "{extends: tpu_pod, policy: {degraded: evict, partial: {name: at_k_dead, k: 3}}}",
        "{extends: gpu_cluster, network: {topology: a100}, jobs: {pretrain: {restart_min: {mean: 3}}}}",
        "{extends: gpu_cluster, faults: {faulty_gpu: {fixed_by: {reboot: null}, symptom: 79}}}",
        "{extends: tpu_pod, run: {precision: {goodput: 0.01, jobs: {pretrain: {goodput: 0.01}}}}}",
        "{extends: global_fleet, pooling: {replicated: true}}",
        "{clusters: {a: tpu_pod, b: {extends: tpu_pod, speed: 2}}}",
    ],
)
def test_a_shorthand_that_loads_passes(text, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    fleetsim.load_scenario(tmp_path / "mine.yaml")
    assert complaints(read(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "{flet: {hosts: 4}}",
        "{extends: tpu_pod, fleet: {host: 4}}",
        "{extends: tpu_pod, faults: {straggler: {detect: 4}}}",
        "{extends: tpu_pod, faults: {straggler: {effect: slow}}}",
        "{extends: tpu_pod, faults: {straggler: {by_weekday: [1, 2]}}}",
        "{extends: tpu_pod, parts: {tray: {lead_time_h: {dist: exponential, mean: 1, sigma: 1}}}}",
        "{extends: tpu_pod, repair: {shifts: {day: {start: '25:00'}}}}",
        "{extends: tpu_pod, repair: {holidays: [365]}}",
        "{fleet: {hosts: 0}}",
        "{fleet: {hosts: null}}",
        "{fleet: {hosts: 4}, pooling: {replicated: true}}",
        "{clusters: {a: {extends: tpu_pod, fleet: {host: 4}}}}",
    ],
)
def test_a_mistake_that_is_refused_fails(text, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(fleetsim.InputError):
        fleetsim.load_scenario(tmp_path / "mine.yaml")
    assert complaints(read(text)) != []

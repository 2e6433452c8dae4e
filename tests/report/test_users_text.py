"""Whatever a scenario says stays text: in each page, in each CSV file, and on its way through Hydra."""

import csv
import json
import re

import pytest

import fleetsim
from fleetsim.cli.main import main
from tests.report.test_pages import Page
from tests.support import exponential, scenario, write_scenario

TEXT = "=1+1</script><img src=x>[/b]"
HOSTS = {
    "description": TEXT,
    "fleet": {"hosts": 6},
    "faults": {TEXT: {"rate_per_1000_host_days": 90, "fixed_by": {TEXT: 1}}},
    "repair": {"remedies": {TEXT: {"time_h": exponential(5)}}},
}
AT_WORK = {
    "run": {"days": 2, "replicates": 2, "max_replicates": 10},
    "repair": {"remedies": {TEXT: {"part": TEXT, "technician": True}}, "shifts": {TEXT: {}}},
    "parts": {TEXT: {"stock": 1, "lead_time_h": 9, "price_usd": 5}},
    "incidents": {TEXT: {"per_year": 90, "for_h": 5, "takes": "grid"}},
    "jobs": {TEXT: {"hosts": 3}},
    "services": {f"+{TEXT}": {"requests_per_s": 1}},
    "queue": {"classes": {f"@{TEXT}": {"jobs_per_day": 3, "max_accelerators": 4}}},
}
EVENTS = {"run": {"events": True}}
OWN = {key: value for key, value in scenario(HOSTS, AT_WORK).model_dump(mode="json").items() if key != "run"}
VALUES = {"description": [TEXT, f"-{TEXT}"]}
MAKERS = {
    "run": lambda out: fleetsim.simulate(scenario(HOSTS, AT_WORK, EVENTS)).save(out),
    "clusters": lambda out: fleetsim.simulate(scenario(EVENTS, clusters={"=1+1<img src=x>": OWN})).save(out),
    "sweep": lambda out: fleetsim.sweep(scenario(HOSTS, AT_WORK), VALUES | {"fleet.hosts": [6, 7]}, out=out),
    "compare": lambda out: fleetsim.compare(
        {TEXT: scenario(HOSTS, AT_WORK), f"-{TEXT}": scenario(HOSTS, AT_WORK, fleet={"hosts": 4})}
    ).save(out),
    "explain": lambda out: fleetsim.explain(scenario(HOSTS, AT_WORK)).save(out),
    "plan": lambda out: fleetsim.plan(scenario(HOSTS, AT_WORK), VALUES, "goodput>0.1").save(out),
    "exact": lambda out: fleetsim.exact(scenario(HOSTS)).save(out),
    "risk": lambda out: fleetsim.risk(scenario(HOSTS, incidents=AT_WORK["incidents"]), years=20).save(out),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", MAKERS)
def test_no_tag_and_no_formula_comes_of_a_name(kind, tmp_path):
    MAKERS[kind](tmp_path)
    page = Page(tmp_path)
    assert "<img src=x>" in page.text
    assert "img" not in dict(page.tags)
    assert "<img" not in json.dumps(page.charts)
    tables = [csv.reader(path.read_text("utf-8").splitlines()) for path in tmp_path.rglob("*.csv")]
    cells = {cell for table in tables for row in table for cell in row}
    assert cells
    assert [cell for cell in cells if re.match(r"\s*[=+@-]", cell) and "<" in cell] == []


def test_a_scenario_reads_no_environment_and_runs_no_code(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SECRET", "hunter2")
    monkeypatch.chdir(tmp_path)
    asks = "${oc.env:SECRET} $SECRET {{ 6 * 7 }}"
    write_scenario(tmp_path / "asks.yaml", description=asks, fleet={"hosts": 1}, run={"replicates": 1})
    assert main(["-m", "scenario=asks.yaml", "run.days=1,2", "out=swept"]) == 0
    assert main(["scenario=asks.yaml", "out=run"]) == 0
    assert asks in Page(tmp_path / "run").text
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for keys in (
        "replay: {file: $SECRET}",
        "policy: {degraded: 'os:getcwd'}",
        "policy: {degraded: {name: keep, _target_: os.mkdir, path: made}}",
        "description: !!python/object/apply:os.mkdir [made]",
    ):
        (tmp_path / "runs.yaml").write_text(f"extends: tpu_pod\n{keys}")
        assert main(["scenario=runs.yaml"]) == 2
    assert not (tmp_path / "made").exists()
    assert "hunter2" not in "".join(capsys.readouterr())

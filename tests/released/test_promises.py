"""What a release promised. Never change `format_1/`, and never take a line out of `interface.txt`."""

import json
import shutil

import pytest

import fleetsim
from fleetsim.cli.main import main
from fleetsim.results.folder import SUMMARIES
from tests.released.interface import FORMAT_1, WITH_A_FOLDER, interface, pinned


@pytest.mark.slow
def test_nothing_public_is_lost_and_nothing_becomes_public_by_chance():
    now = interface()
    assert sorted(pinned() - now) == []
    assert sorted(now - pinned()) == [], "to promise these, run python -m tests.released.interface"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "stored")


def summary_in(folder):
    return folder / SUMMARIES.get(folder.name, SUMMARIES["run"])


@pytest.mark.parametrize("kind", WITH_A_FOLDER)
def test_a_folder_of_format_1_opens_whole(stored, kind):
    result, written = fleetsim.load_result(stored / kind), json.loads(summary_in(stored / kind).read_bytes())
    if kind == "sweep":
        assert result.points == written["points"]
    else:
        assert result.summary == written
        copy = result.save(stored / "copy")
        held = [path.relative_to(stored / kind) for path in (stored / kind).rglob("*")]
        assert [path for path in held if not (copy / path).exists()] == []
    assert main(["report", str(stored / kind)]) == 0
    assert "<h1>" in (stored / kind / "report.html").read_text("utf-8")


def test_its_tables_hold_what_was_written(stored):
    result = fleetsim.load_result(stored / "run")
    assert result.replicates.goodput.mean() == pytest.approx(result.summary["metrics"]["goodput"]["mean"])
    assert result.daily.faults.sum() == pytest.approx(result.summary["metrics"]["faults"]["mean"])


@pytest.mark.parametrize(("file", "kind"), [("busy.yaml", "run"), ("sites.yaml", "clusters")])
def test_a_scenario_of_format_1_means_what_it_did(stored, file, kind):
    """The stored one spells out every default."""
    saved = fleetsim.load_result(stored / kind).scenario
    same = ["run.events=true", f"replay.file={saved.replay.file}"] if kind == "run" else []
    assert fleetsim.load_scenario(stored / file, same) == saved
    assert fleetsim.simulate(saved).summary["metrics"]["faults"]["mean"] > 0


def test_a_sweep_of_format_1_resumes(stored, monkeypatch):
    monkeypatch.setattr("fleetsim.studies.sweeps.run_into", None)
    again = fleetsim.sweep(
        fleetsim.load_scenario(stored / "mine.yaml"), {"fleet.hosts": [4, 6]}, out=stored / "sweep"
    )
    assert [point["status"] for point in again.points] == ["ok", "ok"]


@pytest.mark.parametrize("kind", WITH_A_FOLDER)
def test_a_newer_folder_says_to_upgrade(stored, kind):
    summary_in(stored / kind).write_text('{"format": 2, "fleetsim_version": "9.0.0", "new": true}')
    with pytest.raises(fleetsim.InputError, match=r"format.* 2.*Upgrade fleetsim"):
        fleetsim.load_result(stored / kind)


def test_a_newer_scenario_says_to_upgrade(tmp_path):
    (tmp_path / "new.yaml").write_text("format: 2\nnew: true")
    with pytest.raises(fleetsim.InputError, match=r"format.* 2.*Upgrade fleetsim"):
        fleetsim.load_scenario(tmp_path / "new.yaml")

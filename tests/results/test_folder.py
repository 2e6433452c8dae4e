"""Saving and opening results."""

import shutil

import pytest

import fleetsim
from tests.support import at, run

BASE = {
    "run": {"days": 2.5, "replicates": 2, "events": True},
    "fleet": {"hosts": 8},
    "faults": {"=1+1": {"rate_per_1000_host_days": 100, "clears_h": 1}},
    "incidents": at((1, "=1+1", 0)),
    "jobs": {"z é": {"hosts": 4, "restart_min": 5}, "A": {"hosts": 2}},
}


def test_a_folder_opens_whole_and_repeats_its_result(tmp_path):
    (tmp_path / "log.csv").write_text("host,start,end\na,1,20\n")
    result = run(BASE, replay={"file": str(tmp_path / "log.csv")})
    result.save(tmp_path / "first")
    (tmp_path / "log.csv").unlink()
    moved = shutil.move(tmp_path / "first", tmp_path / "moved")
    loaded = fleetsim.load_result(moved)
    assert loaded.summary == result.summary
    for table in ("daily", "replicates"):
        assert getattr(loaded, table).astype(float).equals(getattr(result, table).astype(float))
    assert fleetsim.simulate(fleetsim.load_scenario(moved / "scenario.yaml")).summary == result.summary
    copy = loaded.save(tmp_path / "copy")
    for name in ("events.csv", "job_events.csv", "inputs/log.csv", "scenario.yaml", "summary.json"):
        assert (copy / name).read_bytes() == (moved / name).read_bytes()


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    lines = (run(BASE).save(tmp_path) / "events.csv").read_text().splitlines()
    assert lines[0] == "time_h,cluster,host,from_state,to_state,cause"
    assert "1.0,main,0,serving.healthy,down.undetected,'=1+1" in lines


def test_nothing_is_overwritten(tmp_path):
    first = run(BASE).save(tmp_path / "out")
    before = {path: path.stat().st_mtime_ns for path in first.iterdir()}
    run(BASE, run={"workers": "auto"}).save(first)
    with pytest.raises(fleetsim.InputError, match="another scenario"):
        run(BASE, run={"seed": 1}).save(first)
    with pytest.raises(fleetsim.InputError, match="other files"):
        run(BASE).save(tmp_path)
    with pytest.raises(fleetsim.InputError, match="is a file"):
        run(BASE).save(first / "daily.csv" / "deeper")
    (tmp_path / "link").symlink_to(tmp_path / "gone")
    with pytest.raises(fleetsim.InputError, match="is a broken link"):
        run(BASE).save(tmp_path / "link")
    assert {path: path.stat().st_mtime_ns for path in first.iterdir()} == before


def test_what_is_no_result_is_refused(tmp_path):
    with pytest.raises(fleetsim.InputError, match=r"none of summary\.json"):
        fleetsim.load_result(tmp_path)
    (tmp_path / "summary.json").write_text('{"format": 2}')
    with pytest.raises(fleetsim.InputError, match="Upgrade"):
        fleetsim.load_result(tmp_path)

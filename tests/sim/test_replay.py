"""Replaying a fault log."""

import pytest

import fleetsim
from tests.support import job_hours, mean, public_data, run, timeline


def replay(tmp_path, rows, **keys):
    (tmp_path / "log.csv").write_text(f"host,start,end\n{rows}")
    return {"run": {"days": 1}, "replay": {"file": str(tmp_path / "log.csv"), "time_unit": "hours", **keys}}


def test_the_real_trace():
    result = fleetsim.simulate(fleetsim.load_scenario(public_data("scenarios", "real_trace.yaml")))
    assert round(mean(result, "availability"), 4) == 0.9769
    assert (mean(result, "hosts_down_p99"), mean(result, "faults")) == (31, 582)
    assert mean(result, "repair_p50_h") == pytest.approx(20.4, rel=0.02)
    (warning,) = result.summary["warnings"]
    assert warning.startswith("replay.file has 2 outages overlapping an earlier one")


def test_overlaps_are_one_fault_and_an_instant_outage_still_stops_the_job(tmp_path):
    log = replay(tmp_path, "a,1,3\na,2,4\nb,10,10\nb,22,\n")
    result = run(log, fleet={"hosts": 2}, jobs={"j": {"hosts": 2, "restart_min": 30}})
    assert (mean(result, "faults"), mean(result, "interruptions")) == (3, 3)
    assert mean(result, "host_states.down.logged") == pytest.approx(5 / 48)
    assert (job_hours(result, "waiting"), job_hours(result, "restart")) == pytest.approx((5, 1))


def test_a_replay_reads_the_columns_that_it_is_told_to(tmp_path):
    log = replay(tmp_path, "a,7,1\n", columns={"start": "end", "end": "start"})
    assert mean(run(log, fleet={"hosts": 1}), "availability") == pytest.approx(18 / 24)


def test_the_seed_picks_the_hosts(tmp_path):
    log = replay(tmp_path, "a,1,3\n")
    assert len({timeline(log, fleet={"hosts": 1000}, run={"seed": seed})[0][1] for seed in range(3)}) == 3


@pytest.mark.parametrize(
    ("rows", "keys", "warning"),
    [
        ("a,1,23\nb,30,31\n", {}, "1 of the 2 outages"),
        ("a,1,23\n", {"time_unit": None}, "read as hours"),
        ("a,1,\n", {}, "have no end"),
        ("", {}, "no outages"),
        ("a,1,23\na,1,23\n", {}, "counted once"),
    ],
)
def test_what_may_surprise_is_a_warning(tmp_path, rows, keys, warning):
    assert warning in run(replay(tmp_path, rows, **keys), fleet={"hosts": 2}).summary["warnings"][-1]


def test_a_log_must_fit_the_fleet_and_the_run(tmp_path):
    with pytest.raises(fleetsim.InputError, match=r"fleet\.hosts"):
        run(replay(tmp_path, "a,1,2\nb,1,2\n"), fleet={"hosts": 1})
    with pytest.raises(fleetsim.InputError, match=r"replay\.time_unit"):
        run(replay(tmp_path, "a,600,660\n", time_unit=None), fleet={"hosts": 1})


def test_auto_counts_hosts_that_fail_together_as_one_crash(tmp_path):
    log = replay(tmp_path, "".join(f"h{host},12,12\n" for host in range(50)))
    job = {"hosts": 50, "checkpoint_min": "auto", "checkpoint_write_s": 60}
    writes = job_hours(run(log, fleet={"hosts": 50}, jobs={"j": job}), "checkpointing") * 60
    assert writes == pytest.approx(24 * 60 / (2 * 24 * 60) ** 0.5, abs=2)  # Young's interval, a crash a day

import json
import re
from datetime import date

import numpy as np
import pytest

import fleetsim
from benchmarks.fault_fit_recovery import FLEETS, fits, kept, recovered
from benchmarks.simulated_logs import as_table, simulated_logs
from fleetsim import InputError, calibrate_faults
from fleetsim.cli.main import main
from fleetsim.models.outage_sampler import draw_outages
from fleetsim.results.fault_check import Comparison
from fleetsim.scenario.shipped import log_path
from fleetsim.studies.calibrate.faults.sample import read_sample
from fleetsim.studies.calibrate.faults.study import fit_sample
from tests.support import public_data, scenario

EXAMPLE = log_path("synthetic_outages")


@pytest.fixture(autouse=True)
def few_drawn_logs(monkeypatch):
    monkeypatch.setattr("fleetsim.studies.calibrate.faults.check._REPLICATES", (39, 39))


@pytest.fixture
def log(tmp_path):
    def write(*rows, header="host,start,end"):
        path = tmp_path / "log.csv"
        path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
        return path

    return write


def steady(count, lasts_h=3):
    """An outage every 10 hours, each on a host of its own."""
    return [(f"n{n}", 10 * n + 0.37 * (n % 7), 10 * n + 0.37 * (n % 7) + lasts_h) for n in range(count)]


@pytest.mark.slow
def test_plain_logs_get_the_plain_model():
    found = list(
        fits(scenario(FLEETS["plain"], fleet={"hosts": 200}, run={"days": 182, "warmup_days": 10}), 20)
    )
    assert sum(not kept(fit) for fit in found) >= 18
    held = [held for fit in found for _, held in recovered(fit, FLEETS["plain"]).values()]
    assert len(held) >= 38
    assert np.mean(held) >= 0.85


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fleet", "ingredients", "keys"),
    [
        ("causes", {"repair_by_cause", "repair_shape"}, 5),
        ("lemons", {"lemons"}, 4),
        ("bursty", {"repair_shape", "relapse", "batches", "regimes"}, 13),
    ],
)
def test_known_parameters_are_recovered(fleet, ingredients, keys):
    (fit,) = fits(scenario(FLEETS[fleet]), 1)
    ratios, held = zip(*recovered(fit, FLEETS[fleet]).values(), strict=True)
    assert (kept(fit), len(held)) == (ingredients, keys)
    assert sum(held) >= 0.75 * keys
    assert np.median(np.abs(np.log(ratios))) < 0.15


@pytest.mark.slow
def test_the_simulator_matches_the_real_trace():
    """The validation page has 200 replicates."""
    sample = read_sample(public_data("data", "infinitehbd-faults", "fault_trace.json"), 400)
    logs = simulated_logs(fit_sample(sample, sample.outages).scenario, 30)
    rows = {row["name"]: row for row in Comparison.of(sample.outages, logs).rows()}
    logged = [582, 2.31, 31, 20.4, 1968, 3.40, 2.56, 22.3]
    assert [row["log"] for row in rows.values()] == pytest.approx(logged, rel=0.005)
    for name, share in {"outages": 0.1, "down_pct": 0.15, "repair_p50_h": 0.25, "repair_p99_h": 0.35}.items():
        assert rows[name]["median"] == pytest.approx(rows[name]["log"], rel=share), name
    assert 17 <= rows["again_within_day_pct"]["median"] <= 27
    assert min(rows["daily_dispersion"]["median"], rows["host_dispersion"]["median"]) >= 1.8
    assert rows["hosts_down_p99"]["high"] >= 25


def test_the_plain_fit_has_its_closed_form_with_open_outages(log):
    """The rate is over the time in service. An open outage adds time to the repairs, and no repair."""
    lasts_h = (-20 * np.log((np.arange(40) * 17 % 40 + 0.5) / 40)).round(3)
    rows = [(host, start_h, start_h + h) for (host, start_h, _), h in zip(steady(40), lasts_h, strict=True)]
    result = calibrate_faults(log(*rows), hosts=500, time_unit="hours", end=16.5)
    down_h = sum(min(end_h, 396) - start_h for _, start_h, end_h in rows)
    ended = sum(end_h <= 396 for *_, end_h in rows)
    (cause,) = result["causes"]
    assert (cause["outages"], cause["open"]) == (40, 40 - ended) != (40, 0)
    assert cause["repair_mean_h"]["value"] == pytest.approx(down_h / ended, rel=0.01)
    rate = cause["rate_per_1000_host_days"]
    assert rate["value"] == pytest.approx(24_000 * 40 / (500 * 396 - down_h), rel=1e-4)
    assert rate["high"] / rate["value"] == pytest.approx(np.exp(1.96 / 40**0.5), rel=0.01)


def test_dates_by_the_day_make_no_batches_and_keep_the_mean_repair(tmp_path):
    truth = scenario(FLEETS["plain"], run={"days": 182})
    table = as_table(draw_outages(truth, np.random.default_rng(1)), ["gpu"])
    (tmp_path / "log.csv").write_text(re.sub(r" \d\d:\d\d:\d\d", "", table))
    result = calibrate_faults(tmp_path / "log.csv", hosts=400)
    assert [row["name"] for row in result["ingredients"] if row["kept"]] == []
    assert result["causes"][0]["repair_mean_h"]["value"] == pytest.approx(48, rel=0.15)
    assert any("too coarse" in warning for warning in result["warnings"])


def test_a_fleet_that_changed_fails_the_back_test(log):
    late = [(f"m{n}", 400 + 2.5 * n + 0.3 * (n % 5), 403 + 2.5 * n) for n in range(160)]
    check = calibrate_faults(log(*steady(40), *late), hosts=900, time_unit="hours")["check"]
    assert not check["back_test"][0]["inside"]
    assert "misses the second on Outages" in check["misses"][-1]


def test_outages_that_lasted_into_the_log_do_not_lengthen_its_period():
    judged = read_sample(EXAMPLE, 256)
    assert judged.period.covers == "from 2025-01-06 to 2025-04-07"
    assert (~judged.outages.begun).sum() == 3
    given = read_sample(EXAMPLE, 256, start=date(2025, 1, 6), end="2025-04-07")
    assert given.outages.start_h.tolist() == judged.outages.start_h.tolist()


def test_ends_long_after_the_last_start_count_as_open(log):
    sample = read_sample(log(*steady(40), ("slow", 100, 5000)), 50, time_unit="hours")
    assert (sample.outages.span_h, (~sample.outages.ended).sum()) == (408, 1)


@pytest.mark.parametrize(
    ("rows", "keywords", "message"),
    [
        (steady(4), {}, "needs 5 outages or more, and it has 4"),
        (steady(9), {"hosts": 8}, "--hosts: is 8, but .* names 9 hosts"),
        (steady(9), {"hosts": 0}, "--hosts: should be a whole number"),
        (steady(9), {"hosts": 10**12}, "--hosts: "),
        ([(host, start_h, "") for host, start_h, _ in steady(9)], {}, "no outage that ended"),
        (steady(9), {"start": 3, "end": 1}, "Check --start, --end"),
        (steady(9), {"start": 3}, "and it has 1 from day 3"),
        (steady(9), {"start": "2025-01-01"}, "--start: is a date, but the log has none"),
        (steady(9), {"end": "soon"}, "--end: should be a date"),
        (steady(9), {"time_unit": "hour"}, "--time-unit: .* Did you mean 'hours'"),
        (steady(9), {"out": "plots.html"}, "--out: should name a scenario file"),
        ([("a", f"03/0{n}/2024", f"03/0{n + 1}/2024") for n in range(1, 8)], {}, "--date-order"),
    ],
)
def test_bad_input_is_named(log, rows, keywords, message):
    with pytest.raises(InputError, match=message):
        calibrate_faults(log(*rows), **{"hosts": 20} | keywords)


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        (steady(9), "With 9 outages, the fit is rough"),
        ([*steady(30), ("gone", 1, "")], "still open hold 7"),
        (
            [*steady(30), *((f"r{n}", 155, 160) for n in range(12))],
            "One event, at day 6.45833, took 12 hosts",
        ),
    ],
)
def test_doubtful_logs_get_a_warning(log, rows, warning):
    assert warning in " ".join(calibrate_faults(log(*rows), hosts=99, time_unit="hours")["warnings"])


def test_the_command_writes_a_scenario_that_runs_and_extends(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (
        main(["calibrate", "faults", "synthetic_outages", "--hosts", "256", "--out", "q.yaml", "--json"]) == 0
    )
    result = json.loads(capsys.readouterr().out)
    found = {row["name"] for row in result["ingredients"] if row["kept"]}
    assert found == {"repair_shape", "repair_by_cause", "relapse", "batches"}
    inside = [sum(row["inside"] for row in result["check"][name]) for name in ("statistics", "exponential")]
    assert inside[0] >= 7 > 4 >= inside[1]
    assert fleetsim.load_scenario("q.yaml") == fleetsim.Scenario.model_validate(result["scenario"])
    assert (tmp_path / "q.html").read_text("utf-8").count('<div id="chart-') == 7
    (tmp_path / "plan.yaml").write_text("extends: q.yaml\njobs: {train: {hosts: 240, restart_min: 30}}")
    summary = fleetsim.simulate(
        fleetsim.load_scenario("plan.yaml", ["run.replicates=1", "uncertainty=null"])
    ).summary
    assert summary["warnings"] == []
    assert 0.5 < summary["metrics"]["goodput"]["mean"] < 0.98


def test_causes_stay_text_and_no_file_is_overwritten(log, tmp_path, capsys):
    rows = [(*row, "<b>No</b> [red]: #1") for row in steady(12)]
    path = log(*rows, header='"a,b",start,end,why')
    words = ["calibrate", "faults", str(path), "--hosts", "40", "--columns", "host=a,b,cause=why", "--out"]
    (tmp_path / "taken.html").write_text("mine")
    assert main([*words, str(tmp_path / "taken.yaml")]) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.csv", "taken.html"]
    assert main([*words, str(tmp_path / "free.yaml")]) == 0
    assert re.search(r"Outages +12 .*Back-test.*Plots:", capsys.readouterr().out, flags=re.S)
    assert list(fleetsim.load_scenario(tmp_path / "free.yaml").faults) == ["b_no_b_red_1"]
    assert "<b>No" not in (tmp_path / "free.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [([], "--hosts: is required"), (["--hosts", "9", "--columns", "a,b"], "--columns: ")],
)
def test_bad_flags_exit_with_2(flags, message, capsys):
    assert main(["calibrate", "faults", "synthetic_outages", *flags]) == 2
    assert message in capsys.readouterr().err

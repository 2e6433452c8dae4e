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
from fleetsim.studies.calibrate.faults.misses import misses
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
    """The validation page has 200 replicates. With 60, the median of outages has an error of 2.5%."""
    sample = read_sample(public_data("data", "infinitehbd-faults", "fault_trace.json"), 400)
    logs = simulated_logs(fit_sample(sample, sample.outages).scenario, 60)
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


@pytest.fixture
def fit_drawn(tmp_path):
    """The fit of half a year of a known fleet, whose table `edit` may spoil first."""

    def fit(fleet, edit=str, **sections):
        truth = scenario(FLEETS[fleet], sections, run={"days": 182})
        table = as_table(draw_outages(truth, np.random.default_rng(1)), list(truth.faults))
        (tmp_path / "drawn.csv").write_text(edit(table))
        sample = read_sample(tmp_path / "drawn.csv", 400)
        return fit_sample(sample, sample.outages)

    return fit


@pytest.mark.parametrize(("mean_h", "share"), [(48, 0.15), (2, 0.4)])
def test_dates_by_the_day_make_no_batches_and_keep_the_mean_repair(fit_drawn, mean_h, share):
    repair = {"remedies": {"fix_gpu": {"time_h": {"dist": "exponential", "mean": mean_h}}}}
    fit = fit_drawn("plain", lambda table: re.sub(r" \d\d:\d\d:\d\d", "", table), repair=repair)
    assert not kept(fit)
    assert fit.scenario.repair.remedies["fix_gpu"].time_h.mean == pytest.approx(mean_h, rel=share)


def test_starts_that_a_monitor_saw_once_an_hour_make_no_batches(fit_drawn):
    faults = {"gpu": {"rate_per_1000_host_days": 20}}
    fit = fit_drawn(
        "plain", lambda table: re.sub(r"(node-\d+,\S+ \d\d):\d\d:\d", r"\1:00:0", table), faults=faults
    )
    assert "batches" not in kept(fit)


def test_a_mistyped_year_leaves_the_rate_alone(fit_drawn):
    fits = [
        fit_drawn("plain", lambda table, row=row: table + row)
        for row in ("", "node-001,2027-03-01 10:00:00,2027-03-01 12:00:00,gpu\n")
    ]
    assert fits[0].scenario == fits[1].scenario


def test_each_cause_keeps_its_own_relapses(fit_drawn):
    flapping = {"relapses": {"fix_nic": 0.7}, "relapse_h": {"dist": "exponential", "mean": 2}}
    faults = fit_drawn("causes", faults={"nic": flapping}).scenario.faults
    assert faults["nic"].relapses["fix_nic"] == pytest.approx(0.7, abs=0.06)
    assert sum(faults["gpu"].relapses.values()) < 0.02
    assert [faults[name].rate_per_1000_host_days for name in ("gpu", "nic")] == pytest.approx([5, 2], rel=0.2)


def test_each_cause_keeps_its_own_batches(fit_drawn):
    faults = fit_drawn("causes", faults={"nic": {"batch_chance": 0.5, "batch_hosts": 3}}).scenario.faults
    assert (faults["gpu"].batch_chance, faults["nic"].batch_chance) == (0, pytest.approx(0.5, abs=0.15))


def test_two_fits_share_no_source_of_error(fit_drawn):
    """Clusters move together on sources of one name."""
    first, second = (set(fit_drawn(fleet).scenario.uncertainty) for fleet in ("plain", "causes"))
    assert first
    assert not first & second


def test_a_cause_that_never_ended_does_not_lengthen_the_others(log):
    rows = [
        *((*row, "gpu") for row in steady(40)),
        *((f"r{n}", 30 * n + 4.1, "", "retired") for n in range(12)),
    ]
    result = calibrate_faults(log(*rows, header="host,start,end,cause"), hosts=99, time_unit="hours")
    assert result["causes"][0]["repair_mean_h"]["value"] == pytest.approx(3, rel=0.05)
    assert "No outage of retired has ended" in " ".join(result["warnings"])


def test_a_fleet_that_changed_fails_the_back_test(log):
    late = [(f"m{n}", 400 + 2.5 * n + 0.3 * (n % 5), 403 + 2.5 * n) for n in range(160)]
    check = calibrate_faults(log(*steady(40), *late), hosts=900, time_unit="hours")["check"]
    assert not check["back_test"][0]["inside"]
    assert "misses the second on Outages" in check["misses"][-1]


@pytest.mark.parametrize(
    ("name", "logged", "percentile", "is_named"),
    [
        ("outages", 13, 95, True),
        ("outages", 12, 95, False),
        ("outages", 16, 80, False),
        ("hosts_down_p99", 16, 80, True),
        ("hosts_down_p99", 14, 80, False),
    ],
)
def test_a_figure_in_range_is_named_if_far_from_the_median(name, logged, percentile, is_named):
    row = {"name": name, "label": name, "log": logged, "median": 10, "percentile": percentile, "inside": True}
    assert ("far from the median" in " ".join(misses([row], []))) == is_named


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
        (steady(9), {"hosts": 8}, "hosts: is 8, but .* names 9 hosts"),
        (steady(9), {"hosts": 0}, "hosts: should be a whole number"),
        (steady(9), {"hosts": 10**12}, "hosts: "),
        ([(host, start_h, "") for host, start_h, _ in steady(9)], {}, "no outage that ended"),
        (steady(9), {"start": 3, "end": 1}, "which is no period. Check start"),
        (steady(9), {"start": 3}, "and it has 1 from day 3"),
        (steady(9), {"start": "2025-01-01"}, "start: is a date, but the log has none"),
        (steady(9), {"end": "soon"}, "end: should be a date"),
        (steady(9), {"time_unit": "hour"}, "time_unit: .* Did you mean 'hours'"),
        (steady(9), {"out": "plots.html"}, "out: should name a scenario file"),
        ([("a", f"03/0{n}/2024", f"03/0{n + 1}/2024") for n in range(1, 8)], {}, "date_order"),
    ],
)
def test_bad_input_is_named(log, rows, keywords, message):
    with pytest.raises(InputError, match=message):
        calibrate_faults(log(*rows), **{"hosts": 20} | keywords)


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        (steady(9), "With 9 outages, the fit is rough"),
        ([*steady(30), ("gone", 1, "")], "open at the log's end .* hold 7.% of the time down"),
        ([*steady(30), *((f"r{n}", 155, 160) for n in range(12))], "One event, near day 6.45833, has 12 "),
        ([(f"n{n}", 24 * (n // 3), 24 * (n // 3 + n % 4)) for n in range(60)], "too coarse"),
        (steady(30, lasts_h=0), "says nothing of repair times"),
        (
            [row for n, row in enumerate(steady(90)) if not 30 <= n < 60],
            "No outage starts from day 12.* to day 25",
        ),
    ],
)
def test_doubtful_logs_get_a_warning(log, rows, warning):
    assert re.search(warning, " ".join(calibrate_faults(log(*rows), hosts=99, time_unit="hours")["warnings"]))


def test_the_command_writes_a_scenario_that_runs_and_extends(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (
        main(["calibrate", "faults", "synthetic_outages", "--hosts", "256", "--out", "q.yaml", "--json"]) == 0
    )
    result = json.loads(capsys.readouterr().out)
    gains = {row["name"]: row["bic_gain"] for row in result["ingredients"] if row["kept"]}
    assert gains.pop("batches_by_cause") < 10  # By luck: the example's causes share their batches.
    assert set(gains) == {"repair_shape", "repair_by_cause", "relapse", "batches"}
    assert min(gains.values()) > 10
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

import numpy as np
import pytest

from fleetsim import InputError, load_scenario, simulate
from fleetsim.studies.calibrate.jobs import calibrate_jobs
from tests.support import mean, public_data, write_scenario
from tests.synthetic_jobs import BY_HOUR, BY_WEEKDAY, SIZES, sacct_log

ONE_SIZE = {8: (1, 4, 0)}


@pytest.fixture
def fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fleetsim.studies.calibrate.jobs.check._REPLICATES", (40, 40))

    def call(text, **options):
        (tmp_path / "jobs.txt").write_text(text)
        return calibrate_jobs("jobs.txt", **options)

    return call


def table(submit_h, run_h, gpus=8):
    rows = zip(*np.broadcast_arrays(submit_h, run_h, gpus), strict=True)
    return "submit_h,run_h,gpus\n" + "".join(f"{at:.4f},{run:.4f},{size}\n" for at, run, size in rows)


def classes(result):
    return result["scenario"]["queue"]["classes"]


def checked(result, name):
    return next(row for row in result["check"]["statistics"] if row["name"] == name)


def warns(result, words):
    return any(words in warning for warning in result["warnings"])


def covers(interval, value):
    return interval["low"] < value < interval["high"]


def test_known_parameters_are_recovered(fit):
    result = fit(sacct_log(1, 200, 28, failure_rate=50))
    assert result["arrivals"]["jobs_per_day"] == pytest.approx(200, rel=0.04)
    assert result["arrivals"]["by_hour"] == pytest.approx(BY_HOUR, abs=0.08)
    assert result["arrivals"]["by_weekday"] == pytest.approx(
        BY_WEEKDAY, abs=0.06
    )  # It starts on a Wednesday.
    assert list(classes(result)) == [f"size_{size}" for size in SIZES]
    for (share, mean_h, sigma), found in zip(SIZES.values(), classes(result).values(), strict=True):
        error = 1 / np.sqrt(200 * 28 * share)
        assert found["jobs_per_day"] == pytest.approx(200 * share, rel=3 * error)
        assert found["run_h"]["dist"] == ("lognormal" if sigma else "exponential")
        assert found["run_h"]["mean"] == pytest.approx(mean_h, rel=4 * error)
        assert found["run_h"].get("sigma", 0) == pytest.approx(sigma, rel=3 * error)
        assert "stress" not in found
    rate = result["failures"]["rate_per_1000_host_days"]
    assert covers(rate, 50)
    assert rate["high"] < 1.4 * rate["low"]
    assert covers(result["failures"]["exponent"], 1)
    assert result["scenario"]["fleet"]["accelerators_per_host"] == 8


def test_a_run_has_the_logs_load_and_its_failures_by_size(fit):
    """Failures go as the root of the hosts, so a rate for every host alike would be wrong for both sizes."""
    sizes = {8: (0.7, 3, 0), 64: (0.3, 3, 0)}
    result = fit(sacct_log(2, 25, 40, sizes=sizes, failure_rate=3000, exponent=0.5), hosts=24, out="fit.yaml")
    assert covers(result["failures"]["exponent"], 0.5)
    assert result["failures"]["proportional"] is False
    words = ["run.days=28", "run.replicates=1", "+faults.logged_node_fail.idle_factor=0"]
    for row, other in zip(result["failures"]["by_size"], ("size_64", "size_8"), strict=True):
        run = simulate(load_scenario("fit.yaml", [*words, f"queue.classes.{other}=null"]))
        hosts = 24 * mean(run, "utilization")
        assert hosts == pytest.approx(row["host_days"] / 40, rel=0.25)
        assert mean(run, "interruptions") / 28 / hosts == pytest.approx(3 / row["hosts"] ** 0.5, rel=0.25)


def test_a_steady_stream_gets_the_plain_model(fit):
    result = fit(sacct_log(3, 50, 21, sizes=ONE_SIZE, cycles=False))
    assert classes(result)["size_8"].keys() == {
        "jobs_per_day",
        "min_accelerators",
        "max_accelerators",
        "run_h",
    }
    assert result["classes"][0]["family"] == "exponential"
    assert result["failures"] is None
    assert "faults" not in result["scenario"]
    assert result["check"]["misses"] == []


def test_bursts_are_no_cycle_and_are_owned_up_to(fit):
    generator = np.random.default_rng(4)
    submit_h = np.repeat(np.sort(generator.uniform(0, 24 * 28, 100)), 10)
    result = fit(table(submit_h, generator.exponential(3, 1000)), out="fit.yaml")
    assert result["arrivals"]["by_hour"] is result["arrivals"]["by_weekday"] is None
    assert checked(result, "hourly_dispersion")["log"] == pytest.approx(10, rel=0.2)
    assert "burstier than the model" in result["check"]["misses"][0]
    assert not checked(result, "demand_p99")["inside"]


def test_the_edges_of_a_short_period_bias_neither_rate_nor_run_time(fit):
    """The log also lists long jobs from before its period, and a quarter of its own are still running."""
    result = fit(sacct_log(5, 200, 8, sizes={8: (1, 48, 0)}, cycles=False, lead_days=20))
    assert classes(result)["size_8"]["jobs_per_day"] == pytest.approx(200, rel=0.07)
    assert classes(result)["size_8"]["run_h"]["mean"] == pytest.approx(48, rel=0.08)
    assert warns(result, "are left out")
    assert not warns(result, "The longest jobs had not finished")


def test_jobs_that_outlast_the_log_get_a_warning(fit):
    result = fit(sacct_log(5, 100, 4, sizes={8: (1, 100, 0)}, cycles=False))
    assert warns(result, "The longest jobs had not finished")


def test_a_stray_date_gets_a_warning(fit):
    assert warns(fit(table([*range(100), 99 + 24 * 30], 1)), "for 30.0 days on end")


def test_a_job_that_failed_for_good_adds_no_load(fit):
    """Its user submits the rest as a new job, which the log holds too."""
    rows = (f"{n},{1 + n % 7},8,{'NODE_FAIL' if n % 2 else 'COMPLETED'}\n" for n in range(210))
    result = fit("submit_h,run_h,gpus,state\n" + "".join(rows))
    assert checked(result, "demand_mean")["median"] == pytest.approx(8 * 4, rel=0.05)
    assert result["failures"]["rate_per_1000_host_days"]["value"] == pytest.approx(24_000 * 105 / 840)
    assert warns(result, "takes them as independent")


def test_a_retyped_node_fail_counts(fit):
    states = ["Node fail", "node-failure", "NodeFail", "NF", "**NODE_FAIL**", "FAILED", "CONFIGURING"] * 2
    rows = (f"{n},1,8,{state}\n" for n, state in enumerate(states))
    assert fit("submit_h,run_h,gpus,status\n" + "".join(rows))["failures"]["failures"] == 10


def test_a_time_limit_becomes_a_cap(fit):
    run_h = np.minimum(np.random.default_rng(6).exponential(20, 1000), 24)
    found = classes(fit(table(np.arange(1000), run_h)))["size_8"]
    assert found["max_run_h"] == 24
    assert found["run_h"] == {"dist": "exponential", "mean": pytest.approx(20, rel=0.12)}


def test_rare_sizes_pool_and_keep_the_load(fit):
    sizes = np.random.default_rng(7).integers(1, 200, 600)
    result = fit(table(np.arange(600), 2, sizes))
    assert len(classes(result)) <= 20
    load = sum(each["jobs_per_day"] * each["min_accelerators"] for each in classes(result).values())
    assert load == pytest.approx(24 * sizes.mean(), rel=0.01)
    assert warns(result, "pooled")


def test_failures_count_once_beside_a_fault_scenario(fit, tmp_path):
    faults = {"gpu": {"rate_per_1000_host_days": 5, "fixed_by": {"swap": 1}}}
    repair, run = {"remedies": {"swap": {"time_h": 9}}}, {"days": 1, "replicates": 1, "workers": 1}
    write_scenario(tmp_path / "faults.yaml", fleet={"hosts": 40}, faults=faults, repair=repair, run=run)
    (tmp_path / "elsewhere").mkdir()
    log = sacct_log(8, 20, 10, sizes=ONE_SIZE, failure_rate=500)
    assert fit(log, extends="faults.yaml", out="elsewhere/both.yaml")["failures"]["failures"] > 0
    both = load_scenario("elsewhere/both.yaml")
    assert (list(both.faults), both.fleet.hosts, list(both.queue.classes)) == (["gpu"], 40, ["size_8"])
    assert not warns(simulate(both).summary, "count twice")

    fit(log, out="alone.yaml")
    (tmp_path / "twice.yaml").write_text("extends: faults.yaml\n" + (tmp_path / "alone.yaml").read_text())
    assert warns(simulate(load_scenario("twice.yaml", ["run.days=1"])).summary, "count twice")


DAYS = "submit_time,run_h,gpus\n" + "".join(f"{day:02}/03/2025 09:00,{day},16\n" for day in range(1, 13))


def test_the_date_order_sets_the_period(fit):
    assert fit(DAYS, date_order="day_first")["log"]["days"] == 12
    assert fit(DAYS, date_order="month_first")["log"]["days"] > 330


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (DAYS, {}, "--date-order"),
        (DAYS, {"date_order": "dayfirst"}, "--date-order: cannot be 'dayfirst'"),
        (table(range(5), 1), {}, "needs 10 jobs or more, and this log has 5"),
        (table([0] * 20, 1), {}, "within an hour"),
        (table(range(20), 0), {}, "run times are 0"),
        (table(range(20), 1, 64), {"hosts": 4}, "line 2: a job of 64 accelerators could never run"),
        (table(range(20), 1), {"hosts": 0}, "--hosts"),
        (table(range(20), 1), {"extends": "missing.yaml"}, "--extends: 'missing.yaml' is no"),
        (table(range(20), 1), {"extends": "global_fleet"}, "--extends: has several clusters"),
        (table(range(20), 1), {"out": "jobs.txt"}, "--out: jobs.txt already exists"),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_bad_input_is_named(fit, text, options, words):
    with pytest.raises(InputError, match=words):
        fit(text, **options)


def test_a_real_log_keeps_its_published_load(fit):
    result = fit(public_data("data", "itp-gpu-jobs", "cluster10.csv").read_text())
    assert result["log"]["jobs"] == 260
    assert checked(result, "demand_mean")["median"] * 24 * result["log"]["days"] == pytest.approx(
        4023, rel=0.1
    )
    assert not checked(result, "hourly_dispersion")["inside"]

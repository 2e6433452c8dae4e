"""The meter, caps and throttles, against sums by hand."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from fleetsim import SimulationError
from fleetsim.sim.site.throttling import Throttler
from fleetsim.sim.workload.lifecycle import Lifecycle
from tests.support import assert_agrees, at, mean, run, timeline

# A host draws 100 W with no job and 200 W with one that waits. Computing adds 800 W.
HALL = {
    "run": {"days": 1},
    "fleet": {"hosts": 4, "accelerators_per_host": 1},
    "power": {"busy_w": 900, "waiting_w": 100, "host_w": 100},
    "jobs": {"j": {"hosts": 4}},
}
CRASH = {"faults": {"dead": {"fixed_by": {"fix": 1}}}, "repair": {"remedies": {"fix": {"time_h": 100}}}}


def wh(result, phase):
    return mean(result, f"energy_mwh.{phase}") * 1e6


def test_phases_peak_and_swings_match_a_sum_by_hand():
    result = run(
        HALL,
        CRASH,
        faults={"dead": {"detect_h": 1}},
        incidents=at((10, "dead", 0)),
        power={"idle_w": 20, "network_w": 50, "pue": 1.5},
        # Each step computes for 3 s and waits for 1 s.
        jobs={"j": {"hosts": 2, "compute_s": 3, "gradient_gbyte": 400, "restart_min": 120}},
    )
    phases = {
        "computing": 2 * 21 * 0.75 * 900,
        "waiting": (2 * 21 * 0.25 + 1) * 100,
        "restarting": 2 * 2 * 100,
        "idle": (2 * 24 + 1) * 20,
        "hosts": 4 * 24 * 100,
        "fabric": 24 * 50,
    }
    phases["cooling"] = 0.5 * sum(phases.values())
    assert {phase: wh(result, phase) for phase in result.summary["energy_mwh"]} == approx(phases)
    assert mean(result, "energy_mwh") * 1e6 == approx(sum(phases.values()))
    assert mean(result, "mean_power_mw") * 1e6 == approx(sum(phases.values()) / 24)
    assert mean(result, "peak_power_mw") * 1e6 == approx(1.5 * (2 * 900 + 2 * 20 + 400 + 50))
    assert mean(result, "power_swing_mw") * 1e6 == approx(1.5 * (2 * 900 - 100 - 20))
    assert mean(result, "step_swing_mw") * 1e6 == approx(1.5 * 2 * 800)
    assert mean(result, "comm_fraction") == approx(0.25)


def test_a_steady_job_has_no_swings():
    result = run(HALL)
    assert (mean(result, "power_swing_mw"), mean(result, "step_swing_mw")) == (0, 0)
    assert mean(result, "peak_power_mw") == approx(mean(result, "mean_power_mw"))


def test_a_meter_that_misses_a_job_fails_the_run(monkeypatch):
    load = Lifecycle.load
    monkeypatch.setattr(Lifecycle, "load", lambda job: load(job)._replace(held=3))
    with pytest.raises(SimulationError, match="do not balance"):
        run(HALL)


@pytest.mark.parametrize("field", ["computing", "spared_computing"])
def test_a_meter_that_misreads_the_computing_fails_the_run(monkeypatch, field):
    load = Lifecycle.load
    monkeypatch.setattr(Lifecycle, "load", lambda job: load(job)._replace(**{field: 1.0}))
    with pytest.raises(SimulationError, match="do not balance"):
        run(HALL, power={"cap_kw": 1.6})


def test_a_draw_past_the_cap_fails_the_run(monkeypatch):
    monkeypatch.setattr(Throttler, "_set_speeds", lambda _: None)
    with pytest.raises(SimulationError, match="past their limit"):
        run(HALL, power={"cap_kw": 1.6})


@pytest.mark.parametrize(
    "cap",
    [
        {"power": {"cap_kw": 1.6}},
        {"power": {"cap_kw": 2.7, "pue": 1.5, "network_w": 200}},
        {"power": {"domain_cap_kw": 0.8, "racks_per_domain": 2}},
        {"cooling": {"domain_cap_kw": 0.4, "racks_per_domain": 1}},
    ],
)
@pytest.mark.parametrize(("exponent", "speed"), [(2, 0.5), (1, 0.25)])
def test_a_quarter_of_the_dynamic_power_sets_the_speed(cap, exponent, speed):
    result = run(HALL, cap, power={"speed_exponent": exponent})
    assert mean(result, "step_mean_s") == approx(1 / speed)
    assert mean(result, "goodput_budget.stragglers") == approx(1 - speed)
    assert mean(result, "throttled_share") == approx(1)
    assert wh(result, "computing") == approx(4 * 24 * 300)
    assert mean(result, "peak_power_mw") * 1e3 == approx(cap.get("power", {}).get("cap_kw", 1.6))


def test_a_cap_that_the_load_stays_under_does_nothing():
    result = run(HALL, power={"cap_kw": 2.2}, jobs={"j": {"hosts": 2}})
    assert (mean(result, "goodput"), mean(result, "throttled_share")) == (approx(1), 0)


def test_a_cold_spare_takes_none_of_the_cap_until_it_starts():
    result = run(
        HALL,
        CRASH,
        fleet={"hosts": 5},
        scheduler={"cold_spares": 1},
        power={"cap_kw": 4, "speed_exponent": 1},
        incidents=at((12, "dead", 0)),
    )
    assert mean(result, "goodput") == approx((1 + 3100 / 3200) / 2, abs=1e-3)


def test_a_job_that_ends_gives_its_power_to_the_other():
    result = run(
        HALL,
        power={"cap_kw": 1.6, "speed_exponent": 1},
        jobs={"j": {"hosts": 2}, "short": {"hosts": 2, "steps": 900}},
    )
    assert mean(result, "jobs.short.finish_days") * 24 == approx(1)
    assert mean(result, "useful_steps") == approx(900 + 23 * 3600 * (1600 - 400 - 200) / 1600)


@pytest.mark.parametrize("workers", [{}, {"copy_us": 1e-3}], ids=["alike", "each_its_own"])
@pytest.mark.parametrize(("slow_host", "step_s"), [(0, 3), (3, 2)])
def test_one_throttled_domain_makes_stragglers(workers, slow_host, step_s):
    result = run(
        HALL,
        power={"racks_per_domain": 2},
        faults={"slow": {"effect": "straggle", "slowdown": 1.5}},
        incidents={
            **at((0, "slow", slow_host)),
            "feed": {"at_h": 0, "for_h": 24, "takes": "power_domain", "domains": [0], "leaves": 0.4},
        },
        jobs={"j": workers},
    )
    assert mean(result, "step_mean_s") == approx(step_s)
    assert mean(result, "throttled_share") == approx(0.5)
    throttled_s, free_s = (2 + 3, 1 + 1) if slow_host == 0 else (2 + 2, 1 + 1.5)
    assert wh(result, "computing") == approx(24 * (throttled_s * 300 + free_s * 900) / step_s)


def test_a_job_that_swaps_into_a_throttled_domain_slows_down():
    result = run(
        HALL,
        CRASH,
        power={"racks_per_domain": 1},
        incidents={
            **at((12, "dead", 0)),
            "feed": {"at_h": 0, "for_h": 18, "takes": "power_domain", "domains": [3], "leaves": 0.4},
        },
        jobs={"j": {"hosts": 3}},
    )
    assert mean(result, "useful_steps") == approx(3600 * (12 + 6 / 2 + 6))


def test_hosts_go_dark_where_the_lowest_speed_is_too_much():
    # At half speed a host draws 400 W, so 1.3 kW carry three.
    result = run(HALL, power={"cap_kw": 1.3, "min_speed": 0.5}, jobs={"j": {"hosts": 3}})
    assert mean(result, "host_states.down.no_power") == approx(0.25)
    assert mean(result, "step_mean_s") == approx(1 / math.sqrt((1300 - 600) / 2400), rel=2e-3)
    assert mean(result, "repair_p50_h") is None
    assert any("switched off up to 1 of" in warning for warning in result.summary["warnings"])


def test_a_throttled_service_answers_more_slowly():
    def p50_ms(**power):
        result = run(HALL, power=power, jobs=None, services={"s": {"replicas": 4, "requests_per_s": 0.01}})
        return mean(result, "request_p50_ms")

    assert p50_ms(cap_kw=1.6) == approx(2 * p50_ms(), rel=0.02)


def test_pue_follows_the_hours_of_the_day():
    hours = np.arange(24) + 0.5
    ambient_c = 20 + 10 * np.cos(2 * np.pi * (hours - 15) / 24)
    pue = 1.1 + 0.01 * np.maximum(0, ambient_c - 22)
    result = run(
        HALL,
        ambient={"mean_c": 20, "daily_range_c": 20},
        cooling={"free_below_c": 22, "pue_per_c": 0.01},
        power={"pue": 1.1},
        jobs={"j": {"steps": 15 * 3600}},
    )
    assert mean(result, "energy_mwh") * 1e6 == approx((np.where(hours < 15, 4000, 400) * pue).sum())
    assert mean(result, "peak_power_mw") * 1e6 == approx(4000 * pue.max())


def test_the_seasons_and_a_file_set_the_temperature(tmp_path):
    cooling = {"free_below_c": 0, "pue_per_c": 0.01}
    summer, winter = (
        run(HALL, cooling=cooling, ambient={"seasonal_range_c": 20, "hottest_day": day}) for day in (0, 182.5)
    )
    assert (mean(summer, "pue"), mean(winter, "pue")) == approx((1.25, 1.05), abs=1e-4)
    file = tmp_path / "weather.csv"
    file.write_text("time,temperature_c\n0,10\n12,30\n24,30\n30,30\n")
    logged = run(HALL, cooling=cooling, ambient={"file": str(file)}, run={"days": 4})
    assert list(logged.daily["pue"]) == approx([1.25, 1.225, 1.25, 1.225])
    assert any("is repeated" in warning for warning in logged.summary["warnings"])


def test_a_last_reading_at_midnight_closes_its_day(tmp_path):
    file = tmp_path / "weather.csv"
    file.write_text("time,temperature_c\n0,10\n12,30\n24,10\n")
    result = run(
        HALL, cooling={"free_below_c": 0, "pue_per_c": 0.01}, ambient={"file": str(file)}, run={"days": 2}
    )
    assert list(result.daily["pue"]) == approx([1.2, 1.2])


def test_heat_takes_air_cooling_before_liquid():
    def in_a_heat_wave(kind):
        wave = {"at_h": 6, "for_h": 6, "ambient_rise_c": 24}
        return run(HALL, cooling={"kind": kind}, incidents={"wave": wave}, power={"speed_exponent": 1})

    # 39 degrees are 7 too many for air, which leaves 72% of 4 kW, or 65% of the dynamic power.
    air, liquid = in_a_heat_wave("air"), in_a_heat_wave("liquid")
    assert (mean(air, "goodput"), mean(liquid, "goodput")) == approx((1 - 0.35 / 4, 1))
    assert mean(air, "pue") > mean(liquid, "pue") > 1


def test_heat_doubles_a_rate():
    result = run(
        run={"days": 4, "replicates": 20},
        fleet={"hosts": 100},
        faults={"hot": {"rate_per_1000_host_days": 200, "doubling_c": 5, "effect": "latent", "clears_h": 0}},
        ambient={"mean_c": 30},
        cooling={"rated_c": 35},
        incidents={"wave": {"at_h": 24, "for_h": 24, "ambient_rise_c": 15}},
    )
    assert_agrees(result.replicates["faults"], 20 * (3 + 4), precision=14)


def test_a_cold_spare_with_no_power_is_off_once():
    result = run(
        HALL,
        scheduler={"cold_spares": 1},
        jobs={"j": {"hosts": 2}},
        power={"racks_per_domain": 1},
        incidents={"feed": {"at_h": 6, "for_h": 6, "takes": "power_domain", "domains": [3]}},
    )
    assert wh(result, "hosts") == approx(3 * 24 * 100)


def test_a_partial_cut_with_no_watts_takes_its_share_of_hosts():
    cut = {"at_h": 1, "for_h": 2, "takes": "power", "leaves": 0.75}
    assert timeline(fleet={"hosts": 4}, incidents={"cut": cut}) == [
        (1, 3, "down.no_power"),
        (3, 3, "serving.healthy"),
    ]

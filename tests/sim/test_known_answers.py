"""The simulation against closed forms, each at more than one size."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.support import assert_agrees, exponential, mean, run

pytestmark = pytest.mark.slow


def lasting(days):
    """A larger fleet reaches a precision in fewer days. The warm-up is five of the longest mean waits."""
    return {"run": {"days": days, "warmup_days": 4, "replicates": 24}}


def crashes(per_host_h, **remedy):
    return {
        "faults": {"crash": {"rate_per_1000_host_days": per_host_h * 24_000, "fixed_by": {"fix": 1}}},
        "repair": {"remedies": {"fix": remedy}},
    }


def birth_death(up_rates, down_rates):
    weights = np.cumprod([1.0, *np.divide(up_rates, down_rates)])
    return weights / weights.sum()


@pytest.mark.parametrize(
    ("hosts", "repair_h"),
    [
        (8, 10),
        (70, exponential(10)),
        (20, {"dist": "lognormal", "mean": 10, "sigma": 1}),
        (20, {"dist": "weibull", "mean": 10, "shape": 0.7}),
        (20, {"dist": "gamma", "mean": 10, "shape": 3}),
        (20, {"dist": "mixture", "weights": [0.75, 0.25], "means": [4, 28]}),
        (20, {"dist": "empirical", "values": [1, 4, 25]}),
    ],
)
def test_availability_with_unlimited_technicians(hosts, repair_h):
    days = min(60, 1200 // hosts)
    result = run(lasting(days), crashes(0.01, time_h=repair_h, technician=True), fleet={"hosts": hosts})
    assert_agrees(result.replicates.availability, 1 / (1 + 0.01 * 10), precision=0.015)


@pytest.mark.parametrize(("hosts", "technicians", "days"), [(10, 1, 60), (40, 3, 35)])
def test_a_crew_is_a_birth_death_chain(hosts, technicians, days):
    rate, repair_h = 0.01, 6
    result = run(
        lasting(days),
        crashes(rate, time_h=exponential(repair_h), technician=True),
        fleet={"hosts": hosts},
        repair={"shifts": {"all": {"technicians": technicians}}},
    )
    down = np.arange(hosts + 1)
    chances = birth_death((hosts - down[:-1]) * rate, np.minimum(down[1:], technicians) / repair_h)
    assert_agrees(result.replicates.availability, 1 - chances @ down / hosts, precision=0.025)
    assert mean(result, "host_states.repair.awaiting_technician") > 0.01


@pytest.mark.parametrize(("hosts", "stock", "days"), [(10, 0, 45), (10, 2, 30), (40, 6, 15)])
def test_stock_is_a_birth_death_chain(hosts, stock, days):
    rate, lead_h = 0.01, 20
    result = run(
        lasting(days),
        crashes(rate, time_h=0, part="fan"),
        fleet={"hosts": hosts},
        parts={"fan": {"stock": stock, "lead_time_h": exponential(lead_h)}},
    )
    orders = np.arange(hosts + stock + 1)
    down = np.maximum(0, orders - stock)
    chances = birth_death((hosts - down[:-1]) * rate, orders[1:] / lead_h)
    assert_agrees(result.replicates.availability, 1 - chances @ down / hosts, precision=0.025)


@pytest.mark.parametrize(("hosts", "chance"), [(10, 0.3), (40, 0.8)])
def test_a_ladder_of_reboot_then_swap(hosts, chance):
    result = run(
        lasting(500 // hosts),
        fleet={"hosts": hosts},
        faults={"crash": {"rate_per_1000_host_days": 240, "fixed_by": {"swap": 1, "reboot": chance}}},
        repair={"remedies": {"swap": {"time_h": 12}, "reboot": {"time_h": 2}}},
    )
    assert_agrees(result.replicates.availability, 1 / (1 + 0.01 * (2 + (1 - chance) * 12)), precision=0.01)


def test_the_last_remedy_repeats_until_it_works():
    result = run(
        lasting(60),
        crashes(0.01, time_h=2),
        fleet={"hosts": 10},
        faults={"crash": {"fixed_by": {"fix": 0.25}}},
    )
    assert_agrees(result.replicates.availability, 1 / (1 + 0.01 * 2 / 0.25), precision=0.01)


@pytest.mark.parametrize("hosts", [8, 1000])
def test_goodput_when_only_restarts_cost(hosts):
    job_rate, restart_h = 0.2, 1.5
    result = run(
        lasting(30),
        crashes(job_rate / hosts, time_h=1),
        fleet={"hosts": hosts + 8},
        jobs={"j": {"hosts": hosts, "restart_min": 60 * restart_h}},
    )
    assert_agrees(result.replicates.goodput, math.exp(-job_rate * restart_h), precision=0.02)
    assert_agrees(result.replicates.interruptions, job_rate * 30 * 24, precision=12.5)


@pytest.mark.parametrize(
    ("hosts", "t", "w", "days"), [(8, 2, 0.5, 20), (1000, 0.5, 0.05, 15), (100, 7, 0, 60)]
)
def test_goodput_with_checkpoints(hosts, t, w, days):
    rate, restart_h = 0.2, 0.5
    job = {
        "hosts": hosts,
        "restart_min": 60 * restart_h,
        "checkpoint_min": 60 * t,
        "checkpoint_write_s": 3600 * w,
    }
    result = run(lasting(days), crashes(rate / hosts, time_h=1), fleet={"hosts": hosts + 8}, jobs={"j": job})
    expected = rate * t / (math.exp(rate * restart_h) * math.expm1(rate * (t + w)))
    assert_agrees(result.replicates.goodput, expected, precision=0.03)


def test_auto_beats_shorter_and_longer_intervals():
    def goodput(interval):
        job = {"hosts": 8, "checkpoint_min": interval, "checkpoint_write_s": 360}
        layers = lasting(10), crashes(0.025, time_h=1), {"run": {"warmup_days": 0}}
        return run(*layers, fleet={"hosts": 16}, jobs={"j": job}).replicates.goodput

    auto = goodput("auto")
    for interval in (30, 110):  # The best is near 56 minutes.
        gain = auto - goodput(interval)  # Both meet the same faults.
        assert gain.mean() > 4 * gain.sem()


@pytest.mark.parametrize(("hosts", "days"), [(10, 60), (500, 40)])
def test_slow_faults_that_clear(hosts, days):
    rate, lasts_h = 0.2 / hosts, 3
    slow = {"rate_per_1000_host_days": rate * 24_000, "effect": "straggle", "slowdown": 2}
    result = run(
        lasting(days),
        fleet={"hosts": hosts},
        faults={"slow": {**slow, "clears_h": exponential(lasts_h)}},
        jobs={"j": {"hosts": hosts}},
    )
    host_slow, job_slow = -math.expm1(-rate * lasts_h), -math.expm1(-hosts * rate * lasts_h)
    assert_agrees(result.replicates["host_states.serving.straggling"], host_slow, precision=host_slow / 8)
    assert_agrees(result.replicates["goodput_budget.stragglers"], job_slow / 2, precision=0.02)


@pytest.mark.parametrize(("hosts", "sigma"), [(1, 0.3), (16, 0.05), (4096, 0.02), (100_000, 0.5)])
def test_step_percentiles_under_jitter(hosts, sigma):
    job = {"hosts": hosts, "compute_s": 2, "jitter": sigma, "gradient_gbyte": 100}
    result = run(run={"days": 1}, fleet={"hosts": hosts}, jobs={"j": job})
    allreduce_s = 2 * (hosts - 1) / hosts * 100 / 400
    for name, level in (("step_p50_s", 0.5), ("step_p99_s", 0.99), ("step_p999_s", 0.999)):
        expected = 2 * math.exp(sigma * stats.norm.ppf(level ** (1 / hosts))) + allreduce_s
        assert mean(result, name) == pytest.approx(expected, rel=1e-3)
    assert mean(result, "goodput") == 1


def pod(availability, cubes_a_slice, wiring, days):
    return run(
        crashes((1 / availability - 1) / 10, time_h=exponential(10)),
        run={"days": days, "warmup_days": 2, "replicates": 12},
        fleet={"hosts": 1024, "accelerators_per_host": 4},
        network={"kind": "torus", "wiring": wiring},
        jobs={"slice": {"hosts": 16 * cubes_a_slice, "count": 64 // cubes_a_slice}},
    )


@pytest.mark.parametrize(
    ("availability", "cubes", "days"), [(0.99, 1, 3), (0.99, 8, 3), (0.995, 4, 3), (0.999, 16, 14)]
)
def test_an_optical_pod_follows_the_binomial(availability, cubes, days):
    usable = np.arange(65)
    expected = stats.binom.pmf(usable, 64, availability**16) @ (usable // cubes * cubes) / 64
    assert_agrees(pod(availability, cubes, "ocs", days).replicates.fleet_goodput, expected, precision=0.05)


def test_static_wiring_loses_to_optical_switches():
    static, optical = (mean(pod(0.995, 16, wiring, days=4), "fleet_goodput") for wiring in ("static", "ocs"))
    fixed_blocks = 0.995 ** (16 * 16)
    assert fixed_blocks < static < optical - 0.1


def test_a_large_static_slice_does_as_well_as_a_fixed_block():
    """Small slices fill the other half of the pod, so the large one can only wait for its own 512 hosts."""
    result = run(
        crashes((1 / 0.999 - 1) / 10, time_h=exponential(10)),
        run={"days": 30, "warmup_days": 2, "replicates": 12},
        fleet={"hosts": 1024, "accelerators_per_host": 4},
        network={"kind": "torus", "wiring": "static"},
        jobs={"large": {"hosts": 512}, "small": {"hosts": 16, "count": 32}},
    )
    assert_agrees(result.replicates["jobs.large.goodput"], 0.999**512, precision=0.1)


@pytest.mark.parametrize(("stretch", "share"), [(1.8, 0.125), (2.4, 0.1 / 1.4)])
@pytest.mark.parametrize("waiting_w", [170, 90])
def test_a_slower_fabric_costs_time_and_energy(stretch, share, waiting_w):
    def on_fabric(nic_gbit_s):
        return run(
            fleet={"hosts": 2},
            network={"nic_gbit_s": nic_gbit_s},
            jobs={"j": {"hosts": 2, "compute_s": 1 - share, "gradient_gbyte": 400 * share}},
            power={"busy_w": (170 - share * waiting_w) / (1 - share), "waiting_w": waiting_w},
        )

    fast, slow = on_fabric(400), on_fabric(400 / stretch)
    assert mean(slow, "step_mean_s") / mean(fast, "step_mean_s") == pytest.approx(1.1)
    assert mean(fast, "energy_per_step_j") == pytest.approx(16 * 170)
    more = mean(slow, "energy_per_step_j") / mean(fast, "energy_per_step_j") - 1
    assert more == pytest.approx({170: 0.1, 90: 0.0529}[waiting_w], abs=1e-4)

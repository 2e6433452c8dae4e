import numpy as np
import pytest

from fleetsim import InputError, comm_fraction, job_slowdown, load_scenario, simulate
from fleetsim.studies.comm_gradient import gradients_for
from tests.support import mean, run, scenario

JOB = {"hosts": 16, "compute_s": 2, "jitter": 0.05}
BASE = {"run": {"days": 1}, "fleet": {"hosts": 16}, "jobs": {"j": JOB}}


def job(**keys):
    return {"jobs": {"j": keys}}


def with_share(share, *layers):
    (found,) = gradients_for(scenario(BASE, *layers), None, [share])["gradients"]
    return job(gradient_gbyte=found["gradient_gbyte"])


def test_numbers_give_a_number_and_any_pair_a_range():
    assert comm_fraction(1.1, 2) == pytest.approx(0.1)
    assert comm_fraction(1.1, (1.8, 2.4)) == pytest.approx((1 / 14, 0.125))
    assert comm_fraction([1.1, 1.2], np.array([2, 3])) == pytest.approx((0.05, 0.2))
    assert comm_fraction((1, 2), 2) == (0, 1)
    assert job_slowdown(np.float32(0.125), 1.8) == pytest.approx(1.1)
    assert job_slowdown((0.1, 0.2), (1, 3)) == pytest.approx((1, 1.4))
    assert job_slowdown((0.5, 0.5), 2) == (1.5, 1.5)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (comm_fraction, (0.1, 2), "job_slowdown: .*1.1 is 10% slower"),
        (comm_fraction, (1, 1), "comm_slowdown: should be above 1"),
        (comm_fraction, (2, (1.8, 2.4)), "job_slowdown: 2 is more than the 1.8"),
        (comm_fraction, (1.1, (2.4, 1.8)), "comm_slowdown: the low end comes first"),
        (job_slowdown, (10, 2), "comm_fraction: should be a share"),
        *(
            (job_slowdown, (0.1, bad), "comm_slowdown: should be a")
            for bad in (np.nan, np.inf, 10**400, "23", True, None, (2,), (2, 3, 4), ((2, 3), 4))
        ),
    ],
)
def test_impossible_input_is_refused(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


@pytest.mark.parametrize(("stretch", "published_share"), [(1.8, 0.125), (2.4, 0.0714)])
@pytest.mark.parametrize(("waiting_w", "more_energy"), [(170, 0.1), (90, 0.0529)])
def test_a_job_from_two_slowdowns_gives_the_known_answers(stretch, published_share, waiting_w, more_energy):
    def fabric(slower):
        return {"network": {"nic_gbit_s": 400 / slower, "latency_us": 500 * slower}}

    def on(slower, busy_w):
        return run(BASE, gradient, fabric(slower), power={"busy_w": busy_w, "waiting_w": waiting_w})

    def chip_w(result):
        return mean(result, "energy_per_step_j") / mean(result, "step_mean_s") / (16 * 8)

    gradient = with_share(comm_fraction(1.1, stretch), fabric(1))
    computing = 1 - chip_w(on(1, 0)) / waiting_w
    busy_w = waiting_w + (170 - waiting_w) / computing
    fast, slow = on(1, busy_w), on(stretch, busy_w)
    share = mean(fast, "allreduce_mean_s") / mean(fast, "step_mean_s")
    assert (share, chip_w(fast)) == pytest.approx((published_share, 170), abs=1e-4)
    assert mean(slow, "step_mean_s") / mean(fast, "step_mean_s") == pytest.approx(1.1, abs=1e-5)
    more = mean(slow, "energy_per_step_j") / mean(fast, "energy_per_step_j") - 1
    assert more == pytest.approx(more_energy, abs=1e-4)


@pytest.mark.parametrize(
    "layer",
    [
        job(overlap=0.3),
        job(hosts_per_replica=4),
        job(speed_spread=0.05, copy_us=1e5, workers_per_host=4, workers_per_link=2),
        {"network": {"collective": "best", "latency_us": 100, "intra_host_gbyte_s": 200}},
        {"network": {"kind": "torus", "latency_us": 100}, **job(hosts=8)},
    ],
)
def test_the_gradient_gives_the_exposed_share(layer):
    result = run(BASE, layer, with_share(0.2, layer))
    spec = result.scenario.jobs["j"]
    exposed_s = mean(result, "allreduce_mean_s") - spec.overlap * spec.compute_s
    assert exposed_s / mean(result, "step_mean_s") == pytest.approx(0.2, rel=1e-4)


def test_overlap_is_warned_of():
    assert "jobs.j.overlap" in gradients_for(scenario(BASE, job(overlap=0.3)), "j", [0.1])["warnings"][0]


def test_no_share_needs_no_gradient():
    assert with_share(0) == job(gradient_gbyte=0)


@pytest.mark.parametrize(
    ("share", "layer", "message"),
    [
        (1, {}, "it also computes"),
        (0.1, job(hosts=1), "no peer"),
        (0.1, job(compute_s=1e12), "no gradient is large enough"),
        (0.001, {"network": {"latency_us": 1000}}, "latency alone takes 1.3"),
    ],
)
def test_a_share_out_of_reach_is_refused(share, layer, message):
    with pytest.raises(InputError, match=message):
        with_share(share, layer)


def test_infiniband_steps_a_tenth_slower_and_wastes_more_than_the_fabric_draws():
    short = ["run.days=1", "run.warmup_days=0", "run.replicates=1"]
    faultless = [f"faults.{name}.rate_per_1000_host_days=0" for name in load_scenario("tpu_pod").faults]
    fast, slow = (simulate(load_scenario(n, short + faultless)) for n in ("tpu_pod", "tpu_pod_infiniband"))

    def ratio(name):
        return mean(slow, name) / mean(fast, name)

    assert ratio("allreduce_mean_s") == pytest.approx(2)
    assert ratio("step_mean_s") == pytest.approx(1.1, abs=0.002)
    power = fast.scenario.power
    fabric_share = power.network_w * power.pue * 24 / 1e6 / mean(fast, "energy_mwh")
    assert 0.025 < fabric_share < 0.03
    assert ratio("energy_per_step_j") - 1 == pytest.approx(0.07, abs=0.002)

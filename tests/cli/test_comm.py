import json

import pytest

from fleetsim import load_scenario, simulate
from tests.support import mean

PUBLISHED = ("comm", "--job-slowdown", "1.1", "--comm-slowdown", "1.8:2.4")


def test_the_published_range(fleetsim):
    status, out, err = fleetsim(*PUBLISHED)
    assert (status, err) == (0, "")
    assert "7.143% to 12.5%" in out


def test_the_inverse_as_json(fleetsim):
    _, out, _ = fleetsim("comm", "--comm-fraction", "0.125:0.25", "--comm-slowdown", "2", "--json")
    assert json.loads(out)["job_slowdown"] == {"low": 1.125, "high": 1.25}


def test_the_overrides_give_the_published_slowdown(fleetsim):
    words = (*PUBLISHED, "--scenario", "tpu_pod", "--job", "multimodal")
    gradients, screen = json.loads(fleetsim(*words, "--json")[1])["gradients"], fleetsim(*words)[1]
    short = ["run.days=1", "run.warmup_days=0", "run.replicates=1"]
    short += [f"faults.{name}.rate_per_1000_host_days=0" for name in load_scenario("tpu_pod").faults]

    def step_s(override, slower):
        fabric = [f"network.link_gbyte_s={45 / slower}", f"network.latency_us={slower}"]
        result = simulate(load_scenario("tpu_pod", [*short, override, *fabric]))
        return mean(result, "jobs.multimodal.step_mean_s")

    for found, slower in zip(gradients, (2.4, 1.8), strict=True):
        assert found["override"] in screen
        assert step_s(found["override"], 1) == pytest.approx(found["step_mean_s"])
        assert step_s(found["override"], slower) == pytest.approx(1.1 * found["step_mean_s"], rel=1e-5)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--job-slowdown 1.1", "--comm-slowdown"),
        ("--comm-slowdown 2", "--job-slowdown"),
        ("--job-slowdown 1.1 --comm-fraction 0.1 --comm-slowdown 2", "not allowed with"),
        ("--job-slowdown 10% --comm-slowdown 2", "--job-slowdown: should be a number or a range"),
        ("--job-slowdown 1.1 --comm-slowdown 1.8:", "--comm-slowdown: should be a number or a range"),
        ("--job-slowdown 3 --comm-slowdown 2", "--job-slowdown: 3 is more than the 2 of --comm-slowdown"),
        ("--comm-fraction nan --comm-slowdown 2", "--comm-fraction: should be a share"),
        ("--comm-fraction 0.1 --comm-slowdown 2 --job j", "needs --scenario"),
        ("--comm-fraction 0.1 --comm-slowdown 2 --scenario small.yaml --job k", "--job: there is no 'k'"),
        ("--comm-fraction 0.1 --comm-slowdown 2 --scenario inference", "nothing under jobs"),
        ("--comm-fraction 0.1 --comm-slowdown 2 --scenario tpu_pot", "tpu_pod"),
    ],
)
def test_bad_input_is_one_line(fleetsim, flags, message):
    status, out, err = fleetsim("comm", *flags.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err

"""Common random numbers."""

import itertools
import os

import pytest
from scipy import stats

from fleetsim.models.steps import Steps
from fleetsim.sim.hosts.arrivals import Swing, arrivals
from fleetsim.sim.replicate import run_replicate
from fleetsim.sim.streams import Streams, label, uniform
from fleetsim.studies.inputs import Preparer
from tests.support import cli, exponential, run, scenario, timeline

FLEET = {
    "run": {"days": 20, "replicates": 3},
    "fleet": {"hosts": 100},
    "faults": {"a": {"rate_per_1000_host_days": 20, "fixed_by": {"fix": 0.7}}},
    "repair": {"remedies": {"fix": {"time_h": exponential(0.01)}}},
    "jobs": {"j": {"hosts": 90, "checkpoint_min": 60, "restart_min": exponential(10)}},
}


def faults(rate=1e-3, hosts=300, start_h=0, end_h=5000, mode="a", streams=None):
    found = arrivals(streams or Streams(0, 0, "main"), (mode,), rate, Swing(Steps()), hosts, start_h, end_h)
    return {arrival[:3] for arrival in found}


@pytest.mark.parametrize(
    "more", [{"rate": 1.1e-3}, {"rate": 9e-3}, {"hosts": 1500}, {"end_h": 9000}, {"start_h": -700}]
)
def test_more_of_anything_only_adds_faults(more):
    assert faults() < faults(**more)


@pytest.mark.parametrize("streams", [Streams(1, 0, "main"), Streams(0, 1, "main"), Streams(0, 0, "other")])
def test_each_seed_replicate_and_cluster_has_its_own_faults(streams):
    assert not faults() & faults(streams=streams)


def test_faults_are_poisson_and_even_over_hosts():
    found = sorted(faults(rate=4e-3))
    assert abs(len(found) - 6000) < 4 * 6000**0.5
    gaps_h = [b[0] - a[0] for a, b in itertools.pairwise(found)]
    assert stats.kstest(gaps_h, "expon", args=(0, 1 / 1.2)).pvalue > 1e-4
    assert stats.chisquare([sum(f[1] // 10 == band for f in found) for band in range(30)]).pvalue > 1e-4


def test_draws_of_one_key_are_uniform_and_unrelated():
    kinds = [(label("x"), 0), (label("x"), 1), (label("y"), 0)]
    draws = [[uniform(key, *kind) for key in range(5000)] for kind in kinds]
    assert min(stats.kstest(values, "uniform").pvalue for values in draws) > 1e-4
    assert (
        max(abs(stats.pearsonr(a, b).statistic) for a, b in itertools.combinations(draws, 2)) < 4 / 5000**0.5
    )


def test_another_fault_mode_and_another_job_leave_the_draws_alone():
    other = {"faults": {"0": {"rate_per_1000_host_days": 20, "fixed_by": {"fix": 1}}}}
    assert set(timeline(FLEET)) < set(timeline(other, FLEET, jobs={"j": {"hosts": 10}}))


def test_a_replicate_is_the_same_alone_after_others_or_on_a_worker():
    serial = run(FLEET)
    alone = run_replicate(Preparer().prepare(scenario(FLEET)).setup, 2)
    assert alone.figures["metrics", "goodput"] == serial.replicates.goodput[2]
    assert run(FLEET, run={"workers": 2}).summary == serial.summary
    assert serial.replicates.goodput.nunique() == 3


@pytest.mark.slow
def test_hash_order_changes_nothing(tmp_path):
    words = ("scenario=tpu_pod", "run.replicates=1", "--json")
    first, second = (cli(*words, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12")
    assert first.stdout == second.stdout != ""

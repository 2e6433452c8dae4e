"""The statistics of a log by hand, and the fit's sampler against the simulator."""

import numpy as np
import pytest

from benchmarks.fault_fit_recovery import FLEETS
from benchmarks.simulated_logs import simulated_logs
from fleetsim.models.outage_history import Outages
from fleetsim.models.outage_sampler import draw_outages
from fleetsim.models.outage_stats import STATISTICS, measure
from tests.support import mean, run, scenario

OPEN = np.inf


def history(*rows, hosts=4, span_h=96):
    names, start_h, end_h = map(np.array, zip(*rows, strict=True))
    return Outages(hosts, span_h, names, np.zeros_like(names), start_h * 1.0, end_h * 1.0)


def test_the_statistics_of_a_small_log():
    figures = measure(history((0, -5, 6), (0, 10, 12), (0, 30, 40), (1, 11, 17), (1, 90, OPEN)))
    assert {name: float(figures[name]) for name in STATISTICS} == pytest.approx(
        {
            "outages": 4,
            "down_pct": 100 * (6 + 2 + 10 + 6 + 6) / (4 * 96),
            "hosts_down_p99": 2,  # For one hour of 96.
            "repair_p50_h": 6,
            "repair_p99_h": 9.92,
            "daily_dispersion": np.var([2, 1, 0, 1], ddof=1),
            "host_dispersion": np.var([2, 2, 0, 0], ddof=1),
            "again_within_day_pct": 100 / 3,
        }
    )


def test_a_part_of_a_log_knows_no_later_end():
    part = history((0, 1, 2), (0, 20, 30), (1, 40, 60), (2, 50, 51)).between(24, 48)
    assert (part.start_h.tolist(), part.end_h.tolist()) == ([-4, 16], [6, OPEN])


def test_the_logs_of_the_simulator_agree_with_its_metrics():
    small = {"fleet": {"hosts": 50}, "run": {"days": 60, "warmup_days": 0}}
    (log,) = simulated_logs(scenario(FLEETS["bursty"], small), 1)
    figures, result = measure(log), run(FLEETS["bursty"], small)
    assert figures["outages"] > 5
    assert figures["down_pct"] == pytest.approx(100 * (1 - mean(result, "availability")))
    assert figures["hosts_down_p99"] == mean(result, "hosts_down_p99")


@pytest.mark.slow
def test_the_sampler_draws_what_the_simulator_does():
    """Hosts are down a third of the time, so that strikes, batches and relapses get in each other's way."""
    both = {"fix_gpu": 1, "fix_nic": 1}
    busy = scenario(
        FLEETS["bursty"],
        fleet={"hosts": 30, "lemon_share": 0.2},
        faults={
            "gpu": {"rate_per_1000_host_days": 80, "lemon_factor": 4, "fixed_by": both},
            "nic": {"rate_per_1000_host_days": 60, "fixed_by": both},
        },
        regimes={"calm": {"mean_days": 4}, "storm": {"mean_days": 1}},
        repair={
            "remedies": {"fix_nic": {"time_h": {"dist": "weibull", "mean": 20, "shape": 0.6}}},
            "playbooks": {"gpu": ["fix_gpu"], "nic": ["fix_nic"]},
        },
        run={"days": 40, "warmup_days": 10},
    )
    generator = np.random.default_rng(0)
    simulated, drawn = (
        np.array([[figures[name] for name in STATISTICS] for figures in map(measure, logs)])
        for logs in (simulated_logs(busy, 60), (draw_outages(busy, generator) for _ in range(400)))
    )
    margin = 4 * drawn.std(axis=0) * np.sqrt(1 / len(simulated) + 1 / len(drawn))
    assert (margin < 0.25 * drawn.mean(axis=0)).all()
    assert (abs(simulated.mean(axis=0) - drawn.mean(axis=0)) < margin).all()

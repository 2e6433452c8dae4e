"""`exact` against closed forms, and the simulator against `exact`."""

import math
from decimal import Decimal
from itertools import accumulate

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.stats import binom

import fleetsim
from fleetsim.models import exploration
from tests.studies.chains import FAMILIES, coverage, figures, generated
from tests.support import assert_agrees, exponential, scenario

R = 0.01
ONE_CRASH = {
    "fleet": {"hosts": 300},
    "faults": {"dead": {"rate_per_1000_host_days": R * 24_000, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": exponential(5), "technician": True, "part": "board"}}},
    "parts": {"board": {}},
}


class Solved:
    def __init__(self, *layers, **sections):
        summary = fleetsim.exact(scenario(ONE_CRASH, *layers, sections)).summary
        self.figures = {
            k: e["mean"] for table in ("metrics", "host_states") for k, e in summary[table].items()
        }
        self.hours = 24 * np.array(summary["transient"]["day"])
        self.curve, self.warnings = summary["transient"]["availability"], " ".join(summary["warnings"])

    def __getitem__(self, name):
        return self.figures[name]


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def swap_takes(time_h):
    return {"repair": {"remedies": {"swap": {"time_h": time_h}}}}


def only(**faults):
    """In place of the crash, each at the rate R."""
    return {
        "faults": {"dead": None}
        | {n: {"rate_per_1000_host_days": R * 24_000, **f} for n, f in faults.items()}
    }


@pytest.mark.parametrize(
    "time_h",
    [
        exponential(5),
        {"dist": "gamma", "mean": 5, "shape": 30},
        {"dist": "mixture", "weights": [1, 2, 1], "means": [0, 1, 18]},
    ],
)
def test_unlimited_technicians(time_h):
    solved, up = Solved(swap_takes(time_h)), 1 / (1 + R * 5)
    assert solved["availability"] == solved["accelerator_availability"] == close(up)
    assert solved["fru_swap.swapping"] == close(1 - up)
    assert solved["faults"] == close(300 * up * R * 720)
    assert solved["host_mttf_h"] == close(1 / R)
    assert solved["hosts_down_p99"] == binom.ppf(0.99, 300, 1 - up)


def test_a_ladder_after_a_detection_time():
    solved = Solved(
        faults={"dead": {"detect_h": exponential(2), "fixed_by": {"reboot": 0.7, "swap": 0.8}}},
        repair={"remedies": {"reboot": {"time_h": exponential(0.5)}}},
    )
    hours = {"serving.healthy": 1 / R, "down.undetected": 2, "repair.automated": 0.5}
    hours["fru_swap.swapping"] = 0.3 * 5 / 0.8
    assert [solved[state] for state in hours] == close([h / sum(hours.values()) for h in hours.values()])


def test_the_transient_starts_with_the_warm_up():
    solved = Solved(run={"days": 1, "warmup_days": 0.1})
    assert solved.hours[[0, -1]] == close([0, 24])
    assert solved.curve == close((0.2 + R * np.exp(-(R + 0.2) * (solved.hours + 2.4))) / (R + 0.2))
    assert "not yet in its steady state" in solved.warnings
    assert not Solved(run={"days": 1, "warmup_days": 3}).warnings


def assert_birth_death(solved, hosts, up, down, hosts_down):
    """The product form, in decimals that neither overflow nor underflow."""
    ratios = (Decimal(up(n)) / Decimal(down(n + 1)) for n in range(len(hosts_down) - 1))
    weights = list(accumulate(ratios, lambda weight, ratio: weight * ratio, initial=Decimal(1)))
    total = sum(weights)
    shares = np.array([float(weight / total) for weight in weights])
    assert abs(solved["availability"] - (1 - shares @ hosts_down / hosts)) < 1e-9
    assert solved["hosts_down_p99"] == hosts_down[np.argmax(shares.cumsum() >= 0.99)]


@pytest.mark.parametrize(("hosts", "crew"), [(2, 1), (60, 3), (20_000, 960), (20_000, 300)])
def test_a_shared_crew(hosts, crew):
    solved = Solved(fleet={"hosts": hosts}, repair={"shifts": {"all": {"technicians": crew}}})
    assert_birth_death(solved, hosts, lambda n: (hosts - n) * R, lambda n: min(n, crew) / 5, range(hosts + 1))


@pytest.mark.parametrize(
    ("hosts", "stock", "lead_h"), [(1, 1, 80), (40, 0, 20), (20_000, 800, 4), (20_000, 5, 30)]
)
def test_a_shared_stock(hosts, stock, lead_h):
    parts = {"board": {"stock": stock, "lead_time_h": exponential(lead_h)}}
    solved = Solved(swap_takes(0), fleet={"hosts": hosts}, parts=parts)
    down = [max(0, n - stock) for n in range(hosts + stock + 1)]
    assert_birth_death(solved, hosts, lambda n: (hosts - down[n]) * R, lambda n: n / lead_h, down)
    assert solved["host_mttf_h"] == close(1 / R)


def test_the_transient_of_a_large_fleet():
    """With no stock, each host waits for as long as an order takes, as if it were alone."""
    parts = {"board": {"stock": 0, "lead_time_h": exponential(400)}}
    solved = Solved(swap_takes(0), fleet={"hosts": 20_000}, parts=parts, run={"days": 3})
    assert solved.curve == close((1 / 400 + R * np.exp(-(R + 1 / 400) * solved.hours)) / (R + 1 / 400))


def test_the_transient_of_an_overloaded_crew():
    solved, down = (
        Solved(fleet={"hosts": 150}, repair={"shifts": {"all": {"technicians": 2}}}),
        np.arange(151),
    )
    rates = np.diag((150 - down[:-1]) * R, 1) + np.diag(np.minimum(down[1:], 2) / 5, -1)
    step = expm((rates - np.diag(rates.sum(axis=1))) * solved.hours[1])
    chances = accumulate(solved.hours[1:], lambda now, _: now @ step, initial=np.eye(151)[0])
    assert solved.curve == close([now @ (1 - down / 150) for now in chances])


def test_a_crew_behind_a_detection_time_and_a_reboot():
    """A closed queueing network, which mean value analysis solves. Two faults share its one queue."""
    fault = {"detect_h": exponential(0.3), "fixed_by": {"reboot": 0.9, "swap": 1}}
    solved = Solved(
        only(a=fault, b={"fixed_by": {"reboot": 0.9, "swap": 1}}),
        fleet={"hosts": 30},
        repair={"remedies": {"reboot": {"time_h": exponential(0.1)}}, "shifts": {"all": {}}},
    )
    queue = 0
    for hosts in range(1, 31):
        at_crew_h = 0.1 * 5 * (1 + queue)
        faults_per_h = hosts / (1 / (2 * R) + 0.3 / 2 + 0.1 + at_crew_h)
        queue = faults_per_h * at_crew_h
    assert solved["availability"] == close(faults_per_h / (2 * R) / 30)
    assert solved["fru_swap.awaiting_technician"] + solved["fru_swap.swapping"] == close(queue / 30)


def test_slow_faults_that_stack_and_clear():
    solved = Solved(only(slow={"effect": "straggle", "clears_h": {"dist": "gamma", "mean": 80, "shape": 2}}))
    assert solved["serving.straggling"] == close(1 - math.exp(-R * 80))
    assert (solved["availability"], solved["hosts_down_p99"], solved["host_mttf_h"]) == (1, 0, None)


def test_hidden_faults_that_stack_and_worsen():
    """Each is an independent chance of a crash, so a host survives to t with a chance of exp(-hazard)."""
    weak = {"effect": "latent", "detect_h": None, "worsens_to": "dead", "worsens_h": exponential(100)}
    solved = Solved(
        faults={
            "dead": {"rate_per_1000_host_days": 0},
            "weak": {"rate_per_1000_host_days": 240, **weak, "fixed_by": {"swap": 1}},
        }
    )
    mttf_h = 100 * (math.e - 1)  # The integral of exp(-R (t - 100 (1 - exp(-t / 100)))).
    assert solved["host_mttf_h"] == close(mttf_h)
    assert solved["availability"] == close(mttf_h / (mttf_h + 5))


def test_only_the_last_nic_is_a_crash_and_only_on_a_switched_network():
    flap = only(flap={"effect": "nic_down", "clears_h": exponential(1)})
    weights = [R**lost / math.factorial(lost) for lost in range(9)]
    solved = Solved(flap)
    assert solved["host_mttf_h"] == close(sum(sum(weights[: n + 1]) / weights[n] / R for n in range(8)))
    assert solved["serving.degraded_nic"] == close(1 - 1 / sum(weights))
    assert Solved(flap, network={"kind": "torus"}, fleet={"hosts": 16})["host_mttf_h"] is None


def test_a_relapse_counts_as_a_fault():
    solved = Solved(faults={"dead": {"relapses": {"swap": 0.25}, "relapse_h": exponential(10)}})
    serves_h = 0.75 / R + 0.25 / (R + 0.1)
    assert solved["availability"] == close(serves_h / (serves_h + 5))
    assert solved["faults"] == close(300 * 720 / (serves_h + 5))


def test_lemons_are_a_mixture():
    solved = Solved(fleet={"lemon_share": 0.1}, faults={"dead": {"lemon_factor": 8}})
    assert solved["availability"] == close(0.9 / (1 + R * 5) + 0.1 / (1 + 8 * R * 5))
    assert solved["host_mttf_h"] == close(0.9 / R + 0.1 / (8 * R))
    assert solved["hosts_down_p99"] is None


def test_long_regimes_are_a_mixture_too():
    regimes = {"calm": {"mean_days": 9e10}, "storm": {"mean_days": 1e10, "rate_factor": 8}}
    solved = Solved(regimes=regimes)
    assert solved["availability"] == close(0.9 / (1 + R * 5) + 0.1 / (1 + 8 * R * 5))
    assert solved["hosts_down_p99"] is None


def test_no_faults_at_all():
    solved = Solved(only(), repair={"shifts": {"all": {}}})
    assert (solved["availability"], solved["faults"], solved["host_mttf_h"]) == (1, 0, None)
    assert set(solved.curve) == {1}


@pytest.mark.parametrize(
    ("change", "state"),
    [
        ({"faults": {"dead": {"detect_h": None}}}, "down.undetected"),
        ({"repair": {"shifts": {"none": {"technicians": 0}}}}, "fru_swap.awaiting_technician"),
        ({"faults": {"dead": {"detect_h": None}}, "repair": {"shifts": {"all": {}}}}, "down.undetected"),
    ],
)
def test_outages_that_never_end(change, state):
    solved = Solved(change)
    assert (solved["availability"], solved["hosts_down_p99"], solved[state]) == (0, 300, close(1))
    assert solved.curve == close(np.exp(-R * solved.hours))
    assert "no host serves" in solved.warnings


def test_a_very_rare_fault_that_never_ends_is_not_cut_away():
    rare = {"rate_per_1000_host_days": 1e-12, "detect_h": None, "fixed_by": {"swap": 1}}
    solved = Solved(faults={"rare": rare})
    assert (solved["availability"], solved.curve[-1]) == (0, close(1 / (1 + R * 5)))


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"fleet": {"hosts": 5000}, "repair": {"shifts": {"all": {}}}}, "fleet.hosts"),
        (
            {
                "faults": {
                    "flap": {
                        "rate_per_1000_host_days": 240,
                        "effect": "straggle",
                        "clears_h": exponential(1e6),
                    }
                }
            },
            "faults.flap",
        ),
    ],
)
def test_too_many_states(change, key, monkeypatch):
    monkeypatch.setattr(exploration, "MAX_STATES", 100)
    with pytest.raises(fleetsim.InputError, match=f"^{key}: .* states"):
        Solved(change)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_the_simulator_agrees(family):
    chain = generated(family, seed=0)
    exact, runs = figures(fleetsim.exact(chain)), fleetsim.simulate(chain).replicates
    assert_agrees(runs["availability"], exact["availability"], precision=(1 - exact["availability"]) / 3)
    for name, expected in exact.items():
        if expected > 0.01:
            assert_agrees(runs[name], expected, precision=expected)
        elif not expected:
            assert runs[name].max() < 1e-12, name


@pytest.mark.slow
def test_intervals_cover_the_exact_value_as_often_as_they_claim():
    assert 0.90 <= coverage(seeds=200, replicates=3) <= 0.99

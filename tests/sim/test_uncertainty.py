"""Doubt about keys reaches the intervals."""

import math

import numpy as np
import pytest

import fleetsim
from fleetsim.results.pairs import Pairs, margin_of_pairs
from fleetsim.scenario.uncertainty import drawn
from tests.support import exponential, run, scenario

RATE = "faults.gpu.rate_per_1000_host_days"
FLEET = {
    "fleet": {"hosts": 100},
    "faults": {"gpu": {"rate_per_1000_host_days": 40, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": exponential(0.01)}}},
    "run": {"days": 5},
}


@pytest.mark.parametrize(("doubt", "pairs"), [(0, 10), (0.3, 10), (1, 10), (5, 10), (1, 3), (1, 100)])
def test_the_interval_holds_the_mean_of_the_true_keys(doubt, pairs):
    random = np.random.default_rng(1)
    values = doubt * random.normal(size=(pairs, 1, 4000)) + random.normal(size=(pairs, 2, 4000))
    values = values.reshape(-1, 4000)
    tally = Pairs()
    for replicate in values:
        tally.add(replicate)
    covered = np.abs(values.mean(axis=0) - doubt * random.normal(size=4000)) < tally.margins
    assert 0.92 < covered.mean() < (0.99 if doubt >= 1 else 1.001)
    assert margin_of_pairs(values[:, 0].tolist()) == pytest.approx(tally.margins[0])


def test_a_doubtful_rate_spreads_the_count_as_a_poisson_lognormal():
    result = run(FLEET, uncertainty={"few": {RATE: 0.5}}, run={"replicates": 100})
    counts, entry = result.replicates["faults"], result.summary["metrics"]["faults"]
    expected = 20 * math.exp(0.5**2 / 2)
    doubt = expected * math.sqrt(math.expm1(0.5**2))
    assert counts.mean() == pytest.approx(expected, rel=0.2)
    assert counts.std() == pytest.approx(math.sqrt(expected + doubt**2), rel=0.25)
    assert (entry["high"] - entry["low"]) / 2 == pytest.approx(1.96 * doubt, rel=0.3)
    assert "uncertainty" in str(result)


def test_keys_of_one_source_move_together_each_on_its_scale():
    loadings = {
        RATE: 1,
        "faults.gpu.batch_chance": -1,
        "faults.gpu.batch_hosts": 1,
        "repair.remedies.swap.time_h.means.1": 0.5,
    }
    mixture = {"dist": "mixture", "weights": [1, 1], "means": [1, 10]}
    before = scenario(
        FLEET,
        faults={"gpu": {"batch_chance": 0.5, "batch_hosts": 3}},
        repair={"remedies": {"swap": {"time_h": mixture}}},
        uncertainty={"one": loadings},
    )
    after = drawn(before, lambda source: math.log(4))
    fault = after.faults["gpu"]
    moved = (fault.rate_per_1000_host_days, fault.batch_chance, fault.batch_hosts)
    assert moved == pytest.approx((160, 0.2, 6))
    assert after.repair.remedies["swap"].time_h.means == pytest.approx((1, 20))
    far = drawn(before, lambda source: 9.0).faults["gpu"]
    assert far.rate_per_1000_host_days == pytest.approx(40 * math.exp(3))


def test_an_override_changes_one_loading(tmp_path):
    (tmp_path / "s.yaml").write_text(f"extends: tpu_pod\nuncertainty: {{a: {{{RATE}: 0.3}}}}")
    loaded = fleetsim.load_scenario(tmp_path / "s.yaml", [f"uncertainty.a.{RATE}=0.1"])
    assert loaded.uncertainty == {"a": {RATE: 0.1}}


def test_a_key_without_a_number_is_warned_of_and_one_that_cannot_move_is_refused():
    result = run(FLEET, uncertainty={"few": {"faults.gone.batch_chance": 0.3, RATE: 0.1}})
    (warning,) = (w for w in result.summary["warnings"] if "hold no number" in w)
    assert "faults.gone.batch_chance" in warning
    assert RATE not in warning
    with pytest.raises(fleetsim.InputError, match=r"^uncertainty\.few: 'fleet\.hosts' is not"):
        scenario(FLEET, uncertainty={"few": {"fleet.hosts": 0.3}})


def test_risk_refuses_doubt_that_it_would_leave_out():
    with pytest.raises(fleetsim.InputError, match="uncertainty=null"):
        fleetsim.risk(scenario(FLEET, jobs={"j": {"hosts": 4}}, uncertainty={"few": {RATE: 0.3}}))

"""A fault's long-run rate, such as operators would know from their records."""

import math
from statistics import fmean

from fleetsim.models.regimes import long_run_shares
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.schema import Scenario


def strikes_per_h(scenario: Scenario, fault: str, hosts: int, stress: float = 1.0) -> float:
    """How often it strikes any of so many busy neighbors. A rack or a batch counts once."""
    mode, fleet = scenario.faults[fault], scenario.fleet
    per_host_h = mode.rate_per_host_h * _mean_factor(scenario, fault)
    if mode.scope == "rack":
        strikes = per_host_h * math.ceil(hosts / fleet.hosts_per_rack)
    elif mode.batch_chance:
        # A batch is 2 plus a geometric number of hosts, which gives its chance of missing them all.
        share = hosts / fleet.hosts
        misses = (1 - share) ** 2 / (1 + (mode.batch_hosts - 2) * share)
        hits = (1 - mode.batch_chance) * share + mode.batch_chance * (1 - misses)
        strikes = per_host_h * fleet.hosts / mode.mean_batch(fleet.hosts) * hits
    else:
        strikes = per_host_h * hosts
    return stress * strikes + hosts * _wears_out_per_h(scenario, fault)


def mean_rate_per_host_h(scenario: Scenario, fault: str) -> float:
    rate_per_host_h = scenario.faults[fault].rate_per_host_h
    return rate_per_host_h * _mean_factor(scenario, fault) + _wears_out_per_h(scenario, fault)


def _mean_factor(scenario: Scenario, fault: str) -> float:
    mode = scenario.faults[fault]
    factor = 1 + scenario.fleet.lemon_share * (mode.lemon_factor - 1)
    if regimes := scenario.regimes:
        factor *= float(
            long_run_shares(regimes) @ [factor_for(r.rate_factor, fault) for r in regimes.values()]
        )
    return factor * math.prod(fmean(cycle) for _, cycle in mode.calendar)


def _wears_out_per_h(scenario: Scenario, fault: str) -> float:
    mode = scenario.faults[fault]
    return scenario.bom.in_a_host(mode.unit) / (24 * mean_of(mode.life_days)) if mode.life_days else 0.0

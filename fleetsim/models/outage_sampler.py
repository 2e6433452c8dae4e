"""The outages of a scenario that a fit wrote, drawn as whole arrays and without the event loop.

A fit checks itself against hundreds of logs as long as its own, which this makes affordable. It knows only
what a fit writes: crashes that one remedy fixes with no wait, relapses, batches, lemons and regimes.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fleetsim.models.arrays import Floats
from fleetsim.models.outage_history import Outages, Places, followed
from fleetsim.models.regimes import draw_path
from fleetsim.scenario.draws import Draw, Exponential, Lognormal, Mixture, Weibull
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.faults import FaultMode
from fleetsim.scenario.playbooks import playbook_for
from fleetsim.scenario.schema import Scenario


class _Strikes(NamedTuple):
    """By host and then by time. The hosts of one incident share its repairs and relapses."""

    hosts: Places
    time_h: Floats
    incidents: Places
    causes: Places


def draw_outages(scenario: Scenario, generator: Generator) -> Outages:
    warmup_h = 24 * scenario.run.known_warmup_days
    horizon_h = warmup_h + 24 * scenario.run.days
    strikes = _strikes(scenario, generator, horizon_h)
    owners, start_h, end_h = _courses(scenario, generator, strikes, warmup_h, horizon_h)
    columns = (strikes.hosts[owners], strikes.causes[owners], start_h, end_h)
    return Outages(scenario.fleet.hosts, horizon_h, *columns).between(warmup_h, horizon_h)


def _courses(
    scenario: Scenario, generator: Generator, strikes: _Strikes, warmup_h: float, horizon_h: float
) -> tuple[Places, Floats, Floats]:
    """The strike, start and end of each outage that outlasts the warm-up, relapses included.

    Each strike is followed as if it found its host serving. Then those that did not are left out.
    """
    # One sorted axis holds the timelines of all hosts, end to end.
    keys = np.append(strikes.hosts * (horizon_h + 1) + strikes.time_h, np.inf)
    successors = np.zeros(len(strikes.hosts), np.int64)
    owners, start_h = np.arange(len(successors)), strikes.time_h
    chains: list[tuple[Places, Floats, Floats]] = []
    while not chains or len(owners):
        end_h, relapse_h = _luck(scenario, generator, strikes.incidents[owners], strikes.causes[owners])
        end_h += start_h
        seen = end_h >= warmup_h
        chains.append((owners[seen], start_h[seen], end_h[seen]))
        floors = strikes.hosts[owners] * (horizon_h + 1)
        successors[owners] = np.maximum(
            np.searchsorted(keys, floors + np.minimum(end_h, horizon_h)), owners + 1
        )
        # A fresh strike ends the wait for a relapse, since its repair cures both.
        relapses = end_h + relapse_h < np.minimum(keys[successors[owners]] - floors, horizon_h)
        owners, start_h = owners[relapses], (end_h + relapse_h)[relapses]
    struck = np.zeros(len(successors), np.bool_)
    struck[followed(successors)] = True
    owners, start_h, end_h = map(np.concatenate, zip(*chains, strict=True))
    kept = np.flatnonzero(struck[owners])
    kept = kept[np.argsort(owners[kept], kind="stable")]
    return owners[kept], start_h[kept], end_h[kept]


def _strikes(scenario: Scenario, generator: Generator, horizon_h: float) -> _Strikes:
    fleet_hosts = scenario.fleet.hosts
    lemons = generator.random(fleet_hosts) < scenario.fleet.lemon_share
    changes_h, path = draw_path(scenario.regimes, generator, 0, horizon_h) if scenario.regimes else ([], [])
    edges_h, parts, count = np.array([0, *changes_h, horizon_h]), [], 0
    for cause, (name, mode) in enumerate(scenario.faults.items()):
        factors = [factor_for(regime.rate_factor, name) for regime in path] or [1.0]
        worn_h = np.append(0.0, np.cumsum(np.diff(edges_h) * factors))
        for factor, pool in _layers(mode.lemon_factor, lemons):
            a_host = factor * mode.rate_per_host_h / mode.mean_batch(fleet_hosts) * worn_h[-1]
            sizes = _sizes(mode, a_host, len(pool), fleet_hosts, generator)
            time_h = np.interp(generator.random(len(sizes)) * worn_h[-1], worn_h, edges_h)
            incidents = np.repeat(np.arange(len(sizes)), sizes)
            # Hosts are alike, so a batch may as well take neighbors.
            places = generator.integers(len(pool), size=len(sizes))[incidents] + np.arange(len(incidents))
            causes = np.full(len(incidents), cause)
            parts.append((pool[places % len(pool)], time_h[incidents], count + incidents, causes))
            count += len(sizes)
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    parts.clear()
    order = np.argsort(columns[0] * (horizon_h + 1) + columns[1])
    return _Strikes(*(column[order] for column in columns))


def _layers(lemon_factor: float, lemons: np.ndarray) -> Iterator[tuple[float, Places]]:
    """The factor on the rate that all hosts bear, and then the rest with the hosts that bear it."""
    yield min(1.0, lemon_factor), np.arange(len(lemons))
    worse = np.flatnonzero(lemons == (lemon_factor > 1))
    if lemon_factor != 1 and len(worse):
        yield abs(lemon_factor - 1), worse


def _sizes(mode: FaultMode, a_host: float, pool: int, fleet_hosts: int, generator: Generator) -> Places:
    """How many hosts of the pool each incident takes, where `a_host` incidents begin at each host."""
    singles = np.ones(generator.poisson(a_host * (1 - mode.batch_chance) * pool), np.int64)
    batches = generator.poisson(a_host * mode.batch_chance * fleet_hosts)
    aimed = np.minimum(1 + generator.geometric(1 / (mode.batch_hosts - 1), batches), fleet_hosts)
    return np.append(singles, generator.hypergeometric(pool, fleet_hosts - pool, aimed))


def _luck(
    scenario: Scenario, generator: Generator, incidents: Places, causes: Places
) -> tuple[Floats, Floats]:
    """The time of each repair, and from its end to the relapse, which is infinite if it holds."""
    repair_h, relapse_h = np.zeros(len(causes)), np.full(len(causes), np.inf)
    for cause, (name, mode) in enumerate(scenario.faults.items()):
        (remedy,) = playbook_for(scenario, name)
        these = causes == cause
        distinct, places = np.unique(incidents[these], return_inverse=True)
        repair_h[these] = _draws(scenario.repair.remedies[remedy].time_h, generator, len(distinct))[places]
        if mode.relapse_h:
            holds = generator.random(len(distinct)) >= mode.relapses[remedy]
            delays_h = _draws(mode.relapse_h, generator, len(distinct))
            relapse_h[these] = np.where(holds, np.inf, delays_h)[places]
    return repair_h, relapse_h


def _draws(draw: Draw, generator: Generator, count: int) -> Floats:
    match draw:
        case Exponential(mean=mean):
            return generator.exponential(mean, count)
        case Lognormal(mean=mean, sigma=sigma):
            return generator.lognormal(math.log(mean) - sigma**2 / 2, sigma, count)
        case Weibull(mean=mean, shape=shape):
            return mean / math.gamma(1 + 1 / shape) * generator.weibull(shape, count)
        case Mixture(weights=weights, means=means):
            return generator.exponential(generator.choice(means, count, p=np.divide(weights, sum(weights))))
    raise NotImplementedError(f"no fit writes {draw}")

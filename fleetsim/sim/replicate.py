"""Run one replicate, a day at a time."""

import gc
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from fleetsim.scenario.members import local_name
from fleetsim.scenario.run import Run
from fleetsim.scenario.uncertainty import drawn
from fleetsim.sim.clock import Clock
from fleetsim.sim.cluster import Cluster, Commons, Setup
from fleetsim.sim.federation import Clusters, FederationSetup
from fleetsim.sim.figures import Daily, Figures
from fleetsim.sim.ledger import Sinks
from fleetsim.sim.measures import measure
from fleetsim.sim.meter import Mains
from fleetsim.sim.streams import ALL_CLUSTERS, Streams

CLUSTER = "main"
_WORTH_COLLECTING_S = 2.0
AnySetup = Setup | FederationSetup


class Outcome(NamedTuple):
    figures: Figures
    daily: Daily
    sketches: dict[str, Any]
    """What the report draws of one replicate alone."""
    clusters: dict[str, "Outcome"]


class _Days(Protocol):
    def open_day(self) -> None: ...
    def close_day(self) -> None: ...
    def close(self) -> None: ...


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Most of what a replicate makes is freed at once, so looking for cycles often finds few."""
    thresholds, started_s = gc.get_threshold(), time.process_time()
    gc.set_threshold(thresholds[0] and max(thresholds[0], 5000))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
    if time.process_time() - started_s > _WORTH_COLLECTING_S:  # Or the next one would start beside it.
        gc.collect()


@_fewer_collections()
def run_replicate(setup: AnySetup, replicate: int, sinks_of: Callable[[str], Sinks] | None = None) -> Outcome:
    """`sinks_of` gives the event logs of a cluster by its name."""
    run = setup.scenario.run
    setup = _as_drawn(setup, Streams(run.seed, replicate // 2, ALL_CLUSTERS))
    env = Clock(initial_time=0.0 - run.known_warmup_days * 24)
    if isinstance(setup, Setup):
        streams, commons = (
            Streams(run.seed, replicate, CLUSTER),
            Commons(Mains(env, run.days, is_shared=False)),
        )
        cluster = Cluster(env, setup, streams, commons, sinks_of(CLUSTER) if sinks_of else None)
        _run_days(env, run, cluster)
        return _outcome_of(setup, cluster)
    clusters = Clusters(env, setup, replicate, sinks_of)
    _run_days(env, run, clusters)
    figures, daily = measure(setup.whole, clusters.ledger, clusters.recovery_h)
    incidents: Figures = {
        ("incidents", local_name(name, incident)): count
        for name, cluster in clusters.by_name.items()
        for incident, count in cluster.incidents_seen.items()
    }
    return Outcome(
        figures | incidents,
        {**daily, **clusters.daily_stock()},
        {"power": clusters.power.trace()},
        {name: _outcome_of(setup.clusters[name], each) for name, each in clusters.by_name.items()},
    )


def _as_drawn(setup: AnySetup, of_pair: Streams) -> AnySetup:
    """Two replicates share a draw of the uncertain keys, so that its effect can be told from their luck."""

    def one(own: Setup) -> Setup:
        scenario = drawn(own.scenario, lambda source: of_pair.generator("uncertainty", source).normal())
        return replace(own, scenario=scenario)

    if isinstance(setup, Setup):
        return one(setup)
    return replace(setup, clusters={name: one(own) for name, own in setup.clusters.items()})


def _outcome_of(setup: Setup, cluster: Cluster) -> Outcome:
    surprises = {("surprises", name): count for name, count in cluster.surprises().items()}
    figures, daily = measure(setup.scenario, cluster.ledger, cluster.recovery_h)
    cluster.ledger.days.clear()  # The cluster is a web of cycles, which would keep them for long.
    incidents = {("incidents", name): count for name, count in cluster.incidents_seen.items()}
    return Outcome(figures | surprises | incidents, daily, cluster.sketches(), {})


def _run_days(env: Clock, run: Run, model: _Days) -> None:
    if run.known_warmup_days:
        env.run_until(0.0)
        model.close_day()
    for day in range(1, math.ceil(run.days) + 1):
        model.open_day()
        env.run_until(min(day, run.days) * 24)
        model.close_day()
    model.close()

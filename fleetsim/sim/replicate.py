"""Run one replicate, a day at a time."""

import math
from typing import Any, NamedTuple

from simpy import Environment

from fleetsim.sim.clock import Clock
from fleetsim.sim.cluster import Cluster, Setup
from fleetsim.sim.figures import Figures
from fleetsim.sim.ledger import Sinks
from fleetsim.sim.measures import daily_of, figures_of
from fleetsim.sim.streams import Streams

CLUSTER = "main"


class Outcome(NamedTuple):
    figures: Figures
    daily: dict[str, list[float]]
    pod_map: dict[str, Any] | None


def run_replicate(setup: Setup, replicate: int, sinks: Sinks | None = None) -> Outcome:
    scenario, run = setup.scenario, setup.scenario.run
    env = Clock(initial_time=0.0 - run.warmup_days * 24)
    cluster = Cluster(env, setup, Streams(run.seed, replicate, CLUSTER), sinks)
    if run.warmup_days:
        _run_until(env, 0.0)
        cluster.close_day()
    for day in range(1, math.ceil(run.days) + 1):
        cluster.open_day()
        _run_until(env, min(day, run.days) * 24)
        cluster.close_day()
    cluster.close()
    surprises = {("surprises", name): count for name, count in cluster.surprises().items()}
    figures = figures_of(scenario, cluster.ledger, cluster.recovery_h)
    return Outcome(figures | surprises, daily_of(scenario, cluster.ledger), cluster.pod_map.drawing)


def _run_until(env: Environment, time_h: float) -> None:
    """Stop ahead of the events of that instant, which belong to the next day."""
    if time_h > env.now:
        env.run(until=time_h)

"""Run one replicate, a day at a time."""

import math
from typing import NamedTuple

from simpy import Environment

from fleetsim.sim.clock import Clock
from fleetsim.sim.cluster import Cluster, Setup
from fleetsim.sim.ledger import EventSink
from fleetsim.sim.measures import Figures, daily_of, figures_of
from fleetsim.sim.streams import Streams

CLUSTER = "main"


class Outcome(NamedTuple):
    figures: Figures
    daily: dict[str, list[float]]


def run_replicate(setup: Setup, replicate: int, events: EventSink | None = None) -> Outcome:
    scenario, run = setup.scenario, setup.scenario.run
    env = Clock(initial_time=0.0 - run.warmup_days * 24)
    cluster = Cluster(env, setup, Streams(run.seed, replicate, CLUSTER), events)
    if run.warmup_days:
        _run_until(env, 0.0)
        cluster.close_day()
    for day in range(1, math.ceil(run.days) + 1):
        cluster.open_day()
        _run_until(env, min(day, run.days) * 24)
        cluster.close_day()
    cluster.check()
    surprises = {("surprises", name): count for name, count in cluster.surprises().items()}
    figures = figures_of(scenario, cluster.ledger, cluster.recovery_h)
    return Outcome(figures | surprises, daily_of(scenario, cluster.ledger))


def _run_until(env: Environment, time_h: float) -> None:
    """Stop ahead of the events of that instant, which belong to the next day."""
    if time_h > env.now:
        env.run(until=time_h)

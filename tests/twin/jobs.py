"""A training job that runs one whole step at a time, and logs each step, write and pause."""

import math
from dataclasses import dataclass
from operator import mul

import simpy

from tests.twin.clock import MINUTE
from tests.twin.draws import draw, jitters
from tests.twin.network import exposed_allreduce_s
from tests.twin.workers import Workers


@dataclass(slots=True)
class Step:
    start: float
    end: float  # earlier than planned, if a crash cut it short
    seconds: float  # as planned: the sum of the next four
    useful: float  # what it would have taken on healthy hosts, with the same jitter
    stragglers: float
    slow_network: float
    stale_offsets: float
    without_offsets: float
    computing: float  # summed over hosts, each the mean of its workers
    lost: bool = False


@dataclass(slots=True)
class Pause:
    start: float
    end: float


class Job:
    """Its phase is waiting, restart, running, drained (saved, and ready for an eviction) or hung."""

    def __init__(self, fleet, spec):
        self.fleet, self.env, self.spec = fleet, fleet.env, spec
        per_host = fleet.scenario.fleet.accelerators_per_host
        self.size = spec.hosts or math.prod(spec.shape) // per_host
        self.hosts = []
        self.phase = "waiting"
        self.process = None
        self.should_evict = False
        self.steps, self.unsaved, self.writes, self.retunes = [], [], [], []
        self.workers, self.state_seen = Workers(self), None
        self.jitters = jitters(fleet.rng, spec.jitter, self.workers.count)
        self.healthy_network_s = exposed_allreduce_s(fleet.scenario, spec, [[]] * self.size)

    def start(self, *, restart):
        self.phase = "restart" if restart else "running"
        self.process = self.env.process(self._run())

    def look(self):
        """Takes in the state of its hosts, for the steps that begin from now on."""
        state = [(host, *host.faults) for host in self.hosts]
        if self.phase in ("restart", "running") and state != self.state_seen:
            self.state_seen = state
            self.workers.look()
            faults_by_host = [host.faults for host in self.hosts]
            self.network_s = exposed_allreduce_s(self.fleet.scenario, self.spec, faults_by_host)

    def crash(self):
        self.fleet.books.count("interruptions")
        if self.process.is_alive:
            self.process.interrupt()
        for entry in self.steps[-1:] + self.writes[-1:] + self.retunes[-1:]:
            entry.end = min(entry.end, self.env.now)
        for step in self.unsaved:
            step.lost = True
        self.unsaved = []
        self.phase = "hung"

    def _run(self):
        try:
            if self.phase == "restart":
                self.workers.stop()
                yield self.env.timeout(draw(self.fleet.rng, self.spec.restart_min) * MINUTE)
                self._enter("running")
            yield from self._train()
            self._enter("drained")
        except simpy.Interrupt:
            pass

    def _enter(self, phase):
        self.phase = phase
        self.fleet.changed()

    def _train(self):
        """Runs until an eviction. Writes fall on the nearest end of a step, and the rounding carries over."""
        every = self.spec.checkpoint_min
        interval = math.inf if every in ("ideal", "never") else every * MINUTE
        until_write = interval
        while not self.should_evict:
            seconds = self._begin_step()
            self.workers.until_retune -= seconds
            yield self.env.timeout(seconds)
            until_write -= seconds
            if until_write < seconds / 2:
                until_write += interval
                yield from self._write()
                self.workers.until_retune -= min(
                    self.spec.checkpoint_write_s, self.env.now - self.workers.since
                )
                if self.should_evict:
                    return
            if self.workers.until_retune < seconds / 2 and self.workers.retune():
                yield from self._pause()
        if every != "ideal":
            yield from self._write()

    def _begin_step(self):
        spec, workers, jitter = self.spec, self.workers, next(self.jitters)
        actual, best = workers.actual.seconds(jitter), workers.best.seconds(jitter)
        with_all_nics, healthy = workers.best_with_all_nics.seconds(jitter), workers.healthy.seconds(jitter)
        seconds = actual + self.network_s
        step = Step(
            start=self.env.now,
            end=self.env.now + seconds,
            seconds=seconds,
            useful=healthy + self.healthy_network_s,
            stragglers=with_all_nics - healthy,
            slow_network=best - with_all_nics + self.network_s - self.healthy_network_s,
            stale_offsets=actual - best,
            without_offsets=workers.no_offsets.seconds(jitter) + self.network_s,
            computing=sum(map(mul, workers.actual.compute, jitter)) / spec.workers_per_host,
        )
        self.steps.append(step)
        if spec.checkpoint_min != "ideal":
            self.unsaved.append(step)
        return seconds

    def _pause(self):
        self.retunes.append(Pause(self.env.now, self.env.now + self.spec.retune_s))
        yield self.env.timeout(self.spec.retune_s)

    def _write(self):
        self.writes.append(Pause(self.env.now, self.env.now + self.spec.checkpoint_write_s))
        yield self.env.timeout(self.spec.checkpoint_write_s)
        self.unsaved = []

"""A training job that runs one whole step at a time, and logs each step and each checkpoint write."""

import math
from dataclasses import dataclass

import simpy

from tests.twin.clock import MINUTE
from tests.twin.draws import draw
from tests.twin.hosts import slowdown
from tests.twin.network import exposed_allreduce_s


@dataclass(slots=True)
class Step:
    start: float
    end: float  # earlier than planned, if a crash cut it short
    seconds: float  # as planned: the sum of the next three
    useful: float  # what it would have taken on healthy hosts, with the same jitter
    stragglers: float
    slow_network: float
    computing: float  # summed over hosts
    lost: bool = False


@dataclass(slots=True)
class Write:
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
        self.steps, self.unsaved, self.writes = [], [], []
        self.healthy_network_s = exposed_allreduce_s(fleet.scenario, spec, [[]] * self.size)

    def start(self, *, restart):
        self.phase = "restart" if restart else "running"
        self.process = self.env.process(self._run())

    def crash(self):
        self.fleet.books.count("interruptions")
        if self.process.is_alive:
            self.process.interrupt()
        for entry in self.steps[-1:] + self.writes[-1:]:
            entry.end = min(entry.end, self.env.now)
        for step in self.unsaved:
            step.lost = True
        self.unsaved = []
        self.phase = "hung"

    def _run(self):
        try:
            if self.phase == "restart":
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
            yield self.env.timeout(seconds)
            until_write -= seconds
            if until_write < seconds / 2:
                until_write += interval
                yield from self._write()
                if self.should_evict:
                    return
        if every != "ideal":
            yield from self._write()

    def _begin_step(self):
        spec, gauss = self.spec, self.fleet.rng.gauss
        healthy = [spec.compute_s * math.exp(gauss(0, spec.jitter)) for _ in self.hosts]
        actual, network_s = healthy, self.healthy_network_s
        faults_by_host = [host.faults for host in self.hosts]
        if any(faults_by_host):
            actual = [s * slowdown(f) if f else s for s, f in zip(healthy, faults_by_host, strict=True)]
            network_s = exposed_allreduce_s(self.fleet.scenario, spec, faults_by_host)
        seconds = max(actual) + network_s
        step = Step(
            start=self.env.now,
            end=self.env.now + seconds,
            seconds=seconds,
            useful=max(healthy) + self.healthy_network_s,
            stragglers=max(actual) - max(healthy),
            slow_network=network_s - self.healthy_network_s,
            computing=sum(actual),
        )
        self.steps.append(step)
        if spec.checkpoint_min != "ideal":
            self.unsaved.append(step)
        return seconds

    def _write(self):
        self.writes.append(Write(self.env.now, self.env.now + self.spec.checkpoint_write_s))
        yield self.env.timeout(self.spec.checkpoint_write_s)
        self.unsaved = []

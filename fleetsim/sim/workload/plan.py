"""What is fixed for a whole run about a named job, a service's replicas, or a class's jobs of one size."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from fleetsim.models.arrays import Floats
from fleetsim.models.checkpoints import Cycle, best_interval_h
from fleetsim.models.fabric_repairs import fabric_clears_per_h
from fleetsim.models.rates import strikes_per_h
from fleetsim.policies.degraded import DegradedPolicy
from fleetsim.policies.drain import DrainPolicy
from fleetsim.policies.offsets import OffsetsPolicy
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import course_of, loss_of, stops_jobs
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.geometry import Footprint, footprint_for, footprint_of, footprints_among
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.playbooks import symptom_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import Entry
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.streams import KeyedDraw, Streams, keyed, label
from fleetsim.sim.workload.collective import Collective
from fleetsim.sim.workload_books import JobAccount

_Policy = TypeVar("_Policy")


class Chosen(NamedTuple, Generic[_Policy]):
    key: str
    name: str
    make: Callable[[], _Policy]
    """Each job has a policy of its own."""


class JobPolicies(NamedTuple):
    degraded: Chosen[DegradedPolicy]
    offsets: Chosen[OffsetsPolicy]
    drain: Chosen[DrainPolicy]


@dataclass(frozen=True, eq=False)
class JobPlan:
    name: str
    spec: Job
    scenario: Scenario
    is_queued: bool
    account: JobAccount
    footprint: Footprint
    asked: int
    """Accelerators."""
    accelerators: int
    """Those that it works on: fewer than it asked for while it is shrunk."""
    padding: int
    """The rest of its whole hosts or its slice."""
    cycle: Cycle | None
    """None for ideal checkpoints, which cost nothing and lose nothing."""
    restart_min: KeyedDraw
    policies: JobPolicies
    collective: Collective
    streams: Streams
    speeds: Callable[[int], Floats]
    """Given the workers a host, a standard normal for each in the fleet. Drawn once, when first needed."""
    crashes_per_h: float
    """Like `clears_per_h`, a long-run rate that operators would know from their records."""
    clears_per_h: dict[str, float]
    """By symptom."""
    uses_store: bool
    """Its checkpoints go through the shared storage."""
    size: float = 1.0
    """The share of the work of a whole step that each of its steps does."""
    _resized: dict[Footprint, "JobPlan"] = field(default_factory=dict)

    @cached_property
    def footprints(self) -> tuple[Footprint, ...]:
        """All on which it can run, from the least to the one that it asked for."""
        hosts, step = self.footprint.hosts, self.spec.hosts_per_replica
        least = math.ceil(self.spec.min_size_share * self.asked / self._per_host / step - 1e-9) * step
        return (*footprints_among(self.scenario, range(max(step, least), hosts, step)), self.footprint)

    def on(self, footprint: Footprint) -> "JobPlan":
        """The plan for one of its `footprints`."""
        if footprint is self.footprint:
            return self
        if footprint not in self._resized:
            self._resized[footprint] = replace(
                self,
                footprint=footprint,
                accelerators=footprint.accelerators(self._per_host),
                size=footprint.accelerators(self._per_host) / self.asked,
                padding=0,
                collective=Collective(self.scenario, self.spec, footprint),
                crashes_per_h=self.crashes_per_h * footprint.hosts / self.footprint.hosts,
            )
        return self._resized[footprint]

    @property
    def _per_host(self) -> int:
        return self.scenario.fleet.accelerators_per_host


class Planner:
    def __init__(
        self,
        scenario: Scenario,
        log: FaultLog,
        policies: dict[str, JobPolicies],
        streams: Streams,
        ledger: Ledger,
    ) -> None:
        self._scenario, self._policies, self._streams, self._ledger = scenario, policies, streams, ledger
        self._bursts, self._clears_per_h = _bursts(scenario, log), _clears_per_h(scenario)
        self._speeds: dict[int, Floats] = {}
        self._queued: dict[tuple[str, int], JobPlan] = {}

    def standing(self, entry: Entry) -> JobPlan:
        footprint = footprint_of(self._scenario, entry)
        accounts = self._ledger.services if entry.section == "services" else self._ledger.accounts
        asked = footprint.accelerators(self._scenario.fleet.accelerators_per_host)
        return self._plan(entry, footprint, asked, accounts.setdefault(entry.name, JobAccount()))

    def queued(self, name: str, accelerators: int) -> JobPlan:
        if plan := self._queued.get((name, accelerators)):
            return plan
        entry = Entry("queue.classes", name, self._scenario.queue.all_classes[name].as_job(accelerators))
        footprint = footprint_for(self._scenario, accelerators)
        assert footprint, "the input checks refuse a job that could never run"
        up_to = 1 << (accelerators - 1).bit_length()
        account = self._ledger.queued.setdefault((name, up_to), JobAccount())
        plan = self._queued[name, accelerators] = self._plan(entry, footprint, accelerators, account)
        return plan

    def _plan(self, entry: Entry, footprint: Footprint, asked: int, account: JobAccount) -> JobPlan:
        scenario, spec = self._scenario, entry.job
        crashes_per_h = _crashes_per_h(scenario, spec, footprint.hosts, self._bursts)
        return JobPlan(
            name=entry.name,
            spec=spec,
            scenario=scenario,
            is_queued=entry.section == "queue.classes",
            account=account,
            footprint=footprint,
            asked=asked,
            accelerators=asked,
            padding=footprint.accelerators(scenario.fleet.accelerators_per_host) - asked,
            cycle=_cycle(scenario, spec, crashes_per_h),
            restart_min=keyed(spec.restart_min, label("restart", entry.name)),
            policies=self._policies[entry.key],
            collective=Collective(scenario, spec, footprint),
            streams=self._streams,
            speeds=self._speeds_for,
            crashes_per_h=crashes_per_h,
            clears_per_h=self._clears_per_h,
            uses_store=spec.checkpoint_gbyte > 0,
        )

    def _speeds_for(self, per_host: int) -> Floats:
        if per_host not in self._speeds:
            shape = self._scenario.fleet.hosts, per_host
            self._speeds[per_host] = self._streams.generator("speed", per_host).standard_normal(shape)
        return self._speeds[per_host]


def transfer_h(scenario: Scenario, spec: Job) -> float:
    """Of a checkpoint to or from the store, with all its bandwidth."""
    return spec.checkpoint_gbyte / (scenario.storage.gbyte_s or math.inf) / 3600


def _cycle(scenario: Scenario, spec: Job, crashes_per_h: float) -> Cycle | None:
    write_h = spec.checkpoint_write_s / 3600 + transfer_h(scenario, spec)
    match spec.checkpoint_min:
        case "ideal":
            return None
        case "never":
            return Cycle(math.inf, write_h)
        case "auto":
            interval_h = best_interval_h(crashes_per_h, write_h)
            return Cycle(interval_h, write_h) if interval_h else None
        case minutes:
            return Cycle(minutes / 60, write_h)


def _bursts(scenario: Scenario, log: FaultLog) -> Counter[int]:
    """How often each number of logged outages starts within a minute, and so stops a job only once."""
    sizes: list[int] = []
    first_h = -math.inf
    for start_h in sorted(log.start_h[log.start_h < scenario.run.days * 24].tolist()):
        if start_h > first_h + 1 / 60:
            first_h = start_h
            sizes.append(0)
        sizes[-1] += 1
    return Counter(sizes)


def _crashes_per_h(scenario: Scenario, spec: Job, hosts: int, bursts: Counter[int]) -> float:
    misses = 1 - hosts / scenario.fleet.hosts
    replayed = sum(count * (1 - misses**size) for size, count in bursts.items()) / (scenario.run.days * 24)
    stopping = [
        f for f in scenario.faults if any(stops_jobs(scenario, stage) for stage in course_of(scenario, f))
    ]
    return replayed + sum(strikes_per_h(scenario, f, hosts, factor_for(spec.stress, f)) for f in stopping)


def _clears_per_h(scenario: Scenario) -> dict[str, float]:
    """Slow faults that share a symptom cannot be told apart, so the longest-lived one speaks for all."""
    rates: dict[str, float] = {}
    for name, mode in scenario.faults.items():
        if not loss_of(scenario, name).whole_host:
            rate = 0.0 if mode.clears_h is None else 1 / max(mean_of(mode.clears_h), 1e-9)
            symptom = symptom_of(scenario, name)
            rates[symptom] = min(rate, rates.get(symptom, math.inf))
    return rates | fabric_clears_per_h(scenario)

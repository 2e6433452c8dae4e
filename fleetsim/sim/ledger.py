"""The one ledger of a cluster. Each accelerator-hour is booked once, under one heading."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import ClassVar, NamedTuple

from simpy import Environment

from fleetsim.errors import SimulationError
from fleetsim.models.durations import Durations
from fleetsim.scenario.hardware import Fleet
from fleetsim.sim.meter import Reading
from fleetsim.sim.repair_books import Entry, Gauge, RepairBooks
from fleetsim.sim.states import NO_REPAIR, SERVING, State
from fleetsim.sim.workload_books import CascadeBooks, JobAccount, JobEventSink, JobTime

EventSink = Callable[[float, int, State, State, str], None]
"""Takes a host's move: time_h, host, from, to, cause."""

_NO_HOST_HOURS = dict.fromkeys(State, 0.0)
_OF_DOWN_STATES = itemgetter(*(state for state in State if state not in SERVING))
_UNDETECTED = State.UNDETECTED


class Sinks(NamedTuple):
    hosts: EventSink
    jobs: JobEventSink


def check_balance(what: str, booked: float, expected: float, scale: float = 0.0) -> None:
    if not abs(booked - expected) <= 1e-7 * max(scale, abs(expected)):
        raise SimulationError(
            f"The books do not balance: {what} come to {booked!r}, not {expected!r}. "
            f"This is a bug in fleetsim; please report it with the scenario."
        )


@dataclass(slots=True)
class Day:
    start_h: float
    hours: float = 0.0
    jobs: JobTime = field(default_factory=JobTime)
    services: JobTime = field(default_factory=JobTime)
    headroom: float = 0.0
    """Accelerator-hours of replicas that were ready and had no request."""
    requests: dict[str, dict[str, float]] = field(default_factory=dict)
    jobs_waiting_h: float = 0.0
    host_h: dict[State, float] = field(default_factory=_NO_HOST_HOURS.copy)
    idle: float = 0.0
    stranded: float = 0.0
    unavailable: float = 0.0
    repair: dict[Entry, float] = field(default_factory=dict)
    faults: int = 0
    interruptions: int = 0
    power: Reading = field(default_factory=Reading)
    energy_mwh: dict[str, float] = field(default_factory=dict)
    """By phase. Like `meter_mwh`, it is entered when the run ends."""
    meter_mwh: float = 0.0

    SUMS: ClassVar = (
        "headroom",
        "jobs_waiting_h",
        "idle",
        "stranded",
        "unavailable",
        "faults",
        "interruptions",
        "meter_mwh",
    )
    """The numbers that add up over clusters."""

    def held(self) -> dict[str, float]:
        held = {**self.jobs.held, "headroom": self.headroom}
        if any(self.services.held.values()):
            for heading, hours in self.services.held.items():
                held[heading] += hours
        return held

    def time_budget(self) -> dict[str, float]:
        return {**self.held(), "idle": self.idle, "stranded": self.stranded, "unavailable": self.unavailable}


class LevelHours:
    """The measured hours that a count has spent at each of its values."""

    def __init__(self, env: Environment) -> None:
        self._env, self._since_h, self.level = env, 0.0, 0
        self._hours: dict[int, float] = defaultdict(float)

    def add(self, change: int) -> None:
        if (now_h := self._env.now) > self._since_h:
            self._hours[self.level] += now_h - self._since_h
            self._since_h = now_h
        self.level += change

    def quantile(self, share: float) -> int:
        self.add(0)
        remaining_h = share * sum(self._hours.values()) * (1 - 1e-12)
        for level in sorted(self._hours):
            remaining_h -= self._hours[level]
            if remaining_h <= 0:
                return level
        return max(self._hours)


class Ledger:
    """Books go to `today`. Until `open_day` is first called, that is a page for the warm-up."""

    def __init__(
        self, env: Environment, fleet: Fleet, sinks: Sinks | None = None, all_down: LevelHours | None = None
    ) -> None:
        """`all_down` counts the hosts down in all clusters."""
        self._env, self._fleet, self._all_down = env, fleet, all_down
        self._events = sinks.hosts if sinks else None
        self.job_events = sinks.jobs if sinks else None
        self.measuring = False
        self.today = Day(env.now)
        self.days: list[Day] = []
        self.accounts: dict[str, JobAccount] = {}
        self.services: dict[str, JobAccount] = {}
        self.queued: dict[tuple[str, int], JobAccount] = {}
        """By class, and by the power of two up to which the jobs' sizes go."""
        self.jobs_to_come = False
        """Whether the queue would get more, if the run went on."""
        self.cascades = CascadeBooks()
        self.jobs_waiting = Gauge(env)
        self.hosts_in: dict[State, int] = {**dict.fromkeys(State, 0), State.HEALTHY: fleet.hosts}
        self.moves: dict[tuple[State, State], int] = defaultdict(int)
        self.faults: dict[str, int] = defaultdict(int)
        self.hosts_down = LevelHours(env)
        self.moves_usd = 0.0
        self.borne_usd = 0.0
        """The costs that are shared out among jobs and services: all, unless none ever held a host."""
        self.cost_usd: dict[str, float] = {}
        """By heading, once the run has ended."""
        self.repairs_h = Durations()
        self.out_since_h: dict[int, float] = {}
        """Hosts out for repair now that left service in the measured time."""
        self.repair = RepairBooks(env)
        self._out_for_no_repair: set[int] = set()
        # Switching off a dead accelerator is no repair, but one that follows at once began with the fault.
        self._fenced_off: dict[int, tuple[float, float]] = {}
        self._idle = self._stranded = self._dead = 0

    @property
    def accelerators_unusable(self) -> int:
        return self.hosts_down.level * self._fleet.accelerators_per_host + self._dead + self._stranded

    @property
    def accelerators_idle(self) -> int:
        return self._idle

    def open_day(self) -> None:
        self.measuring = True
        self.today = Day(self._env.now)
        self.days.append(self.today)

    def close_day(self) -> None:
        """Jobs must have booked their time up to now."""
        day = self.today
        day.hours = self._env.now - day.start_h
        for state, hosts in self.hosts_in.items():
            if hosts:
                day.host_h[state] += hosts * day.hours
        day.idle += self._idle * day.hours
        day.stranded += self._stranded * day.hours
        down_h = sum(_OF_DOWN_STATES(day.host_h))
        day.unavailable += self._dead * day.hours + down_h * self._fleet.accelerators_per_host
        day.jobs_waiting_h = self.jobs_waiting.take_hours()
        day.repair = self.repair.turn_page()

    def host_moved(self, host: int, old: State, new: State, cause: str) -> None:
        # A level's area over the day is its last value times the day, less each rise times its hour.
        now_h, host_h, hosts_in = self._env.now, self.today.host_h, self.hosts_in
        hour = now_h - self.today.start_h
        host_h[old] += hour
        host_h[new] -= hour
        hosts_in[old] -= 1
        hosts_in[new] += 1
        served, serves = old in SERVING, new in SERVING
        if served and not serves:
            self._count_down(+1)
            self._out_for_no_repair.add(host)
        elif serves and not served:
            self._count_down(-1)
            if host in self.out_since_h:
                since_h = self.out_since_h.pop(host)
                if old is _UNDETECTED and new is State.PARTIAL:
                    self._fenced_off[host] = since_h, now_h
                else:
                    self.repairs_h.add(now_h - since_h)
        if host in self._out_for_no_repair and new not in NO_REPAIR:
            self._out_for_no_repair.remove(host)
            if self.measuring and not serves:
                since_h, back_h = self._fenced_off.pop(host, (now_h, now_h))
                self.out_since_h[host] = since_h if back_h == now_h else now_h
        if self.measuring:
            self.moves[old, new] += 1
            if self._events:
                self._events(now_h, host, old, new, cause)

    def remark(self, host: int, state: State, cause: str) -> None:
        if self.measuring and self._events:
            self._events(self._env.now, host, state, state, cause)

    def set_free(self, idle: int, stranded: int) -> None:
        """How many accelerators in serving hosts no job holds."""
        day = self.today
        if idle != self._idle:
            day.idle -= (idle - self._idle) * (self._env.now - day.start_h)
            self._idle = idle
        if stranded != self._stranded:
            day.stranded -= (stranded - self._stranded) * (self._env.now - day.start_h)
            self._stranded = stranded

    def add_dead(self, accelerators: int) -> None:
        self.today.unavailable -= accelerators * (self._env.now - self.today.start_h)
        self._dead += accelerators

    def count_fault(self, name: str) -> None:
        if self.measuring:
            self.today.faults += 1
            self.faults[name] += 1

    def check(self) -> None:
        """Hosts, jobs and free capacity each keep their own count; together they must fill the fleet."""
        for number, day in enumerate(self.days):
            installed, budget = self._fleet.accelerators * day.hours, day.time_budget()
            check_balance(f"the accelerator-hours of day {number}", sum(budget.values()), installed)
            heading = min(budget, key=budget.__getitem__)
            if budget[heading] < 0:
                check_balance(f"the {heading} hours of day {number}", budget[heading], 0.0, installed)

    def _count_down(self, change: int) -> None:
        self.hosts_down.add(change)
        if self._all_down:
            self._all_down.add(change)

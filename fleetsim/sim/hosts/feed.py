"""One process that feeds random, scripted and replayed faults to the hosts, in time order."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from simpy import Environment, Event

from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.clock import FAULTS, Errand, LateTimeout
from fleetsim.sim.hosts.arrivals import arrivals
from fleetsim.sim.hosts.course import FaultCourse
from fleetsim.sim.hosts.faults import Mode
from fleetsim.sim.hosts.host import Hold
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.rates import Rates
from fleetsim.sim.hosts.recovery import Recovery
from fleetsim.sim.hosts.service import ServiceClock
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.states import State
from fleetsim.sim.streams import Streams, label, uniform

REPLAY = "replay"

_Entry = tuple[float, Callable[[int, Any, int], object], int, Any, int, float | None]
"""time_h, a call and its three arguments, and the factor that the host's own must exceed, if that varies."""

_BATCH = label("batch")


class FaultFeed:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        log: FaultLog,
        streams: Streams,
        hosts: Hosts,
        course: FaultCourse,
        rates: Rates,
        service: ServiceClock,
        ledger: Ledger,
    ) -> None:
        self._env, self._scenario, self._streams = env, scenario, streams
        self._hosts, self._course, self._rates, self._ledger = hosts, course, rates, ledger
        self._start_h, self._end_h = env.now, scenario.run.days * 24
        self.scripted_missed = 0
        """Scripted faults that found their host already out of service."""
        self.recoveries: list[Recovery] = []
        random = map(self._random, course.modes.values())
        entries = heapq.merge(self._scripted(service), self._replayed(log), *random, key=itemgetter(0))
        Errand(env, self._feed(entries))

    def _feed(self, entries: Iterator[_Entry]) -> Generator[Event, None, None]:
        env, instant_h = self._env, -math.inf
        for time_h, call, host, what, key, needed in entries:
            if time_h >= self._end_h:
                return
            # If nothing else happens first, the host's factor is settled, and a miss needs no event.
            if needed is not None and time_h < env.peek() and self._rates.of_host(what, host) <= needed:
                continue
            if time_h > instant_h:
                instant_h = time_h
                yield LateTimeout(env, time_h - env.now, FAULTS)
            if needed is None or self._rates.of_host(what, host) > needed:
                call(host, what, key)

    def _random(self, mode: Mode) -> Iterator[_Entry]:
        fleet, spec, strike = self._scenario.fleet, mode.spec, self._course.strike
        by_rack, varies = spec.scope == "rack", self._rates.varies_by_host(mode)
        strikes_one = not (by_rack or spec.batch_chance)
        for time_h, first, key, needed in arrivals(
            self._streams,
            ("faults", mode.name),
            spec.rate_per_host_h / spec.mean_batch(fleet.hosts),
            self._rates.swing(mode),
            fleet.racks if by_rack else fleet.hosts,
            self._start_h,
            self._end_h,
        ):
            if strikes_one:
                yield time_h, strike, first, mode, key, needed if varies else None
                continue
            for host in fleet.hosts_in_rack(first) if by_rack else self._batch(mode, first, key):
                yield time_h, strike, host, mode, key, needed if varies else None

    def _batch(self, mode: Mode, first: int, key: int) -> list[int]:
        if uniform(key, _BATCH) >= mode.spec.batch_chance:
            return [first]
        generator, others = np.random.default_rng(key), self._scenario.fleet.hosts - 1
        count = min(others, generator.geometric(1 / (mode.spec.batch_hosts - 1)))
        return [first, *(n + (n >= first) for n in generator.choice(others, count, replace=False).tolist())]

    def _scripted(self, service: ServiceClock) -> list[_Entry]:
        entries: list[_Entry] = []
        for name, incident in self._scenario.incidents.items():
            if incident.fault is None:
                continue
            mode = self._course.modes[incident.fault]
            at_h = incident.span_h[0]
            strike: Callable[[int, Mode, int], object] = self._course.strike
            if incident.per_year is None:
                self.recoveries.append(Recovery(self._env, at_h, service))
                strike = partial(self._strike_on_cue, self.recoveries[-1])
            in_racks = (host for rack in incident.racks for host in self._scenario.fleet.hosts_in_rack(rack))
            repeats: Counter[int] = Counter()  # A host may be listed twice, to lose two NICs.
            for host in (*incident.hosts, *in_racks):
                repeats[host] += 1
                key = self._streams.key("incident", name, host, repeats[host])
                entries.append((at_h, strike, host, mode, key, None))
        return sorted(entries, key=itemgetter(0))

    def _strike_on_cue(self, recovery: Recovery, host: int, mode: Mode, key: int) -> None:
        if fault := self._course.strike(host, mode, key):
            fault.on_end = recovery.follow(host)
        else:
            self.scripted_missed += 1

    def _replayed(self, log: FaultLog) -> list[_Entry]:
        if not log:
            return []
        shuffled = self._streams.generator(REPLAY).permutation(self._scenario.fleet.hosts)
        outages = zip(shuffled[log.hosts].tolist(), log.start_h.tolist(), log.end_h.tolist(), strict=True)
        entries: list[_Entry] = []
        for number, (host, start_h, end_h) in enumerate(outages):
            key = self._streams.key(REPLAY, number)
            for time_h, starts in ((start_h, True), (end_h, False)):
                entries.append((time_h, self._replay, host, starts, key, None))
        return sorted(entries, key=itemgetter(0))  # Stable, so each host's starts and ends still alternate.

    def _replay(self, host: int, starts: bool, key: int) -> None:
        if starts:
            self._ledger.count_fault(REPLAY)
            self._hosts.hold(host, Hold.LOG, State.LOGGED, REPLAY, key)
        else:
            self._hosts.release(host, Hold.LOG, REPLAY)

"""One process that feeds random, scripted and replayed faults to the hosts, in time order."""

import heapq
import math
from collections import Counter
from collections.abc import Generator, Iterator
from operator import itemgetter

from simpy import Environment, Event

from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.clock import FAULTS, LateTimeout
from fleetsim.sim.hosts.arrivals import arrivals
from fleetsim.sim.hosts.faults import modes_of
from fleetsim.sim.hosts.host import Hold
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.states import State
from fleetsim.sim.streams import Streams

REPLAY = "replay"

_Entry = tuple[float, int, int, str | bool]
"""time_h, host, key, and a fault mode; or whether a replayed outage starts (else it ends)."""


class FaultFeed:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        log: FaultLog,
        streams: Streams,
        hosts: Hosts,
        ledger: Ledger,
    ) -> None:
        self._env, self._scenario, self._streams = env, scenario, streams
        self._hosts, self._ledger = hosts, ledger
        self._modes = modes_of(scenario)
        self._end_h = scenario.run.days * 24
        scripted = self._scripted()
        self._scripted_keys = {key for _, _, key, _ in scripted}
        self.scripted_missed = 0
        """Scripted faults that found their host already out of service."""
        env.process(
            self._feed(heapq.merge(scripted, self._replayed(log), *self._random(), key=itemgetter(0)))
        )

    def _feed(self, entries: Iterator[_Entry]) -> Generator[Event, None, None]:
        env, hosts, instant_h = self._env, self._hosts, -math.inf
        for time_h, host, key, what in entries:
            if time_h >= self._end_h:
                return
            if time_h > instant_h:
                instant_h = time_h
                yield LateTimeout(env, max(0.0, time_h - env.now), FAULTS)
            if isinstance(what, str):
                if not hosts.strike(host, self._modes[what], key) and key in self._scripted_keys:
                    self.scripted_missed += 1
            elif what:
                self._ledger.count_fault(REPLAY)
                hosts.hold(host, Hold.LOG, State.LOGGED, REPLAY, key)
            else:
                hosts.release(host, Hold.LOG, REPLAY)

    def _random(self) -> Iterator[Iterator[_Entry]]:
        hosts, start_h = self._scenario.fleet.hosts, self._env.now
        for name, mode in self._modes.items():
            yield from arrivals(self._streams, name, mode.rate_per_host_h, hosts, start_h, self._end_h)

    def _scripted(self) -> list[_Entry]:
        entries: list[_Entry] = []
        for name, incident in self._scenario.incidents.items():
            assert incident.fault
            repeats: Counter[int] = Counter()  # A host may be listed twice, to lose two NICs.
            for host in incident.hosts:
                repeats[host] += 1
                key = self._streams.key("incident", name, host, repeats[host])
                entries.append((incident.at_h, host, key, incident.fault))
        return sorted(entries, key=itemgetter(0))

    def _replayed(self, log: FaultLog) -> list[_Entry]:
        if not log.outages:
            return []
        shuffled = self._streams.generator(REPLAY).permutation(self._scenario.fleet.hosts).tolist()
        host_of = dict(zip(log.hosts, shuffled, strict=False))
        entries: list[_Entry] = []
        for number, outage in enumerate(log.outages):
            host, key = host_of[outage.host], self._streams.key(REPLAY, number)
            entries += [(outage.start_h, host, key, True), (outage.end_h, host, key, False)]
        return sorted(entries, key=itemgetter(0))  # Stable, so each host's starts and ends still alternate.

"""Screens: tests that take their host out of service."""

from collections import Counter
from collections.abc import Generator
from typing import Any

from simpy import Environment, Event

from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.host import REPAIR
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.probes import Probe, probes_of
from fleetsim.sim.repair.suspicions import Suspicions
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.states import State
from fleetsim.sim.streams import Streams, derive, keyed, label, uniform


class Screens:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        hosts: Hosts,
        suspicions: Suspicions,
        books: RepairBooks,
    ) -> None:
        self._env, self._streams, self._hosts, self._suspicions, self._books = (
            env,
            streams,
            hosts,
            suspicions,
            books,
        )
        self._specs = scenario.diagnosis.screens
        self._probes = {name: probes_of(scenario, name) for name in self._specs}
        self._times_h = {name: keyed(spec.time_h, label("screen")) for name, spec in self._specs.items()}
        self._runs: Counter[tuple[str, int]] = Counter()
        self.burn_ins = [name for name, spec in self._specs.items() if spec.burn_in]

    def confirming(self, symptom: str) -> list[str]:
        return [
            name
            for name, spec in self._specs.items()
            if spec.confirms and any(probe.symptom == symptom for probe in self._probes[name])
        ]

    def run(
        self, name: str, number: int, state: State, in_hand: str | None = None
    ) -> Generator[Event, Any, tuple[Probe, bool] | None]:
        """Its results go to the suspicions, but for that of the symptom `in_hand`, which is returned."""
        self._runs[name, number] += 1
        key = self._streams.key("screen", name, number, self._runs[name, number])
        self._hosts.hold(number, REPAIR, state, name)
        yield self._env.timeout(self._times_h[name](key))
        result = None
        for probe in self._probes[name]:
            if probe.symptom == in_hand:
                result = probe, self._raises_alarm(probe, number, key)
            elif probe.is_news_of(self._hosts.get(number)):
                alarm = self._raises_alarm(probe, number, key)
                if probe.is_news_of(self._hosts.get(number)):  # Unless it has just found a crash.
                    self._suspicions.note(number, probe, derive(key, probe.label), alarm=alarm)
        return result

    def _raises_alarm(self, probe: Probe, number: int, key: int) -> bool:
        host = self._hosts.get(number)
        faults = probe.sees(host.faults + host.dormant) if host else []
        if not faults:
            alarm = uniform(key, probe.label) < probe.false_alarm_at(self._env.now)
            if alarm:
                self._books.count("false_alarms")
            return alarm
        found = [f for f in faults if uniform(key ^ f.key, probe.label) < probe.sensitivity[f.mode.name]]
        for fault in found:
            if fault.fatal and not fault.known:
                self._hosts.make_known(fault)
        return bool(found)

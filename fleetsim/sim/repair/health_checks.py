"""Health checks. Only a run that raises an alarm is an event, so healthy hosts cost nothing."""

import math
from collections.abc import Generator

from simpy import Environment, Event

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.arrivals import Swing, arrivals
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.probes import Probe
from fleetsim.sim.repair.suspicions import Suspicions
from fleetsim.sim.repair_books import RepairBooks
from fleetsim.sim.streams import Streams, derive, uniform


class HealthChecks:
    """Run number k of a check looks at every host at k times its period."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        hosts: Hosts,
        suspicions: Suspicions,
        books: RepairBooks,
    ) -> None:
        self._env, self._scenario, self._streams = env, scenario, streams
        self._hosts, self._suspicions, self._books = hosts, suspicions, books
        self._checks = scenario.diagnosis.checks
        self._awaited: set[tuple[Fault, Probe]] = set()
        suspicions.on_forgotten.append(self.look_again)
        for probe in suspicions.checks:
            if probe.false_alarm_hazard:
                env.process(self._false_alarms(probe))

    def host_changed(self, host: Host) -> None:
        if host.faults and not host.known_to_be_out:
            for probe in self._suspicions.checks:
                for fault in probe.sees(host.faults):
                    if (fault, probe) not in self._awaited:
                        after = math.floor(
                            (self._env.now + SAME_INSTANT_H) / self._checks[probe.test].every_h
                        )
                        self._await_alarm(fault, probe, after)

    def look_again(self, number: int) -> None:
        if host := self._hosts.get(number):
            self.host_changed(host)

    def _result_in_h(self, probe: Probe, run: int) -> float:
        check = self._checks[probe.test]
        return max(0.0, run * check.every_h + check.time_h - self._env.now)

    def _await_alarm(self, fault: Fault, probe: Probe, after: int) -> None:
        """The runs that miss the fault are a geometric number."""
        if fault.known or not (fault.fatal or self._suspicions.acts_on(probe.symptom)):
            return
        chance, u = probe.sensitivity[fault.mode.name], uniform(fault.key, probe.label, after)
        misses = 0.0 if chance == 1 else math.log(u) / math.log1p(-chance)
        run = after + 1 + int(min(misses, 1e15))
        self._awaited.add((fault, probe))
        self._env.timeout(self._result_in_h(probe, run)).callbacks.append(
            lambda _: self._alarm(fault, probe, run)
        )

    def _alarm(self, fault: Fault, probe: Probe, run: int) -> None:
        self._awaited.remove((fault, probe))
        if not fault.present or fault.known or self._hosts.known_to_be_out(fault.host):
            return
        if fault.fatal:
            self._hosts.make_known(fault)
            return
        if probe.is_news_of(self._hosts.get(fault.host)):
            self._suspicions.note(fault.host, probe, derive(fault.key, probe.label, run), alarm=True, run=run)
        if (fault, probe) not in self._awaited and not self._suspicions.settle(fault.host, probe.symptom):
            self._await_alarm(fault, probe, run)

    def _false_alarms(self, probe: Probe) -> Generator[Event, None, None]:
        """A run raises one if a Poisson point fell in the period that leads up to it."""
        env, every_h, scenario = self._env, self._checks[probe.test].every_h, self._scenario
        # A storm acts on the runs that fall in it, and so on the periods that lead up to those.
        edges_h = tuple(
            (math.ceil((t - SAME_INSTANT_H) / every_h) - 1) * every_h for t in probe.storms.edges_h
        )
        run, raised = None, set[int]()
        for time_h, number, key, _ in arrivals(
            self._streams,
            ("false alarms", probe.test, probe.symptom),
            probe.false_alarm_hazard / every_h,
            Swing(probe.storms._replace(edges_h=edges_h)),
            scenario.fleet.hosts,
            math.floor(env.now / every_h) * every_h,
            scenario.run.days * 24,
        ):
            if run != (due := math.ceil(time_h / every_h)):
                run, raised = due, set()
                yield env.timeout(self._result_in_h(probe, run))
            host = self._hosts.get(number)
            if number in raised or (host and (host.known_to_be_out or probe.sees(host.faults))):
                continue
            raised.add(number)
            if probe.is_news_of(host):
                self._books.count("false_alarms")
                self._suspicions.note(number, probe, key, alarm=True, run=run)

"""What operators make of test results. It holds beliefs alone, and never sees a fault."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from simpy import Environment

from fleetsim.models.belief import Belief
from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.playbooks import faults_by_symptom, symptom_playbook
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.repair.probes import Probe, probes_of

_CERTAIN = 1e-12


@dataclass(slots=True, eq=False)
class Suspicion:
    host: int
    symptom: str
    key: int
    belief: Belief
    is_checked: bool
    """Health checks run on the host now."""
    counted: dict[Probe, int] = field(default_factory=dict)
    """The last run of each health check that the belief takes in."""


class Suspicions:
    """Clean health checks are no events. They are counted into a belief when it is next needed."""

    def __init__(self, env: Environment, scenario: Scenario, is_out: Callable[[int], bool]) -> None:
        self._env, self._spec, self._is_out = env, scenario.diagnosis, is_out
        self._at_first = {
            symptom: Belief.at_first({fault: scenario.faults[fault].prior for fault in faults})
            for symptom, faults in faults_by_symptom(scenario).items()
            if symptom_playbook(scenario, symptom)
        }
        self.checks = [probe for name in self._spec.checks for probe in probes_of(scenario, name)]
        self._open: dict[int, dict[str, Suspicion]] = {}
        self.on_alarm: list[Callable[[Suspicion], None]] = []
        self.on_forgotten: list[Callable[[int], None]] = []

    def acts_on(self, symptom: str) -> bool:
        return symptom in self._at_first

    def host_changed(self, host: Host) -> None:
        for suspicion in self.of(host.number):
            suspicion.is_checked = not host.known_to_be_out

    def of(self, host: int) -> list[Suspicion]:
        """With their beliefs up to date."""
        if host not in self._open:
            return []
        for suspicion in list(self._open[host].values()):
            self._count_clean_checks(suspicion)
        return list(self._open.get(host, {}).values())

    def is_ripe(self, suspicion: Suspicion) -> bool:
        """Whether it is still open, and strong enough to act on."""
        is_open = self._open.get(suspicion.host, {}).get(suspicion.symptom) is suspicion
        return is_open and suspicion.belief.in_any_fault >= self._spec.test_above

    def warrants_drain(self, suspicion: Suspicion) -> bool:
        return self._spec.drain_above is not None and suspicion.belief.in_any_fault >= self._spec.drain_above

    def note(self, host: int, probe: Probe, key: int, *, alarm: bool, run: int | None = None) -> None:
        """Take in one result: of a screen, or of a health check's numbered `run`."""
        suspicion = next((s for s in self.of(host) if s.symptom == probe.symptom), None)
        if suspicion is None:
            if not (alarm and self.acts_on(probe.symptom)):
                return
            suspicion = Suspicion(
                host, probe.symptom, key, self._at_first[probe.symptom], not self._is_out(host)
            )
            suspicion.counted = {p: self._last_run(p) for p in self.checks if p.symptom == probe.symptom}
            self._open.setdefault(host, {})[probe.symptom] = suspicion
        if run is not None:
            if suspicion.counted[probe] >= run:  # Two faults may set off the same run.
                return
            suspicion.counted[probe] = run
        self._weigh(suspicion, probe, alarm=alarm)
        if alarm and self.is_ripe(suspicion):
            for listener in self.on_alarm:
                listener(suspicion)

    def settle(self, host: int, symptom: str) -> bool:
        """If more alarms could change nothing, stop counting checks until the host next changes."""
        suspicion = self._open.get(host, {}).get(symptom)
        if suspicion is None or suspicion.belief.sound > _CERTAIN:
            return False
        suspicion.is_checked = False
        return True

    def stands(self, symptom: str, belief: Belief) -> bool:
        return belief.in_any_fault > self._at_first[symptom].in_any_fault

    def revise(self, suspicion: Suspicion, belief: Belief) -> None:
        suspicion.belief = belief
        if not self.stands(suspicion.symptom, belief):
            self.forget(suspicion.host, suspicion.symptom)

    def forget(self, host: int, symptom: str | None = None) -> None:
        """One symptom, or all."""
        if host not in self._open:
            return
        if rest := {name: s for name, s in self._open.pop(host).items() if symptom not in (None, name)}:
            self._open[host] = rest
        for listener in self.on_forgotten:
            listener(host)

    def _last_run(self, probe: Probe) -> int:
        """Of those whose results came before this instant."""
        check = self._spec.checks[probe.test]
        return math.ceil((self._env.now - check.time_h - SAME_INSTANT_H) / check.every_h) - 1

    def _count_clean_checks(self, suspicion: Suspicion) -> None:
        for probe, counted in suspicion.counted.items():
            if (runs := self._last_run(probe) - counted) > 0:
                suspicion.counted[probe] += runs
                if suspicion.is_checked:
                    self._weigh(suspicion, probe, alarm=False, runs=runs)

    def _weigh(self, suspicion: Suspicion, probe: Probe, *, alarm: bool, runs: int = 1) -> None:
        belief = suspicion.belief.after_test(probe.sensitivity, probe.false_alarm, alarm=alarm, runs=runs)
        self.revise(suspicion, belief)

"""One symptom on one host, on its way through the playbook."""

from dataclasses import dataclass

from fleetsim.models.belief import Belief
from fleetsim.scenario.playbooks import faults_by_symptom, fix_chances, symptom_playbook
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.cures import Aim
from fleetsim.sim.hosts.faults import REAL, Fault
from fleetsim.sim.repair.probes import Probe


@dataclass(frozen=True, slots=True)
class Playbook:
    symptom: str
    steps: tuple[str, ...]
    fixes: dict[str, dict[str, float]]
    """For each remedy, its chance on each fault with the symptom."""
    skip_below: float
    belief: Belief
    """When the symptom has shown itself."""


def playbooks_of(scenario: Scenario) -> dict[str, Playbook]:
    playbooks = {}
    for symptom, faults in faults_by_symptom(scenario).items():
        chances = {fault: fix_chances(scenario, fault) for fault in faults}
        playbooks[symptom] = Playbook(
            symptom,
            symptom_playbook(scenario, symptom),
            {remedy: {f: chances[f].get(remedy, 0.0) for f in faults} for remedy in scenario.repair.remedies},
            scenario.diagnosis.skip_below,
            Belief.on_a_symptom(
                {f: scenario.faults[f].prior for f in faults},
                {f: scenario.faults[f].wrong_host for f in faults},
            ),
        )
    return playbooks


class Case:
    def __init__(
        self, playbook: Playbook, host: int, key: int, fault: Fault | None, belief: Belief, rung: int
    ) -> None:
        """`fault` is the one that showed itself. There is none if tests alone raised the case."""
        self.symptom, self.host, self.key, self.fault = playbook.symptom, host, key, fault
        self._playbook, self.rung = playbook, rung and min(rung, len(playbook.steps) - 1)
        self.belief, self._skip_below = belief, playbook.skip_below
        self._passed_over = self.rung > 0
        self._attempt = 0

    @property
    def aim(self) -> Aim:
        return Aim(self.host, self.symptom, self.fault, self.key, self._attempt)

    @property
    def persists(self) -> bool:
        """Operators can see that the symptom is still there."""
        return self.fault is not None and self.fault.present and self.fault.standing is REAL

    def next_step(self) -> str | None:
        """A remedy or a screen. None if all that is left is passed over, and no symptom shows."""
        steps = self._playbook.steps
        while self._skip_below and self.rung < len(steps) and self._is_ruled_out(steps[self.rung]):
            self.rung, self._passed_over = self.rung + 1, True
        if self.rung == len(steps):
            if not self.persists:
                return None
            self.rung = 0 if self._passed_over else len(steps) - 1
            self._skip_below, self._passed_over = 0.0, False
        return steps[self.rung]

    def screened(self, result: tuple[Probe, bool] | None) -> None:
        if result:
            probe, alarm = result
            self.belief = self.belief.after_test(probe.sensitivity, probe.false_alarm, alarm=alarm)
        self.rung += 1

    def remedy_failed(self, remedy: str) -> None:
        if self._skip_below:
            self.belief = self.belief.after_failure(self._playbook.fixes[remedy])
        self.rung += 1
        self._attempt += 1

    def _is_ruled_out(self, step: str) -> bool:
        if step not in self._playbook.fixes:
            return False
        return self.belief.fixable_by(self._playbook.fixes[step]) < self._skip_below

"""A test as it bears on one symptom."""

import math
from dataclasses import dataclass

from fleetsim.models.steps import Steps
from fleetsim.scenario.playbooks import symptom_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.streams import label


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    test: str
    symptom: str
    sensitivity: dict[str, float]
    """Of the faults that it can see."""
    false_alarm_hazard: float
    """The chance is 1 - exp(-hazard), so that a test's symptoms share it evenly and incidents multiply it."""
    storms: Steps
    label: int

    @property
    def false_alarm(self) -> float:
        """As operators know it."""
        return -math.expm1(-self.false_alarm_hazard)

    def false_alarm_at(self, time_h: float) -> float:
        return -math.expm1(-self.false_alarm_hazard * self.storms.at(time_h))

    def sees(self, faults: list[Fault]) -> list[Fault]:
        return [fault for fault in faults if fault.mode.name in self.sensitivity]

    def is_news_of(self, host: Host | None) -> bool:
        """A test says nothing new of a symptom that already shows."""
        return host is None or all(fault.mode.symptom != self.symptom for fault in host.known)


def probes_of(scenario: Scenario, test: str) -> list[Probe]:
    spec = scenario.diagnosis.tests[test]
    by_symptom: dict[str, dict[str, float]] = {}
    for fault, chance in spec.sensitivity.items():
        seen = by_symptom.setdefault(symptom_of(scenario, fault), {})
        if chance:
            seen[fault] = chance
    hazard = -math.log1p(-spec.false_alarm) / len(by_symptom)
    storms = Steps.of_incidents(scenario, "false_alarm_factor", test)
    return [
        Probe(test, symptom, seen, hazard, storms, label("test", test, symptom))
        for symptom, seen in by_symptom.items()
    ]

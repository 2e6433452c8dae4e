"""A whole scenario, and what follows from several of its sections together."""

from typing import Annotated

from pydantic import Field, field_validator

from fleetsim.scenario.base import Name, Section, Whole
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.faults import FaultMode, Incident, Replay
from fleetsim.scenario.hardware import Fleet, Network, Power
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.policy import Policy, PolicyChoice
from fleetsim.scenario.repair import Part, Repair
from fleetsim.scenario.run import Run
from fleetsim.version import FORMAT


class Scenario(Section):
    """A checked, frozen scenario. Its attributes are the keys of the file."""

    format: Annotated[Whole, Field(ge=1, le=FORMAT)] = FORMAT
    description: str = ""
    run: Run = Run()
    fleet: Fleet
    network: Network = Network()
    faults: dict[Name, FaultMode] = Field(default_factory=dict)
    incidents: dict[Name, Incident] = Field(default_factory=dict)
    replay: Replay = Replay()
    repair: Repair = Repair()
    parts: dict[Name, Part] = Field(default_factory=dict)
    jobs: dict[Name, Job] = Field(default_factory=dict)
    policy: Policy = Policy()
    power: Power = Power()

    @field_validator("description", mode="before")
    @classmethod
    def _blank(cls, description: object) -> object:
        return "" if description is None else description


def headline_job(scenario: Scenario) -> str | None:
    return scenario.run.headline_job or next(iter(scenario.jobs), None)


def degraded_policy(scenario: Scenario, job: str) -> tuple[str, PolicyChoice]:
    """The job's policy for slow hosts, after the key that sets it."""
    own = scenario.jobs[job].policy
    if own and own.degraded:
        return f"jobs.{job}.policy.degraded", own.degraded
    return "policy.degraded", scenario.policy.degraded


def symptom_of(scenario: Scenario, fault: str) -> str:
    return scenario.faults[fault].symptom or fault


def always_crashes(scenario: Scenario, fault: str) -> bool:
    effect = scenario.faults[fault].effect
    only_nic = scenario.network.kind == "switched" and scenario.fleet.nics_per_host == 1
    return effect == "crash" or (effect == "nic_down" and only_nic)


def playbook_for(scenario: Scenario, fault: str) -> tuple[str, ...]:
    """The remedies that operators try on this fault, in order. Empty if they leave it alone."""
    symptom = symptom_of(scenario, fault)
    if symptom in scenario.repair.playbooks:
        return scenario.repair.playbooks[symptom]
    if not any(scenario.faults[fault].fixed_by.values()):
        return ()
    alike = [mode for name, mode in scenario.faults.items() if symptom_of(scenario, name) == symptom]
    remedies = scenario.repair.remedies
    useful = [name for name in remedies if any(mode.fixed_by.get(name) for mode in alike)]
    return tuple(sorted(useful, key=lambda name: mean_of(remedies[name].time_h)))


def chances_along(scenario: Scenario, fault: str) -> list[float]:
    """The chance that each remedy of its playbook fixes this fault."""
    return [scenario.faults[fault].fixed_by.get(remedy, 0.0) for remedy in playbook_for(scenario, fault)]

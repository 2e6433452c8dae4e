"""Jobs, queue classes and services seen alike, each as the job that one of its kind is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.policy import PolicyChoice
from fleetsim.scenario.schema import Scenario

PolicyKind = Literal["degraded", "offsets", "drain"]


class Entry(NamedTuple):
    section: Literal["jobs", "services", "queue.classes"]
    name: str
    job: Job
    """For a class, that of its least size."""

    @property
    def key(self) -> str:
        return f"{self.section}.{self.name}"


def job_entry(scenario: Scenario, name: str) -> Entry:
    return Entry("jobs", name, scenario.jobs[name])


def standing_entries(scenario: Scenario) -> Iterator[Entry]:
    """Those that are there from the start."""
    yield from (job_entry(scenario, name) for name in scenario.jobs)
    yield from (Entry("services", name, service.as_job()) for name, service in scenario.services.items())


def all_entries(scenario: Scenario) -> Iterator[Entry]:
    yield from standing_entries(scenario)
    for name, each in scenario.queue.all_classes.items():
        yield Entry("queue.classes", name, each.as_job(each.min_accelerators))


def policy_of(scenario: Scenario, entry: Entry, kind: PolicyKind) -> tuple[str, PolicyChoice]:
    """The entry's own or else the scenario's, after the key that sets it."""
    if own := getattr(entry.job.policy, kind, None):
        return f"{entry.key}.policy.{kind}", own
    return f"policy.{kind}", getattr(scenario.policy, kind)


def stresses_on(scenario: Scenario, fault: str) -> set[float]:
    """The factors on its rate that a host can have for what it runs, 1 included."""
    sections = (scenario.jobs, scenario.services, scenario.queue.classes)
    return {1.0, *(factor_for(each.stress, fault) for section in sections for each in section.values())}

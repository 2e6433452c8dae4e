"""Get a scenario ready to run. Every way in which input can be bad shows here, before any work."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from fleetsim import text
from fleetsim.errors import InputError, within_cluster
from fleetsim.models.climate import period_h
from fleetsim.policies.registry import PolicyFactory, resolve
from fleetsim.readers.fault_log import read_fault_log
from fleetsim.readers.job_log import read_job_log
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.outages import FaultLog
from fleetsim.readers.weather import read_weather
from fleetsim.readers.weather_records import Weather
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.scenario_copy import check_copy_will_open, input_files
from fleetsim.scenario.faults import Replay
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.members import as_one, with_shared
from fleetsim.scenario.queue import LOGGED, Arrivals
from fleetsim.scenario.run import Run
from fleetsim.scenario.schema import Header, Scenario
from fleetsim.scenario.site import Ambient
from fleetsim.scenario.workloads import Entry, PolicyKind, all_entries, policy_of
from fleetsim.sim.cluster import Setup
from fleetsim.sim.federation import FederationSetup
from fleetsim.sim.replicate import AnySetup
from fleetsim.sim.workload.plan import Chosen, JobPolicies
from fleetsim.studies.job_logs import check_job_log, doubts_about_job_log
from fleetsim.studies.topology import doubts_about

_Header = TypeVar("_Header", bound=Header)


@dataclass(frozen=True)
class Prepared:
    setup: AnySetup
    inputs: dict[str, bytes]
    fingerprint: str
    warnings: list[str]
    """About the input files, and the warm-up."""

    @property
    def run(self) -> Run:
        return self.setup.scenario.run

    @property
    def clusters(self) -> list[Setup]:
        return [self.setup] if isinstance(self.setup, Setup) else list(self.setup.clusters.values())

    def with_run(self, **keys: Any) -> Self:
        """With other values under `run`, unchecked. The fingerprint stays that of what was asked."""
        return self._changed(lambda scenario: {"run": scenario.run.model_copy(update=keys)})

    def without_script(self) -> Self:
        """With no incident and no logged outage."""
        return self._changed(lambda _: {"incidents": {}}, log=FaultLog())

    def _changed(self, sections_of: Callable[[Header], dict[str, Any]], **inputs: Any) -> Self:
        """In every view that the setup has of its scenario."""

        def changed(scenario: _Header, **others: Any) -> _Header:
            return scenario.model_copy(update=sections_of(scenario) | others)

        def cluster(own: Setup) -> Setup:
            return replace(own, scenario=changed(own.scenario), **inputs)

        setup = self.setup
        if isinstance(setup, Setup):
            return replace(self, setup=cluster(setup))
        members = {name: changed(member) for name, member in setup.scenario.clusters.items()}
        clusters = {name: cluster(own) for name, own in setup.clusters.items()}
        scenario, whole = changed(setup.scenario, clusters=members), changed(setup.whole)
        return replace(self, setup=replace(setup, scenario=scenario, whole=whole, clusters=clusters))


@dataclass
class Preparer:
    """It reads each input file once, however many scenarios of a study name it."""

    policies: Mapping[str, PolicyFactory] = field(default_factory=dict)
    _files: dict[Path, bytes] = field(default_factory=dict)
    _logs: dict[Replay, FaultLog] = field(default_factory=dict)
    _job_logs: dict[tuple[object, ...], JobLog] = field(default_factory=dict)
    _weathers: dict[tuple[object, ...], Weather] = field(default_factory=dict)

    def prepare(self, scenario: AnyScenario) -> Prepared:
        check_copy_will_open(scenario)
        inputs = input_files(scenario, self._content)
        setup: AnySetup
        if isinstance(scenario, Scenario):
            setup, warnings = self._cluster(scenario, scenario)
        else:
            setup, warnings = self._federation(scenario)
        return Prepared(setup, inputs, fingerprint(scenario, inputs), warnings)

    def _cluster(self, own: Scenario, scenario: Scenario) -> tuple[Setup, list[str]]:
        """`scenario` is `own` with what a federation adds to it."""
        # All of the scenario's are checked, even those that no job uses.
        shared = {kind: resolve(f"policy.{kind}", choice, self.policies) for kind, choice in scenario.policy}
        factories = {entry.key: self._policies_of(scenario, entry) for entry in all_entries(scenario)}
        log, job_log, weather = (
            self._fault_log(own.replay),
            self._job_log(own.queue),
            self._weather(own.ambient),
        )
        _check_log(own, log)
        check_job_log([own], own.queue, job_log)
        topology = own.network.topology
        warnings = doubts_about(own, topology, self._content(Path(topology.file))) if topology else []
        warnings += [*doubts_about_job_log(own.run, job_log), *_doubts_about_weather(own, weather)]
        return Setup(
            scenario, log, job_log, weather, factories, shared["partial"], shared["repair"]
        ), warnings

    def _federation(self, federation: Federation) -> tuple[FederationSetup, list[str]]:
        queue, clusters = federation.queue, {}
        placement = resolve("policy.placement", federation.policy.placement, self.policies)
        self._check_global_policies(federation)
        job_log = self._job_log(queue)
        hosts_of_log = [
            federation.clusters[name] for name in federation.clusters_for(queue.classes.get(LOGGED))
        ]
        check_job_log(hosts_of_log, queue, job_log)
        warnings = list(doubts_about_job_log(federation.run, job_log))
        for name, member in federation.clusters.items():
            scenario = with_shared(federation, name)
            with within_cluster(name):
                setup, doubts = self._cluster(member, scenario)
            guests = {*scenario.jobs, *scenario.queue.all_classes} - {*member.jobs, *member.queue.all_classes}
            clusters[name] = replace(
                setup, guests=frozenset(guests), regional=frozenset(federation.incidents)
            )
            warnings += [f"In {name}: {doubt}" for doubt in doubts]
        return FederationSetup(federation, as_one(federation), clusters, job_log, placement), warnings

    def _check_global_policies(self, federation: Federation) -> None:
        """Each cluster finds them again, and would name them as its own keys."""
        own = {f"jobs.{name}": job.policy or () for name, job in federation.jobs.items()}
        of_classes = {f"queue.classes.{n}": each.policy or () for n, each in federation.queue.classes.items()}
        for key, choices in (*own.items(), *of_classes.items()):
            for kind, choice in choices:
                if choice:
                    resolve(f"{key}.policy.{kind}", choice, self.policies)

    def _policies_of(self, scenario: Scenario, entry: Entry) -> JobPolicies:
        def chosen(kind: PolicyKind) -> Chosen[Any]:
            key, choice = policy_of(scenario, entry, kind)
            return Chosen(key, choice.name, resolve(key, choice, self.policies))

        return JobPolicies(chosen("degraded"), chosen("offsets"), chosen("drain"))

    def _fault_log(self, replay: Replay) -> FaultLog:
        if not replay.file:
            return FaultLog()
        if replay not in self._logs:
            content = self._content(Path(replay.file))
            how = replay.time_unit, replay.date_order, replay.columns.model_dump(exclude_none=True)
            self._logs[replay] = read_fault_log(content, replay.file, *how)
        return self._logs[replay]

    def _weather(self, ambient: Ambient) -> Weather:
        if not ambient.file:
            return Weather()
        how = ambient.file, ambient.time_unit, ambient.date_order
        if how not in self._weathers:
            self._weathers[how] = read_weather(self._content(Path(ambient.file)), *how)
        return self._weathers[how]

    def _job_log(self, queue: Arrivals[Any]) -> JobLog:
        if not queue.file:
            return JobLog()
        how = queue.file, queue.columns, queue.time_unit, queue.date_order
        if how not in self._job_logs:
            self._job_logs[how] = read_job_log(self._content(Path(queue.file)), *how)
        log = self._job_logs[how]
        return replace(log, submit_h=log.submit_h / queue.load_factor)

    def _content(self, path: Path) -> bytes:
        if path not in self._files:
            self._files[path] = text.read_bytes(path)
        return self._files[path]


def _check_log(scenario: Scenario, log: FaultLog) -> None:
    if len(log.host_names) > scenario.fleet.hosts:
        raise InputError(
            f"fleet.hosts: is {scenario.fleet.hosts}, but replay.file names {len(log.host_names)} hosts. "
            f"Give the whole fleet, hosts that never failed included."
        )
    first_h = log.start_h.min() if log else 0.0
    if log.unit_assumed and first_h >= scenario.run.days * 24:
        raise InputError(
            f"replay.time_unit: read as hours, the log starts at {first_h:g}, after the run has ended. "
            "Set the unit."
        )


def _doubts_about_weather(scenario: Scenario, weather: Weather) -> Iterator[str]:
    yield from weather.notes
    if len(weather.times_h) and (days := period_h(weather) / 24) < min(scenario.run.days, 365):
        yield f"ambient.file holds {days:g} of the run's {scenario.run.days:g} days, and is repeated."

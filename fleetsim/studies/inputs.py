"""Get a scenario ready to run. Every way in which input can be bad shows here, before any work."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.policies.registry import PolicyFactory, resolve
from fleetsim.readers.fault_log import read_fault_log
from fleetsim.readers.job_log import read_job_log
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.outages import FaultLog
from fleetsim.results.folder import fingerprint, input_files
from fleetsim.scenario.faults import Replay
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import Entry, PolicyKind, all_entries, policy_of
from fleetsim.sim.cluster import Setup
from fleetsim.sim.workload.plan import Chosen, JobPolicies
from fleetsim.studies.job_logs import check_job_log, doubts_about_job_log
from fleetsim.studies.topology import doubts_about


@dataclass(frozen=True)
class Prepared:
    setup: Setup
    inputs: dict[str, bytes]
    fingerprint: str
    warnings: list[str]
    """About the input files."""


@dataclass
class Preparer:
    """It reads each input file once, however many scenarios of a study name it."""

    policies: Mapping[str, PolicyFactory] = field(default_factory=dict)
    _files: dict[Path, bytes] = field(default_factory=dict)
    _logs: dict[Replay, FaultLog] = field(default_factory=dict)
    _job_logs: dict[tuple[object, ...], JobLog] = field(default_factory=dict)

    def prepare(self, scenario: Scenario) -> Prepared:
        # All of the scenario's are checked, even those that no job uses.
        shared = {kind: resolve(f"policy.{kind}", choice, self.policies) for kind, choice in scenario.policy}
        factories = {entry.key: self._policies_of(scenario, entry) for entry in all_entries(scenario)}
        inputs, log = self._inputs(scenario)
        _check_log(scenario, log)
        job_log = self._job_log(scenario, inputs)
        check_job_log(scenario, job_log)
        topology = scenario.network.topology
        warnings = doubts_about(scenario, topology, inputs["network.topology.file"]) if topology else []
        warnings += doubts_about_job_log(scenario, job_log)
        setup = Setup(scenario, log, job_log, factories, shared["partial"], shared["repair"])
        return Prepared(setup, inputs, fingerprint(scenario, inputs), warnings)

    def _policies_of(self, scenario: Scenario, entry: Entry) -> JobPolicies:
        def chosen(kind: PolicyKind) -> Chosen[Any]:
            key, choice = policy_of(scenario, entry, kind)
            return Chosen(key, choice.name, resolve(key, choice, self.policies))

        return JobPolicies(chosen("degraded"), chosen("offsets"), chosen("drain"))

    def _inputs(self, scenario: Scenario) -> tuple[dict[str, bytes], FaultLog]:
        inputs, replay = input_files(scenario, self._content), scenario.replay
        if not replay.file:
            return inputs, FaultLog()
        if replay not in self._logs:
            content = inputs["replay.file"]
            self._logs[replay] = read_fault_log(content, replay.file, replay.time_unit, replay.date_order)
        return inputs, self._logs[replay]

    def _job_log(self, scenario: Scenario, inputs: dict[str, bytes]) -> JobLog:
        queue = scenario.queue
        if not queue.file:
            return JobLog()
        how = queue.file, queue.columns, queue.time_unit, queue.date_order
        if how not in self._job_logs:
            self._job_logs[how] = read_job_log(inputs["queue.file"], *how)
        log = self._job_logs[how]
        return replace(log, submit_h=log.submit_h / queue.load_factor)

    def _content(self, path: Path) -> bytes:
        if path not in self._files:
            self._files[path] = text.read_bytes(path)
        return self._files[path]


def _check_log(scenario: Scenario, log: FaultLog) -> None:
    if len(log.hosts) > scenario.fleet.hosts:
        raise InputError(
            f"fleet.hosts: is {scenario.fleet.hosts}, but replay.file names {len(log.hosts)} hosts. "
            f"Give the whole fleet, hosts that never failed included."
        )
    first_h = min((outage.start_h for outage in log.outages), default=0.0)
    if log.unit_assumed and first_h >= scenario.run.days * 24:
        raise InputError(
            f"replay.time_unit: read as hours, the log starts at {first_h:g}, after the run has ended. "
            f"Set the unit: for a spreadsheet's serial dates, days."
        )

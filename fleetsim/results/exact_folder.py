"""The result of `exact`, and its folder."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results import folder
from fleetsim.results.documents import Figures, Shape, checked, read_document, read_json, to_json
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.scenario_copy import SCENARIO, input_files, scenario_files, scenario_in
from fleetsim.results.tables import to_csv
from fleetsim.scenario.schema import Scenario

_SUMMARY = folder.SUMMARIES["exact"]


@dataclass(frozen=True)
class ExactRecord:
    scenario: Scenario
    summary: dict[str, Any]
    states: int
    hosts: int
    """How many the chain holds: one, or all."""


class _Transient(Shape):
    day: list[float]
    availability: list[float]


class _Summary(Shape):
    warnings: list[str]
    metrics: Figures
    host_states: Figures
    transient: _Transient


class _Details(Shape):
    states: int
    hosts: int


def exact_entry(value: float) -> dict[str, float | None]:
    """Shaped as a simulated figure, with an interval of no width and no spread."""
    exact = float(value) if math.isfinite(value) else None
    return dict.fromkeys(("mean", "low", "high"), exact) | dict.fromkeys(("p05", "p50", "p90", "p95"))


def save(record: ExactRecord, path: Path, page: str) -> None:
    inputs = input_files(record.scenario)
    asked = fingerprint(record.scenario, inputs)
    files = {
        **scenario_files(record.scenario, inputs),
        "transient.csv": to_csv(record.summary["transient"]),
        folder.REPORT: page,
        folder.DETAILS: to_json({"fingerprint": asked, "states": record.states, "hosts": record.hosts}),
        _SUMMARY: to_json(record.summary),
    }
    folder.save(path, "exact", asked, files)


def load(path: Path) -> ExactRecord:
    summary, scenario = read_document(path / _SUMMARY, _Summary), scenario_in(path)
    if not isinstance(scenario, Scenario) or summary["transient"]["day"][-1:] != [scenario.run.days]:
        raise InputError(f"{path / SCENARIO}: is not the scenario that {_SUMMARY} solves.")
    details = checked(read_json(path / folder.DETAILS), _Details, path / folder.DETAILS)
    return ExactRecord(scenario, summary, details["states"], details["hosts"])

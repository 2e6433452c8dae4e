"""The result of `exact`, and its folder."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results import study_folder
from fleetsim.results.folder import REPORT, SCENARIO, input_files, read_json, to_json
from fleetsim.results.saved import Figures, Shape, checked, read_document, scenario_in
from fleetsim.results.tables import to_csv
from fleetsim.scenario.schema import Scenario

SUMMARY = "exact.json"
_DETAILS = "details.json"


@dataclass(frozen=True)
class ExactRecord:
    scenario: Scenario
    summary: dict[str, Any]
    states: int | None
    hosts: int | None
    """How many the chain holds: one, or all. Both are None if they were not saved."""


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


def check_out(folder: Path, scenario: Scenario) -> bool:
    return study_folder.check_out(folder, scenario, input_files(scenario), SUMMARY)


def save(record: ExactRecord, folder: Path, page: str) -> None:
    files = {
        "transient.csv": to_csv(record.summary["transient"]),
        REPORT: page,
        _DETAILS: to_json({"states": record.states, "hosts": record.hosts}),
        SUMMARY: to_json(record.summary),
    }
    study_folder.save(folder, record.scenario, input_files(record.scenario), files, SUMMARY)


def load(folder: Path) -> ExactRecord:
    summary, scenario = read_document(folder / SUMMARY, _Summary), scenario_in(folder)
    if not isinstance(scenario, Scenario) or summary["transient"]["day"][-1] != scenario.run.days:
        raise InputError(f"{folder / SCENARIO}: is not the scenario that {SUMMARY} solves.")
    path = folder / _DETAILS
    details = checked(read_json(path), _Details, path) if path.exists() else {}
    return ExactRecord(scenario, summary, details.get("states"), details.get("hosts"))

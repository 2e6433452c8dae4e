"""The result of `exact`, and its folder."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.results import study_folder
from fleetsim.results.folder import REPORT, input_files, to_json
from fleetsim.results.tables import to_csv
from fleetsim.scenario.schema import Scenario

_SUMMARY = "exact.json"


@dataclass(frozen=True)
class ExactRecord:
    scenario: Scenario
    summary: dict[str, Any]
    states: int
    hosts: int
    """How many the chain holds: one, or all."""


def exact_entry(value: float) -> dict[str, float | None]:
    """Shaped as a simulated figure, with an interval of no width and no spread."""
    exact = float(value) if math.isfinite(value) else None
    return dict.fromkeys(("mean", "low", "high"), exact) | dict.fromkeys(("p05", "p50", "p90", "p95"))


def check_out(folder: Path, scenario: Scenario) -> bool:
    return study_folder.check_out(folder, scenario, input_files(scenario), _SUMMARY)


def save(record: ExactRecord, folder: Path, page: str) -> None:
    files = {
        "transient.csv": to_csv(record.summary["transient"]),
        REPORT: page,
        _SUMMARY: to_json(record.summary),
    }
    study_folder.save(folder, record.scenario, input_files(record.scenario), files, _SUMMARY)

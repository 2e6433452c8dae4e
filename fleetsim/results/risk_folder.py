"""The result of `risk`, and its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.results import study_folder
from fleetsim.results.folder import REPORT, to_json
from fleetsim.results.tables import Columns, to_csv
from fleetsim.scenario.federation import AnyScenario

_SUMMARY = "risk.json"


@dataclass(frozen=True)
class RiskRecord:
    scenario: AnyScenario
    inputs: dict[str, bytes]
    summary: dict[str, Any]
    exceedance: Columns


def check_out(folder: Path, scenario: AnyScenario, inputs: Mapping[str, bytes]) -> bool:
    return study_folder.check_out(folder, scenario, inputs, _SUMMARY)


def save(record: RiskRecord, folder: Path, page: str) -> None:
    files = {"exceedance.csv": to_csv(record.exceedance), REPORT: page, _SUMMARY: to_json(record.summary)}
    study_folder.save(folder, record.scenario, record.inputs, files, _SUMMARY)

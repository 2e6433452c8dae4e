"""The result of `risk`, and its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.numbers import read_numbers
from fleetsim.readers.table import read_table
from fleetsim.results import study_folder
from fleetsim.results.folder import REPORT, input_files, to_json
from fleetsim.results.saved import Shape, read_document, scenario_in
from fleetsim.results.tables import Columns, to_csv
from fleetsim.scenario.federation import AnyScenario

SUMMARY = "risk.json"
_CURVE = "exceedance.csv"
_COLUMNS = ("loss_hours", "chance", "chance_low", "chance_high")


@dataclass(frozen=True)
class RiskRecord:
    scenario: AnyScenario
    inputs: dict[str, bytes]
    summary: dict[str, Any]
    exceedance: Columns


class _Estimate(Shape):
    value: float | None
    low: float | None
    high: float | None


class _Loss(Shape):
    hours: _Estimate
    usd: _Estimate | None
    plain_years: int | None
    incidents: dict[str, dict[str, float | None]]


class _Summary(Shape):
    warnings: list[str]
    measure: Literal["lost", "unavailable"]
    usd_per_hour: float | None
    years: dict[str, int]
    losses: dict[str, _Loss]


def check_out(folder: Path, scenario: AnyScenario, inputs: Mapping[str, bytes]) -> bool:
    return study_folder.check_out(folder, scenario, inputs, SUMMARY)


def save(record: RiskRecord, folder: Path, page: str) -> None:
    files = {_CURVE: to_csv(record.exceedance), REPORT: page, SUMMARY: to_json(record.summary)}
    study_folder.save(folder, record.scenario, record.inputs, files, SUMMARY)


def load(folder: Path) -> RiskRecord:
    summary, scenario = read_document(folder / SUMMARY, _Summary), scenario_in(folder)
    return RiskRecord(scenario, input_files(scenario), summary, _read_curve(folder / _CURVE))


def _read_curve(path: Path) -> Columns:
    table = read_table(text.decode(text.read_bytes(path), str(path)), str(path), _COLUMNS)
    curve: Columns = dict(zip(_COLUMNS, read_numbers(table, _COLUMNS), strict=True))
    if any(None in column for column in curve.values()):
        raise InputError(f"{path}: is damaged: it has an empty cell.")
    if curve["chance"][-1:] != [0] or curve["loss_hours"] != sorted(curve["loss_hours"]):
        raise InputError(f"{path}: is cut short or out of order: losses should rise until the chance is 0.")
    return curve

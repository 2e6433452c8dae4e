"""The result of `risk`, and its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fleetsim.errors import InputError
from fleetsim.readers.numbers import read_numbers
from fleetsim.readers.table import read_table
from fleetsim.results import folder
from fleetsim.results.documents import Shape, read_document, read_text, to_json
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.scenario_copy import input_files, scenario_files, scenario_in
from fleetsim.results.tables import Columns, to_csv
from fleetsim.scenario.federation import AnyScenario

_SUMMARY = folder.SUMMARIES["risk"]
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


def save(record: RiskRecord, path: Path, page: str) -> None:
    asked = fingerprint(record.scenario, record.inputs)
    files = {
        **scenario_files(record.scenario, record.inputs),
        _CURVE: to_csv(record.exceedance),
        folder.REPORT: page,
        folder.DETAILS: to_json({"fingerprint": asked}),
        _SUMMARY: to_json(record.summary),
    }
    folder.save(path, "risk", asked, files)


def load(path: Path) -> RiskRecord:
    summary, scenario = read_document(path / _SUMMARY, _Summary), scenario_in(path)
    return RiskRecord(scenario, input_files(scenario), summary, _read_curve(path / _CURVE))


def _read_curve(path: Path) -> Columns:
    table = read_table(read_text(path), str(path), _COLUMNS)
    curve: Columns = dict(zip(_COLUMNS, read_numbers(table, _COLUMNS), strict=True))
    if any(None in column for column in curve.values()):
        raise InputError(f"{path}: is damaged: it has an empty cell.")
    if curve["chance"][-1:] != [0] or curve["loss_hours"] != sorted(curve["loss_hours"]):
        raise InputError(f"{path}: is cut short or out of order: losses should rise until the chance is 0.")
    return curve

"""The folder of one run. It opens only if its files still agree with one another."""

import math
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results import atomic, folder
from fleetsim.results.documents import Figures, Shape, checked, read_document, read_json, read_text, to_json
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.record import EVENTS, JOB_EVENTS, RunRecord
from fleetsim.results.scenario_copy import SCENARIO, input_files, scenario_files, scenario_in
from fleetsim.results.tables import Columns, from_csv, to_csv
from fleetsim.version import __version__

SUMMARY = folder.SUMMARIES["run"]
_REPLICATES, _DAILY = "replicates.csv", "daily.csv"


class _Tables(Shape):
    metrics: Figures
    host_states: Figures
    time_budget: Figures
    goodput_budget: Figures
    jobs: dict[str, Figures]


class _Summary(_Tables):
    warnings: list[str]
    clusters: dict[str, _Tables]


class _Details(Shape):
    fingerprint: str
    fingerprint_as_run: str


def files_of(record: RunRecord) -> dict[str, atomic.Content]:
    """All but the page."""
    files: dict[str, atomic.Content] = {**scenario_files(record.scenario, record.inputs)}
    files |= {_REPLICATES: to_csv(record.replicates), _DAILY: to_csv(record.daily)}
    if record.events:
        files[EVENTS] = record.events
        if (of_jobs := record.events.with_name(JOB_EVENTS)).is_file():
            files[JOB_EVENTS] = of_jobs
    return files | {folder.DETAILS: to_json(record.details), SUMMARY: to_json(record.summary)}


def save(record: RunRecord, path: Path, page: str | None) -> None:
    files = files_of(record) | ({folder.REPORT: page} if page else {})
    folder.save(path, "run", record.details["fingerprint"], files)


def read_summary(path: Path) -> dict[str, Any]:
    return read_document(path / SUMMARY, _Summary)


def load(path: Path) -> RunRecord:
    summary, scenario = read_summary(path), scenario_in(path)
    inputs = input_files(scenario)
    details = checked(read_json(path / folder.DETAILS), _Details, path / folder.DETAILS)
    # Reading may respell accents, and a later release may read a key into another form.
    is_comparable = summary["fleetsim_version"] == __version__ and (path / SCENARIO).read_bytes().isascii()
    if is_comparable and fingerprint(scenario, inputs) != details["fingerprint_as_run"]:
        raise InputError(
            f"{path / SCENARIO}: is not the scenario that {folder.DETAILS} says was run. "
            f"One of the two, or an input file, has been changed."
        )
    return RunRecord(
        scenario=scenario,
        inputs=inputs,
        summary=summary,
        details=details,
        replicates=_table(path / _REPLICATES, "replicate", scenario.run.replicates),
        daily=_table(path / _DAILY, "day", math.ceil(scenario.run.days)),
        events=(path / EVENTS).absolute() if (path / EVENTS).is_file() else None,
    )


def _table(path: Path, index: str, rows: int) -> Columns:
    columns = from_csv(read_text(path), str(path), index)
    if len(columns[index]) != rows:
        raise InputError(f"{path}: has {len(columns[index]):,} rows, and {SCENARIO} makes {rows:,}.")
    return columns

"""A run's folder, opened only if its files still agree with one another."""

import math
from pathlib import Path
from typing import Any

from pydantic import Field

from fleetsim.errors import InputError
from fleetsim.results import folder
from fleetsim.results.record import RunRecord
from fleetsim.results.saved import Figures, Shape, read_document, scenario_in
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.loading import to_data
from fleetsim.version import __version__


class _Tables(Shape):
    metrics: Figures
    host_states: Figures
    time_budget: Figures
    goodput_budget: Figures
    jobs: dict[str, Figures]


class _Summary(_Tables):
    warnings: list[str]
    clusters: dict[str, _Tables] = Field(default_factory=dict)


def read_summary(path: Path) -> dict[str, Any]:
    return read_document(path / folder.SUMMARY, _Summary)


def load(path: Path) -> RunRecord:
    read_summary(path)  # These two name the file at fault, which `folder.load` may not.
    run = scenario_in(path).run
    record = folder.load(path)
    if _was_changed(record, path / folder.SCENARIO):
        raise InputError(
            f"{path / folder.SCENARIO}: is not the scenario that details.json says was run. "
            f"One of the two, or an input file, has been changed."
        )
    for name, rows, expected in (
        ("replicates.csv", len(record.replicates["replicate"]), run.replicates),
        ("daily.csv", len(record.daily["day"]), math.ceil(run.days)),
    ):
        if rows != expected:
            raise InputError(f"{path / name}: has {rows:,} rows, and {folder.SCENARIO} makes {expected:,}.")
    return record


def _was_changed(record: RunRecord, scenario_file: Path) -> bool:
    """Fingerprints compare only within one version and one set of keys, and reading may respell accents."""
    return (
        record.summary["fleetsim_version"] == __version__
        and scenario_file.read_bytes().isascii()
        and to_data(record.scenario) == read_scenario(scenario_file)
        and folder.fingerprint(record.scenario, record.inputs)
        != record.details.get("fingerprint_as_run", record.details.get("fingerprint"))
    )

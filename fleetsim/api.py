"""The Python interface. `fleetsim` exports all of it."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fleetsim.errors import InputError
from fleetsim.policies.registry import PolicyFactory
from fleetsim.results import exact_folder, folder, risk_folder
from fleetsim.results.atomic import write_new_files
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import Row, SweepFolder, columns_of
from fleetsim.results.tables import to_frame
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.hardware import PROFILE_KEYS
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.overrides import Override, plain_value
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.shipped import log_path
from fleetsim.studies.risk.scope import YEARS, yearly
from fleetsim.studies.topology import resolve_scenario

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]


class Result:
    """The result of one run. `simulate` and `load_result` make it."""

    def __init__(self, record: RunRecord) -> None:
        self._record = record

    @property
    def scenario(self) -> AnyScenario:
        return self._record.scenario

    @property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return self._record.summary

    @cached_property
    def replicates(self) -> "pd.DataFrame":
        """A row a replicate."""
        return to_frame(self._record.replicates)

    @cached_property
    def daily(self) -> "pd.DataFrame":
        """A row a day, with means over the replicates."""
        return to_frame(self._record.daily)

    def save(self, dir: PathLike) -> Path:
        """Write the result folder, report included. One that holds anything else is refused."""
        from fleetsim.report.pages import run_page

        path = Path(dir).expanduser()
        folder.save(self._record, path, run_page(self._record))
        return path

    def __repr__(self) -> str:
        from fleetsim.report.terminal import as_text, run_screen

        return as_text(run_screen(self._record))


class SweepResult:
    """The result of `sweep`."""

    def __init__(self, points: list[Row]) -> None:
        self.points = points
        """As in the JSON of a sweep: `overrides`, `status` and `metrics` for each."""

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The contents of `sweep.csv`."""
        return to_frame(columns_of(self.points))

    def __repr__(self) -> str:
        from fleetsim.report.terminal import as_text, sweep_screen

        return as_text(sweep_screen(self.points))


class ExactResult:
    """The result of `exact`."""

    def __init__(self, record: exact_folder.ExactRecord) -> None:
        self._record = record
        self.summary = record.summary
        """The contents of `exact.json`."""

    @cached_property
    def transient(self) -> "pd.DataFrame":
        """A row an instant of the measured days."""
        return to_frame(self.summary["transient"])

    def save(self, dir: PathLike) -> Path:
        """Write the folder, report included. One that holds anything else is refused."""
        from fleetsim.report.exact_page import exact_page

        path = Path(dir).expanduser()
        exact_folder.save(self._record, path, exact_page(self._record))
        return path

    def __repr__(self) -> str:
        from fleetsim.report.exact_screen import exact_screen
        from fleetsim.report.terminal import as_text

        return as_text(exact_screen(self._record))


class RiskResult:
    """The result of `risk`."""

    def __init__(self, record: risk_folder.RiskRecord) -> None:
        self._record = record
        self.summary = record.summary
        """The contents of `risk.json`."""

    @cached_property
    def exceedance(self) -> "pd.DataFrame":
        """A row a loss, with the chance that a year loses more."""
        return to_frame(self._record.exceedance)

    def save(self, dir: PathLike) -> Path:
        """Write the folder, report included. One that holds anything else is refused."""
        from fleetsim.report.risk_page import risk_page

        path = Path(dir).expanduser()
        risk_folder.save(self._record, path, risk_page(self._record))
        return path

    def __repr__(self) -> str:
        from fleetsim.report.risk_screen import risk_screen
        from fleetsim.report.terminal import as_text

        return as_text(risk_screen(self._record))


def load_scenario(name_or_path: PathLike, overrides: Iterable[str] = ()) -> AnyScenario:
    """A shipped scenario or a file, changed by `key=value` strings as on the command line."""
    texts = [overrides] if isinstance(overrides, str) else overrides
    return resolve_scenario(read_scenario(name_or_path), [Override.parse(text) for text in texts])


def simulate(scenario: AnyScenario, *, policies: Mapping[str, PolicyFactory] | None = None) -> Result:
    """Run all replicates. `policies` has factories for the names that the scenario's `policy` uses."""
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.replicates import run_replicates

    prepared = Preparer(policies or {}).prepare(resolve_scenario(_data_of(scenario)))
    scratch = tempfile.mkdtemp(prefix="fleetsim-")
    try:
        result = Result(run_replicates(prepared, Path(scratch)))
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(result, shutil.rmtree, scratch, ignore_errors=True)  # It holds the event log.
    return result


def sweep(
    scenario: AnyScenario,
    grid: Mapping[str, Iterable[Any]],
    *,
    out: PathLike | None = None,
    policies: Mapping[str, PolicyFactory] | None = None,
) -> SweepResult:
    """Run every combination of the grid's values, which are keyed like overrides.

    With `out`, write a sweep's folder there, or resume the one that is there.
    """
    from fleetsim.studies import sweeps

    axes = [_axis(key, values) for key, values in grid.items()]
    points = sweeps.plan_points({None: _data_of(scenario)}, axes, policies or {})
    if out is None:
        return SweepResult(sweeps.run_in_memory(points))
    from fleetsim.report.pages import sweep_page

    sweep_folder = SweepFolder(Path(out).expanduser())
    for prepared in sweeps.pending(points, sweep_folder):
        sweeps.run_into(sweep_folder, prepared)
    rows = sweeps.rows_in(sweep_folder, points)
    sweep_folder.close(rows, sweep_page(rows))
    return SweepResult(rows)


def exact(scenario: AnyScenario) -> ExactResult:
    """Solve the scenario's Markov chain. Where it has none, the `InputError` names the key."""
    from fleetsim.studies.exact.keys import checked_scope
    from fleetsim.studies.exact.solve import solve

    return ExactResult(solve(checked_scope(resolve_scenario(_data_of(scenario)))))


def risk(
    scenario: AnyScenario, *, years: int = YEARS, policies: Mapping[str, PolicyFactory] | None = None
) -> RiskResult:
    """The loss of the mean year, and those exceeded once in 10 and in 100 years.

    It simulates so many `years` of 365 days, whatever `run.days` and `run.replicates` say.
    """
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.risk.study import assess

    in_years = resolve_scenario(_data_of(scenario), yearly(years, "years"))
    return RiskResult(assess(Preparer(policies or {}).prepare(in_years)))


def calibrate_faults(
    path: PathLike,
    *,
    hosts: int,
    columns: Mapping[str, str] | None = None,
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    start: str | float | date | None = None,
    end: str | float | date | None = None,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Fit a log of outages in a fleet of so many `hosts`. The result is the JSON of `calibrate faults`.

    `columns`, `time_unit` and `date_order` are as in a scenario's `replay`. `start` and `end` bound the
    period that the log covers, as dates or as days from its time 0. `out` names a new scenario file; the
    plots go beside it, in a page of the same name.
    """
    from fleetsim.studies.calibrate.faults.sample import read_sample
    from fleetsim.studies.calibrate.faults.scenario_file import places_of, scenario_text
    from fleetsim.studies.calibrate.faults.study import study

    file, places = log_path(path), None if out is None else places_of(out)
    fit = study(read_sample(file, hosts, columns, time_unit, date_order, start, end), str(file))
    if places:
        from fleetsim.report.fault_fit_page import fault_fit_page

        contents = scenario_text(fit.summary, file.name), fault_fit_page(fit.summary, fit.check, file.name)
        write_new_files(dict(zip(places, contents, strict=True)), "--out")
    return fit.summary


def load_result(dir: PathLike) -> Result:
    """Open the folder of a run, or of one point of a sweep."""
    return Result(folder.load(Path(dir).expanduser()))


def _data_of(scenario: AnyScenario) -> dict[str, Any]:
    if not isinstance(scenario, AnyScenario):
        raise TypeError(f"Expected a Scenario from load_scenario(), not {type(scenario).__name__}.")
    data = to_data(scenario)
    # One that was made without load_scenario() has defaults where its profile's values belong.
    for section, key in PROFILE_KEYS if isinstance(scenario, Scenario) and scenario.network.topology else ():
        if key not in getattr(scenario, section).model_fields_set:
            del data[section][key]
    return data


def _axis(key: str, values: Iterable[Any]) -> list[Override]:
    listed = [] if isinstance(values, str | Mapping) or not isinstance(values, Iterable) else list(values)
    if not listed:
        raise InputError(f"{key}: needs a list of one or more values.")
    return [Override.of(key, plain_value(value)) for value in listed]

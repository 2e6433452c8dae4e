"""The functions that load, run, solve and fit a scenario."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from fleetsim.api.arguments import PathLike, axis_of, data_of
from fleetsim.api.results import ExactResult, Result, RiskResult, SweepResult
from fleetsim.policies.registry import PolicyFactory
from fleetsim.results import folder
from fleetsim.results.atomic import write_new_files
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.shipped import log_path
from fleetsim.studies.risk.scope import YEARS, yearly
from fleetsim.studies.topology import resolve_scenario


def load_scenario(name_or_path: PathLike, overrides: Iterable[str] = ()) -> AnyScenario:
    """A shipped scenario or a file, changed by `key=value` strings as on the command line."""
    texts = [overrides] if isinstance(overrides, str) else overrides
    return resolve_scenario(read_scenario(name_or_path), [Override.parse(text) for text in texts])


def simulate(scenario: AnyScenario, *, policies: Mapping[str, PolicyFactory] | None = None) -> Result:
    """Run all replicates. `policies` has factories for the names that the scenario's `policy` uses."""
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.replicates import run_replicates

    prepared = Preparer(policies or {}).prepare(resolve_scenario(data_of(scenario)))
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

    axes = [axis_of(key, values) for key, values in grid.items()]
    points = sweeps.plan_points({None: data_of(scenario)}, axes, policies or {})
    if out is None:
        return SweepResult(sweeps.run_in_memory(points))
    from fleetsim.report.sweep.page import sweep_page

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

    return ExactResult(solve(checked_scope(resolve_scenario(data_of(scenario)))))


def risk(
    scenario: AnyScenario, *, years: int = YEARS, policies: Mapping[str, PolicyFactory] | None = None
) -> RiskResult:
    """The loss of the mean year, and those exceeded once in 10 and in 100 years.

    It simulates so many `years` of 365 days, whatever `run.days` and `run.replicates` say.
    """
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.risk.study import assess

    in_years = resolve_scenario(data_of(scenario), yearly(years, "years"))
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
        from fleetsim.report.fits.fault_fit_page import fault_fit_page

        contents = scenario_text(fit.summary, file.name), fault_fit_page(fit.summary, fit.check, file.name)
        write_new_files(dict(zip(places, contents, strict=True)), "--out")
    return fit.summary


def load_result(dir: PathLike) -> Result:
    """Open the folder of a run, or of one point of a sweep."""
    return Result(folder.load(Path(dir).expanduser()))

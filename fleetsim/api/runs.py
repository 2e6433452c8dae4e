"""The functions that load, run and solve a scenario."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fleetsim.api.arguments import PathLike, axis_of, data_of, path_of
from fleetsim.api.results import ExactResult, Result, RiskResult, Savable, SweepResult, load_savable
from fleetsim.policies.registry import PolicyFactory
from fleetsim.results import folder
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.overrides import Override
from fleetsim.studies.risk.scope import YEARS, yearly
from fleetsim.studies.topology import resolve_scenario

if TYPE_CHECKING:
    from fleetsim.studies.inputs import Prepared


def load_scenario(name_or_path: PathLike, overrides: Iterable[str] = ()) -> AnyScenario:
    """A shipped scenario or a file, changed by `key=value` strings as on the command line."""
    texts = [overrides] if isinstance(overrides, str) else overrides
    return resolve_scenario(read_scenario(name_or_path), [Override.parse(text) for text in texts])


def simulate(scenario: AnyScenario, *, policies: Mapping[str, PolicyFactory] | None = None) -> Result:
    """Run all replicates. `policies` has factories for the names that the scenario's `policy` uses."""
    from fleetsim.studies.inputs import Preparer

    return run_prepared(Preparer(policies or {}).prepare(resolve_scenario(data_of(scenario))))


def run_prepared(prepared: "Prepared", on_replicate: Callable[[], None] = lambda: None) -> Result:
    from fleetsim.studies.replicates import run_replicates

    scratch = tempfile.mkdtemp(prefix="fleetsim-")
    try:
        result = Result(run_replicates(prepared, Path(scratch), on_replicate))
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
    from fleetsim.studies.stored_sweep import complete

    sweep_folder = SweepFolder(path_of(out, "out"))

    def run(runs: Sequence["Prepared"]) -> None:
        for prepared in runs:
            sweeps.run_into(sweep_folder, prepared)

    return SweepResult(complete(sweep_folder, points, run, sweep_page))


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


def load_result(dir: PathLike) -> Savable | SweepResult:
    """Open the folder of a run, a sweep or a study, as the result that its function returns."""
    path = path_of(dir)
    kind = folder.kind_of(path)
    return SweepResult(SweepFolder(path).closed_rows()) if kind == "sweep" else load_savable(path, kind)

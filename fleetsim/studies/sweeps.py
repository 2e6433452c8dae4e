"""A grid of scenarios: check every point first, then run each so that a failure loses no other."""

import itertools
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError, SimulationError
from fleetsim.policies.registry import PolicyFactory
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.results.sweep_rows import Row, row_of
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import SWEEP_HINT
from fleetsim.studies.caveats.rosters import of_a_cut_week
from fleetsim.studies.healthy import healthy_of
from fleetsim.studies.inputs import Prepared, Preparer
from fleetsim.studies.precision import check_precision
from fleetsim.studies.replicates import run_replicates
from fleetsim.studies.topology import resolve_scenario

MAX_POINTS = 10_000
_DILUTED = (
    "fleet.hosts varies under one replay.file, so larger fleets meet fewer outages a host and look too good. "
    "To size spares, keep the logged fleet and vary the job's size."
)

Axis = Sequence[Override]
"""The values of one key."""


@dataclass(frozen=True)
class Point:
    overrides: dict[str, Any]
    prepared: Prepared


def plan_points(
    scenarios: Mapping[str | None, dict[str, Any]],
    axes: Sequence[Axis],
    policies: Mapping[str, PolicyFactory],
    most: int = MAX_POINTS,
) -> list[Point]:
    """Each scenario with each combination of values, the last key changing fastest."""
    count = len(scenarios) * math.prod(map(len, axes))
    if not count:
        raise InputError("scenario: needs one or more scenarios.")
    if count > most:
        keys = ["scenario"] * (len(scenarios) > 1) + [axis[0].key for axis in axes if len(axis) > 1]
        raise InputError(f"{', '.join(keys)}: these values make more than the limit of {most:,} points.")
    preparer, points = Preparer(policies), []
    for (name, data), *overrides in itertools.product(scenarios.items(), *axes):
        values = ({"scenario": name} if name else {}) | {
            override.key: override.value for override in overrides
        }
        try:
            points.append(Point(values, preparer.prepare(resolve_scenario(data, overrides))))
            check_precision(points[-1].prepared)
        except InputError as error:
            point = " ".join(f"{key}={value}" for key, value in values.items())
            raise InputError(f"{str(error).removesuffix(SWEEP_HINT)} At the point {point}") from error
    return points


def pending(points: Sequence[Point], folder: SweepFolder) -> list[Prepared]:
    """Open the folder, and return the runs that it still lacks."""
    runs = {point.prepared.fingerprint: point.prepared for point in points}
    folder.open(runs)
    return [prepared for fingerprint, prepared in runs.items() if not folder.is_done(fingerprint)]


def run_into(folder: SweepFolder, prepared: Prepared, cores: int | None = None) -> None:
    """`cores` is the most that the point may use, whatever its `run.workers` says."""
    asked = prepared.run.workers
    workers = cores if cores is None or asked == "auto" else min(cores, asked)
    error = _attempt(prepared, lambda record: folder.save_point(prepared.fingerprint, record), workers)
    if error:
        folder.save_error(prepared.fingerprint, error)


def rows_in(folder: SweepFolder, points: Sequence[Point]) -> list[Row]:
    return with_caveats(points, [folder.row(p.prepared.fingerprint, p.overrides) for p in points])


def run_in_memory(points: Sequence[Point]) -> list[Row]:
    return with_caveats(points, [_run_in_memory(point) for point in points])


def with_caveats(points: Sequence[Point], rows: list[Row]) -> list[Row]:
    """Add what only shows when the points stand side by side."""
    fleets = [_replayed_fleets(point.prepared.setup.scenario) for point in points]
    sizes: dict[object, set[int]] = {}
    for of_point in fleets:
        for replay, hosts in of_point.items():
            sizes.setdefault(replay, set()).add(hosts)
    for of_point, row in zip(fleets, rows, strict=True):
        diluted = [cluster for cluster, file in of_point if len(sizes[cluster, file]) > 1]
        row["warnings"] = [*row["warnings"], *(f"In {c}: {_DILUTED}" if c else _DILUTED for c in diluted)]
    cut_week = of_a_cut_week([point.prepared for point in points])
    for point, row in zip(points, rows, strict=True):
        row["warnings"] += cut_week
        row["healthy"] = healthy_of(point.prepared) if row["metrics"] else None
    return rows


def _replayed_fleets(scenario: AnyScenario) -> dict[tuple[str, str], int]:
    """Their hosts, by the cluster's name and its log."""
    clusters = scenario.clusters.items() if isinstance(scenario, Federation) else [("", scenario)]
    return {(name, each.replay.file): each.fleet.hosts for name, each in clusters if each.replay.file}


def _run_in_memory(point: Point) -> Row:
    records: list[RunRecord] = []
    error = _attempt(point.prepared, records.append)
    return row_of(point.overrides, records[0].summary if records else None, error)


def _attempt(prepared: Prepared, keep: Callable[[RunRecord], None], workers: int | None = None) -> str | None:
    """Run a point and hand its result to `keep`. Returns what went wrong, if anything did."""
    try:
        with tempfile.TemporaryDirectory(prefix="fleetsim-") as scratch:
            keep(run_replicates(prepared, Path(scratch), workers=workers))
    except Exception as error:
        return str(error) if isinstance(error, SimulationError) else f"{type(error).__name__}: {error}"
    return None

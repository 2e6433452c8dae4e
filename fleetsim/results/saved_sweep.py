"""A sweep's folder back to its rows, whether or not the sweep came to its end."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from fleetsim.errors import InputError
from fleetsim.results import atomic
from fleetsim.results.folder import SUMMARY
from fleetsim.results.saved import Figures, Shape, read_document, scenario_in
from fleetsim.results.saved_run import read_summary
from fleetsim.results.sweep_folder import MANIFEST, Row, row_of
from fleetsim.scenario.loading import to_data

_MOST_KEYS = 12
_RESUME = "The same command with the same out resumes it."


class _Point(Shape):
    overrides: dict[str, Any]
    metrics: Figures
    clusters: dict[str, Figures] = Field(default_factory=dict)
    warnings: list[str]
    error: str | None
    folder: str | None


class _Manifest(Shape):
    points: list[_Point]


class SavedSweep(NamedTuple):
    rows: list[Row]
    warnings: list[str]


def load(path: Path) -> SavedSweep:
    """The manifest lists the points only once the last has ended."""
    rows = [{"clusters": {}, **row} for row in read_document(path / MANIFEST, _Manifest)["points"]]
    if any(row["overrides"].keys() != rows[0]["overrides"].keys() for row in rows):
        raise InputError(f"{path / MANIFEST}: is damaged: its points do not all override the same keys.")
    if any(not row["error"] and "availability" not in row["metrics"] for row in rows):
        raise InputError(f"{path / MANIFEST}: is damaged: a point that did not fail lacks its metrics.")
    held = atomic.entries(path / "points")
    finished = [f"points/{name}" for name in held if (path / "points" / name / SUMMARY).is_file()]
    if rows and set(finished) <= {row["folder"] for row in rows}:
        return SavedSweep(rows, [])
    if not finished:
        raise InputError(f"{path / MANIFEST}: the sweep has not ended, and no point has finished. {_RESUME}")
    warning = (
        f"This sweep has not ended. The page has only the points that have finished, under the keys in which "
        f"their scenarios differ. {_RESUME}"
    )
    return SavedSweep(_recovered(path, finished), [warning])


def _recovered(path: Path, finished: Sequence[str]) -> list[Row]:
    settings = [dict(_leaves(to_data(scenario_in(path / name)))) for name in finished]
    keys = [
        key
        for key in dict.fromkeys(key for own in settings for key in own)
        if key != "run.workers" and any(own.get(key) != settings[0].get(key) for own in settings)
    ]
    if len(keys) > _MOST_KEYS:
        raise InputError(
            f"{path / MANIFEST}: the sweep has not ended, and its finished points differ in too many keys to "
            f"be named by them. {_RESUME} Each folder under points/ can have a page of its own."
        )
    points = sorted(
        zip(_overrides(settings, keys), finished, settings, strict=True),
        key=lambda point: [_order(point[2].get(key)) for key in keys],
    )
    return [row_of(overrides, {"clusters": {}, **read_summary(path / name)}) for overrides, name, _ in points]


def _overrides(settings: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> list[dict[str, Any]]:
    """Keys of one section that vary together become a mapping, as they would have been swept."""

    def distinct(some: Sequence[str]) -> int:
        return len({repr([own.get(key) for key in some]) for own in settings})

    overrides: list[dict[str, Any]] = [{} for _ in settings]
    for section, group in groupby(keys, lambda key: key.rpartition(".")[0]):
        siblings = list(group)
        together = (
            section not in ("", *keys) and len(siblings) > 1 and distinct(siblings) == distinct(siblings[:1])
        )
        for of_point, own in zip(overrides, settings, strict=True):
            if together:
                of_point.setdefault(section, {}).update({k.rpartition(".")[2]: own.get(k) for k in siblings})
            else:
                of_point |= {key: own.get(key) for key in siblings}
    return overrides


def _leaves(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif isinstance(value, float) and value.is_integer():
            yield f"{prefix}{key}", int(value)
        else:  # Each point has its own copy of an input file.
            yield f"{prefix}{key}", Path(value).name if key == "file" and isinstance(value, str) else value


def _order(value: object) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (float("inf"), str(value))

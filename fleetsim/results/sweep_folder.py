"""The folder of a sweep. Each finished point is a run's folder of its own, so a kill loses none."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results import atomic, folder, run_folder
from fleetsim.results.documents import Figures, Shape, read_document, stamp, to_json
from fleetsim.results.locks import locked
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_rows import Row, columns_of, document_of, row_of
from fleetsim.results.tables import to_csv

TABLE = "sweep.csv"
_SUMMARY = folder.SUMMARIES["sweep"]
_RESUME = "The same command with the same out resumes it."
NOT_ENDED = f"This sweep has not ended. The page has only the points that have finished. {_RESUME}"


class _Point(Shape):
    overrides: dict[str, Any]
    metrics: Figures
    clusters: dict[str, Figures]
    warnings: list[str]
    error: str | None
    folder: str | None


class _Summary(Shape):
    points: list[_Point]


class _Planned(Shape):
    fingerprint: str
    overrides: dict[str, Any]
    healthy: dict[str, Any] | None


class _Unfinished(Shape):
    planned: list[_Planned]


@dataclass(frozen=True)
class SweepFolder:
    """Points are named by their fingerprints."""

    path: Path

    @property
    def launcher_path(self) -> Path:
        return self.path / "launcher"

    @property
    def is_unfinished(self) -> bool:
        return (self.path / folder.UNFINISHED).is_file()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other commands out, from before `open` until after `close`."""
        while not folder.check_marked(self.path, _SUMMARY, folder.UNFINISHED):
            atomic.write_folder(self.path, {folder.UNFINISHED: to_json({**stamp(), "planned": []})})
        with locked(self.path, "sweep", wait=False):
            yield

    def open(self, fingerprints: Collection[str]) -> None:
        """Refuse the folder unless this sweep has all its finished points. Failed ones get another try."""
        for name in folder.check_marked(self.path, _SUMMARY, folder.UNFINISHED):
            read_document(self.path / name)
        for name in filter(self.is_done, atomic.entries(self.path / "points")):
            if name not in fingerprints:
                raise InputError(
                    f"out: {self.path} holds points of another sweep. Choose a new or empty folder."
                )
            run_folder.read_summary(self._point_path(name))
        for name in fingerprints:
            self._error_path(name).unlink(missing_ok=True)

    def announce(self, planned: Sequence[dict[str, Any]]) -> None:
        """Each has the fields of `_Planned`, from which `finished_rows` names it."""
        atomic.write_file(self.path / folder.UNFINISHED, to_json({**stamp(), "planned": list(planned)}))

    def is_done(self, fingerprint: str) -> bool:
        return (self._point_path(fingerprint) / run_folder.SUMMARY).is_file()

    def has_ended(self, fingerprint: str) -> bool:
        return self.is_done(fingerprint) or self._error_path(fingerprint).is_file()

    def save_point(self, fingerprint: str, record: RunRecord) -> None:
        run_folder.save(record, self._point_path(fingerprint), page=None)

    def save_error(self, fingerprint: str, message: str) -> None:
        atomic.write_file(self._error_path(fingerprint), message)

    def row(self, fingerprint: str, overrides: dict[str, Any]) -> Row:
        if self.is_done(fingerprint):
            summary = run_folder.read_summary(self._point_path(fingerprint))
            return {**row_of(overrides, summary), "folder": f"points/{fingerprint}"}
        error = self._error_path(fingerprint)
        return row_of(
            overrides, None, error.read_text("utf-8") if error.is_file() else "Its worker was lost."
        )

    def close(self, rows: Sequence[Row], page: str) -> None:
        atomic.write_file(self.path / folder.REPORT, page)
        atomic.write_file(self.path / TABLE, to_csv(columns_of(rows)))
        atomic.write_file(self.path / _SUMMARY, to_json(document_of(rows)))
        (self.path / folder.UNFINISHED).unlink(missing_ok=True)

    def closed_rows(self) -> list[Row]:
        """Of the last sweep that came to its end here."""
        path = self.path / _SUMMARY
        if not path.exists():
            raise InputError(f"{self.path}: the sweep has not ended. {_RESUME}")
        rows: list[Row] = read_document(path, _Summary)["points"]
        if not rows or any(row["overrides"].keys() != rows[0]["overrides"].keys() for row in rows):
            raise InputError(f"{path}: is damaged: it needs points that all override the same keys.")
        if any(not row["error"] and "availability" not in row["metrics"] for row in rows):
            raise InputError(f"{path}: is damaged: a point that did not fail lacks its metrics.")
        return rows

    def finished_rows(self) -> list[Row]:
        """Of a sweep that is unfinished."""
        rows = [
            self.row(point["fingerprint"], point["overrides"]) | {"healthy": point["healthy"]}
            for point in read_document(self.path / folder.UNFINISHED, _Unfinished)["planned"]
            if self.is_done(point["fingerprint"])
        ]
        if not rows:
            raise InputError(f"{self.path}: the sweep has not ended, and no point has finished. {_RESUME}")
        return with_version_caveat(rows)

    def _point_path(self, fingerprint: str) -> Path:
        return self.path / "points" / fingerprint

    def _error_path(self, fingerprint: str) -> Path:
        return self.path / "points" / f"{fingerprint}.error.txt"


def with_version_caveat(rows: list[Row]) -> list[Row]:
    """A later release may mend a figure, or draw other luck."""
    versions = sorted({row["fleetsim_version"] for row in rows if row["metrics"]})
    if len(versions) < 2:
        return rows
    caveat = (
        f"These points come from different versions of fleetsim ({', '.join(versions)}), which may explain "
        "some of what sets them apart. The table has each one's. For one version, use a new out."
    )
    return [row | {"warnings": [caveat, *row["warnings"]]} if row["metrics"] else row for row in rows]

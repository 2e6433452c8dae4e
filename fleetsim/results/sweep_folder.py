"""The folder of a sweep. Each finished point is a run's folder of its own, so a kill loses none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results import atomic, folder
from fleetsim.results.record import RunRecord
from fleetsim.results.tables import Columns, by_column, to_csv
from fleetsim.version import FORMAT, __version__

MANIFEST = "sweep.json"

Row = dict[str, Any]
"""A point, with the fields of `row_of`."""


def row_of(overrides: dict[str, Any], summary: dict[str, Any] | None, error: str | None = None) -> Row:
    return {
        "overrides": overrides,
        "status": "ok" if summary else "failed",
        "run": summary.get("run", {}) if summary else {},
        "metrics": summary["metrics"] if summary else {},
        "jobs": summary["jobs"] if summary else {},
        "clusters": {name: own["metrics"] for name, own in summary["clusters"].items()} if summary else {},
        "healthy": None,
        "warnings": summary["warnings"] if summary else [],
        "error": error,
        "folder": None,
    }


def document_of(rows: Sequence[Row]) -> dict[str, Any]:
    return {"format": FORMAT, "fleetsim_version": __version__, "points": list(rows)}


def columns_of(rows: Sequence[Row]) -> Columns:
    """A row a point: overrides, status, then each metric with its interval."""
    flat = []
    for row in rows:
        named = {
            f"{table}.{name}.{metric}": entry
            for table in ("jobs", "clusters")
            for name, metrics in row[table].items()
            for metric, entry in metrics.items()
        }
        cells = {**row["overrides"], "status": row["status"]}
        for name, entry in {**row["metrics"], **named}.items():
            cells |= {name: entry["mean"], f"{name}_low": entry["low"], f"{name}_high": entry["high"]}
        flat.append(cells | {name: row["run"].get(name) for name in ("replicates", "warmup_days")})
    return by_column(flat) | {name: [row[name] for row in rows] for name in ("error", "folder")}


@dataclass(frozen=True)
class SweepFolder:
    """Points are named by their fingerprints."""

    path: Path

    @property
    def launcher_path(self) -> Path:
        return self.path / "launcher"

    def open(self, fingerprints: Collection[str]) -> None:
        """Start the folder, or resume it if this sweep holds all its finished points."""
        atomic.check_writable(self.path)
        held = atomic.entries(self.path)
        if held and MANIFEST not in held:
            raise InputError(
                f"out: {self.path} holds other files, such as {held[0]}. Choose a new or empty folder."
            )
        if any(
            self.is_done(name) and name not in fingerprints for name in atomic.entries(self.path / "points")
        ):
            raise InputError(
                f"out: {self.path} holds points of another sweep, or of another version of fleetsim. "
                f"Choose a new or empty folder."
            )
        if not held:
            atomic.write_folder(self.path, {MANIFEST: folder.to_json(document_of([]))})
        for name in fingerprints:
            self._error_path(name).unlink(missing_ok=True)

    def is_done(self, fingerprint: str) -> bool:
        return (self._point_path(fingerprint) / folder.SUMMARY).is_file()

    def has_ended(self, fingerprint: str) -> bool:
        return self.is_done(fingerprint) or self._error_path(fingerprint).is_file()

    def save_point(self, fingerprint: str, record: RunRecord) -> None:
        folder.save(record, self._point_path(fingerprint), page=None)

    def save_error(self, fingerprint: str, message: str) -> None:
        atomic.write_file(self._error_path(fingerprint), message)

    def row(self, fingerprint: str, overrides: dict[str, Any]) -> Row:
        if self.is_done(fingerprint):
            summary = folder.read_json(self._point_path(fingerprint) / folder.SUMMARY)
            return {**row_of(overrides, summary), "folder": f"points/{fingerprint}"}
        error = self._error_path(fingerprint)
        return row_of(
            overrides, None, error.read_text("utf-8") if error.is_file() else "Its worker was lost."
        )

    def close(self, rows: Sequence[Row], page: str) -> None:
        atomic.write_file(self.path / MANIFEST, folder.to_json(document_of(rows)))
        atomic.write_file(self.path / folder.REPORT, page)
        atomic.write_file(self.path / "sweep.csv", to_csv(columns_of(rows)))

    def _point_path(self, fingerprint: str) -> Path:
        return self.path / "points" / fingerprint

    def _error_path(self, fingerprint: str) -> Path:
        return self.path / "points" / f"{fingerprint}.error.txt"

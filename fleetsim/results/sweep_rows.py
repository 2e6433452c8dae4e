"""The points of a sweep or a comparison, as rows of its JSON and its table."""

from collections.abc import Sequence
from typing import Any

from fleetsim.results.documents import stamp
from fleetsim.results.tables import Columns, by_column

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
        "fleetsim_version": summary["fleetsim_version"] if summary else None,
    }


def document_of(rows: Sequence[Row]) -> dict[str, Any]:
    return {**stamp(), "points": list(rows)}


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
    return by_column(flat) | {
        name: [row[name] for row in rows] for name in ("error", "folder", "fleetsim_version")
    }

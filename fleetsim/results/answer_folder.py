"""The result of `compare`, `explain` or `plan`, and its folder."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from fleetsim.results import atomic, folder
from fleetsim.results.record import RunRecord
from fleetsim.results.tables import Columns, by_column, to_csv
from fleetsim.scenario.federation import AnyScenario
from fleetsim.version import FORMAT, __version__

_ENDS = {"mean": "", "low": "_low", "high": "_high", "verdict": "_verdict"}
_ROWS = {"compare": "differences", "explain": "levers", "plan": "tried"}
KINDS = tuple(_ROWS)


@dataclass(frozen=True)
class Answer:
    kind: str
    """The command. Its JSON and its table are named after it."""
    document: dict[str, Any]
    files: Mapping[str, atomic.Content]
    """The runs that it keeps."""
    chosen: AnyScenario | None = None

    @cached_property
    def table(self) -> Columns:
        return by_column([self._cells(row) for row in self.document[_ROWS[self.kind]]])

    def _cells(self, row: Mapping[str, Any]) -> dict[str, Any]:
        cells = (
            {"label": row["label"], "overrides": row["overrides"]} if "label" in row else {**row["overrides"]}
        )
        cells |= {name: row[name] for name in ("kind", "ranked_by", "verdict", "replicates") if name in row}
        for name, entry in row["metrics"].items():
            cells |= {name + suffix: entry[end] for end, suffix in _ENDS.items() if end in entry}
        return cells


class Question(Protocol):
    """Its input is checked, and nothing has been simulated."""

    kind: str
    fingerprint: str

    def answer(self, on_replicate: Callable[[], None] = ...) -> Answer: ...


def header_of(fingerprint: str, warnings: Sequence[str], record: RunRecord) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "fleetsim_version": __version__,
        "fingerprint": fingerprint,
        "description": record.scenario.description,
        "warnings": list(warnings),
        "run": record.summary["run"],
    }


def check_out(path: Path, kind: str, fingerprint: str) -> bool:
    return folder.check_out(path, fingerprint, f"{kind}.json", f"{kind}.json")


def save(answer: Answer, path: Path, page: str) -> None:
    summary = f"{answer.kind}.json"
    own = {
        f"{answer.kind}.csv": to_csv(answer.table),
        folder.REPORT: page,
        summary: folder.to_json(answer.document),
    }
    folder.write_once(
        path,
        {**answer.files, **own},
        is_held=check_out(path, answer.kind, answer.document["fingerprint"]),
        is_same=lambda: folder.read_json(path / summary) == json.loads(own[summary]),
    )

"""The result of `compare`, `explain` or `plan`, and its folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from fleetsim.results import atomic, folder
from fleetsim.results.documents import Shape, read_document, stamp, to_json
from fleetsim.results.record import RunRecord
from fleetsim.results.scenario_copy import SCENARIO, scenario_in
from fleetsim.results.tables import Columns, by_column, to_csv
from fleetsim.scenario.federation import AnyScenario

_ENDS = {"mean": "", "low": "_low", "high": "_high", "verdict": "_verdict"}
_KEPT = ("*/**/*", SCENARIO)
"""Patterns of `Answer.files`."""
_ROWS = {"compare": "differences", "explain": "levers", "plan": "tried"}


class _Document(Shape):
    fingerprint: str
    warnings: list[str]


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
        **stamp(),
        "fingerprint": fingerprint,
        "description": record.scenario.description,
        "warnings": list(warnings),
        "run": record.summary["run"],
    }


def save(answer: Answer, path: Path, page: str) -> None:
    own = {
        f"{answer.kind}.csv": to_csv(answer.table),
        folder.REPORT: page,
        folder.SUMMARIES[answer.kind]: to_json(answer.document),
    }
    folder.save(path, answer.kind, answer.document["fingerprint"], {**answer.files, **own})


def load(path: Path, kind: str) -> Answer:
    document = read_document(path / folder.SUMMARIES[kind], _Document)
    kept = [each for name in _KEPT for each in sorted(path.absolute().glob(name)) if each.is_file()]
    files = {each.relative_to(path.absolute()).as_posix(): each for each in kept}
    return Answer(kind, document, files, scenario_in(path) if document.get("feasible") else None)

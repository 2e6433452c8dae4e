"""What the functions return."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fleetsim.api.arguments import PathLike, path_of
from fleetsim.results import answer_folder, exact_folder, risk_folder, run_folder
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_rows import Row, columns_of
from fleetsim.results.tables import to_frame
from fleetsim.scenario.federation import AnyScenario

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType


class _Shown(ABC):
    """It prints as the terminal's screen, and a notebook shows that as tables."""

    @abstractmethod
    def _screen(self) -> "RenderableType": ...

    def __repr__(self) -> str:
        from fleetsim.report.terminal import as_text

        return as_text(self._screen())

    def _repr_html_(self) -> str:
        from fleetsim.report.notebook import as_html

        return as_html(self._screen())


class _Saved(_Shown):
    @abstractmethod
    def _save(self, path: Path) -> None: ...

    def save(self, dir: PathLike) -> Path:
        """Write the folder, report included. One that holds anything else is refused."""
        path = path_of(dir)
        self._save(path)
        return path


class Result(_Saved):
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

    def _save(self, path: Path) -> None:
        from fleetsim.report.run.page import run_page

        run_folder.save(self._record, path, run_page(self._record))

    def _screen(self) -> "RenderableType":
        from fleetsim.report.run.screen import run_screen

        return run_screen(self._record)


class SweepResult(_Shown):
    """The result of `sweep`."""

    def __init__(self, points: list[Row]) -> None:
        self.points = points
        """As in the JSON of a sweep: `overrides`, `status` and `metrics` for each."""

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The contents of `sweep.csv`."""
        return to_frame(columns_of(self.points))

    def _screen(self) -> "RenderableType":
        from fleetsim.report.sweep.screen import sweep_screen

        return sweep_screen(self.points)


class ExactResult(_Saved):
    """The result of `exact`."""

    def __init__(self, record: exact_folder.ExactRecord) -> None:
        self._record = record
        self.summary = record.summary
        """The contents of `exact.json`."""

    @cached_property
    def transient(self) -> "pd.DataFrame":
        """A row an instant of the measured days."""
        return to_frame(self.summary["transient"])

    def _save(self, path: Path) -> None:
        from fleetsim.report.exact.page import exact_page

        exact_folder.save(self._record, path, exact_page(self._record))

    def _screen(self) -> "RenderableType":
        from fleetsim.report.exact.screen import exact_screen

        return exact_screen(self._record)


class RiskResult(_Saved):
    """The result of `risk`."""

    def __init__(self, record: risk_folder.RiskRecord) -> None:
        self._record = record
        self.summary = record.summary
        """The contents of `risk.json`."""

    @cached_property
    def exceedance(self) -> "pd.DataFrame":
        """A row a loss, with the chance that a year loses more."""
        return to_frame(self._record.exceedance)

    def _save(self, path: Path) -> None:
        from fleetsim.report.risk.page import risk_page

        risk_folder.save(self._record, path, risk_page(self._record))

    def _screen(self) -> "RenderableType":
        from fleetsim.report.risk.screen import risk_screen

        return risk_screen(self._record)


class StudyResult(_Saved):
    """The result of `compare`, `explain` or `plan`."""

    def __init__(self, answer: answer_folder.Answer) -> None:
        self._answer = answer
        self.summary = answer.document
        """What the command prints with `--json`."""
        self.chosen = answer.chosen
        """The scenario that a plan chose. None if none was feasible, and for the other studies."""

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The contents of the folder's CSV file."""
        return to_frame(self._answer.table)

    def _save(self, path: Path) -> None:
        from fleetsim.report.answers.pages import page_of

        answer_folder.save(self._answer, path, page_of(self._answer.kind, self.summary))

    def _screen(self) -> "RenderableType":
        from fleetsim.report.answers import screens

        return screens.screen_of(self._answer.kind, self.summary)


Savable = Result | ExactResult | RiskResult | StudyResult


def load_savable(path: Path, kind: str) -> Savable:
    if kind == "run":
        return Result(run_folder.load(path))
    if kind == "exact":
        return ExactResult(exact_folder.load(path))
    if kind == "risk":
        return RiskResult(risk_folder.load(path))
    return StudyResult(answer_folder.load(path, kind))


def screen_of(result: _Shown) -> "RenderableType":
    return result._screen()

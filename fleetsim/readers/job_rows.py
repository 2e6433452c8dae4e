"""What the formats of job logs share: limits on values, and the way from rows to a `JobLog`."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fleetsim.readers.job_records import History, JobLog
from fleetsim.readers.job_settings import Settings
from fleetsim.readers.numbers import Floats
from fleetsim.readers.table import Table

Mask = NDArray[np.bool_]

MOST_COUNT = 10**9
UNDER_WAY = ("RUNNING", "SUSPENDED")
_NODE_FAIL = re.compile(r"node[\W_]*fail|^nf$", re.I)
"""Also as people retype it, and as Slurm shortens it."""
_MOST_YEARS = 20
_MOST_H = _MOST_YEARS * 365.25 * 24


@lru_cache(maxsize=1024)
def state_in(cell: str) -> str:
    """As Slurm spells it, without what may follow, as in `CANCELLED by 1001`."""
    if _NODE_FAIL.search(cell):
        return "NODE_FAIL"
    words = cell.upper().split()
    return words[0].rstrip("+") if words else ""


def check_sizes(table: Table, column: str, sizes: Floats) -> None:
    bad = (sizes < 0) | (sizes > MOST_COUNT) | (np.floor(sizes) < sizes)
    table.refuse(bad, column, f"is not a whole number from 0 to {MOST_COUNT:,}.")


def check_run_times(table: Table, column: str, run_h: Floats) -> None:
    table.refuse(run_h < 0, column, "gives a negative run time.")
    table.refuse(run_h > _MOST_H, column, f"gives a run time of over {_MOST_YEARS} years. Check its unit.")


def check_submissions(table: Table, column: str, submit_h: Floats) -> None:
    table.refuse(submit_h < 0, column, "is not a time from 0 up.")
    if (late := submit_h > _MOST_H).any():
        earliest = table.lines[int(np.nanargmin(submit_h))]
        problem = f"is over {_MOST_YEARS} years into the log. Check its unit, and the earliest time"
        table.refuse(late, column, f"{problem}, on line {earliest}.")


class JobRows:
    """A table's rows on their way to being jobs. A row leaves only by a method that counts it in a note."""

    def __init__(
        self, table: Table, settings: Settings, ids: list[str], submit_h: Floats, run_h: Floats, sizes: Floats
    ) -> None:
        self.ids, self.submit_h, self.run_h, self.sizes = ids, submit_h, run_h, sizes
        self.lines = np.array(table.lines, dtype=np.int64)
        self.priorities = np.zeros(len(ids), dtype=np.int64)
        self.kept = np.ones(len(ids), dtype=np.bool_)
        self.unfinished = np.zeros(len(ids), dtype=np.bool_)
        self.hosts = np.zeros(len(ids), dtype=np.int32)
        self.hides_attempts = False
        self._start_h, self._end_h = submit_h, submit_h
        self._failed_rows, self._failed_at_h = np.zeros(0, dtype=np.int64), np.zeros(0)
        self._joined_to: dict[int, int] = {}
        self._settings = settings
        self._notes: list[str] = []

    def set_outcomes(
        self, states: Sequence[str], start_h: Floats | None, end_h: Floats | None = None
    ) -> Mask:
        """Before any rows are joined. It returns those still running. Without Slurm's states, ends tell."""
        running = np.zeros(len(self.ids), dtype=np.bool_)
        if any(states):
            running = _among(states, UNDER_WAY)
        if not self._settings.with_history:
            return running
        self._start_h = (self.submit_h if start_h is None else start_h).copy()
        if end_h is not None:
            if not any(states):
                running = np.isnan(end_h) & ~np.isnan(self._start_h)
            last_h = np.fmax.reduce(np.concatenate([self.submit_h, self._start_h, end_h]), initial=0)
            np.copyto(self.run_h, last_h - self._start_h, where=running & np.isnan(self.run_h))
        self._end_h, self.unfinished = self._start_h + self.run_h, running.copy()
        if any(states):
            # What remains of a job that failed for good comes back as a new job, if at all. So it has ended.
            self.unfinished |= _among(states, ("PENDING",))
            failed = _among(states, ("NODE_FAIL",)) & (self.sizes > 0) & (self.run_h >= 0)
            self._failed_rows = np.flatnonzero(failed)
            self._failed_at_h = self._end_h[failed] + (np.nan if start_h is None else 0)
        return running

    def note(self, sentence: str) -> None:
        self._notes.append(self._settings.note(sentence))

    def count(self, lines: Sequence[int] | NDArray[np.int64], noun: str, what: str, outcome: str) -> None:
        if len(lines) == 1:
            self.note(f"has 1 {noun} {what} (line {lines[0]}): {outcome}.")
        elif len(lines):
            self.note(f"has {len(lines):,} {noun}s {what} (the first on line {lines[0]}): {outcome}.")

    def mention(self, rows: Mask, noun: str, what: str, outcome: str) -> None:
        self.count(self.lines[rows & self.kept], noun, what, outcome)

    def leave_out(self, rows: Mask, noun: str, what: str, outcome: str = "left out") -> None:
        self.mention(rows, noun, what, outcome)
        self.kept &= ~rows

    def join(self, parts: list[int]) -> int:
        """Make the first of these rows the whole job, and return it. The caller leaves the others out.

        The job has its parts' earliest submission, their largest size, and all their accelerator time.
        The last of `parts` tells whether it finished.
        """
        first = min(parts)
        self.unfinished[first] = self.unfinished[parts[-1]]
        self.submit_h[first] = np.fmin.reduce(self.submit_h[parts])
        if ran := [part for part in parts if self.sizes[part] > 0 and self.run_h[part] >= 0]:
            size = self.sizes[ran].max()
            self.run_h[first] = (self.run_h[ran] * (self.sizes[ran] / size)).sum()
            self.sizes[first], self.hosts[first] = size, self.hosts[ran].max()
            if self._settings.with_history:
                self._joined_to.update(dict.fromkeys(parts, first))
                self._start_h[first], self._end_h[first] = self._start_h[ran].min(), self._end_h[ran].min()
        return first

    def finish(self, *, origin: datetime | None, size_noun: str) -> JobLog:
        self.leave_out(np.isnan(self.run_h), "job", "with no run time")
        self.leave_out(~(self.sizes > 0), "job", f"with no {size_noun}")
        rows = np.flatnonzero(self.kept)
        rows = rows[np.argsort(self.submit_h[rows], kind="stable")]
        if not len(rows):
            self.note("has no job to run.")
        # Rows that were left out do not set time 0.
        first_day = int(self.submit_h[rows[0]] // 24) if origin and len(rows) else 0
        return JobLog(
            ids=np.array(self.ids, dtype=object)[rows].tolist(),
            lines=self.lines[rows],
            submit_h=self.submit_h[rows] - 24 * first_day,
            run_h=self.run_h[rows],
            accelerators=self.sizes[rows].astype(np.int64),
            priorities=self.priorities[rows],
            history=self._history(rows, origin, first_day) if self._settings.with_history else None,
            notes=tuple(self._notes),
        )

    def _history(self, rows: NDArray[np.int64], origin: datetime | None, first_day: int) -> History:
        places = np.full(len(self.ids), -1, dtype=np.int64)
        places[rows] = np.arange(len(rows))
        failed = places[[self._joined_to.get(row, row) for row in self._failed_rows.tolist()]]
        counted = failed >= 0
        return History(
            start_h=self._start_h[rows] - 24 * first_day,
            first_end_h=self._end_h[rows] - 24 * first_day,
            unfinished=self.unfinished[rows],
            hosts=self.hosts[rows].astype(np.int64),
            failed_jobs=failed[counted],
            failed_at_h=self._failed_at_h[counted] - 24 * first_day,
            hides_attempts=self.hides_attempts,
            origin=origin and origin + timedelta(days=first_day),
        )


def _among(states: Sequence[str], wanted: Sequence[str]) -> Mask:
    return np.fromiter(map(frozenset(wanted).__contains__, states), np.bool_, len(states))

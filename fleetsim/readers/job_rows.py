"""What the formats of job logs share: limits on values, and the way from rows to a `JobLog`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fleetsim.readers.job_records import JobLog
from fleetsim.readers.numbers import Floats
from fleetsim.readers.table import Table

Mask = NDArray[np.bool_]

MOST_COUNT = 10**9
_MOST_YEARS = 20
_MOST_H = _MOST_YEARS * 365.25 * 24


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

    def __init__(self, table: Table, ids: list[str], submit_h: Floats, run_h: Floats, sizes: Floats) -> None:
        self.ids, self.submit_h, self.run_h, self.sizes = ids, submit_h, run_h, sizes
        self.lines = np.array(table.lines, dtype=np.int64)
        self.priorities = np.zeros(len(ids), dtype=np.int64)
        self.kept = np.ones(len(ids), dtype=np.bool_)
        self._notes: list[str] = []

    def note(self, sentence: str) -> None:
        self._notes.append(f"queue.file {sentence}")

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
        """
        first = min(parts)
        self.submit_h[first] = np.fmin.reduce(self.submit_h[parts])
        if ran := [part for part in parts if self.sizes[part] > 0 and self.run_h[part] >= 0]:
            size = self.sizes[ran].max()
            self.run_h[first] = (self.run_h[ran] * (self.sizes[ran] / size)).sum()
            self.sizes[first] = size
        return first

    def finish(self, *, dated: bool, size_noun: str) -> JobLog:
        self.leave_out(np.isnan(self.run_h), "job", "with no run time")
        self.leave_out(~(self.sizes > 0), "job", f"with no {size_noun}")
        rows = np.flatnonzero(self.kept)
        rows = rows[np.argsort(self.submit_h[rows], kind="stable")]
        submit_h = self.submit_h[rows]
        if not len(rows):
            self.note("has no job to run.")
        elif dated:  # Rows that were left out do not set time 0.
            submit_h -= submit_h[0] // 24 * 24
        return JobLog(
            ids=np.array(self.ids, dtype=object)[rows].tolist(),
            lines=self.lines[rows],
            submit_h=submit_h,
            run_h=self.run_h[rows],
            accelerators=self.sizes[rows].astype(np.int64),
            priorities=self.priorities[rows],
            notes=tuple(self._notes),
        )

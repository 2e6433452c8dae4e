"""The Standard Workload Format of the Parallel Workloads Archive, version 2.2."""

import re
from collections.abc import Iterator

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.job_rows import JobRows, Mask, check_run_times, check_sizes, check_submissions
from fleetsim.readers.job_settings import Settings
from fleetsim.readers.numbers import decimal_mark, read_floats
from fleetsim.readers.table import Row, collect, lines_of
from fleetsim.readers.times import count_times, to_hours

_FIELDS = 18
_SUBMIT, _RUN, _ALLOCATED, _REQUESTED = "2 (submit time)", "4 (run time)", "5 (processors)", "8 (processors)"
_PLACES = {"id": 0, _SUBMIT: 1, _RUN: 3, _ALLOCATED: 4, _REQUESTED: 7, "11 (status)": 10}
_WAIT = "3 (wait time)"
_MISSING = -1
_PARTIAL_STATUSES = (2, 3, 4)
_CANCELLED = 5
_NUMBER = re.compile(r"-?\d+([.,]\d*)?")


def is_swf_row(line: str) -> bool:
    """Loose, so that a damaged first row gets a message about its fields."""
    fields = line[:1000].partition(";")[0].split()
    return sum(bool(_NUMBER.fullmatch(field)) for field in fields) > _FIELDS // 2


def read_swf(text: str, source: str, settings: Settings) -> JobLog:
    time_unit = settings.time_unit
    places = _PLACES | ({_WAIT: 2} if settings.with_history else {})
    table = collect(_rows(text, source), source, " ", places)
    numeric = list(_PLACES)[1:]
    decimal = decimal_mark(table, list(places)[1:])
    submit, run, allocated, requested, status = columns = [read_floats(table, n, decimal) for n in numeric]
    for column in columns:
        column[column == _MISSING] = np.nan
    times = count_times([submit], time_unit, "seconds")
    (submit_h,), run_h = times.columns_h, to_hours(run, time_unit or "seconds")
    unallocated = np.isnan(allocated)
    check_submissions(table, _SUBMIT, submit_h)
    check_run_times(table, _RUN, run_h)
    check_sizes(table, _ALLOCATED, allocated)
    check_sizes(table, _REQUESTED, np.where(unallocated, requested, 0))

    sizes = np.where(unallocated, requested, allocated)
    jobs = JobRows(table, settings, list(table.columns["id"]), submit_h, run_h, sizes)
    if settings.with_history:
        wait_h = to_hours(np.fmax(read_floats(table, _WAIT, decimal), 0), time_unit or "seconds")
        check_submissions(table, _WAIT, submit_h + wait_h)
        jobs.set_outcomes((), submit_h + wait_h)
    if time_unit not in (None, "seconds"):
        jobs.note(
            f"is read in {time_unit}, as {settings.name('time_unit')} says, though SWF times are seconds."
        )
    _join_partial_executions(jobs, np.isin(status, _PARTIAL_STATUSES))
    jobs.leave_out(np.isnan(submit_h), "job", "with no submit time")
    jobs.leave_out((status == _CANCELLED) & ~(run_h > 0) & ~(allocated > 0), "job", "that never started")
    requested_only = unallocated & (sizes > 0) & (run_h >= 0)
    jobs.mention(requested_only, "job", "with no allocated processors", "the requested ones are used")
    return jobs.finish(origin=times.origin, size_noun="processors")


def _rows(text: str, source: str) -> Iterator[Row]:
    for number, line in enumerate(lines_of(text), start=1):
        fields = line.partition(";")[0].split()
        if not fields or fields[0].startswith(("#", "```")):
            continue
        if len(fields) != _FIELDS:
            raise InputError(
                f"{source}, line {number}: has {len(fields)} fields where the Standard Workload Format "
                f"has {_FIELDS}. A comment starts with ';'."
            )
        yield number, fields


def _join_partial_executions(jobs: JobRows, partial: Mask) -> None:
    """A job that was swapped out has a row for each burst, and usually one more that sums them up."""
    if not partial.any():
        return
    summed_up = {jobs.ids[row] for row in np.flatnonzero(~partial)}
    bursts: dict[str, list[int]] = {}
    for row in np.flatnonzero(partial).tolist():
        if jobs.ids[row] not in summed_up:
            bursts.setdefault(jobs.ids[row], []).append(row)
    for parts in bursts.values():
        partial[jobs.join(parts)] = False
    jobs.leave_out(
        partial, "row", "of partial execution", "each job is counted once, with its whole run time"
    )

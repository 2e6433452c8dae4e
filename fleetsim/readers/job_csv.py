"""A plain table with a row for each job."""

import re
from collections.abc import Sequence

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.durations import read_durations_h
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.job_rows import (
    MOST_COUNT,
    JobRows,
    check_run_times,
    check_sizes,
    check_submissions,
    state_in,
)
from fleetsim.readers.job_settings import Settings
from fleetsim.readers.job_titles import Column, find_columns, find_state, lacking_columns
from fleetsim.readers.numbers import Floats, decimal_mark, read_floats
from fleetsim.readers.table import Header, Table, read_under, refuse_totals, split_line, top_lines
from fleetsim.readers.times import Unit, read_times

_MOST_PRIORITIES = 100
_CLOCK_CHANGE_H = 1
_SERIAL_DATES = (36_526, 54_789)
"""A spreadsheet's numbers for the years 2000 to 2049."""
_SLURM_STEP = re.compile(r"[\d_+]+\.(batch|extern)")


def csv_header_from(columns: Sequence[str], text: str, source: str, key: str) -> Header:
    """The header of a file that has none, and whose leading columns are `columns`."""
    if lacking := lacking_columns(columns):
        raise InputError(f"{source}: {key} names no column for {', nor for '.join(lacking)}.")
    rows = ((n, line) for n, line in top_lines(text) if not re.match(r"[\s,;|]*$|#|sep=", line))
    number, line = next(rows, (1, ""))
    for separator in "\t;|,":  # The comma is last, since it may be a decimal mark.
        if (unnamed := len(split_line(line, separator)) - len(columns)) >= 0:
            return Header(number - 1, separator, [*columns, *[""] * unnamed])
    raise InputError(f"{source}, line {number}: has fewer cells than the {len(columns)} of {key}.")


def read_job_csv(header: Header, text: str, source: str, settings: Settings) -> JobLog:
    time_unit, date_order = settings.time_unit, settings.date_order
    found = _needed_columns(header, source)
    chosen = {role: columns[0] for role, columns in found.items()}
    titles = {role: column.title for role, column in chosen.items()}
    places = {column.title: column.place for column in chosen.values()}
    state = find_state(header.titles) if settings.with_history else None
    places |= {} if state is None else {header.titles[state]: state}
    table = read_under(header, text, source, places)
    decimal = decimal_mark(table, [title for role, title in titles.items() if role != "id"])
    ids = _ids(table, titles.get("id"))

    moments = [chosen[role] for role in ("submission", "start", "end") if role in chosen]
    unit = _shared_unit(moments, header, source) or time_unit
    names = [column.title for column in moments]
    times = read_times(
        table, names, settings.section, unit, date_order, usual_unit="seconds", decimal=decimal
    )
    assumed = names if times.unit_assumed else []
    submit_h = times.columns_h[0]
    table.refuse(np.isnan(submit_h), titles["submission"], "is no time of submission.")
    check_submissions(table, titles["submission"], submit_h)
    if times.unit_assumed:
        _refuse_serial_dates(table, titles["submission"], submit_h, settings)
    if "duration" in chosen:
        unit = chosen["duration"].unit or time_unit
        run_h, any_bare = read_durations_h(table, titles["duration"], unit or "seconds", decimal)
        check_run_times(table, titles["duration"], run_h)
        if any_bare and unit is None:
            assumed = [*assumed, titles["duration"]]
    else:
        run_h = _start_to_end_h(table, titles, *times.columns_h)

    size_role, sizes = _sizes(table, titles, decimal)
    if size_role != "gpus":
        _refuse_unread_gpus(header, text, source)
    jobs = JobRows(table, settings, ids, submit_h, run_h, sizes)
    states = [] if state is None else list(map(state_in, table.columns[header.titles[state]]))
    start_h, end_h = times.columns_h[1:] or (None, None)
    running = jobs.set_outcomes(states, start_h, end_h)
    jobs.mention(running & (sizes > 0) & (run_h >= 0), "job", "still running", settings.of_running)
    if assumed and ids:
        key = settings.name("time_unit")
        jobs.note(f"gives no unit for {', '.join(assumed)}: read as seconds. Set {key} to be sure.")
    if size_role != "gpus" and ids and ("gpus" in titles or re.search("cpu|core", titles[size_role], re.I)):
        jobs.note(f"shows no GPUs, so each of its {titles[size_role]} counts as one accelerator.")
    _note_choices(jobs, found, settings)
    if repeats := len(ids) - len(set(ids)):
        jobs.note(f"repeats an earlier id on {repeats:,} of its rows: each row is a job of its own.")
    if "priority" in titles:
        jobs.priorities[:] = _priorities(table, titles["priority"], decimal)
    return jobs.finish(origin=times.origin, size_noun="GPUs" if size_role == "gpus" else "processors")


def _needed_columns(header: Header, source: str) -> dict[str, list[Column]]:
    found = find_columns(header.titles)
    run_time = ("duration",) if "duration" in found else ("start", "end")
    roles = [
        role for role in ("submission", *run_time, "gpus", "processors", "priority", "id") if role in found
    ]
    for best, *others in (found[role] for role in roles):
        if any((other.rank, other.unit) == (best.rank, best.unit) for other in others):
            raise InputError(f"{source}, line {header.line or 1}: two columns are named '{best.title}'.")
    return {role: found[role] for role in roles}


def _note_choices(jobs: JobRows, found: dict[str, list[Column]], settings: Settings) -> None:
    time_unit, key = settings.time_unit, settings.name("time_unit")
    for role, (best, *others) in found.items():
        if others and role != "id":
            jobs.note(f"has several columns for the {role}: {best.title} is used, and not {others[0].title}.")
        if time_unit and best.unit and best.unit != time_unit:
            jobs.note(f"gives {best.title} in {best.unit}, so {key} does not apply to it.")


def _refuse_serial_dates(table: Table, title: str, submit_h: Floats, settings: Settings) -> None:
    first, last = _SERIAL_DATES
    if len(submit_h) and first <= 3600 * submit_h.min() and 3600 * submit_h.max() < last:
        key = settings.name("time_unit")
        raise table.error(
            0, title, f"could be a spreadsheet's date, or seconds. Set {key} to days or seconds."
        )


def _refuse_unread_gpus(header: Header, text: str, source: str) -> None:
    """Slurm's list of resources is read only among sacct's own titles."""
    for title in header.titles:
        if re.fullmatch(r"(alloc|req)[\W_]*tres", title, re.I) and "gres/gpu" in text:
            raise InputError(
                f"{source}, line {header.line or 1}: has GPUs in '{title}', but not sacct's own titles, such "
                "as JobID, Submit, Elapsed and AllocTRES. Restore them, or add a column named gpus."
            )


def _ids(table: Table, title: str | None) -> list[str]:
    if title is None or not table.lines:
        return list(map(str, table.lines))
    refuse_totals(table, title)
    cells = table.columns[title]
    if cells.any_holds(".batch") or cells.any_holds(".extern"):
        steps = np.array([bool(_SLURM_STEP.fullmatch(cell)) for cell in cells])
        table.refuse(steps, title, "is a step of a Slurm job. Keep sacct's own titles, or use sacct -X.")
    return [cell or str(line) for cell, line in zip(cells, table.lines, strict=True)]


def _shared_unit(moments: list[Column], header: Header, source: str) -> Unit | None:
    units = {column.unit for column in moments if column.unit}
    if len(units) > 1:
        titles = ", ".join(column.title for column in moments)
        raise InputError(f"{source}, line {header.line or 1}: the columns {titles} need one unit.")
    return units.pop() if units else None


def _start_to_end_h(
    table: Table, titles: dict[str, str], submit_h: Floats, start_h: Floats, end_h: Floats
) -> Floats:
    early = start_h < submit_h - _CLOCK_CHANGE_H
    table.refuse(
        early, titles["start"], "is before the submission. If the job never started, leave it empty."
    )
    table.refuse(np.isinf(start_h), titles["start"], "is too large a number.")
    table.refuse(end_h < start_h, titles["end"], "is before the start.")
    check_run_times(table, titles["end"], end_h - start_h)
    return end_h - start_h


def _sizes(table: Table, titles: dict[str, str], decimal: str) -> tuple[str, Floats]:
    for role in (role for role in ("gpus", "processors") if role in titles):
        sizes = read_floats(table, titles[role], decimal)
        check_sizes(table, titles[role], sizes)
        if (sizes > 0).any():
            break
    return role, sizes


def _priorities(table: Table, title: str, decimal: str) -> Floats:
    priorities = np.nan_to_num(read_floats(table, title, decimal))
    bad = (np.abs(priorities) > MOST_COUNT) | (np.floor(priorities) < priorities)
    table.refuse(bad, title, f"is not a whole number within {MOST_COUNT:,} of 0.")
    first_rows = np.sort(np.unique(priorities, return_index=True)[1])
    if len(first_rows) > _MOST_PRIORITIES:
        problem = f"makes more than {_MOST_PRIORITIES} distinct priorities. Group them, or rename the column."
        raise table.error(int(first_rows[_MOST_PRIORITIES]), title, problem)
    return priorities

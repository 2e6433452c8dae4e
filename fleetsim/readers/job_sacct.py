"""A table from Slurm's `sacct` to jobs."""

import math
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fleetsim.readers.durations import read_durations_h
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.job_rows import (
    UNDER_WAY,
    JobRows,
    Mask,
    check_run_times,
    check_sizes,
    check_submissions,
    state_in,
)
from fleetsim.readers.job_settings import Settings
from fleetsim.readers.numbers import Floats
from fleetsim.readers.sacct_fields import SHAPES
from fleetsim.readers.sacct_table import SacctTable
from fleetsim.readers.table import Table
from fleetsim.readers.times import Times, read_times

_NO_TIME = ("none", "unknown")
_SUFFIXES = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}
_CUT_SHORT = ("NODE_FAIL", "BOOT_FAIL", "REQUEUED", "PREEMPTED", "RESIZING")
_GOES_ON = (*_CUT_SHORT, *UNDER_WAY, "PENDING", "")


def sacct_jobs(sacct: SacctTable, settings: Settings) -> JobLog:
    table, titles = sacct.table, sacct.titles
    states = _states(table, titles.get("state"))
    times, start_h, run_h = _times(table, titles, settings)
    gpus, cpus, hosts = _sizes(table, titles)

    # Older releases give a job that was cancelled in the queue a start, and no allocation.
    unallocated = (run_h == 0) & ~(gpus > 0) & ~(cpus > 0)
    if titles.get("tres", "").lower() == "alloctres":
        no_tres = _mask(not cell for cell in table.columns[titles["tres"]])
        unallocated |= (run_h == 0) & no_tres & _mask(state == "CANCELLED" for state in states)
    started = ~(np.isnan(start_h) | unallocated | _mask(state == "PENDING" for state in states))
    by_gpus = bool((gpus[started] > 0).any())
    sizes = np.where(started, gpus if by_gpus else cpus, 0)

    ids = list(table.columns[titles["id"]])
    jobs = JobRows(table, settings, ids, times.columns_h[0], run_h, sizes)
    end_h = times.columns_h[-1] if "end" in titles else None
    under_way = jobs.set_outcomes(states, start_h if "start" in titles else None, end_h)
    jobs.hosts[:] = hosts
    jobs.count(sacct.step_lines, "row", "for job steps", "left out, since steps are not jobs")
    jobs.count(sacct.text_lines, "line", "with no job", "taken as free text of the row above")
    clusters = (
        [*map(sys.intern, table.columns[titles["cluster"]])] if "cluster" in titles else [""] * len(ids)
    )
    _join_attempts(jobs, clusters, states, start_h, started, under_way)
    jobs.leave_out(~started, "job", "that never started")
    usable = (sizes > 0) & (run_h >= 0)
    jobs.mention(usable & under_way, "job", "still running", settings.of_running)
    components = _mask("+" in job_id for job_id in jobs.ids)
    jobs.mention(usable & components, "component", "of heterogeneous jobs", "each runs as a job of its own")
    size_title = titles["tres"] if by_gpus or "cpus" not in titles else titles["cpus"]
    if size_title.lower().startswith("req") and usable.any():
        jobs.note(f"takes sizes from {size_title}, and a job may have been given more than it asked for.")
    if not by_gpus and usable.any():
        hint = "" if "tres" in titles else " GPUs would show in the field AllocTRES."
        jobs.note(f"shows no GPUs, so each CPU counts as one accelerator.{hint}")
    return jobs.finish(origin=times.origin, size_noun="GPUs" if by_gpus else "CPUs")


def _mask(flags: Iterable[bool]) -> Mask:
    return np.fromiter(flags, np.bool_)


def _states(table: Table, title: str | None) -> list[str]:
    if title is None:
        return [""] * len(table.lines)
    table.refuse(_mask(not cell[:1].isalpha() for cell in table.columns[title]), title, "is not a state.")
    return list(map(state_in, table.columns[title]))


def _times(table: Table, titles: dict[str, str], settings: Settings) -> tuple[Times, Floats, Floats]:
    """With the starts, for which the submissions stand in if need be, and the run times."""
    roles = [role for role in ("submit", "start", "end") if role in titles]
    blanked = {titles[role]: table.columns[titles[role]].blanked(_NO_TIME) for role in roles}
    dates = replace(table, columns=blanked)
    times = read_times(
        dates, list(blanked), settings.section, None, settings.date_order, usual_unit="seconds"
    )
    hours = dict(zip(roles, times.columns_h, strict=True))
    table.refuse(np.isnan(hours["submit"]), titles["submit"], "is no time of submission.")
    if not times.dated and table.lines:
        raise table.error(0, titles["submit"], "is a number, but the file's times are not all Unix times.")
    check_submissions(table, titles["submit"], hours["submit"])
    if "elapsed" in titles:
        title = titles["elapsed"]
        run_h, any_bare = read_durations_h(table, title, "seconds", ".", minutes_first=True)
        if any_bare and title.lower() == "elapsed":  # A spreadsheet may have made it a share of a day.
            bare = _mask(bool(cell) and ":" not in cell for cell in table.columns[title])
            table.refuse(bare, title, "has no unit. sacct writes 02:03:04 here, and seconds in ElapsedRaw.")
    else:
        run_h = hours["end"] - hours["start"]
    check_run_times(table, titles.get("elapsed") or titles["end"], run_h)
    return times, hours.get("start", hours["submit"]).copy(), run_h


def _sizes(table: Table, titles: dict[str, str]) -> tuple[Floats, Floats, Floats]:
    """GPUs, CPUs and hosts."""
    gpus, cpus, hosts = np.zeros((3, len(table.lines)))
    if title := titles.get("tres"):
        gpus, cpus, hosts = np.fromiter(map(_tres, table.columns[title]), np.dtype((np.float64, 3))).T
        table.refuse(np.isnan(gpus + cpus + hosts), title, "is not a list such as cpu=8,gres/gpu=1.")
        for counts in (gpus, cpus, hosts):
            check_sizes(table, title, counts)
    if title := titles.get("cpus"):
        cpus = np.fromiter((_count(cell or "0") for cell in table.columns[title]), np.float64)
        table.refuse(np.isnan(cpus), title, "is not a count such as 2048 or 2K.")
        check_sizes(table, title, cpus)
    return gpus, cpus, hosts


@lru_cache(maxsize=1024)
def _count(cell: str) -> float:
    match = SHAPES["cpus"].fullmatch(cell)
    if match is None:
        return math.nan
    number = float(match["number"])
    return round(number * _SUFFIXES[match["suffix"]], 0) if match["suffix"] else number


@lru_cache(maxsize=1024)
def _tres(cell: str) -> tuple[float, float, float]:
    """GPUs, CPUs and hosts. `gres/gpu` is the total of the typed entries, such as `gres/gpu:a100`."""
    if not SHAPES["tres"].fullmatch(cell):
        return math.nan, math.nan, math.nan
    counts = dict(entry.split("=") for entry in cell.lower().split(",") if entry)
    typed = sum(_count(count.upper()) for name, count in counts.items() if name.startswith("gres/gpu:"))
    gpus = _count(counts["gres/gpu"].upper()) if "gres/gpu" in counts else float(typed)
    return gpus, _count(counts.get("cpu", "0").upper()), _count(counts.get("node", "0").upper())


def _join_attempts(
    jobs: JobRows, clusters: list[str], states: list[str], start_h: Floats, started: Mask, under_way: Mask
) -> None:
    """Make one job of the rows of one id, and bring `started` and `under_way` up to date for it."""
    by_id: dict[tuple[str, str], list[int]] = {}
    order = np.lexsort((np.where(started, start_h, -np.inf), jobs.submit_h))
    for row in order[_may_share_id(jobs.ids)[order]].tolist():
        by_id.setdefault((clusters[row], jobs.ids[row]), []).append(row)
    repeated, joined, reused = (np.zeros(len(states), dtype=np.bool_) for _ in range(3))
    for rows in (rows for rows in by_id.values() if len(rows) > 1):
        repeated[_repeats(jobs, rows, states, start_h)] = True
        lives: list[list[int]] = []
        for row in (row for row in rows if not repeated[row]):
            if lives and states[lives[-1][-1]] in _GOES_ON:
                lives[-1].append(row)
            else:
                lives.append([row])
        for attempts in lives:
            first = attempts[0]
            if len(attempts) > 1:
                first = jobs.join(attempts)
                joined[[row for row in attempts if row != first]] = True
                started[first], under_way[first] = started[attempts].any(), under_way[attempts[-1]]
            reused[first] = attempts is not lives[0]
    jobs.hides_attempts = any(states) and not joined.any()
    jobs.leave_out(repeated, "row", "that another row repeats or updates")
    jobs.leave_out(
        joined,
        "row",
        "for further attempts of a job",
        "the attempts make one job, with their run times added",
    )
    jobs.mention(reused, "job", "with the id of one that had ended", "each is a job of its own")


def _may_share_id(ids: list[str]) -> Mask:
    """By hashes, which take far less memory than a dictionary of all the ids."""
    hashes = np.fromiter(map(hash, ids), np.int64, len(ids))
    ordered = np.sort(hashes)
    return np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])


def _repeats(jobs: JobRows, rows: list[int], states: list[str], start_h: Floats) -> list[int]:
    """Dumps that overlap show an attempt twice, perhaps once while it still ran."""
    attempts: dict[tuple[float, float], list[int]] = {}
    for row in rows:
        at_h = -1 if math.isnan(start_h[row]) else start_h[row]
        attempts.setdefault((jobs.submit_h[row], at_h), []).append(row)
    repeats: list[int] = []
    for views in attempts.values():
        ended = {
            (states[row], str(jobs.run_h[row])): row
            for row in reversed(views)
            if states[row] not in UNDER_WAY
        }
        kept = set(ended.values()) or {max(views, key=lambda row: jobs.run_h[row])}
        repeats += [row for row in views if row not in kept]
    return repeats

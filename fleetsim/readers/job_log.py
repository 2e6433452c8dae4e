"""A job log in any known format to jobs, in order of submission."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.job_csv import csv_header_from, read_job_csv
from fleetsim.readers.job_records import JobLog
from fleetsim.readers.job_sacct import sacct_jobs
from fleetsim.readers.job_settings import Settings
from fleetsim.readers.job_swf import is_swf_row, read_swf
from fleetsim.readers.job_titles import find_columns, lacking_columns
from fleetsim.readers.sacct_fields import are_sacct_fields, as_sacct_header, lacking_fields, sacct_header_from
from fleetsim.readers.sacct_table import read_sacct_table
from fleetsim.readers.table import SEPARATORS, Header, lines_of, split_line, top_lines
from fleetsim.scenario.faults import DateOrder, TimeUnit

MAX_LINES = 5_000_000


def read_job_log(
    data: bytes,
    source: str,
    columns: Sequence[str] = (),
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    section: str = "queue",
    with_history: bool = False,
) -> JobLog:
    """The content tells the format, so the file's name does not matter.

    `columns` are the leading titles of a file that has no header. Messages name the settings as keys of
    `section`, or as flags if that is `errors.FLAGS`. `with_history` adds what became of the jobs, and takes
    one with a start and no end to have run until the log's last moment.
    """
    settings = Settings(columns, time_unit, date_order, section, with_history)
    content = text.decode(data, source)
    if not content or content.isspace():
        raise InputError(f"{source}: is empty.")
    if content.count("\n", 0, -1) >= MAX_LINES:
        raise InputError(
            f"{source}, line {MAX_LINES + 1}: is past the limit of {MAX_LINES:,} lines. Use a shorter period."
        )
    header = None if _starts_as_swf(content, columns) else _find_header(content, source, settings)
    if header is None:
        log = read_swf(content, source, settings)
    elif are_sacct_fields(header.titles):
        sacct = read_sacct_table(header, content, source)
        del content  # It takes as much memory as the file.
        log = sacct_jobs(sacct, settings)
        if time_unit not in (None, "seconds"):
            log = _with_unused(log, settings, "time_unit", "is sacct output, which has its own units")
    else:
        log = read_job_csv(header, content, source, settings)
    if columns and (header is None or header.titles[: len(columns)] != list(columns)):
        return _with_unused(log, settings, "columns", "tells its own columns")
    return log


def _with_unused(log: JobLog, settings: Settings, key: str, reason: str) -> JobLog:
    return replace(log, notes=(*log.notes, settings.note(f"{reason}, so {settings.name(key)} is not used.")))


def _starts_as_swf(content: str, columns: Sequence[str]) -> bool:
    first = next((line for line in lines_of(content) if line.strip() and line.lstrip()[0] != ";"), None)
    if first is None:
        return bool(re.match(r"\s*;\s*\w+:", content))
    return is_swf_row(first) and not (columns and "\t" in first)


def _find_header(content: str, source: str, settings: Settings) -> Header | None:
    """None stands for SWF under lines that are not its own comments."""
    columns, key, nearest = settings.columns, settings.name("columns"), None
    for header in _possible_headers(content):
        if not _lacking(header):
            return header
        if nearest is None or len(_lacking(header)) < len(_lacking(nearest)):
            nearest = header
    if columns:
        header_from = sacct_header_from if are_sacct_fields(columns) else csv_header_from
        return header_from(columns, content, source, key)
    if nearest and are_sacct_fields(nearest.titles):
        return nearest
    if any(is_swf_row(line) and "\t" not in line for _, line in top_lines(content)):
        return None
    if nearest:
        lacking = ", nor for ".join(lacking_columns(nearest.titles))
        raise InputError(f"{source}, line {nearest.line}: has no column for {lacking}.")
    raise InputError(
        f"{source}, line 1: starts no job log that fleetsim knows: SWF, sacct output, or a table with titles "
        f"such as submit_time, duration and gpus. If it has no header, list its fields in {key}."
    )


def _possible_headers(content: str) -> Iterator[Header]:
    for number, line in top_lines(content):
        # The command that made a file is often kept above it, and names the same fields.
        if re.search(r"\bsacct +-", line):
            continue
        if sacct := as_sacct_header(number, line):
            yield sacct
            continue
        for separator in SEPARATORS:
            titles = split_line(line, separator)
            if len(find_columns(titles)) > 1:
                yield Header(number, separator, titles)


def _lacking(header: Header) -> list[str]:
    return (lacking_fields if are_sacct_fields(header.titles) else lacking_columns)(header.titles)

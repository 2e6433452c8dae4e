"""A table with a row for each outage, checked and turned into numbers."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from fleetsim.readers.fault_rows import LATEST_H, FaultRows, note
from fleetsim.readers.fault_titles import ROLES, Settings, find_header, find_places
from fleetsim.readers.labels import Labels
from fleetsim.readers.table import Header, Table, read_under, refuse_totals, refuse_units, top_lines
from fleetsim.readers.times import Times, read_times, refuse_serial_dates

_NOTHING = frozenset(("null", "none", "nat", "nan", "n/a", "#n/a", "na", "\\n", "-"))
_STILL_OPEN = _NOTHING | {"unknown", "open", "ongoing", "inf", "infinity"}
_NEVER_H = 50 * 365 * 24
"""An end this long after the log's last start, such as 2099-12-31, stands for none."""
_HOST_LIST = re.compile(r".*\[\d+[-,][\d,-]+\].*|[\w.-]+([,;] ?[\w.-]+)+")


def read_fault_csv(text: str, source: str, settings: Settings) -> FaultRows:
    header = find_header(text, source, settings)
    places = find_places(header, source, settings, {role: role for role in ROLES})
    titles = {role: header.titles[place] for role, place in places.items()}
    start_first = {titles[role]: places[role] for role in ("start", *places)}
    table = read_under(header, text, source, start_first)
    rows = table_rows(table, titles, settings)
    return replace(rows, notes=[*passed_over(header, text, table), *rows.notes])


def passed_over(header: Header, text: str, table: Table) -> list[str]:
    lines = islice(top_lines(text), header.line - 1)
    above = [number for number, line in lines if re.search(r"\w", line) and not line.startswith("#")]
    return [
        *note(above, "line", "above the header", "passed over"),
        *note(table.comment_lines, "line", "with a comment or the header again", "passed over"),
    ]


def table_rows(table: Table, titles: Mapping[str, str], settings: Settings) -> FaultRows:
    """`titles` has the table's column for each role."""
    lines = np.asarray(table.lines, np.int64)
    if not len(lines):
        return FaultRows(Labels.of(()), Labels.of(()), np.zeros(0), np.zeros(0), lines)
    start, end = titles["start"], titles["end"]
    refuse_units(table, (start, end), f"give the unit of bare numbers with {settings.name('time_unit')}")
    hosts = _hosts(table, titles["host"])
    blanked = replace(table, columns=table.columns | {end: table.columns[end].blanked(_STILL_OPEN)})
    times = read_times(
        blanked, (start, end), settings.section, settings.time_unit, settings.date_order, usual_unit="hours"
    )
    refuse_serial_dates(table, start, times, settings.section)
    _check_times(table, start, end, times)
    start_h, end_h = times.columns_h
    is_open = np.isnan(end_h)
    if times.dated:
        is_open |= end_h >= start_h.max() + _NEVER_H

    notes = []
    if times.unit_assumed:
        notes += [f"has bare numbers for times, which were read as hours. Set {settings.name('time_unit')}."]
    marked = np.flatnonzero(is_open & np.fromiter(map(bool, table.columns[end]), np.bool_))
    if len(marked):
        mark = table.columns[end][int(marked[0])]
        notes += note(lines[marked], "row", f"with an end such as '{mark}'", "read as still open")
    causes = Labels.of(table.columns[titles["cause"]]) if "cause" in titles else Labels.blank(len(lines))
    end_h = np.where(is_open, np.inf, end_h)
    return FaultRows(hosts, causes, start_h, end_h, lines, notes, times.origin, times.unit_assumed)


def _hosts(table: Table, column: str) -> Labels:
    refuse_totals(table, column)
    hosts = Labels.of(table.columns[column])
    table.refuse(hosts.where(lambda name: not name or name.lower() in _NOTHING), column, "names no host.")
    table.refuse(
        hosts.where(_HOST_LIST.fullmatch), column, "names several hosts. Give each a row of its own."
    )
    table.refuse(hosts.where(re.compile(r"#\D").match), column, "looks like a row commented out. Remove it.")
    return hosts


def _check_times(table: Table, start: str, end: str, times: Times) -> None:
    start_h, end_h = times.columns_h
    table.refuse(~(start_h >= 0), start, "is no time." if times.dated else "is not a time from 0 up.")
    for column, hours in ((start, start_h), (end, end_h)):
        table.refuse(np.isinf(hours), column, "is too large a number.")
    table.refuse(
        start_h > LATEST_H, start, "is over 1,000 years into the log. Unix time must be in seconds or ms."
    )
    table.refuse(end_h < start_h - 1, end, "is before the start.")
    local = times.origin and not times.origin.tzinfo
    advice = " If the clocks went back just then, export the times in UTC." if local else ""
    table.refuse(end_h < start_h, end, f"is before the start.{advice}")

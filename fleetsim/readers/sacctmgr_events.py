"""Which of Slurm's events are outages, and what caused them."""

import re
from array import array
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fleetsim.readers.cells import Cells
from fleetsim.readers.fault_rows import FaultRows, note
from fleetsim.readers.fault_table import passed_over, table_rows
from fleetsim.readers.fault_titles import Settings, find_places
from fleetsim.readers.labels import Labels
from fleetsim.readers.sacctmgr_table import COMMAND, FIXED_WIDTH, TITLES, read_event_table
from fleetsim.readers.table import Header, Table

ADJOINING_H = 1.5 / 3600
"""Slurm counts whole seconds, so a row that starts in the second after another's end follows at once."""

_BROKEN = re.compile(r"DOWN|DRAIN|DRNG|FAIL|INVAL|ERROR", re.I)
_ASLEEP = re.compile(r"IDLE[~%!#]|POW|FUTR|FUTURE", re.I)
_ASLEEP_REASON = re.compile(r"powered down", re.I)
_PLANNED = re.compile(r"(?:RE)?BOOT|MAINT|.*[$@^]$", re.I)
_PLANNED_REASON = re.compile(r"reboot (?:asap|requested|issued)", re.I)
# Who and when (maybe cut short), what Slurm appends, and numbers in brackets, such as a job's.
_REASON_TAIL = re.compile(
    r"(?: *\[[^\[\]@]*@[^\[\]]*(?:\]|\+$)| : (?:reboot issued|not responding)| *\((?=[^()]*\d)[^()]*\))$",
    re.I,
)
_SERIAL = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|(?<![^\W_])\d{4,}")
_MOST_STATES_LISTED = 6
_LONGEST_REASON = 300

Mask = NDArray[np.bool_]


def read_events(header: Header, text: str, source: str, settings: Settings) -> FaultRows:
    usual = TITLES | {"state": "State", "reason": "Reason", "cluster": "Cluster"}
    places = find_places(header, source, settings, usual)
    titles = {role: header.titles[place] for role, place in places.items()}
    table = read_event_table(
        header, text, source, {titles[role]: places[role] for role in ("start", *places)}
    )
    lines = np.asarray(table.lines, np.int64)

    def labels(role: str) -> Labels:
        return Labels.of(table.columns[titles[role]]) if role in titles else Labels.blank(len(lines))

    hosts = labels("host")
    kept, notes = _outages(lines, hosts, labels("state"), labels("reason"), has_state="state" in titles)
    table.refuse(kept & hosts.where(_is_cut), titles["host"], f"is cut short. Write it with `{COMMAND}`.")
    clusters = labels("cluster").take(np.flatnonzero(kept))
    notes = passed_over(header, text, table) + notes
    table = _only(table, kept)
    rows = table_rows(table, titles, settings)
    if header.separator == FIXED_WIDTH:
        cut = rows.numbers[rows.causes.where(_is_cut)]
        notes += note(cut, "cause", "cut short", f"`{COMMAND}` writes them in full")
    if len(clusters.names) > 1:
        notes += [f"holds {len(clusters.names)} clusters, whose nodes were read as one fleet."]
        names = zip(clusters, rows.hosts, strict=True)
        rows = replace(rows, hosts=Labels.of(f"{cluster}/{host}" for cluster, host in names))
    causes = rows.causes.renamed(_cause) if titles.get("cause") == titles.get("reason") else rows.causes
    return replace(rows, causes=causes, notes=[*notes, *rows.notes])


def _outages(
    lines: NDArray[np.int64], hosts: Labels, states: Labels, reasons: Labels, *, has_state: bool
) -> tuple[Mask, list[str]]:
    """A node that is down for a reboot or for maintenance serves no job, so it stays, with a note."""
    broken = states.where(_BROKEN.match)
    of_nodes = hosts.where(bool) | broken  # One that has lost its name is refused later.
    asleep = of_nodes & ~broken & (states.where(_ASLEEP.match) | reasons.where(_ASLEEP_REASON.match))
    kept = of_nodes & ~asleep
    planned = kept & (states.where(_PLANNED.match) | reasons.where(_PLANNED_REASON.search))
    odd = kept & ~broken & ~planned & has_state
    odd_states = [state or "none" for state in states.take(np.flatnonzero(odd)).names[:_MOST_STATES_LISTED]]
    return kept, [
        *note(lines[~of_nodes], "row", "of the cluster as a whole", "left out"),
        *note(
            lines[asleep], "row", "of a node powered down to save energy, or not yet installed", "left out"
        ),
        *note(lines[planned], "row", "of a requested reboot or of maintenance", "read like a fault"),
        *note(lines[odd], "row", f"in a state such as {', '.join(odd_states)}", "read like a fault"),
    ]


def _only(table: Table, kept: Mask) -> Table:
    keep = kept.tolist()
    columns = {name: Cells(compress(cells, keep)) for name, cells in table.columns.items()}
    return replace(table, lines=array("q", compress(table.lines, keep)), columns=columns)


def _is_cut(cell: str) -> bool:
    return cell.endswith("+")


def _cause(reason: str) -> str:
    """Without what differs between two outages of one kind."""
    reason = reason[:_LONGEST_REASON]
    while (shorter := _REASON_TAIL.sub("", reason)) != reason:
        reason = shorter
    return _SERIAL.sub("N", reason)

"""The AllReduce times in a log of nccl-tests, and what the log says of the GPUs that ran it."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fleetsim.errors import InputError
from fleetsim.readers.documents import starts_as_json
from fleetsim.readers.nccl_json import json_table
from fleetsim.readers.nccl_rows import Row, Span, common, parse_row
from fleetsim.readers.nccl_text import Device, RawTable, text_tables
from fleetsim.text import decode, read_bytes

_REDUCTIONS = ("sum", "prod", "max", "min", "avg", "mulsum")
_OTHER_PROGRAMS = re.compile("gather|scatter|broadcast|reduce|alltoall|sendrecv|hypercube")
_MOST_PLACES_LISTED = 4
_DOUBTFUL, _OTHER_UNIT = 1.02, 10.0


class NcclLog(NamedTuple):
    rows: list[Row]
    devices: list[Device]
    """From the Rank lines, if there are any."""
    fewest_ranks: int
    most_ranks: float
    """These two are what busbw over algbw allows. The second may be infinite."""
    warnings: list[str]


class _Run(NamedTuple):
    table: RawTable
    rows: list[Row]


def read_nccl_log(path: Path) -> NcclLog:
    source = str(path)
    text = decode(read_bytes(path), source)
    if not text.strip():
        raise InputError(f"{source}: is empty.")
    tables = [json_table(text, source)] if starts_as_json(text) else text_tables(text, source)
    if not tables:
        raise InputError(
            f"{source}: has no line like 'size count type redop time algbw busbw'. "
            "Give the text or the JSON of all_reduce_perf as it was written."
        )
    runs, others = [], []
    for table in tables:
        if rows := _allreduce_rows(table, source):
            runs.append(_Run(table, rows))
        elif rows is None:
            others.append(table.place)
    if not runs and others:
        raise InputError(
            f"{source}, {others[0]}: is of another collective than AllReduce. Run all_reduce_perf."
        )
    if not runs:
        raise InputError(f"{source}, {tables[0].place}: has no complete row of results.")
    rows = [row for run in runs for row in run.rows]
    devices, (fewest, most) = _shared_devices(runs, source), _ranks_allowed(rows, source)
    warnings = _warnings(runs, rows, tables, others)
    if most == 2 and not any(_names_allreduce(run.table) for run in runs):
        warnings.append(
            "The log does not name its test, and on two ranks sendrecv_perf prints the same columns. "
            "It is taken to be all_reduce_perf."
        )
    return NcclLog(rows, devices, fewest, most, warnings)


def _names_allreduce(table: RawTable) -> bool:
    return bool(re.search("all_?reduce", table.program or "", re.I))


def _allreduce_rows(table: RawTable, source: str) -> list[Row] | None:
    """None for another collective. Most logs do not name theirs, so the columns have to tell."""
    first = dict(zip(table.columns, table.rows[0].cells if table.rows else [], strict=False))
    if not _names_allreduce(table) and (
        _OTHER_PROGRAMS.search(table.program or "")
        or "redop" not in table.columns
        or first.get("redop", "sum") not in _REDUCTIONS
        or first.get("root", "").isdigit()
    ):
        return None
    _check_columns(table, source)
    rows = [parse_row(table, raw, source) for raw in (table.rows[:-1] if _is_cut(table) else table.rows)]
    if not rows:
        return rows
    if worst := next((row for row in rows if row.disagreement > _OTHER_UNIT), None):
        raise InputError(
            f"{source}, {worst.place}: size over time is far from algbw. The row is damaged, or time is in "
            "another unit than the header says."
        )
    # On P ranks, busbw over algbw is 2 (P - 1) / P here, (P - 1) / P in a ReduceScatter and 1 in a SendRecv.
    low, high = common(row.bus_factor for row in rows)
    if high < 1 / 2 and not low:
        raise InputError(
            f"{source}, {table.place}: busbw is 0, so the test ran on one rank and sent nothing. "
            "For several hosts, build nccl-tests with MPI=1."
        )
    is_sendrecv = high < 4 / 3 and (len(table.devices) > 2 or rows[0].half_checked)
    return None if not _names_allreduce(table) and (low <= high < 1 or is_sendrecv) else rows


def _check_columns(table: RawTable, source: str) -> None:
    if "cputime" in table.columns:
        raise InputError(f"{source}, {table.place}: has cputime and no time. Run the test without -C.")
    counts = [table.columns.count(name) for name in ("time", "algbw", "busbw")]
    if not min(counts) == max(counts) > 0:
        raise InputError(f"{source}, {table.place}: the header needs time, algbw and busbw, each as often.")


def _is_cut(table: RawTable) -> bool:
    return not table.ended and bool(table.rows) and len(table.rows[-1].cells) < len(table.columns)


def _shared_devices(runs: Sequence[_Run], source: str) -> list[Device]:
    listed = [run.table for run in runs if run.table.devices]
    for table in listed[1:]:
        if _shape(table.devices) != _shape(listed[0].devices):
            raise InputError(
                f"{source}, {table.place}: ran on other numbers of ranks or hosts than the AllReduce at "
                f"{listed[0].place}. Put each in a file of its own."
            )
    return listed[0].devices if listed else []


def _shape(devices: Sequence[Device]) -> tuple[int, int, int]:
    return len(devices), len({device.host for device in devices}), len({device.group for device in devices})


def _ranks_allowed(rows: Sequence[Row], source: str) -> tuple[int, float]:
    factor = Span(1.0, 2.0)
    for row in rows:
        factor = common([factor, row.bus_factor])
        fewest = math.ceil(2 / (2 - factor.low)) if factor.low < 2 else None
        most = 2 // (2 - factor.high) if factor.high < 2 else math.inf
        if fewest is None or fewest > most:
            raise InputError(
                f"{source}, {row.place}: no number of ranks gives this busbw over algbw and that of the rows "
                "above. The file is damaged, or mixes runs of different sizes."
            )
    return fewest or 2, most


def _warnings(
    runs: Sequence[_Run], rows: Sequence[Row], tables: Sequence[RawTable], others: list[str]
) -> list[str]:
    wrong = [row.place for row in rows if row.wrong] or [run.table.place for run in runs if run.table.failed]
    cut = [table.rows[-1].place for table in tables if table.place not in others and _is_cut(table)]
    places = {
        "The test found wrong results ({}), so this hardware or software is not sound.": wrong,
        "Size over time is not algbw ({}). The fit uses the time.": [
            row.place for row in rows if row.disagreement > _DOUBTFUL
        ],
        "A row that breaks off is left out ({}).": cut,
        "Other collectives are left out ({}).": others,
        "Several AllReduce runs are fitted as one ({}).": [run.table.place for run in runs if len(runs) > 1],
    }
    warnings = [sentence.format(_listed(found)) for sentence, found in places.items() if found]
    if len(kinds := {row.kind for row in rows}) > 1:
        warnings.append(f"Rows of {len(kinds)} data types or operations are fitted as one.")
    return warnings


def _listed(places: Sequence[str]) -> str:
    more = len(places) - _MOST_PLACES_LISTED
    return ", ".join(places[:_MOST_PLACES_LISTED]) + (f" and {more} more" if more > 0 else "")

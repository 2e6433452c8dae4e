"""A log's moments, written as dates or as numbers, to hours from its time 0."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Literal

import numpy as np

from fleetsim.errors import setting_name
from fleetsim.readers.dates import read_dates
from fleetsim.readers.numbers import Floats, decimal_mark, is_number, read_floats
from fleetsim.readers.table import Table
from fleetsim.scenario.faults import DateOrder, TimeUnit

Unit = TimeUnit | Literal["milliseconds"]

_UNITS_AN_HOUR = {"milliseconds": 3_600_000, "seconds": 3600, "minutes": 60, "hours": 1, "days": 1 / 24}
_PACKED_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}")
_YEARS = (datetime(1985, 1, 1), datetime(2100, 1, 1))
_UNIX = datetime(1970, 1, 1)
_SPREADSHEET = datetime(1899, 12, 30)
_ROWS_TO_TELL_BY = 1000


@dataclass(frozen=True)
class Times:
    columns_h: list[Floats]
    """NaN stands for an empty cell."""
    dated: bool
    """Whether time 0 is the midnight before the first column's earliest time, and not the number 0."""
    unit_assumed: bool = False
    origin: datetime | None = None
    """That midnight. It has a zone if the times have one, or are Unix times."""


def read_times(
    table: Table,
    columns: Sequence[str],
    section: str,
    unit: Unit | None,
    date_order: DateOrder | None,
    *,
    usual_unit: Unit,
    decimal: str | None = None,
) -> Times:
    """`section` holds the keys `time_unit` and `date_order` that messages name."""
    first = table.columns[columns[0]]
    sample = list(islice(first, _ROWS_TO_TELL_BY))
    if 2 * sum(map(is_number, sample)) < len(sample):
        dates = read_dates(table, columns, date_order, setting_name(section, "date_order"))
        return _from_first_midnight(dates, len(columns), len(table.lines))
    decimal = decimal or decimal_mark(table, columns)
    numbers = [read_floats(table, column, decimal) for column in columns]
    if unit is None and sample and all(map(_PACKED_DATE.fullmatch, first)):
        raise table.error(
            0,
            columns[0],
            "could be a date or a count. Write dates as 2024-03-30 14:05, "
            f"or set {setting_name(section, 'time_unit')}.",
        )
    return count_times(numbers, unit, usual_unit)


def refuse_serial_dates(table: Table, column: str, times: Times, section: str) -> None:
    """For readers whose usual unit is hours: a log seldom begins years after its time 0."""
    if times.unit_assumed and _epoch_tick(times.columns_h[:1], "days") == "days":
        key = setting_name(section, "time_unit")
        raise table.error(0, column, f"could be a spreadsheet's date. Set {key}: for those, days.")


def count_times(numbers: list[Floats], unit: Unit | None, usual_unit: Unit) -> Times:
    """Numbers count from 0, unless they are so large that they must count from an epoch."""
    if tick := _epoch_tick(numbers, unit):
        a_day = round(24 * _UNITS_AN_HOUR[tick])
        midnight = np.nanmin(numbers[0]) // a_day * a_day
        epoch = _SPREADSHEET if tick == "days" else _UNIX.replace(tzinfo=UTC)
        origin = epoch + timedelta(days=float(midnight / a_day))
        return Times([to_hours(column - midnight, tick) for column in numbers], dated=True, origin=origin)
    hours = [to_hours(column, unit or usual_unit) for column in numbers]
    return Times(hours, dated=False, unit_assumed=unit is None)


def to_hours(numbers: Floats, unit: Unit) -> Floats:
    with np.errstate(over="ignore"):
        return numbers / _UNITS_AN_HOUR[unit]


def _epoch_tick(numbers: list[Floats], unit: Unit | None) -> Unit | None:
    if np.isnan(numbers[0]).all():
        return None
    # A later column may say "never" with a date far in the future.
    least, most = np.nanmin(np.concatenate(numbers)), np.nanmax(numbers[0])
    epochs: list[tuple[datetime, Unit]] = [(_UNIX, "milliseconds")]
    if unit != "milliseconds":
        epochs.append((_UNIX, "seconds"))
    if unit == "days":
        epochs.append((_SPREADSHEET, "days"))
    for epoch, tick in epochs:
        low, high = ((year - epoch) / timedelta(**{tick: 1}) for year in _YEARS)
        if low <= least and most <= high:
            return tick
    return None


def _from_first_midnight(moments: Iterator[datetime | None], columns: int, rows: int) -> Times:
    """No moment is kept, since a million of them with zones take 150 MB."""
    seconds = np.full(columns * rows, math.nan)
    zero = earliest = None
    for place, moment in enumerate(moments):
        if moment:
            zero = zero or _midnight(moment)
            seconds[place] = (moment - zero).total_seconds()
            if earliest is None or (place < rows and moment < earliest):
                earliest = moment
    origin = _midnight(earliest) if earliest else None
    if origin and zero:
        seconds -= (origin - zero).total_seconds()
    return Times(list(seconds.reshape(columns, rows) / 3600), dated=True, origin=origin)


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)

"""A table of outdoor temperatures to degrees Celsius, in hours from the start of the log."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.cells import Cells
from fleetsim.readers.numbers import Floats, decimal_mark, read_floats
from fleetsim.readers.table import Table, read_under, refuse_totals, refuse_units, split_line, top_lines
from fleetsim.readers.times import read_times, refuse_serial_dates
from fleetsim.readers.weather_records import Weather
from fleetsim.readers.weather_titles import Layout, find_layout
from fleetsim.scenario.faults import DateOrder, TimeUnit

_COLDEST_C, _HOTTEST_C = -90, 60
_NO_READING = ("na", "n/a", "#n/a", "nan", "null", "none", "-")
_NO_READING_F = (-99, -99.9, -99.99)  # In Fahrenheit, these usual marks lie within the range.
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d+|\d{10}")
_LONG_GAP_H, _LONG_GAP_INTERVALS = 6, 3


def read_weather(
    data: bytes, source: str, time_unit: TimeUnit | None = None, date_order: DateOrder | None = None
) -> Weather:
    """Rows may be in any order, and those of one time are averaged. There is at least one reading."""
    content = text.decode(data, source)
    layout = find_layout(content, source)
    table = _table(layout, content, source)
    time, temperature = table.columns
    refuse_totals(table, time)
    decimal = decimal_mark(table, [temperature, time])
    celsius = _celsius(table, temperature, decimal, fahrenheit=layout.fahrenheit)
    table.refuse(np.array([not cell for cell in table.columns[time]]), time, "is no time.")
    unit = layout.time_unit or time_unit
    times = read_times(table, [time], "ambient", unit, date_order, usual_unit="hours", decimal=decimal)
    table.refuse(np.isinf(times.columns_h[0]), time, "is too large a number.")
    refuse_serial_dates(table, time, times, "ambient")

    known = ~np.isnan(celsius)
    if not known.any():
        raise InputError(f"{source}: the column '{temperature}' holds no temperatures.")
    times_h, which, counts = np.unique(times.columns_h[0][known], return_inverse=True, return_counts=True)
    lines = np.asarray(table.lines)
    notes = _notes(times_h, lines[~known].tolist(), lines[known][counts[which] > 1].tolist())
    assumed = "The times in ambient.file are bare numbers, and were read as hours. Set ambient.time_unit."
    ambient_c = np.bincount(which, celsius[known]) / counts
    return Weather(times_h, ambient_c, (assumed, *notes) if times.unit_assumed else tuple(notes))


def _table(layout: Layout, content: str, source: str) -> Table:
    """With two columns under their own titles: the time, then the temperature."""
    titles = layout.header.titles
    places = [place for place in (layout.time, layout.temperature, layout.clock) if place is not None]
    table = read_under(layout.header, content, source, {titles[place]: place for place in places})
    if not table.lines:
        raise InputError(f"{source}: has no rows under its header.")
    _refuse_rows_above(layout, content, source)
    refuse_units(table, list(table.columns), "see that the column's title gives the temperature's unit")
    times, temperatures = (table.columns[titles[place]] for place in places[:2])
    if layout.clock is not None:
        clock = titles[layout.clock]
        clocks = table.columns[clock]
        table.refuse(np.array([":" not in cell for cell in clocks]), clock, "is no time of day, as 14:05 is.")
        times = Cells(f"{date} {time}" for date, time in zip(times, clocks, strict=True))
    columns = {titles[layout.time]: times, titles[layout.temperature]: temperatures.blanked(_NO_READING)}
    return replace(table, columns=columns)


def _refuse_rows_above(layout: Layout, content: str, source: str) -> None:
    """Other lines above the header describe the station, and are passed over."""
    header = layout.header
    for number, line in islice(top_lines(content), header.line - 1):
        cells = split_line(line, header.separator)
        if len(cells) == len(header.titles) and _DATE.match(cells[layout.time]):
            raise InputError(
                f"{source}, line {number}: looks like a reading, but the header is on line {header.line}. "
                "Move the header to the top."
            )


def _celsius(table: Table, column: str, decimal: str, *, fahrenheit: bool) -> Floats:
    values = read_floats(table, column, decimal)
    celsius = (values - 32) / 1.8 if fahrenheit else values
    bad = (celsius < _COLDEST_C) | (celsius > _HOTTEST_C)
    advice = "Leave a missing reading empty"
    if fahrenheit:
        table.refuse(np.isin(values, _NO_READING_F), column, f"looks like a mark for no reading. {advice}.")
        table.refuse(bad, column, f"is not from -130 to 140 F. {advice}, and convert Kelvin.")
    table.refuse(
        bad,
        column,
        f"is not from {_COLDEST_C} to {_HOTTEST_C} C. {advice}, convert Kelvin, "
        "and name a column in Fahrenheit temperature_f.",
    )
    return celsius


def _notes(times_h: Floats, empty_lines: list[int], repeated_lines: list[int]) -> Iterator[str]:
    if empty_lines:
        yield (
            f"Rows of ambient.file with no temperature were passed over: {len(empty_lines):,}, "
            f"the first on line {empty_lines[0]}."
        )
    if repeated_lines:
        yield (
            f"Rows of ambient.file that share a time were averaged: {len(repeated_lines):,}, "
            f"the first on line {repeated_lines[0]}."
        )
    gaps_h = np.diff(times_h)
    if len(gaps_h):
        usual_h = np.quantile(gaps_h, 0.5, method="lower")
        if gaps_h.max() > max(_LONG_GAP_H, _LONG_GAP_INTERVALS * float(usual_h)):
            yield (
                f"ambient.file has no reading for {gaps_h.max():g} hours after hour "
                f"{times_h[gaps_h.argmax()]:g}, where its usual interval is {usual_h:g} h."
            )

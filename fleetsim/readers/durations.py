"""Lengths of time in a table: numbers, or clock spellings such as 1-02:03:04."""

import math
import re
from dataclasses import replace

import numpy as np

from fleetsim.readers.cells import Cells
from fleetsim.readers.numbers import Floats, read_floats
from fleetsim.readers.table import Table
from fleetsim.readers.times import Unit, to_hours

_CLOCK = re.compile(r"(?:(\d+)(?:-| days?,? ))?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_TWO_PARTS = re.compile(r"(\d+):([0-5]\d(?:[.,]\d+)?)")


def read_durations_h(
    table: Table, column: str, unit: Unit, decimal: str, *, minutes_first: bool = False
) -> tuple[Floats, bool]:
    """The column, with NaN for an empty cell, and whether any cell needed `unit`.

    A cell like 05:30 is refused, unless the format is known to put `minutes_first`.
    """
    cells = table.columns[column]
    clocks_s = np.full(len(table.lines), math.nan)
    if cells.any_holds(":"):
        for row, cell in enumerate(cells):
            if match := _CLOCK.fullmatch(cell):
                days, hours, minutes, seconds = match.groups("0")
            elif (match := _TWO_PARTS.fullmatch(cell)) and minutes_first:
                days, hours, minutes, seconds = "0", "0", *match.groups()
            elif match:
                raise table.error(row, column, "could be hours or minutes first. Write it as H:MM:SS.")
            elif ":" in cell:
                raise table.error(row, column, "is not a length of time such as 02:03:04 or 1-02:03:04.")
            else:
                continue
            whole_min = (float(days) * 24 + float(hours)) * 60 + float(minutes)
            clocks_s[row] = whole_min * 60 + float(seconds.replace(",", "."))
        table = replace(table, columns={column: Cells("" if ":" in cell else cell for cell in cells)})
    numbers = read_floats(table, column, decimal)
    bare = ~np.isnan(numbers)
    return np.where(bare, to_hours(numbers, unit), clocks_s / 3600), bool(bare.any())

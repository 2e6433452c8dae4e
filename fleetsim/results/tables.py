"""A result's tables as plain columns, as CSV and as DataFrames."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.numbers import read_numbers
from fleetsim.readers.table import read_table

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, list[Any]]
"""None is an undefined value."""


def by_column(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """In the order in which the names first come. A row that lacks one is undefined in it."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def cell(value: Any) -> Any:
    """A value as a CSV holds it. A spreadsheet would run text that starts like a formula."""
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def to_csv(columns: Columns) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue()


def from_csv(text: str, source: str, index: str) -> Columns:
    """Read back a table of numbers whose rows are counted in the column `index`."""
    table = read_table(text, source, [index], keep_others=True)
    columns: Columns = dict(zip(table.columns, read_numbers(table, list(table.columns)), strict=True))
    if columns[index] != list(range(len(table.lines))):
        raise InputError(f"{source}: the column '{index}' should count its rows from 0.")
    return {**columns, index: list(range(len(table.lines)))}


def to_frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: _as_array(values) for name, values in columns.items()})


def _as_array(values: list[Any]) -> Any:
    """pandas is slow to infer a type. A column with no value at all is one of numbers too."""
    return np.array(values, dtype=np.float64) if set(map(type, values)) <= {float, NoneType} else values

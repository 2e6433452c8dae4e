"""A result's tables as plain columns, as CSV and as DataFrames."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import NoneType, SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.numbers import read_numbers
from fleetsim.readers.table import read_table

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, list[Any]]
"""None is an undefined value."""

# A spreadsheet may trim a cell, and may be set to split rows at semicolons or tabs.
_CELL_START, _FORMULA = r"(^|[;\t\r\n])", r"(?=[\s'\"]*+[=+\-@\uff1d\uff0b\uff0d\uff20])"


def by_column(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """In the order in which the names first come. A row that lacks one is undefined in it."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def row_writer(file: TextIO) -> Callable[[Iterable[Any]], None]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # The csv module quotes a cell with a lone CR only if that is part of the line's end.
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n")))
    return lambda row: writer.writerow(map(_cell, row))


def to_csv(columns: Columns) -> str:
    text = io.StringIO()
    write = row_writer(text)
    for row in (columns, *zip(*columns.values(), strict=True)):
        write(row)
    return text.getvalue()


def from_csv(text: str, source: str, index: str) -> Columns:
    """Read back a table of numbers whose rows are counted in the column `index`."""
    table = read_table(text, source, [index], keep_others=True)
    titles = [re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", title) for title in table.columns]
    columns: Columns = dict(zip(titles, read_numbers(table, list(table.columns)), strict=True))
    if columns[index] != list(range(len(table.lines))):
        raise InputError(f"{source}: the column '{index}' should count its rows from 0.")
    return {**columns, index: list(range(len(table.lines)))}


def to_frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: _as_array(values) for name, values in columns.items()})


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple | bool):
        value = json.dumps(value, ensure_ascii=False)
    return _as_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _as_text(text: str) -> str:
    return re.sub(_CELL_START + _FORMULA, r"\1'", text)


def _as_array(values: list[Any]) -> Any:
    """pandas is slow to infer a type. A column with no value at all is one of numbers too."""
    return np.array(values, dtype=np.float64) if set(map(type, values)) <= {float, NoneType} else values

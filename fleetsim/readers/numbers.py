"""Numbers in a table, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from fleetsim.readers.table import Table

Floats = NDArray[np.float64]


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '\u2019][0-9]{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_UNGROUPED = {mark: re.compile(f"[0-9{mark}-]*") for mark in _PATTERNS}


def _plain(cell: str) -> str:
    """With ordinary digits, spaces and minus sign. A power or a footnote mark does not become a digit."""
    if cell.isascii() or any(unicodedata.category(character) == "No" for character in cell):
        return cell
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-")


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(_plain(cell)) for pattern in _PATTERNS.values())


def read_numbers(table: Table, columns: Sequence[str]) -> list[list[float | None]]:
    """The columns as numbers, with None for an empty cell. One decimal mark holds for them all."""
    decimal = decimal_mark(table, columns)
    read = (read_floats(table, column, decimal).tolist() for column in columns)
    return [[None if math.isnan(value) else value for value in values] for values in read]


def read_floats(table: Table, column: str, decimal: str) -> Floats:
    """One column, with NaN for an empty cell."""
    values = np.empty(len(table.lines))
    start = 0
    for block in table.columns[column].blocks():
        values[start : start + len(block)] = _ungrouped(block, decimal) or [
            _number(table, row, column, _plain(cell), decimal) for row, cell in enumerate(block, start)
        ]
        start += len(block)
    table.refuse(np.isinf(values), column, "is too large a number.")
    return values


def _ungrouped(cells: list[str], decimal: str) -> list[float] | None:
    """The quick way, for cells that hold only digits, a sign and a decimal mark."""
    if _UNGROUPED[decimal].fullmatch("".join(cells)):
        with suppress(ValueError):
            return [float(cell.replace(",", ".") or "nan") for cell in cells]
    return None


def _number(table: Table, row: int, column: str, cell: str, decimal: str) -> float:
    if not cell:
        return math.nan
    if not _PATTERNS[decimal].fullmatch(cell):
        mixed = f" with '{decimal}' as its decimal mark, which other cells use" if is_number(cell) else ""
        raise table.error(row, column, f"is not a number{mixed}.")
    return float(re.sub(rf"[^0-9eE+\-{decimal}]", "", cell).replace(",", "."))


def decimal_mark(table: Table, columns: Sequence[str]) -> str:
    """The first cell that reads only one way decides. Cells like 1,234 read both ways."""
    doubtful: tuple[int, str] | None = None
    for column in columns:
        cells = table.columns[column]
        if cells.isascii() and not any(map(cells.any_holds, _PATTERNS)):
            continue
        for row, cell in enumerate(cells):
            if ":" in cell:
                continue
            marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(_plain(cell))]
            if len(marks) == 1:
                return marks[0]
            # A lone point is a decimal point, except in the files of locales that group with it.
            if marks and ("," in cell or ("." in cell and table.separator == ";")):
                doubtful = doubtful or (row, column)
    if doubtful is None:
        return "."
    row, column = doubtful
    if table.separator == ";" and "," in table.columns[column][row]:
        return ","
    raise table.error(
        row,
        column,
        "could hold a decimal mark or a thousands mark. Save the numbers without grouping, "
        "and with more or fewer than three decimals.",
    )

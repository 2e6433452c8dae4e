"""Numbers in a table, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence

from fleetsim.readers.table import Table


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '\u2019][0-9]{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _plain(cell: str) -> str:
    """With ordinary digits, spaces and minus sign."""
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("\u2212", "-")


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(_plain(cell)) for pattern in _PATTERNS.values())


def read_numbers(table: Table, columns: Sequence[str]) -> list[list[float | None]]:
    """The columns as numbers, with None for an empty cell. One decimal mark holds for them all."""
    decimal = _decimal_mark(table, columns)
    return [[_number(table, row, column, decimal) for row in range(len(table.lines))] for column in columns]


def _number(table: Table, row: int, column: str, decimal: str) -> float | None:
    cell = _plain(table.columns[column][row])
    if not cell:
        return None
    if not _PATTERNS[decimal].fullmatch(cell):
        mixed = f" with '{decimal}' as its decimal mark, which other cells use" if is_number(cell) else ""
        raise table.error(row, column, f"is not a number{mixed}.")
    value = float(re.sub(rf"[^0-9eE+\-{decimal}]", "", cell).replace(",", "."))
    if not math.isfinite(value):
        raise table.error(row, column, "is too large a number.")
    return value


def _decimal_mark(table: Table, columns: Sequence[str]) -> str:
    """The first cell that reads only one way decides. Cells like 1,234 read both ways."""
    doubtful: tuple[int, str] | None = None
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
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

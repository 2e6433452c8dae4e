"""The one way from decoded text to a table, whichever program wrote it."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from fleetsim.errors import InputError
from fleetsim.readers.cells import BLOCK_ROWS, Cells

SEPARATORS = (",", ";", "\t", "|")
_MOST_LINES_ABOVE_HEADER = 100
_BLOCK_CHARACTERS = 1 << 16

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""


@dataclass(frozen=True)
class Header:
    """`line` is the last one above the rows, so 0 where the titles come from outside the file."""

    line: int
    separator: str
    titles: list[str]


@dataclass(frozen=True)
class Table:
    """The wanted columns as trimmed text, with the file's line number for each row."""

    source: str
    separator: str
    lines: Sequence[int]
    columns: dict[str, Cells]
    comment_lines: Sequence[int] = ()
    """Comments and repeats of the header, which were passed over."""

    def error(self, row: int, column: str, problem: str) -> InputError:
        cell = self.columns[column][row]
        shown = f"'{cell[:60]}'" if cell else "an empty cell"
        return InputError(f"{self.source}, line {self.lines[row]}, column {column}: {shown} {problem}")

    def refuse(self, bad: NDArray[np.bool_], column: str, problem: str) -> None:
        """Raise for the first row that is `bad`, if any is."""
        if bad.any():
            raise self.error(int(bad.argmax()), column, problem)


def read_table(text: str, source: str, wanted: Sequence[str], *, keep_others: bool = False) -> Table:
    """Find the header that names all `wanted` columns, and read the rows under it.

    Blank rows, comment lines and repeats of the header are passed over. Any other row is read or refused.
    With `keep_others`, the table also has the remaining columns, under their names as written.
    """
    separator, header_line, titles = _find_header(text, source, wanted)
    header = [_column_name(title) for title in titles]
    places = {name: header.index(name) for name in wanted}
    for name in wanted:
        if header.count(name) > 1:
            raise InputError(f"{source}, line {header_line}: two columns are named '{name}'.")
    others = {title: place for place, title in enumerate(titles) if title and header[place] not in wanted}
    kept = places | others if keep_others else places
    return read_under(Header(header_line, separator, titles), text, source, kept)


def read_under(header: Header, text: str, source: str, places: Mapping[str, int]) -> Table:
    """The columns at `places`. It is quickest if the first of them holds numbers or dates."""
    comment_lines: list[int] = []
    table = collect(_data_rows(header, text, source, places, comment_lines), source, header.separator, places)
    return replace(table, comment_lines=comment_lines)


def collect(rows: Iterable[Row], source: str, separator: str, places: Mapping[str, int]) -> Table:
    lines = array("q")
    columns = {name: Cells() for name in places}
    rest = iter(rows)
    while block := list(islice(rest, BLOCK_ROWS)):
        numbers, cells = zip(*block, strict=True)
        lines.extend(numbers)
        for name, place in places.items():
            columns[name].add_block(map(str.strip, map(itemgetter(place), cells)))
    return Table(source, separator, lines, columns)


def refuse_totals(table: Table, column: str) -> None:
    last = len(table.lines) - 1
    if table.columns[column][last].casefold().rstrip(":") in ("total", "totals", "sum", "grand total"):
        raise table.error(last, column, "looks like a row of totals. Remove it.")


def refuse_units(table: Table, columns: Sequence[str], advice: str) -> None:
    """For `columns` of numbers or dates. The row is not passed over, since its units may not be ours."""
    cells = [table.columns[column][0] for column in columns]
    if any(cells) and not any(re.search(r"(?<![^\W_])\d", cell) for cell in cells):
        shown = ", ".join(f"'{cell[:30]}'" for cell in cells if cell)
        raise InputError(
            f"{table.source}, line {table.lines[0]}: looks like a row of units ({shown}). "
            f"Remove it, and {advice}."
        )


def lines_of(text: str) -> Iterator[str]:
    """Without their ends, and without a copy of the whole text."""
    start = 0
    while (end := text.find("\n", start + _BLOCK_CHARACTERS)) >= 0:
        yield from text[start:end].split("\n")
        start = end + 1
    yield from text[start:].split("\n")


def top_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines among which a header is sought."""
    return enumerate(islice(lines_of(text), _MOST_LINES_ABOVE_HEADER), start=1)


def split_line(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _data_rows(
    header: Header, text: str, source: str, places: Mapping[str, int], comment_lines: list[int]
) -> Iterator[Row]:
    names = {place: _column_name(header.titles[place]) for place in places.values()}
    width, first, last = len(header.titles), next(iter(names)), max(names)
    for line, cells in _rows(text, source, header.separator, header.line):
        if len(cells) != width or not cells[first][:1].isdigit():
            cells = [cell.strip() for cell in cells]
            if not any(cells):
                continue
            if is_comment(cells) or _is_header(cells, names):
                comment_lines.append(line)
                continue
            if len(cells) <= last or any(cells[width:]):
                raise InputError(
                    f"{source}, line {line}: has {len(cells)} cells where the header has {width}. "
                    f"Look for a missing or an unquoted {header.separator!r}."
                )
        yield line, cells


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lstrip("#").strip().casefold())


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and not any(cells[1:])


def _is_header(cells: list[str], names: Mapping[int, str]) -> bool:
    return all(place < len(cells) and _column_name(cells[place]) == name for place, name in names.items())


def _find_header(text: str, source: str, wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    if not text.strip():
        raise InputError(f"{source}: is empty.")
    nearest_line, nearest_missing = 0, list(wanted)
    for number, line in top_lines(text):
        for separator in SEPARATORS:
            cells = split_line(line, separator)
            header = [_column_name(cell) for cell in cells]
            missing = [name for name in wanted if name not in header]
            if not missing:
                return separator, number, cells
            if len(missing) < len(nearest_missing):
                nearest_line, nearest_missing = number, missing
    needs = f"It needs a header with the columns {', '.join(wanted)}."
    if nearest_line:
        raise InputError(f"{source}, line {nearest_line}: has no column '{nearest_missing[0]}'. {needs}")
    raise InputError(f"{source}: has no header row that fleetsim knows. {needs}")


def _rows(text: str, source: str, separator: str, header_line: int) -> Iterator[Row]:
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    lines: Iterator[str] = islice(lines_of(text), header_line, None)
    if '"' in text:
        lines = (re.sub(r'" +(?=[,;\t|]|$)', '"', n) + "\n" if '" ' in n else n + "\n" for n in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: has a stray or unclosed quote ({error}).") from None

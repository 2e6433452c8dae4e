"""The one way from decoded text to a table, whichever program wrote it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from fleetsim.errors import InputError

_SEPARATORS = (",", ";", "\t", "|")
_MOST_LINES_ABOVE_HEADER = 100


@dataclass(frozen=True)
class Table:
    """The wanted columns as trimmed text, with the file's line number for each row."""

    source: str
    separator: str
    lines: list[int]
    columns: dict[str, list[str]]

    def error(self, row: int, column: str, problem: str) -> InputError:
        cell = self.columns[column][row]
        shown = f"'{cell[:60]}'" if cell else "an empty cell"
        return InputError(f"{self.source}, line {self.lines[row]}, column {column}: {shown} {problem}")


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
    table = Table(source, separator, [], {name: [] for name in kept})
    for line, cells in _rows(text, source, separator, header_line):
        if not any(cells) or _is_comment(cells) or _is_header(cells, places):
            continue
        if len(cells) <= max(kept.values()) or any(cells[len(header) :]):
            raise InputError(
                f"{source}, line {line}: has {len(cells)} cells where the header has {len(header)}. "
                f"Look for a missing or an unquoted {separator!r}."
            )
        table.lines.append(line)
        for name, place in kept.items():
            table.columns[name].append(cells[place])
    return table


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lstrip("#").strip().casefold())


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and not any(cells[1:])


def _is_header(cells: list[str], places: Mapping[str, int]) -> bool:
    return all(place < len(cells) and _column_name(cells[place]) == name for name, place in places.items())


def _find_header(text: str, source: str, wanted: Sequence[str]) -> tuple[str, int, list[str]]:
    if not text.strip():
        raise InputError(f"{source}: is empty.")
    nearest_line, nearest_missing = 0, list(wanted)
    for number, line in enumerate(islice(io.StringIO(text), _MOST_LINES_ABOVE_HEADER), start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            header = [_column_name(cell) for cell in cells]
            missing = [name for name in wanted if name not in header]
            if not missing:
                return separator, number, [cell.strip() for cell in cells]
            if len(missing) < len(nearest_missing):
                nearest_line, nearest_missing = number, missing
    needs = f"It needs a header with the columns {', '.join(wanted)}."
    if nearest_line:
        raise InputError(f"{source}, line {nearest_line}: has no column '{nearest_missing[0]}'. {needs}")
    raise InputError(f"{source}: has no header row that fleetsim knows. {needs}")


def _rows(text: str, source: str, separator: str, header_line: int) -> Iterator[tuple[int, list[str]]]:
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    lines = islice(io.StringIO(text), header_line, None)
    trimmed = (re.sub(r'" +(?=[,;\t|\n]|$)', '"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: has a stray or unclosed quote ({error}).") from None

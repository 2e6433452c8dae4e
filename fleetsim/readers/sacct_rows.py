"""`sacct` output to rows. It quotes nothing, so free text can hold the delimiter and line breaks."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from fleetsim.errors import InputError
from fleetsim.readers.sacct_fields import COMMAND, SHAPES, split_fields
from fleetsim.readers.table import SEPARATORS, Header, Row, lines_of

_FREE_TEXT = {
    *("jobname", "comment", "admincomment", "systemcomment", "submitline", "constraints", "extra"),
    *("workdir", "container", "stdin", "stdout", "stderr", "wckey", "?"),
}
_COMMA_LISTS = {"nodelist", "flags", "partition", "licenses", "reqgres", "allocgres"}
_MOST_STRAY_DELIMITERS = 500
_DATE = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+")


class SacctRows:
    """Walks through the rows, each with its fields at their places in the header."""

    def __init__(self, header: Header, text: str, source: str, places: Mapping[str, int]) -> None:
        self.text_lines: list[int] = []
        """Lines taken as the rest of the free text that ends the row above."""
        self._header, self._text, self._source = header, text, source
        self._width, self._id_place = len(header.titles), places["id"]
        elastic = {",": _FREE_TEXT | _COMMA_LISTS, " ": _FREE_TEXT | {"nodelist"}}
        names = elastic.get(header.separator, _FREE_TEXT)
        self._free = [place for place, title in enumerate(header.titles) if title.lower() in names]
        # Stray delimiters shift alike all the fields between two free texts.
        self._stretches: list[dict[int, re.Pattern[str]]] = [{} for _ in range(len(self._free) + 1)]
        for role, place in places.items():
            shape = SHAPES.get(role, re.compile(".*"))
            self._stretches[sum(free < place for free in self._free)][place] = shape

    def __iter__(self) -> Iterator[Row]:
        first_line, unfinished, broken = 0, list[str](), False
        for number, line in islice(enumerate(lines_of(self._text), start=1), self._header.line, None):
            if not unfinished and (plain := self._plain_row(line)):
                first_line = number
                yield number, plain
                continue
            if not line.strip():
                continue
            cells = self._split(line)
            row = self._align(cells)
            if unfinished and not (row or self._starts_with_id(cells)):
                unfinished[-1:], broken = ["\n", *cells[1:]], True
                if len(cells) > 1 and (row := self._align(unfinished)):
                    yield first_line, row
                    unfinished = []
                continue
            if unfinished:
                yield self._as_it_stands(first_line, unfinished, broken)
                unfinished = []
            if not row and self._is_no_data(cells):
                continue
            if row or not self._free:
                yield (number, row) if row else self._as_it_stands(number, cells, broken=False)
            elif first_line and self._is_rest_of_last_field(cells):
                self.text_lines.append(number)
            else:
                unfinished, broken = cells, False
            first_line = number
        if unfinished:
            yield self._as_it_stands(first_line, unfinished, broken)

    def _plain_row(self, line: str) -> list[str] | None:
        """The quick way, for a line with just the header's fields. Their readers refuse an odd cell."""
        cells = line.split(self._header.separator)
        plain = len(cells) == self._width and '"' not in line and self._header.separator not in (",", " ")
        return cells if plain and SHAPES["id"].fullmatch(cells[self._id_place]) else None

    def _split(self, line: str) -> list[str]:
        delimiter = self._header.separator
        if delimiter == " ":
            line = re.sub(r"(?<=CANCELLED) by \S+", "", line)
        if '"' in line and delimiter in SEPARATORS:  # A spreadsheet may have saved it.
            with suppress(csv.Error):
                quoted = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
                if len(quoted) == self._width or (
                    len(quoted) > self._width and not any(quoted[self._width :])
                ):
                    return [cell.strip() for cell in quoted]
        return [cell.strip() for cell in split_fields(line, delimiter)]

    def _align(self, cells: list[str]) -> list[str] | None:
        """The row, if there is just one way to read it with the stray delimiters inside free text."""
        strays = len(cells) - self._width
        if not 0 <= strays <= _MOST_STRAY_DELIMITERS:
            return None
        options: list[list[int]] = []
        for index, shapes in enumerate(self._stretches):
            shifts = [0] if index == 0 else [strays] if index == len(self._free) else range(strays + 1)
            least = options[-1][0] if options else 0
            options.append(
                [
                    shift
                    for shift in shifts
                    if shift >= least and all(shapes[n].fullmatch(cells[n + shift]) for n in shapes)
                ]
            )
            if not options[-1]:
                return None
        if not strays:
            return cells
        if not self._free:
            return None
        row, most = [""] * self._width, strays
        for shapes, fitting in zip(reversed(self._stretches), reversed(options), strict=True):
            possible = [shift for shift in fitting if shift <= most]
            most = possible[-1]
            for place in shapes:
                row[place] = cells[place + most]
                if any(cells[place + shift] != row[place] for shift in possible):
                    return None
        return row

    def _starts_with_id(self, cells: list[str]) -> bool:
        place = self._id_place
        return (
            place in self._stretches[0]
            and len(cells) > place + 1
            and bool(SHAPES["id"].fullmatch(cells[place]))
        )

    def _is_rest_of_last_field(self, cells: list[str]) -> bool:
        like_row = (
            len(cells) >= self._width or self._starts_with_id(cells) or any(map(_DATE.fullmatch, cells))
        )
        return self._width - 1 in self._free and not like_row

    def _is_no_data(self, cells: list[str]) -> bool:
        """A row of empty cells, a comment, or the header again."""
        filled = [cell for cell in cells if cell]
        is_comment = len(filled) == 1 and cells[0].startswith(("#", "```"))
        return not filled or is_comment or filled == [title for title in self._header.titles if title]

    def _as_it_stands(self, line: int, cells: list[str], broken: bool) -> Row:
        """A row with an odd cell goes on, so that the message can name the cell."""
        if not broken and (
            len(cells) == self._width or (len(cells) > self._width and self._is_padded(cells))
        ):
            return line, cells
        raise InputError(
            f"{self._source}, line {line}: does not split into the {self._width} fields of the other rows. "
            f"It is damaged, or has {self._header.separator!r} inside a field. "
            f"`{COMMAND}` writes no free text."
        )

    def _is_padded(self, cells: list[str]) -> bool:
        return not any(cells[self._width :]) and self._align(cells[: self._width]) is not None

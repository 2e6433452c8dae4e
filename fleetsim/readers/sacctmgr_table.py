"""The output of `sacctmgr show event`, parsable or of fixed width, to a table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise

from fleetsim.errors import InputError
from fleetsim.readers.fault_titles import headers, title_key
from fleetsim.readers.table import (
    Header,
    Row,
    Table,
    collect,
    is_comment,
    lines_of,
    read_under,
    split_line,
    top_lines,
)

COMMAND = "sacctmgr -P show event Start=YYYY-MM-DD"
TITLES = {"host": "NodeName", "start": "TimeStart", "end": "TimeEnd", "cause": "Reason"}
FIXED_WIDTH = " "
"""The separator of the table that sacctmgr prints by default."""

_TELLING = {"nodename", "timestart", "timeend"}
_RULE = re.compile(r" *-{3,}(?: +-{3,})+ *")


def find_event_header(text: str) -> Header | None:
    """None if the text is not sacctmgr's."""
    for header in headers(text):
        if set(map(title_key, header.titles)) >= _TELLING:
            return header
    for number, line in top_lines(text):
        titles = re.sub(r"(?<=Node) (?=Name)|(?<=Time) (?=Start|End)", "", line[:1000]).split()
        if set(map(title_key, titles)) >= _TELLING:
            return Header(number, FIXED_WIDTH, titles)
    return None


def read_event_table(header: Header, text: str, source: str, places: Mapping[str, int]) -> Table:
    if header.separator not in ("|", FIXED_WIDTH):  # A spreadsheet has saved it.
        return read_under(header, text, source, places)
    comment_lines: list[int] = []
    split = _parsable_rows if header.separator == "|" else _fixed_rows
    table = collect(split(header, text, source, comment_lines), source, header.separator, places)
    return replace(table, comment_lines=comment_lines)


def _lines_under(header: Header, text: str) -> Iterator[tuple[int, str]]:
    return islice(enumerate(lines_of(text), start=1), header.line, None)


def _parsable_rows(header: Header, text: str, source: str, comment_lines: list[int]) -> Iterator[Row]:
    """sacctmgr quotes nothing, so any bars beyond the header's are inside the reason."""
    keys = [title_key(title) for title in header.titles]
    width, start = len(keys), keys.index("timestart")
    reason = keys.index("reason") if "reason" in keys else None
    for number, line in _lines_under(header, text):
        cells = line.split("|")
        if '"' in line and len(quoted := split_line(line, "|")) == width:
            cells = quoted
        if len(cells) != width or not cells[start][:1].isdigit():
            if not line.strip("| \t"):
                continue
            is_header = [*filter(None, map(title_key, cells))] == [*filter(None, keys)]
            if is_header or is_comment(cells):
                width = len(cells) if is_header else width  # One dump may have had -p, and the next -P.
                comment_lines.append(number)
                continue
            strays = len(cells) - width
            if strays > 0 and reason is not None:
                cells[reason : reason + strays + 1] = ["|".join(cells[reason : reason + strays + 1])]
            elif strays:
                raise InputError(
                    f"{source}, line {number}: has {len(cells)} fields where the header has {width}. "
                    "It is cut short, or a reason has a line break in it."
                )
        yield number, cells


def _fixed_rows(header: Header, text: str, source: str, comment_lines: list[int]) -> Iterator[Row]:
    """The dashes under the header give each column's place, in bytes."""
    lines = ((number, line) for number, line in _lines_under(header, text) if line.strip())
    _, rule = next(lines, (0, ""))
    starts = [dashes.start() for dashes in re.finditer("-+", rule)]
    if not _RULE.fullmatch(rule) or len(starts) != len(header.titles):
        raise InputError(
            f"{source}, line {header.line}: is the header of sacctmgr's fixed-width table, without the "
            f"dashes under each title. Write it with `{COMMAND}`."
        )
    fields = b"".join(rb"(.{%d}) " % (after - start - 1) for start, after in pairwise([0, *starts[1:]]))
    shape, titles = re.compile(fields + b"(.*)"), "".join(header.titles)
    for number, line in lines:
        if line.startswith(("#", "```")) or line.replace(" ", "") == titles:
            comment_lines.append(number)
        elif not _RULE.fullmatch(line):
            if not (match := shape.fullmatch(line.encode().ljust(len(rule)))):
                raise InputError(
                    f"{source}, line {number}: does not line up with the dashes under the header. "
                    f"Write it with `{COMMAND}`."
                )
            yield number, [cell.decode(errors="replace") for cell in match.groups()]

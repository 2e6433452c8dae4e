"""The output of Slurm's `sacct`, with `-P` or `-p`, to a table of the fields that are read."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fleetsim.errors import InputError
from fleetsim.readers.sacct_fields import COMMAND, SHAPES, find_fields, lacking_fields
from fleetsim.readers.sacct_rows import SacctRows
from fleetsim.readers.table import Header, Row, Table, collect

_RULE = re.compile(r"^ *-{3,}(?: +-{3,})+ *$", re.M)


class SacctTable(NamedTuple):
    table: Table
    titles: dict[str, str]
    """The column that plays each role."""
    step_lines: list[int]
    text_lines: list[int]


def read_sacct_table(header: Header, text: str, source: str) -> SacctTable:
    _check_header(header, text, source)
    places = find_fields(header.titles)
    if "elapsed" in places:
        places.pop("end", None)
    titles = {role: header.titles[place] for role, place in places.items()}
    rows, step_lines = SacctRows(header, text, source, places), list[int]()
    job_rows = _without_steps(rows, places["id"], source, step_lines)
    table = collect(job_rows, source, header.separator, {titles[role]: places[role] for role in places})
    if step_lines and not table.lines:
        raise InputError(
            f"{source}, line {step_lines[0]}: has the id of a job step, such as 123.0, and so has every row. "
            "Save the ids as sacct wrote them, without a decimal point."
        )
    return SacctTable(table, titles, step_lines, rows.text_lines)


def _check_header(header: Header, text: str, source: str) -> None:
    where = f"{source}, line {header.line}"
    lacking = ", ".join(lacking_fields(header.titles))
    if header.separator == " " and (_RULE.search(text[:20_000]) or "" in header.titles[:-1]):
        also = f", and it lacks {lacking}" if lacking else ""
        raise InputError(
            f"{where}: is sacct's fixed-width output, which cuts long values short{also}. "
            f"Write it with `{COMMAND}`."
        )
    if lacking:
        raise InputError(f"{where}: this sacct output lacks {lacking}. Write it with `{COMMAND}`.")


def _without_steps(rows: Iterable[Row], id_place: int, source: str, step_lines: list[int]) -> Iterator[Row]:
    for line, cells in rows:
        match = SHAPES["id"].fullmatch(cells[id_place])
        if match is None:
            raise InputError(
                f"{source}, line {line}: '{cells[id_place][:60]}' is not a Slurm job id such as 123 or 123_4."
            )
        if match["step"]:
            step_lines.append(line)
        else:
            yield line, cells

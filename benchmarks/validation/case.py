"""What a case is given, and what it returns for its section of the page."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.validation.cells import estimate_cell, reference_cell
from benchmarks.validation.comparison import Comparison
from benchmarks.validation.public_data import DataFile
from benchmarks.validation.runs import Runner

Cell = str | Comparison
"""A comparison shows as its verdict. The summary counts it, and a miss gets its reason under the table."""


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


Block = str | Table
"""A string is a paragraph of Markdown, a heading or a fenced block. Its lines may be indented."""


class Case(NamedTuple):
    title: str
    run: Callable[[Runner, Path], Sequence[Block]]
    """Its second argument is the folder of public data."""
    files: Sequence[DataFile] = ()


def side_by_side(rows: Iterable[Comparison], against: str = "Published") -> Table:
    """The usual table, with a row for each comparison. `against` heads the column of references."""
    return Table(
        ("Figure", against, "Ours", "Basis", "Verdict"),
        [
            (row.what, reference_cell(row), estimate_cell(row.ours, row.unit, row.decimals), row.basis, row)
            for row in rows
        ],
    )

"""The cases' sections as one page of Markdown, with a summary at its head."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from benchmarks.validation.case import Block, Cell, Table
from benchmarks.validation.cells import verdict_cell
from benchmarks.validation.comparison import Basis, Comparison, Verdict
from benchmarks.validation.public_data import HOW_TO_GET, DataFile

COMMAND = "uv run python -m benchmarks.validation"

_MEANINGS = {
    Basis.INDEPENDENT: "No input was taken from the figure. Only these rows test a prediction",
    Basis.ASSUMED: "Inputs that the source does not give decide the result, and we knew the figure",
    Basis.CONSTRUCTION: "An input was set from the figure, so agreement checks only the bookkeeping",
}
_RULE = f"""Unless a case says otherwise, brackets after our figure hold the 95% interval of its mean, and
    those after a reference hold its rounding. Ours cover chance, but no error in the inputs, and are left
    out where their ends round alike. A published range is taken as it stands.
    Ours *{Verdict.AGREES}* if its whole interval is in that range, is *{Verdict.NOISE}* if the two overlap,
    and otherwise *{Verdict.MISSES}*, by the given share of the reference. A second-hand figure was read in a
    quotation or summary of its source."""


def render(sections: Mapping[str, Sequence[Block]], files: Iterable[DataFile]) -> str:
    blocks: list[Block] = [
        "# Validation",
        """fleetsim beside published figures and real logs, misses included. The table counts each case's
        verdicts, by what they rest on.""",
        _summary(sections),
        Table(("Basis", "Means"), [(basis.capitalize(), meaning) for basis, meaning in _MEANINGS.items()]),
        _RULE,
    ]
    for title, section in sections.items():
        blocks += [f"## {title}", *section]
    blocks += [
        "## Regenerating this page",
        f"""`{COMMAND} DATA` writes all of it, from seeded runs that take several minutes on one core. Edit
        `benchmarks/validation/`, and not the page. `DATA` is a folder with these files. {HOW_TO_GET}""",
        Table(
            ("File", "Repository", "Commit", "Path there"),
            [(f"`{file.name}`", f"`{file.repository}`", file.commit, f"`{file.upstream}`") for file in files],
        ),
    ]
    return "\n\n".join(part for block in blocks for part in _parts(block)) + "\n"


def _summary(sections: Mapping[str, Sequence[Block]]) -> Table:
    rows = []
    for title, section in sections.items():
        compared = [row for block in section if isinstance(block, Table) for row in _comparisons(block)]
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        tallies = (_tally(row for row in compared if row.basis is basis) for basis in Basis)
        rows.append((f"[{title}](#{anchor})", *tallies))
    return Table(("Case", *(basis.capitalize() for basis in Basis)), rows)


def _tally(rows: Iterable[Comparison]) -> str:
    counts = Counter(row.verdict for row in rows)
    plural = {Verdict.AGREES: "agree", Verdict.MISSES: "miss"}
    return ", ".join(
        f"{counts[verdict]} {verdict if counts[verdict] == 1 else plural.get(verdict, verdict)}"
        for verdict in Verdict
        if counts[verdict]
    )


def _comparisons(table: Table) -> list[Comparison]:
    return [cell for row in table.rows for cell in row if isinstance(cell, Comparison)]


def _parts(block: Block) -> list[str]:
    if isinstance(block, str):
        return [inspect.cleandoc(block) if block.lstrip().startswith("```") else _paragraph(block)]
    reasons = list(
        dict.fromkeys(_reason(row) for row in _comparisons(block) if row.verdict is Verdict.MISSES)
    )
    marks = {reason: f" [{number}]" if len(reasons) > 1 else "" for number, reason in enumerate(reasons, 1)}

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return cell
        return verdict_cell(cell) + (marks[_reason(cell)] if cell.verdict is Verdict.MISSES else "")

    head, *body = (f"| {' | '.join(map(text, cells))} |" for cells in (block.header, *block.rows))
    return [
        "\n".join([head, "|---" * len(block.header) + "|", *body]),
        *(_paragraph(f"**Likely reason{mark}.** {reason}") for reason, mark in marks.items()),
    ]


def _reason(row: Comparison) -> str:
    return row.if_missed or "None is known."


def _paragraph(text: str) -> str:
    # A line that began with a formula's minus, or with "6.", would start a list.
    words = re.sub(r" (?=([-+*]|\d+[.)]) )", "\0", " ".join(text.split()))
    return textwrap.fill(words, 140, break_long_words=False, break_on_hyphens=False).replace("\0", " ")

"""The result of `exact` as one screen of text."""

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from fleetsim.report import words
from fleetsim.report.exact import exact_words
from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.results.exact_folder import ExactRecord

_INSTANTS = 5


def exact_screen(record: ExactRecord) -> RenderableType:
    metrics = new_table(Column("Steady state"), Column("exact", justify="right"))
    for label, value, _ in exact_words.metrics(record):
        metrics.add_row(label, Text(value, "bold"))
    states = new_table(
        Column("Host state"), Column("share", justify="right"), Column("hosts", justify="right")
    )
    for row in exact_words.states(record):
        states.add_row(*row)
    transient = record.summary["transient"]
    every = (len(transient["day"]) - 1) // (_INSTANTS - 1)
    curve = new_table(
        Column("Day"), *(Column(f"{day:,g}", justify="right") for day in transient["day"][::every])
    )
    curve.add_row("Availability", *map(exact_words.share, transient["availability"][::every]))
    title = words.title(record.scenario)
    return Group(
        *([plain_text(title, "bold")] if title else []),
        Text(exact_words.scope(record)),
        *(part for table in (metrics, states, curve) for part in (Text(), table)),
        *warning_lines(record.summary["warnings"]),
    )

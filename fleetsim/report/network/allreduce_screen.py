"""The algorithms of `allreduce` side by side, on one screen."""

from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report.network import allreduce_words
from fleetsim.report.terminal import new_table, plain_text, warning_lines

_COLUMNS = 80


def allreduce_screen(answer: allreduce_words.Answer) -> RenderableType:
    conditions = Table.grid(Column(no_wrap=True, style="dim"), Column(overflow="fold"), padding=(0, 2))
    for heading, text in allreduce_words.conditions(answer).items():
        conditions.add_row(heading, plain_text(" ".join(text.splitlines())))
    figures = (Column(heading, justify="right", no_wrap=True) for heading in ("time", "overhead"))
    times = new_table(Column("", no_wrap=True), *figures, Column("", style="dim"))
    for line in allreduce_words.lines(answer):
        times.add_row(*line, style="bold" if line.name == answer["best_algorithm"] else None)
    title, best = Text(allreduce_words.title(answer), "bold"), Text(f"Best: {answer['best_algorithm']}")
    screen = Group(title, conditions, Text(), times, Text(), best, *warning_lines(answer["warnings"]))
    return Constrain(screen, _COLUMNS)

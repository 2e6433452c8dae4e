"""The result of `risk` as one screen of text."""

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report.risk import risk_words
from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.results.risk_folder import RiskRecord


def risk_screen(record: RiskRecord) -> RenderableType:
    title = risk_words.title(record)
    return Group(
        *([plain_text(title, "bold")] if title else []),
        Text(risk_words.scope(record)),
        Text(),
        _losses(record),
        *_incidents(record),
        Text(),
        *(Text(note, "dim") for note in risk_words.notes(record)),
        *warning_lines(record.summary["warnings"]),
    )


def _losses(record: RiskRecord) -> Table:
    has_usd = record.summary["usd_per_hour"] is not None
    headers = [
        f"{record.summary['measure']} hours",
        "95% interval",
        *(["dollars", "95% interval"] if has_usd else []),
    ]
    table = new_table(
        Column("Loss"), *(Column(h, justify="right", overflow="fold") for h in (*headers, "plain years"))
    )
    for loss in risk_words.losses(record):
        usd = (loss.usd, loss.usd_interval) if has_usd else ()
        table.add_row(loss.label, Text(loss.hours, "bold"), loss.hours_interval, *usd, loss.plain_years)
    return table


def _incidents(record: RiskRecord) -> list[RenderableType]:
    columns = (Column(header, justify="right") for header in risk_words.incident_columns(record))
    table = new_table(Column("Harmful incidents, and their hours", overflow="fold"), *columns)
    for row in risk_words.incidents(record):
        table.add_row(*map(plain_text, row))
    return [Text(), table] if table.rows else []

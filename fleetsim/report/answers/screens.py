"""The answers of `compare`, `explain` and `plan` as screens of text."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report import words
from fleetsim.report.answers import compare_view, difference_words, explain_view, plan_view
from fleetsim.report.answers.difference_words import STYLES
from fleetsim.report.sweep import sweep_cells
from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.results.differences import CANNOT_TELL

_MOST_LEVERS, _MOST_CHOICES = 15, 9


def compare_screen(document: Mapping[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    for number, contrast in enumerate(compare_view.contrasts(document), 2):
        table = new_table(
            Column(""),
            *map(_right, ("point 1", f"point {number}", "difference")),
            Column("95% interval"),
            Column(""),
        )
        for line in contrast.lines:
            verdict = Text(line.verdict, STYLES.get(line.verdict, "dim"))
            table.add_row(
                line.label,
                line.first,
                line.other,
                Text(line.change, "bold"),
                Text(line.interval, "dim"),
                verdict,
            )
        parts += [plain_text(contrast.sentence, "bold"), table, Text()]
    return Group(
        *parts, Text(" ".join(compare_view.notes(document)), "dim"), *warning_lines(document["warnings"])
    )


def explain_screen(document: Mapping[str, Any]) -> RenderableType:
    names, levers = explain_view.metrics_of(document), document["levers"]
    metrics = {name: words.metric_of(name) for name in names}
    first, *others = (_right(metric.label) for metric in metrics.values())
    table = new_table(Column("Halve the", overflow="fold"), first, Column("95% interval"), *others)
    levels = [f"{words.amount(explain_view.level_of(document, name), metrics[name].unit)} " for name in names]
    table.add_row("(as it is)", levels[0], "", *levels[1:], style="dim")
    for lever in levers[:_MOST_LEVERS]:
        cells = [_change(explain_view.entry_of(document, lever, name), metrics[name].unit) for name in names]
        interval = Text(difference_words.interval(lever["change"], metrics[names[0]].unit), "dim")
        table.add_row(plain_text(lever["label"]), cells[0], interval, *cells[1:])
    more = f" The full result has {len(levers)} rows." if levers[_MOST_LEVERS:] else ""
    return Group(
        *_title(document),
        *_budget(document),
        table,
        Text(),
        plain_text(explain_view.conclusion(document), "bold"),
        Text(f"? marks what cannot be told from 0 yet. {explain_view.note(document)}{more}", "dim"),
        *warning_lines(document["warnings"]),
    )


def plan_screen(document: Mapping[str, Any]) -> RenderableType:
    checks = new_table(
        Column("Requirement", overflow="fold"), _right("estimate"), _right("95% bound"), Column("")
    )
    for check in plan_view.checks(document):
        checks.add_row(*map(plain_text, check))
    metrics = new_table(Column(""), _right("mean"), Column("95% interval"))
    for name in plan_view.metrics_of(document):
        entry, (label, unit, _) = document["metrics"][name], words.METRICS[name]
        metrics.add_row(label, words.amount(entry["mean"], unit), Text(words.interval(entry, unit), "dim"))
    return Group(
        plain_text(plan_view.headline(document), "bold"),
        Text(),
        Text(plan_view.evidence(document)),
        *([Group(checks, Text())] if checks.rows else []),
        metrics,
        Text(),
        _choices(document),
        Text(plan_view.effort(document), "dim"),
        *warning_lines(document["warnings"]),
    )


def _right(header: str) -> Column:
    return Column(plain_text(header), justify="right", overflow="fold")


def _title(document: Mapping[str, Any]) -> list[Text]:
    return [plain_text(title, "bold")] if (title := difference_words.title(document)) else []


def _change(entry: Mapping[str, Any], unit: str) -> Text:
    is_unsure = entry["verdict"] == CANNOT_TELL and not difference_words.never_differed(entry)
    return Text(
        difference_words.change(entry["mean"], unit) + ("?" if is_unsure else " "),
        STYLES.get(entry["verdict"], ""),
    )


def _budget(document: Mapping[str, Any]) -> list[RenderableType]:
    goodput = document["metrics"]["goodput"]["mean"]
    if goodput is None:
        return []
    table = new_table(
        Column(f"Goodput is {words.share(goodput)}. The rest"), _right("jobs' time"), Column("", style="dim")
    )
    for heading, entry in explain_view.losses(document).items():
        table.add_row(heading, words.share(entry["mean"]), words.HEADINGS[heading])
    return [table, Text()]


def _choices(document: Mapping[str, Any]) -> Table:
    rows, extra = plan_view.nearest(document, _MOST_CHOICES), plan_view.extra_of(document)
    table = new_table(
        *(_right(sweep_cells.folded(key)) for key in rows[0]["overrides"]),
        *(_right(plan_view.level_label(each).replace(", in ", "\nin ")) for each in document["requirements"]),
        *(
            [_right(plan_view.extra_label(document, extra).replace(", against", "\nagainst"))]
            if extra
            else []
        ),
        _right("replicates"),
        Column(""),
    )
    for row in rows:
        cells = [words.setting(value) for value in row["overrides"].values()]
        cells += [
            words.amount(each["value"], words.metric_of(each["metric"]).unit) for each in row["requirements"]
        ]
        cells += (
            [difference_words.change(row["extra"][extra]["mean"], words.metric_of(extra).unit)]
            if extra
            else []
        )
        cells += [
            f"{row['replicates']:,}",
            row["verdict"] if row["requirements"] or row["verdict"] == "chosen" else "",
        ]
        table.add_row(*map(plain_text, cells), style="bold" if row["verdict"] == "chosen" else None)
    return table


def screen_of(kind: str, document: Mapping[str, Any]) -> RenderableType:
    return {"compare": compare_screen, "explain": explain_screen, "plan": plan_screen}[kind](document)

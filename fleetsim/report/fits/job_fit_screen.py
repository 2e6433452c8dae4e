"""The fit of a job log as one screen of text."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.report.words import amount, interval

_CYCLES = {"by_hour": "daily", "by_weekday": "weekly"}


def job_fit_screen(result: Mapping[str, Any]) -> RenderableType:
    log, arrivals = result["log"], result["arrivals"]
    cycles = (
        f"A {word} cycle, from {min(arrivals[key]):.2f} to {max(arrivals[key]):.2f} times that."
        if arrivals[key]
        else f"No {word} cycle stands out."
        for key, word in _CYCLES.items()
    )
    return Group(
        Text(f"{log['jobs']:,} jobs in {log['days']:,.1f} days, {log['unfinished']:,} unfinished", "bold"),
        Text(" ".join([f"{amount(arrivals['jobs_per_day'])} jobs a day.", *cycles])),
        Text(),
        _classes(result),
        *(_failures(result["failures"]) if result["failures"] else ()),
        *warning_lines(result["warnings"]),
        *_check(result["check"]),
    )


def _figures(*headers: str) -> list[Column]:
    return [Column(header, justify="right") for header in headers]


def _classes(result: Mapping[str, Any]) -> Table:
    table = new_table(*_figures("Accelerators", "jobs", "of demand", "mean run, h"), Column("fitted as"))
    for row in result["classes"]:
        figures = (f"{row['accelerators']:,}", f"{row['jobs']:,}", amount(row["demand_share"], "%"))
        table.add_row(*figures, amount(row["logged_mean_h"]), row["family"])
    return table


def _failures(failures: Mapping[str, Any]) -> Iterator[RenderableType]:
    headers = (
        "Accelerators",
        "NODE_FAIL",
        "fitted",
        "time to failure, h",
        "per 1000 host-days",
        "95% interval",
    )
    table = new_table(*_figures(*headers))
    for row in failures["by_size"]:
        rate = row["rate_per_1000_host_days"]
        counts = (f"{row['accelerators']:,}", f"{row['failures']:,}", f"{row['fitted_failures']:,.1f}")
        table.add_row(*counts, amount(row["time_to_failure_h"]), amount(rate["value"]), interval(rate))
    rate, power = failures["rate_per_1000_host_days"], failures["exponent"]
    table.add_row(
        "all", f"{failures['failures']:,}", "", "", amount(rate["value"]), interval(rate), style="bold"
    )
    yield from (Text(), table)
    if power is None:
        yield Text("The log cannot tell whether a job's failures are in proportion to its hosts.")
        return
    verdict = "That agrees with" if failures["proportional"] else "That rules out"
    yield Text(
        f"A job's failure rate goes as hosts^{power['value']:.2f} (95%: {power['low']:.2f} to "
        f"{power['high']:.2f}). {verdict} a rate in proportion to its hosts."
    )


def _check(check: Mapping[str, Any]) -> Iterator[RenderableType]:
    table = new_table(Column("Check"), *_figures("log", "model", "95% range"), Column(""))
    for row in check["statistics"]:
        figures = amount(row["log"]), amount(row["median"]), interval(row)
        agreement = Text("by construction" if row["fitted"] else "", "dim")
        table.add_row(row["label"], *figures, agreement if row["inside"] else Text("miss", "yellow"))
    inside = sum(row["inside"] for row in check["statistics"])
    yield from (Text(), table)
    yield Text(
        f"{inside} of {len(check['statistics'])} lie within the range of {check['replicates']} logs drawn "
        "from the scenario.",
        "bold",
    )
    yield from (plain_text(miss, "yellow") for miss in check["misses"])

"""The result of `offsets` as one screen of text."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report.terminal import new_table, plain_text, warning_lines

_MOST_DELAYS, _MOST_RANKS = 24, 16


def offsets_screen(result: Mapping[str, Any]) -> RenderableType:
    parts = [_summary(result)]
    if result["reason"]:
        parts += [Text(), Text(result["reason"])]
    else:
        parts += [Text(), *_delays(result["best_schedule"])]
    if result["what_if"]:
        parts += [Text(), *_what_if(result["what_if"])]
    return Group(*parts, *warning_lines(result["warnings"]))


def _summary(result: Mapping[str, Any]) -> RenderableType:
    searched = f"ridge, {result['oracle_calls']} oracle calls; the exact method may gain more"
    rows = {
        "Workers": f"{len(result['best_schedule']):,}",
        "Straggler": f"rank {result['straggler']}",
        "Pressure workers": _ranks(result["pressure_workers"]),
        "Step, as measured": f"{_us(result['baseline_tail_us'])} us",
        "Step, with delays": f"{_us(result['best_tail_us'])} us",
        "Modeled gain": f"{_us(result['gain_us'])} us, {result['gain_pct']:.4g}%",
        "Method": searched if result["method"] == "ridge" and result["oracle_calls"] else result["method"],
    }
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, value in rows.items():
        table.add_row(label, plain_text(value, "bold" if label == "Modeled gain" else ""))
    return table


def _delays(schedule: Mapping[str, float]) -> list[RenderableType]:
    delayed = [(rank, delay_us) for rank, delay_us in schedule.items() if delay_us]
    table = new_table(Column("Rank", overflow="fold"), Column("delay, us", justify="right"))
    for rank, delay_us in delayed[:_MOST_DELAYS]:
        table.add_row(plain_text(rank), _us(delay_us))
    unlisted = len(delayed) - _MOST_DELAYS
    note = f"{unlisted:,} more are delayed; --json has all." if unlisted > 0 else "The others start at once."
    return [table, Text(note, "dim")]


def _what_if(cases: Sequence[Mapping[str, Any]]) -> list[RenderableType]:
    table = new_table(
        Column(f"If {cases[0]['workers_per_link']} share a link, and each copies"),
        *(Column(header, justify="right") for header in ("copy, us", "gain, us", "gain")),
    )
    for case in cases:
        table.add_row(
            case["assumption"], _us(case["copy_us"]), _us(case["gain_us"]), f"{case['gain_pct']:.4g}%"
        )
    return [table, Text("These are assumptions, from a small batch to a large one. Measure your own.", "dim")]


def _ranks(ranks: Sequence[str]) -> str:
    more = f" and {len(ranks) - _MOST_RANKS:,} more" if len(ranks) > _MOST_RANKS else ""
    return ", ".join(ranks[:_MOST_RANKS]) + more if ranks else "none"


def _us(time_us: float) -> str:
    return f"{time_us:,.1f}".removesuffix(".0") if time_us >= 100 else f"{time_us:.3g}"

"""Estimates, references and verdicts as the text of a table's cell."""

import math

from benchmarks.validation.comparison import Comparison, Estimate, Verdict


def estimate_cell(estimate: Estimate, unit: str = "", decimals: int = 1) -> str:
    value, low, high = (f"{number:,.{decimals}f}" for number in estimate)
    return f"{value}{unit}" if low == high else f"{value}{unit} ({low} to {high})"


def reference_cell(row: Comparison) -> str:
    def short(number: float) -> str:
        text = f"{number:,.{row.decimals}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text

    low, high, value = row.reference
    if value is not None:
        span = "" if short(low) == short(high) else f" ({short(low)} to {short(high)})"
        return f"{short(value)}{row.unit}{span}"
    if high == math.inf:
        return f"over {short(low)}{row.unit}"
    if low == -math.inf:
        return f"under {short(high)}{row.unit}"
    return f"{short(low)} to {short(high)}{row.unit}"


def verdict_cell(row: Comparison) -> str:
    if row.verdict is not Verdict.MISSES:
        return row.verdict.value
    return f"**{row.verdict}**, {row.gap_pct:+.{0 if abs(row.gap_pct) >= 10 else 1}f}%"

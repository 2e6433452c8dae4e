"""What the terminal and the page say of a fault log's fit."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fleetsim.report.words import amount, counted, interval

Summary = Mapping[str, Any]
Rows = Sequence[Mapping[str, Any]]

MISS = "miss"
_TIE = 10
_OF_CAUSES = ("rate_per_1000_host_days", "repair_mean_h")
_INGREDIENTS = {
    "repair_shape": "Repair not exponential",
    "repair_by_cause": "Repair by cause",
    "relapse": "Relapse",
    "lemons": "Lemons",
    "relapse_by_cause": "Relapse by cause",
    "batches": "Batches",
    "batches_by_cause": "Batches by cause",
    "regimes": "Regimes",
}


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int]
    """The places of the columns that hold one number."""
    note: str


def scope(summary: Summary) -> str:
    log = summary["log"]
    return (
        f"{log['outages']:,} outages ({log['open']:,} still open) among {counted(log['hosts'], 'host')}, "
        f"from {log['start']} to {log['end']}: {amount(log['days'])} days"
    )


def causes(summary: Summary) -> Grid:
    rows = [
        [row["name"], f"{row['outages']:,}", *(cell for key in _OF_CAUSES for cell in _estimate(row[key]))]
        for row in summary["causes"]
    ]
    header = ("Cause", "outages", "rate", "95% interval", "mean repair, h", "95% interval")
    return Grid(header, rows, (1, 2, 4), "Rates are per 1000 host-days in service, and leave out relapses.")


def ingredients(summary: Summary) -> Grid:
    def verdict(row: Mapping[str, Any]) -> str:
        if not row["kept"]:
            return "the log cannot tell" if row["bic_gain"] is None else "left out"
        return str(row["found"]) + (" (weak evidence)" if (row["bic_gain"] or 0) < _TIE else "")

    rows = [
        [
            _INGREDIENTS[row["name"]],
            "" if row["bic_gain"] is None else f"{round(row['bic_gain']):,}",
            verdict(row),
        ]
        for row in summary["ingredients"]
    ]
    return Grid(("Ingredient", "BIC gain", "found"), rows, (1,), "")


def check(summary: Summary) -> Grid:
    found = summary["check"]
    plain = {row["name"]: _ranged(row) for row in found["exponential"]}
    rows = [
        [row["label"], amount(row["log"]), *_ranged(row), *plain.get(row["name"], ("", "", ""))[::2]]
        for row in found["statistics"]
    ]
    note = (
        f"{_tally(found['statistics'])} lie within the range of {found['replicates']} logs drawn from the "
        f"scenario, and {_tally(found['exponential'])} within the exponential model's. The ranges include "
        "the errors of the fit. It has seen this log, so the back-test is the harder check."
    )
    return Grid(("Check", "log", "model", "95% range", "", "exponential", ""), rows, (1, 2, 5), note)


def back_test(summary: Summary) -> Grid:
    found = summary["check"]["back_test"]
    if not found:
        return Grid((), (), (), "The first half of the log has too few outages for a back-test.")
    rows = [[row["label"], amount(row["log"]), *_ranged(row)] for row in found]
    note = f"{_tally(found)} lie within the range of a fit to the first half alone."
    return Grid(("Back-test", "2nd half", "predicted", "95% range", ""), rows, (1, 2), note)


def _estimate(entry: Mapping[str, float]) -> tuple[str, str]:
    return amount(entry["value"]), interval(entry)


def _ranged(row: Mapping[str, Any]) -> tuple[str, str, str]:
    return amount(row["median"]), interval(row), "" if row["inside"] else MISS


def _tally(rows: Rows) -> str:
    return f"{sum(row['inside'] for row in rows)} of {len(rows)}"

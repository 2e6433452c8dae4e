"""Where logs drawn from a fit differ from the real one, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from fleetsim.studies.calibrate.faults.doubts import Rows

_EDGE_PERCENTILE, _FAR, _VERY_FAR = 10, 1.25, 1.5
_SIZES_SPARES, _FEW_HOSTS = "hosts_down_p99", 3


def misses(rows: Rows, back_test: Rows) -> Iterator[str]:
    if outside := [row for row in rows if not row["inside"]]:
        yield f"The model misses the log on {_listed(outside)}."
    if far := [row for row in rows if row["inside"] and _is_far(row)]:
        yield (
            f"The log is within the range but far from the median on {_listed(far)}. For those, plan on the "
            "range."
        )
    if unforeseen := [row for row in back_test if not row["inside"]]:
        is_new = {row["name"] for row in unforeseen} - {row["name"] for row in outside}
        advice = " The fleet may have changed: to fit recent months alone, set --start." if is_new else ""
        yield f"Fitted to the first half, it misses the second on {_listed(unforeseen)}.{advice}"


def _is_far(row: Mapping[str, Any]) -> bool:
    is_rare = min(row["percentile"], 100 - row["percentile"]) < _EDGE_PERCENTILE
    low, high = sorted((row["median"], row["log"]))
    if row["name"] == _SIZES_SPARES and high - low >= _FEW_HOSTS and high > _VERY_FAR * low:
        return True  # However wide its range is.
    return bool(is_rare and high > _FAR * low > 0)


def _listed(rows: Rows) -> str:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    return "; ".join(f"{r['label']} (log {figure(r['log'])}, model {figure(r['median'])})" for r in rows)

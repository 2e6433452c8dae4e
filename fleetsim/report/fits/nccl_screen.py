"""The fit of an nccl-tests log as one screen of text."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from fleetsim.report.terminal import new_table, warning_lines

_UNITS = (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10))


def nccl_screen(result: Mapping[str, Any]) -> RenderableType:
    fleet, fit = result["fleet"], result["fit"]
    headers = ("Size", "measured, us", "predicted, us", "error")
    table = new_table(*(Column(header, justify="right") for header in headers), Column(""))
    for point in result["points"]:
        table.add_row(
            _size(point["bytes"]),
            f"{point['measured_us']:,.1f}",
            f"{point['predicted_us']:,.1f}",
            "" if point["error_pct"] is None else f"{point['error_pct']:+,.1f}%",
            "" if point["fitted"] else "not fitted",
            style=None if point["fitted"] else "dim",
        )
    hosts = f"{fleet['hosts']:,} hosts" if fleet["hosts"] > 1 else "one host"
    settings = [
        line
        for section in ("fleet", "network")
        for line in (f"{section}:", *(f"  {key}: {value}" for key, value in result[section].items()))
    ]
    return Group(
        Text(f"AllReduce on {result['ranks']:,} GPUs in {hosts}, out of place", "bold"),
        Text(),
        table,
        Text(),
        Text(
            f"From {_size(fit['from_bytes'])} up: time = {fit['alpha_us']:,.1f} us + size / "
            f"({fit['algbw_gbyte_s']:.4g} GB/s); bus bandwidth {fit['busbw_gbyte_s']:.4g} GB/s."
        ),
        Text(f"Mean error {fit['mean_error_pct']:.1f}%, largest {fit['max_error_pct']:.1f}%.", "bold"),
        Text(),
        Text("\n".join(settings)),
        *warning_lines(result["warnings"]),
    )


def _size(size_bytes: int) -> str:
    for unit, scale in _UNITS:
        if size_bytes >= scale:
            return f"{size_bytes / scale:.5g} {unit}"
    return f"{size_bytes} B"

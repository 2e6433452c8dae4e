"""A fit of an nccl-tests log as the text of a scenario file."""

from collections.abc import Mapping
from typing import Any

from fleetsim.studies.calibrate.writing import comment_lines, setting_line
from fleetsim.version import FORMAT

_MEANINGS = {
    "hosts": "those of the test",
    "nic_gbit_s": "as achieved: a host's bandwidth over nics_per_host",
    "latency_us": "a hop between hosts, with its share of the fixed costs",
    "intra_host_gbyte_s": "bus bandwidth",
    "intra_host_latency_us": "a hop between GPUs, with its share of the fixed costs",
}


def scenario_text(result: Mapping[str, Any], log_name: str) -> str:
    fit = result["fit"]
    notes = [
        f"Fitted by `fleetsim calibrate nccl` to {log_name!a}, an AllReduce on {result['ranks']} GPUs.",
        f"From {fit['from_bytes']:,} bytes up, time = {fit['alpha_us']:.1f} us + size / "
        f"({fit['algbw_gbyte_s']:.4g} GB/s), with a mean error of {fit['mean_error_pct']:.1f}%.",
    ]
    if result["fleet"]["hosts"] > 1:
        notes.append("These times include the links inside the hosts, so leave the intra_host keys unset.")
    notes += (f"Warning: {warning}" for warning in result["warnings"])
    lines = [*comment_lines(notes), f"format: {FORMAT}"]
    for section in ("fleet", "network"):
        lines.append(f"{section}:")
        lines += (setting_line(1, k, value, _MEANINGS.get(k, "")) for k, value in result[section].items())
    lines += [
        "# Add jobs here, or in a file that extends this one:",
        "# jobs:",
        f"#   train: {{hosts: {result['fleet']['hosts']}, compute_s: 1, gradient_gbyte: 4}}",
    ]
    return "\n".join(lines) + "\n"

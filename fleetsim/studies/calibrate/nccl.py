"""From an `all_reduce_perf` log to the network section of a scenario."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from fleetsim.errors import InputError
from fleetsim.models.allreduce import allreduce_s, fabric_of
from fleetsim.models.alpha_beta import LARGE_BYTES, Line, fit_from_bytes, fit_line, spans_enough
from fleetsim.readers.nccl_log import read_nccl_log
from fleetsim.readers.nccl_rows import Row
from fleetsim.results.atomic import write_new_file
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.validation import validate
from fleetsim.studies.arguments import whole_number
from fleetsim.studies.calibrate.nccl_scenario import scenario_text
from fleetsim.studies.calibrate.nccl_testbed import Testbed, find_testbed
from fleetsim.studies.calibrate.writing import rounded

_POOR_FIT_PCT = 10.0
_LEAST_BANDWIDTH_SHARE = 0.1
_NOTABLE_FACTOR = 1.05
_RUN_LARGER = "Run the test with -b 64M -e 8G -f 2."


def calibrate_nccl(
    path: str | os.PathLike[str],
    *,
    ranks: int | None = None,
    hosts: int | None = None,
    nics: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Fit an `all_reduce_perf` log. The result is the JSON of `fleetsim calibrate nccl`.

    `ranks` (GPUs in all) and `hosts` are for logs that do not tell them. `nics` is the NICs of a host
    that the test used, by default one a GPU. `out` names a new scenario file to write.
    """
    ranks, hosts, nics = _count(ranks, "--ranks", 2), _count(hosts, "--hosts", 1), _count(nics, "--nics", 1)
    file = Path(os.path.expanduser(path))
    log = read_nccl_log(file)
    testbed = find_testbed(log, str(file), ranks, hosts)
    from_bytes, line = _fit(log.rows, file)
    sections = rounded(_sections(line, testbed, nics), 6)
    try:
        scenario = validate(sections)
    except InputError as error:
        raise InputError(f"{file}: gives no valid scenario: {error}") from None
    points = [_point(row, scenario, from_bytes) for row in log.rows]
    errors_pct = [abs(point["error_pct"]) for point in points if point["fitted"]]
    algbw_gbyte_s = 1e-9 / line.beta_s_per_byte
    fit = {
        "from_bytes": from_bytes,
        "alpha_us": line.alpha_s * 1e6,
        "algbw_gbyte_s": algbw_gbyte_s,
        "busbw_gbyte_s": algbw_gbyte_s * _ring_factor(testbed.ranks),
        "mean_error_pct": fmean(errors_pct),
        "max_error_pct": max(errors_pct),
    }
    warnings = [*testbed.warnings, *log.warnings, *_of_fit(fit, points), *_of_scope(fit, testbed, nics)]
    result = {"ranks": testbed.ranks, **sections, "fit": fit, "points": points, "warnings": warnings}
    if out is not None:
        write_new_file(Path(os.path.expanduser(out)), scenario_text(result, file.name), "--out")
    return result


def _count(value: int | None, flag: str, least: int) -> int | None:
    return None if value is None else whole_number(value, flag, least)


def _fit(rows: Sequence[Row], file: Path) -> tuple[int, Line]:
    largest = max(rows, key=lambda row: row.size_bytes)
    if largest.size_bytes:
        from_bytes = fit_from_bytes([row.size_bytes for row in rows])
        fitted = [row for row in rows if row.size_bytes >= from_bytes]
        line = fit_line([row.size_bytes for row in fitted], [row.time_us / 1e6 for row in fitted])
        if line.beta_s_per_byte * largest.size_bytes > _LEAST_BANDWIDTH_SHARE * line.alpha_s:
            return from_bytes, line
    raise InputError(
        f"{file}, {largest.place}: time hardly grows with size up to this row, the largest, so the log shows "
        f"no bandwidth. {_RUN_LARGER}"
    )


def _ring_factor(members: int) -> float:
    return 2 * (members - 1) / members


def _sections(line: Line, testbed: Testbed, nics: int | None) -> dict[str, Any]:
    """The keys with which the fleet's own ring takes the line's time."""
    hosts, gpus = testbed.hosts, testbed.gpus_per_host
    members = hosts if hosts > 1 else gpus
    gbyte_s = _ring_factor(members) / line.beta_s_per_byte / 1e9
    hop_us = line.alpha_s * 1e6 / (2 * (members - 1))
    fleet = {"hosts": hosts, "accelerators_per_host": gpus}
    if hosts == 1:
        network = {"intra_host_gbyte_s": gbyte_s, "intra_host_latency_us": hop_us}
        return {"fleet": fleet | ({"nics_per_host": nics} if nics else {}), "network": network}
    nics = nics or gpus
    return {
        "fleet": fleet | {"nics_per_host": nics},
        "network": {"collective": "ring", "nic_gbit_s": gbyte_s * 8 / nics, "latency_us": hop_us},
    }


def _point(row: Row, scenario: Scenario, from_bytes: int) -> dict[str, Any]:
    fleet, network = scenario.fleet, scenario.network
    predicted_us = (
        allreduce_s(network.collective, fabric_of(fleet, network), row.size_bytes, {0: fleet.hosts}) * 1e6
    )
    return {
        "bytes": row.size_bytes,
        "measured_us": row.time_us,
        "predicted_us": predicted_us,
        "error_pct": 100 * (predicted_us / row.time_us - 1) if row.time_us else None,
        "fitted": row.size_bytes >= from_bytes,
    }


def _of_fit(fit: Mapping[str, float], points: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    sizes = [point["bytes"] for point in points if point["fitted"]]
    if min(sizes) < LARGE_BYTES:
        yield (
            f"The log has too few sizes from 64 MiB up, so the fit runs from {min(sizes):,} to "
            f"{max(sizes):,} bytes. Larger messages may well get more bandwidth. {_RUN_LARGER}"
        )
    if not spans_enough(sizes):
        yield "The sizes are too close together to tell latency from bandwidth, so the latency is set to 0."
    elif not fit["alpha_us"]:
        yield "The best line has a latency below 0, so the latency is set to 0. The log does not measure it."
    if fit["mean_error_pct"] > _POOR_FIT_PCT:
        yield f"The fit is poor: its mean error is {fit['mean_error_pct']:.0f}%. Look at the rows."


def _of_scope(fit: Mapping[str, float], testbed: Testbed, nics: int | None) -> Iterator[str]:
    hosts, gpus = testbed.hosts, testbed.gpus_per_host
    if hosts == 1:
        yield "The test ran on one host, so it tells nothing of the fabric. Set nic_gbit_s and latency_us."
        return
    if fit["alpha_us"]:
        yield (
            f"latency_us spreads all {fit['alpha_us']:,.0f} us of fixed cost, the launch and the hops inside "
            f"hosts included, over the {2 * (hosts - 1)} hops of a ring of {hosts} hosts. On many more "
            "hosts it will likely overstate the latency, and it wrongs r2ccl and optcc, with more hops. "
            "Calibrate at the size of your job, and compare collectives with the latency of a real hop."
        )
    factor = _ring_factor(testbed.ranks) / _ring_factor(hosts)
    if factor > _NOTABLE_FACTOR:
        yield (
            f"nic_gbit_s is what a ring of {hosts} hosts needs to match the log, and need not be the NICs' "
            f"speed. If NCCL ran one ring through all {testbed.ranks} GPUs, they carried {factor:.2f} "
            "times as much, and on many hosts this section overstates the transfer time by up to that factor."
        )
    if gpus == 1:
        yield (
            "The test used one GPU a host, which as a rule drives one NIC, and the section describes such a "
            "host. For whole hosts, run the test on all their GPUs."
        )
    elif nics is None:
        yield f"Assumed one NIC a GPU, so {gpus} a host. That sets what a lost NIC costs. Give --nics."

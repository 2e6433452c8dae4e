"""Predictions of times in real nccl-tests logs that the fit has not seen."""

import re
import tempfile
from pathlib import Path
from typing import Any

import fleetsim
from benchmarks.validation import public_data
from benchmarks.validation.case import Block, side_by_side
from benchmarks.validation.comparison import MEASURED_WITHIN, Basis, Comparison, Estimate, Reference
from fleetsim.text import decode, read_bytes

LOGS = {
    "1 x 8 A100": public_data.A100_1X8,
    "2 x 8 A100": public_data.A100_2X8,
    "2 x 8 V100": public_data.V100_2X8,
    "2 x 8 H100": public_data.H100_2X8,
    "10 x 1 H100": public_data.H100_10X1,
    "10 x 8 H100": public_data.H100_10X8,
}
FILES = tuple(LOGS.values())
FITTED_UP_TO_BYTES = 2**29

Fit = dict[str, Any]

_ROW = re.compile(r"(?:\S+:)?\s*(\d+)\s+\d+\s+[a-z]")
"""A row of results, after any launcher's prefix. Its first number is its size in bytes."""
_BENDS = """The bandwidth that NCCL achieves still changes above the fitted sizes, and a line cannot follow
    it. Measure up to the size of your gradient."""
_SHARED = """Eight NICs at once achieve less each than one alone. fleetsim takes a host's bandwidth to be in
    proportion to its NICs, so it may also overstate what losing some costs."""


def held_out(data: Path) -> list[Block]:
    fits = {name: _fit(name, file.under(data)) for name, file in LOGS.items()}
    larger = []
    for name, file in LOGS.items():
        small = _fit_of_small_rows(file.under(data))
        settings = {"nics": small["fleet"].get("nics_per_host"), **_speeds(small)}
        larger.append(_predict(f"{name}, from its smaller messages", fits[name], _BENDS, **settings))
    one_ring = f"""fleetsim's ring counts hosts, so each of 2 hosts sends the data once. One ring through all
        16 GPUs sends it {2 * 15 / 16:.2f} times, which would explain most of the gap. On few hosts, rated
        speeds are too optimistic: [calibrate](data/nccl.md#how-far-it-carries)."""
    inside = _speeds(fits["1 x 8 A100"])
    elsewhere = [
        _predict(
            "10 x 8 H100, from the 10 x 1 log",
            fits["10 x 8 H100"],
            _SHARED,
            nics=8,
            **_speeds(fits["10 x 1 H100"]),
        ),
        _predict(
            "2 x 8 A100, from 8 x 200 Gbit/s and the 1 x 8 log",
            fits["2 x 8 A100"],
            one_ring,
            nics=8,
            nic_gbit_s=200,
            **inside,
        ),
        _predict("2 x 8 V100, from 2 x 100 Gbit/s", fits["2 x 8 V100"], one_ring, nics=2, nic_gbit_s=100),
    ]
    return [
        "### Healthy hosts, held out of real logs",
        f"""**Source.** Six logs of nccl-tests, named by hosts x GPUs. None has a failed link. Each row
        predicts the time of a log's largest message with a ring, either from [a fit](data/nccl.md) to its
        rows up to {FITTED_UP_TO_BYTES // 2**20} MiB, or from another log and the NICs' rated speed.""",
        "**Assumed.** The 10 hosts have a NIC for each GPU.",
        side_by_side([*larger, *elsewhere], against="Measured"),
    ]


def _fit(name: str, log: Path) -> Fit:
    fit = fleetsim.calibrate_nccl(log)
    shape = f"{fit['fleet']['hosts']} x {fit['fleet']['accelerators_per_host']}"
    if not name.startswith(f"{shape} "):
        raise fleetsim.InputError(f"{log}: is a log of {shape} GPUs, and should be that of {name}.")
    return fit


def _fit_of_small_rows(log: Path) -> Fit:
    lines = decode(read_bytes(log), str(log)).splitlines(keepends=True)
    kept = [line for line in lines if not (row := _ROW.match(line)) or int(row[1]) <= FITTED_UP_TO_BYTES]
    with tempfile.TemporaryDirectory() as folder:
        cut = Path(folder, log.name)
        cut.write_text("".join(kept), "utf-8")
        fit = fleetsim.calibrate_nccl(cut)
    if len(kept) == len(lines) or max(point["bytes"] for point in fit["points"]) > FITTED_UP_TO_BYTES:
        raise fleetsim.InputError(
            f"{log}: its rows above {FITTED_UP_TO_BYTES:,} bytes could not be held out."
        )
    return fit


def _speeds(fit: Fit) -> dict[str, float]:
    return {key: value for key, value in fit["network"].items() if key != "collective"}


def _predict(what: str, target: Fit, if_missed: str, **settings: Any) -> Comparison:
    """Of `target`, the prediction sees only the counts of hosts and GPUs, and the message's size."""
    largest, fleet = max(target["points"], key=lambda point: point["bytes"]), target["fleet"]
    answer = fleetsim.allreduce(
        hosts=fleet["hosts"],
        accelerators=fleet["accelerators_per_host"],
        gbyte=largest["bytes"] / 1e9,
        **settings,
    )
    measured_ms = Reference.within(largest["measured_us"] / 1000, MEASURED_WITHIN)
    ours_ms = Estimate.exact(1000 * answer["seconds"]["ring"])
    return Comparison(what, measured_ms, ours_ms, Basis.INDEPENDENT, " ms", 1, if_missed)

"""What the screen and the page of `allreduce` both say."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from fleetsim.report.words import UNDEFINED, counted

Answer = Mapping[str, Any]

MEANINGS = {
    "healthy_ring": "the ring with no NIC down",
    "ring": "traffic moved to surviving NICs",
    "tree": "two binary trees",
    "r2ccl": "R2CCL-style split",
    "optcc": "OptCC-style pipeline",
    "lower_bound": "no algorithm is quicker",
}
_MOST_SEVERITIES = 8


class Line(NamedTuple):
    name: str
    time: str
    overhead: str
    meaning: str


def title(answer: Answer) -> str:
    settings = answer["settings"]
    return f"AllReduce of {settings['gbyte']:,.10g} GB on {counted(settings['hosts'], 'host')}"


def conditions(answer: Answer) -> dict[str, str]:
    """Everything that the times rest on, by its heading."""
    settings, topology = answer["settings"], answer["topology"]
    bus = f"{settings['intra_host_gbyte_s']:,.6g} GB/s" if settings["intra_host_gbyte_s"] else "unlimited"
    return (_profile(topology) if topology else {}) | {
        "Inside a host": f"{counted(settings['accelerators'], 'accelerator')}, bus {bus}, "
        f"{settings['intra_host_latency_us']:g} us a hop",
        "Between hosts": f"{counted(settings['nics'], 'NIC')} of {settings['nic_gbit_s']:,.6g} Gbit/s "
        f"({settings['nics'] * settings['nic_gbit_s'] / 8:,.6g} GB/s a host), "
        f"{settings['latency_us']:g} us a hop",
        "NICs down": _degraded(settings["nics_down"]),
    }


def lines(answer: Answer) -> list[Line]:
    seconds = answer["seconds"]
    unit, per_s = ("s", 1) if seconds["healthy_ring"] >= 1 else ("ms", 1e3)
    return [
        Line(name, f"{seconds[name] * per_s:#.6g} {unit}", _overhead(answer["overhead_pct"][name]), meaning)
        for name, meaning in MEANINGS.items()
    ]


def _overhead(percent: float | None) -> str:
    if percent is None:
        return UNDEFINED
    return f"{percent:+z,.2f}%" if percent < 1e7 else f"{percent:+.2e}%"


def _profile(topology: Mapping[str, Any]) -> dict[str, str]:
    read_as = {
        "kind": f"kind {topology['kind']}",
        "chunk_bytes": f"chunk {topology['chunk_bytes']:,} bytes",
        "scale": f"scale {topology['scale']:g}",
    }
    marked = (f"{text} (assumed)" if key in topology["assumed"] else text for key, text in read_as.items())
    return {"Profile": topology["name"][:200] or topology["file"], "Read as": ", ".join(marked)}


def _degraded(nics_down: list[int]) -> str:
    worst_first = sorted(Counter(filter(None, nics_down)).items(), reverse=True)
    listed = [f"{down} on {counted(hosts, 'host')}" for down, hosts in worst_first[:_MOST_SEVERITIES]]
    if others := sum(hosts for _, hosts in worst_first[_MOST_SEVERITIES:]):
        listed.append(f"fewer on {counted(others, 'host')}")
    return ", ".join(listed) or "none"

"""The time of one AllReduce on a switched fabric: inside each host, and between hosts.

Between hosts, a host is one rank and its NICs together are one full-duplex port.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from fleetsim.scenario.hardware import Fleet, Network

MOST_SEGMENTS = 64
_FEWEST_SEGMENTS = 3
_TREE_EFFICIENCY = 0.92  # As in NCCL's own estimate.


class Fabric(NamedTuple):
    nics: int
    nic_bytes_s: float
    latency_s: float
    accelerators: int = 1
    """Those of a host that reduce among themselves."""
    intra_host_bytes_s: float = math.inf
    """Bus bandwidth, as nccl-tests defines it."""
    intra_host_latency_s: float = 0.0


def fabric_of(fleet: Fleet, network: Network) -> Fabric:
    return Fabric(
        nics=fleet.nics_per_host,
        nic_bytes_s=network.nic_gbit_s * 1e9 / 8,
        latency_s=network.latency_us * 1e-6,
        accelerators=fleet.accelerators_per_host,
        intra_host_bytes_s=(network.intra_host_gbyte_s or math.inf) * 1e9,
        intra_host_latency_s=network.intra_host_latency_us * 1e-6,
    )


Ports = Mapping[float, int]
"""For each slowdown of a port, from 1 up, the number of hosts that have it."""


class Cost(NamedTuple):
    """Of the level between hosts."""

    bandwidth_s: float
    hops: int


def allreduce_s(algorithm: str, fabric: Fabric, size_bytes: float, nics_down: Mapping[int, int]) -> float:
    """`nics_down` has the number of hosts for each count of lost NICs, 0 included.

    `algorithm` is one of `ALGORITHMS`, `best` or `lower_bound`.
    """
    if algorithm == "best":
        return min(allreduce_s(name, fabric, size_bytes, nics_down) for name in ALGORITHMS)
    ports = {fabric.nics / (fabric.nics - down): hosts for down, hosts in nics_down.items() if hosts}
    port_s = size_bytes / (fabric.nics * fabric.nic_bytes_s)
    steps = 2 * (fabric.accelerators - 1)
    inside_s = steps / fabric.accelerators * size_bytes / fabric.intra_host_bytes_s
    if algorithm == "lower_bound":
        hop_s = fabric.latency_s if sum(ports.values()) > 1 else 0.0
        return max(port_s * bound(ports), inside_s) + hop_s + steps * fabric.intra_host_latency_s
    # The two levels work at once, on different segments, so the quicker adds only one segment's time.
    return steps * fabric.intra_host_latency_s + min(
        max(between_s, inside_s) + min(between_s, inside_s) / MOST_SEGMENTS + hops * fabric.latency_s
        for between_s, hops in ALGORITHMS[algorithm](ports, port_s)
    )


def bound(ports: Ports) -> float:
    """The least time of any schedule, in units of the data's time through one healthy port.

    Each host must send all its data once, and all together must send it 2 (hosts - 1) times.
    """
    hosts = sum(ports.values())
    if hosts == 1:
        return 0.0
    return max(max(ports), 2 * (hosts - 1) / sum(count / slowdown for slowdown, count in ports.items()))


def pipeline(ports: Ports, port_s: float, segments: int) -> Cost:
    """The four-stage pipeline on three hosts or more: segments + 3 rounds of hosts - 2 ticks."""
    return Cost(port_s * bound(ports) * (segments + 1) / segments, (segments + 3) * (sum(ports.values()) - 2))


def _ring(ports: Ports, port_s: float) -> list[Cost]:
    """It runs at the pace of its slowest port."""
    hosts = sum(ports.values())
    return [Cost(2 * (hosts - 1) / hosts * port_s * max(ports), 2 * (hosts - 1))]


def _tree(ports: Ports, port_s: float) -> list[Cost]:
    """Two binary trees, each with half of the data, so that every port carries all of it twice."""
    depth = sum(ports.values()).bit_length() - 1
    return [Cost(2 * port_s * max(ports) / _TREE_EFFICIENCY if depth else 0.0, 2 * depth)]


def _r2ccl(ports: Ports, port_s: float) -> list[Cost]:
    """The ring, and the splits of the hosts into faster and slower ones that can be best.

    While all hosts reduce one share of the data, the faster ones reduce the rest with the bandwidth that
    this leaves them. A last pass then brings the slower hosts into that rest.
    """
    [ring] = costs = _ring(ports, port_s)
    hosts, worst, most = sum(ports.values()), max(ports), 0
    for slowdown in sorted(ports)[:-1] if port_s else ():
        most += ports[slowdown]
        enough = int((hosts - 1) * slowdown / (worst - slowdown))
        for faster in {min(most, max(2, count)) for count in (2, enough, enough + 1, most)} - {1}:
            # The slower hosts are held to a pace that leaves the faster ones room for the last pass.
            paced = max(worst, slowdown * (1 + (hosts - 1) / faster))
            together = 2 * (hosts - 1) / hosts * paced
            apart = 2 * (faster - 1) / faster / (1 / slowdown - 1 / paced)
            rest = together / (together + apart)  # The two end at once.
            costs.append(Cost(port_s * rest * (apart + paced), ring.hops + hosts - 1))
    return costs


def _optcc(ports: Ports, port_s: float) -> list[Cost]:
    """The ring, and the pipeline with each number of segments."""
    can_gain = sum(ports.values()) > 2 and max(ports) > 1
    choices = range(_FEWEST_SEGMENTS, MOST_SEGMENTS + 1) if can_gain else ()
    return [*_ring(ports, port_s), *(pipeline(ports, port_s, segments) for segments in choices)]


ALGORITHMS: dict[str, Callable[[Ports, float], list[Cost]]] = {
    "ring": _ring,
    "tree": _tree,
    "r2ccl": _r2ccl,
    "optcc": _optcc,
}
"""Each gives the ways in which it can run, of which it takes the quickest."""

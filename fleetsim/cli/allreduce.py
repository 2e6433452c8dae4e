"""`fleetsim allreduce`: time one AllReduce by each algorithm."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fleetsim.cli.parser import Parser
from fleetsim.errors import InputError

_EPILOG = """\
examples:
  fleetsim allreduce --hosts 64 --gbyte 10 --nics-down 4        one host has lost four NICs
  fleetsim allreduce --hosts 64 --gbyte 10 --nics-down 1 1 2    three degraded hosts
  fleetsim allreduce --hosts 64 --gbyte 10 --topology a100 --plot overhead.html"""

_OF_A_HOST = {
    "--nics": ("K", "NICs of a host (default 8)"),
    "--nic-gbit-s": ("B", "speed of one NIC (default 400)"),
    "--latency-us": ("A", "of a hop between hosts (default 0)"),
    "--accelerators": ("N", "accelerators of a host (default 8)"),
    "--intra-host-gbyte-s": ("B", "bus bandwidth inside a host (default unlimited)"),
    "--intra-host-latency-us": ("A", "of a hop inside a host (default 0)"),
}
_TOPOLOGY_FLAGS = {
    "file": "topology",
    "kind": "topology_kind",
    "chunk_bytes": "chunk_bytes",
    "scale": "scale",
}


def main(flags: Sequence[str]) -> int:
    arguments = vars(_parser().parse_args(flags))
    as_json, plot = arguments.pop("json"), arguments.pop("plot")
    if plot == "":
        raise InputError("--plot: needs the name of a file.")
    if plot and Path(plot).suffix.lower() in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise InputError(f"--plot: writes a web page, so name it {Path(plot).with_suffix('.html')}.")
    topology = {key: arguments.pop(flag) for key, flag in _TOPOLOGY_FLAGS.items()}
    given = [key for key, value in topology.items() if value is not None]
    if given and "file" not in given:
        raise InputError(
            f"{_flag(['topology', given[0]])}: says how to read a profile, and needs --topology."
        )

    from fleetsim.studies.allreduce import time_algorithms

    answer = time_algorithms({**arguments, "topology": topology if given else None}, _flag)
    _show(answer, Path(os.path.expanduser(plot)) if plot else None, as_json=as_json)
    return 0


def _show(answer: dict[str, Any], plot: Path | None, *, as_json: bool) -> None:
    # Imported here, so that refused flags come back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.network.allreduce_screen import allreduce_screen
    from fleetsim.results import atomic
    from fleetsim.studies.allreduce import overhead_curves

    if plot:
        if not answer["seconds"]["healthy_ring"]:
            raise InputError("--plot: the healthy ring takes no time, so there is no overhead to draw.")
        from fleetsim.report.network.allreduce_page import allreduce_page

        atomic.write_new_file(plot, allreduce_page(answer, overhead_curves(answer["settings"])), "--plot")
    if as_json:
        print_json(answer)
    else:
        print_screen(allreduce_screen(answer), {"Plot": plot} if plot else {})


def _flag(path: Sequence[str]) -> str:
    argument = _TOPOLOGY_FLAGS.get(path[-1], path[0])
    return f"--{argument.replace('_', '-')}"


def _parser() -> Parser:
    """Values stay text here: the study checks them, as it does those from Python."""
    parser = Parser("fleetsim allreduce", "Time one AllReduce by each algorithm, with NICs down.", _EPILOG)
    parser.add_argument("--hosts", metavar="N", required=True, help="hosts that take part")
    parser.add_argument("--gbyte", metavar="G", required=True, help="size of the data, in 10^9 bytes")
    parser.add_argument(
        "--nics-down",
        metavar="D",
        nargs="+",
        action="extend",
        default=[],
        help="NICs lost: one value for each degraded host; may be repeated",
    )
    parser.add_argument("--plot", metavar="FILE", help="write a page of overhead against bandwidth lost")
    host = parser.add_argument_group("a host (these win over a profile)")
    for flag, (metavar, meaning) in _OF_A_HOST.items():
        host.add_argument(flag, metavar=metavar, help=meaning)
    profile = parser.add_argument_group("a profile")
    profile.add_argument("--topology", metavar="FILE", help="a TACCL file, or a100 or h100")
    profile.add_argument("--topology-kind", metavar="KIND", help="HubAndSpoke, DGX2, NDv2 or custom")
    profile.add_argument("--chunk-bytes", metavar="N", help="the size that the file's costs are for")
    profile.add_argument("--scale", metavar="X", help="the factor by which its costs were multiplied")
    return parser

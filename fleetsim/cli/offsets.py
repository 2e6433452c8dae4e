"""`fleetsim offsets`: start delays for measured step times."""

from collections.abc import Sequence
from pathlib import Path

from fleetsim.cli.parser import Parser
from fleetsim.readers.step_times import parse_step_times, read_step_times
from fleetsim.studies.offset_settings import checked_settings

_EPILOG = """\
examples:
  fleetsim offsets --logs times.json --copy-us 300 --workers-per-link 4
  fleetsim offsets --workers '{"0": 12000, "1": 11800, "2": 15500, "3": 12500}'

A log is JSON or JSON Lines: an object of ranks and microseconds, or records with `rank` or `worker`
and one of `total_iter_time`, `step_time` (both in seconds), `time_ms` and `time_us`. The records may
stand under `workers` or `timing_logs`. A repeated rank is averaged.

Measure with no delays, and stop each rank's clock before it waits for the others."""


def main(flags: Sequence[str]) -> int:
    args = _parser().parse_args(flags)
    settings = checked_settings(args.copy_us, args.workers_per_link, args.method, seed=0, spelled=_flag)
    source = "--workers" if args.logs is None else str(args.logs)
    times_us = parse_step_times(args.workers, source) if args.logs is None else read_step_times(args.logs)

    # Imported here, so that bad input comes back without waiting for them.
    from fleetsim.studies.offsets import find_offsets

    result = find_offsets(times_us, source, settings)

    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.network.offsets_screen import offsets_screen

    if args.json:
        print_json(result)
    else:
        print_screen(offsets_screen(result), {})
    return 0


def _flag(parameter: str) -> str:
    return f"--{parameter.replace('_', '-')}"


def _parser() -> Parser:
    parser = Parser(
        "fleetsim offsets", "Find start delays that shorten the step of workers on shared links.", _EPILOG
    )
    times = parser.add_mutually_exclusive_group(required=True)
    times.add_argument("-l", "--logs", type=Path, metavar="FILE", help="a log of each rank's step time")
    times.add_argument("-w", "--workers", metavar="JSON", help="the same, given in place")
    parser.add_argument("--copy-us", metavar="X", help="the time of one input copy with the link to itself")
    parser.add_argument("--workers-per-link", type=int, metavar="G", help="consecutive ranks on each link")
    parser.add_argument("--method", default="exact", help="exact (the default), or ridge, a search")
    return parser

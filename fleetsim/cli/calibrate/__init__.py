"""`fleetsim calibrate KIND FILE`: from measurements to the keys of a scenario."""

import importlib
from collections.abc import Sequence

from fleetsim.cli.parser import Parser, split_verb
from fleetsim.errors import InputError, suggest

_KINDS = ("faults", "jobs", "nccl")
"""Each is a module here whose `main` parses its own flags."""

_KINDS_HELP = """\
kinds:
  faults  a log of outages, for fault rates, repair times, relapses, batches and regimes
  jobs    a job log, for arrivals, sizes, durations and the failure rate by size
  nccl    an all_reduce_perf log, for the network section

Each has its own flags, as in fleetsim calibrate faults --help."""


def main(flags: Sequence[str]) -> int:
    kind, rest = split_verb(flags)
    if kind is None or kind.startswith("-"):
        usage = "fleetsim calibrate KIND FILE ..."
        parser = Parser("fleetsim calibrate", "Fit the keys of a scenario to a log.", _KINDS_HELP, usage)
        parser.parse_known_args(flags)
        parser.error("name the kind of log first, as in calibrate nccl FILE")
    if kind not in _KINDS:
        raise InputError(f"calibrate: '{kind}' is not a kind of log. {suggest(kind, _KINDS)}")
    importlib.import_module(f"{__name__}.{kind}").main(rest)
    return 0

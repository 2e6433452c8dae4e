"""The front door: pick the verb, and turn what goes wrong into a message and an exit status."""

import argparse
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fleetsim.cli.parser import Parser, split_verb
from fleetsim.errors import InputError, SimulationError, suggest
from fleetsim.version import __version__

_WITH_FLAGS = (
    "allreduce",
    "calibrate",
    "comm",
    "compare",
    "explain",
    "offsets",
    "plan",
    "report",
    "risk",
    "scenarios",
)
"""Each is a module here whose `main` parses its own flags."""
_VERBS = ("exact", *_WITH_FLAGS)

_USAGE = """\
fleetsim scenario=NAME|FILE [key=value ...] [out=DIR] [--json]
       fleetsim -m scenario=a,b key=1,2 ... [out=DIR] [--json]
       fleetsim -m experiment=NAME [key=value ...] [out=DIR] [--json]
       fleetsim compare scenario=NAME|FILE key=a,b ... [out=DIR] [--json]
       fleetsim plan scenario=NAME|FILE --vary KEY=LOW:HIGH --require RULE ... [out=DIR] [--json]
       fleetsim explain scenario=NAME|FILE [key=value ...] [--by METRIC] [out=DIR] [--json]
       fleetsim report DIR
       fleetsim exact scenario=NAME|FILE [key=value ...] [out=DIR] [--json]
       fleetsim risk scenario=NAME|FILE [key=value ...] [--years N] [out=DIR] [--json]
       fleetsim scenarios [NAME] [--json]
       fleetsim allreduce --hosts N --gbyte G [--nics-down D ...] [--topology FILE] ...
       fleetsim calibrate faults FILE --hosts N [--out SCENARIO] ...
       fleetsim calibrate jobs FILE [--extends SCENARIO] [--out SCENARIO] ...
       fleetsim calibrate nccl FILE [--ranks N] [--out SCENARIO] ...
       fleetsim comm --job-slowdown S | --comm-fraction F --comm-slowdown LOW:HIGH ...
       fleetsim offsets --logs FILE | --workers JSON [--copy-us X --workers-per-link G] ..."""

_EPILOG = """\
examples:
  fleetsim scenario=tpu_pod                       run a shipped scenario
  fleetsim scenario=tpu_pod run.days=30           change any key
  fleetsim scenario=tpu_pod +parts.fan.stock=4    a new name needs +
  fleetsim -m scenario=tpu_pod policy.degraded=keep,evict
                                                  sweep; the same out=DIR resumes
  fleetsim compare scenario=tpu_pod policy.degraded=keep,evict
                                                  is it better, worse, or too early to tell?
  fleetsim plan scenario=tpu_pod --vary parts.tray.stock=0:20 --require 'goodput>=0.975'
                                                  the cheapest choice that is good enough
  fleetsim explain scenario=tpu_pod               what to fix first
  fleetsim exact scenario=mine.yaml               solve its Markov chain, with no simulation
  fleetsim risk scenario=mine.yaml                the loss of one year in 10, and of one in 100
  fleetsim scenarios                              list what is shipped
  fleetsim scenarios tpu_pod > mine.yaml          start a scenario of your own
  fleetsim plan --help                            the flags of one command

exit status: 0 done; 1 a run or a sweep point failed; 2 bad input"""


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name must not crash an ASCII terminal.
    try:
        with _sigterm_as_interrupt():
            return _dispatch(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except SimulationError as error:
        return _fail(str(error), 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)
    except KeyboardInterrupt:
        return _fail("interrupted.", 130)


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """So that `kill`, like Ctrl-C, cancels a sweep's jobs and leaves no temporary files."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _fail(message: str, status: int) -> int:
    """A message may quote a file, whose control characters must not reach the terminal."""
    line = "".join(c if c.isprintable() else " " for c in " ".join(message.splitlines()))
    print(f"fleetsim: {line}", file=sys.stderr)
    return status


def _dispatch(argv: Sequence[str]) -> int:
    verb, flags = split_verb(argv)
    if verb in _WITH_FLAGS:
        status: int = importlib.import_module(f"fleetsim.cli.{verb}").main(flags)
        return status
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    if not args.words:
        if argv:
            parser.error("nothing to run: name a scenario, as in scenario=tpu_pod")
        parser.print_help()
        return 0
    first = args.words[0]
    if first == "exact":
        if args.multirun:
            parser.error("exact solves one scenario, and takes no -m")
        from fleetsim.cli.exact import exact

        return exact(args.words[1:], as_json=args.json)
    if first in _WITH_FLAGS:
        parser.error(f"{first} takes no -m")
    if "=" not in first and not first.startswith("~"):
        raise InputError(
            f"'{first}' is not a command. {suggest(first, _VERBS)} To run a scenario, write scenario={first}."
        )
    if args.multirun:
        from fleetsim.cli.sweep import sweep

        return sweep(args.words, as_json=args.json)
    from fleetsim.cli.run import run

    return run(args.words, as_json=args.json)


def _parser() -> Parser:
    parser = Parser(
        "fleetsim", "Simulate the reliability and repair of an accelerator fleet.", _EPILOG, _USAGE
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("--version", action="version", version=f"fleetsim {__version__}")
    return parser

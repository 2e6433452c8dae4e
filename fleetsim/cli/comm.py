"""`fleetsim comm`: a job's share of communication from two slowdowns, and the gradient that gives it."""

from collections.abc import Sequence
from typing import Any

from fleetsim.cli.parser import Parser
from fleetsim.errors import InputError
from fleetsim.studies.comm import Range, fraction_range, slowdown_range

_EPILOG = """\
Each value is a number or a range, LOW:HIGH. A slowdown is a factor: 1.1 is 10% slower.

examples:
  fleetsim comm --job-slowdown 1.1 --comm-slowdown 1.8:2.4       the share of communication
  fleetsim comm --comm-fraction 0.1 --comm-slowdown 2            the job's slowdown
  fleetsim comm --job-slowdown 1.1 --comm-slowdown 2 --scenario tpu_pod
                                                                 also the gradient that gives that share"""


def main(flags: Sequence[str]) -> int:
    args = _parser().parse_args(flags)
    if args.job is not None and args.scenario is None:
        raise InputError("--job: names a job of a scenario, and needs --scenario.")
    comm = _range(args.comm_slowdown, "--comm-slowdown")
    if args.job_slowdown is not None:
        job = _range(args.job_slowdown, "--job-slowdown")
        fraction = fraction_range(job, comm, _flag)
    else:
        fraction = _range(args.comm_fraction, "--comm-fraction")
        job = slowdown_range(fraction, comm, _flag)
    ranges = {"comm_fraction": fraction, "job_slowdown": job, "comm_slowdown": comm}
    answer: dict[str, Any] = {key: {"low": low, "high": high} for key, (low, high) in ranges.items()}
    answer |= {"job": None, "gradients": [], "warnings": []}
    if args.scenario is not None:
        answer |= _gradients(args.scenario, args.job, fraction)
    _show(answer, as_json=args.json)
    return 0


def _gradients(name_or_path: str, job: str | None, fraction: Range) -> dict[str, Any]:
    from fleetsim.scenario.extending import read_scenario
    from fleetsim.scenario.federation import one_cluster
    from fleetsim.studies.comm_gradient import gradients_for
    from fleetsim.studies.topology import resolve_scenario

    scenario = one_cluster(resolve_scenario(read_scenario(name_or_path)), "comm")
    return gradients_for(scenario, job, sorted(set(fraction)))


def _show(answer: dict[str, Any], *, as_json: bool) -> None:
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.network.comm_screen import comm_screen

    if as_json:
        print_json(answer)
    else:
        print_screen(comm_screen(answer), {})


def _range(text: str, flag: str) -> Range:
    low, colon, high = text.partition(":")
    try:
        return float(low), float(high if colon else low)
    except ValueError:
        example = "0.1 or 0.07:0.125" if flag == "--comm-fraction" else "1.1 or 1.8:2.4"
        raise InputError(f"{flag}: should be a number or a range, as in {example} (got '{text}').") from None


def _flag(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"


def _parser() -> Parser:
    parser = Parser("fleetsim comm", "Relate a job's slowdown to its share of communication.", _EPILOG)
    known = parser.add_mutually_exclusive_group(required=True)
    known.add_argument("--job-slowdown", metavar="S", help="of the whole job, on the slower fabric")
    known.add_argument("--comm-fraction", metavar="F", help="share of the run, on the faster fabric")
    parser.add_argument("--comm-slowdown", metavar="S", required=True, help="of communication alone")
    parser.add_argument("--scenario", metavar="NAME|FILE", help="print the gradient that gives that share")
    parser.add_argument("--job", metavar="NAME", help="whose gradient (default: the headline job's)")
    return parser

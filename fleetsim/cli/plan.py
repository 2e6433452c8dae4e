"""`fleetsim plan scenario=... --vary KEY=LOW:HIGH --require ...`: the best choice that is good enough."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fleetsim.cli.answering import answer
from fleetsim.cli.parser import Parser, parser_for
from fleetsim.cli.request import parse_request
from fleetsim.errors import InputError
from fleetsim.scenario.overrides import Override
from fleetsim.studies.plan.axes import MAX_LISTED, Span, parse_span

if TYPE_CHECKING:
    from fleetsim.results.answer_folder import Question

_USAGE = """\
fleetsim plan scenario=NAME|FILE [key=value ...] --vary KEY=LOW:HIGH ... --require RULE ...
                     [--minimize NAME | --maximize NAME] [out=DIR] [--json]"""
_EPILOG = """\
examples:
  fleetsim plan scenario=gpu_cluster --vary fleet.hosts=2048:2112 --require 'goodput>=0.9'
  fleetsim plan scenario=tpu_pod --vary parts.tray.stock=0:20 --require 'worst_week_goodput>=0.9@90%'
  fleetsim plan scenario=gpu_cluster --vary jobs.pretrain.checkpoint_min=2:120 --maximize goodput

The exit status is 0 even if no choice meets the requirements."""


def main(flags: Sequence[str]) -> int:
    args = _parser().parse_intermixed_args(flags)
    request = parse_request(args.words)
    data, overrides = request.unresolved("Leave it out: plan takes one scenario, and --vary.")
    varied: dict[str, Span | Sequence[Any]] = {}
    for word in args.vary:
        key, values = _varied(word)
        if key.lstrip("+") in (each.lstrip("+") for each in varied):
            raise InputError(f"--vary {key}: is given twice.")
        varied[key] = values

    def ask() -> "Question":
        from fleetsim.studies.plan.grid import Grid
        from fleetsim.studies.plan.study import Plan

        return Plan(Grid(data, overrides, varied, {}), args.require, args.minimize, args.maximize)

    return answer("plan", ask, request.out_path("plan"), args.json)


def _varied(word: str) -> tuple[str, Span | list[Any]]:
    key, _, text = word.partition("=")
    if span := parse_span(text):
        return key.strip(), span
    from fleetsim.cli.hydra_bridge import values_of

    listed: list[Override] = values_of(word, MAX_LISTED + 1) if text else []
    if len(listed) < 2:
        raise InputError(f"--vary {key}: write KEY=LOW:HIGH, KEY=LOW:HIGH:STEP or KEY=a,b,c, not '{word}'.")
    return key.strip(), [each.value for each in listed]


def _parser() -> Parser:
    parser = parser_for(
        "plan", "Find the cheapest choice that meets every requirement with 95% confidence.", _EPILOG, _USAGE
    )
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=LOW:HIGH",
        help="also KEY=LOW:HIGH:STEP, or KEY=a,b,c; the key fault_rate_factor scales all fault rates",
    )
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="RULE",
        help="'goodput>=0.9' for the mean, or 'goodput>=0.9@95%%' for a share of replicates",
    )
    parser.add_argument("--minimize", metavar="NAME", help="a varied key or a metric (default: cost_usd)")
    parser.add_argument("--maximize", metavar="NAME", help="a varied key or a metric")
    return parser

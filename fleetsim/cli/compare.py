"""`fleetsim compare scenario=... key=a,b`: paired differences from the first value."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fleetsim.cli.answering import answer
from fleetsim.cli.parser import parser_for
from fleetsim.cli.request import parse_request
from fleetsim.errors import InputError

if TYPE_CHECKING:
    from fleetsim.results.answer_folder import Question

_USAGE = "fleetsim compare scenario=NAME|FILE[,...] [key=a,b,... ...] [out=DIR] [--json]"
_EPILOG = """\
examples:
  fleetsim compare scenario=tpu_pod policy.degraded=keep,evict,break_even
  fleetsim compare scenario=today.yaml,proposed.yaml
  fleetsim compare scenario=tpu_pod parts.tray.stock=4,8 run.precision.goodput=0.002"""


def main(flags: Sequence[str]) -> int:
    parser = parser_for("compare", "Set each value against the first, on the same faults.", _EPILOG, _USAGE)
    args = parser.parse_intermixed_args(flags)
    request = parse_request(args.words)
    if request.hydra:
        raise InputError(f"{request.hydra[0].partition('=')[0]}: is for -m. compare runs on this machine.")

    def ask() -> "Question":
        from fleetsim.cli.grid import points_of
        from fleetsim.studies.compare import MAX_POINTS, Comparison

        return Comparison(points_of(request, "compare", MAX_POINTS))

    return answer("compare", ask, request.out_path("compare"), args.json)

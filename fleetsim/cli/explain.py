"""`fleetsim explain scenario=...`: what to fix first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fleetsim.cli.answering import answer
from fleetsim.cli.parser import parser_for
from fleetsim.cli.request import parse_request

if TYPE_CHECKING:
    from fleetsim.results.answer_folder import Question

_USAGE = "fleetsim explain scenario=NAME|FILE [key=value ...] [--by METRIC] [out=DIR] [--json]"
_EPILOG = """\
examples:
  fleetsim explain scenario=tpu_pod
  fleetsim explain scenario=tpu_pod --by step_p99_s run.replicates=60"""


def main(flags: Sequence[str]) -> int:
    parser = parser_for("explain", "Rank what to fix first, by the gain from halving it.", _EPILOG, _USAGE)
    parser.add_argument("--by", metavar="METRIC", help="what to rank by (default: goodput)")
    args = parser.parse_intermixed_args(flags)
    request = parse_request(args.words)
    _, scenario = request.one_scenario_for("explain")

    def ask() -> "Question":
        from fleetsim.studies.explain import Explanation

        return Explanation(scenario, args.by, {})

    return answer("explain", ask, request.out_path("explain"), args.json)

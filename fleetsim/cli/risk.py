"""`fleetsim risk scenario=...`: the loss of one year in 10, and of one in 100."""

from collections.abc import Sequence

from fleetsim.cli.answering import deliver
from fleetsim.cli.output import progress_bar, stdout_to_stderr
from fleetsim.cli.parser import Parser, parser_for
from fleetsim.cli.request import parse_request
from fleetsim.errors import InputError
from fleetsim.scenario.overrides import Override
from fleetsim.studies.risk.scope import YEARS, refuse_own_run, yearly

_USAGE = "fleetsim risk scenario=NAME|FILE [key=value ...] [--years N] [out=DIR] [--json]"
_EPILOG = """\
examples:
  fleetsim risk scenario=mine.yaml
  fleetsim risk scenario=mine.yaml grid.generators=3 --years 2000 out=risk"""


def main(flags: Sequence[str]) -> int:
    args = _parser().parse_intermixed_args(flags)
    request = parse_request(args.words)
    refuse_own_run(map(Override.parse, request.overrides))
    request.overrides += [f"{each.key}={each.value}" for each in yearly(args.years, "--years")]
    if any(word.startswith("years=") for word in args.words):
        raise InputError("years: is a flag, as in --years 500.")
    name, scenario = request.one_scenario_for("risk")

    # Imported here, so that a refused scenario comes back without waiting for them.
    from fleetsim.api.results import RiskResult
    from fleetsim.studies.inputs import Preparer

    with stdout_to_stderr():
        prepared = Preparer().prepare(scenario)

    def work() -> RiskResult:
        from fleetsim.studies.risk.study import assess, years_to_sift

        with progress_bar() as progress:
            to_sift = years_to_sift(prepared)
            sifted = progress.add_task("Years sifted", total=to_sift, visible=to_sift > 0)
            simulated = progress.add_task("Years simulated", total=scenario.run.replicates)
            return RiskResult(
                assess(prepared, lambda n: progress.advance(sifted, n), lambda: progress.advance(simulated))
            )

    return deliver(
        "risk", prepared.fingerprint, work, request.out_path(name) if request.out else None, args.json
    )


def _parser() -> Parser:
    parser = parser_for(
        "risk", "Estimate the yearly loss exceeded once in 10 and in 100 years.", _EPILOG, _USAGE
    )
    parser.add_argument(
        "--years", type=int, default=YEARS, metavar="N", help=f"how many to simulate (default: {YEARS})"
    )
    return parser

"""`fleetsim risk scenario=...`: the loss of one year in 10, and of one in 100."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from fleetsim.cli.parser import Parser, parser_for
from fleetsim.cli.request import parse_request
from fleetsim.errors import InputError
from fleetsim.scenario.federation import AnyScenario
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
    _assess(scenario, request.out_path(name) if request.out else None, as_json=args.json)
    return 0


def _assess(scenario: AnyScenario, out: Path | None, *, as_json: bool) -> None:
    # Imported here, so that a refused scenario comes back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen, progress_bar
    from fleetsim.report.risk.screen import risk_screen
    from fleetsim.results import risk_folder
    from fleetsim.results.folder import REPORT
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.risk.study import assess, years_to_sift

    with redirect_stdout(sys.stderr):  # What a user's policy prints must not end up in the JSON.
        prepared = Preparer().prepare(scenario)
        if out:
            risk_folder.check_out(out, scenario, prepared.inputs)
        with progress_bar() as progress:
            to_sift = years_to_sift(prepared)
            sifted = progress.add_task("Years sifted", total=to_sift, visible=to_sift > 0)
            simulated = progress.add_task("Years simulated", total=scenario.run.replicates)
            record = assess(
                prepared, lambda n: progress.advance(sifted, n), lambda: progress.advance(simulated)
            )
    if out:
        from fleetsim.report.risk.page import risk_page

        risk_folder.save(record, out, risk_page(record))
    if as_json:
        print_json(record.summary)
    else:
        print_screen(risk_screen(record), {"Results": out, "Report": out / REPORT} if out else {})


def _parser() -> Parser:
    parser = parser_for(
        "risk", "Estimate the yearly loss exceeded once in 10 and in 100 years.", _EPILOG, _USAGE
    )
    parser.add_argument(
        "--years", type=int, default=YEARS, metavar="N", help=f"how many to simulate (default: {YEARS})"
    )
    return parser

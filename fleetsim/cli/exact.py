"""`fleetsim exact scenario=...`: solve the Markov chain."""

from collections.abc import Sequence
from pathlib import Path

from fleetsim.cli.request import parse_request
from fleetsim.studies.exact.keys import checked_scope
from fleetsim.studies.exact.scope import Scope


def exact(words: Sequence[str], *, as_json: bool) -> int:
    request = parse_request(words)
    name, scenario = request.one_scenario(for_sweeps="Leave it out: exact solves one scenario.")
    _solve(checked_scope(scenario), request.out_path(name) if request.out else None, as_json=as_json)
    return 0


def _solve(scope: Scope, out: Path | None, *, as_json: bool) -> None:
    # Imported here, so that a refused scenario comes back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.exact.screen import exact_screen
    from fleetsim.results import exact_folder
    from fleetsim.results.folder import REPORT
    from fleetsim.studies.exact.solve import solve

    if out:
        exact_folder.check_out(out, scope.scenario)
    record = solve(scope)
    if out:
        from fleetsim.report.exact.page import exact_page

        exact_folder.save(record, out, exact_page(record))
    if as_json:
        print_json(record.summary)
    else:
        print_screen(exact_screen(record), {"Results": out, "Report": out / REPORT} if out else {})

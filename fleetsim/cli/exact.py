"""`fleetsim exact scenario=...`: solve the Markov chain."""

from collections.abc import Sequence

from fleetsim.api.results import ExactResult
from fleetsim.cli.answering import deliver
from fleetsim.cli.request import parse_request
from fleetsim.results.fingerprints import fingerprint
from fleetsim.results.scenario_copy import input_files
from fleetsim.studies.exact.keys import checked_scope


def exact(words: Sequence[str], *, as_json: bool) -> int:
    request = parse_request(words)
    name, scenario = request.one_scenario(for_sweeps="Leave it out: exact solves one scenario.")
    scope = checked_scope(scenario)

    def work() -> ExactResult:
        from fleetsim.studies.exact.solve import solve

        return ExactResult(solve(scope))

    asked = fingerprint(scope.scenario, input_files(scope.scenario))
    return deliver("exact", asked, work, request.out_path(name) if request.out else None, as_json)

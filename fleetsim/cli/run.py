"""`fleetsim scenario=...`: one run."""

from collections.abc import Sequence

from fleetsim.cli.answering import deliver
from fleetsim.cli.output import progress_bar, stdout_to_stderr
from fleetsim.cli.request import parse_request


def run(words: Sequence[str], *, as_json: bool) -> int:
    request = parse_request(words)
    name, scenario = request.one_scenario(for_sweeps="Add -m.")

    # Imported here, so that a refused scenario comes back without waiting for them.
    from fleetsim.api.results import Result
    from fleetsim.api.runs import run_prepared
    from fleetsim.studies.inputs import Preparer

    with stdout_to_stderr():
        prepared = Preparer().prepare(scenario)

    def work() -> Result:
        is_fixed = not scenario.run.precision and scenario.run.warmup_days != "auto"
        with progress_bar() as progress:
            task = progress.add_task("Replicates", total=scenario.run.replicates if is_fixed else None)
            return run_prepared(prepared, lambda: progress.advance(task))

    return deliver("run", prepared.fingerprint, work, request.out_path(name), as_json)

"""`fleetsim scenario=...`: one run."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from fleetsim.cli.request import parse_request
from fleetsim.scenario.federation import AnyScenario


def run(words: Sequence[str], *, as_json: bool) -> int:
    request = parse_request(words)
    name, scenario = request.one_scenario(for_sweeps="Add -m.")
    _simulate(scenario, request.out_path(name), as_json=as_json)
    return 0


def _simulate(scenario: AnyScenario, out: Path, *, as_json: bool) -> None:
    # Imported here, so that a refused scenario comes back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen, progress_bar
    from fleetsim.report.run.page import run_page
    from fleetsim.report.run.screen import run_screen
    from fleetsim.results import folder
    from fleetsim.studies.inputs import Preparer
    from fleetsim.studies.replicates import run_replicates

    # What a user's policy prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), tempfile.TemporaryDirectory(prefix="fleetsim-") as scratch:
        prepared = Preparer().prepare(scenario)
        folder.check_out(out, prepared.fingerprint)
        is_fixed = not scenario.run.precision and scenario.run.warmup_days != "auto"
        with progress_bar() as progress:
            task = progress.add_task("Replicates", total=scenario.run.replicates if is_fixed else None)
            record = run_replicates(prepared, Path(scratch), lambda: progress.advance(task))
            folder.save(record, out, run_page(record))
    if as_json:
        print_json(record.summary)
    else:
        print_screen(run_screen(record), {"Results": out, "Report": out / folder.REPORT})

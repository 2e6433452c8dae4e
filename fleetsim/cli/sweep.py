"""`fleetsim -m ...`: a sweep."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fleetsim.cli import hydra_bridge
from fleetsim.cli.grid import points_of
from fleetsim.cli.launch.launchers import launcher_for
from fleetsim.cli.launch.rounds import run_on_workers
from fleetsim.cli.output import print_json, print_screen, progress_bar, stdout_to_stderr
from fleetsim.cli.request import parse_request
from fleetsim.results.folder import REPORT
from fleetsim.results.sweep_folder import TABLE, SweepFolder
from fleetsim.results.sweep_rows import Row, document_of
from fleetsim.studies import sweeps
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.stored_sweep import complete


def sweep(words: Sequence[str], *, as_json: bool) -> int:
    request = parse_request(words)
    folder = SweepFolder(request.out_path(request.experiment or "sweep"))
    shared = SweepFolder(folder.path.absolute())

    def run(runs: Sequence[Prepared]) -> None:
        if resumed := sum(folder.is_done(point.prepared.fingerprint) for point in points):
            print(f"Resuming: {resumed} of {len(points)} points are already done.")
        if runs:
            with _showing_progress(runs, shared):
                if launcher:
                    run_on_workers(runs, shared, launcher)
                else:
                    _run_here(runs, shared, request.hydra)

    with stdout_to_stderr():
        points = points_of(request, "-m")
        launcher = launcher_for(request.hydra, shared.path)
        try:
            rows = complete(folder, points, run, _page)
        except KeyboardInterrupt:
            print(f"To resume, repeat the command with out={folder.path}")
            raise
    if as_json:
        print_json(document_of(rows))
    else:
        from fleetsim.report.sweep.screen import sweep_screen

        print_screen(sweep_screen(rows), {"Results": folder.path / TABLE, "Report": folder.path / REPORT})
    return 1 if any(row["error"] for row in rows) else 0


def _page(rows: Sequence[Row]) -> str:
    from fleetsim.report.sweep.page import sweep_page

    return sweep_page(rows)


def _run_here(runs: Sequence[Prepared], folder: SweepFolder, hydra_words: Sequence[str]) -> None:
    try:
        hydra_bridge.launch(
            lambda number: sweeps.run_into(folder, runs[number]), len(runs), hydra_words, folder.launcher_path
        )
    except Exception as error:  # The points that did finish still make a table.
        print(f"fleetsim: the launcher stopped: {type(error).__name__}: {error}")


@contextmanager
def _showing_progress(runs: Sequence[Prepared], folder: SweepFolder) -> Iterator[None]:
    """Points may run in other processes, so progress is read from the folder."""
    over = threading.Event()
    with progress_bar() as progress:
        task = progress.add_task("Points", total=len(runs))

        def watch() -> None:
            while not over.wait(0.3 + len(runs) / 2000):
                progress.update(task, completed=sum(folder.has_ended(run.fingerprint) for run in runs))

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            over.set()

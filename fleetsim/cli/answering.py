"""What every command that makes one result does once its input is checked."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fleetsim.cli.output import print_json, print_screen, progress_bar, stdout_to_stderr
from fleetsim.results import folder
from fleetsim.results.scenario_copy import SCENARIO
from fleetsim.version import __version__

if TYPE_CHECKING:
    from fleetsim.api.results import Savable
    from fleetsim.results.answer_folder import Question


def deliver(
    kind: str, fingerprint: str, work: Callable[[], "Savable"], out: Path | None, as_json: bool
) -> int:
    """Do the work, save its result, and print it."""
    from fleetsim.api.results import StudyResult, load_savable, screen_of

    version = folder.check_out(out, kind, fingerprint) if out else None
    if out and version not in (None, __version__):
        print(
            f"{out} already holds this result, from fleetsim {version}. To run it anew, choose a new out.",
            file=sys.stderr,
        )
        result = load_savable(out, kind)
    else:
        with stdout_to_stderr():
            result = work()
        if out:
            result.save(out)
    if as_json:
        print_json(result.summary)
        return 0
    places = {"Results": out, "Report": out / folder.REPORT} if out else {}
    if out and isinstance(result, StudyResult) and result.chosen:
        places = {"Chosen": out / SCENARIO, **places}
    print_screen(screen_of(result), places)
    return 0


def answer(kind: str, ask: Callable[[], "Question"], out: Path, as_json: bool) -> int:
    """For `compare`, `explain` and `plan`."""
    from fleetsim.api.results import StudyResult

    folder.check_marked(out, folder.SUMMARIES[kind])  # Asking simulates an instant, so this comes first.
    with stdout_to_stderr():
        question = ask()

    def work() -> StudyResult:
        with progress_bar() as progress:
            task = progress.add_task("Replicates", total=None)
            return StudyResult(question.answer(lambda: progress.advance(task)))

    return deliver(kind, question.fingerprint, work, out, as_json)

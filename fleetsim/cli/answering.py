"""What `compare`, `explain` and `plan` do once their question is checked."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fleetsim.results.answer_folder import Question


def answer(ask: Callable[[], "Question"], out: Path, *, as_json: bool) -> int:
    from fleetsim.cli.output import print_json, print_screen, progress_bar
    from fleetsim.results import answer_folder
    from fleetsim.results.folder import REPORT, SCENARIO

    with redirect_stdout(sys.stderr):  # What a user's policy prints must not end up in the JSON.
        question = ask()
        answer_folder.check_out(out, question.kind, question.fingerprint)
        with progress_bar() as progress:
            task = progress.add_task("Replicates", total=None)
            found = question.answer(lambda: progress.advance(task))

    from fleetsim.report.answers.pages import page_of
    from fleetsim.report.answers.screens import screen_of

    answer_folder.save(found, out, page_of(found.kind, found.document))
    if as_json:
        print_json(found.document)
    else:
        chosen = {"Chosen": out / SCENARIO} if found.chosen else {}
        print_screen(
            screen_of(found.kind, found.document), {**chosen, "Results": out, "Report": out / REPORT}
        )
    return 0

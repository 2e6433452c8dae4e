"""A saved folder of any kind to its page, with no simulation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from fleetsim.errors import InputError
from fleetsim.results import answer_folder, atomic, exact_folder, folder, risk_folder, run_folder
from fleetsim.results.sweep_folder import NOT_ENDED, SweepFolder


def rebuild(path: Path) -> str:
    """Write the folder's page anew, and return the name of its kind. On any error the old page stays."""
    from jinja2 import UndefinedError

    kind = folder.kind_of(path)
    draw = _loaded(path, kind)
    try:
        page = draw()
    except (ArithmeticError, AttributeError, LookupError, TypeError, UndefinedError, ValueError) as error:
        # No shape lists every name that a page looks up.
        others = (folder.DETAILS, "daily.csv") if kind == "run" else ()
        suspects = " or ".join([str(path / folder.SUMMARIES[kind]), *others])
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error).strip().split("\n")[0]
        raise InputError(f"{suspects}: is damaged, and makes no page: {problem}.") from error
    try:
        atomic.write_file(path / folder.REPORT, page)
    except OSError as error:
        raise InputError(
            f"{path / folder.REPORT}: cannot be written: {error.strerror}. Rebuild a copy of the folder."
        ) from None
    return kind


def _loaded(path: Path, kind: str) -> Callable[[], str]:
    """What draws the page. Each is imported once the folder has been read, so that a refusal is quick."""
    if kind == "run":
        run = run_folder.load(path)
        from fleetsim.report.run.page import run_page

        return partial(run_page, run)
    if kind == "sweep":
        sweep = SweepFolder(path)
        rows = sweep.finished_rows() if sweep.is_unfinished else sweep.closed_rows()
        from fleetsim.report.sweep.page import sweep_page

        return partial(sweep_page, rows, [NOT_ENDED] if sweep.is_unfinished else [])
    if kind == "exact":
        exact = exact_folder.load(path)
        from fleetsim.report.exact.page import exact_page

        return partial(exact_page, exact)
    if kind == "risk":
        risk = risk_folder.load(path)
        from fleetsim.report.risk.page import risk_page

        return partial(risk_page, risk)
    answer = answer_folder.load(path, kind)
    from fleetsim.report.answers.pages import page_of

    return partial(page_of, kind, answer.document)

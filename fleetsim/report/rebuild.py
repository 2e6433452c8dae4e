"""A saved folder of any kind to its page, with no simulation."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import UndefinedError

from fleetsim.errors import InputError
from fleetsim.report.answers.pages import page_of
from fleetsim.report.exact.page import exact_page
from fleetsim.report.metric_words import METRICS
from fleetsim.report.risk.page import risk_page
from fleetsim.report.run.page import run_page
from fleetsim.report.sweep.page import sweep_page
from fleetsim.results import answer_folder, atomic, exact_folder, risk_folder, saved_run, saved_sweep
from fleetsim.results.folder import REPORT, SUMMARY
from fleetsim.results.saved import Shape, read_document
from fleetsim.results.sweep_folder import MANIFEST


class Kind(NamedTuple):
    name: str
    page: Callable[[Path], str]
    """From the folder."""
    others: tuple[str, ...] = ()
    """The files besides its marker that may be at fault if they load and still make no page."""


def _sweep_page(folder: Path) -> str:
    """A metric that is newer than the folder is undefined in it."""
    rows, warnings = saved_sweep.load(folder)
    undefined = dict.fromkeys(METRICS, dict.fromkeys(("mean", "low", "high")))
    for row in rows:
        row["metrics"] = row["metrics"] and undefined | row["metrics"]
        row["clusters"] = {name: undefined | own for name, own in row["clusters"].items()}
    return sweep_page(rows, warnings)


def _answer_page(kind: str, folder: Path) -> str:
    return page_of(kind, read_document(folder / f"{kind}.json", Shape))


KINDS = {
    SUMMARY: Kind("run", lambda folder: run_page(saved_run.load(folder)), ("details.json", "daily.csv")),
    MANIFEST: Kind("sweep", _sweep_page),
    exact_folder.SUMMARY: Kind("exact", lambda folder: exact_page(exact_folder.load(folder))),
    risk_folder.SUMMARY: Kind("risk", lambda folder: risk_page(risk_folder.load(folder))),
    **{f"{kind}.json": Kind(kind, partial(_answer_page, kind)) for kind in answer_folder.KINDS},
}
"""By the file that marks such a folder."""

_WITHOUT_A_FOLDER = (
    "The pages of `allreduce --plot` and `calibrate faults --out` have no folder: run the command again."
)


def rebuild(folder: Path) -> str:
    """Write the folder's page anew, and return the name of its kind. On any error the old page stays."""
    marker = _marker_in(folder)
    kind = KINDS[marker]
    try:
        page = kind.page(folder)
    except InputError:
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, UndefinedError, ValueError) as error:
        # No shape lists every name that a page looks up.
        suspects = " or ".join([str(folder / marker), *kind.others])
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error).strip().split("\n")[0]
        raise InputError(f"{suspects}: is damaged, and makes no page: {problem}.") from error
    try:
        atomic.write_file(folder / REPORT, page)
    except OSError as error:
        raise InputError(
            f"{folder / REPORT}: cannot be written: {error.strerror}. Rebuild it in a copy of the folder."
        ) from None
    return kind.name


def _marker_in(folder: Path) -> str:
    if os.path.isfile(folder):
        is_of_a_result = any(os.path.isfile(folder.with_name(marker)) for marker in KINDS)
        advice = f"Name its folder, {folder.parent}." if is_of_a_result else _WITHOUT_A_FOLDER
        raise InputError(f"{folder}: is a file, not a result's folder. {advice}")
    try:
        held = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from None
    if marker := next((marker for marker in KINDS if marker in held), None):
        return marker
    advice = f" {_WITHOUT_A_FOLDER}" if any(name.endswith(".html") for name in held - {REPORT}) else ""
    raise InputError(f"{folder}: is no result's folder: it holds none of {', '.join(KINDS)}.{advice}")

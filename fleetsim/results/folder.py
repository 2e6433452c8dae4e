"""What the folders of all results share: how one is known, and that none is ever overwritten."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from fleetsim.errors import InputError
from fleetsim.results import atomic
from fleetsim.results.documents import read_document, read_json
from fleetsim.version import __version__

REPORT = "report.html"
DETAILS = "details.json"
SUMMARIES = {
    "run": "summary.json",
    **{kind: f"{kind}.json" for kind in ("sweep", "exact", "risk", "compare", "explain", "plan")},
}
"""For each kind of result, the file that is written last and marks its folder as whole."""
UNFINISHED = "unfinished.json"
"""The points of a sweep, until it ends."""

_ELSEWHERE = "Choose a new or empty folder."
_WITHOUT_A_FOLDER = (
    "The pages of `allreduce --plot` and `calibrate faults --out` have no folder: run the command again."
)


def kind_of(path: Path) -> str:
    if os.path.isfile(path):
        is_of_a_result = any(os.path.isfile(path.with_name(name)) for name in SUMMARIES.values())
        advice = f"Name its folder, {path.parent}." if is_of_a_result else _WITHOUT_A_FOLDER
        raise InputError(f"{path}: is a file, not a result's folder. {advice}")
    try:
        held = {each.name for each in path.iterdir()}
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    for kind, name in (*SUMMARIES.items(), ("sweep", UNFINISHED)):
        if name in held:
            return kind
    advice = f" {_WITHOUT_A_FOLDER}" if any(name.endswith(".html") for name in held - {REPORT}) else ""
    raise InputError(
        f"{path}: is no result's folder: it holds none of {', '.join(SUMMARIES.values())}.{advice}"
    )


def check_marked(path: Path, *markers: str) -> list[str]:
    """Refuse an `out` that cannot be written, or that holds files and none of these. Returns those it has."""
    atomic.check_writable(path)
    atomic.finish_moves(path)
    held = atomic.entries(path)
    if held and not set(markers) & set(held):
        raise InputError(f"out: {path} holds other files, such as {held[0]}. {_ELSEWHERE}")
    return [name for name in markers if name in held]


def check_out(path: Path, kind: str, fingerprint: str) -> str | None:
    """Refuse a folder that this result may not use. If it has the answer, the version that gave it."""
    if not check_marked(path, SUMMARIES[kind]):
        return None
    try:
        summary = read_document(path / SUMMARIES[kind])
        found = summary.get("fingerprint") or read_json(path / DETAILS).get("fingerprint")
    except InputError as error:
        raise InputError(f"out: {error} {_ELSEWHERE}") from None
    if found != fingerprint:
        raise InputError(f"out: {path} holds the result of another scenario. {_ELSEWHERE}")
    return str(summary["fleetsim_version"])


def save(path: Path, kind: str, fingerprint: str, files: Mapping[str, atomic.Content]) -> None:
    """Saving the same result again only restores files that have gone."""
    name, summary = SUMMARIES[kind], files[SUMMARIES[kind]]
    files = {**{each: files[each] for each in files if each != name}, name: summary}
    while (version := check_out(path, kind, fingerprint)) is None:
        if atomic.write_folder(path, files):
            return
    if read_json(path / name) | {"fleetsim_version": None} != json.loads(str(summary)) | {
        "fleetsim_version": None
    }:
        by = "" if version == __version__ else f", from fleetsim {version}"
        raise InputError(f"out: {path} holds a different result of this scenario{by}. {_ELSEWHERE}")
    atomic.restore(path, files)

"""The titles that a table of jobs may give its columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fleetsim.readers.times import Unit


def _counts(*things: str) -> list[str]:
    forms = ("{}s", "num{}s", "num{}", "n{}s", "n{}", "numberof{}s", "{}count", "{}num", "alloc{}s")
    asked = ("allocated{}s", "{}sallocated", "total{}s", "requested{}s", "{}srequested", "req{}s", "{}")
    return [form.format(thing) for form in (*forms, *asked) for thing in things]


def _moments(*events: str) -> list[str]:
    forms = ("{}time", "{}", "{}at", "{}date", "{}datetime", "{}timestamp", "{}ts", "time{}", "job{}time")
    return [form.format(event) for event in events for form in forms]


_NAMES = {
    "id": ["jobid", "id", "job", "jobnumber", "jobname", "name"],
    "submission": _moments("submit", "submission", "submitted", "arrival", "queued", "created", "creation"),
    "duration": ["duration", "runtime", "run", "elapsed", "elapsedtime", "executiontime", "jobduration"],
    "start": _moments("start", "started", "begin"),
    "end": _moments("end", "ended", "finish", "finished", "completion", "completed", "stop"),
    "gpus": _counts("gpu", "accelerator", "tpu", "chip"),
    "processors": [*_counts("processor", "proc", "cpu", "core"), "size"],
    "priority": ["priority", "prio"],
}
_STATE_NAMES = ("state", "jobstate", "status", "jobstatus")
_TIMED = ("submission", "duration", "start", "end")
_UNIT_WORDS: dict[Unit | None, tuple[str, ...]] = {
    "milliseconds": ("ms", "millis", "milliseconds"),
    "seconds": ("s", "sec", "secs", "seconds"),
    "minutes": ("min", "mins", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    None: ("utc", "unix", "epoch", "hhmmss"),
}
_MEANINGS: dict[str, tuple[str, int, Unit | None]] = {
    f"{name}{link}{word}": (role, rank, unit)
    for role in _TIMED
    for rank, name in enumerate(_NAMES[role])
    for unit, words in _UNIT_WORDS.items()
    for word in words
    for link in ("", "in")
} | {name: (role, rank, None) for role, names in _NAMES.items() for rank, name in enumerate(names)}
del _MEANINGS["run"]  # Without a unit, it more likely numbers the runs.


class Column(NamedTuple):
    rank: int
    place: int
    title: str
    unit: Unit | None


def find_columns(titles: Sequence[str]) -> dict[str, list[Column]]:
    """The columns that could play each role, with the most usual title first."""
    found: dict[str, list[Column]] = {}
    for place, title in enumerate(titles):
        if meaning := _meaning(title.casefold()):
            role, rank, unit = meaning
            found.setdefault(role, []).append(Column(rank, place, title, unit))
    return {role: sorted(columns) for role, columns in found.items()}


def find_state(titles: Sequence[str]) -> int | None:
    """The place of a column that tells how jobs ended."""
    keys = [re.sub(r"[\W_]", "", title.casefold()) for title in titles]
    return next((keys.index(name) for name in _STATE_NAMES if name in keys), None)


def _meaning(title: str) -> tuple[str, int, Unit | None] | None:
    key = re.sub(r"[^\w%]|_", "", title)
    meaning = _MEANINGS.get(key)
    if meaning and meaning[2] == "seconds" and re.search("[a-z]s$", title):  # A plural's s is no unit.
        return _MEANINGS.get(key[:-1])
    return meaning


def lacking_columns(titles: Sequence[str]) -> list[str]:
    """What a table of jobs needs beyond these, in words for a message."""
    roles = find_columns(titles).keys()
    needs = {
        "the submission (such as submit_time)": "submission" in roles,
        "the run time (duration, or start and end)": "duration" in roles or {"start", "end"} <= roles,
        "the size (such as gpus or processors)": "gpus" in roles or "processors" in roles,
    }
    return [need for need, met in needs.items() if not met]

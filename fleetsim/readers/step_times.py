"""Each rank's step time, from a JSON log or from the same thing already parsed."""

import math
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from statistics import median
from typing import Any

from fleetsim.errors import InputError
from fleetsim.readers.documents import parse_json, without_remarks
from fleetsim.text import decode, read_bytes

Rank = int | str

MOST_WORKERS = 2**20
LEAST_US, MOST_US = 1e-3, 1e12

# Of each kind, the first field that a record has is the one that counts.
_RANK_FIELDS = ("rank", "worker")
_US_PER_UNIT = {"total_iter_time": 1e6, "step_time": 1e6, "time_ms": 1e3, "time_us": 1.0}
_LISTS = ("workers", "timing_logs")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_LONGEST_TEXT = 200

_Sample = tuple[Any, str, float]
"""A rank as it was written, where it stands, and its time in microseconds."""


@dataclass(frozen=True)
class _Object:
    """A JSON object that keeps its repeated keys."""

    pairs: list[tuple[str, Any]]

    def __repr__(self) -> str:
        return "an object"


class StepTimes(dict[Rank, float]):
    """Each rank's mean time in microseconds, in rank order."""

    skewed: Rank | None = None
    """The first rank whose mean a few long steps have pulled far above its median."""


def read_step_times(path: Path) -> StepTimes:
    return parse_step_times(decode(read_bytes(path), str(path)), str(path))


def parse_step_times(text: str, source: str) -> StepTimes:
    """As `step_times`, for JSON or JSON Lines. Ranks are text, as the keys of a JSON object must be."""
    samples = (sample for document, where in _documents(text, source) for sample in _samples(document, where))
    return _means(((str(rank_of(rank, where)), where, time_us) for rank, where, time_us in samples), source)


def step_times(document: object, source: str) -> StepTimes:
    """A rank stays as it was first written."""
    return _means(_samples(document, source), source)


def rank_of(value: object, where: str) -> Rank:
    """The one form of a rank, so that 7, 7.0 and "07" are the same worker."""
    number = value
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT and (name := value.strip()):
        if not _NUMBER.fullmatch(name):
            return name
        number = float(name)
    if (rank := _as_float(number)).is_integer() and 0 <= rank < 1e15:
        return int(rank)
    raise InputError(f"{where}: a rank should be a whole number from 0 up or a name, not {shown(value)}.")


def microseconds(value: object, what: str, us_per_unit: float = 1.0) -> float:
    """`what` opens the message."""
    quoted = isinstance(value, str) and len(value) <= _LONGEST_TEXT and _NUMBER.fullmatch(value.strip())
    time_us = _as_float(float(quoted[0]) if quoted else value) * us_per_unit
    if not LEAST_US <= time_us <= MOST_US:
        unit = {1.0: "microseconds", 1e3: "milliseconds", 1e6: "seconds"}[us_per_unit]
        raise InputError(
            f"{what} should be a positive number of {unit}, from {LEAST_US / us_per_unit:g} "
            f"to {MOST_US / us_per_unit:g}, not {shown(value)}."
        )
    return time_us


def shown(value: object) -> str:
    """For a message: short, and with control characters escaped."""
    if isinstance(value, int) and abs(value) > 1e30:  # Python refuses to print the longest.
        return "a number of over 30 digits"
    return reprlib.repr(value)


def _as_float(value: object) -> float:
    """NaN for what is no number."""
    try:
        return float(value) if isinstance(value, float | Real) and not isinstance(value, bool) else math.nan
    except OverflowError:
        return math.nan


def _documents(text: str, source: str) -> Iterator[tuple[Any, str]]:
    text = without_remarks(text)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) < 2 or not _is_json(lines[0][1]):
        yield parse_json(text, source, _Object), source
        return
    for number, line in lines:
        try:
            document = parse_json(line, source, _Object)
        except InputError:  # Again from its place in the file, so that the message has the right line.
            document = parse_json("\n" * (number - 1) + line, source, _Object)
        yield document, f"{source}, line {number}"


def _is_json(line: str) -> bool:
    try:
        parse_json(line, "")
    except InputError:
        return False
    return True


def _pairs(value: object) -> list[tuple[Any, Any]] | None:
    if isinstance(value, _Object):
        return value.pairs
    return list(value.items()) if isinstance(value, Mapping) else None


def _samples(document: object, where: str) -> Iterator[_Sample]:
    pairs = _pairs(document)
    lists = [(key, value) for key, value in pairs or () if key in _LISTS and not isinstance(value, int)]
    if len(lists) > 1:
        raise InputError(f"{where}: has both {lists[0][0]} and {lists[1][0]}. Keep one.")
    if lists:
        [(key, document)] = lists
        pairs, where = _pairs(document), f"{where}, {key}"
    if isinstance(document, list | tuple):
        for number, record in enumerate(document, 1):
            yield _record(record, f"{where}, entry {number}")
    elif pairs is None:
        raise InputError(
            f'{where}: should map ranks to microseconds, as in {{"0": 12000, "1": 11800}}, '
            f"or be a list of records, not {shown(document)}."
        )
    elif any(key in _RANK_FIELDS or key in _US_PER_UNIT or key in _LISTS for key, _ in pairs):
        yield _record(document, where)
    else:
        for rank, time in pairs:
            yield rank, where, microseconds(time, f"{where}: the time of rank {shown(rank)}")


def _record(record: object, where: str) -> _Sample:
    pairs = _pairs(record)
    if pairs is None:
        raise InputError(f"{where}: should be a record with a rank and a time, not {shown(record)}.")
    _, rank = _field(pairs, _RANK_FIELDS, where)
    name, time = _field(pairs, _US_PER_UNIT, where)
    return rank, where, microseconds(time, f"{where}: {name}", _US_PER_UNIT[name])


def _field(pairs: list[tuple[Any, Any]], names: Iterable[str], where: str) -> tuple[str, Any]:
    for name in names:
        values = [value for key, value in pairs if key == name]
        if len(values) > 1:
            raise InputError(f"{where}: has {name} more than once.")
        if values:
            return name, values[0]
    *others, last = names
    raise InputError(f"{where}: has no {', '.join(others)} or {last}.")


def _means(samples: Iterable[_Sample], source: str) -> StepTimes:
    found: dict[Rank, tuple[Rank, list[float]]] = {}
    for written, where, time_us in samples:
        rank = rank_of(written, where)
        found.setdefault(rank, (str(written) if isinstance(written, str) else rank, []))[1].append(time_us)
        if len(found) > MOST_WORKERS:
            raise InputError(f"{source}: has more than the limit of {MOST_WORKERS:,} ranks.")
    if not found:
        raise InputError(f"{source}: holds no step times.")
    names = [rank for rank in found if isinstance(rank, str)]
    if 0 < len(names) < len(found):  # Or a stray key, such as "step", would pass for a worker.
        raise InputError(f"{source}: has the name {shown(names[0])} among numbered ranks. Use one kind.")
    ordered = (found[rank] for rank in (sorted(names, key=_natural) if names else sorted(found)))
    means = StepTimes()
    for written, times_us in ordered:
        means[written] = mean_us = math.fsum(times_us) / len(times_us)
        if means.skewed is None and len(times_us) > 2 and mean_us > 1.2 * median(times_us):
            means.skewed = written
    return means


def _natural(name: str) -> tuple[list[Rank], str]:
    """So that gpu10 follows gpu9."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", name))], name

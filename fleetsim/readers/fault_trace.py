"""The JSON of the public InfiniteHBD fault trace: start and end events, timed in days."""

import json
import math
import sys
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.documents import parse_json
from fleetsim.readers.fault_rows import LATEST_H, FaultRows
from fleetsim.readers.fault_titles import Settings, title_key
from fleetsim.readers.labels import Labels

_FIELDS = ("node_id", "event_time", "event_type")


class _Event(NamedTuple):
    host: str
    fault: str
    """The whole `fault_type`, as JSON."""
    time_h: float
    starts: bool


def read_fault_trace(text: str, source: str, settings: Settings) -> FaultRows:
    """Pair each end with the oldest open start of the same host and fault type."""
    if others := [role for role in settings.columns if role != "cause"]:
        raise InputError(
            f"{settings.name('columns')}: sets {others[0]}, but {source} is a JSON trace, "
            "of which only the cause can be chosen."
        )
    events = _events(text, source)
    hosts, faults = Labels.of(event.host for event in events), Labels.of(event.fault for event in events)
    times_h = np.array([event.time_h for event in events])
    starts = np.array([event.starts for event in events], np.bool_)
    del events
    kinds = faults.merged(lambda fault: "".join(fault.split()))
    pairs = (hosts.places * len(kinds.names) + kinds.places).tolist()

    end_h = np.full(len(starts), np.inf)
    still_open: dict[int, list[int]] = defaultdict(list)
    for place in np.lexsort((~starts, times_h)).tolist():
        opened = still_open[pairs[place]]
        if starts[place]:
            opened.append(place)
        elif opened:
            end_h[opened.pop(0)] = times_h[place]
        else:
            host, fault = hosts.names[hosts.places[place]], faults.names[faults.places[place]]
            raise InputError(
                f"{source}, event {place + 1}: this fault_end has no fault_start before it "
                f"with the node_id {host[:60]!r} and the fault_type {fault[:200]}."
            )
    rows = np.flatnonzero(starts)
    causes = _causes(faults, source, settings).take(rows)
    ignored = f"counts its time in days, so {settings.name('time_unit')} was ignored."
    notes = [] if settings.time_unit in (None, "days") else [ignored]
    return FaultRows(
        hosts.take(rows), causes, times_h[rows], end_h[rows], rows + 1, notes, counted_in="event"
    )


def _events(text: str, source: str) -> list[_Event]:
    entries = parse_json(text, source, _packed)
    if not isinstance(entries, list):
        raise InputError(f"{source}: should be a list of events with node_id, event_time and event_type.")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, _Event):
            try:
                _event(entry if isinstance(entry, dict) else {})
            except ValueError as error:
                raise InputError(f"{source}, event {number}: {error}") from None
    return entries


def _packed(pairs: list[tuple[str, Any]]) -> _Event | dict[str, Any]:
    """A sound event shrinks as soon as it is parsed, so that a long trace is never held as objects."""
    entry = dict(pairs)
    try:
        return _event(entry) if "node_id" in entry else entry
    except ValueError:
        return entry


def _event(entry: dict[str, Any]) -> _Event:
    for field in _FIELDS:
        if entry.get(field) in (None, ""):
            raise ValueError(f"has no {field}.")
    kind, time, fault = entry["event_type"], entry["event_time"], entry.get("fault_type")
    if kind not in ("fault_start", "fault_end"):
        raise ValueError(f"event_type should be fault_start or fault_end, not {kind!r}.")
    try:
        time_h = 24 * (time if type(time) is float else float(str(time)))
    except ValueError:
        time_h = math.nan
    if not 0 <= time_h <= LATEST_H:
        raise ValueError(f"event_time should be days from 0 to {LATEST_H / 24:,.0f}, not {time!r}.")
    try:
        fault_json = _flat_json(tuple(fault.items()))  # type: ignore[union-attr]
    except (AttributeError, TypeError):
        fault_json = json.dumps(fault, sort_keys=True, ensure_ascii=False)
    return _Event(sys.intern(str(entry["node_id"]).strip()), fault_json, time_h, kind == "fault_start")


@lru_cache(maxsize=4096)
def _flat_json(items: tuple[tuple[str, Any], ...]) -> str:
    return json.dumps(dict(items), sort_keys=True, ensure_ascii=False)


def _causes(faults: Labels, source: str, settings: Settings) -> Labels:
    wanted = settings.columns.get("cause", "Level")
    fields: set[str] = set()

    def cause(fault_json: str) -> str:
        fault = json.loads(fault_json)
        if isinstance(fault, dict):
            fields.update(fault)
            fault = next((value for key, value in fault.items() if title_key(key) == title_key(wanted)), None)
        return "" if fault is None else str(fault)

    causes = faults.renamed(cause)
    if settings.columns and faults.names and title_key(wanted) not in map(title_key, fields):
        raise InputError(
            f"{source}: no fault_type has the field '{wanted}' that {settings.name('columns')} names. "
            f"The fields are: {', '.join(sorted(fields)[:30]) or 'none'}."
        )
    return causes

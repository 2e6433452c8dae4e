"""The time that a log covers. Every rate hangs on it, and no log states it."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from numbers import Real

import numpy as np

from fleetsim.errors import InputError
from fleetsim.models.arrays import Floats
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.run import MAX_DAYS

Moment = str | float | date
"""An ISO date, or days from the log's time 0."""

_QUIET_AT_START, _QUIET_AT_END, _QUIET_TO_MIDNIGHT = 8, 5, 3
"""A stretch with no event is taken to lie outside the log if so many were due in it."""
_QUIET_IN_A_HOLE, _HOLE_SHARE = 24, 0.1
_LEAST_FOR_STRAYS = 20


@dataclass(frozen=True)
class Period:
    from_h: float
    to_h: float
    origin: datetime | None
    notes: tuple[str, ...] = ()

    @property
    def covers(self) -> str:
        return f"from {self.spelled(self.from_h)} to {self.spelled(self.to_h)}"

    def spelled(self, time_h: float) -> str:
        """As `--start` and `--end` would take it."""
        if not self.origin:
            return f"day {time_h / 24:.6g}"
        moment = self.origin + timedelta(seconds=round(time_h * 3600))
        return str(moment.date()) if moment.time() == time() else f"{moment:%Y-%m-%d %H:%M}"


def find_period(
    log: FaultLog, tick_h: float, start: Moment | None, end: Moment | None, source: str
) -> Period:
    first_h, last_h = _without_strays(log.start_h)
    usual = (log.start_h >= first_h) & (log.start_h <= last_h)
    start_h, end_h = log.start_h[usual], log.end_h[usual]
    from_h = _likely_start_h(start_h, end_h) if start is None else _hours(start, "--start", log.origin)
    per_h = (start_h >= from_h).sum() / max(last_h - from_h, 1e-6)
    to_h = _likely_end_h(last_h, end_h, tick_h, per_h) if end is None else _hours(end, "--end", log.origin)
    period = Period(from_h, to_h, log.origin)
    if to_h <= from_h:
        raise InputError(f"{source}: would run {period.covers}, which is no period. Check --start and --end.")
    if to_h - from_h > 24 * MAX_DAYS:
        raise InputError(
            f"{source}: would run {period.covers}, and a fit needs a period of up to {MAX_DAYS:,} days. "
            "Check --start, --end and --time-unit."
        )
    notes = []
    if start is None and from_h:
        notes.append(
            f"The log is nearly silent before {period.spelled(from_h)}, so it is taken to begin there. "
            "Outages that began earlier count only as time down. If that is wrong, set --start."
        )
    if end is None and (log.end_h[np.isfinite(log.end_h)] > to_h).any():
        notes.append(
            f"The log is nearly silent after {period.spelled(to_h)}, so it is taken to end there. Outages "
            "that end later count as still open. If that is wrong, set --end."
        )
    if outside := int(((log.start_h >= to_h) | (log.end_h < from_h)).sum()):
        notes.append(f"The period {period.covers} leaves out {outside:,} of the log's {len(log):,} outages.")
    within_h = log.start_h[(log.start_h >= from_h) & (log.start_h < to_h)]
    edges_h = np.concatenate([[from_h], np.sort(within_h), [to_h]])
    before_h, after_h = edges_h[np.diff(edges_h).argmax() :][:2].tolist()
    silent_h, span_h = after_h - before_h, to_h - from_h
    due = len(_busy_hours(within_h)) * silent_h / max(span_h - silent_h, 1.0)
    if silent_h > _HOLE_SHARE * span_h and due > _QUIET_IN_A_HOLE / 2:
        notes.append(
            f"No outage starts from {period.spelled(before_h)} to {period.spelled(after_h)}. If the log does "
            "not cover that time, rates are too low: set --start or --end."
        )
    return Period(from_h, to_h, log.origin, tuple(notes))


def _busy_hours(start_h: Floats) -> Floats:
    """The first start of each hour that has one, so that a mass outage counts once."""
    in_order_h = np.sort(start_h)
    return in_order_h[np.unique(np.floor(in_order_h), return_index=True)[1]]


def _without_strays(start_h: Floats) -> tuple[float, float]:
    """The first and the last start, but for the few that lie far from the rest, as with a mistyped year."""
    busy_h = _busy_hours(start_h)
    few, first_h, last_h = max(2, len(busy_h) // 100), -math.inf, math.inf
    if len(busy_h) >= _LEAST_FOR_STRAYS:
        per_h = (len(busy_h) - 2 * few) / (busy_h[-1 - few] - busy_h[few])
        for place in np.flatnonzero(per_h * np.diff(busy_h) > _QUIET_IN_A_HOLE).tolist():
            if place < few:
                first_h = busy_h[place + 1]
            elif place >= len(busy_h) - 1 - few:
                last_h = min(last_h, busy_h[place] + 1)
    usual_h = start_h[(start_h >= first_h) & (start_h < last_h)]
    return float(usual_h.min()), float(usual_h.max())


def _likely_start_h(start_h: Floats, end_h: Floats) -> float:
    """An export of a period also lists older outages that lasted into it, and only those."""
    first_h, first_end_h, last_h = float(start_h.min()), float(end_h.min()), float(start_h.max())
    if first_end_h >= last_h:
        return 0.0
    later = start_h >= first_end_h
    per_h = later.sum() / (last_h - first_end_h)
    ends_due = per_h * np.maximum(first_end_h - first_h - (end_h - start_h)[later], 0).mean()
    if max(ends_due, per_h * first_h) <= _QUIET_AT_START:
        return 0.0
    from_h = first_end_h if ends_due > _QUIET_AT_START else first_h
    return from_h - from_h % 24 if per_h * (from_h % 24) <= _QUIET_TO_MIDNIGHT else from_h


def _likely_end_h(last_h: float, end_h: Floats, tick_h: float, per_h: float) -> float:
    """An export of the outages that started in a period may know of ends long after it."""
    latest_h = float(end_h[np.isfinite(end_h)].max(initial=last_h))
    to_h = (latest_h if per_h * (latest_h - last_h) <= _QUIET_AT_END else last_h) + max(tick_h, 1e-6)
    midnight_h = 24.0 * math.ceil(to_h / 24 - 1e-9)
    return midnight_h if per_h * (midnight_h - to_h) <= _QUIET_TO_MIDNIGHT else to_h


def _hours(given: Moment, flag: str, origin: datetime | None) -> float:
    try:
        days = float(given) if isinstance(given, Real | str) else math.nan
    except ValueError:
        days = math.nan
    if abs(days) <= 10 * MAX_DAYS:
        return 24 * days
    try:
        moment = datetime.fromisoformat(str(given))
    except ValueError:
        raise InputError(
            f"{flag}: should be a date such as 2024-03-30, or days from the log's time 0, not {given!r}."
        ) from None
    if origin is None:
        raise InputError(f"{flag}: is a date, but the log has none. Give days from the log's time 0.")
    if moment.tzinfo and not origin.tzinfo:
        raise InputError(f"{flag}: has a zone, but the log's times have none. Leave it out.")
    return (moment.replace(tzinfo=moment.tzinfo or origin.tzinfo) - origin).total_seconds() / 3600

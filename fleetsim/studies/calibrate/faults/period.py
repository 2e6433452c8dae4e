"""The time that a log covers. Every rate hangs on it, and no log states it."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from numbers import Real

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.run import MAX_DAYS

Moment = str | float | date
"""An ISO date, or days from the log's time 0."""

_QUIET_AT_START, _QUIET_AT_END, _QUIET_TO_MIDNIGHT = 8, 5, 3
"""A stretch with no event is taken to lie outside the log if so many were due in it."""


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
    from_h = _likely_start_h(log) if start is None else _hours(start, "--start", log.origin)
    last_h = float(log.start_h.max())
    per_h = (log.start_h >= from_h).sum() / max(last_h - from_h, 1e-6)
    to_h = _likely_end_h(log, tick_h, per_h) if end is None else _hours(end, "--end", log.origin)
    period = Period(from_h, to_h, log.origin)
    if not 0 < to_h - from_h <= 24 * MAX_DAYS:
        raise InputError(
            f"{source}: would run {period.covers}, and a fit needs a period of up to {MAX_DAYS:,} days. "
            "Check --start, --end and --time-unit."
        )
    notes = []
    if start is None and from_h:
        notes.append(
            f"No outage ends before {period.spelled(from_h)}, so the log is taken to begin there. Any that "
            "began earlier count only as time down. If that is wrong, set --start."
        )
    if end is None and (log.end_h[np.isfinite(log.end_h)] > to_h).any():
        notes.append(
            f"No outage starts after {period.spelled(last_h)}, so the log is taken to end there, and later "
            "ends count as still open. If the fleet really went on without a fault, set --end."
        )
    if outside := int(((log.start_h >= to_h) | (log.end_h < from_h)).sum()):
        notes.append(
            f"Of the log's {len(log):,} outages, {outside:,} lie outside the period {period.covers}."
        )
    if start is not None and per_h * (log.start_h.min() - from_h) > _QUIET_AT_START:
        notes.append(
            "--start is long before the first outage. If the log does not reach back, rates are too low."
        )
    if end is not None and per_h * (to_h - last_h) > _QUIET_AT_START:
        notes.append("--end is long after the last outage began. If the log stops sooner, rates are too low.")
    return Period(from_h, to_h, log.origin, tuple(notes))


def _likely_start_h(log: FaultLog) -> float:
    """An export of a period also lists older outages that lasted into it, and only those."""
    first_h, first_end_h, last_h = float(log.start_h.min()), float(log.end_h.min()), float(log.start_h.max())
    if first_end_h >= last_h:
        return 0.0
    later = log.start_h >= first_end_h
    per_h = later.sum() / (last_h - first_end_h)
    ends_due = per_h * np.maximum(first_end_h - first_h - (log.end_h - log.start_h)[later], 0).mean()
    if max(ends_due, per_h * first_h) <= _QUIET_AT_START:
        return 0.0
    from_h = first_end_h if ends_due > _QUIET_AT_START else first_h
    return from_h - from_h % 24 if per_h * (from_h % 24) <= _QUIET_TO_MIDNIGHT else from_h


def _likely_end_h(log: FaultLog, tick_h: float, per_h: float) -> float:
    """An export of the outages that started in a period may know of ends long after it."""
    last_h = float(log.start_h.max())
    ends_h = log.end_h[np.isfinite(log.end_h)]
    latest_h = float(ends_h.max(initial=last_h))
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

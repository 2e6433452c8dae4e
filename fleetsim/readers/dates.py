"""Dates in a table: ISO, US and European spellings, with or without a zone."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from fleetsim.readers.table import Table
from fleetsim.scenario.faults import DateOrder

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?", re.A)
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?P<rest>\D.*)?")
_YEAR_LAST = re.compile(r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<year>\d{4})(?P<rest>\D.*)?")
_NAMED_MONTH = (
    re.compile(r"(?P<day>\d\d?)[ -](?P<month>[a-z]{3})[a-z]*[ -](?P<year>\d{4})(?P<rest>\D.*)?", re.I),
    re.compile(r"(?P<month>[a-z]{3})[a-z]* +(?P<day>\d\d?),? (?P<year>\d{4})(?P<rest>\D.*)?", re.I),
)
_SHORT_YEAR = re.compile(r"(\d\d?[-/.](?:\d\d?|[a-z]{3})[-/.])(\d\d)(?!\d)", re.I)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +", re.I)
_YEAR_AFTER_TIME = re.compile(r"^([a-z]{3} +\d\d?) (\d\d?:.*) (\d{4})$", re.I)  # As `date` prints it.
_ZONE_NAME = re.compile(r":\d\d\b.*\b(?:(?!GMT)[A-Z]{1,3}T|MSK|[A-Z][a-z]+/[A-Z]\w+)\b")
_TIME = re.compile(
    r"(?:T|,?\s+)(?P<hour>\d\d?)(?P<tail>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?P<half>[AP]M)?"
    r"\s*(?P<utc>Z|UTC|GMT)?(?:(?P<offset>[+-]\d\d(?::?\d\d)?)(?: UTC)?)?",
    re.I,
)


def read_dates(
    table: Table, columns: Sequence[str], order: DateOrder | None, order_key: str
) -> Iterator[datetime | None]:
    """Column after column, with None for an empty cell. Either all times have a zone, or none has.

    `order_key` is the setting that the message names when days cannot be told from months.
    """
    short_years = order is not None
    order = order or _infer_order(table, columns, order_key)
    has_zone: bool | None = None
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
            try:
                moment = _parse(cell, order, short_years=short_years) if cell else None
            except ValueError:
                why = _why_no_date(cell, order, order_key, short_years=short_years)
                raise table.error(row, column, why) from None
            if moment:
                has_zone = bool(moment.tzinfo) if has_zone is None else has_zone
                if has_zone != bool(moment.tzinfo):
                    raise table.error(row, column, "differs from earlier times: give all a zone, or none.")
            yield moment


def _why_no_date(cell: str, order: DateOrder, order_key: str, *, short_years: bool) -> str:
    if _ZONE_NAME.search(cell):
        return "names its zone, and such names are not unique. Write an offset such as +02:00, or use UTC."
    if _SHORT_YEAR.match(cell) and not short_years:
        return (
            "has a two-digit year, which could be any of its parts. Save the years with four digits, "
            f"or if the year comes last, set {order_key} to day_first or month_first."
        )
    if _YEAR_LAST.fullmatch(cell) or _SHORT_YEAR.match(cell):
        return f"is not a date when read {order}. Check it, and {order_key}."
    return "is not a date such as 2024-03-30 14:05."


def _infer_order(table: Table, columns: Sequence[str], order_key: str) -> DateOrder:
    doubtful: tuple[int, str] | None = None
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
            if match := _YEAR_LAST.fullmatch(_WEEKDAY.sub("", cell) if cell[:1].isalpha() else cell):
                if int(match["b"]) > 12:
                    return "month_first"
                if int(match["a"]) > 12:
                    return "day_first"
                if match["mark"] != "." and int(match["a"]) != int(match["b"]):
                    doubtful = doubtful or (row, column)
    if doubtful:
        raise table.error(
            *doubtful, f"could be day or month first. Set {order_key} to day_first or month_first."
        )
    return "day_first"


def _parse(cell: str, order: DateOrder, *, short_years: bool) -> datetime:
    if _ISO.fullmatch(cell):
        return datetime.fromisoformat(cell)
    if cell[0].isalpha():
        cell = _YEAR_AFTER_TIME.sub(r"\1 \3 \2", _WEEKDAY.sub("", cell))
    if short_years and (match := _SHORT_YEAR.match(cell)):
        cell = f"{match[1]}{'19' if match[2] >= '69' else '20'}{cell[match.start(2) :]}"  # As POSIX has it.
    if match := _YEAR_FIRST.fullmatch(cell):
        month, day = int(match["month"]), int(match["day"])
    elif match := _YEAR_LAST.fullmatch(cell):
        first, second = int(match["a"]), int(match["b"])
        month, day = (second, first) if order == "day_first" else (first, second)
    elif match := _NAMED_MONTH[0].fullmatch(cell) or _NAMED_MONTH[1].fullmatch(cell):
        month, day = _MONTHS.index(match["month"].lower()) + 1, int(match["day"])
    else:
        return datetime.fromisoformat(cell)
    return datetime.fromisoformat(f"{match['year']}-{month:02}-{day:02}{_iso_time(match['rest'])}")


def _iso_time(text: str | None) -> str:
    if not text:
        return ""
    match = _TIME.fullmatch(text)
    if match is None:
        raise ValueError(text)
    hour, zone = int(match["hour"]), match["offset"] or ("Z" if match["utc"] else "")
    if match["half"]:
        is_pm = match["half"].upper() == "PM"
        if hour > (23 if is_pm else 12):
            raise ValueError(text)
        hour = hour % 12 + 12 * is_pm
    return f"T{hour:02}{match['tail']}{zone}"

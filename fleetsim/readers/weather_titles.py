"""The header of a table of temperatures, and the titles that it may give its columns."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from fleetsim.errors import InputError
from fleetsim.readers.table import SEPARATORS, Header, split_line, top_lines
from fleetsim.readers.times import Unit

_TIME_UNITS: dict[str, Unit | None] = {
    f"{name}{zone}": None
    for name in ("time", "timestamp", "date", "datetime")
    for zone in ("", "utc", "gmt", "local", "lst")
} | {"times": "seconds", "timemin": "minutes", "timeh": "hours", "timehours": "hours", "timedays": "days"}
_TEMPERATURE = re.compile(
    r"(?:(?:air|ambient|outdoor|outside|drybulb)?temp(?:erature)?(?:2m)?|ambient|drybulb)"
    r"(?:in)?(?:deg(?:rees?)?|o)?(?P<unit>c|f|celsius|fahrenheit)?"
)
_NEEDS = "It needs a header with the columns time, and temperature_c or temperature_f."


class Layout(NamedTuple):
    """The numbers are places in the header."""

    header: Header
    time: int
    clock: int | None
    """The time of day, where the date has a column of its own."""
    temperature: int
    time_unit: Unit | None
    fahrenheit: bool


def find_layout(text: str, source: str) -> Layout:
    if not text.strip():
        raise InputError(f"{source}: is empty.")
    problem = f"{source}: has no header row that fleetsim knows. {_NEEDS}"
    most_found = 0
    for number, line in top_lines(text):
        for separator in SEPARATORS:
            header = Header(number, separator, split_line(line, separator))
            keys = [_key(title) for title in header.titles]
            times = [place for place, key in enumerate(keys) if key in _TIME_UNITS]
            units = {p: m["unit"] for p, key in enumerate(keys) if (m := _TEMPERATURE.fullmatch(key))}
            if times and units:
                return _layout(header, times, units, f"{source}, line {number}")
            if (times or units) and len(keys) > most_found:
                most_found = len(keys)
                lacking = "temperature" if times else "time"
                problem = f"{source}, line {number}: has no column for the {lacking}. {_NEEDS}"
    raise InputError(problem)


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).casefold())


def _layout(header: Header, times: list[int], units: dict[int, str | None], where: str) -> Layout:
    scales = {place: unit[0] for place, unit in units.items() if unit}
    if not scales:
        raise InputError(
            f"{where}: the column '{header.titles[min(units)]}' has no unit. "
            "Name it temperature_c for Celsius, or temperature_f for Fahrenheit."
        )
    names = {_key(header.titles[place]).removesuffix(str(units[place])) for place in scales}
    if len(names) > 1 or len(set(scales.values())) < len(scales):
        raise _too_many(header, scales, "temperature", where)
    temperature = min(scales, key=scales.__getitem__)  # Of one quantity on both scales, Celsius.
    keys = {re.sub("(utc|gmt|local|lst)$", "", _key(header.titles[place])): place for place in times}
    if len(times) == 2 and keys.keys() == {"date", "time"}:
        time, clock = keys["date"], keys["time"]
    elif len(times) == 1:
        time, clock = times[0], None
    else:
        raise _too_many(header, times, "time", where)
    unit = _TIME_UNITS[_key(header.titles[time])]
    return Layout(header, time, clock, temperature, unit, scales[temperature] == "f")


def _too_many(header: Header, places: Collection[int], role: str, where: str) -> InputError:
    titles = " and ".join(f"'{header.titles[place]}'" for place in places)
    return InputError(f"{where}: the columns {titles} could each be the {role}. Keep one of them.")

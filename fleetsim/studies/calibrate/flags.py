"""The arguments of a fit, checked as given from Python. Messages name the flag."""

import operator
from typing import get_args

from fleetsim.errors import FLAGS, InputError, setting_name, suggest
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.validation import parse


def whole_number(value: object, flag: str, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or operator.index(value) < least:
        raise InputError(f"{flag}: should be a whole number from {least} up, not {value!r}.")
    return operator.index(value)


def check_time_flags(time_unit: TimeUnit | None, date_order: DateOrder | None) -> None:
    for flag, value, kind in (("--time-unit", time_unit, TimeUnit), ("--date-order", date_order, DateOrder)):
        if value is not None and value not in get_args(kind):
            raise InputError(f"{flag}: cannot be {value!r}. {suggest(str(value), get_args(kind))}")


def given_fleet(**keys: int | None) -> dict[str, int]:
    """Those that are set, checked as the keys of `fleet` are."""
    given = {key: value for key, value in keys.items() if value is not None}
    fleet = parse(Fleet, {"hosts": 1, **given}, lambda path: setting_name(FLAGS, path[0]))
    return {key: getattr(fleet, key) for key in given}

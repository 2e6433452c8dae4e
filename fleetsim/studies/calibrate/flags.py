"""The arguments of a fit, checked as given from Python. Messages name the flag."""

from typing import get_args

from fleetsim.errors import FLAGS, InputError, setting_name, suggest
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.validation import parse


def check_time_flags(time_unit: TimeUnit | None, date_order: DateOrder | None) -> None:
    for flag, value, kind in (("--time-unit", time_unit, TimeUnit), ("--date-order", date_order, DateOrder)):
        if value is not None and value not in get_args(kind):
            raise InputError(f"{flag}: cannot be {value!r}. {suggest(str(value), get_args(kind))}")


def given_fleet(**keys: int | None) -> dict[str, int]:
    """Those that are set, checked as the keys of `fleet` are."""
    given = {key: value for key, value in keys.items() if value is not None}
    fleet = parse(Fleet, {"hosts": 1, **given}, lambda path: setting_name(FLAGS, path[0]))
    return {key: getattr(fleet, key) for key in given}

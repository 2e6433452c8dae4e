"""A study's arguments as given from Python, where no parser has checked them."""

from numbers import Integral

from fleetsim.errors import InputError
from fleetsim.readers.step_times import shown


def whole_number(value: object, name: str, least: int, most: int | None = None) -> int:
    """`name` is what the user calls it."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < least or (most is not None and number > most):
        upper = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name}: should be a whole number from {least} {upper}, not {shown(value)}.")
    return number

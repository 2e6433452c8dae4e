"""A job's share of communication from two slowdowns, and the reverse, over ranges."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import overload

from fleetsim.errors import InputError
from fleetsim.models.comm_share import share_of, slowdown_of

Range = tuple[float, float]
Given = float | Sequence[float]

_MOST_SLOWDOWN = 1e9


@overload
def comm_fraction(job_slowdown: float, comm_slowdown: float) -> float: ...
@overload
def comm_fraction(job_slowdown: Sequence[float], comm_slowdown: Given) -> Range: ...
@overload
def comm_fraction(job_slowdown: Given, comm_slowdown: Sequence[float]) -> Range: ...
def comm_fraction(job_slowdown: Given, comm_slowdown: Given) -> float | Range:
    """The share of a run that was communication, if slowing that by one factor slows the job by the other.

    Each argument is a number or a (low, high) pair. Any pair makes the result one.
    """
    return _shaped(fraction_range(job_slowdown, comm_slowdown, str), job_slowdown, comm_slowdown)


@overload
def job_slowdown(comm_fraction: float, comm_slowdown: float) -> float: ...
@overload
def job_slowdown(comm_fraction: Sequence[float], comm_slowdown: Given) -> Range: ...
@overload
def job_slowdown(comm_fraction: Given, comm_slowdown: Sequence[float]) -> Range: ...
def job_slowdown(comm_fraction: Given, comm_slowdown: Given) -> float | Range:
    """The factor by which a job slows when its share of communication takes `comm_slowdown` times as long.

    Each argument is a number or a (low, high) pair. Any pair makes the result one.
    """
    return _shaped(slowdown_range(comm_fraction, comm_slowdown, str), comm_fraction, comm_slowdown)


def fraction_range(job_slowdown: Given, comm_slowdown: Given, name: Callable[[str], str]) -> Range:
    """`name` gives the name by which the caller's users know an argument."""
    job_key, comm_key = name("job_slowdown"), name("comm_slowdown")
    job_low, job_high = _slowdowns(job_slowdown, job_key)
    comm_low, comm_high = _slowdowns(comm_slowdown, comm_key)
    if comm_low == 1:
        raise InputError(f"{comm_key}: should be above 1, or it tells nothing of the share of communication.")
    if job_high > comm_low:
        raise InputError(
            f"{job_key}: {job_high:g} is more than the {comm_low:g} of {comm_key}, "
            "but a job cannot slow more than its communication does."
        )
    return share_of(job_low, comm_high), share_of(job_high, comm_low)


def slowdown_range(comm_fraction: Given, comm_slowdown: Given, name: Callable[[str], str]) -> Range:
    low, high = _range(comm_fraction, name("comm_fraction"), (0, 1), "a share from 0 to 1, where 0.1 is 10%")
    comm_low, comm_high = _slowdowns(comm_slowdown, name("comm_slowdown"))
    return slowdown_of(low, comm_low), slowdown_of(high, comm_high)


def _shaped(result: Range, *arguments: Given) -> float | Range:
    return result[0] if all(isinstance(argument, Real) for argument in arguments) else result


def _slowdowns(given: object, key: str) -> Range:
    return _range(given, key, (1, _MOST_SLOWDOWN), "a factor from 1 to 1e9, where 1.1 is 10% slower")


def _range(given: object, key: str, bounds: Range, meaning: str) -> Range:
    try:
        low, high = map(_number, given if isinstance(given, Iterable) else (given, given))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{key}: should be a number or a (low, high) pair (got {given!r:.60}).") from None
    for end in (low, high):
        if not bounds[0] <= end <= bounds[1]:
            raise InputError(f"{key}: should be {meaning} (got {end:g}).")
    if low > high:
        raise InputError(f"{key}: the low end comes first (got {low:g}, then {high:g}).")
    return low, high


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    return float(value)

"""The values that one varied key may take."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fleetsim.errors import InputError
from fleetsim.scenario.base import MAX_VALUE

FAULT_RATE_FACTOR = "fault_rate_factor"
"""Not a key of the scenario: it multiplies the rate of every fault."""
MAX_LISTED = 500
_MOST_STEPS = 100_000
_LINEAR_STEPS, _STEPS_A_DECADE = 50, 40
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_END = rf"\s*{NUMBER}\s*"


class Span(NamedTuple):
    low: float
    high: float
    step: float | None = None


@dataclass(frozen=True)
class Axis:
    key: str
    values: Sequence[Any]
    is_span: bool
    """If not, the values are a list, and one says nothing of the next."""
    is_geometric: bool = False

    def open_end(self, index: int) -> str | None:
        """`low` or `high`, if the value is an end of a range that could go further."""
        ends = {0: "low", len(self.values) - 1: "high"}
        return ends.get(index) if self.is_span and len(ends) > 1 and self.values[index] else None

    def order(self, index: int) -> float:
        """Listed values that are not all numbers count in the order given."""
        by_value = not self.is_span and all(type(value) in (int, float) for value in self.values)
        return float(self.values[index] if by_value else index)

    def position(self, index: int) -> float:
        return math.log(self.values[index]) if self.is_geometric else float(self.values[index])


def parse_span(text: str) -> Span | None:
    """None if it is not of the form LOW:HIGH or LOW:HIGH:STEP."""
    if not re.fullmatch(rf"{_END}:{_END}(:{_END})?", text, re.A):
        return None
    return Span(
        *(
            int(each) if re.fullmatch(r"\s*[-+]?\d{1,18}\s*", each) else float(each)
            for each in text.split(":")
        )
    )


def check_span(key: str, span: Span) -> None:
    if not all(type(each) in (int, float) and abs(each) <= MAX_VALUE for each in span if each is not None):
        raise InputError(f"--vary {key}: the ends and the step should be numbers of at most {MAX_VALUE:.0e}.")
    if span.low > span.high:
        raise InputError(f"--vary {key}: the low end comes first, as in {span.high:g}:{span.low:g}.")
    if span.step is not None and span.step <= 0:
        raise InputError(f"--vary {key}: the step should be above 0.")
    if span.step and (span.high - span.low) / span.step > _MOST_STEPS:
        raise InputError(f"--vary {key}: takes at most {_MOST_STEPS:,} steps. Make them longer.")


def whole_axis(key: str, span: Span, natural_step: int) -> Axis:
    step = span.step or natural_step
    if any(each != round(each) for each in (span.low, span.high, step)):
        raise InputError(f"--vary {key}: takes whole numbers.")
    return Axis(key, range(round(span.low), round(span.high) + 1, round(step)), is_span=True)


def real_axis(key: str, span: Span) -> Axis:
    """Round values: steps of about 6% if the ends are a factor of ten apart, or else 20 to 50 even ones."""
    low, high, step = float(span.low), float(span.high), span.step
    if step:
        steps = range(math.floor((high - low) / step + 1e-9) + 1)
        return Axis(key, [_rounded(low + n * step, 12) for n in steps], is_span=True)
    is_geometric = low > 0 and high >= 10 * low
    inner: list[float] = []
    if is_geometric:
        steps = range(*(math.ceil(_STEPS_A_DECADE * math.log10(end)) for end in (low, high)))
        inner = [_rounded(10 ** (n / _STEPS_A_DECADE), 2) for n in steps]
    elif high - low > 1e-9 * abs(high) + 1e-100:
        decade = 10.0 ** math.floor(math.log10((high - low) / _LINEAR_STEPS))
        step = next(
            n * decade for n in (1, 2, 5, 10) if n * decade * _LINEAR_STEPS >= (high - low) * (1 - 1e-9)
        )
        inner = [_rounded(n * step, 12) for n in range(math.ceil(low / step), math.ceil(high / step))]
    values = sorted({low, high, *(value for value in inner if low < value < high)})
    return Axis(key, values, is_span=True, is_geometric=is_geometric)


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")

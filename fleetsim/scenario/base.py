"""What all sections of the schema share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

MAX_VALUE = 1e12
"""No quantity goes above this, so that products of several stay finite."""


class Section(BaseModel):
    """Frozen, finite, and closed to unknown keys.

    The docstring of each field is its entry in the reference and in editors: after a change, run
    `python -m docs.generate`. Pydantic could read them too, but that adds 0.1 s to every start.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def _no_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Real = Annotated[float, BeforeValidator(_no_truth_value)]
Whole = Annotated[int, BeforeValidator(_no_truth_value)]
NonNegative = Annotated[Real, Field(ge=0, le=MAX_VALUE)]
Positive = Annotated[Real, Field(ge=1 / MAX_VALUE, le=MAX_VALUE)]
Share = Annotated[Real, Field(ge=0, le=1)]
Count = Annotated[Whole, Field(ge=0, le=10**9)]
PositiveCount = Annotated[Whole, Field(ge=1, le=10**9)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
FileName = Annotated[str, Field(min_length=1, coerce_numbers_to_str=False)]


def tag(kind: str) -> str:
    """The label of one branch of a union. The brackets let messages tell it from a key."""
    return f"<{kind}>"

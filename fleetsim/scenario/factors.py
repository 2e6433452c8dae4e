"""Factors on a rate: one for everything of a kind or one for each name, and cycles of them in time."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Discriminator, Field, Tag

from fleetsim.scenario.base import Name, Real, Section, tag

Factor = Annotated[Real, Field(ge=0, le=1e9)]
HostFactor = Annotated[Real, Field(ge=0, le=1000)]
"""It varies by host, so a run's cost grows with the largest."""

_ONE_OR_BY_NAME = Discriminator(lambda value: tag("named" if isinstance(value, dict) else "number"))
Factors = Annotated[
    Annotated[Factor, Tag(tag("number"))] | Annotated[dict[Name, Factor], Tag(tag("named"))], _ONE_OR_BY_NAME
]
HostFactors = Annotated[
    Annotated[HostFactor, Tag(tag("number"))] | Annotated[dict[Name, HostFactor], Tag(tag("named"))],
    _ONE_OR_BY_NAME,
]

Calendar = list[tuple[float, tuple[float, ...]]]
"""Each cycle of factors on a rate, after the hours that one of its factors lasts."""


def factor_for(factors: Factors, name: str) -> float:
    return factors.get(name, 1.0) if isinstance(factors, dict) else factors


@dataclass(frozen=True)
class Holds:
    count: int

    def __call__(self, factors: tuple[float, ...]) -> tuple[float, ...]:
        if len(factors) != self.count:
            raise ValueError(f"should hold {self.count} numbers, not {len(factors)}")
        return factors


class WeeklyCycle(Section):
    by_hour: Annotated[tuple[Factor, ...], AfterValidator(Holds(24))] | None = None
    """24 factors on the rate, from 00:00. They are not normalized."""
    by_weekday: Annotated[tuple[Factor, ...], AfterValidator(Holds(7))] | None = None
    """7 factors on the rate, from Monday. They are not normalized."""

    @property
    def calendar(self) -> Calendar:
        return [(step_h, cycle) for step_h, cycle in ((1.0, self.by_hour), (24.0, self.by_weekday)) if cycle]

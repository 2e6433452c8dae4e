"""A factor for everything of a kind, or one for each name."""

from typing import Annotated

from pydantic import Discriminator, Field, Tag

from fleetsim.scenario.base import Name, Real, tag

Factor = Annotated[Real, Field(ge=0, le=1e9)]

Factors = Annotated[
    Annotated[Factor, Tag(tag("number"))] | Annotated[dict[Name, Factor], Tag(tag("named"))],
    Discriminator(lambda value: tag("named" if isinstance(value, dict) else "number")),
]


def factor_for(factors: Factors, name: str) -> float:
    return factors.get(name, 1.0) if isinstance(factors, dict) else factors

"""A draw: a fixed number, or a distribution in the unit of its key."""

import math
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from fleetsim.scenario.base import NonNegative, Real, Section, tag

INSTANT_H = 1 / 3600
"""A duration with a mean below this counts as taking no time."""


class Exponential(Section):
    dist: Literal["exponential"]
    mean: NonNegative
    """The arithmetic mean."""


class Lognormal(Section):
    dist: Literal["lognormal"]
    mean: NonNegative
    """The arithmetic mean, which is above the median."""
    sigma: Annotated[Real, Field(ge=0, le=5)]
    """The standard deviation of the logarithm."""


class Weibull(Section):
    dist: Literal["weibull"]
    mean: NonNegative
    """The arithmetic mean."""
    shape: Annotated[Real, Field(ge=0.1, le=1000)]
    """Below 1 the hazard falls with time, and above 1 it rises."""


class Gamma(Section):
    dist: Literal["gamma"]
    mean: NonNegative
    """The arithmetic mean."""
    shape: Annotated[Real, Field(ge=0.01, le=1e6)]
    """The square of the mean over the variance."""


class Mixture(Section):
    """Of exponentials. The weights are relative."""

    dist: Literal["mixture"]
    weights: Annotated[tuple[NonNegative, ...], Field(min_length=1)]
    """The relative weight of each exponential."""
    means: Annotated[tuple[NonNegative, ...], Field(min_length=1)]
    """The mean of each exponential."""

    @model_validator(mode="after")
    def _weights_match_means(self) -> Self:
        if len(self.weights) != len(self.means):
            raise ValueError("needs as many weights as means")
        if not any(self.weights):
            raise ValueError("needs a weight above 0")
        return self

    @property
    def mean(self) -> float:
        return math.fsum(w * m for w, m in zip(self.weights, self.means, strict=True)) / sum(self.weights)


class Empirical(Section):
    dist: Literal["empirical"]
    values: Annotated[tuple[NonNegative, ...], Field(min_length=1)]
    """Each is equally likely."""

    @property
    def mean(self) -> float:
        return math.fsum(self.values) / len(self.values)


def _kind(value: object) -> str:
    if isinstance(value, dict):
        return tag(str(value.get("dist")))
    return tag(getattr(value, "dist", "number"))


Draw = Annotated[
    Annotated[NonNegative, Tag(tag("number"))]
    | Annotated[Exponential, Tag(tag("exponential"))]
    | Annotated[Lognormal, Tag(tag("lognormal"))]
    | Annotated[Weibull, Tag(tag("weibull"))]
    | Annotated[Gamma, Tag(tag("gamma"))]
    | Annotated[Mixture, Tag(tag("mixture"))]
    | Annotated[Empirical, Tag(tag("empirical"))],
    Discriminator(
        _kind,
        custom_error_type="draw",
        custom_error_message=(
            "should be a number, or a mapping whose 'dist' is "
            "exponential, lognormal, weibull, gamma, mixture or empirical"
        ),
    ),
]


def mean_of(draw: Draw) -> float:
    return draw if isinstance(draw, int | float) else draw.mean

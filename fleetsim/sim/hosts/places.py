"""Where in a host a fault sits."""

import math
from collections.abc import Iterator
from itertools import product

from fleetsim.scenario.bom import Bom

Lineage = tuple[tuple[str, int], ...]
"""From the outermost unit inward: each one's name, and how many its holder has."""

Place = tuple[tuple[str, int], ...]
"""The same, with which one it is. Empty for the host as a whole."""


def lineage_of(bom: Bom, unit: str | None) -> Lineage:
    return tuple((name, spec.count) for name, spec in bom.lineage(unit).items())


def units_in(lineage: Lineage) -> int:
    return math.prod(count for _, count in lineage)


def nth_place(lineage: Lineage, number: int) -> Place:
    place = []
    for name, count in reversed(lineage):
        number, index = divmod(number, count)
        place.append((name, index))
    return tuple(reversed(place))


def place_near(lineage: Lineage, u: float, near: Place = ()) -> Place:
    """The place that a uniform `u` picks, inside as many of the units of `near` as it can share."""
    indices = dict(near)
    picked = nth_place(lineage, int(u * units_in(lineage)))
    return tuple((name, indices.get(name, index)) for name, index in picked)


def places_within(lineage: Lineage, holder: Place) -> Iterator[Place]:
    if [name for name, _ in lineage[: len(holder)]] == [name for name, _ in holder]:
        inner = ([(name, index) for index in range(count)] for name, count in lineage[len(holder) :])
        yield from ((*holder, *rest) for rest in product(*inner))

"""The `bom` section: what a host is made of."""

import math
from typing import Annotated

from pydantic import Field

from fleetsim.scenario.base import Count, Name, Section, Whole

MAX_UNITS_A_HOST = 4096


class Loses(Section):
    """What a host lacks while one unit is dead. With neither, the unit is redundant."""

    accelerators: Count = 0
    nics: Count = 0


class Unit(Section):
    count: Annotated[Whole, Field(ge=1, le=MAX_UNITS_A_HOST)] = 1
    loses: Loses | None = None
    """None: the unit takes down whatever holds it."""


class Fru(Unit):
    node: Name | None = None
    part: Name


class Component(Unit):
    fru: Name


class Bom(Section):
    nodes: dict[Name, Unit] = Field(default_factory=dict)
    frus: dict[Name, Fru] = Field(default_factory=dict)
    components: dict[Name, Component] = Field(default_factory=dict)

    @property
    def units(self) -> dict[str, Unit]:
        return {**self.nodes, **self.frus, **self.components}

    def lineage(self, name: str | None) -> dict[str, Unit]:
        """The units that hold this one, outermost first, and then itself. None is the bare host."""
        if name is None:
            return {}
        unit = self.units[name]
        holder = unit.fru if isinstance(unit, Component) else unit.node if isinstance(unit, Fru) else None
        return {**self.lineage(holder), name: unit}

    def in_a_host(self, name: str | None) -> int:
        return math.prod(unit.count for unit in self.lineage(name).values())

"""The `bom` section: what a host is made of."""

import math
from typing import Annotated

from pydantic import Field

from fleetsim.scenario.base import Count, Name, Section, Whole

MAX_UNITS_A_HOST = 4096


class Loses(Section):
    """What a host lacks while one unit is dead. With neither, the unit is redundant."""

    accelerators: Count = 0
    """The accelerators that the host lacks while one such unit is dead."""
    nics: Count = 0
    """The NICs, or on a torus the links, that it lacks."""


class Unit(Section):
    count: Annotated[Whole, Field(ge=1, le=MAX_UNITS_A_HOST)] = 1
    """How many there are in each holder."""
    loses: Loses | None = None
    """What the host lacks while one is dead. With null the unit takes down its holder, and with `{}` it is
    redundant."""


class Fru(Unit):
    node: Name | None = None
    """The node that holds it. Null is the host."""
    part: Name
    """The name under `parts` that replaces it."""


class Component(Unit):
    fru: Name
    """The FRU that holds it."""


class Bom(Section):
    nodes: dict[Name, Unit] = Field(default_factory=dict)
    """The largest units of a host, such as a compute board or a smart NIC."""
    frus: dict[Name, Fru] = Field(default_factory=dict)
    """Field-replaceable units: what a technician swaps whole."""
    components: dict[Name, Component] = Field(default_factory=dict)
    """What fails inside a FRU."""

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

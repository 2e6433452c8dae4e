"""Fault modes made ready to run, and the faults that hosts carry."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from fleetsim.scenario.draws import Draw
from fleetsim.scenario.effects import Loss, loss_of
from fleetsim.scenario.faults import FaultMode
from fleetsim.scenario.playbooks import chances_along, fix_chances, playbook_for, symptom_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.hosts.places import Lineage, Place, lineage_of
from fleetsim.sim.streams import KeyedDraw, keyed, label

LINK = label("link")
"""The draw that gives a lost link its chip, and so its ring."""


@dataclass(frozen=True, slots=True, eq=False)
class Mode:
    name: str
    spec: FaultMode
    symptom: str
    lineage: Lineage
    loss: Loss
    slowdown: KeyedDraw | None
    detect_h: KeyedDraw | None
    clears_h: KeyedDraw | None
    worsens_h: KeyedDraw | None
    relapse_h: KeyedDraw | None
    fixed_by: dict[str, float]
    playbook: tuple[str, ...]
    repairable: bool
    """Some remedy of the playbook can fix it."""
    corrupts: bool
    wrong_host: float = 0.0
    of_fabric: bool = False
    """It lies outside the host, so no remedy there and no new host ends it."""


class Standing(Enum):
    REAL = auto()
    DORMANT = auto()
    """A relapse that has yet to come."""
    BLAMED = auto()
    """Another host's fault, which operators take to be this one's."""


REAL, DORMANT, BLAMED = Standing


@dataclass(slots=True, eq=False, weakref_slot=True)
class Corruption:
    """One spell of it, which goes on when a corrupt fault worsens to another."""

    key: int
    traceable: bool = True
    """Its fault is still there to be found."""


@dataclass(slots=True, eq=False)
class Fault:
    """`known` is knowledge. All else is the truth, which policies see only of known faults."""

    mode: Mode
    host: int
    key: int
    place: Place = ()
    standing: Standing = REAL
    slowdown: float = 1.0
    nics: int = 0
    accelerators: int = 0
    """Like `nics`, what it costs the host: less, where other faults cost the same units."""
    axis: int | None = None
    """Of the link that it costs on a torus. None is any."""
    leaves_slice: bool = False
    """That link leads to a host in repair, so it lies in no ring of a job that runs."""
    cuts_ring: bool = False
    fatal: bool = False
    """It has crashed the host: by its nature, or as one lost link or accelerator too many."""
    known: bool = False
    present: bool = True
    corruption: Corruption | None = None
    blamed_on: tuple["Fault", ...] = ()
    on_end: Callable[[bool], None] | None = None
    """Hears whether a part was used to end it."""

    def kills(self, place: Place) -> bool:
        depth = self.mode.loss.depth
        return depth > 0 and place[:depth] == self.place[:depth]


def link_mode(name: str) -> Mode:
    """Of a link that the fabric has lost."""
    return Mode(
        name=name,
        spec=FaultMode(effect="nic_down"),
        symptom=name,
        lineage=(),
        loss=Loss(nics=1),
        slowdown=None,
        detect_h=None,
        clears_h=None,
        worsens_h=None,
        relapse_h=None,
        fixed_by={},
        playbook=(),
        repairable=False,
        corrupts=False,
        of_fabric=True,
    )


def modes_of(scenario: Scenario) -> dict[str, Mode]:
    def optional(draw: Draw | None, name: str) -> KeyedDraw | None:
        return None if draw is None else keyed(draw, label(name))

    return {
        name: Mode(
            name=name,
            spec=spec,
            symptom=symptom_of(scenario, name),
            lineage=lineage_of(scenario.bom, spec.unit),
            loss=loss_of(scenario, name),
            slowdown=optional(spec.slowdown if spec.effect == "straggle" else None, "slowdown"),
            detect_h=optional(spec.detect_h, "detect"),
            clears_h=optional(spec.clears_h, "clear"),
            worsens_h=optional(spec.worsens_h, "worsen"),
            relapse_h=optional(spec.relapse_h, "relapse"),
            fixed_by=fix_chances(scenario, name),
            playbook=playbook_for(scenario, name),
            repairable=any(chances_along(scenario, name)),
            corrupts=spec.effect == "corrupt",
            wrong_host=spec.wrong_host,
        )
        for name, spec in scenario.faults.items()
    }

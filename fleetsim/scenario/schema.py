"""A whole scenario, and what follows from several of its sections together."""

from typing import Annotated

from pydantic import Field, field_validator

from fleetsim.scenario.base import Name, Section, Whole
from fleetsim.scenario.bom import Bom
from fleetsim.scenario.changes import Campaign, Incident, Regime
from fleetsim.scenario.costs import Costs
from fleetsim.scenario.diagnosis import Diagnosis
from fleetsim.scenario.faults import FabricFault, FaultMode, Replay
from fleetsim.scenario.hardware import Fleet, Network
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.loadings import Loadings
from fleetsim.scenario.policy import Policy
from fleetsim.scenario.queue import Queue, Scheduling
from fleetsim.scenario.repair import Part, Repair
from fleetsim.scenario.run import Run
from fleetsim.scenario.services import Service
from fleetsim.scenario.site import Ambient, Cooling, Grid, Power, Storage
from fleetsim.version import FORMAT


class Header(Section):
    """What every scenario file starts with."""

    format: Annotated[Whole, Field(ge=1, le=FORMAT)] = FORMAT
    """The version of this file format."""
    description: str = ""
    """Its first line titles the results."""
    run: Run = Run()
    """How long to simulate, how often, and what to keep."""

    @field_validator("description", mode="before")
    @classmethod
    def _blank(cls, description: object) -> object:
        return "" if description is None else description


class Scenario(Header):
    """A checked, frozen scenario of one cluster. Its attributes are the keys of the file."""

    fleet: Fleet
    """The hosts, which are all of one type. A mixed fleet is several clusters."""
    bom: Bom = Bom()
    """The bill of materials: what a host is made of."""
    network: Network = Network()
    """What joins the hosts, and the AllReduce that runs on it."""
    faults: dict[Name, FaultMode] = Field(default_factory=dict)
    """What can go wrong with a host."""
    fabric_faults: dict[Name, FabricFault] = Field(default_factory=dict)
    """What can go wrong with the cables and optical switches of a torus."""
    incidents: dict[Name, Incident] = Field(default_factory=dict)
    """Events on top of the faults, at a set time or at random."""
    regimes: dict[Name, Regime] = Field(default_factory=dict)
    """Spells, such as calm and stormy, that scale the fault rates of the whole fleet."""
    campaigns: dict[Name, Campaign] = Field(default_factory=dict)
    """Remedies that are rolled out to every host, such as new firmware."""
    replay: Replay = Replay()
    """A log of real outages to play back."""
    diagnosis: Diagnosis = Diagnosis()
    """Tests, and the beliefs at which operators act."""
    repair: Repair = Repair()
    """Remedies, and the people who apply them."""
    parts: dict[Name, Part] = Field(default_factory=dict)
    """Spare parts and their supply."""
    jobs: dict[Name, Job] = Field(default_factory=dict)
    """Long training jobs, which are there from the start. Each needs one of `hosts`, `accelerators` and
    `shape`. Those that do not all fit at once wait their turn."""
    services: dict[Name, Service] = Field(default_factory=dict)
    """Inference: replicas behind one queue of requests."""
    queue: Queue = Queue()
    """Jobs that arrive, wait, run and leave."""
    scheduler: Scheduling = Scheduling()
    """The rules by which all jobs get hosts."""
    policy: Policy = Policy()
    """Operators' decisions. Each is a name, or a mapping of `name` and that policy's parameters."""
    power: Power = Power()
    """What the hardware draws, and the limits on it."""
    cooling: Cooling = Cooling()
    """How the weather changes the site's efficiency and capacity."""
    ambient: Ambient = Ambient()
    """The outdoor temperature."""
    grid: Grid = Grid()
    """What stands between a failure of the utility and the hosts."""
    storage: Storage = Storage()
    """The checkpoint store."""
    costs: Costs = Costs()
    """Prices. Those of parts and the shifts' wage factors are with the parts and the shifts."""
    uncertainty: dict[Name, Loadings] = Field(default_factory=dict)
    """For each source of error, by dotted key, what one standard error of the source adds to that key's
    logarithm or log-odds."""


def headline_job(scenario: Scenario) -> str | None:
    return scenario.run.headline_job or next(iter(scenario.jobs), None)


def headline_service(scenario: Scenario) -> str | None:
    return scenario.run.headline_service or next(iter(scenario.services), None)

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
    description: str = ""
    run: Run = Run()

    @field_validator("description", mode="before")
    @classmethod
    def _blank(cls, description: object) -> object:
        return "" if description is None else description


class Scenario(Header):
    """A checked, frozen scenario of one cluster. Its attributes are the keys of the file."""

    fleet: Fleet
    bom: Bom = Bom()
    network: Network = Network()
    faults: dict[Name, FaultMode] = Field(default_factory=dict)
    fabric_faults: dict[Name, FabricFault] = Field(default_factory=dict)
    incidents: dict[Name, Incident] = Field(default_factory=dict)
    regimes: dict[Name, Regime] = Field(default_factory=dict)
    campaigns: dict[Name, Campaign] = Field(default_factory=dict)
    replay: Replay = Replay()
    diagnosis: Diagnosis = Diagnosis()
    repair: Repair = Repair()
    parts: dict[Name, Part] = Field(default_factory=dict)
    jobs: dict[Name, Job] = Field(default_factory=dict)
    services: dict[Name, Service] = Field(default_factory=dict)
    queue: Queue = Queue()
    scheduler: Scheduling = Scheduling()
    policy: Policy = Policy()
    power: Power = Power()
    cooling: Cooling = Cooling()
    ambient: Ambient = Ambient()
    grid: Grid = Grid()
    storage: Storage = Storage()
    costs: Costs = Costs()
    uncertainty: dict[Name, Loadings] = Field(default_factory=dict)


def headline_job(scenario: Scenario) -> str | None:
    return scenario.run.headline_job or next(iter(scenario.jobs), None)


def headline_service(scenario: Scenario) -> str | None:
    return scenario.run.headline_service or next(iter(scenario.services), None)

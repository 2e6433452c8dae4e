"""The `fleet` and `network` sections."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator

from fleetsim.scenario.base import MAX_VALUE, NonNegative, Positive, Real, Section, Share, Whole
from fleetsim.scenario.run import MAX_DAYS

MAX_HOSTS = 4_194_304
MAX_PER_UNIT = 4096

TOPOLOGY = ("network", "topology")
PROFILE_KEYS = (
    ("fleet", "accelerators_per_host"),
    ("fleet", "nics_per_host"),
    ("network", "nic_gbit_s"),
    ("network", "latency_us"),
    ("network", "intra_host_gbyte_s"),
    ("network", "intra_host_latency_us"),
)
"""Those that a topology's profile can fill."""

TopologyKind = Literal["HubAndSpoke", "DGX2", "NDv2", "custom"]
TOPOLOGY_KINDS = get_args(TopologyKind)

HostCount = Annotated[Whole, Field(ge=1, le=MAX_HOSTS)]
PerUnit = Annotated[Whole, Field(ge=1, le=MAX_PER_UNIT)]


class Fleet(Section):
    hosts: HostCount
    accelerators_per_host: PerUnit = 8
    nics_per_host: PerUnit = 8
    hosts_per_rack: PerUnit = 1
    age_days: Annotated[Real, Field(ge=0, le=MAX_DAYS)] = 0.0
    lemon_share: Share = 0.0

    @property
    def racks(self) -> int:
        """The last may be short."""
        return -(-self.hosts // self.hosts_per_rack)

    def hosts_in_rack(self, rack: int) -> range:
        return range(rack * self.hosts_per_rack, min((rack + 1) * self.hosts_per_rack, self.hosts))

    @property
    def accelerators(self) -> int:
        return self.hosts * self.accelerators_per_host


def topology_kind(typed: object) -> object:
    """In its usual capitals, if it is one."""
    return next((kind for kind in TOPOLOGY_KINDS if kind.lower() == str(typed).strip().lower()), typed)


class Topology(Section):
    """A profile of one host, and how to read it. What is null comes from the file."""

    file: Annotated[str, Field(min_length=1)]
    kind: Annotated[TopologyKind, BeforeValidator(topology_kind)] | None = None
    chunk_bytes: Annotated[Whole, Field(ge=1, le=int(MAX_VALUE))] | None = None
    scale: Positive | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if not isinstance(value, str | dict | cls):
            raise ValueError("should be a shipped name, a path, or a mapping with a file")
        return {"file": value} if isinstance(value, str) else value


class Network(Section):
    kind: Literal["switched", "torus"] = "switched"
    topology: Topology | None = None
    collective: Literal["ring", "tree", "r2ccl", "optcc", "best"] = "ring"
    latency_us: NonNegative = 0.0
    nic_gbit_s: Positive = 400.0
    intra_host_gbyte_s: Positive | None = None
    intra_host_latency_us: NonNegative = 0.0
    link_gbyte_s: Positive = 45.0
    hosts_per_cube: PerUnit = 16
    wiring: Literal["ocs", "static"] = "ocs"
    optical_switches: PerUnit = 48
    racks_per_switch: HostCount = 1

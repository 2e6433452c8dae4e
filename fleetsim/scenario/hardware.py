"""The `fleet` and `network` sections."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator

from fleetsim.scenario.base import MAX_VALUE, FileName, NonNegative, Positive, Real, Section, Share, Whole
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
    """Those that no job holds are the spares. On a torus, a whole number of cubes."""
    accelerators_per_host: PerUnit = 8
    """GPUs or chips in each host."""
    nics_per_host: PerUnit = 8
    """Switched: together they are the host's port to the fabric."""
    hosts_per_rack: PerUnit = 1
    """Consecutive hosts share a rack, for faults, domains, travel and visits."""
    age_days: Annotated[Real, Field(ge=0, le=MAX_DAYS)] = 0.0
    """The age of every unit when the warm-up starts."""
    lemon_share: Share = 0.0
    """The chance that a host is a lemon, on which each fault's `lemon_factor` holds."""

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

    file: FileName
    """A shipped name, or the path of a profile."""
    kind: Annotated[TopologyKind, BeforeValidator(topology_kind)] | None = None
    """How the links inside the host are wired. Null takes it from the file."""
    chunk_bytes: Annotated[Whole, Field(ge=1, le=int(MAX_VALUE))] | None = None
    """The bytes that the profile's betas are the time of. Null takes it from the file."""
    scale: Positive | None = None
    """The profile's costs over microseconds. Null takes it from the file."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if not isinstance(value, str | dict | cls):
            raise ValueError("should be a shipped name, a path, or a mapping with a file")
        return {"file": value} if isinstance(value, str) else value


class Network(Section):
    kind: Literal["switched", "torus"] = "switched"
    """A non-blocking switched fabric, or a pod of cubes wired as a 3D torus."""
    topology: Topology | None = None
    """Switched: a TACCL profile of one host, which fills in its counts, speeds and latencies. A name or a
    path stands for `{file: ...}`."""
    collective: Literal["ring", "tree", "r2ccl", "optcc", "best"] = "ring"
    """Switched: the AllReduce algorithm. `best` is the quickest of the others."""
    latency_us: NonNegative = 0.0
    """Of a hop between hosts, or on a torus between chips. It counts even with no gradient."""
    nic_gbit_s: Positive = 400.0
    """Switched: the speed of one NIC."""
    intra_host_gbyte_s: Positive | None = None
    """Switched: the bus bandwidth of an AllReduce inside a host. Null is unlimited."""
    intra_host_latency_us: NonNegative = 0.0
    """Switched: of a hop inside a host."""
    link_gbyte_s: Positive = 45.0
    """Torus: the speed of one link, one way."""
    hosts_per_cube: PerUnit = 16
    """Torus: a slice of a cube or more takes whole cubes, and a smaller one a box of hosts inside one."""
    wiring: Literal["ocs", "static"] = "ocs"
    """Torus: with `ocs` (optical switches) any cubes make a slice, and with `static` only a box of them."""
    optical_switches: PerUnit = 48
    """Torus: how many there are to fail."""
    racks_per_switch: HostCount = 1
    """The racks that an incident on a switch takes."""

"""The shapes of a torus pod, and the room that a job needs in a fleet."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from fleetsim.errors import InputError
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import Entry

Shape = tuple[int, int, int]


@dataclass(frozen=True)
class Pod:
    """Chips in a host, hosts in a cube and cubes in the pod, each as nearly cubic as can be."""

    host_chips: Shape
    cube_hosts: Shape
    cubes: Shape
    static: bool

    @property
    def cube_chips(self) -> Shape:
        return scaled(self.host_chips, self.cube_hosts)

    @property
    def hosts_per_cube(self) -> int:
        return math.prod(self.cube_hosts)


@dataclass(frozen=True)
class Footprint:
    """What a job asks for. On a torus, `boxes` are its orientations, in cubes or else in hosts."""

    hosts: int
    whole_cubes: bool = False
    boxes: tuple[Shape, ...] = ()
    share: int = 0
    """The accelerators of a job that is smaller than a host, and so shares one."""

    def accelerators(self, per_host: int) -> int:
        return self.share or self.hosts * per_host


def scaled(unit: Shape, counts: Shape) -> Shape:
    return (unit[0] * counts[0], unit[1] * counts[1], unit[2] * counts[2])


def coordinates(index: int, shape: Shape) -> Shape:
    rest, z = divmod(index, shape[2])
    x, y = divmod(rest, shape[1])
    return x, y, z


def spell(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape))


def pod_of(scenario: Scenario) -> Pod:
    fleet, per_cube = scenario.fleet, scenario.network.hosts_per_cube
    if fleet.hosts % per_cube:
        raise InputError(
            f"fleet.hosts: a torus is made of whole cubes, so it should be a multiple of "
            f"network.hosts_per_cube ({per_cube}), not {fleet.hosts}."
        )
    short, middle, long = _most_cubic((1, 1, 1), _factorings(fleet.accelerators_per_host))
    host_chips = (long, middle, short)
    cube_hosts = _most_cubic(host_chips, _factorings(per_cube))
    cubes = _most_cubic(scaled(host_chips, cube_hosts), _factorings(fleet.hosts // per_cube))
    return Pod(host_chips, cube_hosts, cubes, static=scenario.network.wiring == "static")


def footprint_of(scenario: Scenario, entry: Entry) -> Footprint:
    """Raises InputError if the job or replica could not run even on an empty, healthy fleet."""
    (key, accelerators), shape = size_of(scenario, entry), entry.job.shape
    hosts, share = divmod(accelerators, scenario.fleet.accelerators_per_host)
    if share and shape and not hosts:
        raise InputError(f"{key}: is smaller than a host. Give the job accelerators: {share} in its place.")
    if share and hosts:
        raise InputError(
            f"{key}: only a job given as fewer accelerators than a host has can share one, and "
            f"{accelerators} is not a multiple of fleet.accelerators_per_host "
            f"({scenario.fleet.accelerators_per_host})."
        )
    hosts = hosts or 1
    if hosts > hosts_for_jobs(scenario):
        raise InputError(f"{key}: the job needs {hosts} hosts, but {say_hosts_for_jobs(scenario)}.")
    if scenario.network.kind == "torus":
        return replace(_slice(pod_of(scenario), key, hosts, shape), share=share)
    if shape:
        raise InputError(f"{key}: only a torus has shapes. Give the job hosts or accelerators instead.")
    return Footprint(hosts, share=share)


def footprint_for(scenario: Scenario, accelerators: int) -> Footprint | None:
    """The least that holds so many. None if that is more than jobs can have."""
    per_host = scenario.fleet.accelerators_per_host
    hosts = range(-(-accelerators // per_host), hosts_for_jobs(scenario) + 1)
    footprint = next(footprints_among(scenario, hosts), None)
    return replace(footprint, share=accelerators) if footprint and accelerators < per_host else footprint


def footprints_among(scenario: Scenario, hosts: Iterable[int]) -> Iterator[Footprint]:
    """For each of these numbers of hosts that a job can have."""
    if scenario.network.kind == "switched":
        yield from map(Footprint, hosts)
        return
    pod = pod_of(scenario)
    for count in hosts:
        if count < pod.hosts_per_cube or not count % pod.hosts_per_cube:
            with suppress(InputError):
                yield _slice(pod, "", count, None)


def hosts_for_jobs(scenario: Scenario) -> int:
    return scenario.fleet.hosts - scenario.scheduler.hot_spares - scenario.scheduler.cold_spares


def say_hosts_for_jobs(scenario: Scenario) -> str:
    spares = scenario.fleet.hosts - hosts_for_jobs(scenario)
    less = f", of which scheduler.hot_spares and cold_spares keep {spares}" if spares else ""
    return f"fleet.hosts is {scenario.fleet.hosts}{less}"


def size_of(scenario: Scenario, entry: Entry) -> tuple[str, int]:
    """In accelerators, after the key that gives it."""
    job, per_host = entry.job, scenario.fleet.accelerators_per_host
    sizes = {
        "hosts": job.hosts and job.hosts * per_host,
        "accelerators": job.accelerators,
        "shape": job.shape and math.prod(job.shape),
    }
    given = {key: size for key, size in sizes.items() if size}
    key, accelerators = next(iter(given.items()))
    if len(set(given.values())) > 1:
        raise InputError(f"{entry.key}: its {' and '.join(given)} give different sizes. Keep one of them.")
    each = "_per_replica" if entry.section == "services" else ""
    return f"{entry.key}.{'shape' if job.shape else key}{each}", accelerators


def _slice(pod: Pod, key: str, hosts: int, shape: tuple[int, ...] | None) -> Footprint:
    whole_cubes = hosts >= pod.hosts_per_cube
    if whole_cubes and hosts % pod.hosts_per_cube:
        raise InputError(
            f"{key}: a slice of a cube or more takes whole cubes of {pod.hosts_per_cube} hosts "
            f"({spell(pod.cube_chips)} chips), and {hosts} hosts is not a multiple of that."
        )
    if whole_cubes:
        unit, units, room = pod.cube_chips, hosts // pod.hosts_per_cube, pod.cubes
    else:
        unit, units, room = pod.host_chips, hosts, pod.cube_hosts
    bounded = pod.static or not whole_cubes
    boxes = [b for b in _factorings(units) if not bounded or all(map(int.__le__, b, room))]
    if boxes:
        turns = set(permutations(shape or scaled(unit, _most_cubic(unit, boxes))))
        boxes = [box for box in boxes if scaled(unit, box) in turns]
    if not boxes:
        what = f"{spell(shape)} chips" if shape else f"{hosts} hosts"
        block, space = ("cubes", "the static pod") if whole_cubes else ("hosts", "a cube")
        inside = f" inside {space} ({spell(scaled(unit, room))} chips)" if bounded else ""
        raise InputError(f"{key}: {what} make no box of whole {block} ({spell(unit)} chips each){inside}.")
    return Footprint(hosts, whole_cubes, tuple(boxes))


def _factorings(n: int) -> Iterator[Shape]:
    small = [d for d in range(1, math.isqrt(n) + 1) if n % d == 0]
    divisors = sorted({*small, *(n // d for d in small)})
    return ((x, y, n // (x * y)) for x in divisors for y in divisors if n % (x * y) == 0)


def _most_cubic(unit: Shape, boxes: Iterable[Shape]) -> Shape:
    return min(boxes, key=lambda box: (sum(scaled(unit, box)), max(scaled(unit, box)), box))

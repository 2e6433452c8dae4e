"""Placement on a pod of cubes."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.scenario.geometry import Footprint, Pod, Shape
from fleetsim.sim.capacity.layout import Layout
from fleetsim.sim.capacity.placement import (
    CLEAN,
    CORDONED,
    DOWN,
    HELD,
    SUSPECT,
    Allocation,
    Move,
    Site,
    Spares,
    Statuses,
    Swap,
    cheapest_units,
)
from fleetsim.sim.capacity.pool import Numbers, Pool


class TorusPlacement:
    """Behind optical switches any whole cubes make a slice. All other slices are boxes in a grid:
    of cubes in a statically wired pod, or of hosts inside one cube."""

    def __init__(self, statuses: Statuses, pod: Pod, vacated: Collection[Allocation]) -> None:
        """`vacated` is a live view of what waiting jobs last held."""
        self._vacated = vacated
        self._statuses, self._pod, self._size = statuses, pod, pod.hosts_per_cube
        cubes = len(statuses.of) // self._size
        self._worst_in_cube = np.zeros(cubes, dtype=np.uint8)
        self.spares = Spares(cubes, self._size)
        self._broken_into = Pool(cubes)  # Cubes with some free hosts, but not all.
        self._stranded_in_cube = [0] * cubes
        self.stranded_hosts = 0

    def changed(self, host: int) -> None:
        cube = host // self._size
        statuses = self._statuses.of[cube * self._size : (cube + 1) * self._size]
        worst = max(statuses)
        self._worst_in_cube[cube] = worst
        self.spares.set(cube, worst)
        self._broken_into.set(cube, min(statuses) <= SUSPECT < worst)
        stranded = sum(map(statuses.count, (CLEAN, SUSPECT, CORDONED))) if worst > HELD else 0
        self.stranded_hosts += stranded - self._stranded_in_cube[cube]
        self._stranded_in_cube[cube] = stranded

    def changed_many(self, hosts: Numbers) -> None:
        for cube in np.unique(hosts // self._size).tolist():
            self.changed(cube * self._size)

    def find(self, footprint: Footprint) -> Site | None:
        if self._is_boxed(footprint):
            return self._find_box(footprint, None, (), (CLEAN, SUSPECT))
        return self._site_of(footprint, self.spares.choose(footprint.hosts // self._size))

    def cheapest(self, footprint: Footprint, costs: Floats) -> Site | None:
        by_cube = costs.reshape(-1, self._size).copy()
        by_cube[list(self._reserved_against(footprint))] = np.inf
        if not self._is_boxed(footprint):
            return self._site_of(
                footprint, cheapest_units(by_cube.max(axis=1), footprint.hosts // self._size)
            )
        costs = by_cube.max(axis=1) if footprint.whole_cubes else by_cube.ravel()
        return self._cheapest_box(footprint, np.arange(len(costs)), costs)

    def mend(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        if self._is_boxed(allocation.footprint):
            if allocation.lost:
                return self._find_box(allocation.footprint, allocation, suspects, (CLEAN, SUSPECT))
            clean = self._find_box(allocation.footprint, allocation, suspects, (CLEAN,)) if suspects else None
            return clean or Swap([], [])
        dead = sorted({host // self._size for host in allocation.lost})
        slow = [cube for cube in dict.fromkeys(host // self._size for host in suspects) if cube not in dead]
        cubes = self.spares.replace(dead, slow)
        if cubes is None:
            return None
        return Swap(self._hosts_of(cubes.leaving).tolist(), self._hosts_of(cubes.joining).tolist())

    def _is_boxed(self, footprint: Footprint) -> bool:
        return self._pod.static or not footprint.whole_cubes

    def _site_of(self, footprint: Footprint, cubes: Numbers | None) -> Site | None:
        return (
            None
            if cubes is None
            else Site(self._hosts_of(cubes), Layout(self._pod, footprint.boxes[0], True))
        )

    def _hosts_of(self, cubes: Numbers | list[int]) -> Numbers:
        return (np.asarray(cubes, dtype=np.int64)[:, None] * self._size + np.arange(self._size)).ravel()

    def _find_box(
        self, footprint: Footprint, own: Allocation | None, suspects: Sequence[int], tolerated: Iterable[int]
    ) -> Site | None:
        """Try each worst `tolerated` status in turn. A job's `own` hosts count as free, `suspects` too."""
        reserved = self._reserved_against(footprint)
        if footprint.whole_cubes:
            units, statuses = np.arange(len(self._worst_in_cube)), self._worst_in_cube.copy()
            statuses[list(reserved)] = HELD
        else:
            units = self._hosts_of(self._cubes_for_small_slice(own, reserved))
            statuses = self._statuses.array[units]
        if own:
            unit_size = self._size if footprint.whole_cubes else 1
            for status, hosts in ((CLEAN, own.hosts), (SUSPECT, suspects), (DOWN, list(own.lost))):
                if len(hosts):
                    named = np.asarray(hosts, dtype=np.int64) // unit_size
                    statuses[named if footprint.whole_cubes else np.isin(units, named)] = status
        for worst in tolerated:
            if site := self._cheapest_box(footprint, units, np.where(statuses <= worst, 0.0, np.inf)):
                return site
        return None

    def _cheapest_box(self, footprint: Footprint, units: Numbers, costs: Floats) -> Site | None:
        """Among cubes in the pod, or among the hosts of some cubes. Of equals, the first."""
        if np.count_nonzero(costs < np.inf) < math.prod(footprint.boxes[0]):
            return None
        grids = costs.reshape(-1, *(self._pod.cubes if footprint.whole_cubes else self._pod.cube_hosts))
        found = [(*best, box) for box in footprint.boxes if (best := _cheapest_window(grids, box))]
        if not found:
            return None
        _, cells, box = min(found, key=lambda each: (each[0], each[1][0], each[1][-1]))
        hosts = self._hosts_of(units[cells]) if footprint.whole_cubes else units[cells]
        return Site(hosts, Layout(self._pod, box, footprint.whole_cubes))

    def _reserved_against(self, footprint: Footprint) -> set[int]:
        """The cubes that larger jobs wait for. Nothing would ever move a small job out of them again."""
        if not self._pod.static:
            return set()
        larger = (old for old in self._vacated if old.footprint.hosts > footprint.hosts)
        return {
            cube
            for old in larger
            if old.footprint.whole_cubes
            for cube in (old.hosts[:: self._size] // self._size).tolist()
        }

    def _cubes_for_small_slice(self, own: Allocation | None, reserved: set[int]) -> list[int]:
        """In order of preference: a whole cube is broken into last."""
        free = self._broken_into.lowest(len(self._broken_into))
        for whole in (self.spares.clean, self.spares.suspect):
            free += whole.lowest(1 + len(reserved))
        cubes = [int(own.hosts[0]) // self._size] if own else []
        return list(dict.fromkeys(cubes + [cube for cube in free if cube not in reserved]))


def _cheapest_window(grids: Floats, box: Shape) -> tuple[float, Numbers] | None:
    """In a stack of 3D grids, the least cost that a box's dearest cell can have, and its flat indices."""
    corners = grids
    for axis, length in enumerate(box, start=1):
        if length > 1:
            lines = corners.swapaxes(0, axis)
            for _ in range(length - 1):
                lines = np.maximum(lines[:-1], lines[1:])
            corners = lines.swapaxes(0, axis)
    if not corners.size or (cost := float(corners.min())) == np.inf:
        return None
    grid, x, y, z = np.unravel_index(corners.argmin(), corners.shape)
    numbers = np.arange(grids.size).reshape(grids.shape)
    return cost, numbers[grid, x : x + box[0], y : y + box[1], z : z + box[2]].ravel()

"""Placement on a pod of cubes."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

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
        self._spare_cubes = Spares(cubes)
        self._broken_into = Pool(cubes)  # Cubes with some free hosts, but not all.
        self._stranded_in_cube = [0] * cubes
        self.stranded_hosts = 0

    def changed(self, host: int) -> None:
        cube = host // self._size
        statuses = self._statuses.of[cube * self._size : (cube + 1) * self._size]
        worst = max(statuses)
        self._worst_in_cube[cube] = worst
        self._spare_cubes.set(cube, worst)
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
        cubes = self._spare_cubes.choose(footprint.hosts // self._size)
        return (
            None
            if cubes is None
            else Site(self._hosts_of(cubes), Layout(self._pod, footprint.boxes[0], True))
        )

    def mend(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        if self._is_boxed(allocation.footprint):
            if allocation.lost:
                return self._find_box(allocation.footprint, allocation, suspects, (CLEAN, SUSPECT))
            clean = self._find_box(allocation.footprint, allocation, suspects, (CLEAN,)) if suspects else None
            return clean or Swap([], [])
        dead = sorted({host // self._size for host in allocation.lost})
        slow = [cube for cube in dict.fromkeys(host // self._size for host in suspects) if cube not in dead]
        cubes = self._spare_cubes.replace(dead, slow)
        if cubes is None:
            return None
        return Swap(self._hosts_of(cubes.leaving).tolist(), self._hosts_of(cubes.joining).tolist())

    def _is_boxed(self, footprint: Footprint) -> bool:
        return self._pod.static or not footprint.whole_cubes

    def _hosts_of(self, cubes: Numbers | list[int]) -> Numbers:
        return (np.asarray(cubes, dtype=np.int64)[:, None] * self._size + np.arange(self._size)).ravel()

    def _find_box(
        self, footprint: Footprint, own: Allocation | None, suspects: Sequence[int], tolerated: Iterable[int]
    ) -> Site | None:
        """Try each worst `tolerated` status in turn. A job's `own` hosts count as free, `suspects` too."""
        reserved = self._reserved_against(footprint)
        if footprint.whole_cubes:
            units, statuses, grid = (
                np.arange(len(self._worst_in_cube)),
                self._worst_in_cube.copy(),
                self._pod.cubes,
            )
            statuses[list(reserved)] = HELD
        else:
            units, grid = self._hosts_of(self._cubes_for_small_slice(own, reserved)), self._pod.cube_hosts
            statuses = self._statuses.array[units]
        if own:
            unit_size = self._size if footprint.whole_cubes else 1
            for status, hosts in ((CLEAN, own.hosts), (SUSPECT, suspects), (DOWN, list(own.lost))):
                statuses[np.isin(units, np.asarray(hosts, dtype=np.int64) // unit_size)] = status
        for worst in tolerated:
            if found := _first_box((statuses <= worst).reshape(-1, *grid), footprint.boxes):
                chosen, box = units[found[0]], found[1]
                hosts = self._hosts_of(chosen) if footprint.whole_cubes else chosen
                return Site(hosts, Layout(self._pod, box, footprint.whole_cubes))
        return None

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
        for whole in (self._spare_cubes.clean, self._spare_cubes.suspect):
            free += whole.lowest(1 + len(reserved))
        cubes = [int(own.hosts[0]) // self._size] if own else []
        return list(dict.fromkeys(cubes + [cube for cube in free if cube not in reserved]))


def _first_box(usable: NDArray[np.bool_], boxes: Iterable[Shape]) -> tuple[Numbers, Shape] | None:
    """In a stack of 3D grids, the flat indices and shape of the lowest-numbered box of usable cells."""
    found = []
    for box in boxes:
        corners = usable
        for axis, length in enumerate(box, start=1):
            corners = np.asarray(sliding_window_view(corners, length, axis=axis).all(axis=-1))
        if corners.any():
            grid, x, y, z = np.unravel_index(corners.argmax(), corners.shape)
            numbers = np.arange(usable.size).reshape(usable.shape)
            found.append((numbers[grid, x : x + box[0], y : y + box[1], z : z + box[2]].ravel(), box))
    return min(found, key=lambda pair: (pair[0][0], pair[0][-1]), default=None)

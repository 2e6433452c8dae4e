"""Where a slice's hosts and links lie on its torus."""

from dataclasses import dataclass
from typing import NamedTuple

from fleetsim.scenario.geometry import Pod, Shape, coordinates, scaled


class Ring(NamedTuple):
    """The chips along one axis at fixed other coordinates. With none, it stands for the axis alone."""

    axis: int
    across: tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    """A box of cubes, or of hosts inside one cube. Ranks run through it with the last axis fastest."""

    pod: Pod
    box: Shape
    whole_cubes: bool

    @property
    def chips(self) -> Shape:
        return scaled(self.pod.cube_chips if self.whole_cubes else self.pod.host_chips, self.box)

    @property
    def wraps(self) -> tuple[bool, ...]:
        return tuple(
            self.whole_cubes and (not self.pod.static or length == span)
            for length, span in zip(self.box, self.pod.cubes, strict=True)
        )

    def ring_of(self, rank: int, u: float, along: int | None = None) -> Ring | None:
        """The ring of the link that a uniform `u` picks among this host's, or among those `along` one axis.

        None if the slice uses no such link.
        """
        axes = [axis for axis, length in enumerate(self.chips) if length > 1 and along in (None, axis)]
        if not axes:
            return None
        host_chips = self.pod.host_chips
        chip, which = divmod(int(u * host_chips[0] * host_chips[1] * host_chips[2] * len(axes)), len(axes))
        origin = scaled(host_chips, self._host_coordinates(rank))
        at = [a + b for a, b in zip(origin, coordinates(chip, host_chips), strict=True)]
        del at[axes[which]]
        return Ring(axes[which], tuple(at))

    def _host_coordinates(self, rank: int) -> Shape:
        if not self.whole_cubes:
            return coordinates(rank, self.box)
        cube, within = divmod(rank, self.pod.hosts_per_cube)
        corner = scaled(self.pod.cube_hosts, coordinates(cube, self.box))
        x, y, z = coordinates(within, self.pod.cube_hosts)
        return corner[0] + x, corner[1] + y, corner[2] + z

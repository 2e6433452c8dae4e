"""Which hosts of a torus are wired to one another."""

from fleetsim.scenario.geometry import Pod, Shape, coordinates, scaled

AXES = 3


def links_of(pod: Pod, host: int) -> list[tuple[int, int]]:
    """Each neighbor, with the axis along which it lies.

    Static wiring joins cubes face to face. Optical switches join no other cube to one that has a host
    out, so there the cube is a torus of its own.
    """
    cube, within = divmod(host, pod.hosts_per_cube)
    cubes, first_cube = (pod.cubes, 0) if pod.static else ((1, 1, 1), cube)
    corner = scaled(pod.cube_hosts, coordinates(cube - first_cube, cubes))
    here = [a + b for a, b in zip(corner, coordinates(within, pod.cube_hosts), strict=True)]
    links = set()
    for axis, length in enumerate(scaled(pod.cube_hosts, cubes)):
        for step in (-1, 1):
            there = [(at + step) % length if a == axis else at for a, at in enumerate(here)]
            outer, inner = zip(*map(divmod, there, pod.cube_hosts), strict=True)
            other = (first_cube + _index(outer, cubes)) * pod.hosts_per_cube + _index(inner, pod.cube_hosts)
            if other != host:
                links.add((other, axis))
    return sorted(links)


def neighbors_of(pod: Pod, host: int) -> tuple[int, ...]:
    """Every host has as many."""
    return tuple(other for other, _ in links_of(pod, host))


def _index(at: tuple[int, ...], shape: Shape) -> int:
    return (at[0] * shape[1] + at[1]) * shape[2] + at[2]

"""The map of a pod: a square for each host, in a tile for each cube."""

import math
from typing import Any, NamedTuple

from fleetsim.report import colors
from fleetsim.report.sites import sites_of
from fleetsim.results.record import RunRecord

WIDTH = 1060
_PITCH, _GAP = 13, 12
_KINDS = {"idle": "#e6e9ed", "stranded": "#e69f00", "out of service": "#d1492e"}
_OTHER_JOBS = "#8a9099"


class Square(NamedTuple):
    x: int
    y: int
    color: str
    is_impaired: bool
    caption: str


class PodMap(NamedTuple):
    day: float
    height: int
    squares: list[Square]
    legend: dict[str, str]


def maps_of(record: RunRecord) -> dict[str, PodMap]:
    """By what the page calls each pod."""
    details = {f"the pod at {site.name}": site.details for site in sites_of(record)} or {
        "the pod": record.details
    }
    return {pod: _map_of(own["pod_map"]) for pod, own in details.items() if own.get("pod_map")}


def _map_of(drawing: dict[str, Any]) -> PodMap:
    per_cube, columns = math.prod(drawing["cube_hosts"]), drawing["cube_hosts"][-1]
    tile_x, tile_y = columns * _PITCH + _GAP, per_cube // columns * _PITCH + _GAP
    across, stranded = max(1, WIDTH // tile_x), set(drawing["stranded"])
    names = dict.fromkeys(job for job in drawing["jobs"] if job is not None)
    hues = dict(zip(names, colors.JOBS, strict=False))
    squares = []
    for host, job in enumerate(drawing["jobs"]):
        (cube, place), state = divmod(host, per_cube), drawing["states"].get(str(host), "serving.healthy")
        serves = state.startswith("serving.")
        kind = "out of service" if not serves else "stranded" if host in stranded else "idle"
        squares.append(
            Square(
                x=cube % across * tile_x + place % columns * _PITCH,
                y=cube // across * tile_y + place // columns * _PITCH,
                color=hues.get(job, _OTHER_JOBS) if serves and job is not None else _KINDS[kind],
                is_impaired=serves and state != "serving.healthy",
                caption=f"Host {host} in cube {cube}: {state}, {kind if job is None else f'held by {job}'}",
            )
        )
    legend = {f"held by {job}": hue for job, hue in hues.items()}
    if len(names) > len(hues):
        legend["held by other jobs"] = _OTHER_JOBS
    return PodMap(drawing["time_h"] / 24, squares[-1].y + _PITCH, squares, legend | _KINDS)

"""The harm that each year's random incidents do, read from their draws with no simulation."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.scenario.domains import hosts_per_domain
from fleetsim.scenario.members import local_name
from fleetsim.scenario.repair import YEAR_H
from fleetsim.sim.cluster import Setup
from fleetsim.sim.incidents import cuts_of, occurrences
from fleetsim.sim.replicate import CLUSTER, AnySetup
from fleetsim.sim.streams import Streams
from fleetsim.studies.workers import in_order

COUNT, HOURS, EXPOSURE = range(3)
"""How many of an incident did harm, for how long, and the accelerator-hours whose supply they took."""
_YEARS_A_TASK = 500


def clusters_of(setup: AnySetup) -> dict[str, Setup]:
    return {CLUSTER: setup} if isinstance(setup, Setup) else setup.clusters


def random_incidents(setup: AnySetup) -> list[str]:
    whole = setup.scenario if isinstance(setup, Setup) else setup.whole
    return [name for name, incident in whole.incidents.items() if incident.per_year]


def sift(setup: AnySetup, years: int, on_years: Callable[[int], None] = lambda _: None) -> Floats:
    """By replicate, random incident, and `COUNT`, `HOURS` or `EXPOSURE`."""
    tasks = [range(years)[start : start + _YEARS_A_TASK] for start in range(0, years, _YEARS_A_TASK)]
    blocks = [harms_of(setup, [])]
    for block in in_order(partial(harms_of, setup), tasks, setup.scenario.run.workers):
        blocks.append(block)
        on_years(len(block))
    return np.concatenate(blocks)


def harms_of(setup: AnySetup, replicates: Sequence[int]) -> Floats:
    column_of = {name: column for column, name in enumerate(random_incidents(setup))}
    harms = np.zeros((len(replicates), len(column_of), 3))
    for row, replicate in zip(harms, replicates, strict=True):
        longest_h: dict[tuple[int, str], float] = {}  # One that strikes several clusters counts once.
        for cluster, own in clusters_of(setup).items():
            streams = Streams(own.scenario.run.seed, replicate, cluster)
            for source, name, hours, exposure_h in _harms(own, streams):
                is_local = own is not setup and source not in own.regional
                column = column_of[local_name(cluster, source) if is_local else source]
                longest_h[column, name] = max(hours, longest_h.get((column, name), 0.0))
                row[column, EXPOSURE] += exposure_h
        for (column, _), hours in longest_h.items():
            row[column, COUNT] += 1
            row[column, HOURS] += hours
    return harms


def _harms(setup: Setup, streams: Streams) -> Iterator[tuple[str, str, float, float]]:
    """Of each occurrence that batteries and generators did not hide: its source, name, hours and exposure."""
    scenario, fleet = setup.scenario, setup.scenario.fleet
    for each in occurrences(scenario, streams, setup.regional):
        incident = each.incident
        if incident.per_year is None:
            continue
        hours = exposure_h = 0.0
        for cut in cuts_of([each], scenario.grid, streams):
            hosts = hosts_per_domain(scenario, cut.takes) * len(each.domains) or fleet.hosts
            hours += (cut_h := _measured_h(cut.start_h, cut.end_h))
            exposure_h += cut_h * (1 - cut.leaves) * hosts * fleet.accelerators_per_host
        if incident.ambient_rise_c or incident.factors_set:
            hours = _measured_h(each.at_h, each.at_h + each.for_h)
        if hours or (incident.fault and each.at_h >= 0):
            yield each.source, each.name, hours, exposure_h


def _measured_h(start_h: float, end_h: float) -> float:
    return max(0.0, min(end_h, YEAR_H) - max(start_h, 0.0))

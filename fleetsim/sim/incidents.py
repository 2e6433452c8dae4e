"""The luck of a replicate's incidents, drawn before it runs: when each comes, where, and for how long.

It takes no simulation, so that a study can sift many years for the few that are worth running.
"""

import math
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from fleetsim.models.backup_power import shortfalls
from fleetsim.models.sampling import sampler
from fleetsim.scenario.changes import Incident, Target
from fleetsim.scenario.domains import DOMAINS, count_domains, sites_of
from fleetsim.scenario.repair import YEAR_H
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site import Grid
from fleetsim.sim.streams import Streams, derive, label, uniform

_NEXT, _WHEN, _WHERE, _LENGTH = map(label, ("next", "when", "where", "length"))
_TRANSFER, _GENERATOR = label("transfer"), label("generator")


class Occurrence(NamedTuple):
    name: str
    """That of its incident, and for one that comes at random a suffix of its own."""
    source: str
    incident: Incident
    at_h: float
    for_h: float
    domains: tuple[int, ...]


class Cut(NamedTuple):
    """A time in which only a share of something is left."""

    start_h: float
    end_h: float
    takes: Target
    leaves: float
    of: Occurrence


def occurrences(scenario: Scenario, streams: Streams, regional: Collection[str] = ()) -> list[Occurrence]:
    """The `regional` incidents have the same times and lengths in all clusters."""
    found = []
    for name, incident in scenario.incidents.items():
        is_shared = name in regional
        key = (streams.of_all if is_shared else streams).key("occurrences", name)
        own_key = streams.key("domains", name)
        length_h, takes = sampler(incident.for_h), incident.takes
        busy_until_h: dict[tuple[int, ...], float] = {}
        for at_h, each in _times(scenario, incident, key, 1 if is_shared else sites_of(scenario, incident)):
            domains = incident.domains
            if takes in DOMAINS and not domains:
                domains = (int(uniform(each ^ own_key, _WHERE) * count_domains(scenario, takes)),)
            if at_h >= busy_until_h.get(place := () if is_shared else domains, -math.inf):
                for_h = length_h(uniform(each, _LENGTH))
                busy_until_h[place] = at_h + for_h
                its_name = name if incident.per_year is None else f"{name}#{each:x}"
                found.append(Occurrence(its_name, name, incident, at_h, for_h, domains))
    return found


def as_scripted(scenario: Scenario, drawn: list[Occurrence]) -> Scenario:
    """The scenario with a plain incident for each. One that came at random still has its `per_year`."""
    incidents = {
        each.name: each.incident.model_copy(update={"at_h": each.at_h, "for_h": each.for_h}) for each in drawn
    }
    return scenario.model_copy(update={"incidents": incidents}) if scenario.incidents else scenario


def cuts_of(drawn: list[Occurrence], grid: Grid, streams: Streams) -> Iterator[Cut]:
    for each in drawn:
        takes, leaves, end_h = each.incident.takes, each.incident.leaves, each.at_h + each.for_h
        if takes == "grid":
            running = _generators_running(grid, streams.key("generators", each.name))
            for start_h, until_h, share in shortfalls(grid, each.at_h, end_h, running):
                yield Cut(start_h, until_h, takes, min(1.0, leaves + share), each)
        elif takes and end_h > each.at_h:
            yield Cut(each.at_h, end_h, takes, leaves, each)


def _times(scenario: Scenario, incident: Incident, key: int, sites: int) -> list[tuple[float, int]]:
    """With a key for each. Every year's are counted off along the rate, so a higher one only adds more."""
    if incident.at_h is not None:
        return [(incident.at_h, key)]
    start_h, end_h, times = -scenario.run.warmup_days * 24, scenario.run.days * 24, []
    for year in range(math.floor(start_h / YEAR_H), math.ceil(end_h / YEAR_H)):
        left, of_year = (incident.per_year or 0.0) * sites, derive(key, _WHEN, year)
        for number in count():
            each = derive(of_year, _NEXT, number)
            if (left := left + math.log(uniform(each, _NEXT))) <= 0:
                break
            if start_h <= (at_h := (year + uniform(each, _WHEN)) * YEAR_H) < end_h:
                times.append((at_h, each))
    return sorted(times)


def _generators_running(grid: Grid, key: int) -> int:
    if uniform(key, _TRANSFER) >= grid.transfer_chance:
        return 0
    return sum(uniform(key, _GENERATOR, number) < grid.start_chance for number in range(grid.generators))

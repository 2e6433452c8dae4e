"""The luck of a replicate's incidents, drawn before it runs: when each comes, where, and for how long.

It takes no simulation, so that a study can sift many years for the few that are worth running.
"""

import math
from collections.abc import Collection, Iterator
from itertools import count, groupby, product
from operator import attrgetter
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
        key, length_h = (
            (streams.of_all if is_shared else streams).key("occurrences", name),
            sampler(incident.for_h),
        )
        for at_h, each, site in _times(
            scenario, incident, key, 1 if is_shared else sites_of(scenario, incident)
        ):
            domains = incident.domains
            if incident.takes in DOMAINS and not domains:
                if is_shared or incident.per_year is None:
                    luck = uniform(each ^ streams.key("domains", name), _WHERE)
                    site = int(luck * count_domains(scenario, incident.takes))
                domains = (site,)
            its_name = name if incident.per_year is None else f"{name}#{each:x}"
            found.append(
                Occurrence(its_name, name, incident, at_h, length_h(uniform(each, _LENGTH)), domains)
            )
    return found


def as_scripted(scenario: Scenario, drawn: list[Occurrence]) -> Scenario:
    """The scenario with a plain incident for each. One that came at random still has its `per_year`.

    Where two of one source overlap, the later takes over, so that their factors and heat count once.
    """
    incidents = {}
    for _, of_source in groupby(drawn, key=attrgetter("source")):
        end_h, in_turn = -math.inf, list(of_source)
        for each, next_h in zip(in_turn, [*(later.at_h for later in in_turn[1:]), math.inf], strict=True):
            for_h = max(each.for_h, end_h - each.at_h)
            end_h, span = each.at_h + for_h, {"at_h": each.at_h, "for_h": min(for_h, next_h - each.at_h)}
            incidents[each.name] = each.incident.model_copy(update=span)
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


def _times(scenario: Scenario, incident: Incident, key: int, sites: int) -> list[tuple[float, int, int]]:
    """With a key and a site for each.

    They are counted off along the rate, in fixed cells of a year and of sites 0, 1, 2 to 3, 4 to 7 and so on.
    So a higher rate, more sites or a longer run only add more.
    """
    if incident.at_h is not None:
        return [(incident.at_h, key, 0)]
    start_h, end_h, times = -scenario.run.known_warmup_days * 24, scenario.run.days * 24, []
    years = range(math.floor(start_h / YEAR_H), math.ceil(end_h / YEAR_H))
    for year, cell in product(years, range((sites - 1).bit_length() + 1)):
        first = 2**cell // 2
        width, of_cell = max(1, first), derive(derive(key, _WHEN, year), _WHERE, cell)
        left = (incident.per_year or 0.0) * width
        for number in count():
            each = derive(of_cell, _NEXT, number)
            if (left := left + math.log(uniform(each, _NEXT))) <= 0:
                break
            at_h, site = (year + uniform(each, _WHEN)) * YEAR_H, first + int(uniform(each, _WHERE) * width)
            if start_h <= at_h < end_h and site < sites:
                times.append((at_h, each, site))
    return sorted(times)


def _generators_running(grid: Grid, key: int) -> int:
    if uniform(key, _TRANSFER) >= grid.transfer_chance:
        return 0
    return sum(uniform(key, _GENERATOR, number) < grid.start_chance for number in range(grid.generators))

"""What a study of rare years takes, checked before any work."""

from collections.abc import Iterable

from fleetsim.errors import InputError
from fleetsim.scenario.federation import AnyScenario, Federation
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.repair import YEAR_DAYS
from fleetsim.scenario.uncertainty import is_uncertain
from fleetsim.studies.arguments import whole_number

YEARS = 500
"""Enough to bound the loss of one year in 100 where sifting is no help, which takes a pilot and 368 more."""
MIN_YEARS, MAX_YEARS = 20, 100_000
ONCE_IN_YEARS = (10, 100)


def yearly(years: int, name: str) -> list[Override]:
    """What makes a scenario's replicates so many years. `name` is what the user calls that number."""
    years = whole_number(years, name, MIN_YEARS, MAX_YEARS)
    return [Override("run.days", YEAR_DAYS), Override("run.replicates", years)]


def refuse_own_run(overrides: Iterable[Override]) -> None:
    for override in overrides:
        for key in ("days", "replicates", "precision"):
            if override.sets(("run", key)):
                raise InputError(
                    f"run.{key}: risk simulates years of {YEAR_DAYS} days. Set how many with --years N."
                )


def refuse_uncertainty(scenario: AnyScenario) -> None:
    for name, cluster in scenario.clusters.items() if isinstance(scenario, Federation) else [("", scenario)]:
        if is_uncertain(cluster):
            key = f"clusters.{name}.uncertainty" if name else "uncertainty"
            raise InputError(
                f"{key}: risk takes every key as known, and its intervals would leave this out. "
                f"Set {key}=null, and try other rates by hand."
            )

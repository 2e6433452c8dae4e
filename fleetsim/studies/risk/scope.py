"""What a study of rare years takes, checked before any work."""

from collections.abc import Iterable
from numbers import Integral

from fleetsim.errors import InputError
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.repair import YEAR_DAYS

YEARS = 500
"""Enough to bound the loss of one year in 100 where sifting is no help, which takes a pilot and 368 more."""
MIN_YEARS, MAX_YEARS = 20, 100_000
ONCE_IN_YEARS = (10, 100)


def yearly(years: int, name: str) -> list[Override]:
    """What makes a scenario's replicates so many years. `name` is what the user calls that number."""
    if not isinstance(years, Integral) or not MIN_YEARS <= years <= MAX_YEARS:
        raise InputError(
            f"{name}: should be a whole number from {MIN_YEARS} to {MAX_YEARS:,}, not {years!r}."
        )
    return [Override("run.days", YEAR_DAYS), Override("run.replicates", int(years))]


def refuse_own_run(overrides: Iterable[Override]) -> None:
    for override in overrides:
        for key in ("days", "replicates"):
            if override.sets(("run", key)):
                raise InputError(
                    f"run.{key}: risk simulates years of {YEAR_DAYS} days. Set how many with --years N."
                )

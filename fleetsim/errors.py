"""The two ways in which fleetsim says no."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12
FLAGS = "--"
"""Stands for the section of a setting that is given on the command line."""


class InputError(ValueError):
    """Bad input. The message names the key, or the file and line."""


class SimulationError(RuntimeError):
    """A run on good input failed: a policy raised, or the books did not balance."""


@contextmanager
def within_cluster(name: str) -> Iterator[None]:
    """Make the messages of one cluster's input name its keys in full."""
    try:
        yield
    except InputError as error:
        message = str(error).replace("write +", f"write +clusters.{name}.")
        starts_with_a_key = re.match(r"[a-z_]+(\.[^:/]+)?: ", message)
        raise InputError(f"clusters.{name}{'.' if starts_with_a_key else ': '}{message}") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest right one, or lists the choices."""
    names = list(known)
    nearest = get_close_matches(name.lower(), names, n=1) or [n for n in names if n.startswith(name)]
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    if not names:
        return "None is defined."
    more = ", ..." if len(names) > _MOST_NAMES_LISTED else "."
    return f"Choose from: {', '.join(names[:_MOST_NAMES_LISTED])}{more}"


def setting_name(section: str, key: str) -> str:
    """As the user would write it: `replay.date_order`, or `--date-order` in the section `FLAGS`."""
    return FLAGS + key.replace("_", "-") if section == FLAGS else f"{section}.{key}"

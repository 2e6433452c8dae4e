"""The two ways in which fleetsim says no."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12


class InputError(ValueError):
    """Bad input. The message names the key, or the file and line."""


class SimulationError(RuntimeError):
    """A run on good input failed: a policy raised, or the books did not balance."""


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

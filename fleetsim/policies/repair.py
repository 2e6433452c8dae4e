"""What to do about a repair that others block."""

from collections.abc import Callable

RepairPolicy = Callable[[object], str]


def naive() -> RepairPolicy:
    """Keep what it has, and wait for the rest."""
    return lambda _: "wait"

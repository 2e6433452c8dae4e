"""What a search for start offsets is asked to do, checked. It imports nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass

from fleetsim.errors import InputError, suggest
from fleetsim.readers.step_times import MOST_WORKERS, microseconds, shown
from fleetsim.studies.arguments import whole_number

_METHODS = ("exact", "ridge")


@dataclass(frozen=True)
class Sharing:
    copy_us: float
    workers_per_link: int


@dataclass(frozen=True)
class Settings:
    sharing: Sharing | None
    method: str
    seed: int
    spelled: Callable[[str], str]
    """From a parameter to what the user typed for it, for messages."""


def checked_settings(
    copy_us: object, workers_per_link: object, method: object, seed: int, spelled: Callable[[str], str] = str
) -> Settings:
    if not isinstance(method, str) or method not in _METHODS:
        advice = suggest(method if isinstance(method, str) else "?", _METHODS)
        raise InputError(f"{spelled('method')}: {shown(method)} is not a method. {advice}")
    if (copy_us is None) != (workers_per_link is None):
        raise InputError(
            f"{spelled('copy_us')} and {spelled('workers_per_link')} go together, since step times reveal "
            "neither. Give both, or neither to see what typical values would gain."
        )
    sharing = None
    if copy_us is not None:
        sharing = Sharing(
            microseconds(copy_us, spelled("copy_us")),
            whole_number(workers_per_link, spelled("workers_per_link"), 1, MOST_WORKERS),
        )
    return Settings(sharing, method, whole_number(seed, spelled("seed"), 0, 2**64 - 1), spelled)

"""A piece of work on one host, and what it needs of the jobs there."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from simpy import Event

Process = Generator[Event, Any, None]


class Need(Enum):
    NOTHING = auto()
    """It runs while the host serves."""
    IDLE = auto()
    """It waits until no job holds the host."""
    DRAIN = auto()
    """The jobs must leave now."""


NOTHING, IDLE, DRAIN = Need


@dataclass(slots=True)
class Task:
    need: Need
    key: int
    """For the draws of the restart that a drain causes."""
    run: Callable[[], Process]


class Drains(Protocol):
    """How repair gets a host out of the hands of jobs."""

    def is_held(self, host: int) -> bool: ...

    def drain(self, host: int, recall_key: int | None) -> Event: ...

    def end_drain(self, host: int) -> None: ...

    def borrow(self, host: int, recall_key: int) -> Event: ...

    def give_back(self, host: int) -> None: ...

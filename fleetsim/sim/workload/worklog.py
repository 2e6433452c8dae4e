"""The work that a job may yet have to give back: to a crash, or to a finding of corruption."""

from collections.abc import Iterable
from dataclasses import dataclass

from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.ledger import Day


@dataclass(slots=True)
class Work:
    """Booked on one day. `done` counts toward the job's goal, and all the rest is sound and measured."""

    day: Day
    done: float = 0.0
    steps: float = 0.0
    useful: float = 0.0
    slow_network: float = 0.0
    stragglers: float = 0.0
    stale_offsets: float = 0.0

    def add(self, other: "Work") -> None:
        self.steps += other.steps
        self.done += other.done
        self.useful += other.useful
        self.slow_network += other.slow_network
        self.stragglers += other.stragglers
        self.stale_offsets += other.stale_offsets


class WorkLog:
    """Saved work is kept only while corruption that touched the job may still be found."""

    def __init__(self) -> None:
        self._unsaved: list[Work] = []
        self._saved: list[Work] = []
        self.touched_by: dict[Corruption, int] = {}
        """How much of the saved work lies before each."""

    def touch(self, spells: Iterable[Corruption]) -> None:
        for spell in spells:
            self.touched_by.setdefault(spell, len(self._saved))

    def add(self, work: Work) -> None:
        if self._unsaved and self._unsaved[-1].day is work.day:
            self._unsaved[-1].add(work)
        else:
            self._unsaved.append(work)

    def save(self) -> None:
        saved = self._saved
        if self.touched_by:
            self.touched_by = {s: mark for s, mark in self.touched_by.items() if s.traceable}
        if self.touched_by:
            for work in self._unsaved:
                if saved and saved[-1].day is work.day and len(saved) not in self.touched_by.values():
                    saved[-1].add(work)
                else:
                    saved.append(work)
        else:
            saved.clear()
        self._unsaved = []

    def take_back(self, before: Corruption | None) -> list[Work]:
        """All since the last checkpoint, or since the last one before corruption touched the job."""
        undone, self._unsaved = self._unsaved, []
        if before:
            mark = self.touched_by[before]
            undone += self._saved[mark:]
            del self._saved[mark:]
        if self.touched_by:
            self.touched_by = {s: mark for s, mark in self.touched_by.items() if mark < len(self._saved)}
        return undone

"""How a job log is to be read, and how messages name those settings."""

from collections.abc import Sequence
from dataclasses import dataclass

from fleetsim.errors import FLAGS, setting_name
from fleetsim.scenario.faults import DateOrder, TimeUnit


@dataclass(frozen=True)
class Settings:
    columns: Sequence[str]
    time_unit: TimeUnit | None
    date_order: DateOrder | None
    section: str
    with_history: bool

    @property
    def of_running(self) -> str:
        """What is made of a job that is still running."""
        return f"the run time so far is {'a lower bound' if self.with_history else 'used'}"

    def name(self, key: str) -> str:
        return setting_name(self.section, key)

    def note(self, predicate: str) -> str:
        """A sentence about the file."""
        return f"{'The log' if self.section == FLAGS else self.name('file')} {predicate}"

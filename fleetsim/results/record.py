"""All that a run produced, as plain data."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fleetsim.results.tables import Columns
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.members import as_one
from fleetsim.scenario.schema import Scenario

EVENTS, JOB_EVENTS = "events.csv", "job_events.csv"


@dataclass(frozen=True)
class RunRecord:
    scenario: AnyScenario
    inputs: dict[str, bytes]
    """The input files as they were read, by the key that names each."""
    summary: dict[str, Any]
    details: dict[str, Any]
    """What the report draws besides the summary. Its fields are no promise."""
    replicates: Columns
    daily: Columns
    events: Path | None = None
    """The event log stays on disk, since it grows with the horizon. That of jobs lies beside it."""

    @cached_property
    def whole(self) -> Scenario:
        """What the totals are of."""
        return as_one(self.scenario)

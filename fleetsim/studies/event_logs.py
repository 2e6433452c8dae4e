"""A replicate whose events are streamed to files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fleetsim.results.record import JOB_EVENTS
from fleetsim.results.tables import row_writer
from fleetsim.sim.ledger import Sinks
from fleetsim.sim.replicate import AnySetup, Outcome, run_replicate
from fleetsim.sim.workload_books import JobEvent

_HOST_COLUMNS, _JOB_COLUMNS = ("host", "from_state", "to_state", "cause"), JobEvent._fields[1:]


def run_logged(setup: AnySetup, replicate: int, events: Path) -> Outcome:
    with (
        _rows(events, _HOST_COLUMNS) as of_hosts,
        _rows(events.with_name(JOB_EVENTS), _JOB_COLUMNS) as of_jobs,
    ):

        def sinks_of(cluster: str) -> Sinks:
            return Sinks(partial(of_hosts, cluster), lambda event: of_jobs(cluster, *event))

        return run_replicate(setup, replicate, sinks_of)


@contextmanager
def _rows(path: Path, columns: Sequence[str]) -> Iterator[Callable[..., None]]:
    with path.open("w", encoding="utf-8", newline="") as file:
        write = row_writer(file)
        write(("time_h", "cluster", *columns))
        yield lambda cluster, time_h, *values: write((round(time_h, 9), cluster, *values))

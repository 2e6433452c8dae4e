"""One scenario's replicates, on as many processes as pay, to one result."""

import csv
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from fleetsim.results.record import JOB_EVENTS, RunRecord
from fleetsim.results.tables import cell
from fleetsim.results.tally import SUMMARY_TABLES, Tally
from fleetsim.scenario.uncertainty import is_uncertain
from fleetsim.sim.ledger import Sinks
from fleetsim.sim.replicate import AnySetup, Outcome, run_replicate
from fleetsim.sim.workload_books import JobEvent
from fleetsim.studies.caveats import caveats
from fleetsim.studies.inputs import Prepared
from fleetsim.version import FORMAT, __version__

_WORTH_WORKERS_S = 3.0  # Starting them takes about a second.
_HOST_COLUMNS, _JOB_COLUMNS = ("host", "from_state", "to_state", "cause"), JobEvent._fields[1:]
_Task = TypeVar("_Task")
_Done = TypeVar("_Done")


def run_replicates(
    prepared: Prepared,
    scratch: Path,
    on_replicate: Callable[[], None] = lambda: None,
    *,
    workers: int | None = None,
) -> RunRecord:
    """The event log, if one is asked for, goes into the folder `scratch`, which the caller owns.

    `workers` takes the place of `run.workers`.
    """
    setup, run = prepared.setup, prepared.setup.scenario.run
    events = scratch / "events.csv" if run.events else None
    paired = is_uncertain(setup.scenario)
    tally, sketches = Tally(paired=paired), dict[str, Any]()
    of_clusters: dict[str, Tally] = {}
    for outcome in in_order(
        partial(_run_one, setup, events=events), range(run.replicates), workers or run.workers
    ):
        tally.add(outcome.figures, outcome.daily)
        for name, own in outcome.clusters.items():
            of_clusters.setdefault(name, Tally(paired=paired)).add(own.figures, own.daily)
        sketches = sketches or {
            **outcome.sketches,
            "clusters": {n: o.sketches for n, o in outcome.clusters.items()},
        }
        on_replicate()
    tables, replicates, daily = tally.tables(), tally.replicates(), tally.daily()
    summary: dict[str, Any] = {
        "format": FORMAT,
        "fleetsim_version": __version__,
        "warnings": [*prepared.warnings, *caveats(setup, tally, of_clusters)],
        **{name: tables.pop(name) for name in SUMMARY_TABLES},
        "clusters": {},
    }
    for name, own_tally in of_clusters.items():
        own_tables = own_tally.tables()
        summary["clusters"][name] = {table: own_tables[table] for table in SUMMARY_TABLES}
        for columns, more in ((replicates, own_tally.replicates()), (daily, own_tally.daily())):
            columns |= {f"clusters.{name}.{column}": values for column, values in list(more.items())[1:]}
    details = {"fingerprint": prepared.fingerprint, **tables, **sketches}
    return RunRecord(setup.scenario, prepared.inputs, summary, details, replicates, daily, events)


def in_order(
    work: Callable[[_Task], _Done], tasks: Sequence[_Task], workers: int | Literal["auto"]
) -> Iterator[_Done]:
    """In the order of the tasks, whichever process did each."""
    processes, done = -1 if workers == "auto" else min(workers, len(tasks)), 0
    started_s = time.perf_counter()
    while done < len(tasks):
        remaining = len(tasks) - done
        if processes > 1 or (
            processes == -1
            and done > 0
            and remaining > 1
            and (time.perf_counter() - started_s) / done * remaining > _WORTH_WORKERS_S
        ):
            break
        yield work(tasks[done])
        done += 1
    if done < len(tasks):
        from joblib import Parallel, delayed, effective_n_jobs

        parallel = Parallel(min(effective_n_jobs(processes), len(tasks) - done), return_as="generator")
        yield from parallel(delayed(work)(task) for task in tasks[done:])


def _run_one(setup: AnySetup, replicate: int, events: Path | None) -> Outcome:
    if events is None or replicate > 0:
        return run_replicate(setup, replicate)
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
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("time_h", "cluster", *columns))
        yield lambda cluster, time_h, *values: writer.writerow(
            (round(time_h, 9), *map(cell, (cluster, *values)))
        )

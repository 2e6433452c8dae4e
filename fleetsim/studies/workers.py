"""Replicates and other tasks, on as many processes as pay."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from fleetsim.sim.replicate import AnySetup, Outcome, run_replicate
from fleetsim.studies.batch import Batch
from fleetsim.studies.event_logs import run_logged

Workers = int | Literal["auto"]

_WORTH_WORKERS_S = 3.0  # Starting them takes about a second.
_WORTH_HANDING_OVER_S = 0.1
_Replicate = tuple[AnySetup, int, Path | None]
"""With its number, and where to write its events."""
_Task = TypeVar("_Task")
_Done = TypeVar("_Done")


@dataclass
class Pool:
    """Runs the replicates of a study, which asks for them a few at a time."""

    workers: Workers
    on_replicate: Callable[[], None] = lambda: None
    replicates: int = 0
    """So far."""
    _spent_s: float = 0.0
    _parallel: Any = None

    def grow(self, batches: Sequence[Batch], count: int) -> None:
        """Until each has at least so many replicates."""
        wanted = [(batch, number) for batch in batches for number in range(batch.count, count)]
        tasks = [(batch.prepared.setup, n, None if n else batch.events) for batch, n in wanted]
        started_s = time.perf_counter()
        for (batch, _), outcome in zip(wanted, self._outcomes(tasks), strict=True):
            batch.add(outcome)
            self.replicates += 1
            self.on_replicate()
        self._spent_s += time.perf_counter() - started_s

    def _outcomes(self, tasks: Sequence[_Replicate]) -> Iterator[Outcome]:
        """No one request may be worth starting workers for, while all together are."""
        if (
            not self.replicates
            or self.workers == 1
            or (self.workers == "auto" and self._spent_s < _WORTH_WORKERS_S)
        ):
            return in_order(_run, tasks, self.workers)
        if self._spent_s / self.replicates * len(tasks) < _WORTH_HANDING_OVER_S:
            return map(_run, tasks)
        from joblib import Parallel, delayed

        # One for all requests: another number of processes would start them anew.
        self._parallel = self._parallel or Parallel(
            -1 if self.workers == "auto" else self.workers, return_as="generator"
        )
        outcomes: Iterator[Outcome] = self._parallel(map(delayed(_run), tasks))
        return outcomes


def _run(task: _Replicate) -> Outcome:
    setup, replicate, events = task
    return run_logged(setup, replicate, events) if events else run_replicate(setup, replicate)


def in_order(work: Callable[[_Task], _Done], tasks: Sequence[_Task], workers: Workers) -> Iterator[_Done]:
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

"""Waiting for submitit's jobs, which its Hydra plugin gives no hold on."""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import Any

from fleetsim.errors import SimulationError


@contextmanager
def awaiting_all(wait: Callable[[Sequence[Any]], None]) -> Iterator[None]:
    """`wait` returns when all the jobs have ended, and cancels them if it is interrupted."""
    from unittest.mock import patch

    from submitit import AutoExecutor

    submit = AutoExecutor.map_array

    def submit_and_wait(*arguments: Any) -> list[Any]:
        with redirect_stderr(io.StringIO()):  # It prints sbatch's complaint, and raises it too.
            jobs = submit(*arguments)
        wait(jobs)
        # The plugin would wait on for the result of a job that died: without Slurm's accounting, for ever.
        jobs = [job for job in jobs if job.paths.result_pickle.exists()]
        for job in jobs:
            if error := job.exception():
                last_line = str(error).rpartition("\n---")[0].strip().rpartition("\n")[2]
                raise SimulationError(f"Job {job.job_id} failed: {last_line} Its log is {job.paths.stderr}.")
        return jobs

    with patch.object(AutoExecutor, "map_array", submit_and_wait):
        yield


def wait_here(jobs: Sequence[Any]) -> None:
    try:
        while not all(job.done() for job in jobs):
            time.sleep(0.1)
    finally:
        for job in jobs:
            job.cancel()  # Nothing happens to one that has ended.

"""What a launcher's worker does: it keeps watch over a process that runs the job's points.

So a point that crashes, or runs out of memory, takes no worker with it. In joblib it would take them all.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fleetsim.cli.launch.inbox import Inbox

_ONE_THREAD = dict.fromkeys(
    (
        "BLIS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
"""A job's cores go to its replicates, a process each."""


@dataclass(frozen=True)
class Orders:
    """The same for all the jobs of a sweep."""

    out: Path
    inbox: Inbox
    cores: int
    software: list[str]
    working_folder: Path
    import_paths: list[str]


def run_job(orders: Orders, jobs: int, number: int) -> None:
    inbox, host = orders.inbox, socket.gethostname()
    if not inbox.path.is_dir():  # There is nowhere to say so. The sweep takes silence to mean it.
        return
    names = inbox.share(number, jobs)
    while names and (status := _run_process(orders, names)):
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        begun = [name for name in names if inbox.has_note(name)]
        if not begun:
            inbox.refuse(f"On {host}, the process {how} before it began a point.")
            return
        inbox.note(begun[-1], f"On {host}, its process {how}.")
        names = names[names.index(begun[-1]) + 1 :]


def end_group(leader: int) -> None:
    """End a process that runs points, and those that run their replicates."""
    with suppress(OSError):  # They have gone already.
        getattr(os, "killpg", os.kill)(leader, signal.SIGTERM)


def _run_process(orders: Orders, names: Sequence[str]) -> int:
    """Its input stays open for as long as this process lives, which is how it knows."""
    paths = dict.fromkeys([*map(os.path.abspath, sys.path), *orders.import_paths])
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "fleetsim.cli.launch.points"],
        stdin=subprocess.PIPE,
        cwd=orders.working_folder if os.path.isdir(orders.working_folder) else None,
        env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(paths)},
        start_new_session=True,
    ) as process:
        assert process.stdin
        try:
            with suppress(BrokenPipeError):  # Its status tells.
                pickle.dump((orders, names), process.stdin)
                process.stdin.flush()
            return process.wait()
        finally:
            end_group(process.pid)

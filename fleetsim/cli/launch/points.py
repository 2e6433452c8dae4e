"""The process that runs a job's points, one after another. `job.py` starts it."""

import os
import pickle
import socket
import sys
import threading
from collections.abc import Sequence

from joblib import cpu_count

from fleetsim.cli.launch.job import Orders, end_group
from fleetsim.cli.launch.software import software
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.studies.sweeps import run_into


def run_points(orders: Orders, names: Sequence[str]) -> None:
    folder, inbox, host = SweepFolder(orders.out), orders.inbox, socket.gethostname()
    unlike = [f"{own}, not {due}" for own, due in zip(software(), orders.software, strict=True) if own != due]
    if unlike:
        inbox.refuse(f"{host} has {' and '.join(unlike)}. Workers need the same software as this command.")
        return
    cores = min(orders.cores, cpu_count())
    for name in names:
        if folder.has_ended(name):  # Slurm starts a preempted job again from the top.
            continue
        try:
            inbox.note(name)
        except FileNotFoundError:  # The sweep was interrupted.
            return
        try:
            prepared = inbox.get(name)
        except Exception as error:
            folder.save_error(name, f"{host} cannot load it: {error}. Is each policy installed there?")
        else:
            run_into(folder, prepared, cores)


def _end_with_the_worker() -> None:
    os.read(0, 1)
    end_group(os.getpid())


if __name__ == "__main__":
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_worker, daemon=True).start()
    run_points(*work)

"""Launch the points, and then again those that lost workers have left, until each has ended."""

import os
import secrets
import shutil
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fleetsim.cli import hydra_bridge
from fleetsim.cli.launch.inbox import Inbox
from fleetsim.cli.launch.job import Orders, run_job
from fleetsim.cli.launch.launchers import Launcher
from fleetsim.cli.launch.software import software
from fleetsim.errors import InputError, SimulationError
from fleetsim.results.sweep_folder import SweepFolder
from fleetsim.studies.inputs import Prepared

_TRIES = 2


def run_on_workers(runs: Sequence[Prepared], folder: SweepFolder, launcher: Launcher) -> None:
    """`folder` is absolute. Each call has files of its own, apart from any jobs that a killed one left."""
    inbox = Inbox(folder.launcher_path / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}" / "inbox")
    paths = list(map(os.path.abspath, sys.path))
    orders = Orders(folder.path, inbox, launcher.cores, software(), Path.cwd(), paths)
    try:
        for prepared in runs:
            inbox.put(prepared)
        # In the order of fingerprints, slow points do not gather in one job.
        _run_rounds(sorted(run.fingerprint for run in runs), orders, launcher)
    finally:
        shutil.rmtree(inbox.path, ignore_errors=True)  # A job that starts after all finds nothing to do.
        launcher.close()


def _run_rounds(names: Sequence[str], orders: Orders, launcher: Launcher) -> None:
    folder, left, losses = SweepFolder(orders.out), list(names), Counter[str]()
    barren = 0  # Launches in a row that began no point. One may be bad luck.
    while left:
        left.sort(key=lambda name: -losses[name])  # Those that met a time limit now get all of it.
        launched = left[:1] if losses[left[0]] >= _TRIES else left
        trouble = _launch(launched, orders, launcher)
        notes, refusal = orders.inbox.take_notes(), orders.inbox.take_refusal()
        lost = {name: notes[name] for name in launched if name in notes and not folder.has_ended(name)}
        losses.update(lost.keys())
        for name, cause in lost.items():
            may_be_a_bystander = launcher.workers_fall_together and not cause and len(launched) > 1
            if losses[name] >= _TRIES and not may_be_a_bystander:
                why = cause or trouble or f"The launcher's logs are in {orders.inbox.path.parent}."
                folder.save_error(name, f"Its worker was lost {losses[name]} times. {why}")
        before, left = len(left), [name for name in left if not folder.has_ended(name)]
        barren = 0 if lost or len(left) < before else barren + 1
        if barren == _TRIES:
            why = refusal or trouble or _silence(orders)
            if len(left) == len(names) and not losses:
                raise (InputError if trouble else SimulationError)(f"hydra.launcher: no point began. {why}")
            for name in left:
                folder.save_error(name, f"No worker began it. {why}")
            return
        if left and not barren:
            causes = (refusal, *lost.values(), trouble, "A worker was lost." if lost else _silence(orders))
            why = next(filter(None, causes))
            print(f"Launching again for {len(left)} of {len(names)} points. {why}")


def _launch(names: Sequence[str], orders: Orders, launcher: Launcher) -> str | None:
    """Returns once no job is left, with the launcher's error if it had one."""
    jobs = min(len(names), launcher.most_jobs)
    orders.inbox.deal(names)
    try:
        with launcher.awaiting_all():
            hydra_bridge.launch(
                partial(run_job, orders, jobs), jobs, launcher.words, orders.inbox.path.parent
            )
    except Exception as error:
        said = " ".join(str(error).strip().partition("\n\n")[0].split())
        return f"{type(error).__name__}: {said}"
    return None


def _silence(orders: Orders) -> str:
    return (
        f"Jobs ended without a trace. Every worker must be able to write in {orders.out}, at that very path. "
        f"Any logs are in {orders.inbox.path.parent}."
    )

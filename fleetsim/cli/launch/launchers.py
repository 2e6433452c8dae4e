"""How the launchers differ: the cores of a job, how many jobs to make, and how to wait for them."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fleetsim.cli import hydra_bridge
from fleetsim.cli.launch import ray_jobs, slurm, submitit_jobs
from fleetsim.errors import InputError

_JOBS_A_WORKER = 8  # More would even out the load, but each takes a second to start.


@dataclass(frozen=True)
class Launcher:
    words: Sequence[str]
    cores: int = 1
    """Of one job."""
    most_jobs: int = 1000
    awaiting_all: Callable[[], AbstractContextManager[None]] = nullcontext
    """Within it, a launch ends only when all its jobs have. Plugins stop at the first that fails."""
    close: Callable[[], None] = lambda: None
    """After the last launch."""
    workers_fall_together: bool = False


def launcher_for(words: Sequence[str], out: Path) -> Launcher | None:
    """None where the points are to run in this process."""
    name, settings = hydra_bridge.chosen_launcher(words)
    if name == "basic":
        return None
    if name.startswith("submitit") and (mark := re.search(r"%|\$\{", str(out))):
        raise InputError(
            f"out: {name} would read the {mark[0]} in {out} as a pattern. Choose another folder."
        )
    return _KNOWN[name](words, settings) if name in _KNOWN else Launcher(words)


def _joblib(words: Sequence[str], settings: dict[str, Any]) -> Launcher:
    from joblib import effective_n_jobs

    if settings["n_jobs"] == 0:
        raise InputError("hydra.launcher.n_jobs: should be 1 or more, or -1 for every core.")
    workers = effective_n_jobs(settings["n_jobs"])
    return Launcher(words, most_jobs=workers * _JOBS_A_WORKER, workers_fall_together=True)


def _ray(words: Sequence[str], settings: dict[str, Any]) -> Launcher:
    cores = _count("ray.remote.num_cpus", settings["ray"]["remote"].get("num_cpus"))
    return Launcher(words, cores, awaiting_all=ray_jobs.awaiting_all, close=ray_jobs.disconnect)


def _submitit_local(words: Sequence[str], settings: dict[str, Any]) -> Launcher:
    """It starts all its jobs at once."""
    from joblib import cpu_count

    cores = _submitit_cores(settings)
    awaiting_all = partial(submitit_jobs.awaiting_all, submitit_jobs.wait_here)
    return Launcher(words, cores, max(1, cpu_count() // cores), awaiting_all)


def _submitit_slurm(words: Sequence[str], settings: dict[str, Any]) -> Launcher:
    cores, at_once = _submitit_cores(settings), _count("array_parallelism", settings["array_parallelism"])
    slurm.check_commands()
    awaiting_all = partial(submitit_jobs.awaiting_all, slurm.wait_for)
    return Launcher(words, cores, slurm.within_array_limit(at_once), awaiting_all)


def _submitit_cores(settings: dict[str, Any]) -> int:
    for key in ("nodes", "tasks_per_node"):
        if settings[key] != 1:
            raise InputError(
                f"hydra.launcher.{key}: should be 1, or each point would run several times. "
                f"For more cores a point, raise hydra.launcher.cpus_per_task."
            )
    return _count("cpus_per_task", settings["cpus_per_task"])


def _count(key: str, value: object) -> int:
    if value is None:
        return 1
    if not isinstance(value, int | float) or not 1 <= value < math.inf:
        raise InputError(f"hydra.launcher.{key}: should be 1 or more, not {value!r}.")
    return int(value)


_KNOWN = {
    "joblib": _joblib,
    "ray": _ray,
    "submitit_local": _submitit_local,
    "submitit_slurm": _submitit_slurm,
}

"""What a sweep asks of Slurm itself. submitit asks its accounting, which a cluster may lack."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Sequence
from typing import Any

from fleetsim.errors import InputError

_LONGEST_PAUSE_S = 30


def check_commands() -> None:
    for command in ("sbatch", "srun", "squeue", "scancel", "scontrol"):
        if not shutil.which(command):
            raise InputError(
                f"hydra/launcher: submitit_slurm needs Slurm's {command}, which is not on the PATH. "
                f"Run this where you submit jobs, or try it here with hydra/launcher=submitit_local."
            )


def within_array_limit(jobs: int) -> int:
    """A limit of 0 forbids arrays, and a lone job is none."""
    limit = re.search(r"^MaxArraySize\s*=\s*(\d+)", _ask("scontrol", "show", "config").stdout, re.M)
    return max(1, min(jobs, int(limit[1]))) if limit else jobs


def wait_for(jobs: Sequence[Any]) -> None:
    array, pause_s = jobs[0].job_id.partition("_")[0], 0.5
    try:
        print(f"Submitted Slurm job {array}. Ctrl-C cancels it.")
        while _is_queued(array):
            time.sleep(pause_s)
            pause_s = min(pause_s * 1.2, _LONGEST_PAUSE_S)
    except BaseException:
        if _ask("scancel", array).returncode:
            print(f"Slurm job {array} may still be running. To end it: scancel {array}")
        else:
            print(f"Canceled Slurm job {array}.")
        raise


def _is_queued(array: str) -> bool:
    """A controller that does not answer says nothing of the jobs. One that has forgotten them does."""
    answer = _ask("squeue", "--noheader", "--all", "--format=%i", f"--jobs={array}")
    return "Invalid job id" not in answer.stderr if answer.returncode else bool(answer.stdout.strip())


def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    """The user's default filters could hide our jobs."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)

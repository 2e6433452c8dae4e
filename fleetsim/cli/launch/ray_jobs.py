"""Waiting for Ray's tasks, which its Hydra plugin gives no hold on."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from fleetsim.errors import SimulationError


@contextmanager
def awaiting_all() -> Iterator[None]:
    from unittest.mock import patch

    # Under `uv run`, Ray would upload the working folder and build an environment of it for each worker.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    import ray

    plugin = import_module("hydra_plugins.hydra_ray_launcher._core")
    submit, tasks = plugin.launch_job_on_ray, []

    def submit_and_keep(*arguments: Any) -> Any:
        tasks.append(submit(*arguments))
        return tasks[-1]

    try:
        with patch.object(plugin, "launch_job_on_ray", submit_and_keep):
            yield
    except Exception as error:
        if tasks:
            ray.wait(tasks, num_returns=len(tasks), fetch_local=False)
        if isinstance(error, ray.exceptions.RayTaskError):  # Its own text is a traceback.
            said = str(error.cause).strip().partition("\n")[0]
            raise SimulationError(f"A task failed: {said}") from error
        raise


def disconnect() -> None:
    """This ends the tasks that are left, and the thread that prints the workers' output."""
    if ray := sys.modules.get("ray"):
        ray.shutdown()

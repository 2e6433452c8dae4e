"""Processor time in bare SimPy timeouts, which holds up on a machine whose speed swings."""

import multiprocessing
import os
import time
from collections.abc import Callable, Generator
from multiprocessing.connection import Connection
from typing import Generic, NamedTuple, TypeVar

import simpy

_T = TypeVar("_T")
_BETWEEN_LOOKS = 10_000


class Timed(NamedTuple, Generic[_T]):
    value: _T
    processor_s: float
    timeouts: float


def in_timeouts(work: Callable[[], _T]) -> Timed[_T]:
    """A second process runs the bare loop for as long as `work` takes. On Linux the two share one core."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:
        os.sched_setaffinity(0, {max(cores)})
    ours, theirs = multiprocessing.Pipe()
    loop = multiprocessing.get_context("spawn").Process(target=_bare_loop, args=(theirs,), daemon=True)
    loop.start()
    try:
        ours.recv()
        started_s = time.process_time()
        value = work()
        processor_s = time.process_time() - started_s
        ours.send("stop")
        return Timed(value, processor_s, processor_s / ours.recv())
    finally:
        loop.kill()
        if cores:
            os.sched_setaffinity(0, cores)


def _bare_loop(pipe: Connection) -> None:
    env = simpy.Environment()

    def tick() -> Generator[simpy.Event, None, None]:
        while True:
            for _ in range(_BETWEEN_LOOKS):
                yield env.timeout(1)
            if pipe.poll():
                return

    env.process(tick())
    pipe.send("ready")
    started_s = time.process_time()
    env.run()
    pipe.send((time.process_time() - started_s) / env.now)

"""The jobs that arrive: drawn for each class, and read from the log."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate, count
from operator import itemgetter
from typing import NamedTuple

from fleetsim.models.sampling import sampler
from fleetsim.models.steps import Steps
from fleetsim.readers.job_records import JobLog
from fleetsim.scenario.queue import LOGGED, JobClass
from fleetsim.sim.hosts.arrivals import FIRST_HOSTS, Swing, arrivals
from fleetsim.sim.streams import Streams, derive, label, uniform

_SIZE, _RUN = label("size"), label("run")
_BLOCK = 4096


class Submission(NamedTuple):
    time_h: float
    job_class: str
    label: str | int
    """Its id in the log, or else its number in its class."""
    accelerators: int
    run_h: float
    priority: int
    """Above that of its class."""
    key: int


def submissions(
    classes: Mapping[str, JobClass],
    load_factor: float,
    accelerators: int,
    log: JobLog,
    streams: Streams,
    span_h: tuple[float, float],
) -> Iterator[Submission]:
    """In time order. A higher rate only adds jobs, and the others keep their sizes and lengths."""
    drawn = (_drawn(*each, load_factor, accelerators, streams, span_h) for each in classes.items())
    return heapq.merge(_logged(log, streams.key("queue.file")), *drawn, key=itemgetter(0))


def _drawn(
    name: str,
    spec: JobClass,
    load_factor: float,
    accelerators: int,
    streams: Streams,
    span_h: tuple[float, float],
) -> Iterator[Submission]:
    if not spec.jobs_per_day:
        return
    sizes, run_h, longest_h = spec.sizes(accelerators), sampler(spec.run_h), spec.max_run_h
    *edges, total = accumulate((size / sizes[0]) ** -spec.size_exponent for size in sizes)
    rate_per_h, swing = spec.jobs_per_day * load_factor / 24 / FIRST_HOSTS, Swing(Steps(), spec.calendar)
    stream = arrivals(streams, ("queue", name), rate_per_h, swing, FIRST_HOSTS, *span_h)
    for number, (time_h, _, key, _) in enumerate(stream):
        size, hours = sizes[bisect_right(edges, uniform(key, _SIZE) * total)], run_h(uniform(key, _RUN))
        yield Submission(time_h, name, number, size, min(hours, longest_h or hours), 0, key)


def _logged(log: JobLog, key: int) -> Iterator[Submission]:
    for first in range(0, len(log.ids), _BLOCK):
        block = slice(first, first + _BLOCK)
        columns = (
            each[block].tolist() for each in (log.submit_h, log.accelerators, log.run_h, log.priorities)
        )
        for row, name, time_h, size, run_h, priority in zip(count(first), log.ids[block], *columns):
            yield Submission(time_h, LOGGED, name, size, run_h, priority, derive(key, 0, row))

"""Batch scheduling on a fleet with no faults, by counting free processors."""

import math


def start_times(jobs, processors, backfill):
    """`jobs` are (submit, run, size, priority), in order of submission."""
    starts, waiting, running, coming = {}, [], [], list(enumerate(jobs))[::-1]
    while coming or waiting:
        now = min([end for end, _ in running] + [coming[-1][1][0] if coming else math.inf])
        running = [(end, size) for end, size in running if end > now]
        while coming and coming[-1][1][0] == now:
            waiting.append(coming.pop())
        waiting.sort(key=lambda job: (-job[1][3], job[0]))
        first_size = None
        for number, (_, run, size, _) in waiting:
            if size > processors - sum(held for _, held in running):
                first_size = first_size or size
            elif (
                first_size is None
                or backfill == "greedy"
                or (
                    backfill == "easy"
                    and soonest(first_size, [*running, (now + run, size)], processors)
                    == soonest(first_size, running, processors)
                )
            ):
                starts[number] = now
                running.append((now + run, size))
        waiting = [job for job in waiting if job[0] not in starts]
    return [starts[number] for number in range(len(jobs))]


def soonest(size, running, processors):
    """When so many processors will be free, if nothing else starts."""
    return min(
        time for time, _ in running if processors - sum(held for end, held in running if end > time) >= size
    )

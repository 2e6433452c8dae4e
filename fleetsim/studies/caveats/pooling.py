"""Settings of several clusters that did nothing."""

from collections.abc import Iterator

from fleetsim.scenario.federation import Federation, Pooling


def without_effect(federation: Federation) -> Iterator[str]:
    pooling, entries = federation.pooling, [*federation.jobs.values(), *federation.queue.all_classes.values()]
    if not entries:
        if pooling != Pooling() or any(member.speed != 1 for member in federation.clusters.values()):
            yield "pooling and speed do nothing, since there are no global jobs, which stand beside clusters."
    elif (pooling.wan_gbit_s or pooling.move_usd_per_gbyte) and not any(e.checkpoint_gbyte for e in entries):
        yield "A move carries no data, since no global job has a checkpoint_gbyte."

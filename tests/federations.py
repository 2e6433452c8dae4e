"""Shorthand for the tests of several clusters."""

from fleetsim.scenario.merging import merge
from tests.queues import DEAD


def site(hosts, *layers, **sections):
    """With one accelerator a host, and the fault `dead`, which takes 10 h to mend."""
    data = {"fleet": {"hosts": hosts, "accelerators_per_host": 1}, **DEAD}
    for layer in (*layers, sections):
        data = merge(data, layer)
    return data


def of(result, cluster, name):
    """One cluster's figure in the first replicate."""
    return result.replicates[f"clusters.{cluster}.{name}"][0]


def travels(events, job):
    return [(float(e["time_h"]), e["cluster"], e["event"]) for e in events if e["job"] == job]

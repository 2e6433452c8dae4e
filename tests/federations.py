"""Shorthand for the tests of several clusters."""

from hypothesis import strategies as st

from fleetsim.scenario.merging import merge
from tests.generated import fixed, hours, job, job_class, one_of, scenarios, scheduler, service, training
from tests.queues import DEAD
from tests.support import exponential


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


def _member(drawn):
    data, more = drawn
    data = {key: value for key, value in data.items() if key not in ("run", "jobs")}
    data["faults"]["a"] |= {"fixed_by": {"swap": 1}}
    for fault in data["faults"].values():
        fault["fixed_by"] = fault["fixed_by"] if any(fault["fixed_by"].values()) else {"swap": 1}
    data["repair"]["remedies"]["swap"] |= {"part": "fan"}
    return merge(data, more)


_own_job = st.tuples(job, fixed(training)).map(lambda two: merge(*two) | {"hosts": 4})
_members = st.tuples(
    scenarios,
    fixed(
        {
            "speed": one_of([1, 2.5, 0.4]),
            "parts": fixed({"fan": fixed({"stock": one_of([0, 2])})}),
            "storage": fixed({"gbyte_s": one_of([None, 0.5])}),
            "power": fixed({"recovery": fixed({"boot_min": one_of([0, 40])})}, racks_per_domain=8),
            "queue": fixed(
                {"backfill": one_of(["easy", "greedy", "none"])},
                optional={"classes": fixed({"own_class": job_class})},
            ),
            "scheduler": scheduler,
        },
        optional={"jobs": fixed({"own": _own_job}), "services": fixed({"s": service})},
    ),
).map(_member)
_carried = {"checkpoint_gbyte": one_of([0, 300])}
_global_job = st.tuples(job, fixed({**training, **_carried, "accelerators": one_of([8, 16, 32])})).map(
    lambda two: merge(*two) | {"hosts": None}
)
_global_class = st.tuples(job_class, fixed({**_carried, "max_accelerators": one_of([4, 8])})).map(
    lambda two: merge(*two)
)
_cut = fixed(
    {
        "region": one_of(["west", "east", None]),
        "takes": one_of(["grid", "storage", "power_domain", "power"]),
        "leaves": one_of([0, 0.5]),
        "for_h": one_of([5, 0.5, exponential(9)]),
    }
)
_incident = st.tuples(_cut, one_of([{"at_h": 0}, {"at_h": 2}, {"at_h": 24}, {"per_year": 300}]))
federations = fixed(
    {
        "run": fixed(
            {"days": one_of([2, 0.4, 3.5]), "warmup_days": one_of([0, 0.7]), "seed": st.integers(0, 99)}
        ),
        "clusters": fixed(
            {
                "a": _members.map(lambda data: data | {"region": "west"}),
                "b": _members.map(lambda data: data | {"region": "east"}),
            },
            optional={"c": _members.map(lambda data: data | {"region": "west"})},
        ),
        "jobs": fixed({"g": _global_job}, optional={"h": _global_job}),
        "incidents": st.dictionaries(one_of(["cut", "other"]), _incident.map(lambda two: two[0] | two[1])),
        "pooling": fixed(
            {
                "move_after_h": one_of([0, 1, None]),
                "rebalance_h": one_of([0.5, 6, None]),
                "move_min": one_of([0, 20, exponential(60)]),
                "wan_gbit_s": one_of([None, 1]),
                "replicated": st.booleans(),
            },
            move_usd_per_gbyte=1,
        ),
        "policy": fixed({"placement": one_of(["most_free", "fastest", "in_order", "restless"])}),
    },
    optional={
        "queue": fixed({"classes": fixed({"x": _global_class}, optional={"y": _global_class})}),
        "depots": fixed(
            {"d": fixed({"stock": one_of([0, 3]), "lead_time_h": hours, "ship_h": hours}, part="fan")}
        ),
    },
)

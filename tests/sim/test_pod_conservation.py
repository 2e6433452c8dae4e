"""Generated repair loops on a pod whose fabric fails, and whose repairs need their neighbors."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleetsim.scenario.merging import merge
from tests.generated import fixed, hours, one_of, outages, scenarios, shops, workloads
from tests.sim.test_conservation import assert_conserves

on_a_tray = fixed({"cuts_links": st.booleans(), "neighbors": one_of(["healthy", "drained", None])})
mend = fixed({"time_h": hours, "technician": st.booleans(), "part": one_of([None, "fan"])})
pods = fixed(
    {
        "run": fixed({"days": one_of([2, 0.4, 3])}),  # A pod has hundreds of cables, so its days are busy.
        "fabric_faults": fixed(
            {
                unit: fixed({"rate_per_1000_unit_days": one_of([30, 0, 200])}, unit=unit, remedy="mend")
                for unit in ("cable", "switch")
            }
        ),
        "repair": fixed(
            {
                "remedies": fixed({"reseat": on_a_tray, "swap": on_a_tray, "mend": mend}),
                "max_hosts_out": one_of([7, None, 10]),
            }
        ),
        "policy": fixed({"repair": one_of(["joint", "retry", "naive"])}),
    },
    network={"kind": "torus"},
)


@pytest.mark.slow
@settings(max_examples=30)
@given(scenarios, shops | st.just({}), pods, st.just({}) | workloads, outages)
def test_generated_pods_conserve(data, shop, pod, workload, log):
    assert_conserves(merge(merge(merge(data, shop), workload), pod), log)

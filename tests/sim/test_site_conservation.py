"""Generated sites: the books balance, and a count host by host finds no domain past its cap."""

import copy
import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleetsim import InputError
from fleetsim.scenario.merging import merge
from fleetsim.sim.clock import Clock
from fleetsim.sim.states import State
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.scheduler import Scheduler
from tests.generated import fixed, one_of, scenarios, shops, workloads
from tests.support import exponential, mean, run, scenario

WATTS = {"busy_w": 500, "waiting_w": 120, "idle_w": 50, "host_w": 300, "network_w": 400, "pue": 1.2}
TARGETS = ("power_domain", "cooling_domain", "switch", "power", "cooling", "grid", "storage")

incident = st.builds(
    lambda when, takes, leaves, for_h: {
        **when,
        "takes": takes,
        "for_h": for_h,
        "leaves": leaves * (takes != "switch"),
    },
    one_of([{"at_h": 0}, {"at_h": 2}, {"at_h": 7.5}, {"per_year": 100}, {"per_year": 400}]),
    one_of(TARGETS),
    one_of([0, 0.3, 0.8]),
    one_of([2, 5.5, exponential(4)]),
)
sites = fixed(
    {
        "power": fixed(
            {
                "cap_kw": one_of([None, 8, 25, 60]),
                "racks_per_domain": one_of([None, 1, 2, 4]),
                "domain_cap_kw": one_of([None, 3, 9]),
                "min_speed": one_of([0.1, 0.6, 1]),
                "recovery": fixed(
                    {"racks_per_min": one_of([None, 0.05]), "boot_min": one_of([0, exponential(20)])},
                    fail_chance=0.3,
                    fault="a",
                ),
            },
            **WATTS,
        ),
        "cooling": fixed(
            {
                "kind": one_of([None, "air", "liquid"]),
                "racks_per_domain": one_of([None, 2, 3]),
                "domain_cap_kw": one_of([None, 7]),
            }
        ),
        "ambient": fixed({"mean_c": one_of([15, 36]), "daily_range_c": one_of([0, 20])}),
        "grid": fixed(
            {"battery_min": one_of([0, 30]), "generators": one_of([0, 3])},
            generators_needed=3,
            start_chance=0.7,
        ),
        "storage": fixed({"gbyte_s": one_of([None, 0.05, 5])}),
        "incidents": st.dictionaries(one_of("uvw"), incident, max_size=3),
        "costs": st.just({"accelerator_usd": 9, "energy_usd_per_mwh": 9, "wage_usd_per_h": 9}),
    },
    run={"days": 1.5},
)


@pytest.mark.slow
@settings(max_examples=80)
@given(scenarios, st.just({}) | shops, st.just({}) | workloads, sites, one_of([0, 40]))
def test_generated_sites_conserve_and_keep_their_caps(data, shop, workload, site, gbyte):
    data = copy.deepcopy(merge(merge(merge(data, shop), workload), site))
    for job in (*data.get("jobs", {}).values(), *data.get("queue", {}).get("classes", {}).values()):
        job["checkpoint_gbyte"] = gbyte
    try:
        scenario(data)
    except InputError:
        return
    result = run_watched(data)
    json.dumps(result.summary, allow_nan=False)
    for table in ("energy_mwh", "cost_usd"):
        assert sum(each["mean"] for each in result.summary[table].values()) == pytest.approx(
            mean(result, table)
        )
    if cap_kw := site["power"]["cap_kw"]:
        assert (
            mean(result, "mean_power_mw") <= mean(result, "peak_power_mw") * (1 + 1e-9) <= cap_kw * 1.001e-3
        )


def test_the_count_finds_a_domain_past_its_cap():
    data = {"fleet": {"hosts": 4}, "power": {**WATTS, "domain_cap_kw": 9}, "jobs": {"j": {"hosts": 4}}}
    run_watched(data)
    with patch("fleetsim.sim.site.throttling.Throttler._set_speeds"), pytest.raises(AssertionError):
        run_watched(data)


def run_watched(data):
    """Whenever time is about to pass, add up what each host could draw, from its jobs' own speeds."""
    site, floors = scenario(data), []
    power, fleet, init, step = site.power, site.fleet, Scheduler.__init__, Clock.step

    def remember(scheduler, floor, *args):
        init(scheduler, floor, *args)
        floors.append((scheduler, floor))

    def check_and_step(env):
        if env.peek() > env.now:
            watts = host_watts(*floors[-1], power, fleet)
            for section in (power, site.cooling):
                firsts = range(
                    0, fleet.hosts, (section.racks_per_domain or fleet.racks) * fleet.hosts_per_rack
                )
                assert np.add.reduceat(watts, firsts).max() <= (section.domain_cap_kw or np.inf) * 1000.001
        step(env)

    with patch.object(Scheduler, "__init__", remember), patch.object(Clock, "step", check_and_step):
        return run(data)


def host_watts(scheduler, floor, power, fleet):
    watts = np.full(fleet.hosts, power.host_w + fleet.accelerators_per_host * power.idle_w)
    for job in scheduler._jobs.values():
        for host in job.tenancy.allocation.hosts.tolist() if job._tenancy else ():
            throttle = job.tenancy.truth._throttle
            dynamic_w = (power.busy_w - power.waiting_w) * (throttle.of(host) if throttle else 1) ** 2
            each_w = power.waiting_w + dynamic_w * (job.phase is Phase.RUNNING) - power.idle_w
            watts[host] += each_w * (job.footprint.share or fleet.accelerators_per_host)
    dark = [
        (host := floor.hosts.get(n)) is not None and host.state is State.NO_POWER for n in range(fleet.hosts)
    ]
    return np.where(dark, 0.0, watts)

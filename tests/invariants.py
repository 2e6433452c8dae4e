"""What holds for every scenario. A run checks its own books of hosts, parts, time and energy besides."""

import json
import math
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest

import fleetsim
from fleetsim.results.tally import SHARE_METRICS
from fleetsim.scenario.federation import Federation
from fleetsim.sim.clock import Clock
from fleetsim.sim.states import State
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.scheduler import Scheduler

MOST_EVENTS = 500_000


def checked_run(scenario, policies=None):
    with _watched(scenario):
        result = fleetsim.simulate(scenario, policies=policies)
    summary = result.summary
    json.dumps(summary, allow_nan=False)
    _check_tables(summary)
    if isinstance(scenario, Federation):
        _check_totals(scenario, result)
        for name, cluster in scenario.clusters.items():
            _check_tables(summary["clusters"][name])
            _check_energy(cluster, _means(summary["clusters"][name]["metrics"]))
    else:
        _check_energy(scenario, _means(summary["metrics"]))
    _check_steps(scenario, summary)
    return result


def _means(table):
    return {name: entry["mean"] for name, entry in table.items() if entry["mean"] is not None}


def _check_tables(tables):
    metrics = _means(tables["metrics"])
    sums = {"host_states": 1, "time_budget": 1, "goodput_budget": 1}
    for table, total in (sums | {name: metrics.get(name) for name in ("energy_mwh", "cost_usd")}).items():
        if parts := _means(tables[table]):
            assert sum(parts.values()) == pytest.approx(total), table
            assert min(parts.values()) >= -1e-9, table
    for name, value in metrics.items():
        assert value >= -1e-9 or name == "offset_gain", name
        assert value <= 1 + 1e-9 or name not in SHARE_METRICS, name
    states = _means(tables["host_states"])
    serving = sum(share for state, share in states.items() if state.startswith("serving"))
    assert metrics["availability"] == pytest.approx(serving)


def _check_energy(cluster, metrics):
    power = cluster.power
    if not power.is_metered:
        return
    assert metrics["mean_power_mw"] <= metrics["peak_power_mw"] * (1 + 1e-9)
    assert metrics["peak_power_mw"] <= (power.cap_kw or math.inf) * 1.001e-3
    if power.busy_w == power.idle_w and not cluster.cooling.curve.pue_per_c:
        always_on_mwh = cluster.fleet.accelerators * power.busy_w * cluster.run.days * 24e-6
        assert metrics["energy_mwh"] <= always_on_mwh * (1 + 1e-9)
        if not (cluster.scheduler.cold_spares or metrics["availability"] < 1):
            assert metrics["energy_mwh"] == pytest.approx(always_on_mwh)


def _check_steps(scenario, summary):
    """No restart and no move makes or loses a step, or a job."""
    for name, job in scenario.jobs.items():
        if job.steps is not None:
            own = _means(summary["jobs"][name])
            assert own["jobs_completed"] <= job.count, name
            assert own["useful_steps"] <= job.steps * job.count + 1e-3, name
            if not summary["time_budget"]["corrupted"]["mean"]:
                assert own["useful_steps"] >= job.steps * own["jobs_completed"] - 1e-3, name


def _check_totals(federation, result):
    row = {name: values[0] or 0 for name, values in result._record.replicates.items()}

    def summed(name):
        return np.nansum([row.get(f"clusters.{cluster}.{name}", 0) for cluster in federation.clusters])

    added_up = ("faults", "energy_mwh", "cost_usd", "useful_hours", "lost_hours", "job_moves")
    for name in (*added_up, *(f"jobs.{job}.useful_steps" for job in federation.jobs)):
        assert np.nan_to_num(row[name]) == pytest.approx(summed(name), abs=1e-6), name
    assert np.nan_to_num(row["peak_power_mw"]) <= summed("peak_power_mw") * (1 + 1e-9)


@contextmanager
def _watched(scenario):
    """Count the events. Whenever time is about to pass, add up what the hosts of each domain could draw."""
    init, run_until, floors, events = Scheduler.__init__, Clock.run_until, {}, 0
    is_capped = not isinstance(scenario, Federation) and (
        scenario.power.domain_cap_kw or scenario.cooling.domain_cap_kw
    )

    def remember(scheduler, floor, *args):
        init(scheduler, floor, *args)
        floors[floor.env] = scheduler, floor

    def step_by_step(env, time_h):
        nonlocal events
        while True:
            events += 1
            assert events < MOST_EVENTS, f"it has not ended, and stands at hour {env.now}"
            if is_capped and env.peek() > env.now:
                _check_domains(scenario, _host_watts(scenario, *floors[env]))
            if env.peek() >= time_h:
                return run_until(env, time_h)
            env.step()

    with patch.object(Scheduler, "__init__", remember), patch.object(Clock, "run_until", step_by_step):
        yield
    assert events


def _check_domains(scenario, watts):
    fleet = scenario.fleet
    for section in (scenario.power, scenario.cooling):
        firsts = range(0, fleet.hosts, (section.racks_per_domain or fleet.racks) * fleet.hosts_per_rack)
        assert np.add.reduceat(watts, firsts).max() <= (section.domain_cap_kw or np.inf) * 1000.001, "a cap"


def _host_watts(scenario, scheduler, floor):
    """From the speeds of its jobs."""
    power, fleet = scenario.power, scenario.fleet
    watts = np.full(fleet.hosts, power.host_w + fleet.accelerators_per_host * power.idle_w)
    for job in scheduler._jobs.values():
        for host in job.tenancy.allocation.hosts.tolist() if job._tenancy else ():
            throttle = job.tenancy.truth._throttle
            speed = throttle.of(host) if throttle else 1
            dynamic_w = (power.busy_w - power.waiting_w) * speed**power.speed_exponent
            each_w = power.waiting_w + dynamic_w * (job.phase is Phase.RUNNING) - power.idle_w
            watts[host] += each_w * (job.footprint.share or fleet.accelerators_per_host)
    dark = [
        (host := floor.hosts.get(n)) is not None and host.state is State.NO_POWER for n in range(fleet.hosts)
    ]
    return np.where(dark, 0.0, watts) * (floor.meter.hosts_on if scenario.scheduler.cold_spares else 1)

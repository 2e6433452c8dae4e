"""Timelines of jobs with fixed durations, which can be worked out by hand."""

import pytest
from pytest import approx  # noqa: PT013

from tests.support import at, job_hours, mean, run, timeline

BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 5},
    "faults": {
        "dead": {"fixed_by": {"fix": 1}},
        "slow": {"effect": "straggle", "slowdown": 2, "fixed_by": {"fix": 1}},
        "nic": {"effect": "nic_down", "fixed_by": {"fix": 1}},
    },
    "repair": {"remedies": {"fix": {"time_h": 5}}},
    "jobs": {"j": {"hosts": 4, "restart_min": 30}},
}
WRITES = {"jobs": {"j": {"checkpoint_min": 180, "checkpoint_write_s": 3600}}}
NO_SPARE = {"fleet": {"hosts": 4}}
EVICT = {"policy": {"degraded": "evict"}}


def losses_h(*layers, **sections):
    result = run(BASE, *layers, **sections)
    hours = {heading: job_hours(result, heading) for heading in result.summary["goodput_budget"]}
    return {heading: round(h, 9) for heading, h in hours.items() if h and heading != "useful"}


def test_a_crash_during_a_write_goes_back_to_the_checkpoint_before():
    power = {"busy_w": 500, "waiting_w": 100, "idle_w": 50, "host_w": 1000, "network_w": 300, "pue": 1.5}
    sections = {"faults": {"dead": {"detect_h": 2}}, "incidents": at((7.5, "dead", 0)), "power": power}
    # Run 0-3, write, run 4-7, half a write, hang 7.5-9.5, restart, then three cycles and 2 h more.
    assert losses_h(WRITES, **sections) == {
        "checkpointing": 4.5,
        "lost_work": 3,
        "detection": 2,
        "restart": 0.5,
    }
    result = run(BASE, WRITES, **sections)
    busy, waiting = 17 * 4, 5 * 4 + 2 * 3  # Host-hours; the crashed host is idle.
    of_job_wh = 8 * (500 * busy + 100 * waiting) + 1000 * (busy + waiting)
    rest_wh = (8 * 50 + 1000) * (5 * 24 - busy - waiting) + 300 * 24
    assert mean(result, "energy_mwh") == approx(1.5 * (of_job_wh + rest_wh) / 1e6)
    assert mean(result, "useful_steps") == approx(14 * 3600)
    assert mean(result, "energy_per_step_j") == approx(1.5 * of_job_wh / 14)
    assert mean(result, "utilization") == approx((busy + waiting) / 120)


def test_a_crash_as_a_write_ends_loses_nothing():
    assert "lost_work" not in losses_h(WRITES, incidents=at((8, "dead", 0)))


def test_lost_work_is_taken_from_the_days_that_it_was_done():
    result = run(
        BASE, run={"days": 3}, jobs={"j": {"checkpoint_min": "never"}}, incidents=at((36, "dead", 0))
    )
    assert list(result.daily.goodput) == approx([0, 11.5 / 24, 1])


def test_work_of_the_warm_up_is_not_taken_from_the_measured_days():
    jobs = {"j": {"checkpoint_min": "never"}}
    assert losses_h(run={"warmup_days": 2}, jobs=jobs, incidents=at((2, "dead", 0)))["lost_work"] == 2


def test_a_crash_during_a_restart_is_another_interruption():
    sections = {"fleet": {"hosts": 6}, "incidents": at((1, "dead", 0), (1.25, "dead", 1))}
    assert losses_h(**sections) == {"restart": 0.75}
    assert mean(run(BASE, **sections), "interruptions") == 2


def test_faults_of_one_instant_come_before_any_placement():
    sections = {"fleet": {"hosts": 7}, "incidents": at((1, "dead", 0, 4, 1))}
    assert losses_h(**sections) == {"restart": 0.5}
    assert mean(run(BASE, **sections), "interruptions") == 1


def test_a_job_hangs_until_all_its_crashes_are_noticed():
    faults = {"quiet": {"detect_h": 3, "fixed_by": {"fix": 1}}}
    losses = losses_h(fleet={"hosts": 6}, faults=faults, incidents=at((1, "quiet", 0), (2, "dead", 1)))
    assert losses == {"detection": 3, "restart": 0.5}


def test_with_no_spare_a_job_gives_its_hosts_to_others():
    result = run(BASE, NO_SPARE, jobs={"small": {"hosts": 2, "steps": 3600}}, incidents=at((1, "dead", 0)))
    assert mean(result, "jobs.small.finish_days") == approx(2 / 24)
    assert mean(result, "jobs.small.goodput") == approx(0.5)
    assert mean(result, "jobs.j.goodput") == approx(18.5 / 24)


def test_the_longest_wait_goes_first():
    jobs = {"j": {"hosts": 1, "restart_min": 0}, "k": {"hosts": 1}}
    result = run(
        BASE, fleet={"hosts": 2}, jobs=jobs, run={"days": 0.25}, incidents=at((0, "dead", 1), (2, "dead", 0))
    )
    assert (mean(result, "jobs.j.goodput"), mean(result, "jobs.k.goodput")) == approx((2 / 6, 1 / 6))


@pytest.mark.parametrize(("hours", "finish_h"), [(0, 0), (2, 2), (6, 7), (6.5, 8.5)])
def test_no_write_follows_the_last_step(hours, finish_h):
    result = run(BASE, WRITES, jobs={"j": {"steps": hours * 3600}}, run={"warmup_days": 1})
    assert mean(result, "finish_days") * 24 == approx(finish_h)
    assert (mean(result, "jobs_completed"), mean(result, "useful_steps")) == (1, approx(hours * 3600))


def test_a_job_may_finish_as_the_run_ends_or_days_after_a_crash():
    assert mean(run(BASE, jobs={"j": {"steps": 86_400}}), "finish_days") == approx(1)
    jobs = {"j": {"steps": 2 * 86_400, "checkpoint_min": "never"}}
    result = run(BASE, run={"days": 5}, jobs=jobs, incidents=at((23.5, "dead", 0)))
    assert mean(result, "finish_days") == approx(3)


def test_an_unfinished_job_has_no_finish_time():
    result = run(BASE, jobs={"j": {"steps": 10**6}})
    assert mean(result, "finish_days") is None
    assert "did not finish" in result.summary["warnings"][0]


def test_the_ring_follows_the_host_with_the_fewest_nics():
    jobs = {"j": {"gradient_gbyte": 400, "overlap": 0.5}}
    sections = {"jobs": jobs, "network": {"latency_us": 1000}, "incidents": at((12, "nic", 0, 1, 1))}
    result = run(BASE, **sections)
    healthy_s, slow_s = 0.5 + 1.5 + 0.006, 0.5 + 1.5 * 8 / 6 + 0.006
    assert (mean(result, "step_p50_s"), mean(result, "step_p99_s")) == approx((healthy_s, slow_s))
    assert losses_h(**sections) == {"slow_network": approx(12 * (1 - healthy_s / slow_s))}


def test_losing_the_last_nic_is_a_crash():
    sections = {"fleet": {"nics_per_host": 2}, "incidents": at((1, "nic", 0), (2, "nic", 0))}
    assert losses_h(**sections) == {"restart": 0.5}
    assert [state for _, _, state in timeline(BASE, **sections)] == [
        "serving.degraded_nic",
        "repair.automated",
        "serving.healthy",
    ]


def test_only_the_straggler_draws_busy_power_for_longer():
    result = run(BASE, incidents=at((0, "slow", 0)), power={"busy_w": 100})
    assert mean(result, "energy_per_step_j") == approx(8 * 100 * (2 + 3))


def test_keep_drops_a_slow_host_at_the_next_restart():
    incidents = at((2, "slow", 0), (10, "dead", 1))
    assert losses_h(fleet={"hosts": 6}, incidents=incidents) == {"stragglers": 4, "restart": 0.5}
    assert (10, 0, "repair.automated") in timeline(BASE, fleet={"hosts": 6}, incidents=incidents)


def test_the_only_spare_goes_to_the_dead_host():
    assert losses_h(incidents=at((2, "slow", 0), (10, "dead", 1))) == {"stragglers": 10.75, "restart": 0.5}


def test_evict_saves_and_restarts_once_the_fault_is_noticed():
    sections = {"faults": {"slow": {"detect_h": 1}}, "incidents": at((1, "slow", 0))}
    assert losses_h(WRITES, EVICT, **sections) == {"stragglers": 0.5, "checkpointing": 6, "restart": 0.5}
    result = run(BASE, WRITES, EVICT, **sections)
    assert (mean(result, "evictions"), mean(result, "interruptions")) == (1, 0)


def test_evict_finishes_a_write_that_is_under_way():
    assert (4, 0, "repair.automated") in timeline(BASE, WRITES, EVICT, incidents=at((3.5, "slow", 0)))


def test_evict_waits_for_a_spare():
    assert losses_h(EVICT, NO_SPARE, incidents=at((2, "slow", 0))) == {"stragglers": 11}
    assert losses_h(EVICT, incidents=at((1, "dead", 4), (2, "slow", 0))) == {"stragglers": 2, "restart": 0.5}


def test_a_job_runs_on_if_the_fault_clears_while_it_saves():
    losses = losses_h(WRITES, EVICT, faults={"slow": {"clears_h": 0.5}}, incidents=at((1, "slow", 0)))
    assert losses == {"checkpointing": 6}


def test_an_evicted_host_with_no_remedy_serves_and_is_used_last():
    sections = {
        "faults": {"slow": {"fixed_by": {"fix": None}}},
        "incidents": at((1, "slow", 0), (10, "dead", 1)),
    }
    assert losses_h(EVICT, fleet={"hosts": 6}, **sections) == {"restart": 1}
    assert losses_h(EVICT, **sections) == {"restart": 1.5, "stragglers": 2.25}


@pytest.mark.parametrize(
    ("slow", "evictions"),
    [({}, 1), ({"slowdown": 1.01}, 0), ({"clears_h": 0.5}, 0), ({"clears_h": 5}, 1), ({"detect_h": None}, 0)],
)
def test_break_even_picks_the_smaller_loss(slow, evictions):
    def under(policy):
        return run(BASE, faults={"slow": slow}, incidents=at((2, "slow", 0)), policy={"degraded": policy})

    assert mean(under("break_even"), "evictions") == evictions
    assert mean(under("break_even"), "goodput") == max(mean(under(p), "goodput") for p in ("keep", "evict"))


@pytest.mark.parametrize("host", [0, 1])
@pytest.mark.parametrize(("lasting", "evictions"), [(1.001, 0), (1.021, 1)])
def test_break_even_weighs_each_fault_by_its_own_life(host, lasting, evictions):
    """The lasting fault alone is worth no restart, and only the worse one tips the sum."""
    faults = {"slow": {"slowdown": lasting}, "blip": {"effect": "straggle", "slowdown": 2, "clears_h": 0.2}}
    sections = {"fleet": {"hosts": 6}, "faults": faults, "policy": {"degraded": "break_even"}}
    assert mean(run(BASE, sections, incidents=at((1, "slow", 0))), "evictions") == 0
    both = at((1, "slow", 0), (2, "blip", host))
    assert mean(run(BASE, sections, incidents=both), "evictions") == evictions


def test_break_even_evicts_cheaply_early_in_a_restart():
    sections = {"fleet": {"hosts": 6}, "faults": {"slow": {"slowdown": 1.01}}}
    incidents = at((1, "dead", 1), (1.01, "slow", 0))
    assert losses_h(sections, policy={"degraded": "break_even"}, incidents=incidents) == {"restart": 0.51}


def test_a_job_may_have_its_own_policy():
    jobs = {"j": {"hosts": 1}, "k": {"hosts": 1, "policy": {"degraded": "evict"}}}
    result = run(BASE, jobs=jobs, incidents=at((1, "slow", 0, 1)))
    assert (mean(result, "jobs.j.evictions"), mean(result, "jobs.k.evictions")) == (0, 1)


@pytest.mark.parametrize(("slowdown", "leaves"), [(1.01, 1), (2, 0)])
def test_the_only_spare_replaces_the_host_that_costs_most(slowdown, leaves):
    sections = {"faults": {"slow": {"slowdown": slowdown}}, "jobs": {"j": {"gradient_gbyte": 400}}}
    moves = timeline(BASE, EVICT, **sections, incidents=at((1, "slow", 0), (1, "nic", 1)))
    assert (1, leaves, "repair.automated") in moves


def test_the_worst_week_is_a_whole_one():
    sections = {"run": {"days": 21}, "incidents": at((24, "dead", 0), (168.5, "dead", 0, 1))}
    assert mean(run(BASE, **sections), "worst_week_goodput") == approx(1 - 5.5 / 168)
    short = run(BASE, **sections, jobs={"j": {"steps": 169 * 3600}})
    assert mean(short, "worst_week_goodput") == approx(1 - 0.5 / 168)
    brief = run(BASE, **sections, jobs={"j": {"steps": 48 * 3600}})
    assert mean(brief, "worst_week_goodput") == approx(48 / 48.5)


@pytest.mark.parametrize("tenths", range(1, 40, 3))
def test_rounding_does_not_reorder_an_instant(tenths):
    start_h, end_h = tenths / 10, (tenths + 2) / 10
    repaired = {"repair": {"remedies": {"fix": {"time_h": 0.2}}}}
    assert mean(run(BASE, repaired, incidents=at((start_h, "dead", 4), (end_h, "dead", 4))), "faults") == 2
    writes = {"jobs": {"j": {"checkpoint_min": "never", "checkpoint_write_s": 720}}}
    assert "lost_work" not in losses_h(EVICT, writes, incidents=at((start_h, "slow", 0), (end_h, "dead", 1)))
    job = {"compute_s": 3, "steps": 120 * tenths, "checkpoint_min": "never"}
    assert mean(run(BASE, jobs={"j": job}, incidents=at((start_h, "dead", 0))), "goodput") == 1

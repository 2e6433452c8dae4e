"""Input links and start offsets with no jitter, worked out by hand from docs/model/job-offsets.md."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from fleetsim import InputError, SimulationError
from fleetsim.sim.streams import Streams
from tests.support import at, job_hours, mean, run, scenario

# Four equal workers on one link. A healthy step takes 14 s, with no offsets or with the first: 0, 1, 2, 3.
# With one worker slow, it takes 19 s if that one's copy ends last, and 16 s if it goes first.
BASE = {
    "run": {"days": 1},
    "fleet": {"hosts": 6, "nics_per_host": 2},
    "faults": {
        "dead": {"clears_h": 100},
        "slow": {"effect": "straggle", "slowdown": 1.5, "detect_h": None},
        "spell": {"effect": "straggle", "slowdown": 1.5, "detect_h": None, "clears_h": 0.25},
        "nic": {"effect": "nic_down", "detect_h": None},
        "flap": {"effect": "nic_down", "detect_h": None, "clears_h": 6},
    },
    "jobs": {"j": {"hosts": 4, "compute_s": 10, "copy_us": 1e6, "workers_per_link": 4, "restart_min": 30}},
}
NONE, STATIC = {"policy": {"offsets": "none"}}, {"policy": {"offsets": "static"}}
TUNING = {"jobs": {"j": {"retune_delay_min": 60, "retune_s": 1800}}}
ADAPTIVE = {**TUNING, "policy": {"offsets": "adaptive"}}
MINE = {**TUNING, "policy": {"offsets": "mine"}}
ROUNDING = 2e-4  # of speeds and of the ends of copies


def job(**keys):
    return {"jobs": {"j": keys}}


def faults(*rows):
    return {"incidents": at(*rows)}


def steps(*spans):
    """From (hours, seconds a step) pairs."""
    return approx(sum(hours * 3600 / seconds for hours, seconds in spans), rel=ROUNDING)


def losses_h(result):
    hours = {heading: job_hours(result, heading) for heading in result.summary["goodput_budget"]}
    return {heading: h for heading, h in hours.items() if abs(h) > 1e-9 and heading != "useful"}


def about(expected):
    return approx(expected, rel=10 * ROUNDING)


def step_s(*layers):
    return approx(mean(run(BASE, *layers), "step_p50_s"), rel=1e-3)


def longest_first(view):
    order = np.argsort(-view.compute_s, axis=1, kind="stable")
    copies = np.take_along_axis(view.copy_s, order, axis=1)
    return np.take_along_axis(copies.cumsum(axis=1) - copies, order.argsort(axis=1), axis=1)


def watch(*layers, answer=longest_first):
    """The result under a policy that takes the exact ordering each time, and the views that it got."""
    seen = []
    policies = {"mine": lambda: lambda view: seen.append(view) or answer(view)}
    return run(BASE, MINE, *layers, policies=policies), seen


def asked_h(*layers):
    return [round(view.time_h, 9) for view in watch(*layers)[1]]


def medians_s(per_host, spread):
    """A row a host, in the first replicate."""
    normals = Streams(0, 0, "main").generator("speed", per_host).standard_normal((6, per_host))
    return 10 * np.exp(spread * normals)


def staggered_s(medians):
    return max(place + 1 + seconds for place, seconds in enumerate(sorted(medians, reverse=True)))


@pytest.mark.parametrize("policy", [NONE, STATIC, ADAPTIVE])
def test_equal_workers_gain_nothing(policy):
    result = run(BASE, policy)
    assert mean(result, "useful_steps") == steps((24, 14))
    assert losses_h(result) == {}
    assert mean(result, "offset_gain") == approx(0, abs=1e-9)
    assert (mean(result, "offset_loss_share"), mean(result, "retunes")) == (0, 0)


def test_static_offsets_send_the_slowest_first_and_shorten_the_useful_step():
    medians = medians_s(1, 0.2)[:4, 0]
    together, staggered = 4 + medians.max(), staggered_s(medians)
    assert staggered < 0.95 * together
    none, static = (run(BASE, policy, job(speed_spread=0.2)) for policy in (NONE, STATIC))
    assert mean(none, "useful_steps") == steps((24, together))
    assert mean(static, "useful_steps") == steps((24, staggered))
    assert mean(static, "offset_gain") == about(1 - staggered / together)
    assert losses_h(none) == losses_h(static) == {}


def test_a_copy_on_a_link_of_its_own_only_adds_its_time():
    result = run(BASE, job(workers_per_link=1), faults((12, "nic", 2)))
    assert mean(result, "useful_steps") == steps((12, 11), (12, 12))
    assert [mean(result, name) for name in ("offset_gain", "offset_loss_share", "retunes")] == [None] * 3


@pytest.mark.parametrize(("nics", "lost", "copy_s"), [(2, 1, 2), (4, 1, 4 / 3), (4, 3, 4)])
@pytest.mark.parametrize("policy", [NONE, STATIC])
def test_lost_nics_stretch_a_copy(policy, nics, lost, copy_s):
    result = run(BASE, policy, faults(*[(6, "nic", 1)] * lost), fleet={"nics_per_host": nics})
    assert mean(result, "useful_steps") == steps((6, 14), (18, 13 + copy_s))
    assert losses_h(result) == about({"slow_network": 18 * (copy_s - 1) / (13 + copy_s)})


def test_a_stretched_copy_holds_up_others_only_while_they_copy():
    assert step_s(faults((1, "nic", 0), (1, "slow", 3))) == 4 + 15
    assert step_s(faults((1, "nic", 3), (1, "slow", 3))) == 5 + 15


def test_a_stretched_copy_runs_into_the_next_ones_turn():
    # Worker 0 has 1 s left at 1 s, 1/2 at 2 s and 1/6 at 3 s, and then shares the link with three.
    assert step_s(STATIC, faults((1, "nic", 0), (1, "slow", 0))) == 3 + 4 / 6 + 15


@pytest.mark.parametrize("rank", range(4))
def test_a_stale_order_only_gives_the_gain_back(rank):
    result = run(BASE, STATIC, faults((6, "slow", rank)))
    assert mean(result, "useful_steps") == steps((6, 14), (18, 16 + rank))
    assert job_hours(result, "stale_offsets") == about(18 * rank / (16 + rank))
    assert job_hours(result, "stragglers") == about(18 * 2 / (16 + rank))
    assert (mean(result, "offset_loss_share"), mean(result, "retunes")) == (0, 0)


def test_adaptive_runs_on_then_pauses_then_gains():
    result = run(BASE, ADAPTIVE, faults((2, "slow", 3)))
    assert mean(result, "useful_steps") == steps((2, 14), (1, 19), (20.5, 16))
    assert mean(result, "retunes") == 1
    assert mean(result, "offset_gain") == about(1 - 24 / (3 + 20.5 * 19 / 16))
    assert mean(result, "step_mean_s") == about(23.5 / (2 / 14 + 1 / 19 + 20.5 / 16))
    expected = {"stragglers": 2 / 19 + 20.5 * 2 / 16, "stale_offsets": 3 / 19, "retuning": 0.5}
    assert losses_h(result) == about(expected)


def test_by_default_a_retune_is_immediate_and_free():
    result = run(BASE, faults((2, "slow", 3)), policy={"offsets": "adaptive"})
    assert mean(result, "useful_steps") == steps((2, 14), (22, 16))
    assert mean(result, "retunes") == 1


def test_accelerators_wait_during_copies_and_pauses():
    result = run(BASE, ADAPTIVE, faults((2, "slow", 3)), power={"busy_w": 500, "waiting_w": 100})
    busy_h = 2 * 40 / 14 + 45 / 19 + 20.5 * 45 / 16
    assert mean(result, "energy_mwh") == about(8 * (500 * busy_h + 100 * (96 - busy_h)) / 1e6)


def test_further_changes_do_not_extend_the_delay():
    assert asked_h(faults((2, "slow", 3), (2.75, "nic", 0))) == [0, 3]


def test_a_change_during_the_pause_waits_for_a_whole_delay_of_running():
    assert asked_h(faults((2, "slow", 3), (3.25, "nic", 0))) == [0, 3, 4.5]


def test_a_flap_shorter_than_the_delay_brings_no_retune():
    result = run(BASE, ADAPTIVE, faults((2, "spell", 3)))
    assert mean(result, "useful_steps") == steps((23.75, 14), (0.25, 19))
    assert (mean(result, "retunes"), job_hours(result, "retuning")) == (0, 0)


def test_the_delay_outlasts_the_flap_that_began_it():
    assert asked_h(faults((2, "spell", 3), (2.5, "nic", 0))) == [0, 3]
    assert asked_h(faults((2, "spell", 3), (3.5, "nic", 0))) == [0, 4.5]


def test_a_stop_begins_the_delay_anew():
    result = run(BASE, ADAPTIVE, faults((2, "slow", 3), (2.75, "dead", 0)))
    assert mean(result, "useful_steps") == steps((2, 14), (0.75 + 1, 19), (19.25, 16))
    assert mean(result, "retunes") == 1


def test_a_stop_ends_the_pause_and_the_new_offsets_stay():
    result = run(BASE, ADAPTIVE, faults((2, "slow", 3), (3.2, "dead", 0)))
    assert job_hours(result, "retuning") == approx(0.2)
    assert mean(result, "useful_steps") == steps((2, 14), (1, 19), (20.3, 16))
    assert mean(result, "retunes") == 1


def test_the_checkpoint_timer_stands_still_in_a_pause():
    # The write that was due at 4 h comes at 4.5 h, and so too late.
    writes = job(checkpoint_min=240, checkpoint_write_s=36)
    result = run(BASE, ADAPTIVE, writes, faults((2, "slow", 3), (4.25, "dead", 0)))
    assert job_hours(result, "lost_work") == approx(3.75)


@pytest.mark.parametrize(("change_h", "due_h"), [(2, 3), (2.6, 3.6)])
def test_the_delay_runs_through_a_checkpoint_write(change_h, due_h):
    writes = job(checkpoint_min=150, checkpoint_write_s=900)
    assert asked_h(writes, faults((change_h, "slow", 3))) == [0, due_h]


def test_an_eviction_can_undo_the_change_before_the_retune():
    known = {"faults": {"slow": {"detect_h": 0.5}}, "policy": {"degraded": "evict"}}
    result = run(BASE, ADAPTIVE, known, faults((2, "slow", 3)))
    assert mean(result, "useful_steps") == steps((23, 14), (0.5, 19))
    assert (mean(result, "evictions"), mean(result, "retunes")) == (1, 0)


def test_retunes_of_the_warm_up_are_not_counted():
    storm = {"faults": {"spell": {"rate_per_1000_host_days": 4000}}, "run": {"warmup_days": 2}}
    result, seen = watch(storm, job(retune_delay_min=5, retune_s=60))
    assert sum(view.time_h < 0 for view in seen) > 5
    assert mean(result, "retunes") == sum(view.time_h >= 0 for view in seen)


def test_a_spare_inherits_the_offset_of_its_rank():
    assert step_s(STATIC, faults((1, "dead", 1), (2, "slow", 4))) == 2 + 15


def test_a_spare_of_the_same_speed_changes_nothing():
    assert asked_h(faults((2, "dead", 1))) == [0]


def test_a_spare_brings_speeds_of_its_own():
    medians = medians_s(1, 0.2)[:, 0]
    before = medians[:4]
    rank = int(before.argmax())
    after = np.where(np.arange(4) == rank, medians[4], before)
    old_ends = 1 + (-before).argsort().argsort()
    first, stale, fresh = staggered_s(before), (old_ends + after).max(), staggered_s(after)
    assert stale > 1.02 * fresh
    layers = job(speed_spread=0.2), faults((2, "dead", rank))

    static = run(BASE, STATIC, *layers)
    assert mean(static, "useful_steps") == steps((2, first), (21.5, stale))
    assert losses_h(static) == approx({"restart": 0.5, "stale_offsets": 21.5 * (1 - fresh / stale)}, abs=0.01)
    adaptive = run(BASE, ADAPTIVE, *layers)
    assert mean(adaptive, "useful_steps") == steps((2, first), (1, stale), (20, fresh))
    assert watch(*layers)[1][1].compute_s[0] == approx(after, rel=ROUNDING)


def test_offsets_lose_after_a_nic_comes_back():
    # From 3.5 h they are 0, 2, 3, 4. From 8 h to 9 h they leave the link idle for a second.
    result, _ = watch(faults((2, "flap", 0)))
    assert mean(result, "useful_steps") == steps((2, 14), (5.5, 15), (1, 15), (14.5, 14))
    assert mean(result, "retunes") == 2
    assert mean(result, "offset_gain") == about(1 - 24 / (22 + 14 / 15))
    assert mean(result, "offset_loss_share") == about(1 / 15 / (16.5 / 14 + 6.5 / 15))
    assert losses_h(result) == about({"slow_network": 5.5 / 15, "stale_offsets": 1 / 15, "retuning": 1})


def test_static_offsets_lose_when_copies_are_unequal():
    # The slow worker's copy ends at 5 s. With no offsets it would end at 4 s, before the stretched one.
    result = run(BASE, STATIC, faults((6, "nic", 0), (6, "slow", 3)))
    assert mean(result, "offset_gain") == about(1 - 24 / (6 + 18 * 19 / 20))
    assert mean(result, "offset_loss_share") == about(18 / 20 / (6 / 14 + 18 / 20))


def test_static_offsets_measured_on_a_degraded_host_lose_for_good():
    # The job waits for its hosts until 2 h, and the NIC is back at 7 h.
    jobs = {"first": {"hosts": 6, "steps": 7200}, **BASE["jobs"]}
    result = run({**BASE, "jobs": jobs}, STATIC, faults((1, "flap", 0)), run={"headline_job": "j"})
    assert mean(result, "useful_steps") == steps((22, 15))
    assert mean(result, "offset_gain") == about(1 - 22 / (5 + 17 * 14 / 15))
    assert mean(result, "offset_loss_share") == about(17 / 22)


@pytest.mark.parametrize(
    "layers",
    [
        (STATIC, job(timing_noise=0.3, workers_per_host=8)),
        (ADAPTIVE, job(timing_noise=0.05), {"faults": {"flap": {"rate_per_1000_host_days": 1000}}}),
    ],
)
def test_a_loss_has_an_interval_below_zero(layers):
    result = run(BASE, *layers, run={"replicates": 8})
    gain, values = result.summary["metrics"]["offset_gain"], result.replicates.offset_gain
    half = 2.3646 * values.sem()
    assert (gain["low"], gain["high"]) == approx((values.mean() - half, values.mean() + half), rel=1e-4)
    assert gain["low"] < gain["high"] < 0
    assert mean(result, "offset_loss_share") > 0


def test_noise_is_a_lognormal_factor_on_each_time_and_is_booked_as_stale():
    result, [view] = watch(job(timing_noise=0.1, workers_per_host=8), {"fleet": {"hosts": 64}}, job(hosts=64))
    errors = np.log([view.copy_s.ravel(), view.compute_s.ravel() / 10])
    assert errors.std(axis=1) == approx([0.1, 0.1], abs=4 * 0.1 / 32)
    assert errors.mean(axis=1) == approx([0, 0], abs=4 * 0.1 / 512**0.5)
    assert abs(np.corrcoef(errors)[0, 1]) < 4 / 512**0.5
    # A link that never idles again ends when the copies from some start onwards have had their time.
    last_end = (np.sort(longest_first(view), axis=1) + np.array([4, 3, 2, 1])).max()
    assert mean(result, "useful_steps") == steps((24, last_end + 10))
    assert losses_h(result) == approx({"stale_offsets": 24 * (last_end - 4) / (last_end + 10)}, abs=0.005)


# A worker that is slow and short of a NIC makes a step of 20 s, or 17 s once it goes first.
BOTH = faults((2, "slow", 3), (2, "nic", 3))


def test_how_time_splits():
    slow_steps = 1 / 20 + 20.5 / 17
    expected = {"slow_network": slow_steps, "stragglers": 2 * slow_steps, "stale_offsets": 3 / 20}
    result = run(BASE, ADAPTIVE, BOTH)
    assert losses_h(result) == about({**expected, "retuning": 0.5})
    for heading, hours in losses_h(result).items():
        assert mean(result, f"time_budget.{heading}") == approx(hours / 24 * 4 / 6)


def test_with_no_offsets_nothing_is_stale():
    assert losses_h(run(BASE, NONE, BOTH)) == about({"slow_network": 22 / 20, "stragglers": 22 * 5 / 20})


def test_lost_work_takes_back_all_but_the_pause():
    crash = {"incidents": {"crash": {"at_h": 6, "fault": "dead", "hosts": [0]}}}
    result = run(BASE, ADAPTIVE, BOTH, crash, job(checkpoint_min="never"))
    kept = {"slow_network": 17.5 / 17, "stragglers": 2 * 17.5 / 17}
    assert losses_h(result) == about({**kept, "lost_work": 5.5, "retuning": 0.5, "restart": 0.5})
    assert mean(result, "useful_steps") == steps((17.5, 17))
    assert mean(result, "offset_gain") == about(1 - 23.5 / (3 + 20 * 20 / 17))


@pytest.mark.parametrize(
    ("slow_steps", "hours", "retunes"), [(180, 7 + 0.95, 0), (3600 / 19 + 900, 7 + 1.5 + 4, 1)]
)
def test_a_finite_job_finishes_later_by_its_pauses(slow_steps, hours, retunes):
    whole = round(slow_steps)
    result = run(BASE, ADAPTIVE, job(steps=1800 + whole), faults((7, "slow", 3)))
    assert mean(result, "finish_days") * 24 == approx(hours + (whole - slow_steps) * 16 / 3600, rel=1e-5)
    assert mean(result, "retunes") == retunes


@pytest.mark.parametrize(("host", "seconds"), [(2, 3 + 15), (3, 1 + 15)])
def test_the_last_link_may_be_short(host, seconds):
    assert step_s(job(workers_per_link=3), faults((1, "slow", host))) == seconds


def test_a_link_wider_than_the_job_holds_only_its_workers():
    assert step_s(STATIC, job(workers_per_link=64)) == 14


@pytest.mark.parametrize(
    ("per_host", "per_link", "seconds"),
    [
        (4, 2, 4 + 10),  # two links inside the host
        (4, 4, 8 + 10),
        (2, 4, 6 + 10),  # a link across two hosts
        (2, 3, 4 + 10),  # the host has a worker on each of two links
    ],
)
def test_links_inside_and_across_hosts(per_host, per_link, seconds):
    shape = job(workers_per_host=per_host, workers_per_link=per_link)
    assert step_s(shape, faults((1, "nic", 1))) == seconds


def test_a_straggling_host_slows_all_its_workers():
    # The two go first, one after the other.
    assert step_s(ADAPTIVE, job(workers_per_host=2), faults((1, "slow", 1))) == 2 + 15


SMALL = job(accelerators=4, count=2, workers_per_host=4)


def test_small_jobs_on_one_host_share_its_faults_but_no_link():
    result, _ = watch(SMALL, faults((2, "nic", 0)))
    assert mean(result, "useful_steps") == steps((2 * 2, 14), (2 * 21.5, 18))
    assert mean(result, "retunes") == 2
    assert mean(result, "time_budget.retuning") == approx(0.5 / 24 / 6)


def test_small_jobs_on_one_host_have_speeds_of_their_own():
    _, (one, other) = watch(SMALL, job(speed_spread=0.1))
    assert not np.isin(one.compute_s, other.compute_s).any()


def test_adaptive_pays_no_pause_for_offsets_that_gain_nothing():
    result = run(BASE, ADAPTIVE, faults((2, "slow", 0)))  # It goes first already.
    assert mean(result, "useful_steps") == steps((2, 14), (22, 16))
    assert mean(result, "retunes") == 0


def test_offsets_of_zero_are_no_offsets():
    result, _ = watch(job(speed_spread=0.1), answer=lambda view: 0 * view.copy_s)
    assert mean(result, "goodput") == approx(1)


def test_offsets_in_the_wrong_unit_are_warned_of():
    result, _ = watch(answer=lambda view: 1e3 * longest_first(view))
    assert any("in seconds" in warning for warning in result.summary["warnings"])


def test_local_input_is_not_stretched_by_a_lost_nic():
    assert step_s(faults((1, "nic", 0))) == 15
    assert step_s(job(copy_over_nics=False), faults((1, "nic", 0))) == 14


@pytest.mark.parametrize(("pick", "evictions"), [(np.argmin, 0), (np.argmax, 1)])
def test_break_even_keeps_a_straggler_that_a_slower_host_hides(pick, evictions):
    medians = medians_s(1, 0.2)[:4, 0]
    assert medians.max() > 1.1 * medians.min()
    known = {"faults": {"slow": {"detect_h": 0, "slowdown": 1.1}}, "policy": {"degraded": "break_even"}}
    result = run(
        BASE, STATIC, known, job(speed_spread=0.2, copy_us=1), faults((2, "slow", int(pick(medians))))
    )
    assert mean(result, "evictions") == evictions


def test_a_policy_for_slow_hosts_sees_stretched_copies_with_fresh_offsets():
    seen, known = [], {"faults": {"slow": {"detect_h": 0}, "nic": {"detect_h": 0}}}
    layers = STATIC, known, {"policy": {"degraded": "mine"}}, faults((2, "slow", 3), (2, "nic", 3))
    run(BASE, *layers, policies={"mine": lambda: lambda view: seen.append(view) or "keep"})
    assert (seen[-1].step_time_s, seen[-1].step_time_after_s) == approx((17, 14))


def test_each_copy_of_a_job_has_a_policy_made_for_it():
    asked = []

    def factory():
        seen = []
        asked.append(seen)
        return lambda view: seen.append(view.time_h)

    run(BASE, SMALL, MINE, faults((2, "nic", 0)), policies={"mine": factory})
    assert [seen for seen in asked if seen] == [[0, 3], [0, 3]]


TORUS = {
    **BASE,
    "fleet": {"hosts": 32, "accelerators_per_host": 4},
    "network": {"kind": "torus"},
    **job(**{**BASE["jobs"]["j"], "hosts": 16}),
}


def test_on_a_torus_a_lost_link_stretches_no_copy():
    result = run(TORUS, ADAPTIVE, faults((2, "nic", 3)))
    assert mean(result, "useful_steps") == steps((24, 14))
    assert mean(result, "retunes") == 0


def test_on_a_torus_a_spare_cube_inherits_the_offsets():
    result = run(TORUS, ADAPTIVE, faults((1, "dead", 0), (2, "slow", 16 + 6)))
    assert mean(result, "useful_steps") == steps((1.5, 14), (1, 18), (20.5, 16))


@pytest.mark.parametrize(
    ("of_all", "own", "seconds"), [("none", "adaptive", (19, 16)), ("adaptive", "none", (16, 19))]
)
def test_a_job_may_have_its_own_policy(of_all, own, seconds):
    jobs = {"k": {**BASE["jobs"]["j"], "policy": {"offsets": own}}}
    sections = {"fleet": {"hosts": 8}, "jobs": jobs, "policy": {"offsets": of_all}}
    result = run(BASE, sections, faults((1, "slow", 3, 7)))
    assert (mean(result, "jobs.j.step_p50_s"), mean(result, "jobs.k.step_p50_s")) == about(seconds)


def test_the_view_has_the_changed_links_padded_with_zeros():
    _, (first, later) = watch(job(workers_per_link=3), BOTH)
    assert (first.time_h, first.job, first.first) == (0, "j", True)
    assert first.compute_s.tolist() == [[10, 10, 10], [10, 0, 0]]
    assert first.copy_s.tolist() == [[1, 1, 1], [1, 0, 0]]
    assert first.offsets_s.tolist() == [[0, 0, 0], [0, 0, 0]]
    assert (later.time_h, later.first, later.retune_s) == (3, False, 1800)
    assert (later.compute_s.tolist(), later.copy_s.tolist()) == ([[15, 0, 0]], [[2, 0, 0]])


def test_the_view_has_the_offsets_in_force():
    _, seen = watch(faults((2, "flap", 0)))
    assert [view.offsets_s.tolist() for view in seen] == [[[0, 0, 0, 0]], [[0, 1, 2, 3]], [[0, 2, 3, 4]]]


def test_a_users_offsets_are_obeyed_however_poor():
    result, _ = watch(answer=lambda _: np.array([[0, 0, 0.5, 6]]))
    assert mean(result, "useful_steps") == steps((24, 17))
    assert losses_h(result) == about({"stale_offsets": 24 * 3 / 17})
    assert mean(result, "offset_gain") == about(1 - 17 / 14)
    assert mean(result, "offset_loss_share") == 1


def test_none_keeps_the_offsets_in_force_at_no_cost():
    result, seen = watch(faults((2, "slow", 2)), answer=lambda v: longest_first(v) if v.first else None)
    assert mean(result, "useful_steps") == steps((2, 14), (22, 18))
    assert (len(seen), mean(result, "retunes")) == (2, 0)


def test_a_policy_cannot_change_the_job_through_its_view():
    def scribble(view):
        for array in (view.compute_s, view.copy_s, view.offsets_s):
            if array.flags.writeable:
                array += 5

    result, _ = watch(faults((2, "slow", 2)), answer=scribble)
    assert mean(result, "useful_steps") == steps((2, 14), (22, 19))


def test_offsets_for_the_padding_delay_nobody():
    result, _ = watch(job(workers_per_link=3), answer=lambda _: np.array([[0, 1, 2], [0, 50, 50]]))
    assert mean(result, "useful_steps") == steps((24, 13))


@pytest.mark.parametrize(
    "answer",
    [
        "static",
        True,
        0.0,
        np.zeros(4),
        np.zeros((4, 1)),
        np.array([[0, 1, 2, -1]]),
        np.array([[0, 1, 2, np.nan]]),
        np.array([[0, 1, 2, np.inf]]),
        np.array([[0, 1, 2, 3j]]),
    ],
    ids=repr,
)
def test_a_bad_answer_fails_the_run(answer):
    with pytest.raises(SimulationError, match="returned"):
        watch(answer=lambda _: answer)


def test_a_policy_that_raises_fails_the_run():
    with pytest.raises(SimulationError, match="raised"):
        watch(answer=lambda _: 1 / 0)


@pytest.mark.parametrize(
    ("layer", "key"),
    [
        ({"policy": {"offsets": "adaptve"}}, "policy.offsets"),
        (job(policy={"offsets": "evict"}), "jobs.j.policy.offsets"),
        (job(workers_per_host=3), "jobs.j.workers_per_host"),
        (job(accelerators=2, workers_per_host=4), "jobs.j.workers_per_host"),
        (job(workers_per_link=4097), "jobs.j.workers_per_link"),
        (job(speed_spread=1.1), "jobs.j.speed_spread"),
        (job(timing_noise=1.1), "jobs.j.timing_noise"),
        (job(copy_us=-1), "jobs.j.copy_us"),
    ],
)
def test_refusals(layer, key):
    with pytest.raises(InputError, match=key):
        run(BASE, layer)


def test_too_many_workers_are_refused():
    with pytest.raises(InputError, match="4,194,304"):
        scenario(BASE, job(workers_per_host=8), fleet={"hosts": 2**19 + 1})


def warnings(*layers):
    return run({**BASE, "faults": {}}, job(speed_spread=0.1), *layers).summary["warnings"]


@pytest.mark.parametrize(
    ("layers", "key"),
    [
        ((STATIC, job(copy_us=0, workers_per_link=1)), "policy.offsets"),
        ((STATIC, job(workers_per_link=1)), "policy.offsets"),
        ((job(copy_us=0),), "workers_per_link"),
        ((NONE, job(timing_noise=0.1, workers_per_link=1)), "timing_noise"),
        ((NONE, job(retune_s=10, workers_per_link=1)), "retune_s"),
        ((NONE, job(retune_delay_min=10, workers_per_link=1)), "retune_delay_min"),
    ],
)
def test_a_setting_that_does_nothing_is_warned_of(layers, key):
    assert any(key in warning for warning in warnings(*layers))


def test_settings_that_act_bring_no_warning():
    assert warnings(ADAPTIVE, job(timing_noise=0.1)) == []

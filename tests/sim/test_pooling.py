"""The scheduler over several clusters, against timelines by hand and M/M/c."""

import math

import pytest

from fleetsim import SimulationError
from tests.federations import of, site, travels
from tests.queues import replay
from tests.support import assert_agrees, at, exponential, mean, run

DAYS = {"run": {"days": 2}}
SLOW_FIX = {"repair": {"remedies": {"fix": {"time_h": 100}}}}
DARK = {"incidents": {"cut": {"at_h": 2.5, "for_h": 20, "takes": "grid"}}}
TEN_HOURS = {"accelerators": 2, "steps": 36_000, "checkpoint_min": 60, "restart_min": 15}


def starts(events):
    return [(e["job"], float(e["time_h"]), e["cluster"]) for e in events if e["event"] == "started"]


def places(events):
    return "".join(cluster for _, _, cluster in sorted(starts(events)))


@pytest.mark.parametrize(
    ("policy", "expected"), [("in_order", "abbccca"), ("most_free", "cbcabcb"), ("fastest", "bbccacb")]
)
def test_each_policy_places_jobs(policy, expected):
    """Six jobs fill the clusters. The seventh waits where the most work gets done, or in the first."""
    clusters = {"a": site(1), "b": site(2, speed=2), "c": site(3)}
    _, events = replay([(n, 20, 1) for n in range(7)], DAYS, clusters=clusters, policy={"placement": policy})
    assert places(events) == expected


@pytest.mark.parametrize("policy", ["in_order", "most_free", "fastest"])
def test_a_job_that_must_wait_does_not_wait_in_a_dark_cluster(policy):
    clusters = {"a": site(8, DARK, speed=2), "b": site(1, jobs={"own": {"hosts": 1, "steps": 5 * 3600}})}
    _, events = replay([(3, 1, 1), (3, 1, 1)], DAYS, clusters=clusters, policy={"placement": policy})
    assert starts(events)[-2:] == [("logged#0", 5, "b"), ("logged#1", 6, "b")]


@pytest.mark.parametrize("policy", ["in_order", "most_free", "fastest"])
@pytest.mark.parametrize("own", [True, False])
def test_nor_behind_a_job_that_never_ends(policy, own):
    endless = {"jobs": {"g": {"accelerators": 8} | ({} if own else {"clusters": ["a"]})}}
    clusters = {"a": site(8, endless if own else {}, speed=2), "b": site(1)}
    layer = {"policy": {"placement": policy}} | ({} if own else endless)
    _, events = replay([(1, 1, 1), (1, 1, 1)], DAYS, layer, clusters=clusters)
    assert starts(events)[-1] == ("logged#1", 2, "b")


def test_a_job_goes_only_where_it_may_and_can_run():
    clusters = {"small": site(1), "big": site(4), "barred": site(8)}
    queue = {"classes": {"logged": {"clusters": ["small", "big"]}}}
    result, events = replay(
        [(0, 2, 4), (1, 2, 4), (1, 2, 1)],
        DAYS,
        {"queue": queue},
        clusters=clusters,
        pooling={"move_after_h": 0},
    )
    assert starts(events) == [("logged#0", 0, "big"), ("logged#2", 1, "small"), ("logged#1", 2, "big")]
    assert result.summary["clusters"]["barred"]["job_classes"] == {}
    assert result.summary["warnings"] == []


def test_a_logged_job_takes_its_hours_over_the_speed():
    result, events = replay([(1, 6, 2)], DAYS, clusters={"a": site(2, speed=3)})
    assert travels(events, "logged#0") == [(1, "a", "submitted"), (1, "a", "started"), (3, "a", "finished")]
    assert mean(result, "useful_hours") == pytest.approx(4)


def crash_and_move(*layers, jobs=(), **sections):
    """The job starts in a, which loses a host for good at 2.5 h. b is twice as fast."""
    base = {
        "clusters": {
            "a": site(2, SLOW_FIX, incidents=at((2.5, "dead", 0))),
            "b": site(2, speed=2),
        },
        "jobs": {} if jobs else {"g": TEN_HOURS},
        "pooling": {"move_after_h": 1},
        "policy": {"placement": "in_order"},
    }
    return replay(jobs, DAYS, base, *layers, **sections)


COSTLY = {"pooling": {"move_min": 30, "wan_gbit_s": 1, "move_usd_per_gbyte": 0.1}}


def test_a_move_by_hand():
    """It waits 1 h. Then 0.5 h of move_min, 2 h on the WAN, 0.25 h to restart, and 8 h of work in 4."""
    result, events = crash_and_move(COSTLY, {"jobs": {"g": {"checkpoint_gbyte": 900}}})
    assert travels(events, "g") == [
        (0, "a", "started"),
        (2.5, "a", "interrupted"),
        (3.5, "b", "moved"),
        (3.5, "b", "resumed"),
        (10.25, "b", "finished"),
    ]
    hours = {"useful": 6, "lost_work": 0.5, "waiting": 1, "restart": 2.75}
    assert {h: mean(result, f"goodput_budget.{h}") * 10.25 for h in hours} == pytest.approx(hours)
    totals = {"finish_days": 10.25 / 24, "useful_steps": 36_000, "job_moves": 1, "cost_usd": 90}
    assert {name: mean(result, name) for name in totals} == pytest.approx(totals)
    assert [of(result, c, "jobs.g.useful_steps") for c in "ab"] == pytest.approx([7200, 28_800])
    assert [of(result, c, "cost_usd.moves") for c in "ab"] == pytest.approx([0, 90])
    assert [mean(result, name) for name in ("step_p50_s", "step_p99_s")] == pytest.approx([0.5, 1], 1e-3)
    assert result.summary["clusters"]["a"]["jobs"]["g"]["finish_days"]["mean"] is None
    assert [w for w in result.summary["warnings"] if "'g'" in w] == []


def test_a_job_from_the_queue_takes_the_rest_of_its_work_along():
    """Of 12 h of work, 2 h at a speed of 3 are saved. The other 6 take 3 h in b."""
    keys = {"checkpoint_min": 60, "restart_min": 15, "checkpoint_gbyte": 900}
    more = {"queue": {"classes": {"logged": keys}}, "clusters": {"a": {"speed": 3}}}
    result, events = crash_and_move(COSTLY, more, jobs=[(0, 12, 2)])
    assert travels(events, "logged#0")[-1] == (3.5 + 2.75 + 3, "b", "finished")
    assert [mean(result, name) for name in ("jobs_submitted", "jobs_completed", "wait_mean_h")] == [1, 1, 0]


def test_a_crash_on_the_way_does_not_hasten_the_checkpoint():
    spare = {"clusters": {"b": {"fleet": {"hosts": 3}, "incidents": at((4, "dead", 0))}}}
    _, events = crash_and_move(COSTLY, spare, {"jobs": {"g": {"checkpoint_gbyte": 900}}})
    assert travels(events, "g")[-2:] == [(4, "b", "interrupted"), (10.25, "b", "finished")]


def test_without_move_after_h_a_job_stays():
    result, _ = crash_and_move(pooling={"move_after_h": None})
    assert mean(result, "useful_steps") == pytest.approx(7200)
    assert [w for w in result.summary["warnings"] if "'g'" in w] == [
        "The job 'g' did not finish in 1 of 1 replicates, so finish_days has no mean."
    ]


def test_a_move_in_the_warm_up_costs_nothing():
    own = {"own": {"hosts": 2}}
    result, _ = crash_and_move(
        COSTLY,
        {"jobs": {"g": {"checkpoint_gbyte": 900}}, "clusters": {"a": {"jobs": own}}},
        {"run": {"warmup_days": 1}, "pooling": {"move_after_h": 0}},
    )
    assert [mean(result, name) for name in ("job_moves", "cost_usd", "finish_days")] == [0, 0, 5 / 24]


def test_a_job_that_has_not_started_moves_for_nothing_and_keeps_its_wait():
    clusters = {"a": site(1), "b": site(1)}
    result, events = replay(
        [(0, 10, 1), (0, 3, 1), (1, 1, 1)],
        DAYS,
        COSTLY,
        {"queue": {"classes": {"logged": {"checkpoint_gbyte": 900, "restart_min": 15}}}},
        clusters=clusters,
        pooling={"move_after_h": 0},
        policy={"placement": "in_order"},
    )
    assert travels(events, "logged#2") == [(1, "a", "submitted"), (3, "b", "started"), (4, "b", "finished")]
    figures = {"job_moves": 0, "cost_usd": 0, "jobs_submitted": 3, "wait_mean_h": 2 / 3, "wait_p99_h": 2}
    assert {name: mean(result, name) for name in figures} == pytest.approx(figures)


def test_a_job_waits_for_room_elsewhere():
    busy = {"clusters": {"b": {"jobs": {"own": {"hosts": 1, "steps": 7 * 3600}}}}}
    assert (7, "b", "moved") in travels(crash_and_move(busy)[1], "g")


@pytest.mark.parametrize("takes", ["grid", "storage"])
@pytest.mark.parametrize(("replicated", "moved_h"), [(True, 3.5), (False, 22.5)])
def test_a_checkpoint_cannot_leave_a_dark_site_unless_it_is_replicated(takes, replicated, moved_h):
    cut = {"clusters": {"a": {"incidents": {"cut": {"at_h": 2.75, "for_h": 19.75, "takes": takes}}}}}
    _, events = crash_and_move(cut, pooling={"replicated": replicated})
    assert (moved_h, "b", "moved") in travels(events, "g")


@pytest.mark.parametrize(("preempt_after_h", "moved_h"), [(0, 3.5), (6, 6), (None, 20)])
def test_a_job_may_preempt_where_it_goes(preempt_after_h, moved_h):
    b = {
        "jobs": {"own": {"hosts": 2, "priority": -1, "steps": 20 * 3600}},
        "scheduler": {"preempt_after_h": preempt_after_h},
    }
    result, events = crash_and_move({"clusters": {"b": b}})
    assert travels(events, "g")[-2:] == [(moved_h, "b", "resumed"), (moved_h + 4.25, "b", "finished")]
    assert mean(result, "jobs.b/own.finish_days") * 24 == pytest.approx(24.25 if moved_h < 20 else 20)


def test_one_room_takes_one_job_the_more_urgent():
    a = {"fleet": {"hosts": 4}, "incidents": at((2.5, "dead", 0, 1, 2, 3))}
    _, events = crash_and_move({"clusters": {"a": a}, "jobs": {"h": {**TEN_HOURS, "priority": 1}}})
    assert [(e["job"], float(e["time_h"])) for e in events if e["event"] == "moved"] == [
        ("h", 3.5),
        ("g", 7.75),
    ]


def rebalanced(*layers, policies=None):
    """The fast cluster is taken until 2.5 h."""
    base = {
        "clusters": {"slow": site(2), "fast": site(2, speed=2, jobs={"own": {"hosts": 2, "steps": 9000}})},
        "jobs": {"g": {**TEN_HOURS, "checkpoint_min": "never", "checkpoint_write_s": 1800}},
        "pooling": {"rebalance_h": 2},
        "policy": {"placement": "fastest"},
    }
    return travels(replay([], DAYS, base, *layers, policies=policies)[1], "g")[1:]


def test_a_running_job_saves_and_moves_to_a_faster_cluster():
    assert rebalanced() == [(4.5, "fast", "moved"), (4.5, "fast", "resumed"), (7.75, "fast", "finished")]


def test_it_runs_on_if_the_room_goes_while_it_saves_and_is_asked_again_on_the_hour():
    lost = {"incidents": at((4.25, "dead", 0)), "repair": {"remedies": {"fix": {"time_h": 1}}}}
    assert rebalanced({"clusters": {"fast": lost}})[::2] == [(6.5, "fast", "moved"), (9, "fast", "finished")]


def test_a_crash_while_it_saves_calls_the_move_off():
    crash = {"fleet": {"hosts": 3}, "incidents": at((4.25, "dead", 0))}
    assert rebalanced({"clusters": {"slow": crash}})[:2] == [
        (4.25, "slow", "interrupted"),
        (6.5, "fast", "moved"),
    ]


def test_it_does_not_stop_to_save_while_its_store_is_down():
    cut = {"incidents": {"cut": {"at_h": 3, "for_h": 20, "takes": "storage"}}}
    assert rebalanced({"clusters": {"slow": cut}, "jobs": {"g": {"checkpoint_gbyte": 1}}}) == [
        (10, "slow", "finished")
    ]


def test_an_elastic_job_does_not_leave_for_fewer_accelerators():
    small = {"jobs": {"own": {"hosts": 1, "steps": None}}, "speed": 1.2}
    late = {"incidents": at((0, "dead", 1)), "repair": {"remedies": {"fix": {"time_h": 1}}}}
    layer = {"clusters": {"fast": small | late}, "jobs": {"g": {"min_size_share": 0.5}}}
    assert rebalanced(layer) == [(10, "slow", "finished")]


@pytest.mark.parametrize(("policy", "hosts"), [("most_free", 2), ("fastest", 8)])
def test_a_running_job_does_not_move_for_no_gain(policy, hosts):
    first = site(hosts, jobs={"own": {"hosts": hosts, "steps": 9000}})
    result, _ = replay(
        [],
        DAYS,
        clusters={"a": first, "b": site(2)},
        jobs={"g": TEN_HOURS},
        pooling={"rebalance_h": 2},
        policy={"placement": policy},
    )
    assert mean(result, "job_moves") == 0


def test_late_jobs_of_a_global_log_keep_the_later_weeks_in_the_worst_week():
    a = site(1, incidents=at((200, "dead", 0)))
    result, _ = replay([(0, 1, 1), (199, 10, 1), (400, 1, 1)], run={"days": 14}, clusters={"a": a})
    assert mean(result, "worst_week_goodput") == pytest.approx(0.5)


def test_a_users_policy_sees_the_clusters_and_may_keep_a_job():
    views = []

    def homebound(home):
        return lambda view: views.append(view) or view.leaving or home

    result, _ = crash_and_move(
        {"clusters": {"b": {"region": "east", "fleet": {"hosts": 4}, "jobs": {"own": {"hosts": 1}}}}},
        policy={"placement": {"name": "homebound", "home": "a"}},
        policies={"homebound": homebound},
    )
    new, waiting = views[:2]
    assert (new.time_h, new.job, new.accelerators, new.leaving) == (0, "g", 2, None)
    assert (waiting.time_h, waiting.leaving, waiting.clusters) == (3.5, "a", new.clusters[1:])
    assert vars(new.clusters[1]) == {
        "name": "b",
        "region": "east",
        "speed": 2,
        "accelerators": 4,
        "up_accelerators": 4,
        "endless_accelerators": 1,
        "free_accelerators": 3,
        "waiting_accelerators": 0,
        "has_room": True,
    }
    assert mean(result, "job_moves") == 0


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda view: 1 / 0, "raised ZeroDivisionError"),
        (lambda view: "mars", "returned 'mars', not 'a' or 'b'"),
        (lambda view: view.leaving, "returned None"),
        (lambda view: view.clusters[0], "returned ClusterView"),
    ],
)
def test_a_bad_policy_fails_the_run_by_name(policy, message):
    with pytest.raises(SimulationError, match=f"policy.placement: the policy 'mine' {message}"):
        crash_and_move(policy={"placement": "mine"}, policies={"mine": lambda: policy})


def erlang_wait(servers, load):
    queued = load**servers / math.factorial(servers) * servers / (servers - load)
    return queued / (queued + sum(load**n / math.factorial(n) for n in range(servers))) / (servers - load)


@pytest.mark.slow
@pytest.mark.parametrize("pooled", [True, False])
def test_pooled_and_separate_queues_agree_with_mmc(pooled):
    """Jobs that move as soon as there is room make two M/M/1 queues one M/M/2, with a quarter of the wait."""
    jobs = {"jobs_per_day": 8, "run_h": exponential(1)}
    result = run(
        run={"days": 20, "warmup_days": 1, "replicates": 10},
        clusters={"a": site(1), "b": site(1)},
        queue={"classes": {name: {**jobs, "clusters": [] if pooled else [name]} for name in "ab"}},
        pooling={"move_after_h": 0},
    )
    expected = erlang_wait(2, 2 / 3) if pooled else erlang_wait(1, 1 / 3)
    assert_agrees(result.replicates.wait_mean_h, expected, 0.55 * expected)

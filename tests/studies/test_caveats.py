"""Each warning appears when it should, and a sound scenario has none."""

import pytest

from fleetsim.studies.caveats.workloads import growing_queue
from tests.support import at, exponential, run, scenario

SOUND = {
    "run": {"days": 60, "warmup_days": 10, "replicates": 4},
    "fleet": {"hosts": 200},
    "faults": {"dead": {"rate_per_1000_host_days": 10, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": 3, "technician": True, "part": "fan"}}, "shifts": {"all": {}}},
    "parts": {"fan": {"stock": 20, "lead_time_h": exponential(48)}},
    "jobs": {"j": {"hosts": 100}},
}
# These rest on the run's length or its figures. The settings alone give the others, so a short run will do.
OF_A_WHOLE_RUN = {
    "warm-up is too short",
    "backlog was still growing",
    "too seldom",
    "'late' kept no step in 4 of 4",
    "longer than its every_h",
    "partial hosts was still growing",
    "had not recovered",
    "198 hosts still to do",
    "queue keeps growing",
    "up to 1,024 accelerators did any work",
    "after the end",
}


def screen(**keys):
    return {"diagnosis": {"screens": {"s": {"time_h": 1, "sensitivity": {"dead": 1}, **keys}}}}


def queue(**keys):
    return {"queue": {"classes": {"c": {"jobs_per_day": 1, **keys}}}}


def test_the_quarters_of_a_growing_queue_cover_the_whole_run():
    (warning,) = growing_queue(scenario(SOUND), {"jobs_waiting": [0, 70, 140, 210, 280, 350, 420]})
    assert "from 30 jobs in the first quarter of the run to 390 in the last" in warning


@pytest.mark.parametrize(("mean_days", "stays_apart"), [(1000, True), (0.2, False)])
def test_slow_regimes_keep_replicates_apart_and_quick_ones_do_not(mean_days, stays_apart):
    regimes = {"calm": {"mean_days": mean_days}, "stormy": {"mean_days": mean_days, "rate_factor": 5}}
    result = run(
        SOUND, run={"days": 20, "replicates": 12}, regimes=regimes, jobs=None, parts={"fan": {"stock": None}}
    )
    assert any("does not settle" in warning for warning in result.summary["warnings"]) == stays_apart


def test_a_sound_scenario_has_none():
    assert run(SOUND).summary["warnings"] == []
    assert run(SOUND, queue(), services={"s": {}}).summary["warnings"] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"run": {"warmup_days": 0}}, "warm-up is too short"),
        ({"repair": {"shifts": {"all": {"days": ["mon"]}}}}, "42 technician-hours of work a week"),
        ({"parts": {"fan": {"stock": 0, "lead_time_h": 5000}}}, "backlog was still growing"),
        ({"faults": {"fire": {"rate_per_1000_host_days": 0.01, "clears_h": 1}}}, "too seldom"),
        ({"faults": {"dead": {"detect_h": None}}}, "hangs for good"),
        ({"faults": {"dead": {"detect_h": None, "effect": "nic_down"}}}, "one link too many"),
        ({"faults": {"dead": {"effect": "nic_down", "fixed_by": {"swap": None}}}}, "pile up"),
        ({"jobs": {"late": {"hosts": 200}}}, "'late' kept no step in 4 of 4"),
        (
            {"parts": {"fan": {"stock": None}}, "repair": {"shifts": {"all": {"days": ["wed"]}}}}
            | {"run": {"warmup_days": 1}},
            "warm-up is too short",
        ),
        ({"faults": {"dead": {"slowdown": 2}}}, "slowdown does nothing"),
        ({"faults": {"dead": {"effect": "straggle"}}}, "slows nothing"),
        ({"parts": {"fans": {"stock": 9}}}, "Nothing uses parts.fans"),
        ({"repair": {"remedies": {"swop": {"time_h": 1}}}}, "Nothing uses repair.remedies.swop"),
        ({"network": {"link_gbyte_s": 90}}, "link_gbyte_s does nothing"),
        ({"faults": {"dead": {"effect": "corrupt"}}}, "noticed at once"),
        ({"faults": {"dead": {"effect": "latent", "detect_h": None}}}, "hosts with it pile up"),
        ({"faults": {"dead": {"scope": "rack"}}}, "scope does nothing"),
        ({"faults": {"dead": {"lemon_factor": 5}}}, "lemon_factor does nothing"),
        ({"faults": {"dead": {"batch_hosts": 5}}}, "batch_hosts does nothing"),
        (
            {"faults": {"old": {"life_days": exponential(9), "idle_factor": 0, "clears_h": 1}}},
            "nothing to life_days",
        ),
        ({"faults": {"x": {"clears_h": 1, "relapses": {"swap": 1}, "relapse_h": 1}}}, "swap does nothing"),
        ({"fleet": {"lemon_share": 0.1}}, "lemon_share does nothing"),
        (
            {
                "bom": {"nodes": {"pair": {"loses": {"nics": 2}}}},
                "faults": {"x": {"effect": "nic_down", "unit": "pair"}},
            },
            "costs only one",
        ),
        ({"fleet": {"age_days": 9}}, "age_days does nothing"),
        ({"faults": {"dead": {"relapse_h": 1}}}, "relapse_h does nothing"),
        (
            {"faults": {"x": {"clears_h": 1}}, "regimes": {"r": {"mean_days": 1, "rate_factor": {"x": 2}}}},
            "rate is 0",
        ),
        ({"diagnosis": {"drain_above": None}}, "no checks and no screens"),
        ({"repair": {"retirement": {"replacement_h": 5}}}, "retires no host"),
        (screen(every_h=1) | {"run": {"days": 0.1, "warmup_days": 0}}, "longer than its every_h"),
        (
            {"policy": {"partial": "next_visit"}, "faults": {"dead": {"effect": "accelerator_down"}}},
            "partial hosts was still growing",
        ),
        (screen(), "never runs"),
        (screen(confirms=True), "confirms does nothing"),
        (screen() | {"repair": {"playbooks": {"dead": ["s", "swap"]}}}, "spares no remedy"),
        ({"parts": {"fan": {"stock": None, "batch": 5}}}, "never ordered"),
        ({"policy": {"partial": "when_idle"}}, "policy.partial does nothing"),
        (
            {"policy": {"partial": "at_k_dead"}, "faults": {"dead": {"effect": "accelerator_down"}}},
            "none can use a partial one",
        ),
        ({"incidents": {"i": {"at_h": 1, "for_h": 1}}}, "all its factors are 1"),
        ({"incidents": at((1439, "dead", 0))}, "had not recovered"),
        (
            {"campaigns": {"c": {"at_h": 1430, "remedy": "r"}}, "repair": {"remedies": {"r": {"time_h": 4}}}},
            "198 hosts still to do",
        ),
        (queue(min_accelerators=512, run_h=100), "queue keeps growing"),
        (queue(min_accelerators=1024, max_accelerators=1024), "up to 1,024 accelerators did any work"),
        (queue(max_accelerators=1, poison={"fault": "dead", "after_h": 99}), "one host after another"),
        ({"policy": {"drain": "job_end"}, "repair": {"max_hosts_out": 9}}, "jobs.j never ends"),
        ({"services": {"s": {"replicas": 101}}}, "replicas do not all fit: 1 began"),
        ({"services": {"s": {"requests_per_s": 9, "jitter": 0.5, "workers_per_host": 8}}}, "without bound"),
        (
            {"services": {"s": {"service_ms": {"dist": "lognormal", "mean": 1, "sigma": 1.2}}}},
            "so long a tail",
        ),
        (queue(jobs_per_day=0), "c has no jobs"),
        ({"queue": {"time_unit": "hours"}}, "time_unit does nothing"),
        ({"scheduler": {"preempt_after_h": 1}}, "all jobs have the same priority"),
        ({"scheduler": {"cold_start_min": 1}}, "cold_start_min does nothing"),
        ({"scheduler": {"quarantine": {"fix_h": 1}}}, "quarantine holds no job"),
        ({"jobs": {"j": {"regrow_after_h": 1}}}, "regrow_after_h does nothing"),
        ({"services": {"s": {"requests_per_s": 12, "timeout_ms": 500}}}, "P99 is the timeout"),
        ({"policy": {"repair": "joint"}}, "policy.repair does nothing"),
        ({"jobs": {"j": {"count": 3}}}, "1 began by waiting"),
        ({"jobs": {"j": {"checkpoint_write_s": 5}}}, "checkpoint_write_s does nothing"),
        ({"incidents": at((9999, "dead", 0))}, "after the end"),
        (
            {
                "faults": {"dead": {"fixed_by": {"swap": 0.9}}},
                "repair": {"remedies": {"reboot": {"time_h": 9}}, "playbooks": {"dead": ["swap", "reboot"]}},
            },
            "some repairs never end",
        ),
    ],
)
def test_a_doubtful_one_says_why(change, words):
    length = {} if words in OF_A_WHOLE_RUN else {"days": 2, "warmup_days": 0, "replicates": 1}
    assert any(words in warning for warning in run(SOUND, change, run=length).summary["warnings"])


@pytest.mark.parametrize(("slow_hosts", "is_said"), [((3,), False), ((3, 4, 5, 6), True)])
def test_open_repairs_are_a_warning_only_if_they_hide_the_median(slow_hosts, is_said):
    result = run(
        fleet={"hosts": 8},
        faults={"quick": {"fixed_by": {"reboot": 1}}, "slow": {"fixed_by": {"wait": 1}}},
        repair={"remedies": {"reboot": {"time_h": 1}, "wait": {"time_h": 5000}}},
        incidents=at((0, "quick", 0, 1, 2), (0, "slow", *slow_hosts)),
    )
    assert result.summary["metrics"]["repair_p99_h"]["mean"] is None
    assert any("still open" in warning for warning in result.summary["warnings"]) == is_said

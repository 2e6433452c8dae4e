"""Hypothesis strategies for whole scenarios."""

from hypothesis import strategies as st

from fleetsim.scenario.merging import merge
from tests.support import at, exponential

one_of = st.sampled_from


def fixed(mapping, optional=None, **constants):
    return st.fixed_dictionaries(mapping, optional=optional).map(lambda drawn: drawn | constants)


hours = one_of([0, 0.5, 2, 30, exponential(3), {"dist": "lognormal", "mean": 2, "sigma": 1}])
remedies = ("reboot", "reseat", "swap")

fault = fixed(
    {
        "rate_per_1000_host_days": one_of([200, 30, 600, 0]),
        "effect": one_of(["crash", "nic_down", "straggle"]),
        "slowdown": one_of([1, 1.5, {"dist": "gamma", "mean": 1.3, "shape": 9}]),
        "detect_h": hours | st.none(),
        "clears_h": st.none() | hours,
        "fixed_by": st.just({"swap": 1}) | st.dictionaries(one_of(remedies), one_of([1, 0.4, 0])),
        "symptom": one_of([None, "shared"]),
    }
)
shift = fixed(
    {
        "technicians": st.integers(0, 3),
        "days": one_of([["mon", "tue", "wed"], ["sun", "mon"]]),
        "start": one_of(["00:00", "09:00", "22:30"]),
        "end": one_of(["24:00", "17:00", "06:00"]),
    }
)
job = fixed(
    {
        "hosts": one_of([4, 1, 2, 8, 16]),
        "count": st.integers(1, 3),
        "steps": one_of([None, 0, 50_000]),
        "jitter": one_of([0, 0.05]),
        "gradient_gbyte": one_of([0, 80]),
        "overlap": one_of([0, 0.3]),
        "checkpoint_min": one_of([45, "ideal", "never", "auto"]),
        "checkpoint_write_s": one_of([0, 900]),
        "restart_min": one_of([0, 30, exponential(20)]),
        "policy": fixed({"degraded": one_of(["evict", "keep", "break_even"])}),
    }
)
staggered = fixed(
    {
        "speed_spread": one_of([0.05, 0]),
        "copy_us": one_of([3e4, 0, 5e6]),
        "workers_per_link": one_of([3, 1, 64]),
        "timing_noise": one_of([0, 0.2]),
        "retune_delay_min": one_of([0, 120]),
        "retune_s": one_of([0, 1800]),
        "policy": fixed({"offsets": one_of(["adaptive", "static", "none"])}),
    }
)
job = job | st.tuples(job, staggered).map(lambda layers: merge(*layers))
scenarios = fixed(
    {
        "run": fixed(
            {"days": one_of([3, 0.4, 7.5]), "warmup_days": one_of([0, 1.3]), "seed": st.integers(0, 99)}
        ),
        "fleet": fixed(
            {
                "hosts": one_of([32, 16, 24]),
                "accelerators_per_host": one_of([4, 1, 8]),
                "nics_per_host": one_of([2, 1, 8]),
            }
        ),
        "network": fixed(
            {
                "kind": one_of(["torus", "switched"]),
                "wiring": one_of(["ocs", "static"]),
                "hosts_per_cube": st.just(4),
                "collective": one_of(["ring", "best", "optcc"]),
            }
        ),
        "faults": fixed({"a": fault}, optional={"b": fault, "c": fault}),
        "incidents": st.lists(
            st.tuples(one_of([0, 2, 24]), st.just("a"), st.integers(0, 15), st.integers(0, 15)), max_size=3
        ).map(lambda faults: at(*faults)),
        "repair": fixed(
            {
                "remedies": fixed(
                    {
                        name: fixed(
                            {"time_h": hours, "technician": st.booleans(), "part": one_of([None, "fan"])}
                        )
                        for name in remedies
                    }
                ),
                "shifts": st.dictionaries(one_of("xy"), shift),
            }
        ),
        "parts": fixed({"fan": fixed({"stock": one_of([None, 0, 2]), "lead_time_h": hours})}),
        "jobs": fixed({"j": job}, optional={"k": job}),
        "power": st.just({"busy_w": 100, "waiting_w": 100, "idle_w": 100}),
    }
)
factor = one_of([1, 0, 4, {"a": 6}])
loses = one_of([None, {}, {"accelerators": 1}, {"nics": 1}, {"accelerators": 1, "nics": 1}])
finding = {
    "sensitivity": st.dictionaries(one_of("abc"), one_of([0.6, 1, 0]), min_size=1),
    "false_alarm": one_of([0.02, 0, 0.3]),
}


def shop_fault(worse):
    return fixed(
        {
            "rate_per_1000_host_days": one_of([150, 30, 400]),
            "effect": one_of(["crash", "accelerator_down", "corrupt", "latent", "nic_down", "straggle"]),
            "slowdown": st.just(1.5),
            "unit": one_of([None, "chip", "card", "node"]),
            "detect_h": hours | st.none(),
            "fixed_by": fixed({"swap": one_of([1, 0.5])}, optional={"reboot": one_of([1, 0.4])}),
            "relapses": st.dictionaries(one_of(["reboot", "swap"]), one_of([0.5, 1])),
            "relapse_h": one_of([3, exponential(9)]),
            "symptom": one_of([None, "shared"]),
            "wrong_host": one_of([0, 0.6]),
            **({"worsens_to": st.just(worse), "worsens_h": hours} if worse else {}),
        },
        optional={
            "clears_h": hours,
            "life_days": one_of([exponential(9), {"dist": "weibull", "mean": 20, "shape": 2}]),
            "idle_factor": one_of([0, 3]),
            "lemon_factor": st.just(5),
            "by_weekday": st.just([1, 0, 2, 1, 1, 1, 3]),
            "batch_chance": st.just(0.3),
        },
    )


# It lies over `scenarios`, and brings in the whole repair loop.
shops = fixed(
    {
        "fleet": fixed(
            {
                "accelerators_per_host": one_of([4, 8]),
                "nics_per_host": one_of([4, 8]),
                "hosts_per_rack": one_of([1, 5]),
                "lemon_share": one_of([0, 0.2]),
                "age_days": one_of([0, 10]),
            }
        ),
        "bom": fixed(
            {
                "nodes": fixed({"node": fixed({"loses": loses})}),
                "frus": fixed({"card": fixed({"loses": loses}, node="node", part="fan", count=2)}),
                "components": fixed({"chip": fixed({"loses": loses}, fru="card", count=2)}),
            }
        ),
        "faults": fixed({"a": shop_fault(None), "b": shop_fault(None), "c": shop_fault("a")}),
        "diagnosis": fixed(
            {
                "checks": st.dictionaries(
                    st.just("check"), fixed({**finding, "every_h": one_of([2, 7]), "time_h": one_of([0, 3])})
                ),
                "screens": fixed(
                    {
                        "screen": fixed(
                            {
                                **finding,
                                "time_h": one_of([0.5, exponential(2)]),
                                "every_h": one_of([None, 48]),
                                "hosts_at_once": one_of([1, 5]),
                                **dict.fromkeys(("idle_only", "burn_in", "confirms"), st.booleans()),
                            }
                        )
                    }
                ),
                "test_above": one_of([0, 0.1]),
                "drain_above": one_of([0.1, 0.8, None]),
                "skip_below": one_of([0, 0.4]),
            }
        ),
        "repair": fixed(
            {
                "remedies": fixed(
                    {
                        "reboot": fixed({"in_service": st.booleans()}, technician=False, part=None),
                        "reseat": st.just({"part": None}),
                        "swap": one_of([{"part": None, "fru": "card", "time_h": 1}, {"time_h": 1}]),
                    }
                ),
                "travel_h": hours,
                "holidays": one_of([[], [1, 364]]),
                "memory_days": one_of([0, 2]),
                "retirement": fixed(
                    {
                        "repairs": one_of([None, 2]),
                        "part_wait_h": one_of([None, 0, 5]),
                        "replacement_h": hours,
                    }
                ),
            },
        ),
        "parts": fixed({"fan": fixed({"batch": one_of([1, 3]), "reorder_point": one_of([None, 0])})}),
        "policy": fixed({"partial": one_of(["at_once", "when_idle", "at_k_dead", "next_visit"])}),
    },
    optional={
        "jobs": fixed({"small": job.map(lambda big: {**big, "hosts": None, "accelerators": 3, "count": 5})}),
        "regimes": fixed({name: fixed({"mean_days": st.just(1), "rate_factor": factor}) for name in "xy"}),
        "campaigns": fixed(
            {
                "flash": fixed(
                    {"hosts_at_once": one_of([1, 6]), "rate_factor": factor}, at_h=2, remedy="reseat"
                )
            }
        ),
        "incidents": fixed({"storm": fixed({"rate_factor": factor}, at_h=2, for_h=9, false_alarm_factor=5)}),
    },
)
training = {
    "priority": one_of([0, 1, 2]),
    "min_size_share": one_of([1, 0.5, 0.1]),
    "requeue_min": one_of([None, 0, 20]),
    "regrow_after_h": one_of([0, 2]),
    "stress": one_of([1, 3, {"a": 0}]),
    "poison": st.none() | fixed({"after_h": one_of([0.5, 4]), "share": one_of([0.1, 1])}, fault="a"),
    "policy": fixed({"drain": one_of(["checkpoint", "now", "job_end", "preempt"])}),
}
job_class = fixed(
    {
        **training,
        "jobs_per_day": one_of([20, 3, 60]),
        "min_accelerators": one_of([1, 3, 4]),
        "size_exponent": one_of([0, 1]),
        "run_h": hours,
        "gradient_gbyte": one_of([0, 80]),
        "checkpoint_min": one_of([45, "ideal", "never", "auto"]),
        "checkpoint_write_s": one_of([0, 900]),
        "restart_min": one_of([0, 30]),
    }
)
service = fixed(
    {
        "replicas": one_of([3, 1]),
        "accelerators_per_replica": one_of([None, 1, 8]),
        "priority": one_of([3, 0]),
        "slots_per_replica": one_of([1, 4]),
        "requests_per_s": one_of([8, 0, 25]),
        "timeout_ms": one_of([2000, None]),
        "allreduce_gbyte": one_of([0, 1]),
        "reload_min": one_of([10, 0]),
    }
)
scheduler = fixed(
    {
        "preempt_after_h": one_of([1, 0, None]),
        "hot_spares": one_of([0, 4]),
        "cold_spares": one_of([0, 4]),
        "cold_start_min": one_of([0, 45]),
        "quarantine": fixed({"crashes": one_of([None, 2]), "fix_h": hours}),
    }
)
# It lies over `scenarios` too, and brings in all that competes for hosts.
workloads = fixed(
    {
        "queue": fixed(
            {
                "classes": fixed({"x": job_class}, optional={"y": job_class}),
                "backfill": one_of(["easy", "greedy", "none"]),
            }
        ),
        "jobs": fixed({"j": fixed(training)}),
        "scheduler": scheduler,
        "policy": fixed({"degraded": one_of(["evict", "keep", "break_even"])}),
    },
    optional={"services": fixed({"s": service | st.tuples(service, staggered).map(lambda two: merge(*two))})},
)
outages = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 50), one_of([0, 1, 20])), max_size=8)

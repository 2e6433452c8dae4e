"""Every key of the schema changes a result."""

import functools
import json
import re

import pytest
from pydantic import BaseModel

from fleetsim import Scenario
from fleetsim.scenario.costs import Costs
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import _models_in
from tests.support import run

BASE = {
    "run": {"days": 7},
    "fleet": {"hosts": 64, "accelerators_per_host": 4},
    "faults": {
        "dead": {"rate_per_1000_host_days": 20, "fixed_by": {"reboot": 0.5, "swap": 1}},
        "NAME": {"rate_per_1000_host_days": 20, "effect": "straggle", "slowdown": 2, "fixed_by": {"NAME": 1}},
    },
    "incidents": {"NAME": {"at_h": 5, "fault": "dead", "hosts": [0]}},
    "repair": {
        "remedies": {
            "reboot": {"time_h": 1},
            "swap": {"time_h": 2, "part": "NAME"},
            "NAME": {"time_h": 3, "technician": True},
        },
        "shifts": {"NAME": {"start": "09:00", "end": "12:00"}},
    },
    "parts": {"NAME": {"stock": 1, "lead_time_h": 50}},
    "jobs": {
        "NAME": {"hosts": 32, "gradient_gbyte": 50, "checkpoint_min": 60, "restart_min": 5},
        "other": {"hosts": 4, "compute_s": 3},
    },
    "power": {"host_w": 1},
}
SHOP = {
    "run": {"days": 14},
    "fleet": {"hosts": 32, "hosts_per_rack": 4, "lemon_share": 0.2},
    "bom": {
        "nodes": {"NAME": {"loses": {"nics": 1}}, "other": {"loses": {"accelerators": 1}}},
        "frus": {"FRU": {"node": "NAME", "part": "NAME"}, "tray": {"part": "NAME"}},
        "components": {"CHIP": {"fru": "FRU"}},
    },
    "faults": {
        "NAME": {
            "rate_per_1000_host_days": 60,
            "unit": "CHIP",
            "detect_h": 2,
            "symptom": "smoke",
            "fixed_by": {"NAME": 0.6},
            "relapses": {"NAME": 0.5},
            "relapse_h": 10,
            "batch_chance": 0.2,
        },
        "worn": {
            "life_days": {"dist": "weibull", "mean": 10, "shape": 2},
            "unit": "CHIP",
            "effect": "latent",
            "detect_h": None,
            "worsens_to": "NAME",
            "worsens_h": 50,
            "symptom": "smoke",
        },
        "hang": {"rate_per_1000_host_days": 60, "lemon_factor": 4, "fixed_by": {"by_hand": 1}},
    },
    "diagnosis": {
        "checks": {"CHECK": {"every_h": 6, "sensitivity": {"worn": 0.5}, "false_alarm": 0.01}},
        "screens": {"SCREEN": {"every_h": 100, "time_h": 2, "sensitivity": {"worn": 0.8}}},
        "drain_above": 0.9,
    },
    "incidents": {"NAME": {"at_h": 30, "fault": "hang", "racks": [1], "for_h": 100, "rate_factor": 2}},
    "regimes": {
        "NAME": {"mean_days": 1, "rate_factor": 2},
        "calm": {"mean_days": 1},
        "lull": {"mean_days": 2, "rate_factor": 0},
    },
    "campaigns": {"NAME": {"at_h": 50, "remedy": "NAME"}},
    "repair": {
        "remedies": {
            "NAME": {"time_h": 1},
            "by_hand": {"time_h": 2, "technician": True},
            "swap": {"time_h": 2, "technician": True, "fru": "FRU"},
        },
        "shifts": {"NAME": {"start": "08:00", "end": "20:00"}},
        "holidays": [3],
        "retirement": {"repairs": 4, "replacement_h": 20},
    },
    "parts": {"NAME": {"stock": 2, "lead_time_h": 40}, "plenty": {}},
    "jobs": {
        "NAME": {"hosts": 8, "gradient_gbyte": 50, "restart_min": 5},
        "small": {"accelerators": 2, "count": 8},
    },
}
TORUS, LOG = "network.kind=torus", "replay.file=dates.csv replay.date_order=day_first"
LINKS = "jobs.NAME.copy_us=2e4 jobs.NAME.workers_per_link=4 jobs.NAME.speed_spread=0.03"
ADAPTIVE = f"{LINKS} policy.offsets=adaptive"

# Each key's new value, and what else must be set for it to matter.
CHANGES = {
    "run.days": "8",
    "run.warmup_days": "3",
    "run.replicates": "2",
    "run.precision": ("{faults:99}", "run.days=1"),
    "run.max_replicates": ("10", "run.days=1 run.precision={faults:99}"),
    "run.seed": "1",
    "run.headline_job": "other",
    "fleet.hosts": "40",
    "fleet.accelerators_per_host": ("8", "power.idle_w=1"),
    "fleet.nics_per_host": "4",
    "network.kind": "torus",
    "network.latency_us": "10",
    "network.nic_gbit_s": "100",
    "network.collective": "tree",
    "network.topology.file": ("h100", "network.topology=a100"),
    "network.topology.kind": ("DGX2", "network.topology=host.json"),
    "network.topology.chunk_bytes": ("1000", "network.topology=a100"),
    "network.topology.scale": ("10", "network.topology=a100"),
    "network.intra_host_gbyte_s": "100",
    "network.intra_host_latency_us": "10",
    "network.link_gbyte_s": ("90", TORUS),
    "network.hosts_per_cube": ("8", TORUS),
    "network.wiring": ("static", TORUS),
    "faults.NAME.rate_per_1000_host_days": "40",
    "faults.NAME.effect": "nic_down",
    "faults.NAME.slowdown": "3",
    "faults.NAME.detect_h": "20",
    "faults.NAME.clears_h": "1",
    "faults.NAME.fixed_by": "{reboot:1}",
    "faults.NAME.symptom": "dead",
    "incidents.NAME.at_h": "5.5",
    "incidents.NAME.fault": "NAME",
    "incidents.NAME.hosts": "[63]",
    "replay.file": "numbers.csv",
    "replay.columns.host": ("rack", "replay.file=titles.csv"),
    "replay.columns.start": ("seen", "replay.file=titles.csv"),
    "replay.columns.end": ("closed", "replay.file=titles.csv"),
    "replay.time_unit": ("days", "replay.file=numbers.csv"),
    "replay.date_order": ("month_first", LOG),
    "repair.remedies.NAME.time_h": "1",
    "repair.remedies.NAME.technician": "false",
    "repair.remedies.NAME.part": "NAME",
    "repair.playbooks": "{dead:[swap]}",
    "repair.shifts.NAME.technicians": "3",
    "repair.shifts.NAME.days": "[mon]",
    "repair.shifts.NAME.start": "06:00",
    "repair.shifts.NAME.end": "18:00",
    "parts.NAME.stock": "0",
    "parts.NAME.lead_time_h": "500",
    "jobs.NAME.hosts": "16",
    "jobs.NAME.accelerators": "64",
    "jobs.NAME.shape": ("[4,4,16]", f"{TORUS} jobs.NAME.hosts=64 network.latency_us=10"),
    "jobs.NAME.count": "2",
    "jobs.NAME.steps": "1000",
    "jobs.NAME.compute_s": "2",
    "jobs.NAME.jitter": "0.1",
    "jobs.NAME.speed_spread": "0.1",
    "jobs.NAME.workers_per_host": ("4", "jobs.NAME.jitter=0.1"),
    "jobs.NAME.copy_us": "100",
    "jobs.NAME.copy_over_nics": (
        "false",
        "jobs.NAME.copy_us=2e4 faults.NAME.effect=nic_down jobs.NAME.hosts=60",
    ),
    "jobs.NAME.workers_per_link": ("2", LINKS),
    "jobs.NAME.timing_noise": ("0.1", ADAPTIVE),
    "jobs.NAME.retune_delay_min": ("60", ADAPTIVE),
    "jobs.NAME.retune_s": ("10", ADAPTIVE),
    "jobs.NAME.policy.offsets.name": ("static", ADAPTIVE),
    "policy.offsets.name": ("static", LINKS),
    "jobs.NAME.hosts_per_replica": "4",
    "jobs.NAME.gradient_gbyte": "5",
    "jobs.NAME.overlap": "0.1",
    "jobs.NAME.checkpoint_min": "10",
    "jobs.NAME.checkpoint_write_s": "10",
    "jobs.NAME.restart_min": "10",
    "jobs.NAME.policy.degraded.name": "evict",
    "policy.degraded.name": "evict",
    **{f"power.{key}": "2" for key in ("busy_w", "waiting_w", "idle_w", "host_w", "network_w", "pue")},
}
# The same over SHOP. A name in capitals stands for NAME, since names that are used together must differ.
SHOP_CHANGES = {
    "fleet.hosts_per_rack": "8",
    "fleet.age_days": "30",
    "fleet.lemon_share": "0.6",
    **{f"bom.{unit}.count": "2" for unit in ("nodes.NAME", "frus.FRU", "components.CHIP")},
    **{
        f"bom.{unit}.loses.{what}": "2"
        for unit in ("nodes.NAME", "frus.FRU", "components.CHIP")
        for what in ("accelerators", "nics")
    },
    "bom.frus.FRU.node": "other",
    "bom.frus.FRU.part": "plenty",
    "bom.components.CHIP.fru": ("tray", "repair.playbooks.smoke=[NAME]"),
    "faults.NAME.life_days": "{dist:exponential,mean:30}",
    "faults.NAME.unit": "other",
    "faults.NAME.worsens_to": (
        "hang",
        "+faults.x={effect:latent} faults.NAME.worsens_to=x faults.NAME.worsens_h=1",
    ),
    "faults.NAME.worsens_h": ("1", "faults.NAME.worsens_to=hang faults.NAME.worsens_h=9"),
    "faults.NAME.relapses": "{NAME:1}",
    "faults.NAME.relapse_h": "100",
    "faults.NAME.wrong_host": "0.5",
    "faults.NAME.prior": "0.9",
    "faults.NAME.idle_factor": "0",
    "faults.NAME.lemon_factor": "5",
    **{f"faults.NAME.by_{unit}": str([2] * n) for unit, n in (("hour", 24), ("weekday", 7), ("month", 12))},
    "faults.NAME.scope": ("rack", "faults.NAME.batch_chance=0"),
    "faults.NAME.batch_chance": "0.9",
    "faults.NAME.batch_hosts": "6",
    "uncertainty": "{rate:{faults.hang.rate_per_1000_host_days:2}}",
    "regimes.NAME.mean_days": "9",
    "regimes.NAME.rate_factor": "{hang:9}",
    "regimes.NAME.next": "{lull:1}",
    "incidents.NAME.racks": "[2,3]",
    "incidents.NAME.for_h": "10",
    **{f"incidents.NAME.{what}_factor": "5" for what in ("rate", "false_alarm", "repair_time", "lead_time")},
    "campaigns.NAME.at_h": "90",
    "campaigns.NAME.remedy": "by_hand",
    "campaigns.NAME.hosts_at_once": "4",
    "campaigns.NAME.rate_factor": "0.1",
    **{
        f"diagnosis.{test}.{key}": value
        for test in ("checks.CHECK", "screens.SCREEN")
        for key, value in (
            ("sensitivity", "{worn:0.1}"),
            ("false_alarm", "0.2"),
            ("every_h", "30"),
            ("time_h", "4"),
        )
    },
    "diagnosis.screens.SCREEN.hosts_at_once": "8",
    **{f"diagnosis.screens.SCREEN.{key}": "true" for key in ("idle_only", "burn_in", "confirms")},
    "diagnosis.test_above": "0.8",
    "diagnosis.drain_above": "0.1",
    "diagnosis.skip_below": "0.6",
    "repair.remedies.NAME.fru": ("FRU", "campaigns=null"),
    "repair.remedies.NAME.in_service": ("true", "campaigns=null"),
    "repair.shifts.NAME.works_holidays": "true",
    "repair.holidays": "[1,2]",
    "repair.travel_h": "1",
    "repair.priorities": "{smoke:1}",
    "repair.memory_days": "5",
    "repair.retirement.repairs": "2",
    "repair.retirement.within_days": "1",
    "repair.retirement.part_wait_h": "1",
    "repair.retirement.replacement_h": "100",
    "parts.NAME.reorder_point": "0",
    "parts.NAME.batch": "5",
    "policy.partial.name": ("at_k_dead", "bom.components.CHIP.loses.accelerators=1"),
}
# The same over SHARED.
SHARED = {
    "run": {"days": 2},
    "fleet": {"hosts": 16, "accelerators_per_host": 4},
    "faults": {
        "dead": {"rate_per_1000_host_days": 200, "fixed_by": {"fix": 1}},
        "slow": {"rate_per_1000_host_days": 200, "effect": "straggle", "slowdown": 2, "clears_h": 9},
    },
    "incidents": {"early": {"at_h": 1, "fault": "slow", "hosts": [0]}},
    "repair": {"remedies": {"fix": {"time_h": 3}}},
    "jobs": {"NAME": {"hosts": 4, "checkpoint_min": 200, "restart_min": 9}},
    "queue": {
        "classes": {
            "NAME": {
                "jobs_per_day": 20,
                "run_h": 4,
                "size_exponent": 0.5,
                "gradient_gbyte": 50,
                "checkpoint_min": 200,
                "restart_min": 9,
            }
        }
    },
}
SERVICE = (
    "queue=null jobs=null +services.NAME={replicas:3,hosts_per_replica:2,allreduce_gbyte:9,requests_per_s:9}"
)
SERVICE_LINKS = f"{SERVICE} {LINKS.replace('jobs.', 'services.')}"
DRAINS, JOB_LOG = (
    "+campaigns.c={at_h:9,remedy:fix}",
    "queue.file=jobs.csv queue.columns=[submit,duration,gpus]",
)
QUARANTINE = "scheduler.quarantine.crashes=1 scheduler.quarantine.within_h=50"
CALENDAR = {f"by_{unit}": str([2] * n) for unit, n in (("hour", 24), ("weekday", 7))}


def of_training(entry):
    poison = f"{entry}.poison={{fault:dead,after_h:2}}"
    return {
        f"{entry}.priority": ("-1" if entry == "jobs.NAME" else "1", "scheduler.preempt_after_h=0"),
        f"{entry}.stress": "5",
        f"{entry}.requeue_min": "60",
        f"{entry}.min_size_share": ("0.25", "fleet.hosts=4"),
        f"{entry}.regrow_after_h": (
            "9",
            f"fleet.hosts={4 if entry == 'jobs.NAME' else 8} {entry}.min_size_share=0.25",
        ),
        f"{entry}.poison.fault": ("slow", poison),
        f"{entry}.poison.after_h": ("3", poison),
        f"{entry}.poison.share": ("0", poison),
        f"{entry}.policy.drain.name": ("preempt", DRAINS),
    }


SHARED_CHANGES = {
    **of_training("jobs.NAME"),
    **of_training("queue.classes.NAME"),
    **{
        f"queue.classes.NAME.{key}": value
        for key, value in {
            **CALENDAR,
            "jobs_per_day": "30",
            "min_accelerators": "2",
            "max_accelerators": "8",
            "size_exponent": "2",
            "run_h": "1",
            "max_run_h": "1",
            "compute_s": "9",
            "jitter": "0.3",
            "overlap": "0.5",
            "gradient_gbyte": "5",
            "checkpoint_min": "10",
            "checkpoint_write_s": "60",
            "restart_min": "60",
            "policy.degraded.name": "evict",
        }.items()
    },
    "queue.file": ("more_jobs.csv", f"{JOB_LOG} queue.date_order=day_first"),
    "queue.columns": ("[duration,submit,gpus]", JOB_LOG),
    "queue.time_unit": ("hours", JOB_LOG),
    "queue.date_order": ("month_first", f"{JOB_LOG} queue.file=more_jobs.csv queue.date_order=day_first"),
    "queue.load_factor": "2",
    "queue.backfill": ("none", "queue.load_factor=2"),
    "scheduler.preempt_after_h": ("30", "scheduler.preempt_after_h=0 queue.classes.NAME.priority=1"),
    "scheduler.hot_spares": "4",
    "scheduler.cold_spares": "4",
    "scheduler.cold_start_min": ("120", "scheduler.cold_spares=4"),
    "scheduler.quarantine.crashes": ("2", QUARANTINE),
    "scheduler.quarantine.within_h": ("0.1", QUARANTINE),
    "scheduler.quarantine.fix_h": ("1", QUARANTINE),
    "policy.drain.name": ("job_end", DRAINS),
    "run.headline_service": ("other", f"{SERVICE} +services.other={{service_ms:9}}"),
    **{
        f"services.NAME.{key}": (value, SERVICE)
        for key, value in {
            **CALENDAR,
            "replicas": "4",
            "hosts_per_replica": "3",
            "slots_per_replica": "2",
            "requests_per_s": "5",
            "service_ms": "50",
            "slo_ms": "150",
            "timeout_ms": "150",
            "allreduce_gbyte": "1",
            "reload_min": "60",
            "compute_s": "9",
            "jitter": "0.3",
            "overlap": "0.1",
            "stress": "5",
            "speed_spread": "0.2",
            "copy_us": "1e5",
            "policy.degraded.name": "evict",
        }.items()
    },
    "services.NAME.accelerators_per_replica": ("1", f"{SERVICE} services.NAME.hosts_per_replica=1"),
    "services.NAME.priority": ("1", f"{SERVICE} +jobs.all={{hosts:16}}"),
    "services.NAME.workers_per_host": ("4", f"{SERVICE} services.NAME.jitter=0.3"),
    "services.NAME.copy_over_nics": (
        "false",
        f"{SERVICE} services.NAME.copy_us=2e5 faults.slow.effect=nic_down faults.slow.slowdown=1",
    ),
    "services.NAME.workers_per_link": ("1", SERVICE_LINKS),
    "services.NAME.policy.offsets.name": ("static", SERVICE_LINKS),
    **{
        f"services.NAME.{key}": (value, f"{SERVICE_LINKS} policy.offsets=adaptive")
        for key, value in (("timing_noise", "0.1"), ("retune_delay_min", "60"), ("retune_s", "600"))
    },
}
POD = {
    "run": {"days": 2},
    "fleet": {"hosts": 32, "accelerators_per_host": 4},
    "network": {"kind": "torus"},
    "faults": {"dead": {"fixed_by": {"NAME": 1}}},
    "fabric_faults": {"NAME": {"unit": "switch", "rate_per_1000_unit_days": 50, "remedy": "mend"}},
    "incidents": {"pair": {"at_h": 1, "fault": "dead", "hosts": [16, 17]}},
    "repair": {"remedies": {"NAME": {"time_h": 3}, "mend": {"time_h": 5}}},
    "jobs": {"j": {"hosts": 16, "gradient_gbyte": 50}},
}
POD_CHANGES = {
    "network.optical_switches": "6",
    "fabric_faults.NAME.unit": "cable",
    "fabric_faults.NAME.rate_per_1000_unit_days": "200",
    "fabric_faults.NAME.at_h": "[4]",
    "fabric_faults.NAME.remedy": "NAME",
    "repair.max_hosts_out": "1",
    "repair.remedies.NAME.cuts_links": ("true", "network.wiring=static"),
    "repair.remedies.NAME.neighbors": "healthy",
    "policy.repair.name": ("joint", "repair.remedies.NAME.neighbors=healthy"),
}
SITE = {
    "run": {"days": 1},
    "fleet": {"hosts": 8, "accelerators_per_host": 1},
    "faults": {
        "NAME": {"rate_per_1000_host_days": 900, "fixed_by": {"swap": 1}},
        "other": {"clears_h": 1},
    },
    "incidents": {
        "NAME": {"at_h": 2, "for_h": 3, "takes": "power_domain", "domains": [0]},
        "switch": {"at_h": 7, "for_h": 1, "takes": "switch"},
        "grid": {"at_h": 18, "for_h": 4, "takes": "grid"},
    },
    "repair": {
        "remedies": {"swap": {"time_h": 0.5, "technician": True, "part": "NAME"}},
        "shifts": {"NAME": {}},
        "retirement": {"repairs": 2},
    },
    "parts": {"NAME": {"stock": 3, "price_usd": 9}},
    "jobs": {"NAME": {"hosts": 4, "checkpoint_min": 60, "checkpoint_gbyte": 99}},
    "power": {
        "busy_w": 900,
        "host_w": 100,
        "racks_per_domain": 2,
        "recovery": {"fail_chance": 0.5, "fault": "NAME"},
    },
    "cooling": {"kind": "air", "racks_per_domain": 4},
    "ambient": {"mean_c": 30, "daily_range_c": 12, "seasonal_range_c": 4},
    "grid": {"generators": 2, "generators_needed": 2, "start_min": 30},
    "storage": {"gbyte_s": 1},
    "costs": {"accelerator_usd": 9, "wage_usd_per_h": 9},
}
WEATHER = "ambient.file=weather.csv ambient.date_order=day_first"
SITE_CHANGES = {
    "network.racks_per_switch": "4",
    "faults.NAME.doubling_c": "1",
    "incidents.NAME.per_year": ("2000", "incidents.NAME.at_h=null incidents.NAME.per_year=1"),
    "incidents.NAME.ambient_rise_c": "20",
    "incidents.NAME.takes": "cooling_domain",
    "incidents.NAME.domains": "[1,3]",
    "incidents.NAME.leaves": "0.5",
    "power.cap_kw": "3",
    "power.racks_per_domain": "4",
    "power.domain_cap_kw": "1",
    "power.speed_exponent": ("3", "power.cap_kw=3"),
    "power.min_speed": "1",
    "power.recovery.racks_per_min": "0.1",
    "power.recovery.boot_min": "30",
    "power.recovery.fail_chance": "0",
    "power.recovery.fault": "other",
    "cooling.kind": "liquid",
    "cooling.racks_per_domain": ("8", "cooling.domain_cap_kw=3"),
    "cooling.domain_cap_kw": "2",
    **{f"cooling.{key}_c": "10" for key in ("free_below", "rated")},
    **{f"cooling.{key}_per_c": "0.5" for key in ("pue", "derate")},
    **{f"ambient.{key}": "20" for key in ("mean_c", "daily_range_c", "seasonal_range_c", "hottest_day")},
    "ambient.file": ("weather.csv", "ambient.date_order=day_first"),
    "ambient.date_order": ("month_first", WEATHER),
    "ambient.time_unit": ("minutes", "ambient.file=degrees.csv"),
    "grid.battery_min": "10",
    "grid.generators": "1",
    "grid.generators_needed": "4",
    "grid.start_chance": "0",
    "grid.transfer_chance": "0",
    "grid.start_min": "0",
    "grid.fuel_h": "1",
    "storage.gbyte_s": "9",
    "jobs.NAME.checkpoint_gbyte": "9",
    "queue.classes.NAME.checkpoint_gbyte": ("99", "+queue.classes.NAME={jobs_per_day:9,checkpoint_min:9}"),
    "services.NAME.reload_gbyte": ("99", "jobs=null +services.NAME={}"),
    "parts.NAME.price_usd": "99",
    "parts.NAME.refund_share": "0.5",
    "repair.shifts.NAME.wage_factor": "2",
    **{f"costs.{key}": "2" for key in Costs.model_fields},
}
CASES = {
    key: (base, change)
    for base, changes in (
        (BASE, CHANGES),
        (SHOP, SHOP_CHANGES),
        (SHARED, SHARED_CHANGES),
        (POD, POD_CHANGES),
        (SITE, SITE_CHANGES),
    )
    for key, change in changes.items()
}
# They label a result or a logged outage, or choose files and processes.
NOT_OF_THE_MODEL = {"format", "description", "run.workers", "run.events", "replay.columns.cause"}


def keys_of(model: type[BaseModel], prefix=""):
    for name, field in model.model_fields.items():
        inner = [m for m in _models_in(field.annotation) if "dist" not in m.model_fields]
        if inner:
            named = "NAME." if str(field.annotation).startswith("dict") else ""
            yield from keys_of(inner[0], f"{prefix}{name}.{named}")
        else:
            yield prefix + name


def test_no_key_is_left_out():
    assert set(keys_of(Scenario)) == {re.sub("[A-Z]+", "NAME", key) for key in CASES} | NOT_OF_THE_MODEL


@pytest.fixture(scope="module")
def baselines():
    """Metrics without the change, which many keys share."""
    return {}


@pytest.mark.slow
@pytest.mark.parametrize("key", CASES)
def test_the_key_changes_a_metric(key, baselines, tmp_path, monkeypatch):
    def metrics(context, *last):
        words = [*context.split(), *last]
        data = functools.reduce(lambda data, word: Override.parse(word).apply(data), words, base)
        return run(data).summary["metrics"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "numbers.csv").write_text("host,start,end\na,1,2\n")
    (tmp_path / "titles.csv").write_text("host,rack,start,seen,end,closed\na,r,1,2,3,4\nb,r,1,2,3,4\n")
    (tmp_path / "dates.csv").write_text("host,start,end\na,01/02/2024,02/02/2024\n")
    (tmp_path / "weather.csv").write_text("time,temperature_c\n01/01/2024,20\n02/01/2024,40\n")
    (tmp_path / "degrees.csv").write_text("time,temperature_c\n0,20\n20,40\n")
    (tmp_path / "jobs.csv").write_text("1,2,4\n")
    (tmp_path / "more_jobs.csv").write_text("01/01/2024,60,4\n02/01/2024,60,4\n")
    inside = {"name": "host", "gpus_per_node": 4, "alpha": 0, "node_betas_list": [8], "node_invbws_list": [8]}
    remote = {"nics_per_node": 2, "remote_alpha": 0, "remote_beta": 99, "remote_invbw": 99}
    (tmp_path / "host.json").write_text(json.dumps(inside | remote))
    base, change = CASES[key]
    value, context = change if isinstance(change, tuple) else (change, "")
    setting = (id(base), context)
    if setting not in baselines:
        baselines[setting] = metrics(context)
    assert metrics(context, f"{key}={value}") != baselines[setting]

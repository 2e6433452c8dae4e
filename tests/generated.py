"""Small, whole scenarios from a seed. Any feature can meet any other, and a few are bad input."""

import json
import random

from tests.profiles import switch
from tests.support import exponential

TIMES = (
    0.5,
    2,
    exponential(3),
    {"dist": "lognormal", "mean": 2, "sigma": 1},
    {"dist": "weibull", "mean": 4, "shape": 0.7},
    {"dist": "gamma", "mean": 1, "shape": 3},
    {"dist": "mixture", "weights": [9, 1], "means": [0.3, 20]},
    {"dist": "empirical", "values": [0, 1, 6]},
)
HOURS = (0, 0, 30, *TIMES)
MINUTES = (0, 5, 30, exponential(20))
INSTANTS_H = (0, 2, 7.5, 24)  # Few, so that things often happen at once.
YES = (True,)
WEEK = {"by_hour": ([2, 0, 1] * 8,), "by_weekday": ([1, 0, 2, 1, 1, 1, 3],)}
FAULTS = ("a", "b", "c")
FACTORS = (0, 4, {"a": 6})
LOSES = ({}, {"accelerators": 1}, {"nics": 1}, {"accelerators": 1, "nics": 1})
TARGETS = ("power_domain", "cooling_domain", "switch", "power", "cooling", "grid", "storage")
DEGRADED, OFFSETS = ("evict", "keep", "break_even"), ("adaptive", "static", "none")
DRAIN = ("checkpoint", "now", "job_end", "preempt")
UNCERTAIN = ("faults.a.rate_per_1000_host_days", "faults.b.fixed_by.swap", "repair.remedies.swap.time_h")


def restless():
    """It moves whatever can move."""
    return lambda view: max(view.clusters, key=lambda each: each.name != view.leaving).name


POLICIES = {"restless": restless}


def generated(seed, folder):
    """The scenario's keys. Its input files are written into `folder`."""
    dice = _Dice(seed, folder)
    data = _federation(dice) if seed % 6 == 5 else _cluster(dice)
    run = dice.all(days=(0.4, 1.25) if "clusters" in data else (0.4, 1, 1.25, 2.5), seed=range(100))
    run |= dice.some(warmup_days=(0.4,), events=YES)
    run |= dice.some(headline_job=data.get("jobs", ()), headline_service=data.get("services", ()))
    if own := [f"a/{name}" for name in data.get("clusters", {}).get("a", {}).get("services", ())]:
        run |= dice.some(headline_service=own)
    if dice.chance(0.05):
        run["replicates"] = 2
    if seed % 100 == 0:
        run |= {"days": 0.4, "precision": {"availability": 0.01}, "max_replicates": 10}
    return data | {"run": run, "description": f"Seed {seed}"}


class _Dice:
    """Each keyword is a key, with the values that it may take."""

    def __init__(self, seed, folder):
        self._random, self._folder, self._files = random.Random(seed), folder, 0
        self._density = self.one_of((0.2, 0.4, 0.6, 0.8))

    def chance(self, chance=None):
        return self._random.random() < (chance or self._density)

    def one_of(self, values):
        return self._random.choice(list(values))

    def all(self, **keys):
        return {key: self.one_of(values) for key, values in keys.items() if values}

    def some(self, **keys):
        return self.all(**{key: values for key, values in keys.items() if self.chance()})

    def maybe(self, **makers):
        return {key: make() for key, make in makers.items() if self.chance()}

    def named(self, names, make):
        return {name: make() for name in names if self.chance()}

    def file(self, suffix, lines):
        self._files += 1
        path = self._folder / f"{self._files}.{suffix}"
        path.write_text("".join(f"{line}\n" for line in lines))
        return str(path)

    def clock(self):
        """How a log writes hours, and the keys that say so."""
        if self.chance(0.5):
            return str, {"time_unit": "hours"}
        return (lambda hour: f"{hour // 24 + 1:02}/01/2024 {hour % 24:02}:00"), {"date_order": "day_first"}


def _cluster(dice):
    is_torus, has_bom = dice.chance(0.4), dice.chance()
    fleet = dice.all(
        hosts=(16, 24, 32) if is_torus else (16, 19, 32),
        accelerators_per_host=(4, 8) if has_bom else (1, 4, 8),
        nics_per_host=(4, 8) if has_bom else (1, 2, 8),
    )
    fleet |= dice.some(hosts_per_rack=(2, 5), lemon_share=(0.2, 1), age_days=(10,))
    diagnosis = _diagnosis(dice)
    faults = {name: _fault(dice, FAULTS[:n], has_bom) for n, name in enumerate(FAULTS)}
    data = {
        "fleet": fleet,
        "network": _network(dice, fleet, is_torus),
        "bom": _bom(dice) if has_bom else {},
        "faults": faults,
        "diagnosis": diagnosis,
        "repair": _repair(dice, faults, list(diagnosis["screens"]), is_torus, has_bom),
        "parts": {"fan": _stocking(dice) | dice.some(price_usd=(90,), refund_share=(0.5,))},
        "incidents": dice.named("uvw", lambda: _incident(dice)),
        "campaigns": dice.named(["flash"], lambda: _campaign(dice)),
        "jobs": dice.named("jkl", lambda: _job(dice) | _size(dice, fleet, is_torus)),
        "services": dice.named("s", lambda: _service(dice, fleet["accelerators_per_host"])),
        "queue": _arrivals(dice, "xy", dict) | dice.some(backfill=("greedy", "none")),
        "scheduler": _scheduler(dice),
        "policy": dice.some(
            degraded=DEGRADED,
            offsets=OFFSETS,
            drain=DRAIN,
            partial=("at_once", "when_idle", "next_visit", "at_k_dead", {"name": "at_k_dead", "k": 3}),
            repair=("joint", "naive", "retry", {"name": "retry", "after_h": 0.5}),
        ),
        **_site(dice),
        **dice.maybe(
            regimes=lambda: _regimes(dice),
            replay=lambda: _replay(dice),
            uncertainty=lambda: {"fit": dice.some(**dict.fromkeys(UNCERTAIN, (0.2, -0.3)))},
        ),
    }
    if is_torus:
        data["fabric_faults"] = {
            unit: _fabric_fault(dice, unit) for unit in ("cable", "switch") if dice.chance()
        }
    return data


def _network(dice, fleet, is_torus):
    network = dice.some(
        collective=("tree", "r2ccl", "optcc", "best"), latency_us=(5,), racks_per_switch=(2, 3)
    )
    if is_torus:
        network |= {"kind": "torus"} | dice.all(hosts_per_cube=(4, 4, 2, 1))
        return network | dice.some(wiring=("static",), link_gbyte_s=(9,), optical_switches=(6, 1))
    network |= dice.some(nic_gbit_s=(50,), intra_host_gbyte_s=(100,), intra_host_latency_us=(2,))
    if fleet["accelerators_per_host"] > 1 and dice.chance(0.2):
        profile = switch(gpus_per_node=fleet["accelerators_per_host"], nics_per_node=fleet["nics_per_host"])
        network["topology"] = {"file": dice.file("json", [json.dumps(profile)])}
        network["topology"] |= dice.some(kind=("HubAndSpoke",), chunk_bytes=(10**5,), scale=(2,))
    return network


def _bom(dice):
    nodes = dice.one_of((1, 2))
    return {
        "nodes": {"node": {"count": nodes} | dice.some(loses=LOSES)},
        "frus": {"card": {"node": "node", "part": "fan", "count": 3 - nodes} | dice.some(loses=LOSES)},
        "components": {"chip": {"fru": "card", "count": 2} | dice.some(loses=LOSES)},
    }


def _fault(dice, worse, has_bom):
    effects = ("crash", "crash", "accelerator_down", "corrupt", "latent", "nic_down", "straggle")
    fault = dice.all(rate_per_1000_host_days=(0, 30, 100, 300), effect=effects)
    fault["fixed_by"] = dice.some(reboot=(1, 0.4, 0), reseat=(1, 0.4)) | dice.all(swap=(1, 1, 0.5))
    fault |= dice.some(
        slowdown=(1.5, {"dist": "gamma", "mean": 1.3, "shape": 9}),
        unit=("chip", "card", "node") if has_bom else (),
        detect_h=(None, None, *HOURS),
        clears_h=(None, None, *HOURS),
        life_days=(None, exponential(30), {"dist": "weibull", "mean": 40, "shape": 2}),
        symptom=("shared",),
        wrong_host=(0.6,),
        prior=(0.3,),
        idle_factor=(0, 3),
        lemon_factor=(0, 3),
        by_month=([1.5] + [1] * 11,),
        doubling_c=(10,),
        **WEEK,
    )
    if dice.chance(0.1):  # Nothing mends it.
        fault |= {"fixed_by": {}} | dice.all(clears_h=HOURS)
    if worse and dice.chance():
        fault |= dice.all(worsens_to=worse, worsens_h=HOURS)
    if dice.chance():
        fault |= {"relapses": dice.some(reboot=(0.5, 1), swap=(0.5, 1))} | dice.all(relapse_h=TIMES)
    if dice.chance():
        fault |= dice.one_of(({"scope": "rack"}, {"batch_chance": 0.3, "batch_hosts": 3}))
    return fault


def _fabric_fault(dice, unit):
    rates = (5, 50) if unit == "cable" else (30, 200)
    return {"unit": unit, "remedy": "mend"} | dice.some(rate_per_1000_unit_days=rates, at_h=([2], [0, 24]))


def _diagnosis(dice):
    def test():
        sensitivity = dice.some(a=(0.6, 1, 0), b=(0.6, 1)) | dice.all(c=(0.6, 1, 0))
        return {"sensitivity": sensitivity} | dice.some(false_alarm=(0.02, 0.02, 0.2))

    def screen():
        flags = dice.some(idle_only=YES, burn_in=YES, confirms=YES, every_h=(48,), hosts_at_once=(5,))
        return test() | dice.all(time_h=TIMES) | flags

    return {
        "checks": dice.named(["check"], lambda: test() | dice.all(every_h=(2, 7)) | dice.some(time_h=(1, 3))),
        "screens": dice.named(["screen"], screen),
        **dice.one_of(
            ({}, {"drain_above": 0.1}, {"drain_above": 0.8, "test_above": 0.1}, {"drain_above": None})
        ),
        **dice.some(skip_below=(0.4,)),
    }


def _repair(dice, faults, screens, is_torus, has_bom):
    def remedy(**keys):
        return dice.all(time_h=HOURS) | dice.some(technician=YES, **keys)

    def shift():
        return dice.some(
            technicians=(0, 2, 3),
            days=(["mon", "tue", "wed"], ["sun", "mon"]),
            start=("09:00", "22:30"),
            end=("17:00", "06:00"),
            works_holidays=YES,
            wage_factor=(1.5,),
        )

    on_a_tray = {"cuts_links": YES, "neighbors": ("healthy", "drained")} if is_torus else {}
    uses = {"fru": ("card",)} if has_bom and dice.chance(0.6) else {"part": ("fan",)}
    symptoms = sorted({fault.get("symptom", name) for name, fault in faults.items()})
    playbooks = (["swap"], [*screens, "reboot", "swap"], ["reboot", *screens, "reseat", "swap"])
    return {
        "remedies": {
            "reboot": dice.all(time_h=HOURS) | dice.some(in_service=YES),
            "reseat": remedy(**on_a_tray),
            "swap": remedy(**uses, **on_a_tray),
            "mend": remedy(part=("fan",)),
        },
        "playbooks": dice.some(**dict.fromkeys(symptoms, playbooks)),
        "priorities": dice.some(**dict.fromkeys(symptoms, (1, -1))),
        "shifts": dice.named("xy", shift),
        "retirement": dice.some(repairs=(1, 2), within_days=(1,), part_wait_h=(0, 5), replacement_h=HOURS),
        **dice.some(
            travel_h=HOURS,
            holidays=([1, 364],),
            memory_days=(2,),
            max_hosts_out=(7, 10) if is_torus else (1, 4),
        ),
    }


def _stocking(dice):
    return dice.some(stock=(0, 2), lead_time_h=HOURS, reorder_point=(0,), batch=(3,))


def _incident(dice):
    incident = dice.all(at_h=INSTANTS_H) if dice.chance(0.7) else dice.all(per_year=(30, 200))
    if dice.chance(0.4):
        incident |= dice.all(fault=FAULTS) | dice.one_of(
            ({"hosts": [0, 9]}, {"hosts": [1]}, {"racks": [0, 2]})
        )
        if dice.chance(0.6):
            return incident
    incident |= dice.all(for_h=TIMES) | dice.some(
        rate_factor=FACTORS,
        false_alarm_factor=(0, 3),
        repair_time_factor=(0.5, 3, {"swap": 9}),
        lead_time_factor=(0, {"fan": 3}),
        ambient_rise_c=(15,),
        takes=TARGETS,
    )
    if (takes := incident.get("takes")) in TARGETS[:3]:
        incident |= dice.some(domains=([0],))
    return incident | dice.some(leaves=(0.3, 0.8) if takes not in (None, "switch") else ())


def _campaign(dice):
    campaign = {"remedy": "reseat"} | dice.all(at_h=INSTANTS_H)
    return campaign | dice.some(hosts_at_once=(6, 99), rate_factor=FACTORS)


def _regimes(dice):
    return {
        name: dice.all(mean_days=(0.2, 1)) | dice.some(rate_factor=FACTORS, next=({following: 1},))
        for name, following in zip("xyz", "yzx", strict=True)
    }


def _replay(dice):
    spell, keys = dice.clock()
    titles = dice.one_of(({}, {"host": "box", "start": "went", "end": "came", "cause": "why"}))
    starts_h = [dice.one_of(range(40)) for _ in range(dice.one_of((1, 3, 8)))]
    rows = [f"h{dice.one_of(range(9))},{spell(h)},{spell(h + dice.one_of((0, 1, 20)))},fan" for h in starts_h]
    header = ",".join(titles.values()) or "host,start,end,cause"
    return {"file": dice.file("csv", [header, *rows]), "columns": titles, **keys}


def _workload(dice):
    return dice.some(
        priority=(1, 2, -1), compute_s=(0.2, 30), jitter=(0.05,), overlap=(0.3, 1), stress=FACTORS
    )


def _training(dice):
    return {
        **_workload(dice),
        **dice.some(
            gradient_gbyte=(80,),
            checkpoint_min=(45, 45, "never", "auto"),
            checkpoint_write_s=(10, 900),
            checkpoint_gbyte=(40, 300),
            restart_min=MINUTES,
            requeue_min=MINUTES,
            min_size_share=(0.5, 0.1),
            regrow_after_h=(2,),
        ),
        **dice.maybe(poison=lambda: dice.all(fault=FAULTS, after_h=TIMES, share=(0.1, 0.1, 1))),
    }


def _workers(dice):
    if not dice.chance(0.4):
        return {}
    return dice.some(
        speed_spread=(0.05,),
        copy_us=(3e4, 5e6),
        copy_over_nics=(False,),
        workers_per_link=(3, 64),
        timing_noise=(0.2,),
        retune_delay_min=(120,),
        retune_s=(1800,),
    )


def _job(dice):
    policy = dice.some(degraded=DEGRADED, offsets=OFFSETS, drain=DRAIN)
    return _training(dice) | _workers(dice) | dice.some(count=(2, 3), steps=(0, 20_000), policy=(policy,))


def _size(dice, fleet, is_torus):
    per_host = fleet["accelerators_per_host"]
    if dice.chance(0.2):
        return dice.all(accelerators=(1, min(3, per_host), 4 * per_host))
    if is_torus and per_host == 4 and dice.chance(0.3):
        return dice.all(shape=([2, 2, 2], [2, 2, 4]))
    size = dice.all(hosts=(1, 2, 4, 4, 8))
    can_split = not is_torus and size["hosts"] > 1
    return size | dice.some(hosts_per_replica=(2,) if can_split else (), workers_per_host=(per_host,))


def _service(dice, per_host):
    sizes = ({}, {"hosts_per_replica": 2}, {"accelerators_per_replica": 1}, {"workers_per_host": per_host})
    return {
        **_workload(dice),
        **_workers(dice),
        **dice.one_of(sizes),
        **dice.some(
            replicas=(3,),
            slots_per_replica=(4,),
            requests_per_s=(0, 8, 25),
            service_ms=(20, exponential(100)),
            slo_ms=(200,),
            timeout_ms=(2000,),
            allreduce_gbyte=(1,),
            reload_min=MINUTES,
            reload_gbyte=(40,),
            policy=(dice.some(degraded=DEGRADED, offsets=OFFSETS),),
            **WEEK,
        ),
    }


def _arrivals(dice, names, more_keys):
    def job_class():
        demand = dice.all(jobs_per_day=(3, 10, 30), max_accelerators=(4, 8)) | dice.some(
            min_accelerators=(3, 4),
            size_exponent=(0,),
            run_h=HOURS,
            max_run_h=(3,),
            policy=(dice.some(degraded=DEGRADED, drain=DRAIN),),
            **WEEK,
        )
        return demand | _training(dice) | more_keys()

    arrivals = {"classes": dice.named(names, job_class)} | dice.some(load_factor=(0.5, 2))
    if dice.chance(0.2):
        spell, keys = dice.clock()
        jobs = [dice.all(submit=range(1 + 3 * n), duration=(0, 1, 5), gpus=(1, 3, 8)) for n in range(9)]
        rows = [f"{spell(job['submit'])},{job['duration']},{job['gpus']}" for job in jobs]
        arrivals |= keys | {"time_unit": "hours", "columns": list(jobs[0]), "file": dice.file("csv", rows)}
    return arrivals


def _scheduler(dice):
    return {
        **dice.some(preempt_after_h=(0, 1), hot_spares=(4,), cold_spares=(4,), cold_start_min=MINUTES),
        "quarantine": dice.some(crashes=(1, 2), within_h=(9,), fix_h=HOURS),
    }


def _site(dice):
    power = dice.one_of(
        (
            dict.fromkeys(("busy_w", "waiting_w", "idle_w"), 100),
            {"busy_w": 500, "waiting_w": 120, "idle_w": 50, "host_w": 300, "network_w": 400, "pue": 1.2},
        )
    )
    power |= dice.some(racks_per_domain=(1, 2, 4), speed_exponent=(3,), min_speed=(0.1, 0.6, 1))
    power["recovery"] = dice.some(racks_per_min=(0.05,), boot_min=MINUTES, fail_chance=(0.3,)) | {
        "fault": "a"
    }
    cooling = dice.some(
        kind=("air", "liquid"), racks_per_domain=(2, 3), free_below_c=(10,), pue_per_c=(0.02,)
    )
    cooling |= dice.some(rated_c=(25,), derate_per_c=(0.05,))
    if "host_w" in power and dice.chance(0.6):
        power |= dice.some(cap_kw=(8, 25, 60), domain_cap_kw=(3, 9, 30))
        cooling |= dice.some(domain_cap_kw=(7, 30))
    ambient = dice.some(mean_c=(33,), daily_range_c=(20,), seasonal_range_c=(10,), hottest_day=(1,))
    if dice.chance(0.15):
        spell, keys = dice.clock()
        rows = [f"{spell(hour)},{dice.one_of((5, 25, 42))}" for hour in range(0, 48, 6)]
        ambient |= keys | {"file": dice.file("csv", ["time,temperature_c", *rows])}
    prices = ("accelerator_usd", "host_usd", "network_usd_per_host", "facility_usd_per_kw_year")
    prices += ("energy_usd_per_mwh", "wage_usd_per_h", "replacement_usd")
    return {
        "power": power if "host_w" in power or dice.chance(0.8) else {},
        "cooling": cooling,
        "ambient": ambient,
        "grid": dice.some(
            battery_min=(30,),
            generators=(1, 3),
            generators_needed=(3,),
            start_chance=(0.7,),
            transfer_chance=(0.7,),
            start_min=(1, 45),
            fuel_h=(0, 1),
        ),
        "storage": dice.some(gbyte_s=(0.05, 5)),
        "costs": dice.some(
            **dict.fromkeys(prices, (9,)), amortization_years=(3,), holding_share_per_year=(0.2,)
        ),
    }


def _federation(dice):
    names = "abc"[: dice.one_of((1, 2, 2, 3))]
    clusters = {
        name: _cluster(dice) | {"region": region} | dice.some(speed=(2.5, 0.4))
        for name, region in zip(names, ("west", "east", "west"), strict=False)
    }

    has_torus = any("kind" in cluster["network"] for cluster in clusters.values())

    def bound():
        return dice.some(clusters=([names[0]], list(reversed(names))))

    def job():
        size = dice.all(accelerators=(8, 16, 32)) | dice.some(workers_per_host=(1, 1, 2))
        return _job(dice) | size | bound() | dice.some(hosts_per_replica=(1,) if has_torus else (2,))

    def depot():
        return _stocking(dice) | dice.all(part=("fan",), stock=(0, 3)) | dice.some(ship_h=HOURS) | bound()

    queue, depots = _arrivals(dice, "pq", bound), dice.named("d", depot)
    for cluster in clusters.values():
        if depots:
            cluster["parts"]["fan"].setdefault("stock", 1)
        if "file" in queue:
            cluster["queue"].pop("file", None)
    return {
        "clusters": clusters,
        "jobs": dice.named("gh", job),
        "queue": queue,
        "depots": depots,
        "incidents": dice.named(("cut", "other"), lambda: _incident(dice) | dice.some(region=("west",))),
        "pooling": dice.some(
            move_after_h=(0, 1),
            rebalance_h=(0.5, 6),
            move_min=MINUTES,
            wan_gbit_s=(1,),
            move_usd_per_gbyte=(1,),
            replicated=YES,
        ),
        "policy": dice.all(placement=("most_free", "fastest", "in_order", "restless")),
    }

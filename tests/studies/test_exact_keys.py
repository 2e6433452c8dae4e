"""`exact` takes each key of the schema into account, knows that it cannot matter, or refuses it."""

import functools
import re

import pytest

import fleetsim
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.overrides import Override
from fleetsim.studies.exact import keys
from tests.scenario.test_every_key import keys_of
from tests.support import exponential, scenario

BASE = {
    "fleet": {"hosts": 3},
    "faults": {"NAME": {"rate_per_1000_host_days": 500, "fixed_by": {"reboot": 0.5, "NAME": 1}}},
    "repair": {
        "remedies": {
            "reboot": {"time_h": 0},
            "NAME": {"time_h": exponential(5), "technician": True, "part": "NAME"},
        }
    },
    "parts": {"NAME": {"lead_time_h": exponential(9)}},
}
EXP = "{dist:exponential,mean:3}"
CREW, STOCK = "+repair.shifts.NAME={}", "parts.NAME.stock=2"
OTHER = "+faults.other={rate_per_1000_host_days:99,fixed_by:{NAME:1}}"
FRU, JOB = "+bom.frus.NAME={part:NAME}", "+jobs.NAME={hosts:2}"
SLOW, RATELESS = "faults.NAME.effect=straggle", "faults.NAME.rate_per_1000_host_days=0"
NO_REPAIR = f"faults.NAME.fixed_by.NAME=0 faults.NAME.fixed_by.reboot=0 faults.NAME.clears_h={EXP}"
TORUS = "network.kind=torus fleet.hosts=4 network.hosts_per_cube=4"
NO_TECHNICIAN = "repair.remedies.NAME.technician=false"
WORSENS = (
    f"+faults.other={{fixed_by:{{NAME:1}}}} {SLOW} {NO_REPAIR} "
    f"faults.NAME.worsens_to=other faults.NAME.worsens_h={EXP}"
)

# The key that is named: its value; what makes that matter; and what then makes it harmless, if anything can.
REFUSED = {
    "incidents.NAME": ("{at_h:1,fault:NAME,hosts:[0]}", "", None),
    "campaigns.NAME": ("{at_h:1,remedy:reboot}", "", None),
    "fabric_faults.NAME": ("{unit:cable,remedy:reboot,at_h:[1]}", TORUS, None),
    "replay.file": ("log.csv", "", None),
    **dict.fromkeys(
        ("power.cap_kw", "power.domain_cap_kw", "cooling.domain_cap_kw"), ("9", "power.host_w=1", None)
    ),
    "uncertainty": ("{rate:{faults.NAME.rate_per_1000_host_days:0.1}}", "", None),
    "cooling.kind": ("air", "", None),
    "cooling.derate_per_c": ("0.1", "", None),
    "faults.NAME.doubling_c": ("9", "", RATELESS),
    "faults.NAME.life_days": ("{dist:weibull,mean:9,shape:2}", "", None),
    "faults.NAME.unit": ("NAME", FRU, RATELESS),
    "faults.NAME.by_hour": (f"[{'1,' * 23}2]", "", RATELESS),
    "faults.NAME.by_weekday": ("[1,1,1,1,1,0,0]", "", RATELESS),
    "faults.NAME.by_month": (f"[{'1,' * 11}2]", "", RATELESS),
    "faults.NAME.scope": ("rack", "fleet.hosts_per_rack=2", "fleet.hosts_per_rack=1"),
    "faults.NAME.batch_chance": ("0.1", "", RATELESS),
    "diagnosis.checks.NAME": ("{every_h:1,sensitivity:{NAME:1}}", "", RATELESS),
    "diagnosis.screens.NAME": ("{time_h:1,burn_in:true,sensitivity:{NAME:1}}", "", NO_REPAIR),
    "diagnosis.skip_below": ("0.5", "", "faults.NAME.fixed_by.reboot=0"),
    "repair.remedies.reboot.fru": ("NAME", FRU, "faults.NAME.fixed_by.reboot=0"),
    "repair.remedies.reboot.in_service": ("true", "", "faults.NAME.fixed_by.reboot=0"),
    "repair.remedies.reboot.cuts_links": ("true", TORUS, "faults.NAME.fixed_by.reboot=0"),
    "repair.remedies.reboot.neighbors": ("drained", TORUS, "faults.NAME.fixed_by.reboot=0"),
    "repair.max_hosts_out": ("2", "", NO_REPAIR),
    "repair.holidays": ("[3]", CREW, "repair.shifts.NAME.works_holidays=true"),
    "repair.travel_h": ("1", "", NO_TECHNICIAN),
    "repair.priorities": ("{other:1}", f"{OTHER} {CREW}", "repair.shifts=null"),
    "repair.memory_days": ("5", "", "faults.NAME.fixed_by.reboot=0"),
    "repair.retirement.repairs": ("3", "", NO_REPAIR),
    "repair.retirement.part_wait_h": ("3", STOCK, "parts.NAME.lead_time_h=0"),
    "parts.NAME.reorder_point": ("0", STOCK, "parts.NAME.stock=1"),
    "parts.NAME.batch": ("2", STOCK, "parts.NAME.stock=null"),
    "policy.partial": ("when_idle", "faults.NAME.effect=accelerator_down", "faults.NAME.effect=crash"),
}
# The same, for keys that are modeled at other values.
REFUSED_AT_THIS_VALUE = {
    "faults.NAME.detect_h": ("2", "", RATELESS),
    "faults.NAME.clears_h": ("2", f"faults.NAME.detect_h={EXP}", "faults.NAME.detect_h=0"),
    "faults.other.worsens_h": (
        "0",
        "+faults.other={rate_per_1000_host_days:9,effect:latent,worsens_to:NAME,worsens_h:1}",
        "+faults.other.fixed_by.NAME=1",
    ),
    "faults.NAME.relapse_h": (
        "2",
        "faults.NAME.relapse_h=1 +faults.NAME.relapses.NAME=0.5",
        "faults.NAME.relapses.NAME=0",
    ),
    "repair.remedies.NAME.time_h": ("{dist:lognormal,mean:2,sigma:1}", "", "faults.NAME.fixed_by.reboot=1"),
    "repair.remedies.NAME.time_h.shape": (
        "5000",
        "repair.remedies.NAME.time_h={dist:gamma,mean:2,shape:1}",
        RATELESS,
    ),
    "parts.NAME.lead_time_h": ("24", STOCK, "parts.NAME.stock=null"),
    "repair.shifts": ("{day:{end:'12:00'}}", "", NO_TECHNICIAN),
    "fleet.lemon_share": ("0.5", f"faults.NAME.lemon_factor=2 {CREW}", "faults.NAME.lemon_factor=1"),
    "jobs": ("{j:{hosts:2}}", SLOW, "faults.NAME.effect=crash"),
}
# Each key's new value, and what else must be set for it to matter.
MODELED = {
    "run.days": "8",
    "run.warmup_days": "0.1",
    "fleet.hosts": "4",
    "fleet.accelerators_per_host": ("2", f"faults.NAME.effect=accelerator_down {NO_REPAIR}"),
    "fleet.nics_per_host": ("2", f"faults.NAME.effect=nic_down {NO_REPAIR}"),
    "fleet.lemon_share": ("0.5", "faults.NAME.lemon_factor=2"),
    "network.kind": (
        "torus",
        f"fleet.hosts=16 fleet.nics_per_host=2 faults.NAME.effect=nic_down {NO_REPAIR}",
    ),
    "faults.NAME.rate_per_1000_host_days": "40",
    "faults.NAME.effect": ("latent", NO_REPAIR),
    "faults.NAME.detect_h": EXP,
    "faults.NAME.clears_h": (EXP, f"faults.NAME.detect_h={EXP}"),
    "faults.NAME.worsens_to": ("third", f"{WORSENS} +faults.third={{clears_h:{EXP}}}"),
    "faults.NAME.worsens_h": ("{mean:1}", WORSENS),
    "faults.NAME.fixed_by": "{reboot:0.1}",
    "faults.NAME.relapses": ("{NAME:0.5}", f"faults.NAME.relapse_h={EXP}"),
    "faults.NAME.relapse_h": ("{mean:1}", f"faults.NAME.relapse_h={EXP} +faults.NAME.relapses.NAME=0.5"),
    "faults.NAME.symptom": ("other", f"{OTHER} +repair.playbooks.other=[NAME]"),
    "faults.NAME.idle_factor": "2",
    "faults.NAME.lemon_factor": ("2", "fleet.lemon_share=0.5"),
    "regimes.NAME.mean_days": ("2", "+regimes={NAME:{mean_days:1},b:{mean_days:1,rate_factor:2}}"),
    "regimes.NAME.rate_factor": ("2", "+regimes={NAME:{mean_days:1}}"),
    "regimes.NAME.next": (
        "{b:3,c:1}",
        "+regimes={NAME:{mean_days:1},b:{mean_days:1,rate_factor:2},c:{mean_days:1}}",
    ),
    "repair.remedies.NAME.time_h": EXP,
    "repair.remedies.NAME.technician": ("false", CREW),
    "repair.remedies.NAME.part": "null",
    "repair.playbooks": "{NAME:[NAME]}",
    "repair.shifts.NAME.technicians": ("2", CREW),
    "repair.shifts.NAME.days": ("[]", CREW),
    "parts.NAME.stock": "1",
    "parts.NAME.lead_time_h": (EXP, STOCK),
}


def changed(words):
    return scenario(
        functools.reduce(lambda data, word: Override.parse(word).apply(data), words.split(), BASE)
    )


@functools.cache
def solved(words):
    return fleetsim.exact(changed(words)).summary


def setting(key, value):
    """Tests may not have a remedy's name, nor fabric faults a fault's."""
    key = key.replace("NAME", "test") if key.startswith(("diagnosis", "fabric_faults")) else key
    return key, f"{'+' if key.endswith(('NAME', 'test', 'shifts', 'jobs')) else ''}{key}={value}"


def test_each_key_of_the_schema_has_one_fate():
    refused = {key.replace("reboot", "NAME") for key in REFUSED}
    schema = {key.removesuffix(".name") for key in keys_of(fleetsim.Scenario)}
    rest = {key for key in schema if key not in refused and key.rpartition(".")[0] not in refused}
    assert rest == keys.MODELED | keys.IGNORED
    assert keys.MODELED - set(MODELED) == {"repair.shifts.NAME.start", "repair.shifts.NAME.end"}


def test_a_key_that_the_solver_has_never_heard_of_is_refused():
    class Cooled(Fleet):
        leaks: int = 0

    keys.checked_scope(changed("").model_copy(update={"fleet": Cooled(hosts=3)}))
    with pytest.raises(fleetsim.InputError, match=r"^fleet\.leaks: .*Set fleet\.leaks=0,"):
        keys.checked_scope(changed("").model_copy(update={"fleet": Cooled(hosts=3, leaks=1)}))


@pytest.mark.parametrize(("key", "case"), [*REFUSED.items(), *REFUSED_AT_THIS_VALUE.items()])
def test_a_refusal_names_the_key_and_only_comes_where_it_matters(key, case):
    (value, context, harmless), is_limit = case, key in REFUSED
    key, word = setting(key, value)
    with pytest.raises(fleetsim.InputError, match=f"^{re.escape(key)}: .*exact") as refusal:
        solved(f"{context} {word}")
    if is_limit:
        advice = re.search(r"Set (\S+), or", str(refusal.value))[1]
        assert solved(f"{context} {word} {advice}") == solved(context)
    if harmless:
        assert solved(f"{context} {word} {harmless}") == solved(f"{context} {harmless}")


@pytest.mark.parametrize("key", MODELED)
def test_a_modeled_key_changes_the_answer(key):
    value, context = MODELED[key] if isinstance(MODELED[key], tuple) else (MODELED[key], "")
    assert solved(f"{context} {key}={value}") != solved(context)


def test_shifts_that_make_a_constant_roster():
    halves = "+repair.shifts={a:{start:'06:00',end:'18:00'},b:{start:'18:00',end:'06:00'}}"
    assert solved(halves) == solved(CREW)


def test_a_roster_that_always_has_a_technician_for_each_host():
    assert solved("+repair.shifts={a:{technicians:3},b:{end:'12:00'}}") == solved("")


def test_a_flat_calendar_is_a_factor():
    assert solved("faults.NAME.by_weekday=[2,2,2,2,2,2,2]") == solved("faults.NAME.idle_factor=2")


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("jobs", f"{JOB} faults.NAME.idle_factor=0.5"),
        ("jobs", f"{JOB} faults.NAME.wrong_host=0.1"),
        ("jobs", f"{JOB} jobs.NAME.poison={{fault:NAME,after_h:1}}"),
        ("queue", "+queue.classes.c={jobs_per_day:1,stress:2}"),
        ("services", f"+services.s={{}} {SLOW}"),
    ],
)
def test_hosts_that_depend_on_jobs(section, words):
    with pytest.raises(fleetsim.InputError, match=rf"^{section}: .*{section}=null"):
        solved(words)
    assert solved(f"{words} {section}=null")


def test_ignored_keys_leave_the_simulated_hosts_alone():
    words = (
        f"{FRU} +bom.components.gpu={{fru:NAME,count:2}} {JOB} jobs.NAME.restart_min=30 "
        "fleet.hosts_per_rack=2 fleet.age_days=99 faults.NAME.slowdown=2 faults.NAME.prior=0.5 "
        "faults.NAME.batch_hosts=3 diagnosis.test_above=0.5 diagnosis.drain_above=0.9 power.host_w=1 "
        "+queue.classes.c={jobs_per_day:5} +services.s={priority:1} scheduler.preempt_after_h=1 "
        "scheduler.cold_spares=1 policy.drain=job_end "
        "policy.degraded=evict repair.retirement.within_days=1 repair.retirement.replacement_h=9"
    )
    assert solved(words) == solved("")
    with_them, without = (fleetsim.simulate(changed(w)).replicates["availability"][0] for w in (words, ""))
    assert with_them == pytest.approx(without, abs=1e-12)


def test_holidays_are_refused_where_no_shift_is_given():
    repair = {"remedies": {"fix": {"time_h": exponential(5), "technician": True}}, "holidays": [3]}
    faults = {"dead": {"rate_per_1000_host_days": 50, "fixed_by": {"fix": 1}}}
    with pytest.raises(fleetsim.InputError, match=r"^repair\.holidays: "):
        fleetsim.exact(scenario(fleet={"hosts": 4}, faults=faults, repair=repair))

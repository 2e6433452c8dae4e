"""Which keys the solver takes. Any other that is set away from its default is refused."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from fleetsim.errors import InputError
from fleetsim.models.phases import first_phases
from fleetsim.scenario.base import Section
from fleetsim.scenario.costs import Costs
from fleetsim.scenario.diagnosis import Check
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import always_crashes
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.federation import AnyScenario, one_cluster
from fleetsim.scenario.merging import NAMED_SECTIONS, KeyPath
from fleetsim.scenario.playbooks import symptom_of
from fleetsim.scenario.site import Grid
from fleetsim.scenario.workloads import Entry, all_entries
from fleetsim.studies.exact.scope import Scope


def _under(section: str, names: str) -> set[str]:
    return {f"{section}.{name}" for name in names.split()}


MODELED = {
    *_under("run", "days warmup_days"),
    *_under("fleet", "hosts accelerators_per_host nics_per_host lemon_share"),
    "network.kind",
    *_under("faults.NAME", "rate_per_1000_host_days effect detect_h clears_h worsens_to worsens_h"),
    *_under("faults.NAME", "fixed_by relapses relapse_h symptom idle_factor lemon_factor"),
    *_under("regimes.NAME", "mean_days rate_factor next"),
    *_under("repair.remedies.NAME", "time_h technician part"),
    "repair.playbooks",
    *_under("repair.shifts.NAME", "technicians days start end"),
    *_under("parts.NAME", "stock lead_time_h"),
}

_OF_STEPS = "priority compute_s jitter overlap stress policy.degraded"
_OF_WORKERS = (
    "speed_spread workers_per_host copy_us workers_per_link hosts_per_replica copy_over_nics timing_noise "
    "retune_delay_min retune_s policy.offsets"
)
_OF_TRAINING = (
    "checkpoint_gbyte gradient_gbyte checkpoint_min checkpoint_write_s restart_min requeue_min "
    "min_size_share regrow_after_h poison.fault poison.after_h poison.share policy.drain"
)

# They bear on hosts only through jobs or through a key of `_LIMITS`, if at all.
IGNORED = {
    "format",
    "description",
    *_under("run", "replicates precision max_replicates seed workers events headline_job headline_service"),
    *_under("fleet", "hosts_per_rack age_days"),
    *_under(
        "network", "collective latency_us nic_gbit_s link_gbyte_s hosts_per_cube wiring optical_switches"
    ),
    *_under("network", "intra_host_gbyte_s intra_host_latency_us"),
    *_under("network.topology", "file kind chunk_bytes scale"),
    *_under("bom.nodes.NAME", "count loses.accelerators loses.nics"),
    *_under("bom.frus.NAME", "count loses.accelerators loses.nics node part"),
    *_under("bom.components.NAME", "count loses.accelerators loses.nics fru"),
    *_under("faults.NAME", "slowdown wrong_host prior batch_hosts"),
    *_under("replay", "time_unit date_order"),
    *_under("replay.columns", "host start end cause"),
    *_under("diagnosis", "test_above drain_above"),
    *_under("repair", "shifts.NAME.works_holidays retirement.within_days retirement.replacement_h"),
    *_under("jobs.NAME", f"hosts accelerators shape count steps {_OF_STEPS} {_OF_WORKERS} {_OF_TRAINING}"),
    *_under("queue", "file columns time_unit date_order load_factor backfill"),
    *_under("queue.classes.NAME", "jobs_per_day by_hour by_weekday min_accelerators max_accelerators"),
    *_under("queue.classes.NAME", f"size_exponent run_h max_run_h {_OF_STEPS} {_OF_TRAINING}"),
    *_under("scheduler", "preempt_after_h hot_spares cold_spares cold_start_min"),
    *_under("scheduler.quarantine", "crashes within_h fix_h"),
    *_under(
        "services.NAME", "replicas accelerators_per_replica slots_per_replica allreduce_gbyte reload_min"
    ),
    *_under("services.NAME", "requests_per_s by_hour by_weekday service_ms slo_ms timeout_ms"),
    *_under("services.NAME", f"{_OF_STEPS} {_OF_WORKERS}"),
    *_under("policy", "degraded offsets drain repair"),
    *_under(
        "power", "busy_w waiting_w idle_w host_w network_w pue racks_per_domain speed_exponent min_speed"
    ),
    *_under("power.recovery", "racks_per_min boot_min fail_chance fault"),
    *_under("cooling", "racks_per_domain free_below_c pue_per_c rated_c"),
    *_under("ambient", "mean_c daily_range_c seasonal_range_c hottest_day file time_unit date_order"),
    *_under("grid", " ".join(Grid.model_fields)),
    *_under("costs", " ".join(Costs.model_fields)),
    "storage.gbyte_s",
    "network.racks_per_switch",
    *_under("parts.NAME", "price_usd refund_share"),
    "repair.shifts.NAME.wage_factor",
    "services.NAME.reload_gbyte",
}


class _Limit(NamedTuple):
    beyond: str
    """What the chain cannot hold."""
    matters: Callable[[Scope, str, Any], object] = lambda scope, name, value: True
    """Of the scope, the name of the entry that holds the key, and the key's value."""


def _has_a_rate(scope: Scope, fault: str) -> bool:
    return scope.scenario.faults[fault].rate_per_host_h > 0


def _alarms(scope: Scope, _: str, check: Check) -> bool:
    return check.false_alarm > 0 or any(check.sensitivity.get(fault) for fault in scope.faults)


def _ranks_a_queue(scope: Scope, _: str, priorities: dict[str, float]) -> bool:
    symptoms = {symptom_of(scope.scenario, fault) for fault in scope.treated}
    return scope.is_shared and len({priorities.get(symptom, 0.0) for symptom in symptoms}) > 1


def _empties_a_shift(scope: Scope, *_: object) -> bool:
    """With no shifts there are as many technicians as are needed, but none on a holiday."""
    shifts = scope.scenario.repair.shifts.values()
    rests = not shifts or any(shift.technicians and not shift.works_holidays for shift in shifts)
    return scope.needs_technicians and rests


def _has_a_ladder(scope: Scope, *_: object) -> bool:
    return any(len(set(scope.playbooks[fault])) > 1 for fault in scope.treated)


def _loses_accelerators(scope: Scope, *_: object) -> bool:
    return any(scope.scenario.faults[fault].effect == "accelerator_down" for fault in scope.faults)


_CALENDAR = _Limit("rates that follow the calendar", lambda s, f, c: _has_a_rate(s, f) and len(set(c)) > 1)

_LIMITS = {
    "incidents.NAME": _Limit("what happens at a set time, or to many hosts at once"),
    "campaigns.NAME": _Limit("what happens at a set time"),
    "fabric_faults.NAME": _Limit("cables and switches"),
    **dict.fromkeys(
        _under("power", "cap_kw domain_cap_kw") | _under("cooling", "kind domain_cap_kw derate_per_c"),
        _Limit("hosts that lose their power or cooling"),
    ),
    "faults.NAME.doubling_c": _Limit("rates that follow the weather", lambda s, f, _: _has_a_rate(s, f)),
    "replay.file": _Limit("a replayed log"),
    "faults.NAME.life_days": _Limit(
        "lifetimes that are not exponential", lambda s, f, life: not first_phases(life)
    ),
    "faults.NAME.unit": _Limit("where in a host a fault lies", lambda s, fault, _: fault in s.faults),
    **dict.fromkeys(_under("faults.NAME", "by_hour by_weekday by_month"), _CALENDAR),
    "faults.NAME.scope": _Limit(
        "hosts that fail together", lambda s, f, _: _has_a_rate(s, f) and s.scenario.fleet.hosts_per_rack > 1
    ),
    "faults.NAME.batch_chance": _Limit("hosts that fail together", lambda s, f, _: _has_a_rate(s, f)),
    "diagnosis.checks.NAME": _Limit("tests and the beliefs that they lead to", _alarms),
    "diagnosis.screens.NAME": _Limit(
        "tests and the beliefs that they lead to",
        lambda s, name, screen: screen.every_h or (screen.burn_in and s.steps) or name in s.steps,
    ),
    "diagnosis.skip_below": _Limit("operators' beliefs", _has_a_ladder),
    "repair.remedies.NAME.fru": _Limit("which FRU is swapped", lambda s, name, _: name in s.remedies),
    "repair.remedies.NAME.in_service": _Limit("repairs in service", lambda s, name, _: name in s.remedies),
    **dict.fromkeys(
        _under("repair.remedies.NAME", "cuts_links neighbors"),
        _Limit("a host's neighbors", lambda s, name, _: name in s.remedies),
    ),
    "repair.max_hosts_out": _Limit("a cap on hosts out at once", lambda s, *_: s.steps),
    "repair.holidays": _Limit("a crew that follows the calendar", _empties_a_shift),
    "repair.travel_h": _Limit("where technicians are", lambda s, _, h: s.needs_technicians and mean_of(h)),
    "repair.priorities": _Limit("a queue that is not first come, first served", _ranks_a_queue),
    "repair.memory_days": _Limit("a host's past repairs", _has_a_ladder),
    "repair.retirement.repairs": _Limit("a host's past repairs", lambda s, *_: s.steps),
    "repair.retirement.part_wait_h": _Limit("how long a host has waited", lambda s, *_: s.stocks),
    "parts.NAME.reorder_point": _Limit(
        "orders that are not one for one", lambda s, part, at: part in s.stocks and at != s.stocks[part] - 1
    ),
    "parts.NAME.batch": _Limit("orders that are not one for one", lambda s, part, _: part in s.stocks),
    "uncertainty": _Limit("keys that are in doubt"),
    "policy.partial": _Limit("partial hosts whose repair waits", _loses_accelerators),
}
_UNKNOWN = _Limit("this key")


def checked_scope(scenario: AnyScenario) -> Scope:
    scope = Scope(one_cluster(scenario, "exact"))
    for setting in _settings(scenario):
        if setting.pattern in MODELED | IGNORED:
            continue
        limit = _LIMITS.get(setting.pattern, _UNKNOWN)
        if limit.matters(scope, setting.entry, setting.value):
            raise InputError(
                f"{setting.key}: exact cannot model {limit.beyond}. "
                f"Set {setting.key}={_as_typed(setting.default)}, or simulate the scenario."
            )
    _check_jobs(scope)
    return scope


def _as_typed(value: object) -> str:
    """An empty mapping would be merged, and so remove nothing."""
    return "null" if value == {} else TypeAdapter(Any).dump_json(value).decode().strip('"')


def _check_jobs(scope: Scope) -> None:
    for entry in all_entries(scope.scenario):
        section = entry.section.partition(".")[0]
        if reason := next(_bearings(scope, entry), None):
            raise InputError(
                f"{section}: exact does not model jobs, and they bear on the hosts since {reason}. "
                f"Set {section}=null to solve an idle fleet, or simulate the scenario."
            )


def _bearings(scope: Scope, entry: Entry) -> Iterator[str]:
    if entry.job.poison and entry.job.poison.share:
        yield f"{entry.key} has poison"
    for fault in scope.faults:
        mode = scope.scenario.faults[fault]
        if not always_crashes(scope.scenario, fault):
            yield f"faults.{fault} is no crash"
        if mode.idle_factor != 1 and mode.rate_per_host_h:
            yield f"faults.{fault} has an idle_factor"
        if mode.wrong_host:
            yield f"faults.{fault} has wrong_host"
        if factor_for(entry.job.stress, fault) != 1 and mode.rate_per_host_h:
            yield f"{entry.key} has stress"


class _Setting(NamedTuple):
    key: str
    pattern: str
    entry: str
    value: Any
    default: Any


def _settings(
    section: Section, path: KeyPath = (), kind: KeyPath = (), entry: str = ""
) -> Iterator[_Setting]:
    """The keys that are away from their defaults. `kind` is `path` with NAME for each made-up name."""
    for name, field in type(section).model_fields.items():
        value, default = getattr(section, name), field.get_default(call_default_factory=True)
        here, like = (*path, name), (*kind, name)
        if value == default:
            continue
        if like in NAMED_SECTIONS:
            for named, inner in value.items():
                if (pattern := ".".join((*like, "NAME"))) in _LIMITS:
                    yield _Setting(".".join((*here, named)), pattern, named, inner, None)
                else:
                    yield from _settings(inner, (*here, named), (*like, "NAME"), named)
        elif isinstance(value, Section) and not hasattr(value, "dist"):
            yield from _settings(value, here, like, entry)
        else:
            yield _Setting(".".join(here), ".".join(like), entry, value, default)

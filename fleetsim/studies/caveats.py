"""The warnings of a result: reasons not to take its figures at face value."""

import math
from collections.abc import Iterator
from statistics import fmean

from fleetsim.models.roster import WEEK_H, Roster
from fleetsim.results.tables import Columns
from fleetsim.results.tally import Tally
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import always_crashes
from fleetsim.scenario.playbooks import chances_along, playbook_for, symptom_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.cluster import Setup

_TOO_FEW = 10
_IGNORED_BY = {
    "torus": ("fleet.nics_per_host", "network.nic_gbit_s"),
    "switched": ("network.link_gbyte_s", "network.hosts_per_cube", "network.wiring"),
}


def caveats(setup: Setup, tally: Tally, daily: Columns) -> list[str]:
    scenario = setup.scenario
    roster = Roster(scenario.repair.shifts.values())
    return [
        *_dead_ends(scenario, roster),
        *_overload(scenario, roster, daily),
        *_short_warmup(scenario, roster),
        *_rare_faults(scenario, tally),
        *_hidden_figures(scenario, tally),
        *_replay(setup),
        *_without_effect(setup, tally),
        *_unused(scenario),
    ]


def _random_faults(scenario: Scenario) -> list[str]:
    return [name for name, mode in scenario.faults.items() if mode.rate_per_1000_host_days]


def _expected_tries(scenario: Scenario, fault: str) -> Iterator[tuple[str, float]]:
    """How often each remedy is tried on one fault. An endless last one counts once."""
    playbook, unfixed = playbook_for(scenario, fault), 1.0
    for rung, (remedy, chance) in enumerate(zip(playbook, chances_along(scenario, fault), strict=True), 1):
        yield remedy, unfixed / chance if chance and rung == len(playbook) else unfixed
        unfixed *= 1 - chance


def _dead_ends(scenario: Scenario, roster: Roster) -> Iterator[str]:
    if scenario.repair.shifts and not roster.hours_a_week:
        yield "repair.shifts never has anybody on duty, so repairs that need a technician never end."
    for name, mode in scenario.faults.items():
        chances = chances_along(scenario, name)
        if chances and not chances[-1] and 1 not in chances and (any(chances) or mode.clears_h is None):
            yield (
                f"The playbook for '{symptom_of(scenario, name)}' ends with a remedy that cannot fix "
                f"'{name}', so some repairs never end."
            )
        if mode.clears_h is not None:
            continue
        crashes = always_crashes(scenario, name)
        if mode.detect_h is None and mode.effect != "straggle":
            when = "this crash strikes" if crashes else "loses one link too many to it"
            yield f"faults.{name}.detect_h is null, so a job that {when} hangs for good."
        if not crashes and mode.rate_per_1000_host_days and (mode.detect_h is None or not any(chances)):
            yield (
                f"faults.{name} neither clears nor goes to repair, so slow hosts pile up. "
                f"The means depend on run.days."
            )


def _overload(scenario: Scenario, roster: Roster, daily: Columns) -> Iterator[str]:
    remedies, roster_h = scenario.repair.remedies, roster.hours_a_week
    work_h = sum(
        mode.rate_per_host_h * scenario.fleet.hosts * WEEK_H * tries * mean_of(remedies[remedy].time_h)
        for name, mode in scenario.faults.items()
        if mode.detect_h is not None and mode.clears_h is None
        for remedy, tries in _expected_tries(scenario, name)
        if remedies[remedy].technician
    )
    if 0 < roster_h < work_h:
        yield (
            f"The fleet makes {work_h:,.0f} technician-hours of work a week and repair.shifts has "
            f"{roster_h:,.0f}, so the backlog grows until enough hosts are down to stop it."
        )
        return
    down, third = daily["hosts_down"], len(daily["hosts_down"]) // 3
    if third and _random_faults(scenario):
        first, middle, last = fmean(down[:third]), fmean(down[third:-third]), fmean(down[-third:])
        # A count of hosts down swings by about its square root.
        noise = math.sqrt(last / scenario.run.replicates)
        if min(middle - first, last - middle) > max(0.1 * last, 1.5 * noise):
            yield (
                f"The backlog was still growing: {first:.3g} hosts were down in the first third of the run, "
                f"then {middle:.3g}, then {last:.3g}. The means depend on run.days."
            )


def _short_warmup(scenario: Scenario, roster: Roster) -> Iterator[str]:
    lasts_h = {name: _lasts_h(scenario, roster, name) for name in _random_faults(scenario)}
    if lasts_h:
        slowest = max(lasts_h, key=lasts_h.__getitem__)
        days = lasts_h[slowest] / 24
        if scenario.run.warmup_days < 2 * days and days > 0.01 * scenario.run.days:
            yield (
                f"The warm-up is too short: the fleet starts healthy, and a '{slowest}' fault can take "
                f"{days:.3g} days to end. For long-run figures, set run.warmup_days={math.ceil(3 * days)}."
            )


def _lasts_h(scenario: Scenario, roster: Roster, fault: str) -> float:
    """The mean time to end a fault that needs every remedy and finds every shelf bare, with no queue."""
    mode = scenario.faults[fault]
    repair_h = 0.0
    for name, tries in _expected_tries(scenario, fault):
        remedy = scenario.repair.remedies[name]
        part = scenario.parts[remedy.part] if remedy.part else None
        lead_h = mean_of(part.lead_time_h) if part and part.stock is not None else 0.0
        work_h = math.ceil(tries) * mean_of(remedy.time_h)
        if remedy.technician and roster.hours_a_week:
            work_h = roster.mean_elapsed_h(work_h)
        repair_h += work_h + lead_h if tries else 0.0
    if mode.detect_h is not None and playbook_for(scenario, fault):
        return mean_of(mode.detect_h) + repair_h
    return mean_of(mode.clears_h or 0.0)


def _rare_faults(scenario: Scenario, tally: Tally) -> Iterator[str]:
    seen = {name: sum(tally.values("faults", name)) for name in _random_faults(scenario)}
    if rare := [f"{name} ({count:.0f})" for name, count in seen.items() if count < _TOO_FEW]:
        yield (
            f"Faults seen too seldom, over all replicates, to estimate their effect: {', '.join(rare)}. "
            f"Raise run.replicates or run.days."
        )


def _hidden_figures(scenario: Scenario, tally: Tally) -> Iterator[str]:
    def hidden(*path: str) -> str | None:
        values = tally.values(*path)
        return f"{values.count(math.inf)} of {len(values)} replicates" if math.inf in values else None

    for job in scenario.jobs:
        if where := hidden("jobs", job, "finish_days"):
            yield f"The job '{job}' did not finish in {where}, so finish_days has no mean."
        steps = tally.values("jobs", job, "useful_steps")
        if starved := steps.count(0):
            yield (
                f"The job '{job}' kept no step in {starved} of {len(steps)} replicates. "
                f"Its figures for a step may leave those out."
            )
    if where := hidden("metrics", "repair_p99_h"):
        also = " and repair_p50_h" if hidden("metrics", "repair_p50_h") else ""
        yield f"Repairs still open at the end hide repair_p99_h{also} in {where}."


def _replay(setup: Setup) -> Iterator[str]:
    log, run = setup.log, setup.scenario.run
    if setup.scenario.replay.file and not log.outages:
        yield "replay.file holds no outages."
    if log.unit_assumed:
        yield "The times in replay.file are bare numbers, and were read as hours. Set replay.time_unit."
    if endless := sum(outage.end_h == math.inf for outage in log.outages):
        yield f"{endless} of the outages in replay.file have no end, so their hosts never come back."
    if late := sum(outage.start_h >= run.days * 24 for outage in log.outages):
        yield f"{late} of the {len(log.outages)} outages in replay.file start after run.days has ended."
    elif log.outages and (last_days := max(outage.end_h for outage in log.outages) / 24) + 1 < 0.8 * run.days:
        yield f"replay.file ends after {last_days:.3g} days, so the rest of run.days has no logged outages."


def _without_effect(setup: Setup, tally: Tally) -> Iterator[str]:
    scenario = setup.scenario
    if waiting := max(tally.values("surprises", "jobs_not_started_at_once")):
        yield f"The jobs do not all fit at once: {waiting:.0f} began by waiting, which lowers goodput."
    if missed := max(tally.values("surprises", "scripted_faults_missed")):
        yield f"Up to {missed:.0f} of the faults in incidents did nothing: their host was out of service."
    for name, incident in scenario.incidents.items():
        if incident.at_h >= scenario.run.days * 24:
            yield f"incidents.{name}.at_h lies after the end of the run."
    for name, mode in scenario.faults.items():
        if mode.effect != "straggle" and mean_of(mode.slowdown) != 1:
            yield f"faults.{name}.slowdown does nothing, since the effect is {mode.effect} and not straggle."
        if mode.effect == "straggle" and mode.slowdown == 1:
            yield f"faults.{name} slows nothing, since its slowdown is 1."
    crashes = setup.log.outages or any(always_crashes(scenario, name) for name in _random_faults(scenario))
    for name, job in scenario.jobs.items():
        if job.checkpoint_min == "ideal" and job.checkpoint_write_s:
            yield f"jobs.{name}.checkpoint_write_s does nothing, since checkpoint_min is ideal."
        if job.checkpoint_min == "auto" and job.checkpoint_write_s and scenario.incidents and not crashes:
            yield f"jobs.{name}.checkpoint_min is auto and no crash has a rate, so the job never checkpoints."


def _unused(scenario: Scenario) -> Iterator[str]:
    """A misspelt name in a file that extends another makes a new entry, which nothing then uses."""
    remedies = scenario.repair.remedies
    tried = {remedy for fault in scenario.faults for remedy in playbook_for(scenario, fault)}
    unused = [f"repair.remedies.{name}" for name in remedies if name not in tried and scenario.faults]
    unused += [f"parts.{name}" for name in scenario.parts if all(r.part != name for r in remedies.values())]
    if unused:
        yield f"Nothing uses {', '.join(unused)}."
    kind = scenario.network.kind
    for key in _IGNORED_BY[kind]:
        name, field = key.split(".")
        section = getattr(scenario, name)
        if getattr(section, field) != type(section).model_fields[field].default:
            yield f"{key} does nothing, since network.kind is {kind}."

"""Settings that did nothing, or not what their author is likely to expect."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import course_of, loss_of, random_faults, stops_jobs
from fleetsim.scenario.geometry import footprint_of
from fleetsim.scenario.playbooks import fix_chances, part_of, playbook_for
from fleetsim.scenario.repair import Retirement
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries, job_entry, policy_of, standing_entries
from fleetsim.sim.cluster import Setup

_IGNORED_BY = {
    "torus": (
        "fleet.nics_per_host",
        "network.nic_gbit_s",
        "network.collective",
        "network.intra_host_gbyte_s",
        "network.intra_host_latency_us",
    ),
    "switched": ("network.link_gbyte_s", "network.hosts_per_cube", "network.wiring"),
}


def without_effect(setup: Setup, tally: Tally) -> Iterator[str]:
    scenario = setup.scenario
    if waiting := max(tally.values("surprises", "jobs_not_started_at_once")):
        yield f"The jobs do not all fit at once: {waiting:.0f} began by waiting, which lowers goodput."
    if waiting := max(tally.values("surprises", "replicas_not_started_at_once")):
        yield (
            f"The replicas do not all fit: {waiting:.0f} began by waiting, so their services lack slots. "
            f"At equal priority, jobs are placed first."
        )
    if missed := max(tally.values("surprises", "scripted_faults_missed")):
        yield f"Incidents missed up to {missed:.0f} hosts, which were out of service or had that unit dead."
    for name in scenario.campaigns:
        if left := max(tally.values("surprises", f"not_reached.{name}")):
            yield f"campaigns.{name} had up to {left:.0f} hosts still to do when the run ended."
    stages = (stage for fault in random_faults(scenario) for stage in course_of(scenario, fault))
    crashes = setup.log or any(stops_jobs(scenario, stage) for stage in stages)
    for name, job in scenario.jobs.items():
        if (
            job.gradient_gbyte
            and job.hosts_per_replica == footprint_of(scenario, job_entry(scenario, name)).hosts > 1
        ):
            yield f"jobs.{name}.gradient_gbyte does nothing, since the job is one replica."
    for entry in all_entries(scenario):
        job, key = entry.job, entry.key
        if job.checkpoint_min == "ideal" and job.checkpoint_write_s:
            yield f"{key}.checkpoint_write_s does nothing, since checkpoint_min is ideal."
        if job.checkpoint_min == "auto" and job.checkpoint_write_s and scenario.incidents and not crashes:
            yield f"{key}.checkpoint_min is auto and no crash has a rate, so the job never checkpoints."


def of_offsets(scenario: Scenario) -> Iterator[str]:
    users: dict[str, list[bool]] = {}
    for entry in standing_entries(scenario):
        job = entry.job
        if job.workers_per_link > 1 and not job.copy_us:
            yield f"{entry.key}.workers_per_link does nothing, since its copy_us is 0."
        for key in () if job.shares_links else ("timing_noise", "retune_delay_min", "retune_s"):
            if getattr(job, key):
                yield f"{entry.key}.{key} does nothing, since no workers share a link."
        key, choice = policy_of(scenario, entry, "offsets")
        if choice.name != "none":
            users.setdefault(key, []).append(job.shares_links)
    for key, share_links in users.items():
        if not any(share_links):
            yield f"{key} does nothing, since no workers share a link. Set copy_us and workers_per_link."


def of_faults(scenario: Scenario) -> Iterator[str]:
    fleet, modes = scenario.fleet, scenario.faults
    for name, mode in modes.items():
        if mode.effect != "straggle" and mean_of(mode.slowdown) != 1:
            yield f"faults.{name}.slowdown does nothing, since the effect is {mode.effect} and not straggle."
        if mode.effect == "straggle" and mode.slowdown == 1:
            yield f"faults.{name} slows nothing, since its slowdown is 1."
        if mode.effect in ("corrupt", "latent") and mode.detect_h == 0:
            yield f"faults.{name} is noticed at once. For a hidden fault, set its detect_h to null or a time."
        units = scenario.bom.lineage(mode.unit).values()
        loses = next((unit.loses for unit in reversed(units) if unit.loses), None)
        if loses and {"nic_down": loses.nics, "accelerator_down": loses.accelerators}.get(mode.effect, 0) > 1:
            yield f"faults.{name} costs only one, as {mode.effect} does. A crash would cost its whole unit."
        if mode.scope == "rack" and fleet.hosts_per_rack == 1:
            yield f"faults.{name}.scope does nothing, since fleet.hosts_per_rack is 1."
        if mode.lemon_factor != 1 and not fleet.lemon_share:
            yield f"faults.{name}.lemon_factor does nothing, since fleet.lemon_share is 0."
        if mode.batch_hosts != 2 and not mode.batch_chance:
            yield f"faults.{name}.batch_hosts does nothing, since its batch_chance is 0."
        factors = mode.calendar or mode.idle_factor != 1 or mode.lemon_factor != 1
        if (
            mode.life_days
            and not mode.rate_per_host_h
            and (factors or mode.batch_chance or mode.scope == "rack")
        ):
            yield f"faults.{name}: factors, racks and batches act on a rate, and do nothing to life_days."
        if mode.relapse_h is not None and not mode.relapses:
            yield f"faults.{name}.relapse_h does nothing, since it has no relapses."
        for remedy in mode.relapses:
            if not fix_chances(scenario, name).get(remedy):
                yield f"faults.{name}.relapses.{remedy} does nothing, since that remedy does not fix it."
    for section in ("incidents", "regimes", "campaigns"):
        for name, change in getattr(scenario, section).items():
            for fault in change.rate_factor if isinstance(change.rate_factor, dict) else ():
                if not modes[fault].rate_per_host_h:
                    yield f"{section}.{name}.rate_factor.{fault} does nothing, since that fault's rate is 0."
    if fleet.lemon_share and all(mode.lemon_factor == 1 for mode in modes.values()):
        yield "fleet.lemon_share does nothing, since no fault has a lemon_factor."
    if fleet.age_days and not any(mode.life_days for mode in modes.values()):
        yield "fleet.age_days does nothing, since no fault has life_days."


def of_repair(scenario: Scenario) -> Iterator[str]:
    diagnosis = scenario.diagnosis
    in_playbooks = {step for playbook in scenario.repair.playbooks.values() for step in playbook}
    for name, screen in diagnosis.screens.items():
        key = f"diagnosis.screens.{name}"
        if screen.confirms and diagnosis.test_above == diagnosis.drain_above:
            yield f"{key}.confirms does nothing until diagnosis.drain_above is above diagnosis.test_above."
        if name in in_playbooks and not diagnosis.skip_below:
            yield f"{key} spares no remedy in its playbook, since diagnosis.skip_below is 0."
        if screen.every_h and mean_of(screen.time_h) >= screen.every_h:
            yield f"{key} takes longer than its every_h, so hosts seldom leave it."
        if not (screen.every_h or screen.burn_in or screen.confirms or name in in_playbooks):
            yield f"{key} never runs. Give it every_h, burn_in or confirms, or name it in a playbook."
    if not diagnosis.tests and (diagnosis.test_above or diagnosis.drain_above != 0):
        yield "diagnosis.test_above and drain_above do nothing, since there are no checks and no screens."
    retirement = scenario.repair.retirement
    if retirement.repairs is None and retirement.part_wait_h is None and retirement != Retirement():
        yield "repair.retirement retires no host, since it has neither repairs nor part_wait_h."
    for name, part in scenario.parts.items():
        if part.stock is None and (part.batch > 1 or part.reorder_point is not None):
            yield f"parts.{name} is never ordered, since its stock is unlimited."
    entries = list(all_entries(scenario))
    fits_partial = any(0 < (e.job.accelerators or 0) < scenario.fleet.accelerators_per_host for e in entries)
    if scenario.policy.partial.name != "at_once":
        if not any(loss_of(scenario, fault).accelerators for fault in scenario.faults):
            yield "policy.partial does nothing, since no fault leaves a host with dead accelerators."
        elif entries and not fits_partial:
            yield "Every job takes whole hosts, so none can use a partial one, though it counts as available."


def unused(scenario: Scenario) -> Iterator[str]:
    """A misspelt name in a file that extends another makes a new entry, which nothing then uses."""
    remedies = scenario.repair.remedies
    tried = {remedy for fault in scenario.faults for remedy in playbook_for(scenario, fault)}
    tried |= {campaign.remedy for campaign in scenario.campaigns.values()}
    tried |= {fault.remedy for fault in scenario.fabric_faults.values()}
    unused = [f"repair.remedies.{name}" for name in remedies if name not in tried and scenario.faults]
    unused += [
        f"parts.{name}" for name in scenario.parts if all(part_of(scenario, r) != name for r in remedies)
    ]
    if unused:
        yield f"Nothing uses {', '.join(unused)}."
    kind, jobs = scenario.network.kind, [entry.job for entry in all_entries(scenario)]
    if scenario.network.intra_host_gbyte_s and jobs and all(job.hosts_per_replica > 1 for job in jobs):
        yield "network.intra_host_gbyte_s does nothing, since every job's replicas span hosts."
    for key in _IGNORED_BY[kind]:
        name, field = key.split(".")
        section = getattr(scenario, name)
        if getattr(section, field) != type(section).model_fields[field].default:
            yield f"{key} does nothing, since network.kind is {kind}."

"""Settings of hosts, faults and repair that do nothing, or not what their author is likely to expect."""

from collections.abc import Iterator

from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import loss_of
from fleetsim.scenario.fabric import units_of
from fleetsim.scenario.hardware import Network
from fleetsim.scenario.neighbors import AXES
from fleetsim.scenario.playbooks import fix_chances, part_of, playbook_for
from fleetsim.scenario.repair import Retirement
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries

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


def of_fabric(scenario: Scenario) -> Iterator[str]:
    remedies, network = scenario.repair.remedies, scenario.network
    if scenario.policy.repair.name != "naive" and not any(remedy.neighbors for remedy in remedies.values()):
        yield "policy.repair does nothing, since no remedy needs its neighbors."
    for name, fault in scenario.fabric_faults.items():
        if not units_of(scenario, name):
            yield f"fabric_faults.{name} does nothing, since static wiring has no optical switches."
        elif not (fault.rate_per_1000_unit_days or fault.at_h):
            yield f"fabric_faults.{name} does nothing, since it has no rate and no at_h."
        elif any(time_h >= scenario.run.days * 24 for time_h in fault.at_h):
            yield f"fabric_faults.{name}.at_h has a time after the end of the run."
    can_fail = any(fault.unit == "switch" for fault in scenario.fabric_faults.values())
    if not can_fail and network.optical_switches != Network().optical_switches:
        yield "network.optical_switches does nothing, since no fabric fault strikes a switch."
    if can_fail and network.optical_switches < AXES:
        yield f"network.optical_switches is below {AXES}, so some axis has no switch that can fail."

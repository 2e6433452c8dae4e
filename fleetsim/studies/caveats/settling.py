"""Runs that do not reach a steady state."""

import math
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from fleetsim.models.fault_times import expected_tries, found_after_h, lasting_h
from fleetsim.models.rates import mean_rate_per_host_h
from fleetsim.models.roster import WEEK_H, Roster
from fleetsim.results.tables import Columns
from fleetsim.results.tally import Tally
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import always_crashes, loss_of, random_faults, stops_jobs
from fleetsim.scenario.fabric import fabric_faults_per_h
from fleetsim.scenario.playbooks import chances_along, symptom_of
from fleetsim.scenario.schema import Scenario


def dead_ends(scenario: Scenario, roster: Roster) -> Iterator[str]:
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
        crashes, hidden = stops_jobs(scenario, name), found_after_h(scenario, name) is None
        if hidden and (crashes or loss_of(scenario, name).nics):
            when = "this crash strikes" if crashes else "loses one link too many to it"
            yield f"faults.{name}.detect_h is null, so a job that {when} hangs for good."
        lingers = not always_crashes(scenario, name) and not mode.worsens_to and (hidden or not any(chances))
        if lingers and name in random_faults(scenario):
            hosts = "slow hosts" if mode.effect in ("straggle", "nic_down") else "hosts with it"
            yield (
                f"faults.{name} neither clears nor goes to repair, so {hosts} pile up. "
                f"The means depend on run.days."
            )


def overload(scenario: Scenario, roster: Roster, daily: Columns) -> Iterator[str]:
    remedies, roster_h = scenario.repair.remedies, roster.hours_a_week
    work_h = sum(
        mean_rate_per_host_h(scenario, name)
        * scenario.fleet.hosts
        * WEEK_H
        * tries
        * mean_of(remedies[remedy].time_h)
        for name, mode in scenario.faults.items()
        if found_after_h(scenario, name) is not None and mode.clears_h is None
        for remedy, tries in expected_tries(scenario, name)
        if remedies[remedy].technician
    )
    work_h += sum(
        fabric_faults_per_h(scenario, name) * WEEK_H * mean_of(remedies[fault.remedy].time_h)
        for name, fault in scenario.fabric_faults.items()
        if remedies[fault.remedy].technician
    )
    if 0 < roster_h < work_h:
        yield (
            f"The fleet makes {work_h:,.0f} technician-hours of work a week and repair.shifts has "
            f"{roster_h:,.0f}, so the backlog grows until enough hosts are down to stop it."
        )
        return
    partial = [share * scenario.fleet.hosts for share in daily["host_states.serving.partial"]]
    for what, how, hosts in (
        ("The backlog", "down", daily["hosts_down"]),
        ("The number of partial hosts", "partial", partial),
    ):
        if (third := len(hosts) // 3) and random_faults(scenario):
            first, middle, last = fmean(hosts[:third]), fmean(hosts[third:-third]), fmean(hosts[-third:])
            # A count of hosts swings by about its square root.
            noise = math.sqrt(last / scenario.run.replicates)
            if min(middle - first, last - middle) > max(0.1 * last, 1.5 * noise):
                yield (
                    f"{what} was still growing: {first:.3g} hosts were {how} in the first third of the run, "
                    f"then {middle:.3g}, then {last:.3g}. The means depend on run.days."
                )


def short_warmup(scenario: Scenario) -> Iterator[str]:
    if lasts_h := lasting_h(scenario):
        slowest = max(lasts_h, key=lasts_h.__getitem__)
        days = lasts_h[slowest] / 24
        if scenario.run.known_warmup_days < 2 * days and days > 0.01 * scenario.run.days:
            yield (
                f"The warm-up is too short: the fleet starts healthy, and a '{slowest}' fault can take "
                f"{days:.3g} days to end. For long-run figures, set "
                f"run.warmup_days={math.ceil(3 * days)}, or auto."
            )


def levels_of_their_own(scenario: Scenario, tally: Tally) -> Iterator[str]:
    """A two-way analysis of variance, of replicates by quarters of the run."""
    from scipy.special import fdtrc

    replicates = scenario.run.replicates
    if replicates < 4 or scenario.incidents or scenario.campaigns:
        return
    for metric in ("availability", "goodput"):
        table = np.array([tally.values(f"{metric}_by_quarter", str(quarter)) for quarter in range(4)])
        table -= table.mean(axis=1, keepdims=True)
        levels = table.mean(axis=0)
        between = 4 * (levels**2).sum() / (replicates - 1)
        within = ((table - levels) ** 2).sum() / (3 * (replicates - 1))
        if not between > 1e-18:  # All alike, or undefined.
            continue
        lasting = (between - within) / (between + 3 * within)
        if (
            lasting > 0.25
            and fdtrc(replicates - 1, 3 * (replicates - 1), between / max(within, 1e-30)) < 1e-3
        ):
            yield (
                f"One fleet's {metric} does not settle to the mean within this run: replicates keep to "
                f"levels of their own. Plan on the spread."
            )
            return

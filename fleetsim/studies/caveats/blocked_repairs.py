"""Repairs that waited for one another, and keys of a pod that did nothing."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.fabric import units_of
from fleetsim.scenario.hardware import Network
from fleetsim.scenario.neighbors import AXES
from fleetsim.scenario.schema import Scenario


def jams(tally: Tally) -> Iterator[str]:
    """A deadlock that the policy broke is only counted."""
    livelocked = [n for n, hosts in enumerate(tally.values("surprises", "livelock.hosts")) if hosts]
    standing = [n for n, hosts in enumerate(tally.values("surprises", "deadlock.hosts")) if hosts]
    stuck = tally.values("surprises", "hosts_stuck")
    for what, replicates, how in (
        ("deadlock", [n for n in standing if n not in livelocked], "each waited for another's repair"),
        ("livelock", livelocked, "had given up and tried again without ever starting"),
    ):
        if not replicates:
            continue
        first, most = replicates[0], max(stuck[n] for n in replicates)
        time_h = tally.values("surprises", f"{what}.time_h")[first]
        when = f"hour {time_h:,.1f}{' (in the warm-up)' if time_h < 0 else ''}"
        left = f" Up to {most:,.0f} hosts were still stuck at the end, so the means depend on run.days."
        yield (
            f"Repairs {what}ed in {len(replicates)} of {len(stuck)} replicates. In replicate {first}, at "
            f"{when}, hosts {_hosts(tally, what, first)} {how}.{left if most else ''} "
            f"policy.repair=joint repairs such hosts together."
        )


def _hosts(tally: Tally, what: str, replicate: int) -> str:
    count = int(tally.values("surprises", f"{what}.hosts")[replicate])
    named: list[str] = []
    # They rise, so a later 0 is one that was not recorded.
    while (host := tally.values("surprises", f"{what}.host.{len(named)}")[replicate]) or not named:
        named.append(f"{host:.0f}")
    if count > len(named):
        named.append(f"{count - len(named):,} more")
    return f"{', '.join(named[:-1])} and {named[-1]}"


def without_effect(scenario: Scenario) -> Iterator[str]:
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

"""The repair loop's pages of a closed ledger to figures."""

import math
from collections import defaultdict

from fleetsim.scenario.schema import Scenario
from fleetsim.sim.figures import Daily
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.repair_books import BY_PART, Entry, Jam
from fleetsim.sim.states import State

_COUNTS = ("false_alarms", "wrong_hosts_blamed", "hosts_retired", "deadlocks", "livelocks", "joint_repairs")
_LEVELS = ("hosts_deadlocked", "cables_down", "switches_down")
_HOSTS_NAMED = 8


def repair_tables(scenario: Scenario, ledger: Ledger) -> dict[str, dict[str, float]]:
    """Its `metrics`, and what else the report draws. Waits are in host-hours."""
    totals: defaultdict[Entry, float] = defaultdict(float)
    for day in ledger.days:
        for entry, amount in day.repair.items():
            totals[entry] += amount
    tables = {table: {part: totals[table, part] for part in scenario.parts} for table in BY_PART}
    tables["waits"] = {entry[1]: hours for entry, hours in totals.items() if entry[0] == "waits"}
    tables["waits"]["replacement"] = max(0.0, sum(day.host_h[State.RETIRED] for day in ledger.days))
    end_h, on_duty_h, load = scenario.run.days * 24, math.nan, math.nan
    busy_h = ledger.repair.busy_h
    if any(remedy.technician for remedy in scenario.repair.remedies.values()):
        tables["technicians_busy_h"] = {str(hour): hours for hour, hours in enumerate(busy_h)}
    if scenario.repair.shifts:
        tables["technicians_on_duty_h"] = {str(hour): h for hour, h in enumerate(ledger.repair.on_duty_h)}
        on_duty_h = sum(ledger.repair.on_duty_h)
        load = min(1.0, sum(busy_h) / on_duty_h) if on_duty_h else math.nan
    tables["metrics"] = {
        "technician_hours": on_duty_h,
        "technician_utilization": load,
        **{name: sum(tables[name].values()) for name in ("parts_used", "good_parts_swapped")},
        **{name: totals[name,] for name in _COUNTS},
        **{name: totals[name,] / end_h for name in _LEVELS},
    }
    books = ledger.repair
    tables["surprises"] = {
        **_spelt_out("deadlock", min(books.deadlocks.values(), default=None)),
        **_spelt_out("livelock", books.first_livelock),
        "hosts_stuck": books.hosts_stuck,
    }
    return tables


def _spelt_out(what: str, jam: Jam | None) -> dict[str, float]:
    """As figures, for a warning to name."""
    if jam is None:
        return {}
    named = {f"{what}.host.{nth}": host for nth, host in enumerate(jam.hosts[:_HOSTS_NAMED])}
    return {f"{what}.time_h": jam.time_h, f"{what}.hosts": len(jam.hosts), **named}


def repair_by_day(scenario: Scenario, days: list[Day]) -> Daily:
    good = [("good_parts_swapped", part) for part in scenario.parts]
    stocked = [name for name, part in scenario.parts.items() if part.stock is not None]
    return {
        "good_parts_swapped": [sum([day.repair.get(entry, 0) for entry in good]) for day in days],
        "hosts_deadlocked": [day.repair.get(("hosts_deadlocked",), 0) / day.hours for day in days],
        **{f"stock.{name}": [day.repair["stock", name] / day.hours for day in days] for name in stocked},
    }

"""What five-minute health checks on 131,072 hosts cost, against the same run without them.

    uv run python -m benchmarks.health_checks

Each pair of runs counts the events that SimPy is given, and the processor time. Exits with 1 if checks
add any event to a healthy fleet, or if an alarm or a hidden fault costs more than 20.
"""

import statistics
import sys
import time
from typing import Any
from unittest.mock import patch

import fleetsim
from fleetsim.sim.clock import Clock

HOSTS, DAYS, EVERY_H = 131_072, 30, 5 / 60
MOST_EVENTS_AN_ALARM = 20

# The rates of crashes and of hidden faults, and the chance of a false alarm.
CASES = {
    "healthy fleet": (0, 0, 0),
    "crashes, which checks do not look for": (4, 0, 0),
    "crashes and hidden faults": (4, 0.5, 0),
    "those and false alarms": (4, 0.5, 1e-6),
}


def scenario(crashes: float, hidden: float, false_alarm: float | None) -> fleetsim.Scenario:
    check = {"every_h": EVERY_H, "sensitivity": {"worn": 0.5}, "false_alarm": false_alarm}
    worn = {"rate_per_1000_host_days": hidden, "effect": "latent", "detect_h": None, "fixed_by": {"fix": 1}}
    return fleetsim.Scenario.model_validate(
        {
            "run": {"days": DAYS, "replicates": 1},
            "fleet": {"hosts": HOSTS},
            "faults": {"crash": {"rate_per_1000_host_days": crashes, "fixed_by": {"fix": 1}}, "worn": worn},
            "diagnosis": {"checks": {} if false_alarm is None else {"health": check}},
            "repair": {"remedies": {"fix": {"time_h": 1}}},
        }
    )


def count_events(case: fleetsim.Scenario) -> int:
    events, schedule = 0, Clock.schedule

    def counting(*args: Any, **kwargs: Any) -> None:
        nonlocal events
        events += 1
        schedule(*args, **kwargs)

    with patch.object(Clock, "schedule", counting):
        fleetsim.simulate(case)
    return events


def time_s(case: fleetsim.Scenario) -> float:
    started_s = time.process_time()
    fleetsim.simulate(case)
    return time.process_time() - started_s


def main() -> int:
    runs, failed = HOSTS * DAYS * 24 / EVERY_H, False
    print(f"{runs:,.0f} checks of a host in each run")
    for name, (crashes, hidden, false_alarm) in CASES.items():
        without, checked = scenario(crashes, hidden, None), scenario(crashes, hidden, false_alarm)
        before, after = count_events(without), count_events(checked)
        ratio = statistics.median(time_s(checked) / time_s(without) for _ in range(3))
        print(f"{name}: {before:,} events without, {after:,} with; {ratio:.2f} times the time")
        failed |= after - before > MOST_EVENTS_AN_ALARM * (hidden * HOSTS * DAYS / 1000 + false_alarm * runs)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

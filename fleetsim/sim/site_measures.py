"""The power, energy and money of a closed ledger to figures."""

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.sim.figures import Daily, Tables, ratio, total
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.workload_books import JobTime

_W_A_MW = 1e6


def site_tables(ledger: Ledger) -> Tables:
    days, cost_usd = ledger.days, sum(ledger.cost_usd.values())
    readings = np.array([_readings(day) for day in days])
    whole = np.array([readings[:, 0].max(), *readings[:, 1:].sum(axis=0)])
    accounts = (*ledger.accounts.values(), *ledger.services.values(), *ledger.queued.values())
    asked = total(time.budget() for time in (JobTime(), *(account.time for account in accounts)))
    useful_h = asked["useful"] if asked["useful"] > 1e-12 * sum(asked.values()) else 0.0
    return {
        "energy_mwh": total(day.energy_mwh for day in days),
        "cost_usd": ledger.cost_usd,
        "metrics": {
            **{name: float(value) for name, value in _power(whole).items()},
            "power_swing_mw": max(day.power.swing_w for day in days) / _W_A_MW,
            "step_swing_mw": max(day.power.step_swing_w for day in days) / _W_A_MW,
            "useful_hours": useful_h,
            "lost_hours": max(0.0, sum(hours for heading, hours in asked.items() if heading != "useful")),
            "cost_usd": cost_usd,
            "cost_per_useful_hour_usd": ratio(cost_usd, useful_h),
        },
    }


def power_by_day(days: list[Day]) -> Daily:
    return {**_power(np.array([_readings(day) for day in days]))}


def _readings(day: Day) -> tuple[float, ...]:
    throttled_h = day.jobs.throttled + day.services.throttled
    held_h = sum(day.jobs.held.values()) + sum(day.services.held.values()) + day.headroom
    return day.power.peak_w, day.hours, day.meter_mwh, day.energy_mwh["cooling"], throttled_h, held_h


def _power(readings: Floats) -> dict[str, Floats]:
    """From those of one span of time, or from a row for each."""
    peak_w, hours, energy_mwh, cooling_mwh, throttled_h, held_h = readings.T
    inside_mwh = energy_mwh - cooling_mwh
    return {
        "energy_mwh": energy_mwh,
        "mean_power_mw": energy_mwh / hours,
        "peak_power_mw": peak_w / _W_A_MW,
        "pue": energy_mwh / np.where(inside_mwh > 0, inside_mwh, np.nan),
        "throttled_share": np.minimum(1.0, throttled_h / np.where(held_h > 0, held_h, 1.0)),
    }

"""The power, energy and money of a closed ledger to figures."""

from fleetsim.sim.figures import Tables, ratio, total
from fleetsim.sim.ledger import Day, Ledger

_W_A_MW = 1e6


def site_tables(ledger: Ledger) -> Tables:
    days, cost_usd = ledger.days, sum(ledger.cost_usd.values())
    asked = total(time.budget() for day in days for time in (day.jobs, day.services))
    useful_h = asked["useful"] if asked["useful"] > 1e-12 * sum(asked.values()) else 0.0
    return {
        "energy_mwh": total(day.energy_mwh for day in days),
        "cost_usd": ledger.cost_usd,
        "metrics": {
            **power_over(days),
            "power_swing_mw": max(day.power.swing_w for day in days) / _W_A_MW,
            "step_swing_mw": max(day.power.step_swing_w for day in days) / _W_A_MW,
            "useful_hours": useful_h,
            "lost_hours": max(0.0, sum(hours for heading, hours in asked.items() if heading != "useful")),
            "cost_usd": cost_usd,
            "cost_per_useful_hour_usd": ratio(cost_usd, useful_h),
        },
    }


def power_over(days: list[Day]) -> dict[str, float]:
    energy_mwh = sum(day.meter_mwh for day in days)
    throttled_h = sum(day.jobs.throttled + day.services.throttled for day in days)
    return {
        "energy_mwh": energy_mwh,
        "mean_power_mw": energy_mwh / sum(day.hours for day in days),
        "peak_power_mw": max(day.power.peak_w for day in days) / _W_A_MW,
        "pue": ratio(energy_mwh, energy_mwh - sum(day.energy_mwh["cooling"] for day in days)),
        "throttled_share": min(1.0, ratio(throttled_h, sum(sum(day.held().values()) for day in days)))
        if throttled_h
        else 0.0,
    }

"""Job logs drawn from known parameters. It shares no code with the fit or the simulator."""

from datetime import datetime, timedelta

import numpy as np

WEDNESDAY = datetime(2025, 3, 5)
BY_HOUR = 1 + 0.6 * np.cos((np.arange(24) - 14) * np.pi / 12)
BY_WEEKDAY = np.array([1.2] * 5 + [0.5] * 2)
SIZES = {1: (0.5, 1.5, 1.2), 8: (0.3, 4, 1), 32: (0.15, 8, 0), 128: (0.05, 20, 0)}
"""The share of the jobs, their mean run time in hours, and its sigma if lognormal. 0 is exponential."""


def sacct_log(seed, jobs_per_day, days, *, sizes=SIZES, cycles=True, failure_rate=0, exponent=1, lead_days=0):
    """As `sacct -D` lists it at the end of the period, with the jobs of `lead_days` that lasted into it.

    A job of n hosts fails at n^exponent times `failure_rate`, per 1000 days, and is requeued.
    """
    generator, end_h = np.random.default_rng(seed), 24 * days
    hours = np.arange(-24 * lead_days, end_h)
    swing = BY_HOUR[hours % 24] * BY_WEEKDAY[(hours // 24 + 2) % 7] if cycles else np.ones(len(hours))
    hours = np.repeat(hours, generator.poisson(jobs_per_day / 24 * swing))
    times_h = np.sort(hours + generator.random(len(hours)))
    drawn = generator.choice(list(sizes), len(hours), p=[each[0] for each in sizes.values()])
    rows = ["JobID|State|Submit|Start|Elapsed|AllocTRES"]
    for job, (at_h, size) in enumerate(zip(times_h.tolist(), drawn.tolist(), strict=True), 1000):
        (_, mean_h, sigma), hosts = sizes[size], -(-size // 8)
        left_h = mean_h * (generator.lognormal(-(sigma**2) / 2, sigma) if sigma else generator.exponential())
        state = "NODE_FAIL"
        while state == "NODE_FAIL":
            life_h = (
                generator.exponential(24_000 / failure_rate / hosts**exponent) if failure_rate else np.inf
            )
            ran_h, state = min((left_h, "COMPLETED"), (life_h, "NODE_FAIL"), (end_h - at_h, "RUNNING"))
            if at_h + ran_h > 0:
                times = f"{moment(at_h)}|{moment(at_h)}|{elapsed(ran_h)}"
                rows.append(f"{job}|{state}|{times}|gres/gpu={size},node={hosts}")
            at_h, left_h = at_h + ran_h, left_h - ran_h
    return "\n".join(rows) + "\n"


def moment(time_h):
    return (WEDNESDAY + timedelta(hours=time_h)).isoformat(timespec="seconds")


def elapsed(time_h):
    minutes, seconds = divmod(int(time_h * 3600), 60)
    days = f"{minutes // 1440}-" if minutes >= 1440 else ""
    return f"{days}{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}"

"""Planning questions whose answers are known exactly. Each limit lies halfway between two choices."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import poisson

import fleetsim
from fleetsim.studies.topology import resolve_scenario

RUN = {"days": 7, "warmup_days": 14, "workers": 1}


class Case(NamedTuple):
    keys: dict[str, Any]
    vary: dict[str, tuple]
    rule: str
    """With {} for the limit."""
    exact: Callable[..., float]
    """The figure of the rule, from the varied values."""
    price: Callable[..., float]
    """Less is better."""
    near: float
    goal: dict[str, str]

    @property
    def choices(self) -> list[tuple]:
        axes = [np.arange(low, high + step / 2, step).tolist() for low, high, step in self.vary.values()]
        grids = np.meshgrid(*axes, indexing="ij")
        return sorted(
            zip(*(grid.ravel().tolist() for grid in grids), strict=True), key=lambda c: self.price(*c)
        )

    @property
    def optimum(self) -> tuple:
        return next(choice for choice in self.choices if self.exact(*choice) >= self.near)

    @property
    def requirement(self) -> str:
        choices, optimum = self.choices, self.optimum
        runner_up = max(self.exact(*choice) for choice in choices[: choices.index(optimum)])
        return self.rule.format(f"{(runner_up + self.exact(*optimum)) / 2:.6f}")

    def scenario(self, seed: int, **changes: Any) -> fleetsim.Scenario:
        return resolve_scenario(
            {**self.keys, "run": {**RUN, **self.keys.get("run", {}), "seed": seed, **changes}}
        )

    def plan(self, seed: int, requirement: str | None = None) -> dict[str, Any]:
        return fleetsim.plan(
            self.scenario(seed), self.vary, requirement or self.requirement, **self.goal
        ).summary


def birth_death(ups: list[float], downs: list[float]) -> np.ndarray:
    weights = np.cumprod([1.0, *np.divide(ups, downs)])
    return weights / weights.sum()


def crashes(rate: float, **remedy: Any) -> dict[str, Any]:
    return {
        "faults": {"dead": {"rate_per_1000_host_days": rate, "fixed_by": {"fix": 1}}},
        "repair": {"remedies": {"fix": remedy}},
    }


def availability_with_stock(stock: float) -> float:
    """100 hosts, 4 faults a day, and a lead time of 2 days."""
    orders = range(round(stock) + 100)
    chances = birth_death([0.04 * (100 - max(0, n - stock)) for n in orders], [(n + 1) / 2 for n in orders])
    return 1 - chances @ np.maximum(0, np.arange(len(chances)) - stock) / 100


def goodput_with_spares(hosts: float, technicians: float) -> float:
    """A job of 64 hosts runs while that many are up. Each fails every 25 days, and takes a day to fix."""
    down = range(round(hosts))
    chances = birth_death([0.04 * (hosts - n) for n in down], [min(n + 1, technicians) for n in down])
    return chances[: round(hosts) - 63].sum()


def goodput_with_checkpoints(interval_min: float) -> float:
    """8 crashes a day, and writes of 2 minutes."""
    per_min = 8 / 1440
    return per_min * interval_min / math.expm1(per_min * (interval_min + 2))


SPARES = crashes(40, time_h={"dist": "exponential", "mean": 24}, technician=True)
SPARES["repair"]["shifts"] = {"crew": {}}

CASES = {
    "Stock, for availability": Case(
        {
            **crashes(40, time_h=0, part="board"),
            "fleet": {"hosts": 100},
            "parts": {"board": {"lead_time_h": {"dist": "exponential", "mean": 48}}},
        },
        {"parts.board.stock": (0, 40, 1)},
        "availability>={}",
        availability_with_stock,
        lambda stock: stock,
        0.99,
        {},
    ),
    "Hosts and technicians, for goodput at least cost": Case(
        {
            **SPARES,
            "fleet": {"hosts": 64},
            "jobs": {"train": {"hosts": 64}},
            "costs": {"host_usd": 306_600, "wage_usd_per_h": 30},  # A host costs $7 an hour.
        },
        {"fleet.hosts": (64, 96, 1), "repair.shifts.crew.technicians": (1, 8, 1)},
        "goodput>={}",
        goodput_with_spares,
        lambda hosts, technicians: 7 * hosts + 30 * technicians,
        0.8,
        {},
    ),
    "The highest fault rate, for a share of weeks": Case(
        {**crashes(1, time_h=1e-3), "fleet": {"hosts": 100}, "run": {"warmup_days": 0}},
        {"faults.dead.rate_per_1000_host_days": (1, 40, 1)},
        "faults<=10@{}",
        lambda rate: poisson.cdf(10, 0.7 * rate),
        lambda rate: -rate,
        0.8,
        {"maximize": "faults.dead.rate_per_1000_host_days"},
    ),
    "The longest checkpoint interval, past a peak": Case(
        {
            **crashes(125, time_h=1e-3),
            "fleet": {"hosts": 68},
            "jobs": {"train": {"hosts": 64, "checkpoint_write_s": 120}},
            "run": {"warmup_days": 0},
        },
        {"jobs.train.checkpoint_min": (4, 200, 4)},
        "goodput>={}",
        goodput_with_checkpoints,
        lambda interval_min: -interval_min,
        0.82,
        {"maximize": "jobs.train.checkpoint_min"},
    ),
}

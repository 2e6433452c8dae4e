"""The fleet-wide chain of regimes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fleetsim.scenario.changes import Regime


def long_run_shares(regimes: Mapping[str, Regime]) -> NDArray[np.float64]:
    """Of time, in the order of the mapping."""
    balance = _jumps(regimes).T - np.eye(len(regimes))
    balance[-1] = 1
    visits = np.linalg.solve(balance, np.eye(len(regimes))[-1]).clip(min=0)
    days = visits * [regime.mean_days for regime in regimes.values()]
    return np.asarray(days / days.sum(), dtype=np.float64)


def draw_path(
    regimes: Mapping[str, Regime], generator: np.random.Generator, start_h: float, end_h: float
) -> tuple[list[float], list[Regime]]:
    """The times of the changes, and the regime before the first and after each."""
    specs, jumps = list(regimes.values()), _jumps(regimes)
    now = generator.choice(len(specs), p=long_run_shares(regimes))
    time_h, changes_h, path = start_h, [], [specs[now]]
    while (time_h := time_h + generator.exponential(24 * specs[now].mean_days)) < end_h:
        now = generator.choice(len(specs), p=jumps[now])
        changes_h.append(time_h)
        path.append(specs[now])
    return changes_h, path


def _jumps(regimes: Mapping[str, Regime]) -> NDArray[np.float64]:
    if len(regimes) == 1:
        return np.ones((1, 1))
    weights = np.array(
        [[r.next.get(to, 0.0) if r.next else to != name for to in regimes] for name, r in regimes.items()],
        dtype=np.float64,
    )
    jumps: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
    return jumps

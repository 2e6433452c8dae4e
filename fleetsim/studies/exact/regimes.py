"""The chain of regimes, laid over a chain whose rates depend on it."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from fleetsim.models.arrays import Floats
from fleetsim.models.exploration import S, Weighted, explore
from fleetsim.models.markov import Chain
from fleetsim.models.steady_state import stationary
from fleetsim.studies.exact.scope import Scope


def explore_in_regimes(
    scope: Scope,
    start: Weighted[S],
    moves: Callable[[S, str | None], Weighted[S]],
    depth: Callable[[S], int],
    stakes: Callable[[Chain[tuple[S, str | None]]], Floats],
) -> Chain[tuple[S, str | None]]:
    def both(state: tuple[S, str | None]) -> Weighted[tuple[S, str | None]]:
        inner, regime = state
        own = [(rate, (onward, regime)) for rate, onward in moves(inner, regime)]
        return own + [(rate, (inner, onward)) for rate, onward in _changes(scope, regime)]

    starts = [(p * q, (inner, regime)) for p, inner in start for q, regime in _long_run_mix(scope)]
    return explore(starts, both, lambda state: depth(state[0]), stakes)


def _changes(scope: Scope, name: str | None) -> Weighted[str | None]:
    if name is None or len(scope.regimes) == 1:
        return []
    regime = scope.scenario.regimes[name]
    weights = regime.next or {other: 1.0 for other in scope.scenario.regimes if other != name}
    return [(weight / sum(weights.values()) / (24 * regime.mean_days), to) for to, weight in weights.items()]


def _long_run_mix(scope: Scope) -> Weighted[str | None]:
    names = scope.regimes
    rates = np.zeros((len(names), len(names)))
    for row, name in enumerate(names):
        for rate, onward in _changes(scope, name):
            rates[row, names.index(onward)] = rate
    return list(zip(stationary(sparse.csr_array(rates)).tolist(), names, strict=True))

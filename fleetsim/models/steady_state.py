"""Where a Markov chain spends its time in the long run, and on its way to a goal."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fleetsim.models.arrays import Floats
from fleetsim.models.markov import Chain, PrecisionError, generator, solver

_TOLERANCE = 1e-12
_MOST_REFINEMENTS = 8


class LongRun(NamedTuple):
    shares: Floats
    """Of time in each state, averaged over the fates."""
    fates: int
    """How many sets of states there are that the chain never leaves once it is inside."""
    passing: Floats
    """The mean time in each state before it gets inside one."""


def long_run(chain: Chain[Any]) -> LongRun:
    fates, size = _fates(chain.rates), len(chain.states)
    shares, passing = np.zeros(size), _time_before(chain, np.isin(np.arange(size), np.concatenate(fates)))
    entries = chain.start + passing @ chain.rates
    weights = np.array([entries[members].sum() for members in fates])
    for weight, members in zip(weights / weights.sum(), fates, strict=True):
        shares[members] = weight * stationary(chain.rates[members][:, members])
    return LongRun(shares, len(fates), passing)


def stationary(rates: sparse.csr_array) -> Floats:
    """Of a chain in which each state leads to all."""
    if rates.shape[0] == 1:
        return np.ones(1)
    rows, columns = rates.nonzero()
    if np.abs(rows - columns).max() == 1:
        return birth_death(rates.diagonal(1), rates.diagonal(-1))
    return _by_balance(rates)


def birth_death(up: Floats, down: Floats) -> Floats:
    """`up[n]` leads from n to n + 1, and `down[n]` back. In logarithms, since the products overflow."""
    logs = np.concatenate([[0.0], np.cumsum(np.log(up) - np.log(down), dtype=np.longdouble)])
    weights = np.exp((logs - logs.max()).astype(np.float64))
    return np.asarray(weights / weights.sum())


def _by_balance(rates: sparse.csr_array) -> Floats:
    """Solve for all shares relative to a likely state's, which keeps even the tiny ones accurate."""
    size, balance = rates.shape[0], -generator(rates).T
    nearly = solver(balance + sparse.diags_array(1e-12 * balance.diagonal()))
    likeliest = int(np.argmax(nearly(np.ones(size))))
    others = np.delete(np.arange(size), likeliest)
    solve = solver(sparse.csr_array(balance)[others][:, others])
    # The diagonal's rounding is a leak. Residuals in higher precision undo it, or show that they cannot.
    precise = generator(rates.astype(np.longdouble))
    shares = np.zeros(size)
    shares[likeliest] = 1
    for _ in range(_MOST_REFINEMENTS):
        correction = solve((shares @ precise)[others].astype(np.float64))
        shares[others] += correction
        if np.abs(correction).sum() < _TOLERANCE * shares.sum() < np.inf:
            return np.asarray(np.maximum(shares, 0) / shares.sum())
    raise PrecisionError


def _fates(rates: sparse.csr_array) -> list[NDArray[np.intp]]:
    count, groups = connected_components(rates, connection="strong")
    rows, columns = rates.nonzero()
    closed = np.setdiff1d(np.arange(count), groups[rows[groups[rows] != groups[columns]]])
    return [np.flatnonzero(groups == group) for group in closed]


def _time_before(chain: Chain[Any], goal: NDArray[np.bool_]) -> Floats:
    """From a chain that rests at the goal and starts again, which stays accurate however rare the goal is."""
    times, outside = np.zeros(len(goal)), np.flatnonzero(~goal)
    if outside.size:
        rates, start = chain.rates[outside], sparse.csr_array(chain.start[None, outside])
        blocks = [[rates[:, outside], sparse.csr_array((rates @ goal)[:, None])], [start, None]]
        shares = stationary(sparse.block_array(blocks, format="csr"))
        if shares[-1] < 1e-250:
            raise PrecisionError
        times[outside] = shares[:-1] / shares[-1]
    return times

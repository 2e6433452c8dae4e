"""The mean of a function of a Markov chain's state, as time passes.

It steps Kolmogorov's backward equation. Its solution stays smooth and bounded where the chances themselves
would underflow, and no step enlarges the errors of earlier ones. The steps are Krylov approximations in
(I - shift Q)^-1, so fast rates do not shorten them.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import expm, schur, solve_triangular

from fleetsim.models.arrays import Floats
from fleetsim.models.markov import Chain, PrecisionError, generator, solver

_TOLERANCE = 1e-10
_SHIFTS_A_STEP = 15
_SIZES = (8, 12, 18, 26, 34, 42)
_MOST_HALVINGS = 10
_MOST_REFINEMENTS = 6
_STIFF = 1e3


def means_over(chain: Chain[Any], values: Floats, first: float, step: float, steps: int) -> list[float]:
    """The mean of `values`, which lie from 0 to 1, at the time `first` and after each of the steps."""
    resolvent = cache(lambda span: _resolvent(span / _SHIFTS_A_STEP * chain.rates))

    def advance(now: Floats, span: float, count: int, halvings: int = 0) -> tuple[list[float], Floats]:
        if halvings > _MOST_HALVINGS:
            raise PrecisionError
        means: list[float] = []
        while len(means) < count and np.ptp(now) > _TOLERANCE / 100:
            mean = chain.start @ now  # A constant stays as it is, so it is kept clear of rounding.
            weights, basis = _krylov(resolvent(span), now - mean, count - len(means))
            if len(weights):
                means += (mean + weights @ (basis @ chain.start)).tolist()
                now = mean + weights[-1] @ basis
            else:
                halves, now = advance(now, span / 2, 2, halvings + 1)
                means.append(halves[-1])
        return means + [float(chain.start @ now)] * (count - len(means)), now

    values = advance(values, first, 1)[1] if first else values
    means = [float(chain.start @ values), *advance(values, step, steps)[0]]
    return [min(1.0, max(0.0, mean)) for mean in means]


def early_shares(chain: Chain[Any], mean_time: float) -> Floats:
    """The chance of each state at a time that is exponential with this mean."""
    return solver(sparse.eye_array(len(chain.start)) - mean_time * generator(chain.rates).T)(chain.start)


def _resolvent(rates: sparse.csr_array) -> Callable[[Floats], Floats]:
    """Solves with I - Q. Where rates are large, they round the I away, and refinement has to restore it."""
    solve, moves = solver(sparse.eye_array(rates.shape[0]) - generator(rates)), rates.tocoo()

    def refined(values: Floats) -> Floats:
        solution = solve(values)
        for _ in range(_MOST_REFINEMENTS):
            drift = np.bincount(
                moves.row, moves.data * (solution[moves.col] - solution[moves.row]), len(values)
            )
            solution += (correction := solve(values - solution + drift))
            if np.abs(correction).max() < 1e-14:
                return solution
        raise PrecisionError

    return refined if rates.max() > _STIFF else solve


def _krylov(resolvent: Callable[[Floats], Floats], values: Floats, count: int) -> tuple[Floats, Floats]:
    """Arnoldi's basis, after the weights in it of each step up to which two sizes of basis agree."""
    basis, projected = np.empty((_SIZES[-1] + 1, len(values))), np.zeros((_SIZES[-1] + 1, _SIZES[-1]))
    norm, last = _length(values), np.full((count, _SIZES[-1]), np.inf)
    basis[0] = values / norm
    for size in range(1, _SIZES[-1] + 1):
        vector = resolvent(basis[size - 1])
        # Once leaves rounding errors. einsum, unlike BLAS, wakes no threads for so little.
        for _ in range(2):
            overlap = np.einsum("ij,j", basis[:size], vector)
            vector -= np.einsum("i,ij", overlap, basis[:size])
            projected[:size, size - 1] += overlap
        projected[size, size - 1] = rest = _length(vector)
        if (spans_all := rest < 1e-15) or size in _SIZES:
            weights = np.zeros_like(last)
            with np.errstate(all="ignore"):  # Too small a basis can blow up, and then agrees with no other.
                weights[:, :size] = _powers(projected[:size, :size], norm, count)
                errors = np.linalg.norm(weights - (weights if spans_all else last), axis=1)
            agreed = int(np.cumprod(errors < _TOLERANCE).sum())
            if spans_all or agreed == count:
                break
            last = weights
        basis[size] = vector / rest
    return weights[:agreed, :size], basis[:size]


def _powers(projected: Floats, norm: float, count: int) -> list[Floats]:
    step = _exponential(projected)
    weights = [norm * step[:, 0]]
    while len(weights) < count:
        weights.append(step @ weights[-1])
    return weights


def _exponential(projected: Floats) -> Floats:
    """One step within the basis. Huge exponents would round small ones away, except in triangular form."""
    unit = np.eye(len(projected))
    if np.abs(inverse := np.linalg.inv(projected)).max() < _STIFF:
        return np.asarray(expm(_SHIFTS_A_STEP * (unit - inverse)))
    triangle, turn = schur(projected, "complex")
    step = expm(_SHIFTS_A_STEP * (unit - solve_triangular(triangle, unit)))
    return np.asarray((turn @ step @ turn.conj().T).real)


def _length(vector: Floats) -> float:
    return float(np.sqrt(np.square(vector).sum()))

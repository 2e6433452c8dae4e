"""A continuous-time Markov chain, and the sparse algebra that solving it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from scipy import sparse
from scipy.sparse.linalg import splu

from fleetsim.models.arrays import Floats

_State = TypeVar("_State")

_MAX_FACTOR_ENTRIES = 3_000_000


class TooLargeError(Exception):
    """Solving the chain would take too long."""


class PrecisionError(Exception):
    """Floating point cannot vouch for the answer."""


@dataclass(frozen=True)
class Chain(Generic[_State]):
    states: list[_State]
    start: Floats
    rates: sparse.csr_array
    """From row to column, with nothing on the diagonal."""


def generator(rates: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(rates - sparse.diags_array(rates.sum(axis=1)))


def solver(matrix: sparse.sparray) -> Callable[[Floats], Floats]:
    """For a matrix whose diagonal dominates, as a generator's does, so that it needs no pivoting."""
    try:
        factors = splu(sparse.csc_array(matrix), "MMD_AT_PLUS_A", 0, relax=1, options={"SymmetricMode": True})
    except RuntimeError:  # Singular, by rounding.
        raise PrecisionError from None
    if factors.nnz > _MAX_FACTOR_ENTRIES:
        raise TooLargeError
    solve: Callable[[Floats], Floats] = factors.solve
    return solve

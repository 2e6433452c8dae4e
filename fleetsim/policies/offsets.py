"""When each worker starts to copy its input, where several share a link."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from fleetsim.models.arrays import Floats
from fleetsim.models.offsets import best_offsets, ends_by_link


@dataclass(frozen=True, kw_only=True, eq=False)
class OffsetsView:
    """Times measured on the links whose workers have changed. Each array has a row a link.

    A short last link is filled with workers whose times are 0.
    """

    time_h: float
    job: str
    first: bool
    """The job is about to run its first step, so new offsets cost nothing."""
    compute_s: Floats
    copy_s: Floats
    """What each copy takes with the link to itself."""
    offsets_s: Floats
    """Those in force."""
    retune_s: float
    """The pause that new offsets cost."""


OffsetsPolicy = Callable[[OffsetsView], ArrayLike | None]
"""Returns new offsets in seconds, shaped like those in force, or None to keep them."""


def none() -> OffsetsPolicy:
    """All workers start together."""
    return lambda _: None


def static() -> OffsetsPolicy:
    """The best offsets for the times measured at the start, for good."""
    return lambda view: best_offsets(view.compute_s, view.copy_s) if view.first else None


def adaptive() -> OffsetsPolicy:
    """The best offsets for the times last measured, unless those in force do as well on every link."""

    def decide(view: OffsetsView) -> Floats | None:
        best_s = best_offsets(view.compute_s, view.copy_s)
        before_s = (ends_by_link(view.offsets_s, view.copy_s) + view.compute_s).max(axis=1)
        after_s = (best_s + view.copy_s + view.compute_s).max(axis=1)
        return best_s if view.first or (after_s < before_s * (1 - 1e-9)).any() else None

    return decide

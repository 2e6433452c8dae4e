"""Outdoor temperatures as a typed record."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Weather:
    times_h: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """From the log's time 0, and strictly increasing."""
    ambient_c: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    notes: tuple[str, ...] = ()
    """Sentences for a result's warnings."""

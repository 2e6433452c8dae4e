"""A pilot of simulated years to a guess at each sifted year's loss. It steers the work, and is no answer."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats
from fleetsim.studies.risk.sifting import COUNT, EXPOSURE

Numbers = NDArray[np.int64]
_PULL = 0.1  # Toward a loss equal to the exposure, which decides where the pilot cannot.


class Pilot(NamedTuple):
    ordinary: Numbers
    sought: Numbers

    @property
    def years(self) -> Numbers:
        return np.concatenate(self)


class Severity(NamedTuple):
    score: Floats
    noise: float
    """How far an ordinary year's loss lies from its score."""
    misfit: float
    """How far a bad year's does, as a share of what its incidents add."""


def pilot_for(harms: Floats, budget: int) -> Pilot:
    """The first years, and for each incident some in which it is bad, from one year in 8 to one in 800."""
    struck = [column for column in harms.swapaxes(0, 1) if column[:, COUNT].any()]
    ordinary = np.arange(max(4, budget // 25))
    each = max(2, budget // 12 // len(struck))
    picks = []
    for column in struck:
        worst_first = np.lexsort(-column.T)
        reach = min(int(np.count_nonzero(column[:, COUNT])), len(harms) // 8)
        picks.append(worst_first[np.geomspace(reach / 100, reach, each + 2)[1:-1].astype(np.int64)])
    in_turn = dict.fromkeys(year for year in np.ravel(picks, "F").tolist() if year >= len(ordinary))
    return Pilot(ordinary, np.array(list(in_turn)[: budget // 3], dtype=np.int64))


def severity_of(harms: Floats, pilot: Pilot, losses: Floats) -> Severity:
    """Least squares, in which no incident can lessen a loss."""
    from scipy.optimize import nnls

    features, prior = harms.reshape(len(harms), -1), np.zeros(harms.shape[1:])
    prior[:, EXPOSURE] = 1.0
    seen = features[pilot.years]
    scale = np.where(seen.any(axis=0), seen.max(axis=0), 1.0)
    trust = np.sqrt(losses.mean() / (losses + losses.mean())) if losses.any() else np.ones(len(losses))
    fitted = np.column_stack([np.ones(len(seen)), seen / scale]) * trust[:, None]
    pulled = _PULL * trust.min() * np.eye(len(scale) + 1)[1:]
    wanted = np.concatenate([losses * trust, pulled[:, 1:] @ (prior.ravel() * scale)])
    slopes, _ = nnls(np.vstack([fitted, pulled]), wanted, maxiter=100 * len(wanted))
    added = features @ (slopes[1:] / scale)
    of_ordinary, of_sought = np.split((losses - slopes[0] - added[pilot.years]) ** 2, [len(pilot.ordinary)])
    noise = of_ordinary.sum() / (len(of_ordinary) - 1)
    beyond_noise, of_added = max(0.0, (of_sought - noise).sum()), (added[pilot.sought] ** 2).sum()
    return Severity(added, math.sqrt(noise), math.sqrt(beyond_noise / of_added) if of_added else 0.0)

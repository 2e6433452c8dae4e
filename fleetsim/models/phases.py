"""Phase-type durations: those that are made of exponential stages."""

from typing import NamedTuple

from fleetsim.scenario.draws import Draw, Exponential, Gamma, Mixture, Weibull, mean_of


class Phase(NamedTuple):
    """How far a duration has come: so many stages are left, each of which ends at this rate."""

    rate_per_h: float
    stages: int = 1

    @property
    def onward(self) -> "Phase | None":
        """None when the duration is over."""
        return Phase(self.rate_per_h, self.stages - 1) if self.stages > 1 else None


def first_phases(draw: Draw) -> list[tuple[float, Phase | None]] | None:
    """Each way to start, after its chance; a start of None takes no time. None if it is not phase-type."""
    match draw:
        case _ if mean_of(draw) == 0:
            return [(1.0, None)]
        case Exponential() | Weibull(shape=1):
            return [(1.0, Phase(1 / draw.mean))]
        case Gamma() if draw.shape == round(draw.shape):
            return [(1.0, Phase(draw.shape / draw.mean, round(draw.shape)))]
        case Mixture():
            branches = zip(draw.weights, draw.means, strict=True)
            return [(w / sum(draw.weights), Phase(1 / mean) if mean else None) for w, mean in branches if w]
        case _:
            return None

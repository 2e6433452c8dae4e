"""A model's scenario with the errors of its keys, which follow from the stages' by the delta method."""

import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.batch_fit import BatchFit, batch_law
from fleetsim.models.regime_fit import chain_of
from fleetsim.scenario.uncertainty import Scale, scale_of
from fleetsim.studies.calibrate.faults.sections import (
    Sections,
    batch_stages,
    relapse_chances,
    repair_stages,
    sections_of,
)
from fleetsim.studies.calibrate.faults.stages import FaultModel
from fleetsim.studies.calibrate.writing import flow, rounded

_STEP = 1e-5
_LEAST_LOADING = 0.002
_MOST_LOADING = 2.0
_Z_95 = 1.96
_BY_LOGARITHM = Scale()


class Estimates:
    def __init__(self, model: FaultModel) -> None:
        stages = _stages(model)
        thetas = {name: theta for name, (theta, _) in stages.items()}
        self.sections = sections_of(model, thetas)
        self._nudged = {
            f"{name}_{number}": sections_of(model, thetas | {name: theta + _STEP * error})
            for name, (theta, covariance) in stages.items()
            for number, error in enumerate(np.linalg.cholesky(covariance).T, start=1)
        }
        self._scales = {key: scale for key in _floats(self.sections) if (scale := scale_of(key))}

    def interval(self, figure: Callable[[Sections], float], scale: Scale = _BY_LOGARITHM) -> dict[str, float]:
        """The figure, and the bounds of its 95% interval."""
        value, reach = figure(self.sections), _Z_95 * math.hypot(*self._loadings(figure, scale).values())
        return {"value": value, "low": scale.moved(value, -reach), "high": scale.moved(value, reach)}

    def intervals(self) -> dict[str, dict[str, float]]:
        """Of every fitted key."""
        return {key: self.interval(partial(value_at, key), scale) for key, scale in self._scales.items()}

    def uncertainty(self) -> dict[str, dict[str, float]]:
        """The section of that name."""
        sources: dict[str, dict[str, float]] = {source: {} for source in self._nudged}
        for key, scale in self._scales.items():
            for source, loading in self._loadings(partial(value_at, key), scale).items():
                if abs(loading) >= _LEAST_LOADING:
                    sources[source][key] = round(loading, 3)
        # Clusters share the sources that have one name, which is right only if they share the fit.
        tag = f"{zlib.crc32(flow(rounded(self.sections)).encode()):08x}"[:5]
        return {f"{source}_{tag}": loadings for source, loadings in sources.items() if loadings}

    def _loadings(self, figure: Callable[[Sections], float], scale: Scale) -> dict[str, float]:
        at = scale.position(figure(self.sections))
        slopes = {name: (scale.position(figure(each)) - at) / _STEP for name, each in self._nudged.items()}
        return {name: max(-_MOST_LOADING, min(slope, _MOST_LOADING)) for name, slope in slopes.items()}


def value_at(key: str, sections: Sections) -> float:
    node: Any = sections
    for part in key.split("."):
        node = node[int(part) if isinstance(node, list) else part]
    return float(node)


def _floats(node: Any, key: str = "") -> Iterator[str]:
    if isinstance(node, dict | list):
        for part, inside in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _floats(inside, f"{key}.{part}")
    elif isinstance(node, float):
        yield key[1:]


def _stages(model: FaultModel) -> dict[str, tuple[Floats, Floats]]:
    """Parameters and their covariance."""
    estimates = {
        "hazard": model.hazard.estimate,
        **{f"relapse_{name}": estimate for name, estimate in model.relapses.items()},
        **{stage: fit.estimate for stage, fit in zip(repair_stages(model), model.repairs, strict=True)},
        **{stage: model.batches[name].estimate for name, stage in batch_stages(model).items()},
        **({"regimes": model.regimes.estimate} if model.regimes else {}),
    }
    counts = np.array([len(cause.outages) for cause in model.causes], np.float64)
    relapses = relapse_chances(model, {name: estimate.theta for name, estimate in estimates.items()})
    batch_sizes = np.array([_felt_batch(model.batches.get(cause.name)) for cause in model.causes])
    # A fault's batch and its relapses have its cause, so a cause's count varies more than a Poisson count.
    clumping = batch_sizes * (1 + relapses) / (1 - relapses)
    return {
        "bursts": (
            np.zeros(1),
            np.full((1, 1), _variance_of_bursts(model, counts * (1 - relapses), batch_sizes)),
        ),
        "causes": (np.log(counts), np.diag(np.minimum(clumping / counts, 1.0))),
        **{name: (estimate.theta, estimate.covariance) for name, estimate in estimates.items()},
    }


def _felt_batch(fit: BatchFit | None) -> float:
    """The mean size of the incident that an outage is in."""
    chance, hosts = batch_law(fit.estimate.theta) if fit else (0.0, 2.0)
    return (1 - chance + chance * (hosts**2 + (hosts - 2) * (hosts - 1))) / (1 + chance * (hosts - 1))


def _variance_of_bursts(model: FaultModel, fresh: Floats, batch_sizes: Floats) -> float:
    """What batches and regimes add to the variance of the rate's logarithm."""
    variance = max(1e-12, (np.average(batch_sizes, weights=fresh) - model.design_effect) / fresh.sum())
    if model.regimes:
        variance += chain_of(model.regimes.estimate.theta).variance_of_mean(model.outages.span_h / 24)
    return math.log1p(variance)

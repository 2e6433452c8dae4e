"""A class of the queue for each size of job, with its own run times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from fleetsim.models.arrays import Floats
from fleetsim.models.duration_bins import tick_of
from fleetsim.models.duration_fit import fit_durations
from fleetsim.models.sampling import sampler
from fleetsim.scenario.draws import Draw
from fleetsim.studies.calibrate.jobs.sample import Counts, Sample

_MOST_EXACT_SIZES = 12
_FEW_ENDED = 20
_NOTABLE_SHARE = 0.1
_LEAST_AT_LIMIT = 5
_LIMIT_WIDTH = 0.01
_QUANTILES = 20_000
_MOST_STRETCH = 4


@dataclass(frozen=True, eq=False)
class SizeClass:
    accelerators: int
    jobs: Counts
    """Their places in the sample."""
    weights: Floats
    """Of those jobs. An unfinished one hands its own to the longer ones, as in the Kaplan-Meier curve."""
    ended: int
    family: str
    run_h: dict[str, Any] | float
    max_run_h: float | None

    @property
    def name(self) -> str:
        return f"size_{self.accelerators}"


def fit_classes(sample: Sample) -> list[SizeClass]:
    sizes = _class_sizes(sample.sizes, sample.run_h)
    # Few run times can share a step by chance, so it counts only if the submissions keep it too.
    tick_h = min(tick_of(sample.run_h), sample.tick_h)
    return [_fit(sample, size, np.flatnonzero(sizes == size), tick_h) for size in np.unique(sizes).tolist()]


def doubts_about_classes(classes: list[SizeClass], sample: Sample) -> Iterator[str]:
    if moved := sum(np.count_nonzero(sample.sizes[each.jobs] != each.accelerators) for each in classes):
        yield (
            f"The log has {len(np.unique(sample.sizes)):,} sizes. The rarer ones are pooled with those "
            f"within a factor of 2, which changes the size of {moved:,} jobs."
        )
    if unknown := [each.name for each in classes if not each.ended]:
        yield f"No job of {', '.join(unknown)} has finished, so run_h is only their time so far: too short."
    work_h = sample.sizes * sample.run_h
    outlasting_h = sum(_outlasting_h(each, sample) for each in classes)
    if outlasting_h > _NOTABLE_SHARE * sum(work_h[each.jobs] @ each.weights for each in classes):
        yield (
            "The longest jobs had not finished, so the log does not show how long they run, and the load is "
            "likely too low. Use a longer period."
        )
    few = [each for each in classes if each.ended < _FEW_ENDED]
    if (share := sum(work_h[each.jobs].sum() for each in few) / work_h.sum()) > _NOTABLE_SHARE:
        yield (
            f"{share:.0%} of the accelerator time lies in classes with under {_FEW_ENDED} finished jobs "
            f"({', '.join(each.name for each in few)}), so the load is uncertain."
        )


def _outlasting_h(fit: SizeClass, sample: Sample) -> float:
    """The accelerator time so far of the jobs that run for longer than any that has finished."""
    return fit.accelerators * float(sample.run_h[fit.jobs] @ (fit.weights * sample.unfinished[fit.jobs]))


def _class_sizes(sizes: Counts, run_h: Floats) -> Counts:
    """The sizes with the most jobs or accelerator time stay. Others pool so as to keep that time."""
    distinct, places, jobs = np.unique(sizes, return_inverse=True, return_counts=True)
    hours = np.bincount(places, run_h) + 1e-9
    weight = np.maximum(jobs / jobs.sum(), distinct * hours / (distinct @ hours))
    rare = np.argsort(-weight, kind="stable")[_MOST_EXACT_SIZES:]
    octaves = np.ceil(np.log2(distinct[rare]))
    for pool in (rare[octaves == octave] for octave in np.unique(octaves)):
        step = np.gcd.reduce(distinct[pool])
        distinct[pool] = step * round(np.average(distinct[pool], weights=hours[pool]) / step)
    return np.asarray(distinct[places])


def _fit(sample: Sample, size: int, jobs: Counts, tick_h: float) -> SizeClass:
    run_h, unfinished = sample.run_h[jobs], sample.unfinished[jobs]
    longest_h, weights = float(run_h.max()), _kaplan_meier_weights(run_h, unfinished)
    known = size, jobs, weights, int(np.count_nonzero(~unfinished))
    mean_h, at_limit = float(np.average(run_h, weights=weights)), _at_limit(run_h, unfinished, tick_h)
    ended = ~unfinished & ~at_limit
    if not ended.any() or not longest_h:
        return SizeClass(*known, "fixed", mean_h, None)
    best = fit_durations(run_h[ended], run_h[~ended], tick_h)[0]
    # A mixture keeps the log's mean by itself. Other tails are not trusted beyond what the log shows.
    if best.family == "mixture" and not at_limit.any():
        return SizeClass(*known, best.name, best.draw(), None)
    return SizeClass(*known, best.name, _with_mean(best.draw(), mean_h, longest_h), longest_h)


def _with_mean(draw: dict[str, Any], mean_h: float, cap_h: float) -> dict[str, Any]:
    """Stretched so that it has that mean once capped, since the load hangs on it."""
    table_h = quantiles_h(TypeAdapter(Draw).validate_python(draw), _QUANTILES)
    stretches = np.geomspace(1 / _MOST_STRETCH, _MOST_STRETCH, 101)
    means_h = [np.minimum(stretch * table_h, cap_h).mean() for stretch in stretches]
    key = "means" if "means" in draw else "mean"
    return draw | {key: np.multiply(draw[key], np.interp(mean_h, means_h, stretches)).tolist()}


def quantiles_h(draw: Draw, count: int) -> Floats:
    """At the middles of so many equal steps of chance."""
    return np.fromiter(map(sampler(draw), ((np.arange(count) + 0.5) / count).tolist()), np.float64)


def _at_limit(run_h: Floats, unfinished: NDArray[np.bool_], tick_h: float) -> NDArray[np.bool_]:
    """The jobs that a time limit ended: a heap at the longest run time, far above what lies just below."""
    longest_h = float(run_h.max())
    width_h = max(_LIMIT_WIDTH * longest_h, tick_h)
    heap = (run_h > longest_h - width_h) & ~unfinished
    below = int(np.sum((run_h > longest_h - 4 * width_h) & ~unfinished & ~heap))
    return heap if heap.sum() >= max(_LEAST_AT_LIMIT, 2 * below) else np.zeros_like(heap)


def _kaplan_meier_weights(run_h: Floats, unfinished: NDArray[np.bool_]) -> Floats:
    """They sum to the number of jobs. The longest job keeps what it is handed, finished or not."""
    order = np.lexsort((unfinished, run_h))
    hands_on = np.append(unfinished[order][:-1], False)
    longer = np.maximum(np.arange(len(order))[::-1], 1)
    weights = np.empty(len(order))
    weights[order] = np.cumprod(1 + hands_on / longer) * ~hands_on
    return weights

"""Add replicates until intervals are as narrow as `run.precision` asks."""

import math
from collections.abc import Callable, Sequence

from fleetsim.results.intervals import Entry
from fleetsim.scenario.run import MAX_REPLICATES
from fleetsim.studies.batch import Batch, first_instant
from fleetsim.studies.effort import most_replicates
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.workers import Pool

_FEWEST = 20
"""With fewer, a narrow interval is too often luck."""


def check_precision(prepared: Prepared) -> None:
    if prepared.run.precision:
        first_instant(prepared).require(prepared.run.precision, "run.precision")


def grow_until_precise(
    batches: Sequence[Batch], prepared: Prepared, pool: Pool, entries_of: Callable[[str], list[Entry]]
) -> list[str]:
    """As `prepared` asks. `entries_of` gives a figure's intervals. Returns a warning for each too wide."""
    run, limit = prepared.run, most_replicates(prepared)
    count = max(run.replicates, min(_FEWEST, limit)) if run.precision else run.replicates
    while True:
        pool.grow(batches, count)
        margins = {name: [_margin(entry) for entry in entries_of(name)] for name in run.precision}
        widest = {
            name: max((m for m in each if m is not None), default=0.0) for name, each in margins.items()
        }
        needed = max((count * (widest[name] / most) ** 2 for name, most in run.precision.items()), default=0)
        if needed <= count or count >= limit:
            break
        # The estimate of what is needed is rough, so no round goes further than to double.
        count = min(2 * math.ceil(min(max(needed, 1.1 * count), 2 * count) / 2), limit)
    warnings = []
    for name, most in run.precision.items():
        if None in margins[name]:
            warnings.append(f"run.precision: {name} has no interval, since it is undefined or hidden.")
        if widest[name] > most:
            enough = 1.2 * count * (widest[name] / most) ** 2
            remedy = f"Set run.max_replicates to about {enough:.0f}."
            if any(batch.is_paired for batch in batches):
                remedy = "More replicates do not remove the doubt under uncertainty."
            elif enough > MAX_REPLICATES:
                remedy = f"That would take over {MAX_REPLICATES:,}: ask for less, or raise run.days."
            warnings.append(
                f"run.precision: {name} is known to {widest[name]:.3g} after {count:,} replicates, "
                f"and not to {most:g}. {remedy}"
            )
    return warnings


def _margin(entry: Entry) -> float | None:
    mean, low, high = entry["mean"], entry["low"], entry["high"]
    return None if mean is None or low is None or high is None else max(high - mean, mean - low)

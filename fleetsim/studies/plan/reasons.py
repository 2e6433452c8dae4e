"""Why no choice meets the requirements."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fleetsim.results.differences import difference_of
from fleetsim.results.tally import SHARE_METRICS
from fleetsim.studies.batch import Batch
from fleetsim.studies.plan.boxes import moved
from fleetsim.studies.plan.grid import Choice
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.plan.trials import CLOSE_LOOK, Trials


class _Cap(NamedTuple):
    """For the metrics that start like this, the table that holds what caps them, and its rows that can."""

    metrics: str
    table: str
    losses: str
    noun: str = "loss"


_CAPS = (
    _Cap(r"availability|hosts_down_p99|repair_|recovery_h|hosts_deadlocked", "host_states", r"(?!serving)"),
    _Cap(r"cost_usd", "cost_usd", "", "part"),
    _Cap(r"energy_mwh|(mean|peak)_power_mw|pue", "energy_mwh", "", "part"),
    _Cap(r"fleet_goodput|utilization|accelerator_availability|wait_", "time_budget", r"(?!useful)"),
    _Cap(r"(worst_day_)?request_|slo_|timeout_", "time_budget", r"(?!useful|headroom|idle|stranded)"),
    _Cap(r"step_|allreduce_", "goodput_budget", r"slow_network|stragglers|stale_offsets"),
    _Cap("", "goodput_budget", r"(?!useful)"),
)


def reason_for(trials: Trials, requirements: Sequence[Requirement], closest: Choice) -> str:
    batch = trials.batches[closest]
    unmet = [each for each in requirements if trials.slack(closest, each).low < 0] or requirements
    missed = min(unmet, key=lambda each: trials.safety(closest, [each], batch.count))
    slack = trials.slack(closest, missed)
    finding = f"The closest, {setting_of(trials, closest)}, {_what_it_gives(batch, missed)}"
    if slack.low >= 0:
        opening = (
            f"No choice was shown to meet {missed.text}. {finding}, but fresh seeds did not confirm that."
        )
    elif slack.high >= 0:
        opening = (
            f"No choice was shown to meet {missed.text} with 95% confidence. {finding}, which is too close "
            f"to call in {batch.count:,} replicates."
        )
    else:
        is_met_alone = any(trials.slack(choice, missed).low >= 0 for choice in trials.batches)
        together = " together with the other requirements" if is_met_alone and requirements[1:] else ""
        opening = f"No choice meets {missed.text}{together}. {finding}."
    return " ".join([opening, _largest_loss(batch, missed.metric), *_still_rising(trials, missed, closest)])


def setting_of(trials: Trials, choice: Choice) -> str:
    values = trials.grid.values(choice).items()
    return " ".join(f"{key}={f'{value:.12g}' if type(value) is float else value}" for key, value in values)


def _what_it_gives(batch: Batch, missed: Requirement) -> str:
    entry = batch.entry(missed.metric)
    if missed.share is not None:
        return f"meets it in {missed.share_met(batch.values(missed.metric)) or 0:.1%} of replicates"
    if entry["mean"] is None:
        return f"leaves {missed.metric} undefined, or hidden by the end of the run"
    mean, low, high = (
        _amount(missed.metric, each or 0.0) for each in (entry["mean"], entry["low"], entry["high"])
    )
    return f"gives {mean}" + (f" ({low} to {high} with the doubt about keys)" if batch.is_paired else "")


def _amount(metric: str, value: float) -> str:
    if metric.rpartition(".")[2] in SHARE_METRICS:
        return f"{value:.2%}"
    return f"{value:,.5g}" if value < 1e4 else f"{value:,.0f}"


def _largest_loss(batch: Batch, metric: str) -> str:
    """Of the metric's own cluster, if it has one."""
    cluster = match[0] if (match := re.match(r"clusters\.[^.]+\.", metric)) else ""
    cap = next(cap for cap in _CAPS if re.match(cap.metrics, metric.rpartition(".")[2]))
    if cap.table == "goodput_budget" and not any(
        e["mean"] for e in batch.table(cluster + cap.table).values()
    ):
        cap = _CAPS[0]
    parts = {name: entry["mean"] or 0.0 for name, entry in batch.table(cluster + cap.table).items()}
    losses = [name for name in parts if parts[name] and re.match(cap.losses, name)]
    if not losses:
        return "Faults lose nothing there, so the scenario's healthy figures cap it."
    largest, *others = sorted(losses, key=lambda name: -parts[name])
    shares = {name: f"{parts[name] / sum(parts.values()):.2%}" for name in losses}
    then = f", and then {others[0]}, at {shares[others[0]]}" if others else ""
    return f"The largest {cap.noun} in its {cluster}{cap.table} is {largest}, at {shares[largest]}{then}."


def _still_rising(trials: Trials, missed: Requirement, closest: Choice) -> Iterator[str]:
    """The keys at whose end the closest choice is, and whose last step still helped."""
    for number, axis in enumerate(trials.grid.axes):
        if end := axis.open_end(closest[number]):
            neighbor = moved(closest, number, closest[number] + (1 if end == "low" else -1))
            trials.grow([neighbor], min(trials.count(closest), CLOSE_LOOK))
            values = (trials.batches[each].values(missed.metric) for each in (neighbor, closest))
            if difference_of(*values, paired=trials.batches[closest].is_paired).sign == missed.sign:
                yield f"It still improves at the {end} end of {axis.key}, so a wider range may help."

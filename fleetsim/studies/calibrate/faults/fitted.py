"""The whole scenario that a model gives, checked as any other is."""

import math
from dataclasses import dataclass

import numpy as np

from fleetsim.models.sampling import sampler
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.playbooks import playbook_for
from fleetsim.scenario.run import MAX_DAYS
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.validation import validate
from fleetsim.studies.calibrate.faults.estimates import Estimates
from fleetsim.studies.calibrate.faults.sections import Sections
from fleetsim.studies.calibrate.faults.stages import FaultModel
from fleetsim.studies.calibrate.writing import rounded

_REPLICATES = 40
_UNSETTLED = 0.01
"""The share of long-run time down that the warm-up may leave out."""
_MOST_SPANS = 3
_TAILS = np.geomspace(1, 1e-9, 400)


@dataclass(frozen=True, eq=False)
class Fitted:
    model: FaultModel
    estimates: Estimates
    data: Sections
    scenario: Scenario


def fitted(model: FaultModel) -> Fitted:
    """With a run as long as the log."""
    estimates = Estimates(model)
    sections = rounded(estimates.sections)
    warmup_days = min(_settling_h(validate(sections)), _MOST_SPANS * model.outages.span_h) / 24
    run = {
        "days": max(round(model.outages.span_h / 24, 6), 1e-6),
        "warmup_days": min(math.ceil(warmup_days), MAX_DAYS),
        "replicates": _REPLICATES,
    }
    data = sections | {"run": run, "uncertainty": estimates.uncertainty()}
    return Fitted(model, estimates, data, validate(data))


def _settling_h(scenario: Scenario) -> float:
    """A run starts with all hosts sound. The slowest repairs and relapses take this long to build up."""
    slowest_h = 0.0
    for name, fault in scenario.faults.items():
        (remedy,) = playbook_for(scenario, name)
        draw = scenario.repair.remedies[remedy].time_h
        chances = np.sqrt(_TAILS[:-1] * _TAILS[1:])
        times_h = np.sort(list(map(sampler(draw), 1 - chances)))
        beyond_h = np.maximum(times_h - times_h[:, None], 0) @ -np.diff(_TAILS)
        repair_h = max(3 * mean_of(draw), times_h[np.argmax(beyond_h <= _UNSETTLED * mean_of(draw))])
        relapse_h = max(getattr(fault.relapse_h, "means", [mean_of(fault.relapse_h or 0.0)]))
        slowest_h = max(slowest_h, repair_h + 3 * relapse_h)
    return slowest_h

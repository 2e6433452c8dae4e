"""The fit of a log, by maximum likelihood in stages. In each the lowest BIC wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fleetsim.models.batch_fit import BatchFit, Groups, fit_batches, group_starts
from fleetsim.models.duration_fit import DurationFit, fit_durations
from fleetsim.models.likelihood import Floats
from fleetsim.models.outage_history import Outages, Places
from fleetsim.models.regime_fit import LEAST_DAYS, RegimeFit, fit_regimes
from fleetsim.models.relapse_fit import HazardFit, Spells
from fleetsim.studies.calibrate.faults.causes import Cause, causes_of


@dataclass(frozen=True, eq=False)
class FaultModel:
    outages: Outages
    causes: Sequence[Cause]
    hazard: HazardFit
    repairs: Sequence[DurationFit]
    """One for all causes, or one for each."""
    groups: Groups | None = None
    batches: BatchFit | None = None
    regimes: RegimeFit | None = None
    bic_gains: dict[str, float | None] = field(default_factory=dict)
    """What each ingredient gains over the best model without it. None if the log cannot tell."""

    @property
    def design_effect(self) -> float:
        return self.groups.design_effect if self.groups else 1.0


def fit_exponential(outages: Outages, tick_h: float) -> FaultModel:
    """The textbook model of two numbers."""
    causes = [Cause("outage", "all", np.flatnonzero(outages.begun))]
    repair = _exponential(_fit_repairs(outages, causes[0].outages, tick_h, 1.0))
    return FaultModel(outages, causes, Spells(outages, tick_h, 1.0, None).fit_plain(), [repair])


def fit_model(outages: Outages, tick_h: float, labels: Sequence[str]) -> FaultModel:
    groups = group_starts(outages, tick_h)
    design_effect = groups.design_effect if groups else 1.0
    causes = causes_of(outages, labels)
    repairs, gains = _choose_repairs(outages, causes, tick_h, design_effect)

    def with_starts(daily_factors: Floats | None) -> FaultModel:
        spells = Spells(outages, tick_h, design_effect, daily_factors)
        hazards = spells.fit_all()
        model = FaultModel(outages, causes, hazards[0], repairs, groups, bic_gains=gains | _gains_of(hazards))
        return _with_incidents(model, spells.fresh_chances(hazards[0].hazard()))

    model = with_starts(None)
    # In a bad week hosts fail again sooner, which would pass for relapse unless the week is allowed for.
    return with_starts(model.regimes.daily_factors) if model.regimes else model


def _gains_of(hazards: Sequence[HazardFit]) -> dict[str, float | None]:
    def gain(has_it: list[bool]) -> float | None:
        bics = [[fit.bic for fit, has in zip(hazards, has_it, strict=True) if has == want] for want in (0, 1)]
        return min(bics[0]) - min(bics[1]) if bics[1] else None

    return {
        "relapse": gain([fit.phases > 0 for fit in hazards]),
        "lemons": gain([fit.has_lemons for fit in hazards]),
    }


def _with_incidents(model: FaultModel, fresh: Floats) -> FaultModel:
    """Batches, and then regimes, from each outage's chance of being fresh."""
    outages, groups = model.outages, model.groups
    edges_h, start_h = outages.day_edges_h, outages.start_h[outages.begun]
    served_h = np.maximum(outages.fleet_hosts * np.diff(edges_h) - outages.down_host_h(edges_h), 1e-6)
    batches = regimes = None
    if groups:
        weights = np.bincount(groups.of_outages, fresh) / np.bincount(groups.of_outages)
        share_up = min(1.0, served_h.sum() / outages.span_h / outages.fleet_hosts)
        batches = fit_batches(groups, weights, model.hazard.hazard(), share_up, outages.fleet_hosts)
        if batches.bic_gain > 0:
            start_h, fresh = groups.start_h, weights
    if len(served_h) >= LEAST_DAYS:
        regimes = fit_regimes(np.histogram(start_h, edges_h, weights=fresh)[0], served_h)
    gains = {
        "batches": batches.bic_gain if batches else None,
        "regimes": regimes.bic_gain if regimes else None,
    }
    return replace(
        model,
        batches=batches if batches and batches.bic_gain > 0 else None,
        regimes=regimes if regimes and regimes.bic_gain > 0 else None,
        bic_gains=model.bic_gains | gains,
    )


def _choose_repairs(
    outages: Outages, causes: Sequence[Cause], tick_h: float, design_effect: float
) -> tuple[list[DurationFit], dict[str, float | None]]:
    pooled = _fit_repairs(outages, np.flatnonzero(outages.begun), tick_h, design_effect)
    shaped = [fit.bic for fit in pooled if fit is not _exponential(pooled)]
    gains = {
        "repair_shape": _exponential(pooled).bic - min(shaped) if shaped else None,
        "repair_by_cause": None,
    }
    if len(causes) > 1 and all(outages.ended[cause.outages].any() for cause in causes):
        own = [_fit_repairs(outages, cause.outages, tick_h, design_effect)[0] for cause in causes]
        gain = gains["repair_by_cause"] = pooled[0].bic - sum(fit.bic for fit in own)
        if gain > 0:
            return own, gains
    return pooled[:1], gains


def _fit_repairs(outages: Outages, these: Places, tick_h: float, design_effect: float) -> list[DurationFit]:
    ended = outages.ended[these]
    lasted_h = np.minimum(outages.end_h[these], outages.span_h) - outages.start_h[these]
    return fit_durations(lasted_h[ended], lasted_h[~ended], tick_h, design_effect, int(outages.begun.sum()))


def _exponential(fits: Sequence[DurationFit]) -> DurationFit:
    return min(fits, key=lambda fit: len(fit.estimate.theta))

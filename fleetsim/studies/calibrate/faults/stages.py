"""The fit of a log, by maximum likelihood in stages. In each the lowest BIC wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.batch_fit import BatchFit, Groups, fit_batches, group_starts
from fleetsim.models.duration_fit import DurationFit, fit_durations
from fleetsim.models.likelihood import Estimate
from fleetsim.models.outage_history import Outages, Places
from fleetsim.models.regime_fit import LEAST_DAYS, RegimeFit, fit_regimes
from fleetsim.models.relapse_by_cause import fit_relapse_chance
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
    batches: Mapping[str, BatchFit] = field(default_factory=dict)
    """By cause, for those that have batches. They all share one, or each has its own."""
    relapses: Mapping[str, Estimate] = field(default_factory=dict)
    """By cause, if their chances differ from that of `hazard`."""
    regimes: RegimeFit | None = None
    bic_gains: dict[str, float | None] = field(default_factory=dict)
    """What each ingredient gains over the best model without it. None if the log cannot tell."""

    @property
    def has_batches_by_cause(self) -> bool:
        return (self.bic_gains.get("batches_by_cause") or 0) > 0

    @property
    def design_effect(self) -> float:
        return self.groups.design_effect if self.groups else 1.0


def fit_exponential(outages: Outages, tick_h: float) -> FaultModel:
    """The textbook model of two numbers."""
    causes = [Cause("outage", "all", np.flatnonzero(outages.begun))]
    repair = _exponential(_fit_repairs(outages, causes[0].outages, tick_h, 1.0))
    return FaultModel(outages, causes, Spells(outages, tick_h, 1.0, None).fit_plain(), [repair])


def fit_model(outages: Outages, tick_h: float, start_tick_h: float, labels: Sequence[str]) -> FaultModel:
    groups = group_starts(outages, start_tick_h)
    design_effect = groups.design_effect if groups else 1.0
    causes = causes_of(outages, labels)
    repairs, gains = _choose_repairs(outages, causes, tick_h, design_effect)

    def with_starts(daily_factors: Floats | None) -> FaultModel:
        spells = Spells(outages, tick_h, design_effect, daily_factors)
        hazards = spells.fit_all()
        model = FaultModel(outages, causes, hazards[0], repairs, groups, bic_gains=gains | _gains_of(hazards))
        fresh = spells.fresh_chances(hazards[0].hazard())
        return _with_incidents(_with_relapses(model, fresh), fresh)

    model = with_starts(None)
    # In a bad week hosts fail again sooner, which would pass for relapse unless the week is allowed for.
    return with_starts(model.regimes.daily_factors) if model.regimes else model


def _gains_of(hazards: Sequence[HazardFit]) -> dict[str, float | None]:
    def gain(has_it: list[bool]) -> float | None:
        bics = [[fit.bic for fit, has in zip(hazards, has_it, strict=True) if has == want] for want in (0, 1)]
        return min(bics[0]) - min(bics[1]) if bics[1] else None

    return {
        "lemons": gain([fit.has_lemons for fit in hazards]),
        "relapse": gain([fit.phases > 0 for fit in hazards]),
    }


def _with_relapses(model: FaultModel, fresh: Floats) -> FaultModel:
    if not (model.hazard.phases and model.causes[1:]):
        return model
    hazard, effect = model.hazard.hazard(), model.design_effect
    own = {c.name: fit_relapse_chance(model.outages, c.outages, hazard, fresh, effect) for c in model.causes}
    bics = [estimate.bic(len(fresh) / effect) for estimate in own.values()]
    # The shared chance, which these replace, has a ratio of 1.
    gain = Estimate(np.zeros(1), lambda _: 0.0).bic(len(fresh) / effect) - sum(bics)
    return replace(
        model, relapses=own if gain > 0 else {}, bic_gains=model.bic_gains | {"relapse_by_cause": gain}
    )


def _with_incidents(model: FaultModel, fresh: Floats) -> FaultModel:
    """Batches, and then regimes, from each outage's chance of being fresh."""
    outages, groups = model.outages, model.groups
    edges_h, start_h = outages.day_edges_h, outages.start_h[outages.begun]
    served_h = np.maximum(outages.fleet_hosts * np.diff(edges_h) - outages.down_host_h(edges_h), 1e-6)
    share_up = min(1.0, served_h.sum() / outages.span_h / outages.fleet_hosts)
    batches, gains = _choose_batches(model, groups, fresh, share_up) if groups else ({}, {"batches": None})
    if groups and batches:
        start_h, fresh = groups.start_h, groups.mean_of(fresh)
    regimes = None
    if len(served_h) >= LEAST_DAYS:
        regimes = fit_regimes(np.histogram(start_h, edges_h, weights=fresh)[0], served_h)
    return replace(
        model,
        batches=batches,
        regimes=regimes if regimes and regimes.bic_gain > 0 else None,
        bic_gains=model.bic_gains | gains | {"regimes": regimes.bic_gain if regimes else None},
    )


def _choose_batches(
    model: FaultModel, groups: Groups, fresh: Floats, share_up: float
) -> tuple[dict[str, BatchFit], dict[str, float | None]]:
    def fit(weights: Floats) -> BatchFit:
        return fit_batches(
            groups, groups.mean_of(weights), model.hazard.hazard(), share_up, model.outages.fleet_hosts
        )

    shared = fit(fresh)
    if shared.bic_gain <= 0 or not model.causes[1:]:
        return {c.name: shared for c in model.causes if shared.bic_gain > 0}, {"batches": shared.bic_gain}
    begun = np.flatnonzero(model.outages.begun)
    fits = {cause.name: fit(fresh * np.isin(begun, cause.outages)) for cause in model.causes}
    own = {name: each for name, each in fits.items() if each.bic_gain > 0}
    gain = sum(each.bic_gain for each in own.values()) - shared.bic_gain
    return own if gain > 0 else dict.fromkeys(fits, shared), {
        "batches": shared.bic_gain,
        "batches_by_cause": gain,
    }


def _choose_repairs(
    outages: Outages, causes: Sequence[Cause], tick_h: float, design_effect: float
) -> tuple[list[DurationFit], dict[str, float | None]]:
    pooled = _fit_repairs(outages, np.flatnonzero(outages.begun), tick_h, design_effect)
    shaped = [fit.bic for fit in pooled if fit is not _exponential(pooled)]
    gains = {"repair_shape": _exponential(pooled).bic - min(shaped) if shaped else None}
    if len(causes) > 1:
        own = [_fit_repairs(outages, cause.outages, tick_h, design_effect)[0] for cause in causes]
        gain = gains["repair_by_cause"] = pooled[0].bic - sum(fit.bic for fit in own)
        if gain > 0:
            return own, gains
    return pooled[:1], gains


def _fit_repairs(outages: Outages, these: Places, tick_h: float, design_effect: float) -> list[DurationFit]:
    ended = outages.ended[these]
    lasted_h = np.minimum(outages.end_h[these], outages.span_h) - outages.start_h[these]
    if not ended.any():  # The shortest repair time that is plausible: the oldest is about to end.
        ended[lasted_h.argmax()] = True
    return fit_durations(lasted_h[ended], lasted_h[~ended], tick_h, design_effect, int(outages.begun.sum()))


def _exponential(fits: Sequence[DurationFit]) -> DurationFit:
    return min(fits, key=lambda fit: len(fit.estimate.theta))

"""A fitted model as the sections of a scenario, for any values of its parameters."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.batch_fit import batch_law
from fleetsim.models.duration_fit import mixture_draw
from fleetsim.models.likelihood import shares_of
from fleetsim.models.regime_fit import Chain, chain_of
from fleetsim.models.relapse_fit import Hazard
from fleetsim.studies.calibrate.faults.stages import FaultModel

Sections = dict[str, Any]
Thetas = Mapping[str, Floats]
"""The parameters of each stage, by the name under which its errors are written."""

_REGIME_NAMES = {2: ("calm", "storm"), 3: ("calm", "busy", "storm")}


def remedy_of(cause: str) -> str:
    return f"fix_{cause}"


def repair_stages(model: FaultModel) -> list[str]:
    """One for each of `model.repairs`."""
    return [remedy_of(cause.name) for cause in model.causes] if model.repairs[1:] else ["repair"]


def batch_stages(model: FaultModel) -> dict[str, str]:
    """By cause."""
    return {name: f"batches_{name}" if model.has_batches_by_cause else "batches" for name in model.batches}


def relapse_chances(model: FaultModel, thetas: Thetas) -> Floats:
    """One for each cause."""
    if model.relapses:
        return np.array([shares_of(thetas[f"relapse_{name}"])[0] for name in model.relapses])
    return np.full(len(model.causes), model.hazard.hazard(thetas["hazard"]).relapse_chances.sum())


def sections_of(model: FaultModel, thetas: Thetas) -> Sections:
    hazard = model.hazard.hazard(thetas["hazard"])
    chances = relapse_chances(model, thetas)
    fresh = np.exp(thetas["causes"]) * (1 - chances)
    shares = fresh / fresh.sum()
    rates = 24_000 * hazard.rate_per_host_h * math.exp(thetas["bursts"][0]) * shares
    draws = [fit.draw(thetas[stage]) for fit, stage in zip(model.repairs, repair_stages(model), strict=True)]
    names = [cause.name for cause in model.causes]
    # A repair cures whatever waits to relapse, so that each return draws afresh, as the fit supposes.
    cures_all = bool(model.hazard.phases) and len(names) > 1
    faults = {
        name: {
            "rate_per_1000_host_days": float(rate),
            "fixed_by": {remedy_of(each): 1 for each in (names if cures_all else [name])},
            **_recurrence(hazard, remedy_of(name), float(chance)),
        }
        for name, rate, chance in zip(names, rates, chances, strict=True)
    }
    for name, stage in batch_stages(model).items():
        faults[name]["batch_chance"], faults[name]["batch_hosts"] = batch_law(thetas[stage])
    remedies = {remedy_of(name): {"time_h": draws[n % len(draws)]} for n, name in enumerate(names)}
    playbooks = {"playbooks": {name: [remedy_of(name)] for name in names}} if cures_all else {}
    lemons = {"lemon_share": hazard.lemon_share} if hazard.lemon_share else {}
    return {
        "fleet": {"hosts": model.outages.fleet_hosts, **lemons},
        "faults": faults,
        "repair": {"remedies": remedies, **playbooks},
        **({"regimes": _regimes(chain_of(thetas["regimes"]))} if model.regimes else {}),
    }


def _recurrence(hazard: Hazard, remedy: str, relapse_chance: float) -> Sections:
    keys: Sections = {"lemon_factor": hazard.lemon_factor} if hazard.lemon_share else {}
    if len(hazard.relapse_chances):
        keys["relapses"] = {remedy: relapse_chance}
        keys["relapse_h"] = mixture_draw(hazard.relapse_chances, hazard.relapse_means_h)
    return keys


def _regimes(chain: Chain) -> Sections:
    names, regimes = _REGIME_NAMES[len(chain.log_rates)], {}
    for place, (name, jumps) in enumerate(zip(names, chain.jumps_per_day, strict=True)):
        regime: Sections = {"mean_days": float(-1 / jumps[place]), "rate_factor": float(chain.factors[place])}
        if len(names) > 2:
            regime["next"] = {to: float(-jumps[n] / jumps[place]) for n, to in enumerate(names) if to != name}
        regimes[name] = regime
    return regimes

"""What a fit found, as the fields of its result."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fleetsim.studies.calibrate.faults.estimates import value_at
from fleetsim.studies.calibrate.faults.fitted import Fitted
from fleetsim.studies.calibrate.faults.sections import Sections, remedy_of


def cause_rows(fit: Fitted) -> list[dict[str, Any]]:
    model = fit.model
    return [
        {
            "name": cause.name,
            "label": cause.label,
            "outages": len(cause.outages),
            "open": int((~model.outages.ended[cause.outages]).sum()),
            "rate_per_1000_host_days": fit.estimates.interval(partial(_mean_rate, cause.name)),
            "repair_mean_h": fit.estimates.interval(partial(_mean_repair_h, cause.name)),
            "repair_family": model.repairs[place % len(model.repairs)].name,
        }
        for place, cause in enumerate(model.causes)
    ]


def ingredient_rows(fit: Fitted) -> list[dict[str, Any]]:
    found = dict(_found(fit))
    return [
        {"name": name, "kept": name in found, "bic_gain": gain, "found": found.get(name)}
        for name, gain in fit.model.bic_gains.items()
    ]


def _found(fit: Fitted) -> Iterator[tuple[str, str]]:
    model, hazard = fit.model, fit.model.hazard.hazard()
    if model.repairs[1:]:
        yield "repair_by_cause", "each cause has its own"
    if families := {repair.name: None for repair in model.repairs if repair.name != "exponential"}:
        yield "repair_shape", ", ".join(families)
    if model.hazard.phases:
        phases = zip(hazard.relapse_chances, hazard.relapse_means_h, strict=True)
        yield "relapse", "of returns, " + ", ".join(f"{share:.1%} after {_lasting(h)}" for share, h in phases)
    if model.hazard.has_lemons:
        yield "lemons", f"{hazard.lemon_share:.1%} of hosts fail {hazard.lemon_factor:.3g} times as often"
    faults = fit.scenario.faults
    if model.relapses:
        yield "relapse_by_cause", ", ".join(f"{n} {sum(f.relapses.values()):.1%}" for n, f in faults.items())
    laws = {
        name: f"{faults[name].batch_chance:.1%} of incidents take {faults[name].batch_hosts:,.1f} hosts"
        for name in model.batches
    }
    if model.has_batches_by_cause:
        yield "batches", f"in {len(laws)} of {len(faults)} causes"
        yield "batches_by_cause", "; ".join(f"{name}: {law}" for name, law in laws.items()) + " on average"
    elif laws:
        yield "batches", f"{next(iter(laws.values()))} on average"
    if model.regimes:
        each = (f"{r.rate_factor:.3g}x for {r.mean_days:,.1f} days" for r in fit.scenario.regimes.values())
        yield "regimes", "the rate is " + ", or ".join(each)


def _lasting(hours: float) -> str:
    return f"{hours / 24:.3g} days" if hours >= 48 else f"{hours:.2g} h"


def _mean_rate(cause: str, sections: Sections) -> float:
    """Of fresh faults, over lemons and sound hosts."""
    lemon_excess = sections["fleet"].get("lemon_share", 0) * (
        sections["faults"][cause].get("lemon_factor", 1) - 1
    )
    return float(value_at(f"faults.{cause}.rate_per_1000_host_days", sections) * (1 + lemon_excess))


def _mean_repair_h(cause: str, sections: Sections) -> float:
    draw = sections["repair"]["remedies"][remedy_of(cause)]["time_h"]
    return float(draw["mean"] if "mean" in draw else np.dot(draw["weights"], draw["means"]))

"""One scenario, whose replicates are years, to the losses of its mean year and of its rare ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.results.exceedance import Estimate, Stratum, curve_of, is_plain, level_of, mean_of, weights_of
from fleetsim.results.risk_folder import RiskRecord
from fleetsim.sim.streams import ALL_CLUSTERS, Streams
from fleetsim.studies.inputs import Prepared
from fleetsim.studies.risk import doubts
from fleetsim.studies.risk.sampling import SIFTED_A_YEAR, sample_years
from fleetsim.studies.risk.scope import ONCE_IN_YEARS, refuse_uncertainty
from fleetsim.studies.risk.sifting import COUNT, HOURS, harms_of, random_incidents, sift
from fleetsim.studies.risk.years import Years
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool
from fleetsim.version import FORMAT, __version__

_MOST_SIFTED = 1_000_000


def years_to_sift(prepared: Prepared) -> int:
    budget = prepared.run.replicates
    return min(SIFTED_A_YEAR * budget, _MOST_SIFTED) if random_incidents(prepared.setup) else 0


def assess(
    prepared: Prepared,
    on_sifted: Callable[[int], None] = lambda _: None,
    on_year: Callable[[], None] = lambda: None,
) -> RiskRecord:
    asked = prepared.setup.scenario
    refuse_uncertainty(asked)
    prepared = with_warmup(prepared, Pool(prepared.run.workers))
    setup, run = prepared.setup, prepared.run
    years, names = Years(setup, on_year), random_incidents(setup)
    harms = sift(setup, years_to_sift(prepared), on_sifted)
    random = Streams(run.seed, 0, ALL_CLUSTERS).generator("risk")
    strata, simulated, pilot = sample_years(harms, run.replicates, years.simulate, random)
    curve, weights = curve_of(strata), weights_of(strata)
    losses, held = np.concatenate([each.losses for each in strata]), harms_of(setup, simulated.tolist())
    usd_per_h = float(weights @ [years.owning_usd[year] for year in simulated]) / years.installed_h
    in_usd = _with_losses(strata, losses * usd_per_h + [years.spent_usd[year] for year in simulated])
    usd_curve, has_usd = curve_of(in_usd), bool(usd_per_h or any(years.spent_usd.values()))
    levels = {once_in: level_of(strata, curve, once_in) for once_in in ONCE_IN_YEARS}
    rows = {
        "mean": _row(mean_of(strata), mean_of(in_usd) if has_usd else None, _incidents(names, harms, None))
    }
    for once_in, level in levels.items():
        as_bad = {} if level.value is None else _incidents(names, held, weights * (losses >= level.value))
        rows[f"1_in_{once_in}"] = _row(
            level, level_of(in_usd, usd_curve, once_in) if has_usd else None, as_bad
        )
    summary = {
        "format": FORMAT,
        "fleetsim_version": __version__,
        "warnings": [
            *prepared.warnings,
            *doubts.of_levels(levels, run.replicates),
            *doubts.of_saving(names, levels, run.replicates, is_plain=is_plain(strata)),
            *doubts.of_incidents(names, harms, pilot),
            *doubts.of_speeds(setup),
            *doubts.of_clusters(setup, years.tallies),
        ],
        "measure": "lost" if years.has_work else "unavailable",
        "usd_per_hour": usd_per_h if has_usd else None,
        "years": {
            "simulated": run.replicates,
            "pilot": len(pilot),
            "sifted": len(harms),
            "ordinary": round(1 / float(weights @ weights)),
        },
        "losses": rows,
    }
    exceedance = {
        "loss_hours": curve.loss.tolist(),
        "chance": curve.chance.tolist(),
        "chance_low": curve.low.tolist(),
        "chance_high": curve.high.tolist(),
    }
    return RiskRecord(asked, prepared.inputs, summary, exceedance)


def _with_losses(strata: list[Stratum], losses: Floats) -> list[Stratum]:
    each_own = np.split(losses, np.cumsum([len(stratum.losses) for stratum in strata])[:-1])
    return [stratum._replace(losses=own) for stratum, own in zip(strata, each_own, strict=True)]


def _row(hours: Estimate, usd: Estimate | None, incidents: dict[str, Any]) -> dict[str, Any]:
    def ends(estimate: Estimate) -> dict[str, float | None]:
        return {"value": estimate.value, "low": estimate.low, "high": estimate.high}

    return {
        "hours": ends(hours),
        "usd": usd and ends(usd),
        "plain_years": hours.plain_years,
        "incidents": incidents,
    }


def _incidents(names: list[str], harms: Floats, weights: Floats | None) -> dict[str, Any]:
    """What a year held on average, of those that have weight."""
    means = np.average(harms, axis=0, weights=weights).tolist() if names else []
    return {
        name: {"count": of[COUNT], "duration_h": of[HOURS]} for name, of in zip(names, means, strict=True)
    }

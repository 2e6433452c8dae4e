"""How often `calibrate faults` finds the model, and the numbers, behind logs that the simulator wrote.

    uv run python -m benchmarks.fault_fit_recovery [--logs N] [FLEET ...]

Each log passes through a CSV file. A number counts only in the logs whose fit has it in the true form.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.simulated_logs import as_table, simulated_logs
from fleetsim import Scenario
from fleetsim.scenario.merging import merge
from fleetsim.scenario.validation import validate
from fleetsim.studies.calibrate.faults.findings import ingredient_rows
from fleetsim.studies.calibrate.faults.fitted import Fitted
from fleetsim.studies.calibrate.faults.sample import read_sample
from fleetsim.studies.calibrate.faults.study import fit_sample


def _exponential(mean: float) -> dict:
    return {"dist": "exponential", "mean": mean}


def _fleet(fault: dict | None = None, **sections: dict) -> dict:
    """Its names are those that a fit gives."""
    plain = {
        "fleet": {"hosts": 400},
        "faults": {"gpu": {"rate_per_1000_host_days": 5.0, "fixed_by": {"fix_gpu": 1}, **(fault or {})}},
        "repair": {"remedies": {"fix_gpu": {"time_h": _exponential(48.0)}}},
        "run": {"days": 364, "warmup_days": 60},
    }
    return merge(plain, sections)


_RELAPSE = {"relapses": {"fix_gpu": 0.3}, "relapse_h": _exponential(12.0)}
_BATCHES = {"batch_chance": 0.1, "batch_hosts": 4.0}
_REGIMES = {"calm": {"mean_days": 20.0, "rate_factor": 0.5}, "storm": {"mean_days": 4.0, "rate_factor": 3.5}}
_LONG_TAIL = {"fix_gpu": {"time_h": {"dist": "mixture", "weights": [0.7, 0.3], "means": [4.0, 240.0]}}}
FLEETS = {
    "plain": _fleet(),
    "causes": _fleet(
        faults={"nic": {"rate_per_1000_host_days": 2.0, "fixed_by": {"fix_nic": 1}}},
        repair={"remedies": {"fix_nic": {"time_h": {"dist": "lognormal", "mean": 6.0, "sigma": 1.0}}}},
    ),
    "lemons": _fleet({"lemon_factor": 8.0}, fleet={"lemon_share": 0.1}),
    "bursty": _fleet(_RELAPSE | _BATCHES, regimes=_REGIMES, repair={"remedies": _LONG_TAIL}),
}


def fits(truth: Scenario, logs: int) -> Iterator[Fitted]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "outages.csv")
        for log in simulated_logs(truth, logs):
            file.write_text(as_table(log, list(truth.faults)))
            sample = read_sample(file, truth.fleet.hosts)
            yield fit_sample(sample, sample.outages)


def kept(fit: Fitted) -> set[str]:
    return {row["name"] for row in ingredient_rows(fit) if row["kept"]}


def recovered(fit: Fitted, truth: dict) -> dict[str, tuple[float, bool]]:
    """By key: the fitted value over the true one, and whether the interval holds the true one."""
    found = {}
    for key, entry in fit.estimates.intervals().items():
        if true := _in_the_same_form(key.split("."), fit.data, truth):
            found[key] = entry["value"] / true, entry["low"] <= true <= entry["high"]
    return found


def _in_the_same_form(path: list[str], fitted, true) -> float | None:
    for part in path:
        if isinstance(true, list):
            if len(true) != len(fitted):
                return None
            part = int(part)
        elif part not in true or true.get("dist") != fitted.get("dist"):
            return None
        fitted, true = fitted[part], true[part]
    return true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("fleets", nargs="*", metavar="FLEET", help=", ".join(FLEETS))
    parser.add_argument("--logs", type=int, default=40)
    options = parser.parse_args()
    for name in options.fleets or FLEETS:
        models, by_key = Counter(), defaultdict(list)
        for fit in fits(validate(FLEETS[name]), options.logs):
            models[", ".join(sorted(kept(fit))) or "nothing"] += 1
            for key, outcome in recovered(fit, FLEETS[name]).items():
                by_key[key].append(outcome)
        print(f"{name}: kept", "; ".join(f"{model} in {count}" for model, count in models.most_common()))
        for key, outcomes in by_key.items():
            ratios, held = zip(*outcomes, strict=True)
            print(f"  {key:48} {np.median(ratios):.2f} of the truth, held in {sum(held)} of {len(held)}")
        held = [held for outcomes in by_key.values() for _, held in outcomes]
        print(f"  In all, {sum(held)} of {len(held)} intervals hold the truth: {np.mean(held):.0%}")


if __name__ == "__main__":
    main()

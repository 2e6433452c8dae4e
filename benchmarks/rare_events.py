"""`risk` against brute force: agreement, the coverage of its intervals, and the replicates that it saves.

uv run python -m benchmarks.rare_events [--brute 2400] [--years 500] [--repeats 200]

One whole study runs on a seed of its own. The repeated ones simulate nothing: they draw their years, with
replacement, from those of the brute force, whose mean and levels are then the exact answers. Each of those is
there 100 times, with its loss moved by about 3%, so that no estimate is right just because the years are few.
"""

import argparse

import numpy as np

import fleetsim
from fleetsim.results.exceedance import Stratum, curve_of, level_of, mean_of
from fleetsim.studies.inputs import Preparer
from fleetsim.studies.risk.sampling import SIFTED_A_YEAR, sample_years
from fleetsim.studies.risk.sifting import sift
from fleetsim.studies.topology import resolve_scenario

SITE = {
    "fleet": {"hosts": 16, "hosts_per_rack": 4},
    "power": {"racks_per_domain": 1, "recovery": {"boot_min": 20}},
    "grid": {"battery_min": 5, "generators": 1, "start_chance": 0.9, "start_min": 1},
    "incidents": {
        "grid_failure": {
            "per_year": 1,
            "takes": "grid",
            "for_h": {"dist": "lognormal", "mean": 12, "sigma": 1.2},
        },
        "breaker": {
            "per_year": 0.05,
            "takes": "power_domain",
            "for_h": {"dist": "lognormal", "mean": 6, "sigma": 0.8},
        },
    },
    "faults": {"crash": {"rate_per_1000_host_days": 1.5, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": {"dist": "exponential", "mean": 8}}}},
    "jobs": {"train": {"hosts": 14, "checkpoint_min": 30, "restart_min": 10}},
    "costs": {"accelerator_usd": 30000},
}
FIGURES = ("mean", "1_in_10", "1_in_100")


def estimates(strata):
    curve = curve_of(strata)
    return np.array([mean_of(strata), level_of(strata, curve, 10), level_of(strata, curve, 100)], dtype=float)


def exact(losses):
    return np.array([losses.mean(-1), *np.quantile(losses, [0.9, 0.99], axis=-1, method="inverted_cdf")])


def repeat(title, harms, losses, years, count):
    random, truth, found = np.random.default_rng(0), exact(losses), []
    for _ in range(count):
        drawn = random.integers(len(losses), size=years * (SIFTED_A_YEAR + 1))
        sample = sample_years(harms[drawn[: years * SIFTED_A_YEAR]], years, losses[drawn].take, random)
        found.append(estimates(sample.strata))
    sizes = np.geomspace(20, years * SIFTED_A_YEAR, 25).astype(int)
    plain = np.array([exact(random.choice(losses, (400, size))) for size in sizes])
    plain_errors = np.minimum.accumulate(np.sqrt(((plain - truth[:, None]) ** 2).mean(-1)))
    print(f"\n{title}, {count} studies of {years} years")
    print("              bias   error   plain  covered  no bound  as close  claimed")
    for name, own, true, errors in zip(FIGURES, np.swapaxes(found, 0, 1), truth, plain_errors.T, strict=True):
        value, low, high, claimed = own.T
        error = np.sqrt(np.nanmean((value - true) ** 2))
        as_close = np.exp(np.interp(-np.log(error), -np.log(errors), np.log(sizes)))
        of_plain = np.interp(np.log(years), np.log(sizes), errors)
        covered = np.mean((low <= true) & ~(high < true))
        print(
            f"{name:10}{np.nanmean(value) / true - 1:8.1%}{error / true:8.1%}{of_plain / true:8.1%}"
            f"{covered:9.1%}{np.isnan(high).mean():10.0%}{as_close:10,.0f}"
            f"{np.median(np.nan_to_num(claimed)):9,.0f}"
        )


def main():
    parser = argparse.ArgumentParser()
    for flag, default in (("--brute", 2400), ("--years", 500), ("--repeats", 200)):
        parser.add_argument(flag, type=int, default=default)
    args = parser.parse_args()
    scenario = resolve_scenario(SITE | {"run": {"days": 365, "replicates": args.brute, "seed": 1}})
    losses = fleetsim.simulate(scenario).replicates.lost_hours.to_numpy()
    harms = sift(Preparer().prepare(scenario).setup, args.brute)
    study = fleetsim.risk(resolve_scenario(SITE), years=args.years).summary["losses"]
    print(f"Brute force over {args.brute} years, one study of {args.years}, and its plain years")
    for name, brute in zip(FIGURES, estimates([Stratum(len(losses), losses)]), strict=True):
        both = (brute[:3], np.array(list(study[name]["hours"].values()), dtype=float))
        ranges = ("{:10,.0f} ({:,.0f} to {:,.0f})".format(*each) for each in both)
        print(f"{name:10}", *ranges, study[name]["plain_years"])
    repeats(harms, losses, args.years, args.repeats)


def repeats(harms, losses, years, count):
    random = np.random.default_rng(1)
    harms, losses = np.repeat(harms, 100, axis=0), np.repeat(losses, 100)
    losses = losses * random.lognormal(0, 0.03, len(losses))
    level = exact(losses)[2]
    repeat("As simulated", harms, losses, years, count)
    repeat("As simulated", harms, losses, years // 5, count)
    noise = random.gamma(16, level / 4, len(losses))
    repeat("With noise as wide as the loss of one year in 100", harms, losses + noise, years, count)
    hidden = (random.random(len(losses)) < 0.01) * random.exponential(level, len(losses))
    repeat("With such a loss once in 100 years from no incident", harms, losses + hidden, years, count)


if __name__ == "__main__":
    main()

"""How well the simulator agrees with `exact`, on longer runs than the tests can afford.

uv run python -m benchmarks.exact_agreement
"""

import fleetsim
from tests.studies.chains import FAMILIES, coverage, figures, generated

DAYS, SEEDS, INTERVALS = 30, range(2), 200


def main():
    print(
        f"{'chain':26}{'exact':>8}{'simulated':>11}{'std. error':>12}{'errors off':>12}{'worst figure':>14}"
    )
    for family in FAMILIES:
        for seed in SEEDS:
            scenario = generated(family, seed, days=DAYS, warmup_days=5)
            exact, runs = figures(fleetsim.exact(scenario)), fleetsim.simulate(scenario).replicates
            off = {key: (runs[key].mean() - exact[key]) / runs[key].sem() for key in exact if exact[key]}
            print(
                f"{family.__name__:24}{seed:2}{exact['availability']:8.4f}"
                f"{runs.availability.mean():11.4f}"
                f"{runs.availability.sem():12.4f}"
                f"{off['availability']:12.1f}{max(off.values(), key=abs):14.1f}"
            )
    for replicates in (3, 10):
        print(
            f"Coverage of {INTERVALS} intervals of {replicates} runs: {coverage(INTERVALS, replicates):.1%}"
        )


if __name__ == "__main__":
    main()

"""How well the simulator agrees with `exact`, on longer runs than the tests can afford.

uv run python -m benchmarks.exact_agreement
"""

import fleetsim
from tests.studies.chains import FAMILIES, coverage, figures, generated

print(f"{'chain':26}{'exact':>8}{'simulated':>11}{'std. error':>12}{'errors off':>12}{'worst figure':>14}")
for family in FAMILIES:
    for seed in range(2):
        scenario = generated(family, seed, days=30, warmup_days=5)
        exact, runs = figures(fleetsim.exact(scenario)), fleetsim.simulate(scenario).replicates
        off = {name: (runs[name].mean() - exact[name]) / runs[name].sem() for name in exact if exact[name]}
        print(
            f"{family.__name__:24}{seed:2}{exact['availability']:8.4f}{runs.availability.mean():11.4f}"
            f"{runs.availability.sem():12.4f}{off['availability']:12.1f}{max(off.values(), key=abs):14.1f}"
        )
for replicates in (3, 10):
    print(f"Coverage of 200 intervals from {replicates} replicates: {coverage(200, replicates):.1%}")

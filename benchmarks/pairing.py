"""How many times as many replicates unpaired runs need as `compare`, on the shipped policy questions.

    python -m benchmarks.pairing [--replicates 100]

Both sides run once on one seed and once on two. The ratio is that of the variances of their difference.
"""

import argparse

import numpy as np

import fleetsim

QUESTIONS = [
    ("tpu_pod", [], "policy.degraded", ["keep", "evict"], "goodput"),
    ("tpu_pod", [], "policy.degraded", ["evict", "break_even"], "goodput"),
    ("gpu_cluster", [], "jobs.pretrain.checkpoint_min", [10, "auto"], "goodput"),
    ("pcie_offsets", ["run.days=14"], "policy.offsets", ["static", "adaptive"], "useful_steps"),
    ("repair_deadlock", [], "policy.repair", ["retry", "joint"], "goodput"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=100)
    count, random = parser.parse_args().replicates, np.random.default_rng(0)
    print("| Scenario | Question | Metric | Ratio | 95% interval |\n|---|---|---|---|---|")
    for name, words, key, (first, other), metric in QUESTIONS:
        base, paired, unpaired = (
            fleetsim.simulate(
                fleetsim.load_scenario(
                    name, [*words, f"{key}={value}", f"run.seed={seed}", f"run.replicates={count}"]
                )
            )
            .replicates[metric]
            .to_numpy()
            for value, seed in ((first, 0), (other, 0), (other, 1))
        )
        rows = np.vstack([np.arange(count), random.integers(count, size=(2000, count))])
        ratio, *resampled = (unpaired - base)[rows].var(axis=1) / (paired - base)[rows].var(axis=1)
        low, high = np.quantile(resampled, [0.025, 0.975])
        question = f"`{key}={first},{other}`"
        print(f"| `{name}` | {question} | `{metric}` | {ratio:.1f} | {low:.1f} to {high:.1f} |", flush=True)


if __name__ == "__main__":
    main()

"""The share of the best gain that the ridge search finds.

    uv run python -m benchmarks.offset_search

Computes are 12,000 us times a lognormal with sigma 3%, and copies take 300 us. The search was tuned on
seeds from 1000 up, and these are 0 to 29. Exits with 1 if the mean share is under 90% for links of four.
"""

import statistics
import sys
import time
from unittest.mock import patch

import numpy as np

from fleetsim.models.offsets import copy_ends
from fleetsim.studies.offsets import optimize_offsets

COPY_US, SEEDS = 300.0, range(30)
SIZES = ((8, 4), (16, 4), (64, 4), (1024, 4), (64, 2), (64, 8), (64, 16), (128, 64))
ORACLES = ("each finish", "each finish, links not given", "step time only")
BLIND = ((64, 4, ORACLES[0]), (64, 16, ORACLES[0]), (8, 4, ORACLES[2]), (64, 4, ORACLES[2]))
TIMED = ((4096, 4, "ridge"), (16_384, 4, "ridge"), (16_384, 64, "ridge"), (2**20, 4, "exact"))


def computes_us(workers: int, seed: int) -> np.ndarray:
    return 12_000 * np.random.default_rng(seed).lognormal(0, 0.03, workers)


def share(workers: int, per_link: int, kind: str, seed: int) -> float:
    computes = computes_us(workers, seed)

    def oracle(delays_us: dict[int, float]) -> object:
        links = np.reshape(list(delays_us.values()), (-1, per_link)).tolist()
        finishes_us = computes + np.ravel([copy_ends(link, [COPY_US] * per_link) for link in links])
        return finishes_us.max() if kind == "step time only" else finishes_us

    times = dict(enumerate(computes + per_link * COPY_US))
    sharing = {"copy_us": COPY_US, "workers_per_link": per_link}
    found = optimize_offsets(times, oracle=oracle, seed=seed, **({} if "not given" in kind else sharing))
    return found["gain_us"] / optimize_offsets(times, **sharing)["gain_us"]


def blind_share(workers: int, per_link: int, kind: str) -> float:
    """The mean with the regression left out: no move is fitted, and one of the four is picked at random."""
    rng = np.random.default_rng(0)

    def guess(inputs: np.ndarray, outputs: np.ndarray, queries: np.ndarray, penalty: float) -> np.ndarray:
        rows, moves, _ = queries.shape
        return rng.normal(0, 1e6 if moves > 1 else 0, (rows, moves, outputs.shape[2]))

    with patch("fleetsim.models.offset_search.ridge_predictions", guess):
        return statistics.mean(share(workers, per_link, kind, seed) for seed in SEEDS)


def time_s(workers: int, per_link: int, method: str) -> float:
    times = dict(enumerate(computes_us(workers, 0) + per_link * COPY_US))
    started_s = time.process_time()
    optimize_offsets(times, copy_us=COPY_US, workers_per_link=per_link, method=method)
    return time.process_time() - started_s


def main() -> int:
    failed = False
    print("workers, a link: mean share (worst seed) when the oracle gives", " | ".join(ORACLES))
    for workers, per_link in SIZES:
        shares = [[share(workers, per_link, kind, seed) for seed in SEEDS] for kind in ORACLES]
        cells = (f"{statistics.mean(of_kind):.1%} ({min(of_kind):.0%})" for of_kind in shares)
        print(f"{workers}, {per_link}:", " | ".join(cells), flush=True)
        failed |= per_link == 4 and statistics.mean(shares[0]) < 0.9
    for blind in BLIND:
        print("{}, {}, {}, with no regression:".format(*blind), f"{blind_share(*blind):.1%}")
    for case in TIMED:
        print("{:,} workers, {} a link, {}:".format(*case), f"{time_s(*case):.1f} s")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""The request queue beside exact answers and the request-by-request twin, and what a replicate costs.

uv run python -m benchmarks.request_agreement [--requests 1000000] [--all]
"""

import argparse
import itertools
import math
import random
import time

import numpy as np
from joblib import Memory, Parallel, delayed

from fleetsim.models.requests import RequestQueue
from fleetsim.scenario.draws import Exponential, Lognormal
from tests.twin.requests import erlang_c_quantile, fixed_service_quantile, run_requests, settled

LEVELS = [0.5, 0.99]
SLO_MS = 400.0
BATCHES = 8
# Each has a mean of 100 ms.
FIXED, EXPONENTIAL = 100.0, Exponential(dist="exponential", mean=100)
LIGHT = {
    "fixed": FIXED,
    "exponential": EXPONENTIAL,
    "lognormal 1": Lognormal(dist="lognormal", mean=100, sigma=1),
}
TAILS = {
    "light": LIGHT,
    **{f"sigma {s}": {f"lognormal {s}": Lognormal(dist="lognormal", mean=100, sigma=s)} for s in (1.5, 2)},
}


def like(count):
    return ((1.0, count),) if count else ()


def capacity_per_s(slots):
    return sum(10 * count / stretch for stretch, count in slots)


def steady_cases(requests):
    """(group, name, stretches, timeout_ms)"""

    def at(load, slots):
        rate = load * capacity_per_s(slots)
        return [(requests / BATCHES / rate, rate, slots)]

    for count, load in itertools.product([1, 4, 16, 128], [0.5, 0.8, 0.95]):
        yield (
            "steady" if load < 0.9 else "steady at 95%",
            f"{count} slots at {load}",
            at(load, like(count)),
            None,
        )
    unlike = [((1.0, 1), (10.0, 1)), ((0.5, 2), (3.0, 4)), ((1.0, 24), (10.0, 8))]
    for slots, load in itertools.product(unlike, [0.5, 0.9]):
        yield "unlike slots", f"{slots} at {load}", at(load, slots), None
    for count, load, timeout_ms in itertools.product([2, 64], [0.8, 1.0, 1.3], [250, 2000]):
        yield "timeouts", f"{count} slots at {load}, {timeout_ms} ms", at(load, like(count)), timeout_ms


def changing_cases():
    for count, timeout_ms in itertools.product([2, 16, 64], [None, 5000]):
        full, rate = like(count), 10 * count
        calm, after = (20, 0.7 * rate, full), (200, 0.7 * rate, full)
        for group, middle in {
            "failure": [(60, 0.7 * rate, like(count // 2))],
            "overload": [(30, 1.5 * rate, full), (30, 1.1 * rate, full)],
            "outage": [(60, 0.7 * rate, ())],
            "slowdown": [(60, 0.7 * rate, ((1.0, count // 2), (10.0, count // 2)))],
            "near 100%": [(60, 0.99 * rate, full), (60, rate, full)],
            "flapping": [(10, 0.7 * rate, like(n)) for n in [count // 2, count] * 5],
        }.items():
            yield group, f"{count} slots, timeout {timeout_ms}", [calm, *middle, after], timeout_ms
        brief = [(2, *calm[1:]), (1, 0.7 * rate, ()), (8, *calm[1:])]
        yield "brief outage", f"{count} slots, timeout {timeout_ms}", brief, timeout_ms


def model(stretches, service_ms, timeout_ms):
    queue = RequestQueue(service_ms, SLO_MS, timeout_ms)
    for stretch in stretches:
        queue.advance(*stretch)
    page = settled(queue.close()[0])
    return np.array(
        [*page.quantiles_ms(LEVELS), page.within_slo / page.requests, page.timed_out / page.requests]
    )


def twin(stretches, service_ms, timeout_ms, requests):
    """The figures of all runs together, and the P99's standard error, by leaving out a batch at a time."""
    each = sum(duration_s * rate for duration_s, rate, _ in stretches)
    seeds = range(max(BATCHES, round(requests / each)))
    batches, within_slo, timed_out = [[] for _ in range(BATCHES)], 0, 0
    for seed in seeds:
        run = run_requests(stretches, seed, service_ms, SLO_MS, timeout_ms)
        batches[seed % BATCHES].append(np.array(run.latencies_ms))
        within_slo, timed_out = within_slo + run.within_slo, timed_out + run.timed_out
    batches = [np.concatenate(batch) for batch in batches]
    every = np.concatenate(batches)
    without = [np.quantile(np.concatenate(batches[:i] + batches[i + 1 :]), 0.99) for i in range(BATCHES)]
    figures = [*np.quantile(every, LEVELS), within_slo / len(every), timed_out / len(every)]
    return np.array(figures), np.std(np.log(without)) * math.sqrt(BATCHES - 1)


def against_erlang_c():
    worst = 0.0
    for count, load in itertools.product([1, 2, 8, 64, 1000, 10**6], [0.1, 0.5, 0.8, 0.95, 0.99, 0.999]):
        got = model([(1e9, 10 * count * load, like(count))], EXPONENTIAL, None)[:2]
        exact = [100 * erlang_c_quantile(count, load, level) for level in LEVELS]
        worst = max(worst, *abs(got / exact - 1))
    print(f"Erlang C, 1 to 1,000,000 slots at loads of 0.1 to 0.999: P50 and P99 within {worst:.2%}\n")


def against_fixed_service():
    errors = []
    for count, load in itertools.product(
        [1, 2, 4, 8, 16, 32, 128, 1000], [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95]
    ):
        got = model([(1e9, 10 * count * load, like(count))], FIXED, None)[:2]
        errors.append(abs(got / [100 * fixed_service_quantile(count, load, level) for level in LEVELS] - 1))
    p50, p99 = np.max(errors, axis=0)
    print(f"M/D/c, 1 to 1,000 slots at loads of 0.1 to 0.95: P50 within {p50:.2%}, P99 within {p99:.2%}\n")


def against_twin(options):
    cached_twin = Memory(options.cache, verbose=0).cache(twin)
    cases = [*steady_cases(options.requests), *changing_cases()]
    print("Median and worst error: relative for P50 and P99, in points for the shares. Then the worst P99.")
    print(f"{'':26}{'cases':>5}{'P50':>14}{'P99':>14}{'within SLO':>14}{'timed out':>14}")
    for tails, draws in TAILS.items():
        for group in dict.fromkeys(case[0] for case in cases):
            chosen = [
                (f"{kind}, {name}", (stretches, draw, timeout_ms))
                for kind, draw in draws.items()
                for its_group, name, stretches, timeout_ms in cases
                if its_group == group
            ]
            truths = Parallel(options.workers)(delayed(cached_twin)(*c, options.requests) for _, c in chosen)
            errors, lines = [], []
            for (name, case), (truth, noise) in zip(chosen, truths, strict=True):
                got = model(*case)
                errors.append(100 * np.append(got[:2] / truth[:2] - 1, got[2:] - truth[2:]))
                lines.append(f"{name}: {errors[-1][1]:+.1f}%, twin's standard error {noise:.1%}")
            sizes = np.abs(errors)
            cells = "".join(f"{np.median(column):8.1f}{column.max():6.1f}" for column in sizes.T)
            print(
                f"{group + ', ' + tails:26}{len(chosen):5}{cells}  {lines[sizes[:, 1].argmax()]}", flush=True
            )
            if options.all:
                for error, line in zip(errors, lines, strict=True):
                    print(f"{'':31}{''.join(f'{value:+14.1f}' for value in error)}  {line}")


def replicate_s(service_ms, replicas, peak_load, timeout_ms, seed):
    """30 days of 168 hourly loads. 150 times, a replica of 8 slots is down or slow for up to 3 hours."""
    rng, queue = random.Random(seed), RequestQueue(service_ms, SLO_MS, timeout_ms)
    starts_h = [rng.uniform(0, 717) for _ in range(150)]
    faults = [(h, h + rng.uniform(0, 3), rng.choice([None, round(rng.uniform(1, 3), 4)])) for h in starts_h]
    times_h = sorted({*range(721), *(h for fault in faults for h in fault[:2])})
    calls = []
    for start_h, end_h in itertools.pairwise(times_h):
        hour, open_faults = int(start_h), [s for begin, end, s in faults if begin <= start_h < end][:replicas]
        load = peak_load * (0.7 + 0.3 * math.sin(hour % 24 / 3.8)) * (1 - hour // 24 % 7 / 40)
        slots = like(8 * (replicas - len(open_faults))) + tuple(
            (s, 8) for s in sorted(filter(None, open_faults))
        )
        calls.append((end_h, (3600 * (end_h - start_h), 80 * replicas * load, slots)))
    began = time.process_time()
    for end_h, call in calls:
        queue.advance(*call)
        if end_h % 24 == 0:
            for page in queue.turn_page():
                page.quantiles_ms(LEVELS)
    return time.process_time() - began


def costs():
    print("\nProcessor seconds for 30 days: a first replicate, and a second")
    for kind, replicas, peak_load, timeout_ms in itertools.product(
        ["fixed", "lognormal 1"], [4, 1000], [0.8, 1.1], [None, 5000]
    ):
        first, second = (replicate_s(LIGHT[kind], replicas, peak_load, timeout_ms, seed) for seed in (0, 1))
        print(
            f"{kind:12}{replicas:5} replicas, peak {peak_load}, timeout {timeout_ms!s:5}"
            f"{first:6.2f}{second:6.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1_000_000, help="the twin's least, for each case")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--cache", help="a folder that keeps the twin's answers")
    parser.add_argument("--all", action="store_true", help="print every case")
    options = parser.parse_args()
    against_erlang_c()
    against_fixed_service()
    against_twin(options)
    costs()


if __name__ == "__main__":
    main()

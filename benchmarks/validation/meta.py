"""Time to failure by job size, and the effective training time ratio, in Meta's research clusters."""

import math
from itertools import product
from pathlib import Path

from benchmarks.validation.case import Block, Case, Table, side_by_side
from benchmarks.validation.comparison import Basis, Comparison, Estimate, Reference
from benchmarks.validation.runs import Runner, metric

RSC1_PER_1000_HOST_DAYS, RSC2_PER_1000_HOST_DAYS = 6.5, 2.34
GPUS_PER_HOST = 8
MEASURED_8_DAYS, MEASURED_1024_H = 47.7, 7.9
PROJECTED_H = {16_384: Reference.rounded(1.8, 0.1), 131_072: Reference.rounded(0.23, 0.01)}
ETTR_HOSTS = 2000
ETTR_BY_CHECKPOINT_MIN = {60: 0.70, 5: 0.93}
RESTARTS_MIN = (5, 20)

_FAILURES_A_REPLICATE = 250
_LEAST_HOSTS = 128
"""Smaller jobs run in copies, which meet as many failures in fewer days."""


def run(runner: Runner, data: Path) -> list[Block]:
    return [
        "### Time to failure by job size",
        f"""**Source.** Kokolis et al., "Revisiting Reliability in Large-Scale ML Research Clusters", HPCA
        2025, all second-hand: {RSC1_PER_1000_HOST_DAYS} failures per 1,000 host-days in the cluster RSC-1,
        and {GPUS_PER_HOST} GPUs a host. The paper measures the mean time to failure (MTTF) of small jobs,
        and projects that of large ones from the rate. The measured ones have sampling errors that we do not
        know.""",
        "**Assumed.** The rate is constant, hosts fail independently, and a job never lacks a spare.",
        side_by_side(_times_to_failure(runner)),
        *_ettr(runner),
    ]


def _times_to_failure(runner: Runner) -> list[Comparison]:
    rate = RSC1_PER_1000_HOST_DAYS
    rate_of_8 = 1000 / MEASURED_8_DAYS
    rate_of_1024 = 1000 * 24 / MEASURED_1024_H / (1024 / GPUS_PER_HOST)
    reason = f"""No one rate gives both the measured and the projected times. The measured ones imply
        {rate_of_8:.1f} and {rate_of_1024:.1f} per 1,000 host-days, so they probably count stops that the
        {rate} leaves out. fleetsim stops a job only for the faults that you give it."""
    measured_days, measured_h = (
        Reference.rounded(MEASURED_8_DAYS, 0.1),
        Reference.rounded(MEASURED_1024_H, 0.1),
    )
    measured = [
        ("8 GPUs", measured_days, _mttf_h(runner, 8, rate).through(lambda hours: hours / 24), " days"),
        ("1,024 GPUs", measured_h, _mttf_h(runner, 1024, rate), " h"),
        ("1,024 GPUs, at the rate that 8 imply", measured_h, _mttf_h(runner, 1024, rate_of_8), " h"),
    ]
    return [
        *(
            Comparison(f"Measured MTTF, {size}", published, ours, Basis.INDEPENDENT, unit, 2, reason)
            for size, published, ours, unit in measured
        ),
        *(
            Comparison(
                f"Projected MTTF, {gpus:,} GPUs",
                published,
                _mttf_h(runner, gpus, rate),
                Basis.CONSTRUCTION,
                " h",
                3,
            )
            for gpus, published in PROJECTED_H.items()
        ),
    ]


def _mttf_h(runner: Runner, gpus: int, rate_per_1000_host_days: float) -> Estimate:
    hosts = gpus // GPUS_PER_HOST
    copies = max(1, _LEAST_HOSTS // hosts)
    days = 1000 * _FAILURES_A_REPLICATE / (rate_per_1000_host_days * hosts * copies)
    result = runner.crashing_job({"hosts": hosts, "count": copies}, rate_per_1000_host_days, days)
    job_hours = copies * result.scenario.run.days * 24
    return metric(result, "interruptions").through(lambda stops: job_hours / stops if stops else math.inf)


def _ettr(runner: Runner) -> list[Block]:
    failures_per_min = ETTR_HOSTS * RSC1_PER_1000_HOST_DAYS / 1000 / (24 * 60)
    reason = """The paper's figures are estimates from a formula, and we do not know which restart they are
        for. The formula is also of first order: it charges each failure half an interval, which is too much
        when failures come nearly as often as checkpoints."""
    compared, formulas = [], []
    for (checkpoint_min, published), restart_min in product(ETTR_BY_CHECKPOINT_MIN.items(), RESTARTS_MIN):
        job = {"hosts": ETTR_HOSTS, "checkpoint_min": checkpoint_min, "restart_min": restart_min}
        ours = metric(runner.crashing_job(job, RSC1_PER_1000_HOST_DAYS, days=30), "goodput")
        what = f"ETTR, t = {checkpoint_min} min, u = {restart_min} min"
        compared.append(
            Comparison(what, Reference.rounded(published, 0.01), ours, Basis.ASSUMED, "", 3, reason)
        )
        per_interval, per_restart = failures_per_min * checkpoint_min, failures_per_min * restart_min
        first_order = 1 - per_restart - per_interval / 2
        exact = math.exp(-per_restart) * per_interval / math.expm1(per_interval)
        formulas.append((what, f"{first_order:.3f}", f"{exact:.3f}"))
    return [
        "### Effective training time",
        f"""**Source.** The paper's first version, also second-hand, estimates the effective training time
        ratio (ETTR) of a job on {ETTR_HOSTS * GPUS_PER_HOST:,} GPUs, with a checkpoint every t. The paper
        puts a restart, u, at {RESTARTS_MIN[0]} to {RESTARTS_MIN[1]} min.""",
        """**Assumed.** ETTR is our `goodput`, and checkpoints take no time. We run both ends of the range of
        u.""",
        side_by_side(compared),
        "For a job that fails at a rate F, the paper's formula and the exact answer are:",
        Table(("Figure", "1 - F (u + t / 2)", "exp(-F u) F t / (exp(F t) - 1)"), formulas),
    ]


CASE = Case("Meta's research clusters", run)

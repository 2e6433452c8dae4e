"""Llama 3's unplanned stops and effective training time."""

from pathlib import Path

import fleetsim
from benchmarks.validation.case import Block, Case, side_by_side
from benchmarks.validation.comparison import Basis, Comparison, Reference
from benchmarks.validation.meta import RSC1_PER_1000_HOST_DAYS, RSC2_PER_1000_HOST_DAYS
from benchmarks.validation.public_data import FAULT_TRACE, TRACE_DAYS, TRACE_HOSTS
from benchmarks.validation.runs import Runner, metric

HOSTS, DAYS, STOPS, PLANNED_STOPS = 2048, 54, 419, 47
EFFECTIVE_PCT = Reference(low=90)

_OTHER_ASSUMPTIONS = {
    "restarts of 5 min": "jobs.pretrain.restart_min=5",
    "restarts of 20 min": "jobs.pretrain.restart_min=20",
    "a checkpoint every 30 min": "jobs.pretrain.checkpoint_min=30",
    "checkpoints that take 1 s": "jobs.pretrain.checkpoint_write_s=1",
}
_RATES_DIFFER = f"""
    A rate does not carry from one fleet to another: Meta's own two differ by a factor of
    {RSC1_PER_1000_HOST_DAYS / RSC2_PER_1000_HOST_DAYS:.1f}. They have A100s and mixed jobs. Calibrate on your
    own log.
"""


def run(runner: Runner, data: Path) -> list[Block]:
    trace_outages, trace_rate = _trace_outages_and_rate(data)
    shipped = runner.shipped("gpu_cluster")
    stops = Reference.counted(STOPS)
    trace_error = Reference.counted(trace_outages).high / trace_outages - 1
    trace_reason = f"""The trace's rate rests on {trace_outages} outages, so it is uncertain by at least
        {trace_error:.0%}, which our interval leaves out. It also counts failed stress tests and planned
        changes, which need not stop a job."""
    rates = [
        ("Meta's RSC-1", RSC1_PER_1000_HOST_DAYS, _RATES_DIFFER),
        ("Meta's RSC-2", RSC2_PER_1000_HOST_DAYS, _RATES_DIFFER),
        ("the InfiniteHBD trace", trace_rate, trace_reason),
    ]
    own = metric(shipped, "interruptions")
    rows = [Comparison("Stops, at its own rates (`gpu_cluster`)", stops, own, Basis.CONSTRUCTION, decimals=0)]
    for fleet, rate, reason in rates:
        ours = metric(runner.crashing_job({"hosts": HOSTS}, rate, DAYS), "interruptions")
        what = f"Stops, at the rate of {fleet}, {rate:.2f}"
        rows.append(Comparison(what, stops, ours, Basis.INDEPENDENT, decimals=0, if_missed=reason))
    job = shipped.scenario.jobs["pretrain"]
    planned_pct = 100 * PLANNED_STOPS * job.restart_min.mean / (DAYS * 24 * 60)
    effective = {"as shipped": shipped} | {
        what: runner.shipped("gpu_cluster", override, "run.replicates=10")
        for what, override in _OTHER_ASSUMPTIONS.items()
    }
    return [
        f"""**Source.** "The Llama 3 Herd of Models", section 3.3: {STOPS} unplanned stops in {DAYS} days on
        up to 16,384 GPUs, their causes, and the effective training time. The count is one draw, so its
        range is the 95% interval of a Poisson mean.""",
        f"""**Assumed.** All {HOSTS:,} hosts ran throughout. The other fleets' rates, per 1,000 serving
        host-days, strike a job that never lacks a spare. Meta's are second-hand, from [its
        case](#metas-research-clusters). The trace is that of Shou et al., "InfiniteHBD", SIGCOMM 2025.""",
        side_by_side(rows),
        f"""**Assumed.** Effective time is our `goodput`. The {PLANNED_STOPS} planned stops are left out, and
        a restart for each would cost {planned_pct:.1f} points. Detection, spares and repair are those of
        `gpu_cluster`, which restarts in {job.restart_min.mean:g} min on average, and takes
        {job.checkpoint_write_s:g} s for a checkpoint every {job.checkpoint_min:g} min. The later rows each
        change one of these.""",
        side_by_side(_effective_time(what, result) for what, result in effective.items()),
    ]


def _trace_outages_and_rate(data: Path) -> tuple[int, float]:
    """The rate is per 1,000 serving host-days. The replay is never shortened."""
    replayed = Runner().built(
        run={"days": TRACE_DAYS, "replicates": 2},
        fleet={"hosts": TRACE_HOSTS},
        replay={"file": str(FAULT_TRACE.under(data))},
    )
    if not (outages := metric(replayed, "faults").value):
        raise fleetsim.InputError(f"{FAULT_TRACE.under(data)}: holds no outage.")
    serving_host_days = TRACE_HOSTS * TRACE_DAYS * metric(replayed, "availability").value
    return round(outages), 1000 * outages / serving_host_days


def _effective_time(what: str, result: fleetsim.Result) -> Comparison:
    reason = """We have no figures for Llama 3's restarts and checkpoints. So the published time bounds them,
        and does not test the model."""
    ours = metric(result, "goodput", 100)
    return Comparison(f"Effective time, {what}", EFFECTIVE_PCT, ours, Basis.ASSUMED, "%", if_missed=reason)


CASE = Case("Llama 3", run, [FAULT_TRACE])

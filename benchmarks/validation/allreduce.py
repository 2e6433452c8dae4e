"""AllReduce with a slow host, round a failed optical switch, and in real logs."""

from itertools import product
from pathlib import Path

import fleetsim
from benchmarks.validation import nccl_logs
from benchmarks.validation.case import Block, Case, Cell, Table, side_by_side
from benchmarks.validation.comparison import MEASURED_WITHIN, Basis, Comparison, Estimate, Reference
from benchmarks.validation.runs import HEALTHY, Runner, metric, rise_pct
from fleetsim.models.allreduce import MOST_SEGMENTS

RIG_HOSTS, RIG_PAYLOAD_GBIT_S, RIG_MIB = 5, 23.5, 256
RIG_RING_MS, RIG_OPTCC_MS, RIG_UNTUNED_FACTOR = 293.9, 187.7, 1.468
OPTCC_OVERHEAD_PCT, EARLIER_OVERHEAD_PCT = Reference(2, 6), 57
REROUTED_STEP_PCT = Reference(0.5, 8.6)

_NEVER_H = 1000
"""Longer than a healthy run."""


def run(runner: Runner, data: Path) -> list[Block]:
    return [*_measured_rig(), *_simulated_paper(), *_failed_switch(runner), *nccl_logs.held_out(data)]


def _measured_rig() -> list[Block]:
    seconds = fleetsim.allreduce(
        hosts=RIG_HOSTS,
        gbyte=RIG_MIB * 2**20 / 1e9,
        accelerators=1,
        nics=2,  # Losing one of two stands for the halved link.
        nic_gbit_s=RIG_PAYLOAD_GBIT_S / 2,
        nics_down=[1],
    )["seconds"]
    times = [
        Comparison(
            what,
            Reference.within(measured_ms, MEASURED_WITHIN),
            Estimate.exact(1000 * seconds[algorithm]),
            Basis.INDEPENDENT,
            " ms",
        )
        for what, algorithm, measured_ms in (
            ("A ring", "ring", RIG_RING_MS),
            ("OptCC, with buffers cut to 512 KiB", "optcc", RIG_OPTCC_MS),
        )
    ]
    untuned = Comparison(
        "OptCC with NCCL's default buffers, over a healthy ring",
        Reference.within(RIG_UNTUNED_FACTOR, MEASURED_WITHIN),
        Estimate.exact(seconds["optcc"] / seconds["healthy_ring"]),
        Basis.INDEPENDENT,
        " times",
        3,
        f"""Default buffers leave that pipeline few segments, and its stages wait for one another. Ours takes
        the best number of segments up to {MOST_SEGMENTS}, so it stands for a tuned implementation.""",
    )
    return [
        "### One host at half bandwidth, measured",
        f"""**Source.** The design log of an NCCL fork (GitHub `1WesleyYou/nccl` at 06f629c,
        `docs/optcc/DESIGN.md`): {RIG_HOSTS} hosts emulated in containers, whose links carry
        {RIG_PAYLOAD_GBIT_S} Gbit/s of payload, one of them half that, and {RIG_MIB} MiB to reduce. It is one
        small rig, and no reviewed paper. Our OptCC-style pipeline has its stages from that fork's comments,
        but takes no timing from it. The last row compares the time that each added byte takes.""",
        f"""**Assumed.** No latency. We allow a measured time {MEASURED_WITHIN:.0%} either way, here and
        below.""",
        side_by_side([*times, untuned], against="Measured"),
        """In one production study ("Greyhound", ATC 2025, second-hand), slow networks were nearly all
        congestion, which fleetsim does not model.""",
    ]


def _simulated_paper() -> list[Block]:
    reason = f"""The paper's range is for sizes that we do not know. At half bandwidth the lower bound itself
        is 1 / (hosts - 1), so no algorithm reaches 6% below 18 hosts. On many hosts the bound nears 0, and
        ours nears the {100 / MOST_SEGMENTS:.2f}% that its {MOST_SEGMENTS} segments cost."""
    rows: list[tuple[Cell, ...]] = []
    for lost, hosts in product((1, 2, 4), (8, 32, 64)):
        pct = fleetsim.allreduce(hosts=hosts, gbyte=1, nics_down=[lost])["overhead_pct"]
        optcc = Estimate.exact(pct["optcc"])
        verdict = Comparison("OptCC-style", OPTCC_OVERHEAD_PCT, optcc, Basis.ASSUMED, if_missed=reason)
        ours = (f"{pct[name]:.2f}" for name in ("lower_bound", "ring", "r2ccl", "optcc"))
        rows.append((str(lost), str(hosts), *ours, verdict))
    header = ("NICs lost of 8", "Hosts", "Lower bound", "Ring", "R2CCL-style", "OptCC-style", "Its verdict")
    return [
        "### Lost NICs, beside another simulator",
        f"""**Source.** The abstract and opening of the OptCC paper (arXiv 2606.01680) report, from
        simulation, {OPTCC_OVERHEAD_PCT.low} to {OPTCC_OVERHEAD_PCT.high}% over a healthy ring for losses of
        up to half a host's bandwidth, and up to {EARLIER_OVERHEAD_PCT}% for earlier schemes.""",
        f"""**Assumed.** The numbers of hosts, one of them degraded, {MOST_SEGMENTS} segments and no
        latency, so this is no reproduction. That the {EARLIER_OVERHEAD_PCT}% is R2CCL's is our guess, from
        the match at 8 hosts, so it gets no verdict. Ours, in percent, from `fleetsim allreduce --hosts P
        --gbyte 1 --nics-down D`:""",
        Table(header, rows),
    ]


def _failed_switch(runner: Runner) -> list[Block]:
    healthy = runner.shipped("tpu_pod", *HEALTHY)
    rerouted = runner.shipped(
        "tpu_pod",
        *HEALTHY,
        f"+repair.remedies.mend_switch={{time_h: {_NEVER_H}}}",
        "+fabric_faults.switch={unit: switch, remedy: mend_switch, at_h: [0]}",
    )
    ours, share_pct = rise_pct(healthy, rerouted, "step_mean_s"), metric(healthy, "comm_fraction", 100).value
    least_pct, most_pct = (share_pct * end / ours.value for end in REROUTED_STEP_PCT[:2])
    return [
        "### Round a failed optical switch",
        """**Source.** Zu et al., "Resiliency at Scale", NSDI 2024, table 3, second-hand: the range over its
        jobs.""",
        f"""**Assumed.** The largest job of `tpu_pod`, which spends {share_pct:.0f}% of a step in AllReduce,
        and [our model of a lost link](model.md#step-time).""",
        side_by_side([Comparison("A step is longer by", REROUTED_STEP_PCT, ours, Basis.ASSUMED, "%")]),
        f"""This is a weak test: any job with {least_pct:.1f}% to {most_pct:.0f}% of its step in AllReduce
        would pass it.""",
    ]


CASE = Case("AllReduce under degradation", run, nccl_logs.FILES)

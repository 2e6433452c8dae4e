"""The optical fabric's share of a pod's power, and the energy that a slower fabric costs."""

import math
from pathlib import Path

import fleetsim
from benchmarks.validation.case import Block, Case, side_by_side
from benchmarks.validation.comparison import Basis, Comparison, Estimate, Reference
from benchmarks.validation.runs import HEALTHY, Runner, mean_of, metric, rise_pct

FABRIC_POWER_PCT = Reference(high=3)
JOB_SLOWER_PCT = 10
CHIP_LEAST_W, CHIP_MEAN_W = 90, 170
INFINIBAND_FACTOR = Reference(1.8, 2.4)

_PODS = ("tpu_pod", "tpu_pod_infiniband")
_NIC_GBIT_S, _HOP_US = 200, 5
_CHIPS_PER_ISLAND = (4, 8)


def run(runner: Runner, data: Path) -> list[Block]:
    optical, slower = (runner.shipped(name) for name in _PODS)
    power, replicates = optical.scenario.power, optical.replicates
    share_pct = mean_of(100 * power.network_w * replicates["pue"] / (1e6 * replicates["mean_power_mw"]))
    longer_pct = rise_pct(optical, slower, "step_mean_s")
    published = [
        Comparison(
            "The optical fabric's share of power", FABRIC_POWER_PCT, share_pct, Basis.CONSTRUCTION, "%", 2
        ),
        Comparison(
            "A step on the slower fabric is longer by",
            Reference.rounded(JOB_SLOWER_PCT, 1),
            longer_pct,
            Basis.CONSTRUCTION,
            "%",
            2,
        ),
    ]
    least_pct = JOB_SLOWER_PCT * CHIP_LEAST_W / CHIP_MEAN_W
    implied = []
    for waiting_w in (CHIP_LEAST_W, CHIP_MEAN_W):
        chips_alone = (*HEALTHY, "power.host_w=0", f"power.waiting_w={waiting_w}")
        before, after = (runner.shipped(name, *chips_alone) for name in _PODS)
        what, ours = (
            f"More energy a step, waiting at {waiting_w} W",
            rise_pct(before, after, "energy_per_step_j"),
        )
        implied.append(
            Comparison(what, Reference(least_pct, JOB_SLOWER_PCT), ours, Basis.CONSTRUCTION, "%", 2)
        )
    return [
        f"""**Source.** The abstract of Jouppi et al. bounds the optical fabric's power. Their section 7.3,
        second-hand, has a job as little as about {JOB_SLOWER_PCT}% slower on Infiniband. Google's Cloud TPU
        v4 documentation gives a chip {CHIP_LEAST_W} W at least, and {CHIP_MEAN_W} W on average.""",
        f"""**Assumed.** The fabric's {power.network_w / 1000:g} kW and the job's step in `tpu_pod` were
        chosen to fit those figures. [network-energy.md](model/network-energy.md#what-is-assumed) has the
        other assumptions, and the result for whole hosts.""",
        side_by_side(published),
        f"""For the energy that a slower fabric costs we have **no published figure to test against**. The
        figures above imply a range for chips alone, if they draw their mean and spend the added time at
        {CHIP_LEAST_W} to {CHIP_MEAN_W} W. Ours are for a healthy pod, whose chips compute at
        {power.busy_w:g} W:""",
        side_by_side(implied, against="Implied"),
        *_infiniband(runner),
    ]


def _infiniband(runner: Runner) -> list[Block]:
    healthy = runner.shipped("tpu_pod", *HEALTHY)
    job, torus_s = healthy.scenario.jobs["pretrain"], metric(healthy, "allreduce_mean_s").value
    reason = """We do not have the layout that the paper assumed, and the answer follows the bandwidth of an
        island. Our torus is also a best case, and links inside an island cost nothing here."""
    rows = []
    for island in _CHIPS_PER_ISLAND:
        switched_s = fleetsim.allreduce(
            hosts=math.prod(job.shape) // island,
            gbyte=job.gradient_gbyte,
            accelerators=island,
            nics=island,
            nic_gbit_s=_NIC_GBIT_S,
            latency_us=_HOP_US,
        )["seconds"]["ring"]
        what, ours = f"AllReduce, islands of {island} chips", Estimate.exact(switched_s / torus_s)
        rows.append(Comparison(what, INFINIBAND_FACTOR, ours, Basis.ASSUMED, " times", 2, reason))
    return [
        """Section 7.3 also says how many times as long an AllReduce takes on Infiniband.
        `tpu_pod_infiniband` takes its speed from that figure, so to test it we time the same job's AllReduce
        on a switched fabric.""",
        f"""**Assumed.** A ring through islands of directly linked chips, with one NIC of {_NIC_GBIT_S}
        Gbit/s a chip and {_HOP_US} us a hop.""",
        side_by_side(rows),
    ]


CASE = Case("The fabric's energy", run)

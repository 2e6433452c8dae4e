"""Signs that what sets a job's step is not what its author thinks."""

from collections.abc import Iterator

from fleetsim.models.allreduce import fabric_of
from fleetsim.results.tally import Tally
from fleetsim.scenario.geometry import footprint_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import job_entry, policy_of

_LONGEST_USUAL_HOP_US = 14  # The most that NCCL's own estimate gives a hop between hosts.


def long_hops(scenario: Scenario) -> Iterator[str]:
    """A latency from `calibrate nccl` holds fixed costs, which must not be paid for more hops than it had."""
    network, fabric = scenario.network, fabric_of(scenario.fleet, scenario.network)
    if network.kind != "switched" or network.latency_us <= _LONGEST_USUAL_HOP_US:
        return
    for name, job in scenario.jobs.items():
        hosts = footprint_of(scenario, job_entry(scenario, name)).hosts // job.hosts_per_replica
        chunk_s = (
            job.gradient_gbyte * 1e9 / job.hosts_per_replica / hosts / (fabric.nics * fabric.nic_bytes_s)
        )
        if hosts > 1 and (network.collective != "ring" or fabric.latency_s > chunk_s / 4):
            yield (
                f"network.latency_us is {network.latency_us:g}, which is long for a hop, and it weighs on "
                f"the job '{name}'. If it was fitted to a log, it holds only for a ring of that log's hosts."
            )
            return


def absurd_offsets(scenario: Scenario, tally: Tally) -> Iterator[str]:
    for name in scenario.jobs:
        if any(gain < -10 for gain in tally.values("jobs", name, "offset_gain")):
            key, _ = policy_of(scenario, job_entry(scenario, name), "offsets")
            yield f"{key} made the steps of '{name}' ten times as long or more. Are its offsets in seconds?"

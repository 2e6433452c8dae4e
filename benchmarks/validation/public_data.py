"""The public files that the cases read, and where to get them."""

from pathlib import Path
from typing import NamedTuple


class DataFile(NamedTuple):
    name: str
    """Its path in the folder of public data."""
    repository: str
    commit: str
    upstream: str
    """Its path in that GitHub repository."""

    def under(self, data: Path) -> Path:
        return data / self.name


HOW_TO_GET = (
    "Each file is in a public GitHub repository. Of a source under nccl-tests, keep only the output of "
    "all_reduce_perf."
)

FAULT_TRACE = DataFile(
    "infinitehbd-faults/fault_trace.json", "stepfun-ai/InfiniteHBD-Trace", "7aacdc8", "fault_trace.json"
)
# The trace names only the hosts that failed, so its size comes from its README.
TRACE_HOSTS, TRACE_DAYS = 400, 349

_RUN = (
    "benchmarks/example-cluster01/nccl-benchmark-results/multi-node/runs/20260129-180219/without-debug/logs"
)
A100_1X8 = DataFile(
    "nccl-tests/a100-1x8-nvswitch.txt",
    "microsoft/superbenchmark",
    "700d6501",
    "tests/data/nccl_allreduce.log",
)
A100_2X8 = DataFile(
    "nccl-tests/a100-2x8-hdr.txt", "NVIDIA/deepops", "3957a42f", "docs/k8s-cluster/nvidia-network-operator.md"
)
V100_2X8 = DataFile(
    "nccl-tests/v100-2x8-roce.txt", "NVIDIA/deepops", "3957a42f", "docs/k8s-cluster/roce-perf-k8s.md"
)
H100_2X8 = DataFile(
    "nccl-tests/h100-2x8-p5-efa.txt",
    "aws-samples/awsome-distributed-training",
    "7217859f",
    "micro-benchmarks/nccl-tests/README.md",
)
H100_10X1 = DataFile(
    "nccl-tests/h100-10x1.txt", "xxrjun/nccl-tests-cluster", "455de4f", f"{_RUN}/nccl_N10_G1.log"
)
H100_10X8 = DataFile(
    "nccl-tests/h100-10x8.txt", "xxrjun/nccl-tests-cluster", "455de4f", f"{_RUN}/nccl_N10_G8.log"
)

"""Amdahl's law for a slower fabric: only the share of a run that is communication stretches."""


def share_of(job_slowdown: float, comm_slowdown: float) -> float:
    return (job_slowdown - 1) / (comm_slowdown - 1)


def slowdown_of(share: float, comm_slowdown: float) -> float:
    return 1 + share * (comm_slowdown - 1)

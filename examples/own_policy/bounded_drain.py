"""A drain policy that spares the job what it can, within a bound on the repair's wait."""

from collections.abc import Callable

from fleetsim import DrainView


def bounded_drain(max_wait_h: float = 4) -> Callable[[DrainView], str]:
    """The factory. Its keywords are the parameters that a scenario may give."""
    if not max_wait_h >= 0:
        raise ValueError(f"max_wait_h should be 0 or more, not {max_wait_h}")

    def decide(view: DrainView) -> str:
        if view.until_end_h <= max_wait_h:
            return "job_end"  # It costs the job nothing.
        if view.until_checkpoint_h <= max_wait_h:
            return "checkpoint"  # It costs a restart, but no extra write.
        return "now"

    return decide

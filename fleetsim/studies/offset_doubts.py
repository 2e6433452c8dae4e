"""Signs that the times or the oracle behind a set of start offsets are not what they should be."""

from collections.abc import Iterator
from itertools import pairwise

from fleetsim.readers.step_times import StepTimes, rank_of, shown


def doubts_about_times(times_us: StepTimes, per_link: int) -> Iterator[str]:
    if (longest_s := max(times_us.values()) / 1e6) >= 1000:
        yield f"The slowest time is {longest_s:,.0f} s. Check the unit, which the name of the field gives."
    if times_us.skewed is not None:
        yield (
            f"A few long steps put the mean of rank {shown(times_us.skewed)} over 20% above its median. "
            "Leave out warm-up steps."
        )
    if len(times_us) > 1 and min(times_us.values()) > 0.999 * max(times_us.values()):
        yield (
            "All times are within 0.1% of each other. If the clock was stopped after a barrier or the "
            "gradient AllReduce, they show the wait for the slowest rank, and not each rank's own work."
        )
    numbers = [number for rank in times_us if isinstance(number := rank_of(rank, "times"), int)]
    before = [number - number % per_link - 1 for number in numbers[:1]]  # A log may start at any whole link.
    missing = next((low + 1 for low, high in pairwise(before + numbers) if high > low + 1), None)
    if per_link > 1 and missing is not None:
        yield (
            f"Rank {missing} has no time. Links are filled from the ranks that have one, so if it exists, "
            "later ranks are on the wrong links."
        )


def doubts_about_oracle(
    measured_us: float, baseline_us: float, found_us: float, again_us: float
) -> Iterator[str]:
    if not 0.5 <= baseline_us / measured_us <= 2:
        yield (
            f"With no delays the oracle gives a step of {baseline_us:g} us, but the slowest measured time is "
            f"{measured_us:g} us. Check that both are in microseconds."
        )
    if abs(again_us - found_us) > 1e-9 * found_us:
        yield (
            f"The oracle scored the best schedule at {found_us:g} us, and then at {again_us:g} us. The gain "
            "rests on the second, and is as noisy. Average more steps in each call."
        )

"""What misleads when runs with different shifts stand side by side."""

from collections.abc import Sequence

from fleetsim.studies.inputs import Prepared


def of_a_cut_week(runs: Sequence[Prepared]) -> list[str]:
    first, *others = ([own.scenario.repair.shifts for own in each.clusters] for each in runs)
    is_cut = any(
        each.run.days % 7 and each.run.warmup_days and part.price_usd
        for each in runs
        for own in each.clusters
        for part in own.scenario.parts.values()
    )
    if not is_cut or all(shifts == first for shifts in others):
        return []
    return [
        "The shifts differ, and run.days is not a whole number of weeks. A crew that leaves swaps for Monday "
        "then pays for one weekend's parts too many, which can outweigh its wages. To compare costs, set "
        "run.days to a multiple of 7."
    ]

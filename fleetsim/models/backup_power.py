"""What batteries and generators make of a failure of the grid."""

import math
from collections.abc import Iterator

from fleetsim.scenario.changes import Window
from fleetsim.scenario.site import Grid


def shortfalls(grid: Grid, start_h: float, end_h: float, running: int) -> Iterator[Window]:
    """The times in which the site has less than all its power, and the share that it has.

    Batteries carry everything at first. Then the generators that are `running` do what they can.
    """
    flat_h, online_h = start_h + grid.battery_min / 60, start_h + grid.start_min / 60
    dry_h = online_h + (math.inf if grid.fuel_h is None else grid.fuel_h)
    share = running / grid.generators_needed
    for from_h, until_h, left in ((start_h, online_h, 0.0), (online_h, dry_h, share), (dry_h, end_h, 0.0)):
        window = Window(max(from_h, flat_h), min(until_h, end_h), left)
        if window.start_h < window.end_h and left < 1:
            yield window

"""The points that a command's comma-separated values make."""

import os

from fleetsim.cli import hydra_bridge
from fleetsim.cli.request import Request, parse_request, unquote
from fleetsim.errors import InputError
from fleetsim.scenario.extending import read_scenario
from fleetsim.studies import sweeps


def points_of(request: Request, verb: str, most: int = sweeps.MAX_POINTS) -> list[sweeps.Point]:
    """The command line's keys take the place of the same keys of a named sweep."""
    named = parse_request(hydra_bridge.experiment_words(request.experiment, request.hydra))
    scenarios = request.scenario or named.scenario
    if scenarios is None:
        raise InputError(f"scenario: is required, as in {verb} scenario=tpu_pod policy.degraded=keep,evict.")
    preset, given = (
        [hydra_bridge.values_of(word, sweeps.MAX_POINTS + 1) for word in source.overrides]
        for source in (named, request)
    )
    axes = [axis for axis in preset if all(axis[0].key != other[0].key for other in given)] + given
    names = [scenarios] if os.path.isfile(scenarios) else [unquote(n.strip()) for n in scenarios.split(",")]
    return sweeps.plan_points({name: read_scenario(name) for name in names}, axes, {}, most)

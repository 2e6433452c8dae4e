"""The most replicates that a study gives one scenario."""

from fleetsim.scenario.expected import expected_events
from fleetsim.sim.cluster import Setup
from fleetsim.studies.inputs import Prepared

_OF_A_LARGE, _OF_A_SMALL = 500, 4000
_EVENTS = 200_000
"""About a minute and a half of one core."""


def most_replicates(prepared: Prepared) -> int:
    """`auto` goes by the work in a replicate, and never by the clock, so that results repeat."""
    run = prepared.run
    if run.max_replicates != "auto":
        return max(run.max_replicates, run.replicates)
    affordable = int(_EVENTS / sum(map(_events, prepared.clusters))) // 100 * 100
    return max(_OF_A_LARGE, min(affordable, _OF_A_SMALL), run.replicates)


def _events(own: Setup) -> float:
    """A day's books cost about as much as a fault. Requests and unlike workers cost far more."""
    scenario = own.scenario
    if scenario.services or any(job.has_unlike_workers for job in scenario.jobs.values()):
        return _EVENTS
    a_day = 1 + sum(each.jobs_per_day for each in scenario.queue.classes.values())
    days = max(1.0, scenario.run.days + scenario.run.known_warmup_days)
    logged = len(own.log) + len(own.job_log.submit_h)
    return days * a_day + logged + sum(count for _, count in expected_events(scenario))

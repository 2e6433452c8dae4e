"""The clusters of a result. `record.whole` has their size, but not their network or power."""

from typing import Any, NamedTuple

from fleetsim.results.record import RunRecord
from fleetsim.scenario.federation import Federation, Member

SITE_METRICS = (
    "goodput",
    "availability",
    "utilization",
    "mean_power_mw",
    "peak_power_mw",
    "pue",
    "throttled_share",
    "energy_mwh",
    "cost_usd",
    "cost_per_useful_hour_usd",
)
"""The columns of a table of sites."""


class Site(NamedTuple):
    name: str
    scenario: Member
    summary: dict[str, Any]
    details: dict[str, Any]


def sites_of(record: RunRecord) -> list[Site]:
    """Empty for a scenario of one plain cluster."""
    if not isinstance(record.scenario, Federation):
        return []
    return [
        Site(name, member, record.summary["clusters"][name], record.details["clusters"][name])
        for name, member in record.scenario.clusters.items()
    ]

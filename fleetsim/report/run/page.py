"""A run as one HTML page."""

import plotly.graph_objects as go

from fleetsim.report import words
from fleetsim.report.pages import render
from fleetsim.report.run import (
    charts,
    finish,
    job_words,
    pod_map,
    power_charts,
    repair_charts,
    site_charts,
    workload_charts,
)
from fleetsim.report.run.chain import chain_of
from fleetsim.report.sites import SITE_METRICS, sites_of
from fleetsim.results.record import RunRecord
from fleetsim.scenario.schema import headline_job, headline_service

_TILES = (
    "goodput",
    "slo_attainment",
    "request_p99_ms",
    "wait_mean_h",
    "availability",
    "recovery_h",
    "step_p99_s",
    "offset_gain",
    "energy_mwh",
    "peak_power_mw",
    "throttled_share",
    "cost_usd",
    "cost_per_useful_hour_usd",
)
_OF_JOBS = (
    "goodput",
    "interruptions",
    "evictions",
    "preemptions",
    "finish_days",
    "step_p50_s",
    "step_p99_s",
    "allreduce_mean_s",
    "comm_fraction",
    "offset_gain",
    "energy_per_step_j",
    "cost_per_step_usd",
)


def run_page(record: RunRecord) -> str:
    summary, sites = record.summary, sites_of(record)
    figures = {
        "finish": charts.finished_by(record),
        "budget": charts.time_budget(record),
        "goodput": charts.daily(record, "goodput"),
        "hosts": charts.hosts_by_state(record),
        "backlog": repair_charts.backlog(record),
        "blocked": repair_charts.blocked(record),
        "waits": repair_charts.waits(record),
        "technicians": repair_charts.technicians(record),
        "stock": repair_charts.stock(record),
        "tail": charts.percentiles(record, "step_tail_s", "steps", "step time", "s"),
        "request_tail": charts.percentiles(record, "request_tail_ms", "requests", "latency", "ms"),
        "daily_request_p99": charts.daily(record, "request_p99_ms"),
        "daily_slo": charts.daily(record, "slo_attainment"),
        "jobs_waiting": charts.daily(record, "jobs_waiting"),
        "wait_by_size": workload_charts.wait_by_size(record),
        "goodput_by_size": workload_charts.goodput_by_size(record),
        "cascade_sizes": workload_charts.cascade_sizes(record),
        "branching": workload_charts.branching(record),
        **_power_figures(record),
        **_site_figures(record),
    }
    return render(
        "run.html",
        figures,
        title=words.title(record.whole) or "A fleetsim run",
        warnings=summary["warnings"],
        record=record,
        summary=summary,
        headline=headline_job(record.whole),
        service=headline_service(record.whole),
        pods=pod_map.maps_of(record),
        pod_width=pod_map.WIDTH,
        tiles=[t for t in _TILES if summary["metrics"].get(t, {}).get("mean") or t == "availability"],
        job_metrics=[
            m
            for m in _OF_JOBS
            if any(
                m in job and job[m]["mean"] is not None and not words.is_unset(m, job[m])
                for job in summary["jobs"].values()
            )
        ],
        sizes={name: job_words.size(record, name) for name in summary["jobs"]},
        collectives=job_words.collectives(record),
        sites=sites,
        site_metrics=words.telling([site.summary["metrics"] for site in sites], SITE_METRICS),
        accelerators=record.whole.fleet.accelerators,
        finishes=finish.percentiles(record),
        finish_notes=finish.notes(record),
        chain=chain_of(record),
    )


def _power_figures(record: RunRecord) -> dict[str, go.Figure | None]:
    cap_kw = None if sites_of(record) else record.whole.power.cap_kw
    return {
        "power": power_charts.trace(record.details.get("power", {}), cap_kw, record.whole.run.days),
        "daily_power": power_charts.daily_power(record),
        "daily_throttled": charts.daily(record, "throttled_share"),
        "daily_pue": power_charts.daily_pue(record),
        "daily_energy": charts.daily(record, "energy_mwh"),
        "energy": power_charts.breakdown(record.summary["energy_mwh"], "MWh"),
        "costs": power_charts.breakdown(record.summary["cost_usd"], "$"),
    }


def _site_figures(record: RunRecord) -> dict[str, go.Figure | None]:
    """A site's own chart goes by its number, which keeps users' names out of the page's ids."""
    sites, days = sites_of(record), record.whole.run.days
    return {
        "site_work": site_charts.useful_work(record),
        "site_power": site_charts.power(record),
        "site_costs": site_charts.costs(sites),
        **{
            f"power_{number}": power_charts.trace(site.details["power"], site.scenario.power.cap_kw, days)
            for number, site in enumerate(sites)
        },
    }

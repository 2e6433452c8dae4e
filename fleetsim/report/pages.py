"""A result as one HTML page that needs no network."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from fleetsim.report import charts, finish, pod_map, repair_charts, sweep_view, words, workload_charts
from fleetsim.report.chain import chain_of
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import Row
from fleetsim.scenario.geometry import footprint_of
from fleetsim.scenario.schema import Scenario, headline_job, headline_service
from fleetsim.scenario.workloads import job_entry
from fleetsim.version import __version__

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
    "offset_gain",
    "energy_per_step_j",
)
_OF_SWEEPS = (
    "goodput",
    "fleet_goodput",
    "availability",
    "interruptions",
    "useful_steps",
    "finish_days",
    "step_p99_s",
    "allreduce_mean_s",
    "offset_gain",
    "offset_loss_share",
    "energy_mwh",
)


def run_page(record: RunRecord) -> str:
    summary = record.summary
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
        "energy": charts.energy(record),
        "daily_energy": charts.daily(record, "energy_mwh"),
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
        pod=pod_map.map_of(record),
        pod_width=pod_map.WIDTH,
        tiles=[t for t in _TILES if summary["metrics"].get(t, {}).get("mean") or t == "availability"],
        job_metrics=[
            m
            for m in _OF_JOBS
            if any(job.get(m, {}).get("mean") is not None for job in summary["jobs"].values())
        ],
        sizes={name: _size(record.whole, name) for name in summary["jobs"]},
        finishes=finish.percentiles(record),
        finish_notes=finish.notes(record),
        chain=chain_of(record),
    )


def sweep_page(rows: Sequence[Row]) -> str:
    title = f"A sweep over {', '.join(words.varied_keys(rows))}"
    rows, axes = sweep_view.by_field(rows)
    first = sweep_view.lead_metrics(rows)
    first += ["useful_steps", "offset_gain"] if words.steps_differ(rows) else []
    metrics = words.sweep_metrics(
        rows, list(dict.fromkeys([*first, *_OF_SWEEPS, *words.repair_metrics(rows)]))
    )
    keys = words.varied_keys(rows)
    return render(
        "sweep.html",
        {name: charts.sweep_metric(rows, axes, name, large=name == metrics[0]) for name in metrics},
        title=title,
        warnings=words.sweep_warnings(rows),
        rows=rows,
        keys=keys,
        fixed={key: value for key, value in rows[0]["overrides"].items() if key not in keys},
        metrics=metrics,
    )


def _size(scenario: Scenario, job: str) -> str:
    copies, hosts = (
        scenario.jobs[job].count,
        words.counted(footprint_of(scenario, job_entry(scenario, job)).hosts, "host"),
    )
    return hosts if copies == 1 else f"{copies} x {hosts}"


@cache
def _templates() -> Environment:
    """It keeps each template that it has compiled."""
    return Environment(
        loader=PackageLoader("fleetsim.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, figures: dict[str, go.Figure | None], **context: Any) -> str:
    return (
        _templates()
        .get_template(template)
        .render(
            figures={name: figure.to_plotly_json() for name, figure in figures.items() if figure is not None},
            plotly_js=get_plotlyjs(),
            version=__version__,
            words=words,
            **context,
        )
    )

"""A run as one screen of text."""

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report import words
from fleetsim.report.run import finish
from fleetsim.report.sites import sites_of
from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.results.record import RunRecord
from fleetsim.scenario.schema import headline_job, headline_service

_OF_REPAIR = (
    "false_alarms",
    "good_parts_swapped",
    "wrong_hosts_blamed",
    "hosts_retired",
    "deadlocks",
    "livelocks",
    "joint_repairs",
)
_OF_OFFSETS = ("offset_gain", "offset_loss_share")
_OF_SCHEDULING = (
    "job_moves",
    "resizes",
    "quarantines",
    "preemptions",
    "branching_ratio",
    "second_hand_loss_share",
)
_OF_REQUESTS = (
    "request_p50_ms",
    "request_p99_ms",
    "worst_day_request_p99_ms",
    "slo_attainment",
    "timeout_share",
)
_OF_QUEUE = ("utilization", "jobs_submitted", "jobs_completed", "wait_mean_h", "wait_p99_h")
_OF_SITE = ("energy_mwh", "peak_power_mw", "throttled_share", "cost_usd", "cost_per_useful_hour_usd")
_UNLESS_ZERO = (*_OF_REPAIR, *_OF_OFFSETS, *_OF_SCHEDULING, *_OF_SITE)
_ON_SCREEN = (
    "goodput",
    "worst_week_goodput",
    "availability",
    "accelerator_availability",
    "hosts_down_p99",
    "recovery_h",
    *_OF_REPAIR,
    "interruptions",
    *_OF_QUEUE,
    *_OF_SCHEDULING,
    *_OF_REQUESTS,
    "useful_steps",
    "finish_days",
    "step_p50_s",
    "step_p99_s",
    "step_p999_s",
    *_OF_OFFSETS,
    *_OF_SITE,
)
_BY_SITE = {
    "goodput": "goodput",
    "availability": "hosts up",
    "peak_power_mw": "peak power",
    "cost_usd": "cost",
    "cost_per_useful_hour_usd": "a useful h",
}
_MOST_SITES, _MOST_PARTS = 12, 4


def run_screen(record: RunRecord) -> RenderableType:
    title = words.title(record.whole)
    return Group(
        *([plain_text(title, "bold")] if title else []),
        Text(words.scope(record)),
        Text(),
        _metrics(record),
        Text(),
        *_finish(record),
        *_sites(record),
        _budgets(record),
        *_breakdowns(record),
        *warning_lines(record.summary["warnings"]),
    )


def _metrics(record: RunRecord) -> Table:
    several = record.whole.run.replicates > 1
    ranges = {"95% interval": words.interval, "spread, P5 to P95": words.spread} if several else {}
    table = new_table(Column(""), Column("mean", justify="right"), *map(Column, ranges))
    metrics = record.summary["metrics"]
    for name in filter(metrics.__contains__, _ON_SCREEN):
        entry, (label, unit, _) = metrics[name], words.METRICS[name]
        if entry["mean"] is None or (name in _UNLESS_ZERO and not entry["mean"]):
            continue
        if name == "accelerator_availability" and not _hosts_are_unlike(record):
            continue
        if name in _OF_QUEUE and not record.whole.queue.has_jobs:
            continue
        if name.startswith("request_"):
            label = f"{label} ({headline_service(record.whole)})"
        if name.startswith(("step_", "finish_", "useful_")):
            label = f"{label} ({headline_job(record.whole)})"
        mean = Text(words.amount(entry["mean"], unit), "bold")
        table.add_row(
            plain_text(label), mean, *(Text(text_of(entry, unit), "dim") for text_of in ranges.values())
        )
    return table


def _hosts_are_unlike(record: RunRecord) -> bool:
    """In how many working accelerators they have."""
    sizes = {site.scenario.fleet.accelerators_per_host for site in sites_of(record)}
    return len(sizes) > 1 or bool(record.summary["host_states"]["serving.partial"]["mean"])


def _sites(record: RunRecord) -> list[RenderableType]:
    if not (sites := sites_of(record)):
        return []
    names = words.telling([site.summary["metrics"] for site in sites], list(_BY_SITE))
    headers = ["accelerators", *(_BY_SITE[name] for name in names)]
    table = new_table(
        Column("Site", overflow="fold"), *(Column(h, justify="right", no_wrap=True) for h in headers)
    )
    for site in sites[:_MOST_SITES]:
        entries = {name: site.summary["metrics"][name] for name in names}
        cells = (
            "" if words.is_unset(n, e) else words.amount(e["mean"], words.METRICS[n].unit)
            for n, e in entries.items()
        )
        table.add_row(plain_text(site.name), words.amount(site.scenario.fleet.accelerators), *cells)
    more = [Text(f"The report has all {len(sites)} sites.", "dim")] if len(sites) > _MOST_SITES else []
    return [table, *more, Text()]


def _breakdowns(record: RunRecord) -> list[Text]:
    """A line each, with the largest parts."""
    lines = []
    for label, table in (("Energy", "energy_mwh"), ("Cost", "cost_usd")):
        shares = list(words.parts_of(record.summary.get(table, {})).items())
        if rest := shares[_MOST_PARTS:]:
            shares[_MOST_PARTS:] = [("other", sum(share for _, share in rest))] if len(rest) > 1 else rest
        parts = ", ".join(f"{name} {'<1%' if share < 0.005 else f'{share:.0%}'}" for name, share in shares)
        lines += [Text.assemble((f"{label + ':':8}", "bold"), parts)] if shares else []
    return [Text(), *lines] if lines else []


def _finish(record: RunRecord) -> list[RenderableType]:
    percentiles = finish.percentiles(record)
    table = new_table(
        Column(plain_text(f"Finish of {headline_job(record.whole)}")),
        Column("after", justify="right"),
        Column("95% interval"),
    )
    for label, value, interval in percentiles:
        table.add_row(label, Text(value, "bold"), Text(interval, "dim"))
    notes = (Text(note, "yellow") for note in finish.notes(record))
    return [table, *notes, Text()] if percentiles else []


def _budgets(record: RunRecord) -> Table:
    table = new_table(
        Column("Where the time went", no_wrap=True),
        Column("jobs' time", justify="right"),
        Column("all time", justify="right"),
        Column("", style="dim"),
    )
    for heading, meaning in words.HEADINGS.items():
        entries = [record.summary[budget].get(heading) for budget in ("goodput_budget", "time_budget")]
        means = [entry["mean"] if entry else None for entry in entries]
        if any(means):
            table.add_row(heading, *("" if mean is None else words.share(mean) for mean in means), meaning)
    return table

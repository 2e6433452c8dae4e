"""The queue's, the cascades' and the services' pages of a closed ledger to figures."""

import math
from collections import defaultdict
from collections.abc import Iterable

from fleetsim.models.durations import Durations
from fleetsim.scenario.schema import Scenario, headline_service
from fleetsim.sim.figures import Daily, Tables, ratio, shares
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.workload_books import CascadeBooks, JobAccount

_REQUEST_PERCENTILES = {"request_p50_ms": 0.5, "request_p99_ms": 0.99}
_OF_HEADLINE_SERVICE = (*_REQUEST_PERCENTILES, "worst_day_request_p99_ms", "slo_attainment", "timeout_share")
_TAIL_LEVELS = (0.1, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999)


def workload_metrics(scenario: Scenario, ledger: Ledger) -> dict[str, float]:
    of_jobs = [*ledger.accounts.values(), *ledger.queued.values()]
    of_all, books = [*of_jobs, *ledger.services.values()], ledger.cascades
    queue, has_queue = _of_queued(ledger.queued.values()), scenario.queue.has_jobs
    waiting = sum(day.jobs_waiting_h for day in ledger.days) / (scenario.run.days * 24)
    cascades = {
        "preemptions": _count(of_all, "preempted"),
        "cascades": books.by_size.total(),
        "cascade_size_mean": ratio(
            sum(n * count for n, count in books.by_size.items()), books.by_size.total()
        ),
        "cascade_size_max": max(+books.by_size, default=0),
        "branching_ratio": _branching(books, 0),
        "second_hand_loss_share": ratio(books.second_hand_h, books.first_hand_h + books.second_hand_h),
    }
    headline = headline_service(scenario)
    service = _of_service(scenario, ledger, headline) if headline else {}
    is_elastic = any(
        job.min_size_share < 1 for job in (*scenario.jobs.values(), *scenario.queue.classes.values())
    )
    return {
        "interruptions": _count(of_all, "interrupted"),
        "evictions": _count(of_all, "evicted"),
        "jobs_completed": _count(of_jobs, "finished"),
        "job_moves": _count(of_jobs, "moved"),
        "jobs_submitted": queue["jobs_submitted"] if has_queue else math.nan,
        "jobs_waiting": waiting if has_queue else math.nan,
        **{name: queue[name] for name in ("wait_mean_h", "wait_p50_h", "wait_p99_h")},
        "resizes": _count(of_jobs, "shrunk", "grown") if is_elastic else math.nan,
        "quarantines": _count(of_jobs, "quarantined") if scenario.scheduler.quarantine.crashes else math.nan,
        **(dict.fromkeys(cascades, math.nan) if scenario.scheduler.preempt_after_h is None else cascades),
        **{name: service.get(name, math.nan) for name in _OF_HEADLINE_SERVICE},
    }


def workload_tables(scenario: Scenario, ledger: Ledger) -> dict[str, Tables]:
    """Those with a row of figures for each name."""
    by_size, by_class = defaultdict(list), defaultdict(list)
    for (name, up_to), account in sorted(ledger.queued.items(), key=lambda item: item[0][1]):
        by_size[str(up_to)].append(account)
        by_class[name].append(account)
    books = ledger.cascades
    generations = sorted(books.jobs_by_generation) if scenario.scheduler.preempt_after_h is not None else []
    return {
        "services": {name: _of_service(scenario, ledger, name) for name in ledger.services},
        "job_classes": {name: _of_queued(by_class[name]) for name in scenario.queue.all_classes},
        "job_sizes": {size: _of_queued(accounts) for size, accounts in by_size.items()},
        "cascade_generations": {
            str(g): {"jobs": books.jobs_by_generation[g], "branching_ratio": _branching(books, g)}
            for g in generations
        },
    }


def workload_details(scenario: Scenario, ledger: Ledger) -> Tables:
    """What the report draws besides."""
    sizes: dict[str, float] = defaultdict(float)
    for size, count in sorted((+ledger.cascades.by_size).items()):
        sizes[str(1 << (size - 1).bit_length())] += count
    tables = {"cascade_sizes": sizes}
    if headline := headline_service(scenario):
        tail_ms = ledger.services[headline].latencies.quantiles_ms(_TAIL_LEVELS)
        tables["request_tail_ms"] = dict(zip(map(str, _TAIL_LEVELS), tail_ms, strict=True))
    return tables


def workload_by_day(scenario: Scenario, days: list[Day]) -> Daily:
    columns: Daily = {}
    if scenario.queue.has_jobs:
        columns["jobs_waiting"] = [day.jobs_waiting_h / day.hours for day in days]
    service = headline_service(scenario) or ""
    return columns | {
        name: [day.requests[service][name] for day in days] for name in days[0].requests.get(service, ())
    }


def _count(accounts: Iterable[JobAccount], *events: str) -> int:
    return sum(account.counts[event] for account in accounts for event in events)


def _branching(books: CascadeBooks, generation: int) -> float:
    jobs = books.jobs_by_generation
    return ratio(jobs.get(generation + 1, 0), jobs.get(generation, 0))


def _of_queued(accounts: Iterable[JobAccount]) -> dict[str, float]:
    accounts, waits_h = list(accounts), Durations()
    for account in accounts:
        waits_h.merge(account.waits_h)
    open_h = [age_h for account in accounts for age_h in account.open_waits_h]
    submitted = _count(accounts, "submitted")
    return {
        "goodput": shares(account.time.budget() for account in accounts).get("useful", math.nan),
        "useful_hours": max(0.0, sum(account.time.held["useful"] for account in accounts)),
        "jobs_submitted": submitted,
        "jobs_completed": _count(accounts, "finished"),
        "interruptions": _count(accounts, "interrupted"),
        "preemptions": _count(accounts, "preempted"),
        "wait_mean_h": ratio(sum(account.waited_h for account in accounts), submitted),
        "wait_p50_h": waits_h.quantile(0.5, open_h),
        "wait_p99_h": waits_h.quantile(0.99, open_h),
    }


def _of_service(scenario: Scenario, ledger: Ledger, name: str) -> dict[str, float]:
    account, daily_ms = ledger.services[name], (day.requests[name]["request_p99_ms"] for day in ledger.days)
    latencies, held = account.latencies, account.time.held
    busy_h = sum(
        held[h] for h in ("useful", "slow_network", "stragglers", "stale_offsets", "corrupted", "lost_work")
    )
    percentiles_ms = latencies.quantiles_ms(list(_REQUEST_PERCENTILES.values()))
    return {
        "requests": latencies.requests,
        **dict(zip(_REQUEST_PERCENTILES, percentiles_ms, strict=True)),
        "worst_day_request_p99_ms": max((ms for ms in daily_ms if not math.isnan(ms)), default=math.nan),
        "slo_attainment": ratio(latencies.within_slo, latencies.requests),
        "timeout_share": ratio(latencies.timed_out, latencies.requests),
        "replica_availability": min(
            1.0, (busy_h + account.headroom) / account.asked_h(scenario.run.days * 24)
        ),
        "slot_utilization": ratio(busy_h, busy_h + account.headroom),
        "interruptions": account.counts["interrupted"],
    }

"""A closed ledger to the figures of one replicate."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar, cast

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.scenario.schema import Scenario, headline_job
from fleetsim.sim.figures import ByDay, Daily, Figures, Tables, ratio, shares_of
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.repair_measures import repair_by_day, repair_tables
from fleetsim.sim.site_measures import power_by_day, site_tables
from fleetsim.sim.states import SERVING, WAITING, State
from fleetsim.sim.workload_books import JobAccount
from fleetsim.sim.workload_measures import (
    workload_by_day,
    workload_details,
    workload_metrics,
    workload_tables,
)

_Share = TypeVar("_Share", float, Floats)

_DOWN = [state for state in State if state not in SERVING]
_WAITING = [state for state in State if state in WAITING]
_STEP_PERCENTILES = {"step_p50_s": 0.5, "step_p99_s": 0.99, "step_p999_s": 0.999}
_TAIL_LEVELS = (0.01, 0.1, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999)
_OF_HEADLINE_JOB = (
    "useful_steps",
    "finish_days",
    "step_mean_s",
    *_STEP_PERCENTILES,
    "allreduce_mean_s",
    "comm_fraction",
    "offset_gain",
    "offset_loss_share",
    "retunes",
    "energy_per_step_j",
    "cost_per_step_usd",
)


class _Budgets(NamedTuple):
    """Named as the summary's tables."""

    host_states: ByDay
    time_budget: ByDay
    goodput_budget: ByDay


def measure(scenario: Scenario, ledger: Ledger, recovery_h: float) -> tuple[Figures, Daily]:
    budgets = _Budgets(
        ByDay([day.host_h for day in ledger.days]),
        ByDay([day.time_budget() for day in ledger.days]),
        ByDay([day.jobs.budget() for day in ledger.days]),
    )
    return _figures(scenario, ledger, budgets, recovery_h), _daily(scenario, ledger.days, budgets)


def _figures(scenario: Scenario, ledger: Ledger, budgets: _Budgets, recovery_h: float) -> Figures:
    days, headline = ledger.days, headline_job(scenario)
    # A cluster that stood by unused is paid for by the jobs of the others.
    markup = sum(ledger.cost_usd.values()) / ledger.borne_usd if ledger.borne_usd > 0 else 0.0
    jobs = {name: _job_metrics(scenario, name, account, markup) for name, account in ledger.accounts.items()}
    tables = {name: by_day.shares() for name, by_day in budgets._asdict().items()}
    site = site_tables(ledger)
    # A week that all jobs leave early is no whole one: a single bad hour could be all of it.
    # The first week always counts, or the replicates that finish soonest would have no figure.
    ends_days = [job["finish_days"] for job in jobs.values()]
    ends_days += [a.last_finish_h / 24 if a.is_done else math.inf for a in ledger.queued.values()]
    ends_days += [math.inf] * ledger.jobs_to_come
    busy_days = max(ends_days) if ends_days and all(map(math.isfinite, ends_days)) else scenario.run.days
    busy_days = max(busy_days, min(7, scenario.run.days))
    mondays = range(0, 7 * math.floor(busy_days / 7 + 1e-12), 7)
    weekly = [budgets.goodput_budget.shares(monday, monday + 7)["useful"] for monday in mondays]
    open_ages_h = [scenario.run.days * 24 - since_h for since_h in ledger.out_since_h.values()]
    repair = repair_tables(scenario, ledger)
    tables["metrics"] = {
        "goodput": tables["goodput_budget"]["useful"],
        "fleet_goodput": tables["time_budget"]["useful"],
        "worst_week_goodput": min((g for g in weekly if not math.isnan(g)), default=math.nan),
        "availability": 1 - float(_share_down(tables["host_states"])),
        "accelerator_availability": 1 - tables["time_budget"]["unavailable"],
        "hosts_down_p99": ledger.hosts_down.quantile(0.99),
        "utilization": min(1.0, sum(tables["time_budget"][heading] for heading in days[0].held())),
        "faults": sum(day.faults for day in days),
        **workload_metrics(scenario, ledger),
        "repair_p50_h": ledger.repairs_h.quantile(0.5, open_ages_h),
        "repair_p99_h": ledger.repairs_h.quantile(0.99, open_ages_h),
        "recovery_h": recovery_h,
        "repair_backlog": _backlog(scenario, tables["host_states"]),
        **repair.pop("metrics"),
        **{name: jobs[headline][name] if headline else math.nan for name in _OF_HEADLINE_JOB},
        **site.pop("metrics"),
    }
    tables |= {**site, **repair, **_quarters(len(days), budgets), **workload_details(scenario, ledger)}
    tables["faults"] = {**dict.fromkeys(scenario.faults, 0), **ledger.faults}
    tables["moves"] = {f"{old} {new}": count for (old, new), count in ledger.moves.items()}
    if headline:
        tail_s = ledger.accounts[headline].steps.quantiles_s(_TAIL_LEVELS)
        tables["step_tail_s"] = dict(zip(map(str, _TAIL_LEVELS), tail_s, strict=True))
    figures: Figures = {(table, name): value for table, row in tables.items() for name, value in row.items()}
    for table, rows in {"jobs": jobs, **workload_tables(scenario, ledger)}.items():
        figures |= {(table, row, name): value for row in rows for name, value in rows[row].items()}
    return figures


def _daily(scenario: Scenario, days: list[Day], budgets: _Budgets) -> Daily:
    host_states, time_budget = budgets.host_states.daily_shares(), budgets.time_budget.daily_shares()
    down = _share_down(host_states)
    return {
        "goodput": budgets.goodput_budget.daily_shares()["useful"],
        "fleet_goodput": time_budget["useful"],
        "availability": 1 - down,
        "hosts_down": down * scenario.fleet.hosts,
        "faults": [day.faults for day in days],
        "interruptions": [day.interruptions for day in days],
        **power_by_day(days),
        "repair_backlog": _backlog(scenario, host_states),
        **repair_by_day(scenario, days),
        **workload_by_day(scenario, days),
        **{f"host_states.{state}": shares for state, shares in host_states.items()},
        **{f"time_budget.{heading}": shares for heading, shares in time_budget.items()},
    }


def _share_down(host_states: Mapping[str, _Share]) -> _Share:
    return cast(_Share, np.minimum(1.0, sum([host_states[state] for state in _DOWN])))


def _backlog(scenario: Scenario, host_states: Mapping[str, _Share]) -> _Share:
    return cast(_Share, scenario.fleet.hosts * sum([host_states[state] for state in _WAITING]))


def _quarters(days: int, budgets: _Budgets) -> Tables:
    """Two figures in each quarter of the run, which show whether a replicate keeps to a level of its own."""
    spans = {
        str(number): (number * (days // 4), (number + 1) * (days // 4)) for number in range(4) if days >= 4
    }
    return {
        "availability_by_quarter": {
            name: 1 - float(_share_down(budgets.host_states.shares(*span))) for name, span in spans.items()
        },
        "goodput_by_quarter": {
            name: budgets.goodput_budget.shares(*span)["useful"] for name, span in spans.items()
        },
    }


def _job_metrics(scenario: Scenario, name: str, account: JobAccount, markup: float) -> dict[str, float]:
    spec, time = scenario.jobs[name], account.time
    # Taking all work back can leave a trace of rounding, which must not pass for steps.
    steps_kept = account.steps_kept if account.steps_kept > 1e-12 * account.steps_run else 0.0
    finish_days = math.nan if spec.steps is None or account.is_done else math.inf
    if account.is_done and account.counts["finished"]:  # A global job may have left, or never have come.
        finish_days = account.last_finish_h / 24
    percentiles_s = account.steps.quantiles_s(list(_STEP_PERCENTILES.values()))
    return {
        "goodput": shares_of(time.budget())["useful"],
        "interruptions": account.counts["interrupted"],
        "evictions": account.counts["evicted"],
        "preemptions": math.nan
        if scenario.scheduler.preempt_after_h is None
        else account.counts["preempted"],
        "jobs_completed": account.counts["finished"],
        "useful_steps": steps_kept,
        "finish_days": finish_days,
        "step_mean_s": ratio(account.running_h * 3600, account.steps_run),
        **dict(zip(_STEP_PERCENTILES, percentiles_s, strict=True)),
        "allreduce_mean_s": ratio(account.allreduce_s, account.steps_run),
        "comm_fraction": ratio(account.exposed_s, account.running_h * 3600),
        **_of_offsets(scenario, name, account),
        "energy_per_step_j": ratio(account.energy_j, steps_kept),
        "cost_per_step_usd": ratio(account.cost_usd * markup, steps_kept),
    }


def _of_offsets(scenario: Scenario, name: str, account: JobAccount) -> dict[str, float]:
    figures = {
        "offset_gain": ratio(account.saved_h - account.retuning_h, account.running_h + account.saved_h),
        "offset_loss_share": ratio(account.steps_slowed, account.steps_run),
        "retunes": account.counts["retuned"],
    }
    return figures if scenario.jobs[name].shares_links else dict.fromkeys(figures, math.nan)

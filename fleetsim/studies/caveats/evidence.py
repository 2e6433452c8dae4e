"""Figures that the run, or its log, holds too little for."""

import math
from collections.abc import Iterator

from fleetsim.results.tally import Tally
from fleetsim.scenario.effects import random_faults
from fleetsim.scenario.fabric import fabric_faults_per_h
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.uncertainty import dangling_keys, is_uncertain
from fleetsim.sim.cluster import Setup

TOO_FEW = 10
_FEW_FOR_UNCERTAINTY = 20


def seldom_seen(scenario: Scenario, tally: Tally) -> list[str]:
    """The random faults that came too seldom to estimate, each with its count."""
    of_fabric = [name for name in scenario.fabric_faults if fabric_faults_per_h(scenario, name)]
    seen = {name: sum(tally.values("faults", name)) for name in (*random_faults(scenario), *of_fabric)}
    return [f"{name} ({count:.0f})" for name, count in seen.items() if count < TOO_FEW]


def rare_faults(scenario: Scenario, tally: Tally) -> Iterator[str]:
    if rare := seldom_seen(scenario, tally):
        yield (
            f"Faults seen too seldom, over all replicates, to estimate their effect: {', '.join(rare)}. "
            f"Raise run.replicates or run.days."
        )


def hidden_figures(scenario: Scenario, tally: Tally) -> Iterator[str]:
    def hidden(*path: str) -> str | None:
        values = tally.values(*path)
        return f"{values.count(math.inf)} of {len(values)} replicates" if math.inf in values else None

    for job in scenario.jobs:
        if where := hidden("jobs", job, "finish_days"):
            yield f"The job '{job}' did not finish in {where}, so finish_days has no mean."
        steps = tally.values("jobs", job, "useful_steps")
        if starved := steps.count(0):
            yield (
                f"The job '{job}' kept no step in {starved} of {len(steps)} replicates. "
                f"Its figures for a step may leave those out."
            )
    # Any busy fleet has a few repairs open at the end, and a null repair_p99_h misleads nobody.
    medians_h = tally.values("metrics", "repair_p50_h")
    if medians_h.count(math.inf) > len(medians_h) / 2:
        where = hidden("metrics", "repair_p50_h")
        yield f"So many repairs were still open at the end that they hide even repair_p50_h in {where}."
    if where := hidden("metrics", "wait_p99_h"):
        also = " and wait_p50_h" if hidden("metrics", "wait_p50_h") else ""
        yield f"Jobs still waiting at the end hide wait_p99_h{also} in {where}, and wait_mean_h is too low."
    for service in scenario.services:
        for name in ("request_p99_ms", "worst_day_request_p99_ms"):
            if where := hidden("services", service, name):
                yield f"Requests to '{service}' still waiting at the end hide its {name} in {where}."
    if where := hidden("metrics", "recovery_h"):
        yield f"The fleet had not recovered from its incidents in {where}, so recovery_h has no mean."


def replay(setup: Setup) -> Iterator[str]:
    log, run = setup.log, setup.scenario.run
    if setup.scenario.replay.file and not log:
        yield "replay.file holds no outages."
    yield from (f"replay.file {note}" for note in log.notes)
    if endless := (log.end_h == math.inf).sum():
        yield f"{endless} of the outages in replay.file have no end, so their hosts never come back."
    if late := (log.start_h >= run.days * 24).sum():
        yield f"{late} of the {len(log)} outages in replay.file start after run.days has ended."
    elif log and (last_days := log.end_h.max() / 24) + 1 < 0.8 * run.days:
        yield f"replay.file ends after {last_days:.3g} days, so the rest of run.days has no logged outages."


def uncertain_keys(scenario: Scenario) -> Iterator[str]:
    if dangling := dangling_keys(scenario):
        more = f" and {len(dangling) - 3} more" if dangling[3:] else ""
        yield f"uncertainty does nothing for keys that hold no number: {', '.join(dangling[:3])}{more}."
    if is_uncertain(scenario) and scenario.run.replicates < _FEW_FOR_UNCERTAINTY:
        yield (
            f"With uncertainty, an interval needs 4 replicates, and is wider than it need be with fewer than "
            f"{_FEW_FOR_UNCERTAINTY}. Raise run.replicates, or set uncertainty=null."
        )


def unmet_plans(scenario: Scenario, tally: Tally) -> Iterator[str]:
    """What the scenario set out, and the run did not get to."""
    if waiting := max(tally.values("surprises", "jobs_not_started_at_once")):
        yield f"The jobs do not all fit at once: {waiting:.0f} began by waiting, which lowers goodput."
    if waiting := max(tally.values("surprises", "replicas_not_started_at_once")):
        yield (
            f"The replicas do not all fit: {waiting:.0f} began by waiting, so their services lack slots. "
            f"At equal priority, jobs are placed first."
        )
    if missed := max(tally.values("surprises", "scripted_faults_missed")):
        yield f"Incidents missed up to {missed:.0f} hosts, which were out of service or had that unit dead."
    for name in scenario.campaigns:
        if left := max(tally.values("surprises", f"not_reached.{name}")):
            yield f"campaigns.{name} had up to {left:.0f} hosts still to do when the run ended."

"""How often a replicate goes round each loop that a fault or a job can start.

A loop ends by its own chance, or else with the run. Each count comes after the key that drives it.
"""

import math
from collections.abc import Iterator, Mapping

from fleetsim.scenario.draws import INSTANT_H, Draw, mean_of
from fleetsim.scenario.effects import always_crashes
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.playbooks import chances_along, playbook_for
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import all_entries

Counts = Iterator[tuple[str, float]]


def poisonings(scenario: Scenario, jobs: Mapping[str, float]) -> Iterator[tuple[str, str, float]]:
    """With the fault that each gives. `jobs` has the number of each entry, by its key."""
    rule = scenario.scheduler.quarantine
    for entry in all_entries(scenario):
        if poison := entry.job.poison:
            poisoned, after_h = jobs.get(entry.key, 0.0) * poison.share, mean_of(poison.after_h)
            count = min(poisoned, scenario.fleet.accelerators) * hours_of(scenario) / after_h
            if rule.crashes and after_h <= rule.within_h:
                count = min(count, poisoned * rule.crashes)
            if entry.section == "queue.classes" and _saves_within(entry.job, after_h):
                run_h = mean_of(scenario.queue.classes[entry.name].run_h)
                count = min(count, poisoned * (1 + run_h / after_h))
            yield f"{entry.key}.poison.after_h", poison.fault, count


def _saves_within(job: Job, hours: float) -> bool:
    return (
        job.checkpoint_min != "never"
        if isinstance(job.checkpoint_min, str)
        else job.checkpoint_min < 60 * hours
    )


def repeats(scenario: Scenario, faults: Mapping[str, float]) -> Counts:
    """`faults` has the number of each."""

    def rounds(count: float, again: float, each_h: Draw) -> float:
        """Of a loop that so many enter, and that has this chance of going round again."""
        by_time = min(count, scenario.fleet.hosts) * hours_of(scenario) / max(mean_of(each_h), INSTANT_H)
        return by_time if again >= 1 else min(by_time, count * again / (1 - again))

    for name, mode in scenario.faults.items():
        count, key = faults[name], f"faults.{name}"
        steps = list(zip(playbook_for(scenario, name), chances_along(scenario, name), strict=True))
        unfixed, relapses = 1.0, 0.0
        for step, chance in steps:
            relapses += unfixed * chance * mode.relapses.get(step, 0.0)
            unfixed *= 1 - chance
        can_show = mode.detect_h is not None or any(
            t.sensitivity.get(name) for t in scenario.diagnosis.tests.values()
        )
        if steps and unfixed and can_show:
            last, chance = steps[-1]
            time_h = scenario.repair.remedies[last].time_h
            clears_h = math.inf if mode.clears_h is None else mean_of(mode.clears_h)
            # A fault cannot clear while its host is out, but it can under a remedy that leaves it in service.
            ends = (
                mean_of(time_h) / max(clears_h, INSTANT_H) if scenario.repair.remedies[last].in_service else 0
            )
            yield f"{key}.fixed_by.{last}", rounds(count * unfixed, 1 - min(1, chance + ends), time_h)
            relapses += unfixed * mode.relapses.get(last, 0.0)
        if relapses and mode.relapse_h is not None:
            yield f"{key}.relapses", rounds(count, relapses, mode.relapse_h)
        if mode.wrong_host and mode.detect_h is not None:
            yield f"{key}.wrong_host", rounds(count, mode.wrong_host, mode.detect_h)
    for name, screen in scenario.diagnosis.screens.items():
        if screen.burn_in:
            count = rounds(sum(faults.values()), screen.false_alarm, screen.time_h)
            yield f"diagnosis.screens.{name}.false_alarm", count


def lingering(scenario: Scenario, faults: Mapping[str, float]) -> Counts:
    """The faults that serving hosts carry at once, because nothing ends them in time."""
    hours = hours_of(scenario)
    for name, mode in scenario.faults.items():
        if not always_crashes(scenario, name):
            ends_h = [mode.clears_h, mode.worsens_h, hours]
            if playbook_for(scenario, name):
                ends_h += [mode.detect_h, *_found_after_h(scenario, name)]
            lasts_h = min(mean_of(each) for each in ends_h if each is not None)
            yield f"faults.{name}.clears_h", faults[name] * lasts_h / hours


def _found_after_h(scenario: Scenario, fault: str) -> Iterator[float]:
    """By each test that runs on a schedule."""
    for test in scenario.diagnosis.tests.values():
        if test.every_h and (sensitivity := test.sensitivity.get(fault)):
            yield test.every_h / sensitivity


def hours_of(scenario: Scenario) -> float:
    return (scenario.run.days + scenario.run.known_warmup_days) * 24

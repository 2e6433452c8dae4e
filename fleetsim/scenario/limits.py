"""Refuse a scenario whose replicate would hold too many events."""

import math
from collections.abc import Iterator

from fleetsim.errors import InputError
from fleetsim.scenario.changes import windows_of
from fleetsim.scenario.domains import incidents_per_h
from fleetsim.scenario.draws import INSTANT_H, Lognormal, Weibull, mean_of
from fleetsim.scenario.effects import course_of
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.playbooks import chances_along, part_of, playbook_for
from fleetsim.scenario.repair import YEAR_H
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import stresses_on

MAX_FAULTS_A_REPLICATE = 1e9
MAX_AGING_UNITS = 1e8
MAX_WORKERS = 4_194_304
MAX_JOBS = 20_000_000
MAX_INCIDENTS = 100_000
MAX_HEAT_FACTOR = 100.0


def check_size(scenario: Scenario) -> None:
    expected = dict(expected_events(scenario))
    if sum(expected.values()) > MAX_FAULTS_A_REPLICATE:
        raise InputError(
            f"{max(expected, key=expected.__getitem__)}: a replicate could hold "
            f"{sum(expected.values()):.2g} faults, alarms and screens, past the limit of "
            f"{MAX_FAULTS_A_REPLICATE:.0e}. Make them rarer, or lower fleet.hosts or run.days."
        )
    for name, mode in scenario.faults.items():
        if mode.life_days and scenario.fleet.hosts * scenario.bom.in_a_host(mode.unit) > MAX_AGING_UNITS:
            raise InputError(f"faults.{name}.life_days: the fleet has over {MAX_AGING_UNITS:.0e} such units.")
    hours = (scenario.run.days + scenario.run.known_warmup_days) * 24
    for name, incident in scenario.incidents.items():
        if (incidents := incidents_per_h(scenario, incident) * max(hours, YEAR_H)) > MAX_INCIDENTS:
            raise InputError(
                f"incidents.{name}.per_year: a replicate, or a year, could hold {incidents:.2g} of these, "
                f"past the limit of {MAX_INCIDENTS:,}. Make them rarer, or give a fault a rate instead."
            )
    for name, each in scenario.queue.classes.items():
        peak = scenario.queue.load_factor * math.prod(max(cycle) for _, cycle in each.calendar)
        # Jobs may all be waiting at once, so far fewer of them fit in memory.
        if (
            jobs := each.jobs_per_day * peak * (scenario.run.days + scenario.run.known_warmup_days)
        ) > MAX_JOBS:
            raise InputError(
                f"queue.classes.{name}.jobs_per_day: a replicate could hold {jobs:.2g} of these jobs, past "
                f"the limit of {MAX_JOBS:,}. Make them rarer, or lower run.days."
            )


def expected_events(scenario: Scenario) -> Iterator[tuple[str, float]]:
    """Bounds, each after the key that drives it. Factors count at their largest."""
    hosts, hours = scenario.fleet.hosts, (scenario.run.days + scenario.run.known_warmup_days) * 24

    for name, mode in scenario.faults.items():
        if mode.rate_per_host_h:
            factors = [
                *(max(cycle) for _, cycle in mode.calendar),
                max(1.0, mode.idle_factor) * max(1.0, mode.lemon_factor),
                max(stresses_on(scenario, name)),
                MAX_HEAT_FACTOR if mode.doubling_c else 1.0,
                *(max(1.0, factor_for(c.rate_factor, name)) for c in scenario.campaigns.values()),
                max((factor_for(r.rate_factor, name) for r in scenario.regimes.values()), default=1.0),
                _weighted_h(scenario, "rate_factor", name, hours),
            ]
            yield f"faults.{name}.rate_per_1000_host_days", mode.rate_per_host_h * hosts * math.prod(factors)
        if mode.life_days:
            units = hosts * scenario.bom.in_a_host(mode.unit)
            yield f"faults.{name}.life_days", units * _failures_of_a_unit(scenario, name, hours)
    for name, fault in scenario.fabric_faults.items():
        cables = 3 * scenario.fleet.accelerators
        units = cables if fault.unit == "cable" else scenario.network.optical_switches
        yield (
            f"fabric_faults.{name}.rate_per_1000_unit_days",
            fault.rate_per_1000_unit_days * units * hours / 24_000,
        )
    for name, check in scenario.diagnosis.checks.items():
        if check.false_alarm:
            runs = hosts * _weighted_h(scenario, "false_alarm_factor", name, hours) / check.every_h
            yield f"diagnosis.checks.{name}.false_alarm", runs * check.false_alarm
    for name, screen in scenario.diagnosis.screens.items():
        if screen.every_h:
            yield f"diagnosis.screens.{name}.every_h", hosts * hours / screen.every_h


def _weighted_h(scenario: Scenario, field: str, name: str, hours: float) -> float:
    """The run's hours, each counted as often as the incidents then in force multiply something."""
    windows = [w for w in windows_of(scenario.incidents.values(), field, name) if w.factor > 1]
    scripted_h = hours + sum(
        min(this.end_h - this.start_h, hours)
        * math.prod(other.factor for other in windows if other.start_h <= this.start_h < other.end_h)
        for this in windows
    )
    in_force = (
        (incidents_per_h(scenario, each) * mean_of(each.for_h), factor_for(getattr(each, field), name))
        for each in scenario.incidents.values()
    )
    return scripted_h * math.prod(1 + min(1.0, share) * max(0.0, factor - 1) for share, factor in in_force)


def _failures_of_a_unit(scenario: Scenario, fault: str, hours: float) -> float:
    """A worn unit that is mended, not replaced, fails ever faster. Only the time to mend it bounds that."""
    mode = scenario.faults[fault]
    assert mode.life_days is not None
    lives = hours / 24 / mean_of(mode.life_days)
    mends_h = [time_h for stage in course_of(scenario, fault) for time_h in _mends_h(scenario, fault, stage)]
    if not mends_h:
        return lives
    ages = lives + scenario.fleet.age_days / mean_of(mode.life_days)
    unchecked = lives
    if isinstance(life := mode.life_days, Weibull):
        unchecked = math.exp(min(700.0, life.shape * math.log(ages)))
    elif isinstance(life, Lognormal):
        unchecked = (max(0.0, math.log(ages)) / life.sigma) ** 2 / 2
    return max(lives, min(unchecked, hours / max(min(mends_h), INSTANT_H / 1000)))


def _mends_h(scenario: Scenario, fault: str, stage: str) -> list[float]:
    """The mean times of the ways to end a stage of the fault, if its unit may never be renewed by them."""
    remedies, clears_h = scenario.repair.remedies, scenario.faults[stage].clears_h
    frus = scenario.bom.frus.keys() & scenario.bom.lineage(scenario.faults[fault].unit)
    clears = [] if clears_h is None else [mean_of(clears_h)]
    times_h = []
    for step, chance in zip(playbook_for(scenario, stage), chances_along(scenario, stage), strict=True):
        if chance:
            if remedies[step].fru in frus if frus else part_of(scenario, step):
                return clears
            times_h.append(mean_of(remedies[step].time_h))
        if chance == 1:
            break
    return clears + times_h

"""Read a job log, fit it, check the fit, and write the scenario."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fleetsim import text
from fleetsim.errors import FLAGS, InputError
from fleetsim.models.arrays import Floats
from fleetsim.readers.job_log import read_job_log
from fleetsim.results.atomic import write_new_file
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.merging import merge
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.shipped import log_path
from fleetsim.scenario.validation import validate
from fleetsim.studies.calibrate.flags import check_time_flags, given_fleet
from fleetsim.studies.calibrate.jobs import fleet
from fleetsim.studies.calibrate.jobs.arrivals import doubts_about_arrivals, fit_arrivals
from fleetsim.studies.calibrate.jobs.check import check_fit, misses
from fleetsim.studies.calibrate.jobs.classes import SizeClass, doubts_about_classes, fit_classes
from fleetsim.studies.calibrate.jobs.failures import doubts_about_failures, fit_failures
from fleetsim.studies.calibrate.jobs.sample import Sample, sample_of
from fleetsim.studies.calibrate.jobs.scenario_file import scenario_text
from fleetsim.studies.calibrate.jobs.sections import REPAIR_H, sections_of
from fleetsim.studies.topology import resolve_scenario

_HEAVY_LOAD = 0.9


def calibrate_jobs(
    path: str | os.PathLike[str],
    *,
    hosts: int | None = None,
    accelerators_per_host: int | None = None,
    extends: str | os.PathLike[str] | None = None,
    columns: Sequence[str] = (),
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    out: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Fit a job log. The result is the JSON of `fleetsim calibrate jobs`.

    `hosts` and `accelerators_per_host` are judged from the log unless given. `extends` names a scenario that
    supplies the fleet and all its faults. `columns`, `time_unit` and `date_order` are as in a scenario's
    `queue`. `out` names a new scenario file to write.
    """
    check_time_flags(time_unit, date_order)
    given = given_fleet(hosts=hosts, accelerators_per_host=accelerators_per_host)
    file, target = log_path(path), None if out is None else Path(os.path.expanduser(out))
    base = None if extends is None else fleet.base_of(extends, target)
    titles = [title.strip() for title in (columns.split(",") if isinstance(columns, str) else columns)]
    log = read_job_log(text.read_bytes(file), str(file), titles, time_unit, date_order, FLAGS, True)
    history = log.history
    assert history
    sample = sample_of(log, history, str(file))
    hardware = fleet.find_hardware(log, history, given, base)
    fleet.check_room(log, hardware, str(file))

    arrivals, classes = fit_arrivals(sample), fit_classes(sample)
    failures = fit_failures(sample, classes, hardware.per_host)
    sections = sections_of(sample, arrivals, classes, None if base else failures, hardware, base)
    scenario = _checked(sections, base, file)
    weights = np.zeros(len(sample.run_h))
    for each in classes:
        weights[each.jobs] = each.weights
    check = check_fit(sample, weights, [scenario.queue.classes[each.name] for each in classes])
    result = {
        "log": {"jobs": len(weights), "unfinished": int(sample.unfinished.sum()), "days": sample.days},
        "arrivals": arrivals,
        "classes": [_class_row(each, sample, weights) for each in classes],
        "failures": failures,
        "check": check | {"misses": list(misses(check))},
        "scenario": ({"extends": base.name} if base else {}) | sections,
        "warnings": [
            *log.notes,
            *sample.notes,
            *hardware.notes,
            *fleet.doubts_about_base(base),
            *doubts_about_arrivals(arrivals, sample, history),
            *doubts_about_classes(classes, sample),
            *doubts_about_failures(failures, history, fleet.host_spread(log, history, hardware.per_host)),
            *_doubts_about_scenario(scenario, check, bool(failures), base),
        ],
    }
    if target:
        write_new_file(target, scenario_text(result, hardware, file.name), "--out")
    return result


def _checked(sections: dict[str, Any], base: fleet.Base | None, file: Path) -> Scenario:
    if base and (taken := sorted(sections["queue"]["classes"].keys() & base.scenario.queue.classes)):
        raise InputError(f"--extends: already has a class named {taken[0]}. Name a scenario without one.")
    try:
        scenario = resolve_scenario(merge(base.data, sections)) if base else validate(sections)
    except InputError as error:
        raise InputError(f"{file}: gives no valid scenario: {error}") from None
    assert isinstance(scenario, Scenario)
    return scenario


def _class_row(fit: SizeClass, sample: Sample, weights: Floats) -> dict[str, Any]:
    work_h = sample.sizes * sample.run_h * weights
    return {
        "name": fit.name,
        "accelerators": fit.accelerators,
        "jobs": len(fit.jobs),
        "unfinished": len(fit.jobs) - fit.ended,
        "demand_share": float(work_h[fit.jobs].sum() / work_h.sum()),
        "logged_mean_h": float(np.average(sample.run_h[fit.jobs], weights=fit.weights)),
        "family": fit.family,
    }


def _doubts_about_scenario(
    scenario: Scenario, check: dict[str, Any], has_failures: bool, base: fleet.Base | None
) -> Iterator[str]:
    demand = next(row["median"] for row in check["statistics"] if row["name"] == "demand_mean")
    if (load := demand / scenario.fleet.accelerators) > _HEAVY_LOAD:
        yield f"These jobs ask for {load:.0%} of the fleet, so its queue may grow without end. Check --hosts."
    if has_failures and base:
        yield f"The log's NODE_FAILs are not written as a fault: all faults come from {base.name}."
    elif has_failures:
        yield (
            f"A job log does not tell how long a failed host is out. The scenario assumes {REPAIR_H} h, so "
            "its availability means little. Fit a fault log, and name its scenario in --extends."
        )
    elif not scenario.faults and not scenario.replay.file:
        yield "The log shows no NODE_FAIL, so the scenario has no faults. --extends can bring some."

"""A fit of a job log as the keys of a scenario, and as the text of its file."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fleetsim.scenario.queue import NODE_FAIL
from fleetsim.studies.calibrate.jobs.classes import SizeClass
from fleetsim.studies.calibrate.jobs.fleet import Base, Hardware
from fleetsim.studies.calibrate.jobs.sample import Sample
from fleetsim.studies.calibrate.writing import comment_lines, flow, rounded, setting_line
from fleetsim.version import FORMAT

REPAIR_H = 1
_REMEDY = "node_back"
_RUN_DAYS = 14
_WARM_SHARE = 0.95
_MOST_STRESS = 1000.0
_CYCLES = ("by_hour", "by_weekday")


def sections_of(
    sample: Sample,
    arrivals: Mapping[str, Any],
    classes: list[SizeClass],
    failures: Mapping[str, Any] | None,
    hardware: Hardware,
    base: Base | None,
) -> dict[str, Any]:
    """`failures` are those to write."""
    sections: dict[str, Any] = {"fleet": hardware.own} if hardware.own else {}
    warmup_days = _warmup_days(sample)
    if base is None:
        sections["run"] = {"days": _RUN_DAYS, "warmup_days": warmup_days}
    elif base.scenario.run.warmup_days != "auto" and warmup_days > base.scenario.run.warmup_days:
        sections["run"] = {"warmup_days": warmup_days}
    keys = {each.name: _class_keys(each, arrivals, len(sample.run_h)) for each in classes}
    if failures:
        rate = rounded(failures["rate_per_1000_host_days"]["value"])
        sections["faults"] = {NODE_FAIL: {"rate_per_1000_host_days": rate, "fixed_by": {_REMEDY: 1}}}
        sections["repair"] = {"remedies": {_REMEDY: {"time_h": REPAIR_H}}}
        for row in failures["by_size"] if failures["proportional"] is False else ():
            keys[row["class"]]["stress"] = {NODE_FAIL: rounded(min(row["stress"], _MOST_STRESS))}
    return sections | {"queue": {"classes": keys}}


def _class_keys(fit: SizeClass, arrivals: Mapping[str, Any], jobs: int) -> dict[str, Any]:
    keys = {
        "jobs_per_day": rounded(arrivals["jobs_per_day"] * len(fit.jobs) / jobs),
        "min_accelerators": fit.accelerators,
        "max_accelerators": fit.accelerators,
        "run_h": rounded(fit.run_h),
        "max_run_h": rounded(fit.max_run_h),
        **{key: arrivals[key] for key in _CYCLES},
    }
    return {key: value for key, value in keys.items() if value is not None}


def _warmup_days(sample: Sample) -> int:
    """Until an empty fleet would carry nearly all of its steady load."""
    days, work_h = 1, sample.sizes @ sample.run_h
    while sample.sizes @ np.minimum(sample.run_h, 24 * days) < _WARM_SHARE * work_h:
        days = math.ceil(1.2 * days)
    return days


def scenario_text(result: Mapping[str, Any], hardware: Hardware, log_name: str) -> str:
    log, sections = result["log"], result["scenario"]
    notes = [
        f"Fitted by `fleetsim calibrate jobs` to {log_name!a}: {log['jobs']:,} jobs "
        f"in {log['days']:.1f} days.",
        *(f"Miss: {miss}" for miss in result["check"]["misses"]),
        *(f"Warning: {warning}" for warning in result["warnings"]),
    ]
    lines = [*comment_lines(notes), f"format: {FORMAT}"]
    if "extends" in sections:
        lines.append(setting_line(0, "extends", sections["extends"], "all faults and repairs come from here"))
    meanings = {"days": "assumption", "warmup_days": "for the long jobs to build up", **hardware.origins}
    for name in (name for name in ("fleet", "run") if name in sections):
        lines += ["", f"{name}:", *(setting_line(1, k, v, meanings[k]) for k, v in sections[name].items())]
    if "faults" in sections:
        lines += ["", *_fault_lines(result["failures"], sections)]
    return "\n".join([*lines, "", *_queue_lines(result)]) + "\n"


def _fault_lines(failures: Mapping[str, Any], sections: Mapping[str, Any]) -> Iterator[str]:
    rate, fault = failures["rate_per_1000_host_days"], sections["faults"][NODE_FAIL]
    twice = (
        "A fault log of the same hosts holds these failures too. To use one, do not add `extends` here, "
        "which would count them twice: fit again with --extends."
    )
    yield from (*comment_lines([twice]), "faults:", f"  {NODE_FAIL}:")
    evidence = f"{failures['failures']:,} NODE_FAIL rows; 95%: {rate['low']:.3g} to {rate['high']:.3g}"
    yield setting_line(2, "rate_per_1000_host_days", fault["rate_per_1000_host_days"], evidence)
    yield from (setting_line(2, "fixed_by", fault["fixed_by"]), "repair:", "  remedies:")
    yield setting_line(2, _REMEDY, sections["repair"]["remedies"][_REMEDY], "assumption")


def _queue_lines(result: Mapping[str, Any]) -> Iterator[str]:
    ideal = (
        "Checkpoints are ideal, so a crash loses no work: logged run times already hold the work that was "
        "redone. To study checkpoints, add checkpoint_min and restart_min to a class."
    )
    yield from (*comment_lines([ideal]), "queue:", "  classes:")
    for number, fit in enumerate(result["classes"]):
        meanings = {
            "jobs_per_day": f"{fit['jobs']:,} in the log, {fit['unfinished']:,} of them unfinished",
            "max_run_h": "the longest in the log",
            "stress": "failures are not in proportion to hosts",
        }
        yield f"    {fit['name']}:"
        for key, value in result["scenario"]["queue"]["classes"][fit["name"]].items():
            if key in _CYCLES:
                yield f"      {key}: *{key}" if number else f"      {key}: &{key} {flow(value)}"
            else:
                yield setting_line(3, key, value, meanings.get(key, ""))

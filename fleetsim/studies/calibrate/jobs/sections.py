"""A fit of a job log as the keys of a scenario."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fleetsim.scenario.queue import NODE_FAIL
from fleetsim.studies.calibrate.jobs.classes import SizeClass
from fleetsim.studies.calibrate.jobs.fleet import Base, Hardware
from fleetsim.studies.calibrate.jobs.sample import Sample
from fleetsim.studies.calibrate.writing import rounded

REPAIR_H = 1
REMEDY = "node_back"
_RUN_DAYS = 14
_WARM_SHARE = 0.95
_MOST_STRESS = 1000.0
CYCLES = ("by_hour", "by_weekday")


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
        sections["faults"] = {NODE_FAIL: {"rate_per_1000_host_days": rate, "fixed_by": {REMEDY: 1}}}
        sections["repair"] = {"remedies": {REMEDY: {"time_h": REPAIR_H}}}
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
        **{key: arrivals[key] for key in CYCLES},
    }
    return {key: value for key, value in keys.items() if value is not None}


def _warmup_days(sample: Sample) -> int:
    """Until an empty fleet would carry nearly all of its steady load."""
    days, work_h = 1, sample.sizes @ sample.run_h
    while sample.sizes @ np.minimum(sample.run_h, 24 * days) < _WARM_SHARE * work_h:
        days = math.ceil(1.2 * days)
    return days

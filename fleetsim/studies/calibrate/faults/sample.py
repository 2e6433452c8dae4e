"""The outages that a fit rests on, and the logs that are too poor for one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fleetsim import text
from fleetsim.errors import FLAGS, InputError
from fleetsim.models.duration_bins import poll_of, tick_of
from fleetsim.models.outage_history import Outages
from fleetsim.readers.fault_log import read_fault_log
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.studies.arguments import whole_number
from fleetsim.studies.calibrate.faults.period import Moment, Period, find_period
from fleetsim.studies.calibrate.flags import check_time_flags, given_fleet

LEAST_OUTAGES = 5


@dataclass(frozen=True, eq=False)
class Sample:
    outages: Outages
    period: Period
    tick_h: float
    """The step of the log's clock."""
    start_tick_h: float
    """That of its starts, which may be coarser."""
    labels: tuple[str, ...]
    """Of the causes."""
    notes: tuple[str, ...]


def read_sample(
    file: Path,
    hosts: int,
    columns: Mapping[str, str] | None = None,
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
) -> Sample:
    hosts = given_fleet(hosts=whole_number(hosts, "--hosts", 1))["hosts"]
    check_time_flags(time_unit, date_order)
    log = read_fault_log(text.read_bytes(file), str(file), time_unit, date_order, columns, FLAGS)
    _check_count(len(log), file, "")
    tick_h = tick_of(np.concatenate([log.start_h, log.end_h]))
    period = find_period(log, tick_h, start, end, str(file))
    whole = Outages(hosts, period.to_h, log.hosts, log.causes, log.start_h, log.end_h)
    outages = whole.between(period.from_h, period.to_h)
    _check_count(int(outages.begun.sum()), file, f" {period.covers}")
    if not (outages.begun & outages.ended).any():
        raise InputError(f"{file}: has no outage that ended {period.covers}, so it shows no repair time.")
    if (named := len(np.unique(outages.hosts))) > hosts:
        raise InputError(
            f"--hosts: is {hosts:,}, but {file} names {named:,} hosts. Count all that served in the period."
        )
    notes = (*(f"The log {note}" for note in log.notes), *period.notes)
    return Sample(outages, period, tick_h, max(tick_h, poll_of(log.start_h)), log.cause_names, notes)


def _check_count(count: int, file: Path, when: str) -> None:
    if count < LEAST_OUTAGES:
        raise InputError(f"{file}: a fit needs {LEAST_OUTAGES} outages or more, and it has {count}{when}.")

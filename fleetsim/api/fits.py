"""The functions that fit a scenario's keys to a log."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from fleetsim.api.arguments import PathLike, naming_keywords
from fleetsim.results.atomic import write_new_files
from fleetsim.scenario.faults import DateOrder, TimeUnit
from fleetsim.scenario.shipped import log_path
from fleetsim.studies.calibrate import jobs, nccl
from fleetsim.studies.calibrate.faults.sample import read_sample
from fleetsim.studies.calibrate.faults.scenario_file import places_of, scenario_text


@naming_keywords
def calibrate_faults(
    path: PathLike,
    *,
    hosts: int,
    columns: Mapping[str, str] | None = None,
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    start: str | float | date | None = None,
    end: str | float | date | None = None,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Fit a log of outages in a fleet of so many `hosts`. The result is the JSON of `calibrate faults`.

    `columns`, `time_unit` and `date_order` are as in a scenario's `replay`. `start` and `end` bound the
    period that the log covers, as dates or as days from its time 0. `out` names a new scenario file; the
    plots go beside it, in a page of the same name.
    """
    file, places = log_path(path), None if out is None else places_of(out)
    sample = read_sample(file, hosts, columns, time_unit, date_order, start, end)

    from fleetsim.studies.calibrate.faults.study import study

    fit = study(sample, str(file))
    if places:
        from fleetsim.report.fits.fault_fit_page import fault_fit_page

        contents = scenario_text(fit.summary, file.name), fault_fit_page(fit.summary, fit.check, file.name)
        write_new_files(dict(zip(places, contents, strict=True)), "--out")
    return fit.summary


calibrate_jobs = naming_keywords(jobs.calibrate_jobs)
calibrate_nccl = naming_keywords(nccl.calibrate_nccl)

"""The fleet that a log's jobs run on: given, inherited, or else judged from the log."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.job_records import History, JobLog
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.hardware import Fleet
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.shipped import shipped_files
from fleetsim.studies.topology import resolve_scenario

_USUAL_PER_HOST = Fleet(hosts=1).accelerators_per_host
_FULL_HOST_LEVEL = 0.95


@dataclass(frozen=True)
class Base:
    """The scenario that the written one extends."""

    name: str
    """As `extends` gives it in the written file."""
    data: dict[str, Any]
    scenario: Scenario


@dataclass(frozen=True)
class Hardware:
    hosts: int
    per_host: int
    own: dict[str, int]
    """The keys of `fleet` that are not inherited."""
    origins: dict[str, str]
    """Where each of those comes from."""
    notes: tuple[str, ...]


def base_of(extends: str | os.PathLike[str], out: Path | None) -> Base:
    try:
        data = read_scenario(extends)
        scenario = resolve_scenario(data)
    except InputError as error:
        raise InputError(f"--extends: {str(error).removeprefix('scenario: ')}") from None
    if not isinstance(scenario, Scenario):
        raise InputError("--extends: has several clusters. Name a scenario of one cluster.")
    if isinstance(extends, str) and extends in shipped_files():
        return Base(extends, data, scenario)
    path, folder = Path(os.path.expanduser(extends)).resolve(), (out.parent if out else Path()).resolve()
    name = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
    return Base(name.as_posix(), data, scenario)


def find_hardware(log: JobLog, history: History, given: dict[str, int], base: Base | None) -> Hardware:
    inherited = base.scenario.fleet.model_dump(exclude_unset=True) if base else {}
    own, origins, notes = dict(given), dict.fromkeys(given, "as given"), []
    if (key := "accelerators_per_host") not in inherited | own:
        logged = _logged_per_host(log, history)
        own[key], origins[key] = (logged, "from the log") if logged else (_USUAL_PER_HOST, "assumption")
        if not logged:
            notes.append(f"Assumed {own[key]} accelerators a host. Give --accelerators-per-host.")
    per_host = (inherited | own)[key]
    if "hosts" not in inherited | own:
        own["hosts"], origins["hosts"] = _peak_hosts(log, history, per_host), "assumption: the log's peak"
        notes.append(
            f"A job log does not tell the size of its fleet. fleet.hosts is {own['hosts']:,}, enough for "
            "its busiest moment. Waits and utilization depend on that: give --hosts."
        )
    own = dict(sorted(own.items(), reverse=True))
    return Hardware((inherited | own)["hosts"], per_host, own, origins, tuple(notes))


def check_room(log: JobLog, hardware: Hardware, source: str) -> None:
    largest = int(log.accelerators.argmax())
    if (size := log.accelerators[largest]) > hardware.hosts * hardware.per_host:
        raise InputError(
            f"{source}, line {log.lines[largest]}: a job of {size:,} accelerators could never run on "
            f"{hardware.hosts:,} hosts of {hardware.per_host}. Set --hosts or --accelerators-per-host."
        )


def host_spread(log: JobLog, history: History, per_host: int) -> float | None:
    """The logged host time over what the same jobs take on hosts of that size."""
    run_h = log.run_h * (history.hosts > 0)
    return (
        float(history.hosts @ run_h / (np.ceil(log.accelerators / per_host) @ run_h)) if run_h.any() else None
    )


def doubts_about_base(base: Base | None) -> Iterator[str]:
    if base and (base.scenario.queue.has_jobs or base.scenario.jobs or base.scenario.services):
        yield f"{base.name} has jobs of its own. They run beside the fitted ones, and are not in the check."


def _logged_per_host(log: JobLog, history: History) -> int | None:
    """Nearly the most that a job had on a host. A few odd hosts do not count."""
    work_h = log.accelerators * log.run_h * (history.hosts > 0)
    if not work_h.any():
        return None
    shares = log.accelerators / np.maximum(history.hosts, 1)
    return math.ceil(np.quantile(shares, _FULL_HOST_LEVEL, weights=work_h, method="inverted_cdf"))


def _peak_hosts(log: JobLog, history: History, per_host: int) -> int:
    hosts = np.where(
        log.accelerators > per_host, np.ceil(log.accelerators / per_host), log.accelerators / per_host
    )
    # Ends come a moment early, so that a job does not overlap the one that takes its place.
    order = np.argsort(np.concatenate([history.start_h + log.run_h - 1e-6, history.start_h]), kind="stable")
    busy = np.concatenate([-hosts, hosts])[order].cumsum()
    return math.ceil(float(max(hosts.max(), busy.max())) - 1e-6)

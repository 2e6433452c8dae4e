"""Each parser, with what must hold of anything that it accepts.

A target takes the input, a number that chooses among the parser's settings, and a folder for its files.
"""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import cache
from typing import NamedTuple

import numpy as np

from fleetsim.errors import InputError
from fleetsim.readers.dates import read_dates
from fleetsim.readers.durations import read_durations_h
from fleetsim.readers.fault_log import read_fault_log
from fleetsim.readers.job_log import read_job_log
from fleetsim.readers.nccl_log import read_nccl_log
from fleetsim.readers.numbers import read_numbers
from fleetsim.readers.step_times import read_step_times
from fleetsim.readers.table import collect
from fleetsim.readers.weather import read_weather
from fleetsim.scenario import yamlio
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.hardware import Topology
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.overrides import Override
from fleetsim.studies.plan import axes
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.topology import load_layer, resolve_scenario
from tests.fuzzing import samples

FILE = "input"
_UNITS = (None, None, "seconds", "hours", "days")
_ORDERS = (None, "day_first", "month_first")
_COLUMNS = (("submit", "duration", "gpus"), ("JobID", "Submit", "ElapsedRaw", "NCPUS"))


def _written(data, folder):
    (folder / FILE).write_bytes(data)
    return folder / FILE


def _assert_can_be_saved(*values):
    """No NaN, no infinity and no half of a character."""
    json.dumps(values, allow_nan=False, ensure_ascii=False, default=np.ndarray.tolist).encode()


def fault_log(data, choice, _):
    log = read_fault_log(data, FILE, _UNITS[choice % 5], _ORDERS[choice % 3])
    _assert_can_be_saved(log.host_names, log.cause_names, log.notes, log.start_h)
    assert all(log.host_names)
    assert ((log.start_h >= 0) & (log.end_h >= log.start_h)).all()
    assert ((log.hosts[1:] > log.hosts[:-1]) | (log.start_h[1:] >= log.end_h[:-1])).all()


def job_log(data, choice, _):
    columns = _COLUMNS[b"::" in data] if data[:1].isdigit() else ()
    log = read_job_log(data, FILE, columns, _UNITS[choice % 5], _ORDERS[choice % 3], "queue", choice % 2 == 0)
    _assert_can_be_saved(log.ids, log.notes, log.submit_h, log.run_h)
    assert log.ids or log.notes
    assert (np.diff(log.submit_h, prepend=0) >= 0).all()
    assert ((log.run_h >= 0) & (log.accelerators > 0)).all()
    if log.history:
        _assert_can_be_saved(log.history.start_h, log.history.first_end_h)
        assert (log.history.first_end_h >= log.history.start_h).all()


def weather(data, choice, _):
    log = read_weather(data, FILE, _UNITS[choice % 5], _ORDERS[choice % 3])
    _assert_can_be_saved(log.times_h, log.notes)
    assert len(log.times_h) == len(log.ambient_c) > 0
    assert (np.diff(log.times_h) > 0).all()
    assert (np.abs(log.ambient_c) <= 90).all()


def nccl_log(data, _, folder):
    log = read_nccl_log(_written(data, folder))
    _assert_can_be_saved(log.devices, log.warnings, [(row.time_us, row.kind) for row in log.rows])
    assert 2 <= log.fewest_ranks <= log.most_ranks
    assert all(row.time_us > 0 for row in log.rows if row.size_bytes)


def step_times(data, _, folder):
    times = read_step_times(_written(data, folder))
    _assert_can_be_saved(times)
    assert min(times.values()) > 0


def profile(data, _, folder):
    layer = load_layer(Topology(file=str(_written(data, folder))), "network.topology")
    _assert_can_be_saved(layer.profile, list(layer.values.values()))
    assert all(value is None or value >= 0 for value in layer.values.values())


def _assert_reads_back(scenario):
    """Of the sections that hold free text or free keys, since YAML is slow to write."""
    data = to_data(scenario)
    _assert_can_be_saved(data)
    free = {key: data[key] for key in ("description", "policy")}
    assert yamlio.parse(yamlio.dump(free), FILE) == free
    assert resolve_scenario(data) == scenario


@cache
def _parents(folder):
    (folder / "parent.yaml").write_text(samples.PARENT)
    (folder / "clusters.yaml").write_text(samples.SCENARIOS[3])
    return read_scenario(folder / "parent.yaml"), read_scenario(folder / "clusters.yaml")


def scenario(data, _, folder):
    _parents(folder)
    _assert_reads_back(resolve_scenario(read_scenario(_written(data, folder))))


def overrides(text, _, folder):
    with chdir(folder):
        parent = _parents(folder)["clusters" in text]
        _assert_reads_back(resolve_scenario(parent, map(Override.parse, text.split("\n"))))


def requirement(text, *_):
    rule = Requirement.parse(text)
    assert math.isfinite(rule.limit)
    assert rule.share is None or 0 < rule.share < 1
    again = Requirement.parse(rule.text)
    assert (again.relation, again.limit, again.share) == (rule.relation, rule.limit, rule.share)


def span(text, choice, _):
    if (found := axes.parse_span(text)) is None:
        raise InputError(f"--vary: {text} is a list.")
    axes.check_span("key", found)
    values = (axes.whole_axis("key", found, 1) if choice % 2 else axes.real_axis("key", found)).values
    assert math.isclose(values[0], found.low, rel_tol=1e-11)
    assert values[-1] <= found.high or math.isclose(values[-1], found.high, rel_tol=1e-8)
    assert (np.diff(values[:1000]) > 0).all()


def _cell(text):
    if "\0" in text or not text.strip():
        raise InputError(f"{FILE}: holds no cell.")
    return collect([(1, [text])], FILE, ",", {"a": 0})


def date(text, choice, _):
    """Against a parser that shares no code with ours, wherever that gives an answer."""
    from dateutil import parser

    order = _ORDERS[choice % 3]
    [moment] = read_dates(_cell(text), ["a"], order, "order")
    day_first = bool(re.match(r"\W*([a-z]+,? +)?\d\d?[-/.]\d", text, re.I)) and order != "month_first"
    if order is None and day_first:  # Then only one order may give a date, or it is written with points.
        assert moment.day > 12 or moment.day == moment.month or re.search(r"\d\.\d+[-/.]\d{4}", text)
    if moment.year < 1980 or moment.year > 2060 or re.search(r"(UTC|GMT|Z)[+-]|[A-Z](Z|UTC|GMT)", text, re.I):
        return  # The other has its own century for two digits, and its own ways with such zones.
    try:
        other = parser.parse(text.upper(), dayfirst=day_first, tzinfos=lambda _, offset: offset)
    except (ValueError, OverflowError):
        assert not re.search(r"(?<![\d:])(2[4-9]|[3-9]\d):[\d:]+ ?[AP]M", text, re.I)
    else:
        assert moment.replace(microsecond=0) == other.replace(microsecond=0)


def number(text, *_):
    [[value]] = read_numbers(_cell(text), ["a"])
    assert math.isfinite(value)
    digits = "".join(str(unicodedata.decimal(c, "")) for c in re.split("[eE]", text)[0]).strip("0")
    if abs(value) > 1e-300 and len(digits) < 15:
        assert re.sub(r"e.*|\D", "", f"{value:.14e}").strip("0") == digits


def duration(text, choice, _):
    [hours], is_bare = read_durations_h(_cell(text), "a", "seconds", ".", minutes_first=choice % 2 == 0)
    if not is_bare:
        parts = [float(part.replace(",", ".")) for part in re.findall(r"\d+(?:[.,]\d+)?", text)]
        seconds = sum(part * unit for part, unit in zip(parts[::-1], (1, 60, 3600, 86400), strict=False))
        assert math.isclose(hours, seconds / 3600, abs_tol=1e-12)


class Target(NamedTuple):
    check: Callable
    samples: Sequence[str]
    names: str
    """What a refusal must match."""
    is_file: bool = True


_KEY = r"(?s).*: |'.*' is not a(n override| key)"
TARGETS = {
    target.check.__name__: target
    for target in (
        Target(fault_log, samples.FAULT_LOGS, FILE),
        Target(job_log, samples.JOB_LOGS, FILE),
        Target(weather, samples.WEATHER, FILE),
        Target(nccl_log, samples.NCCL_LOGS, f".*{FILE}[:,]"),
        Target(step_times, samples.STEP_TIMES, f".*{FILE}[:,]"),
        Target(profile, samples.PROFILES, f".*{FILE}[:,]"),
        Target(scenario, samples.SCENARIOS, _KEY),
        Target(overrides, samples.OVERRIDES, _KEY, is_file=False),
        Target(requirement, samples.REQUIREMENTS, "--require", is_file=False),
        Target(span, samples.SPANS, "--vary", is_file=False),
        Target(date, samples.DATES, FILE, is_file=False),
        Target(number, samples.NUMBERS, FILE, is_file=False),
        Target(duration, samples.DURATIONS, FILE, is_file=False),
    )
}


def is_accepted(target, content, choice, folder):
    """Anything but a sound result, or a refusal that says where, is raised."""
    try:
        target.check(content, choice, folder)
    except InputError as error:
        if not re.match(target.names, str(error)):
            raise
        return False
    return True

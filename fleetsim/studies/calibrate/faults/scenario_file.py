"""A fit of a fault log as the text of a scenario."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.results.atomic import check_writable
from fleetsim.studies.calibrate.faults.sections import remedy_of
from fleetsim.studies.calibrate.writing import comment_lines, flow, rounded, setting_line
from fleetsim.version import FORMAT

Summary = Mapping[str, Any]

_ADVICE = {
    "fleet": "To add jobs, or change the fleet's size, write a scenario that `extends` this one.",
    "faults": "Rates are of fresh faults. Relapses come on top, so a rate can be below the log's raw count.",
    "repair": (
        "A time is a whole outage as logged, with its waits for people and parts. Before you add "
        "technicians or spares, take those waits out of it, or they count twice."
    ),
    "regimes": "The whole fleet moves between these, and each multiplies every rate.",
    "uncertainty": (
        "The errors of the fit, which widen every interval of a run. To take the keys above as known, as "
        "`exact` and `risk` do, set uncertainty=null."
    ),
}
_MEANINGS = {
    "hosts": "as given",
    "days": "as long as the log",
    "warmup_days": "for the longest repairs to build up",
    "replicates": "assumption",
}


def places_of(out: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Of the scenario, and of the page of plots beside it."""
    path = Path(os.path.expanduser(out))
    if os.path.isdir(path) or path.suffix.lower() == ".html":
        raise InputError(f"--out: should name a scenario file, such as fitted.yaml, not {path}.")
    check_writable(path.parent, "--out")
    return path, path.with_suffix(".html")


def scenario_text(summary: Summary, log_name: str) -> str:
    log, sections = summary["log"], summary["scenario"]
    notes = [
        f"Fitted by `fleetsim calibrate faults` to {log_name!a}: {log['outages']:,} outages "
        f"from {log['start']} to {log['end']}.",
        *summary["check"]["misses"],
        *(f"Warning: {warning}" for warning in summary["warnings"]),
    ]
    lines = [*comment_lines(notes), f"format: {FORMAT}"]
    for name, section in sections.items():
        lines += ["", *comment_lines([_ADVICE[name]] if name in _ADVICE else []), f"{name}:"]
        lines += _sources(section) if name == "uncertainty" else _settings(summary, [name], section)
    return "\n".join(lines) + "\n"


def _settings(summary: Summary, path: list[str], section: Mapping[str, Any]) -> Iterator[str]:
    for key, value in section.items():
        here = [*path, key]
        if isinstance(value, Mapping) and key not in ("fixed_by", "next"):
            yield from comment_lines(_about(summary, here), "  " * len(path))
            yield f"{'  ' * len(path)}{flow(key)}:"
            yield from _settings(summary, here, value)
        else:
            yield setting_line(len(path), key, value, _evidence(summary, here))


def _about(summary: Summary, path: list[str]) -> Iterator[str]:
    for cause in summary["causes"]:
        if path == ["faults", cause["name"]]:
            yield f"{cause['label']}: {cause['outages']:,} outages, {cause['open']:,} of them still open."
        elif path == ["repair", "remedies", remedy_of(cause["name"])]:
            mean_h = cause["repair_mean_h"]
            yield f"The mean is {flow(rounded(mean_h['value'], 3))} h; {_interval(mean_h)}."


def _evidence(summary: Summary, path: list[str]) -> str:
    if entry := summary["parameters"].get(".".join(path)):
        return _interval(entry)
    if path[-1] == "fixed_by" and "playbooks" in summary["scenario"]["repair"]:
        return "any repair ends the wait for a relapse"
    return _MEANINGS.get(path[-1], "") if len(path) == 2 else ""


def _interval(entry: Mapping[str, float]) -> str:
    return f"95%: {flow(rounded(entry['low'], 3))} to {flow(rounded(entry['high'], 3))}"


def _sources(section: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    for source, loadings in section.items():
        yield f"  {source}:"
        yield from (setting_line(2, key, loading) for key, loading in loadings.items())

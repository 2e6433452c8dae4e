"""The folder of a study of one scenario: that scenario, a summary, and the study's other files."""

from collections.abc import Mapping
from pathlib import Path

from fleetsim.errors import InputError
from fleetsim.results import atomic
from fleetsim.results.folder import SCENARIO, scenario_files, write_once
from fleetsim.scenario.federation import AnyScenario


def check_out(folder: Path, scenario: AnyScenario, inputs: Mapping[str, bytes], summary: str) -> bool:
    """Refuse a folder that holds anything but this scenario and a file named `summary`. True if it does."""
    atomic.check_writable(folder)
    held = atomic.entries(folder)
    files = scenario_files(scenario, inputs)
    # A copy of an input that has gone is restored like any other file.
    kept = [name for name in files if name == SCENARIO or (folder / name).exists()]
    if held and not (summary in held and all(atomic.holds(folder / name, files[name]) for name in kept)):
        raise InputError(f"out: {folder} holds other files, such as {held[0]}. Choose a new or empty folder.")
    return bool(held)


def save(
    folder: Path, scenario: AnyScenario, inputs: Mapping[str, bytes], own: Mapping[str, str], summary: str
) -> None:
    write_once(
        folder,
        {**scenario_files(scenario, inputs), **own},
        is_held=check_out(folder, scenario, inputs, summary),
        is_same=lambda: atomic.holds(folder / summary, own[summary]),
    )

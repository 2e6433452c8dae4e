"""The folder of one run."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.documents import parse_json
from fleetsim.results import atomic
from fleetsim.results.record import JOB_EVENTS, RunRecord
from fleetsim.results.tables import from_csv, to_csv
from fleetsim.scenario import yamlio
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.input_files import files_in, with_files
from fleetsim.scenario.loading import build_scenario, to_data
from fleetsim.version import FORMAT, __version__

SUMMARY = "summary.json"
REPORT = "report.html"
SCENARIO = "scenario.yaml"
_DETAILS = "details.json"


def fingerprint(scenario: AnyScenario, inputs: Mapping[str, bytes]) -> str:
    """The same for two runs just when they must give the same result."""
    data = to_data(scenario)
    data["run"]["workers"] = None
    data = with_files(data, dict.fromkeys(files_in(data)))
    digests = {key: hashlib.sha256(content).hexdigest() for key, content in inputs.items()}
    return fingerprint_of(data, digests)


def fingerprint_of(*plain_data: object) -> str:
    """It changes with the version of fleetsim too."""
    return hashlib.sha256(json.dumps([__version__, *plain_data]).encode()).hexdigest()[:16]


def input_files(scenario: AnyScenario, read: Callable[[Path], bytes] = text.read_bytes) -> dict[str, bytes]:
    """By the key that names each."""
    inputs = {}
    for key, file in files_in(to_data(scenario)).items():
        try:
            inputs[key] = read(Path(file))
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    return inputs


def scenario_files(scenario: AnyScenario, inputs: Mapping[str, bytes]) -> dict[str, str | bytes]:
    """The scenario, and the copies of its input files that it then names, so that it runs anywhere."""
    data = to_data(scenario)
    copies: dict[str, str] = {}
    for key, file in files_in(data).items():
        name = Path(file).name
        while f"inputs/{name}".casefold() in map(str.casefold, copies.values()):  # Some disks ignore case.
            name = f"{key}-{name}"
        copies[key] = f"inputs/{name}"
    files: dict[str, str | bytes] = {copy: inputs[key] for key, copy in copies.items()}
    return files | {SCENARIO: yamlio.dump(with_files(data, copies))}


def check_out(folder: Path, expected: str, summary: str = SUMMARY, marked: str = _DETAILS) -> bool:
    """Refuse a folder that this run may not use. True if it already holds this scenario's result.

    The file `marked` has the fingerprint.
    """
    atomic.check_writable(folder)
    held = atomic.entries(folder)
    if not held:
        return False
    if summary not in held or marked not in held:
        raise InputError(f"out: {folder} holds other files, such as {held[0]}. Choose a new or empty folder.")
    if read_json(folder / marked).get("fingerprint") != expected:
        raise InputError(
            f"out: {folder} holds the result of another scenario, or of another version of fleetsim. "
            f"Choose a new or empty folder."
        )
    return True


def files_of(record: RunRecord) -> dict[str, atomic.Content]:
    """All but the page."""
    files: dict[str, atomic.Content] = {**scenario_files(record.scenario, record.inputs)}
    files["replicates.csv"] = to_csv(record.replicates)
    files["daily.csv"] = to_csv(record.daily)
    if record.events:
        files["events.csv"] = record.events
        if (of_jobs := record.events.with_name(JOB_EVENTS)).is_file():
            files[JOB_EVENTS] = of_jobs
    return files | {_DETAILS: to_json(record.details), SUMMARY: to_json(record.summary)}


def save(record: RunRecord, folder: Path, page: str | None) -> None:
    files = ({REPORT: page} if page else {}) | files_of(record)
    is_held = check_out(folder, record.details["fingerprint"])
    write_once(folder, files, is_held=is_held, is_same=lambda: read_json(folder / SUMMARY) == record.summary)


def write_once(
    folder: Path, files: Mapping[str, atomic.Content], *, is_held: bool, is_same: Callable[[], bool]
) -> None:
    """Nothing is ever overwritten. Saving the same result again only restores files that have gone."""
    if not is_held:
        atomic.write_folder(folder, files)
    elif is_same():
        atomic.restore(folder, files)
    else:
        raise InputError(f"out: {folder} holds a different result of this scenario. Choose a new folder.")


def load(folder: Path) -> RunRecord:
    if not (folder / SUMMARY).is_file():
        hint = " A sweep keeps each point's result under points/." if (folder / "points").is_dir() else ""
        raise InputError(f"{folder}: holds no {SUMMARY}, so it is not the result of a run.{hint}")
    summary = read_json(folder / SUMMARY)
    if summary.get("format") != FORMAT:
        raise InputError(
            f"{folder / SUMMARY}: format: is {summary.get('format')}, and this fleetsim reads {FORMAT}. "
            f"Upgrade fleetsim."
        )
    scenario, events = build_scenario(read_scenario(folder / SCENARIO)), folder / "events.csv"
    return RunRecord(
        scenario=scenario,
        inputs=input_files(scenario),
        summary=summary,
        details=read_json(folder / _DETAILS),
        replicates=from_csv(_read(folder / "replicates.csv"), str(folder / "replicates.csv"), "replicate"),
        daily=from_csv(_read(folder / "daily.csv"), str(folder / "daily.csv"), "day"),
        events=events.absolute() if events.is_file() else None,
    )


def to_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    data = parse_json(_read(path), str(path))
    if not isinstance(data, dict):
        raise InputError(f"{path}: should hold a JSON object.")
    return data


def _read(path: Path) -> str:
    return text.decode(text.read_bytes(path), str(path))

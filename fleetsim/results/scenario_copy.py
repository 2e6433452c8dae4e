"""The copy of its scenario that a folder keeps, with the input files."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.scenario import yamlio
from fleetsim.scenario.extending import MAX_SCENARIO_BYTES, read_scenario
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.input_files import files_in, with_files
from fleetsim.scenario.loading import build_scenario, to_data

SCENARIO = "scenario.yaml"


def check_copy_will_open(scenario: AnyScenario) -> None:
    """The copy spells out every default. As YAML it takes less than twice the room of JSON."""
    sizes = {key: len(json.dumps(section)) for key, section in to_data(scenario).items()}
    if 2 * sum(sizes.values()) > MAX_SCENARIO_BYTES:
        raise InputError(
            f"{max(sizes, key=sizes.__getitem__)}: with its defaults spelt out, the scenario is past the "
            f"limit of {MAX_SCENARIO_BYTES / 2e6:g} MB. Give like jobs a count, or replay a log."
        )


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


def scenario_in(folder: Path) -> AnyScenario:
    path = folder / SCENARIO
    if not path.is_file():
        raise InputError(f"{path}: is missing.")
    try:
        return build_scenario(read_scenario(path))
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from None

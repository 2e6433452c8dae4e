"""`fleetsim scenarios [NAME]`: list what is shipped, or print one file to start from."""

import json
from collections.abc import Sequence

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.shipped import shipped_experiments, shipped_files


def scenarios(names: Sequence[str], *, as_json: bool) -> int:
    if len(names) > 1:
        raise InputError(f"scenarios: takes one name at most, and '{names[1]}' is a second.")
    document, text = _one(names[0]) if names else _listing()
    print(json.dumps(document, indent=1) if as_json else text.rstrip())
    return 0


def _one(name: str) -> tuple[dict[str, object], str]:
    files = shipped_files() | shipped_experiments()
    if name not in files:
        raise InputError(f"scenarios: there is no '{name}'. {suggest(name, files)}")
    text = files[name].read_text("utf-8")
    return {"name": name, "text": text}, text


def _listing() -> tuple[dict[str, object], str]:
    described = {name: read_scenario(name)["description"] for name in shipped_files()}
    groups = {
        "scenarios": {name: text for name, text in described.items() if "/" not in name},
        "bases": {name: text for name, text in described.items() if "/" in name},
        # A named sweep describes itself in the comment under Hydra's package line.
        "experiments": {
            name: path.read_text("utf-8").splitlines()[1].lstrip("# ")
            for name, path in shipped_experiments().items()
        },
    }
    titles = (
        "Scenarios (fleetsim scenario=NAME)",
        "Hardware (extends: NAME)",
        "Sweeps (fleetsim -m experiment=NAME)",
    )
    blocks = [
        "\n".join([title, *(f"  {name:18} {text}" for name, text in group.items())])
        for title, group in zip(titles, groups.values(), strict=True)
    ]
    return dict(groups), "\n\n".join(blocks)

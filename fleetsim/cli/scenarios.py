"""`fleetsim scenarios [NAME | --schema]`: list what is shipped, or print one file of it."""

import json
from collections.abc import Sequence

from fleetsim.cli.parser import parser_for
from fleetsim.errors import InputError, suggest
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.shipped import JSON_SCHEMA, shipped_experiments, shipped_files

_EPILOG = """\
examples:
  fleetsim scenarios tpu_pod > mine.yaml                start a scenario of your own
  fleetsim scenarios --schema > scenario.schema.json    for an editor's hints and checks"""


def main(argv: Sequence[str]) -> int:
    parser = parser_for(
        "scenarios",
        "List what is shipped, or print one file.",
        _EPILOG,
        "%(prog)s [NAME | --schema] [--json]",
    )
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema of scenario files")
    args = parser.parse_intermixed_args(argv)
    names = args.words
    if len(names) > 1:
        raise InputError(f"scenarios: takes one name at most, and '{names[1]}' is a second.")
    if args.schema:
        if names:
            parser.error("--schema takes no name: one schema holds for all scenarios")
        print(JSON_SCHEMA.read_text("utf-8"), end="")
        return 0
    document, text = _one(names[0]) if names else _listing()
    print(json.dumps(document, indent=1) if args.json else text.rstrip())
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
        "Hardware and variants (extends: NAME)",
        "Sweeps (fleetsim -m experiment=NAME)",
    )
    blocks = [
        "\n".join([title, *(f"  {name:18} {text}" for name, text in group.items())])
        for title, group in zip(titles, groups.values(), strict=True)
    ]
    return dict(groups), "\n\n".join(blocks)

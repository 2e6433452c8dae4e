"""What is written from the scenario's schema. `python -m docs.generate` writes both files anew."""

import json
from pathlib import Path

from docs.generate.json_schema import json_schema
from docs.generate.reference import reference
from fleetsim.scenario.shipped import JSON_SCHEMA


def generated() -> dict[Path, str]:
    return {
        Path(__file__).parents[1] / "reference.md": reference(),
        JSON_SCHEMA: json.dumps(json_schema(), indent=1) + "\n",
    }

"""Short names for what was asked, by which a folder is known again in every later release.

So they depend on neither the version, nor keys that keep their defaults, nor the order of a section's keys.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import cache

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.run import Run
from fleetsim.scenario.schema import Header

_WITHOUT_EFFECT = ((Header, "format"), (Run, "workers"))


def fingerprint(scenario: AnyScenario, inputs: Mapping[str, bytes]) -> str:
    """An input file counts by its content, which `inputs` has under its key."""
    digests = {key: hashlib.sha256(content).hexdigest() for key, content in inputs.items()}
    return fingerprint_of(_settings(scenario, "", digests))


def fingerprint_of(plain_data: object) -> str:
    return hashlib.sha256(json.dumps(plain_data).encode()).hexdigest()[:16]


def _settings(value: object, prefix: str, digests: Mapping[str, str]) -> object:
    """Names keep their order, which for jobs is their placement."""
    if isinstance(value, BaseModel):
        return _of_section(value, prefix, digests)
    if isinstance(value, Mapping):
        return {name: _settings(held, f"{prefix}{name}.", digests) for name, held in value.items()}
    if isinstance(value, list | tuple):
        return [_settings(held, prefix, digests) for held in value]
    return int(value) if isinstance(value, float) and value.is_integer() else to_jsonable_python(value)


def _of_section(section: BaseModel, prefix: str, digests: Mapping[str, str]) -> dict[str, object]:
    settings = {
        key: digests.get(prefix + key) or _settings(held, f"{prefix}{key}.", digests)
        for key, held in sorted(section)
        if not any(isinstance(section, kind) and key == name for kind, name in _WITHOUT_EFFECT)
    }
    defaults = _defaults(type(section))
    return {key: own for key, own in settings.items() if key not in defaults or own != defaults[key]}


@cache
def _defaults(kind: type[BaseModel]) -> dict[str, object]:
    return {
        key: _settings(field.get_default(call_default_factory=True), "", {})
        for key, field in kind.model_fields.items()
        if not field.is_required()
    }

"""The `key=value` words of a command, sorted by whom they address."""

import os
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.scenario.extending import read_scenario
from fleetsim.scenario.federation import AnyScenario
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.validation import SWEEP_HINT
from fleetsim.studies.topology import resolve_scenario


@dataclass
class Request:
    scenario: str | None = None
    experiment: str | None = None
    out: str | None = None
    overrides: list[str] = field(default_factory=list)
    hydra: list[str] = field(default_factory=list)

    def one_scenario(self, for_sweeps: str) -> tuple[str, AnyScenario]:
        """Its short name, and itself with the overrides. `for_sweeps` says what to do about a sweep's key."""
        scenario = resolve_scenario(*self.unresolved(for_sweeps))
        return Path(self.scenario or "").stem, scenario

    def one_scenario_for(self, verb: str) -> tuple[str, AnyScenario]:
        """For a command that cannot sweep."""
        try:
            return self.one_scenario(for_sweeps=f"Leave it out: {verb} takes one scenario.")
        except InputError as error:
            raise InputError(str(error).replace(SWEEP_HINT, f" Run {verb} once for each value.")) from None

    def unresolved(self, for_sweeps: str) -> tuple[dict[str, Any], list[Override]]:
        if self.experiment or self.hydra:
            key = "experiment" if self.experiment else self.hydra[0].partition("=")[0]
            raise InputError(f"{key}: belongs to a sweep. {for_sweeps}")
        if self.scenario is None:
            raise InputError(
                "scenario: is required, as in scenario=tpu_pod. `fleetsim scenarios` lists them."
            )
        return read_scenario(self.scenario), list(map(Override.parse, self.overrides))

    def out_path(self, stem: str) -> Path:
        """The folder asked for, or a new name that no other run will pick."""
        if self.out:
            return Path(os.path.expanduser(self.out))
        return Path("outputs", f"{time.strftime('%Y%m%d-%H%M%S')}-{stem}-{secrets.token_hex(3)}")


def parse_request(words: Sequence[str]) -> Request:
    request = Request()
    for word in words:
        key, _, value = word.partition("=")
        key = key.lstrip("+")
        if key in ("scenario", "experiment", "out"):
            if not value:
                raise InputError(f"{key}: needs a value, as in {key}=NAME.")
            if getattr(request, key) is not None:
                raise InputError(f"{key}: is given twice.")
            setattr(request, key, unquote(value))
        elif key.lstrip("~").startswith(("hydra.", "hydra/")):
            request.hydra.append(word)
        else:
            request.overrides.append(word)
    return request


def unquote(value: str) -> str:
    """Hydra's users quote paths inside the shell's quotes."""
    return value[1:-1] if len(value) > 2 and value[0] == value[-1] and value[0] in "'\"" else value

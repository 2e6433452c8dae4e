"""`key=value` changes to a scenario, the same from the command line and from Python."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from fleetsim.errors import InputError, suggest
from fleetsim.scenario import yamlio
from fleetsim.scenario.keypaths import ABSENT, KeyPath, value_at
from fleetsim.scenario.merging import NAMED_SECTIONS, merge


@dataclass(frozen=True)
class Override:
    key: str
    value: Any
    may_add: bool = False
    """Whether it may make a new NAME, which a leading + says."""

    @classmethod
    def of(cls, key: str, value: Any) -> Self:
        bare = key.strip().lstrip("+")
        if not all(bare.split(".")) or bare.count(".") >= yamlio.MAX_DEPTH:
            raise InputError(f"'{key}' is not a key. A key looks like run.days.")
        return cls(bare, value, may_add=key.startswith("+"))

    @classmethod
    def parse(cls, text: str) -> Self:
        key, equals, value = text.partition("=")
        if key.startswith("~"):
            return cls.of(key[1:], None)
        if not equals:
            raise InputError(f"'{text}' is not an override. Write key=value, as in run.days=90.")
        return cls.of(key, _parse_value(value, key))

    def apply(self, data: dict[str, Any]) -> dict[str, Any]:
        if self.key == "extends":
            raise InputError("extends: works in a scenario file only. Choose another scenario instead.")
        merged = merge(data, self._changes())
        if not self.may_add:
            self._refuse_new_names(data, merged)
        return merged

    def sets(self, key: KeyPath) -> bool:
        """Whether it gives the key a value, alone or inside a mapping."""
        return self.value_at(key) is not ABSENT

    def value_at(self, key: KeyPath) -> Any:
        return value_at(self._changes(), key)

    def inside(self, key: KeyPath) -> list[Self]:
        """What it changes in the mapping at this key, with keys that count from there."""
        if rest := self.key.split(".")[len(key) :]:
            return [replace(self, key=".".join(rest))]
        return [replace(self, key=name, value=value) for name, value in self.value_at(key).items()]

    def _changes(self) -> Any:
        changes = self.value
        for part in reversed(self.key.split(".")):
            changes = {part: changes}
        return changes

    def _refuse_new_names(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        for section in NAMED_SECTIONS:
            known = _names(before, section)
            for name in _names(after, section):
                if name not in known:
                    raise InputError(
                        f"{self.key}: there is no '{name}' in {'.'.join(section)}. {suggest(name, known)} "
                        f"To add it, write +{self.key}=..."
                    )


def plain_value(value: Any) -> Any:
    """One given from Python, with paths and numpy's numbers as a file would have them."""
    if isinstance(value, Mapping):
        return {key: plain_value(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if hasattr(value, "item") else value


def _parse_value(text: str, key: str) -> Any:
    """A YAML value. As in Hydra, a mapping needs no space after its colons."""
    text = text.strip()
    if text.startswith(("{", "[")):
        quoted_or_key = r"""("[^"]*"|'[^']*')|([{,]\s*[^\W\d][\w.-]*):(?=\S)"""
        text = re.sub(quoted_or_key, lambda match: match[1] or f"{match[2]}: ", text)
    elif not text.startswith(("'", '"')) and not re.fullmatch(r"[\w.+~][\w.+-]*|-[\w.+-]+", text):
        return text
    return yamlio.parse(text, key, numbered=False)


def _names(data: Any, section: KeyPath) -> list[str]:
    entries = value_at(data, section)
    return list(entries) if isinstance(entries, dict) else []

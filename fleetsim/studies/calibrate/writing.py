"""The lines of a scenario file that a fit writes."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

_WIDTH = 108


def comment_lines(notes: Iterable[str], indent: str = "") -> list[str]:
    """Whatever a note holds, it stays a comment."""
    printable = ("".join(c if c.isprintable() else " " for c in note) for note in notes)
    wrapper = textwrap.TextWrapper(_WIDTH, f"{indent}# ", f"{indent}#   ", break_on_hyphens=False)
    return [line for note in printable for line in wrapper.wrap(note)]


def setting_line(depth: int, key: str, value: Any, comment: str = "") -> str:
    setting = f"{'  ' * depth}{key}: {flow(value)}"
    return f"{setting:34} # {comment}" if comment else setting


def flow(value: Any) -> str:
    """YAML on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, float):
        return f"{value:.12f}".rstrip("0").rstrip(".")
    if isinstance(value, str) and re.fullmatch(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w.]*", value):
        return value
    return json.dumps(value, ensure_ascii=False)


def rounded(value: Any, digits: int = 4) -> Any:
    """Every float inside it, to so many significant digits."""
    if isinstance(value, Mapping):
        return {key: rounded(each, digits) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value

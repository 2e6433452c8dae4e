"""The one way from text to a JSON document."""

import json
import re
from collections.abc import Callable
from typing import Any

from fleetsim.errors import InputError

# No JSON string spans lines, so this cannot cut into one.
_REMARK = re.compile(r"^[ \t]*(?:#|//|```).*", re.M)
_JSON_START = re.compile(r'(?:\s*+(?:#|//|```).*+)*+\s*+(?:\{|\[\s*(?:[\]{"]|$))')
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))", re.I)


def starts_as_json(text: str) -> bool:
    """A list of lists does not count: no reader takes one, and Open MPI starts its messages with `[[`."""
    return bool(_JSON_START.match(text))


def without_remarks(text: str) -> str:
    """With an empty line for each comment line or Markdown fence."""
    return _REMARK.sub("", text)


def parse_json(text: str, source: str, mapping: Callable[[list[tuple[str, Any]]], Any] = dict) -> Any:
    """`mapping` makes each object from its pairs, for readers to whom a repeated key matters."""
    text = without_remarks(text)
    if not text or text.isspace():
        raise InputError(f"{source}: is empty.")
    if half := next((each for each in _ESCAPE.finditer(text) if each["half"]), None):
        line = text.count("\n", 0, half.start()) + 1
        raise InputError(f"{source}, line {line}: is not valid JSON: {half[0]} is half of a character.")
    try:
        return json.loads(text, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").removesuffix(" starting")  # Python would add the place.
        if re.search(r",\s*[\]}]$", text[max(0, error.pos - 200) : error.pos + 1]):
            problem = "a comma stands before the closing bracket"
        raise InputError(f"{source}, line {error.lineno}: is not valid JSON: {problem}.") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{source}: nests too deeply or holds too long a number.") from None

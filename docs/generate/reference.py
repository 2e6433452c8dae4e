"""The page that lists every key."""

import json
import math
from collections.abc import Iterator
from types import NoneType
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from docs.generate.fields import EXTENDS, REQUIRED, Form, Key, forms_of, keys_in
from fleetsim.scenario.base import MAX_VALUE
from fleetsim.scenario.draws import Draw
from fleetsim.scenario.federation import Federation
from fleetsim.scenario.policy import PolicyChoice
from fleetsim.scenario.schema import Scenario

_OPENING = """\
# Scenario reference

Every key of [a scenario](scenarios.md). `python -m docs.generate` writes this page from the
docstrings of the fields in `fleetsim/scenario/`.

- A key ends in its unit: `h`, `min`, `s`, `ms`, `us`, `w`, `kw`, `c` (Celsius) or `usd`.
  `gbyte` is 10^9 bytes, and `gbit` 10^9 bits.
- `NAME` is a name of your choice. A *name* as a value is text of up to 200 characters.
- A *draw* is a fixed number or [a distribution](#draws).
- A *factor* is one number for all, or a mapping from names to numbers, in which a name left out has 1.
- A *policy* is its name, or a mapping of `name` and its parameters.
- A range includes its ends. Where it has no upper end, numbers stop at 10^12 and whole numbers at 10^9;
  "above 0" starts at 10^-12. [Limits](limits.md) has those that follow from several keys together.
"""
_PAGES = {
    "model.md": "fleet jobs",
    "commands/precision.md": "run",
    "commands/uncertainty.md": "uncertainty",
    "model/collectives.md": "network",
    "model/faults.md": "bom faults regimes",
    "model/pod.md": "fabric_faults",
    "model/repair.md": "campaigns diagnosis repair parts",
    "data/fault-logs.md": "replay",
    "model/inference.md": "services",
    "model/queue.md": "queue scheduler",
    "model/policies.md": "policy",
    "model/site.md": "incidents power cooling ambient grid storage",
    "model/costs.md": "costs",
}
_WORDS = {float: "number", int: "whole number", bool: "true or false", NoneType: "null"}
_HEAD = "| Key | Type | Default | Range | Meaning |\n|---|---|---|---|---|"


def reference() -> str:
    pages = {section: page for page, sections in _PAGES.items() for section in sections.split()}
    extends = Key("extends", forms_of(str | None), None, EXTENDS)
    plain = [key for key in keys_in(Scenario) if key.name not in pages]
    parts = [_OPENING, "## The file\n", _table({key.name: key for key in (extends, *plain)})]
    for key in keys_in(Scenario):
        if key.name in pages:
            rows = dict(_rows(key, key.name))
            parts += [f"## `{key.name}`\n", f"{key.meaning} See [{pages[key.name]}]({pages[key.name]}).\n"]
            parts.append(_table({path: row for path, row in rows.items() if row is not key} or rows))
    return "\n".join([*parts, *_several_clusters(), *_draws()])


def _several_clusters() -> list[str]:
    of_one = dict(_rows_in(Scenario, ""))
    own = {
        path: key
        for path, key in _rows_in(Federation, "")
        if path.removeprefix("clusters.NAME.") not in of_one or key.meaning != of_one.get(path, key).meaning
    }
    return [
        "## Several clusters\n",
        "A file with `clusters` takes these keys, with `format`, `extends`, `description` and `run`.\n"
        "Its `jobs`, `queue` and `incidents` also take the keys above.\n"
        "See [clusters.md](model/clusters.md).\n",
        _table(own),
    ]


def _draws() -> list[str]:
    rows = {
        f"{{dist: {get_args(form.model.model_fields['dist'].annotation)[0]}}}`: `{key.name}": key
        for form in forms_of(Draw)
        if form.model
        for key in keys_in(form.model)
        if key.name != "dist"
    }
    return [
        "## Draws\n",
        "As in `{dist: lognormal, mean: 2, sigma: 0.5}`, in the unit of the key.\n",
        _table(rows),
    ]


def _rows_in(model: type[BaseModel], prefix: str) -> Iterator[tuple[str, Key]]:
    for key in keys_in(model):
        yield from _rows(key, prefix + key.name)


def _rows(key: Key, path: str) -> Iterator[tuple[str, Key]]:
    """The key, and all that lie under it."""
    yield path, key
    form = key.forms[0]
    if get_origin(form.type) is dict:
        form, path = form.items[0], f"{path}.NAME"
    if form.model and form.model is not PolicyChoice:
        yield from _rows_in(form.model, f"{path}.")


def _table(rows: dict[str, Key]) -> str:
    lines = (
        f"| `{path}` | {_type(key.forms)} | {_default(key)} | {_range(key.forms)} | {key.meaning} |"
        for path, key in rows.items()
    )
    return "\n".join([_HEAD, *lines, ""]).replace("|  |", "| |").replace("|  |", "| |")


def _type(forms: list[Form]) -> str:
    if any(form.is_distribution for form in forms):
        words = ["draw", *(["null"] if forms[-1].type is NoneType else [])]
    elif [get_origin(form.type) or form.type for form in forms] == [float, dict]:
        words = ["factor"]
    else:
        words = [word for form in forms for word in _words(form)]
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _words(form: Form) -> list[str]:
    origin = get_origin(form.type)
    if form.model:
        return ["policy" if form.model is PolicyChoice else "section"]
    if origin is Literal:
        return [f"`{value}`" for value in get_args(form.type)]
    if origin is dict:
        return [f"{_type(form.items)} by {'key' if get_args(form.type)[0] is str else 'name'}"]
    if origin is tuple:
        count = f"{form.limits['max_length']} " if "max_length" in form.limits else ""
        items = _type(form.items)
        return [f"list of {count}{items}{'' if items.endswith('`') else 's'}"]
    if form.type is str:
        return ["`HH:MM`" if "pattern" in form.limits else "name" if "max_length" in form.limits else "text"]
    return [_WORDS[form.type]]


def _default(key: Key) -> str:
    if key.default is REQUIRED:
        return "required"
    if isinstance(key.default, dict) and key.default:  # A section, whose keys have their own.
        return ""
    is_word = isinstance(key.default, str) and key.default.isidentifier()
    text = key.default if is_word else json.dumps(key.default)
    return "`{}`".format(text.replace('"', "") if isinstance(key.default, list) else text)


def _range(forms: list[Form]) -> str:
    form = forms[0]
    if get_origin(form.type) in (dict, tuple):
        return _range(form.items)
    low, high = form.limits.get("minimum"), form.limits.get("maximum")
    if "exclusiveMaximum" in form.limits:
        return f"{_number(low)} to under {_number(form.limits['exclusiveMaximum'])}"
    if low is None:
        return "any" if form.type in (int, float) else ""
    if high is None or high == low:
        return f"{_number(low)} or any above" if high is None else _number(low)
    is_open = low >= 0 and high == (10**9 if form.type is int else MAX_VALUE)
    if low == 1 / MAX_VALUE:
        return "above 0" if is_open else f"above 0, to {_number(high)}"
    return f"from {_number(low)}" if is_open else f"{_number(low)} to {_number(high)}"


def _number(value: float) -> str:
    power = math.log10(abs(value) or 1)
    return f"{'-' * (value < 0)}10^{power:.0f}" if abs(power) >= 6 and power.is_integer() else f"{value:,}"

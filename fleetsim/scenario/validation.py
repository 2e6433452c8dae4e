"""Plain data to a checked scenario, or to one message that names the key."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.base import tag
from fleetsim.scenario.checks import check
from fleetsim.scenario.federation import Federation, Member
from fleetsim.scenario.merging import NAMED_SECTIONS
from fleetsim.scenario.schema import Header, Scenario

SWEEP_HINT = " To sweep over several values, add -m."

_NO_GROUPS = " Write a number without commas."

Namer = Callable[[Sequence[str]], str]
"""What a message calls the key at a path."""
_Model = TypeVar("_Model", bound=BaseModel)
_Scenario = TypeVar("_Scenario", bound=Scenario)

_PLAIN_WORDS = {
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of names to values",
    "tuple_type": "should be a list, such as [a, b]",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "int_from_float": "should be a whole number",
    "int_parsing_size": "should be a smaller number",
    "float_parsing": "should be a number",
    "float_type": "should be a number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "string_type": "should be text",
}
_BOUNDS = {
    "greater_than_equal": "should be at least {ge:,.12g}",
    "less_than_equal": "should be at most {le:,.12g}",
    "too_short": "should hold {min_length} or more items",
    "too_long": "should hold at most {max_length} items",
}


def validate(data: dict[str, Any]) -> Scenario:
    return validate_as(Scenario, data)


def validate_as(model: type[_Scenario], data: dict[str, Any]) -> _Scenario:
    scenario = parse(model, {"fleet": {}, **data}, ".".join)
    check(scenario)
    return scenario


def parse(model: type[_Model], data: object, name: Namer) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(_describe(error.errors(), model, name)) from None


def _describe(errors: list[ErrorDetails], root: type[BaseModel], name: Namer) -> str:
    # A misspelt key also leaves the right one missing, so it is the better thing to report.
    first = next((e for e in errors if e["type"] == "extra_forbidden"), errors[0])
    path = _key_path(first)
    key = name(path)
    if first["type"] == "extra_forbidden":
        known = _keys_at(root, path[:-1], first["loc"][-2:-1])
        hint = _misplaced(root, path) or suggest(path[-1], known)
        return f"{name(_as_typed(path, first['input']))}: unknown key '{path[-1]}'. {hint}"
    if first["type"] == "missing":
        return f"{key}: is required."
    # A key that takes a number or a word fails once for each.
    wishes = dict.fromkeys(_wish(e) for e in errors if _key_path(e) == path)
    wish = " or ".join(wishes).replace(" or should be ", " or ")
    value = first["input"]
    if isinstance(value, dict) and first["type"] == "value_error":
        return f"{key}: {wish}."
    hint = SWEEP_HINT if isinstance(value, str) and "," in value else ""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value):
        hint = _NO_GROUPS + hint
    return f"{key}: {wish} (got {'null' if value is None else repr(value)[:80]}).{hint}"


def _misplaced(root: type[BaseModel], path: Sequence[str]) -> str | None:
    """Where a key belongs that the schema has, though not here."""
    key = path[-1]
    if key.isdigit():
        return _NO_GROUPS.strip()
    if not issubclass(root, Header):
        return None
    if key == "fault_rate_factor":
        return "It is for plan --vary alone."
    homes = [section for section in Scenario.model_fields if key in _keys_at(Scenario, [section], ())]
    if root is Federation and len(path) == 2 and path[0] in homes:
        return f"It belongs to one cluster, as clusters.NAME.{path[0]}.{key}."
    of_several = (
        _keys_at(Federation, path[:-1], ()) if path[1:] else [*Federation.model_fields, *Member.model_fields]
    )
    if root is Scenario and path[0] in (*Federation.model_fields, key) and key in of_several:
        return "It is for a scenario with clusters."
    plain = [home for home in homes if (home,) not in NAMED_SECTIONS]
    return (
        f"Did you mean '{plain[0]}.{key}'?" if len(homes) == len(plain) == 1 and plain[0] != path[0] else None
    )


def _key_path(error: ErrorDetails) -> list[str]:
    """The location without pydantic's labels for the branches of a union."""
    parts = [str(part) for part in error["loc"]]
    labels = ("literal[", "function-", "constrained-", "[key]")
    kinds = ("number", "named", "exponential", "lognormal", "weibull", "gamma", "mixture", "empirical")
    tags = set(map(tag, kinds))
    return [part for part in parts if part not in tags and not part.startswith(labels)]


def _wish(error: ErrorDetails) -> str:
    if error["type"] in _BOUNDS:
        wish = _BOUNDS[error["type"]].format(**error["ctx"])
        return "should be above 0" if wish.endswith("least 1e-12") and not float(error["input"]) > 0 else wish
    message = error["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
    return _PLAIN_WORDS.get(error["type"], message)


def _as_typed(path: Sequence[str], value: object) -> list[str]:
    typed = list(path)
    while isinstance(value, dict) and len(value) == 1:
        [(inner, value)] = value.items()
        typed.append(str(inner))
    return typed


def _keys_at(root: type[BaseModel], path: Sequence[str], labels: Sequence[object]) -> list[str]:
    """Of a draw, only the keys of the distribution that `labels` holds."""
    models = [root]
    for part in path:
        fields = [model.model_fields[part] for model in models if part in model.model_fields]
        if fields:  # Otherwise the part is a NAME, and its section's model still holds.
            models = [inner for field in fields for inner in _models_in(field.annotation)]
    models = [model for model in models if tag(model.__name__.lower()) in labels] or models
    keys = [key for model in models for key in model.model_fields]
    return list(dict.fromkeys(keys if path or not issubclass(root, Header) else [*keys, "extends"]))


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)

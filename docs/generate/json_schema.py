"""The JSON Schema of a scenario file as people write it.

Pydantic's own describes a scenario once it is loaded. A file may also inherit any key, so none is required;
remove an entry with null; and use shorthands.
"""

from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from docs.generate.fields import EXTENDS, REQUIRED, Form, forms_of, keys_in
from fleetsim.scenario.draws import Draw
from fleetsim.scenario.federation import Federation, Member
from fleetsim.scenario.hardware import Topology
from fleetsim.scenario.policy import PolicyChoice
from fleetsim.scenario.schema import Header, Scenario

Json = dict[str, Any]

_TYPES = {float: "number", int: "integer", bool: "boolean", str: "string", NoneType: "null"}
_NAMED_BY_TEXT = (PolicyChoice, Topology, Member)
_DRAW = forms_of(Draw)
_NULL = Form(NoneType, {})


def json_schema() -> Json:
    models: Json = {}
    one, several = (_reference_to(model, models) for model in (Scenario, Federation))
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A fleetsim scenario",
        "if": {"required": ["clusters"]},
        "then": several,
        "else": {"if": {"required": ["extends"]}, "then": {"anyOf": [one, several]}, "else": one},
        "definitions": dict(sorted(models.items())),
    }


def _reference_to(model: type[BaseModel], models: Json) -> Json:
    """It adds the model to `models`."""
    if model.__name__ not in models:
        properties: Json = {}
        if issubclass(model, Header):
            properties["extends"] = {"description": EXTENDS, "type": ["string", "null"]}
        for key in keys_in(model):
            is_section = any(_is_section(form) for form in key.forms)
            may_be_blank = is_section or (issubclass(model, Header) and key.name == "description")
            properties[key.name] = {
                **({"description": key.meaning} if key.meaning else {}),
                **({} if key.default is REQUIRED or is_section else {"default": key.default}),
                **_any_of([*key.forms, _NULL] if may_be_blank else key.forms, models),
            }
        is_open = model.model_config.get("extra") == "allow"
        models[model.__name__] = {"type": "object", "additionalProperties": is_open, "properties": properties}
    return {"$ref": f"#/definitions/{model.__name__}"}


def _is_section(form: Form) -> bool:
    """Whether its heading may be left blank."""
    if form.model:
        return not form.is_distribution and form.model is not PolicyChoice
    return get_origin(form.type) is dict


def _any_of(forms: list[Form], models: Json) -> Json:
    choices: list[Json] = []
    if forms[: len(_DRAW)] == _DRAW:
        models["Draw"] = {"anyOf": [_one_form(form, models) for form in _DRAW]}
        choices, forms = [{"$ref": "#/definitions/Draw"}], forms[len(_DRAW) :]
    for form in forms:
        shorthand = [{"type": "string"}] if form.model in _NAMED_BY_TEXT else []
        choices += [each for each in (_one_form(form, models), *shorthand) if each not in choices]
    # Beside a bare $ref, a description would be ignored.
    return choices[0] if len(choices) == 1 and "$ref" not in choices[0] else {"anyOf": choices}


def _one_form(form: Form, models: Json) -> Json:
    origin = get_origin(form.type)
    if form.model:
        return _reference_to(form.model, models)
    if origin is Literal:
        return {"enum": list(get_args(form.type))}
    if origin is dict:
        values = _any_of([*form.items, _NULL], models)
        if get_args(form.type)[0] is str:  # Dotted keys, which may be written as nested mappings.
            values["anyOf"].append({"type": "object"})
        return {"type": "object", "additionalProperties": values}
    noun = "Items" if origin is tuple else "Length"
    limits = {word.replace("_length", noun): limit for word, limit in form.limits.items()}
    if origin is tuple:
        return {"type": "array", "items": _any_of(form.items, models), **limits}
    is_name = form.type is str and "maxLength" in limits  # One such as 2024 is read as text.
    return {"type": ["string", "number"] if is_name else _TYPES[form.type], **limits}

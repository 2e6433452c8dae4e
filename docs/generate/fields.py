"""The fields of a pydantic model as plain records, with their limits and their docstrings."""

import ast
import functools
import inspect
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from fleetsim.scenario.factors import Holds
from fleetsim.scenario.repair import CLOCK_TIME, clock_time

EXTENDS = "A shipped name or a path, whose keys lie under this file's."
"""The one key that no model has, since loading resolves it."""
REQUIRED: Any = object()


class Form(NamedTuple):
    """One of the forms that a value may take."""

    type: Any
    limits: dict[str, Any]

    @property
    def model(self) -> type[BaseModel] | None:
        is_class = isinstance(self.type, type) and not get_origin(self.type)
        return self.type if is_class and issubclass(self.type, BaseModel) else None

    @property
    def is_distribution(self) -> bool:
        return bool(self.model and "dist" in self.model.model_fields)

    @property
    def items(self) -> list["Form"]:
        """Of a list's items, or of a mapping's values."""
        return forms_of(get_args(self.type)[get_origin(self.type) is dict])


class Key(NamedTuple):
    name: str
    forms: list[Form]
    default: Any
    meaning: str


def keys_in(model: type[BaseModel]) -> Iterator[Key]:
    for name, field in model.model_fields.items():
        default = REQUIRED if field.is_required() else _plain(field.get_default(call_default_factory=True))
        meaning = next((each[name] for each in map(_docstrings, model.__mro__) if name in each), "")
        if not meaning and name != "dist":
            raise ValueError(
                f"{model.__name__}.{name} needs a docstring, which is its entry in the reference"
            )
        yield Key(name, forms_of(field.annotation, field.metadata), default, meaning)


def forms_of(annotation: Any, metadata: Iterable[Any] = ()) -> list[Form]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return forms_of(arguments[0], [*arguments[1:], *metadata])
    if origin in (Union, UnionType):
        return [form for each in arguments for form in forms_of(each, metadata)]
    return [Form(annotation, {} if annotation is NoneType else dict(_limits(metadata)))]


def _limits(metadata: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """In JSON Schema's words, but for lengths. A later one is the tighter."""
    words = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
    words |= {"min_length": "min_length", "max_length": "max_length"}
    for item in metadata:
        check = getattr(item, "func", None)
        if isinstance(item, FieldInfo):
            yield from _limits(item.metadata)
        elif isinstance(check, Holds):
            yield from (("min_length", check.count), ("max_length", check.count))
        elif check is clock_time:
            yield "pattern", f"^({CLOCK_TIME})$"
        else:
            yield from (
                (word, _plain(getattr(item, own))) for own, word in words.items() if hasattr(item, own)
            )


def _plain(value: object) -> Any:
    value = to_jsonable_python(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.cache
def _docstrings(cls: type) -> dict[str, str]:
    if not cls.__module__.startswith("fleetsim.") or "[" in cls.__name__:  # Generic[...] has no source.
        return {}
    module = ast.parse(inspect.getsource(inspect.getmodule(cls) or cls))
    [body] = (
        node.body for node in module.body if isinstance(node, ast.ClassDef) and node.name == cls.__name__
    )
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }

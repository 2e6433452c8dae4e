"""YAML 1.2 text to plain data and back."""

import io
import json
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from fleetsim.errors import InputError

MAX_VALUES = 1_000_000
MAX_DEPTH = 20


class _Constructor(SafeConstructor):
    def construct_text(self, node: ScalarNode) -> str:
        """JSON escapes an emoji as two halves, which are joined here."""
        text = str(self.construct_scalar(node)).encode("utf-16", "surrogatepass")
        with suppress(UnicodeDecodeError):
            if "\0" not in (whole := text.decode("utf-16")):
                return whole
        raise MarkedYAMLError(problem="found an escape that is no character", problem_mark=node.start_mark)


_Constructor.add_constructor("tag:yaml.org,2002:str", _Constructor.construct_text)
# No key takes a date, so what looks like one stays text.
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.construct_text)


def parse(text: str, source: str, *, numbered: bool = True) -> Any:
    """Raises InputError, naming `source` and, if `numbered`, the line."""
    if sum(map(text.count, ",:\n")) > MAX_VALUES:  # Parsing so many would take a minute.
        raise InputError(f"{source}: holds more than the limit of {MAX_VALUES:,} values.")
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        with warnings.catch_warnings(action="ignore"):
            root = yaml.compose(text)
            if root is None:
                return None
            _check_size(root, source)
            _drop_blank_sections(root)
            return _with_text_keys(yaml.constructor.construct_document(root))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f"{source}, line {mark.line + 1}" if numbered and mark else source
        problem = str(error.problem or error.context).split(" with value")[0]
        if "'\\t'" in problem:
            problem = "found a tab; indent with spaces"
        raise InputError(f"{where}: is not valid YAML: {problem}.") from None
    except RecursionError:
        raise InputError(f"{source}: nests deeper than the limit of {MAX_DEPTH} levels.") from None
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, LookupError, OverflowError, AssertionError) as error:
        raise InputError(f"{source}: is not valid YAML: {str(error).splitlines()[0]}.") from None


def dump(data: dict[str, Any]) -> str:
    """Of data that JSON can hold."""
    return "".join(_dump_section(json.dumps({key: value})) for key, value in data.items())


@lru_cache(maxsize=256)
def _dump_section(as_json: str) -> str:
    """Writing YAML takes longer than a short run, and the points of a sweep share most of their sections."""
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False  # The order of jobs is their placement.
    yaml.width = 1000
    section = json.loads(as_json)
    if not any(isinstance(value, dict | list) for value in section.values()):
        yaml.representer.default_flow_style = False  # Otherwise a lone scalar would get braces.
    text = io.StringIO()
    yaml.dump(section, text)
    return text.getvalue()


def _check_size(root: Node, source: str) -> None:
    """Walk the document as its aliases would expand it."""
    pending, values = [(root, 0)], 1
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"{source}: nests deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(node, MappingNode | SequenceNode):
            children = node.value if isinstance(node, SequenceNode) else [n for p in node.value for n in p]
            values += len(children)
            if values > MAX_VALUES:
                raise InputError(f"{source}: expands past the limit of {MAX_VALUES:,} values.")
            pending.extend((child, depth + 1) for child in children)


def _drop_blank_sections(root: Node) -> None:
    """A heading whose lines are all commented out says nothing. Only a written null removes."""
    if isinstance(root, MappingNode) and not root.flow_style:
        root.value = [
            (key, value)
            for key, value in root.value
            if not (isinstance(value, ScalarNode) and value.value == "" and not value.style)
        ]


def _with_text_keys(data: Any) -> Any:
    if isinstance(data, dict):
        return {str(key): _with_text_keys(value) for key, value in data.items()}
    return [_with_text_keys(item) for item in data] if isinstance(data, list) else data

"""The `uncertainty` section: how far each source of error moves each key."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fleetsim.scenario.base import Real


def dotted(loadings: object) -> object:
    """An override arrives as nested mappings. It comes after the key that it changes, and so wins."""

    def leaves(node: dict[Any, Any], prefix: str) -> Iterator[tuple[str, object]]:
        for key, value in node.items():
            if isinstance(value, dict):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    if not isinstance(loadings, dict):
        return loadings
    return {key: value for key, value in dict(leaves(loadings, "")).items() if value is not None}


Loadings = Annotated[dict[str, Annotated[Real, Field(ge=-5, le=5)]], BeforeValidator(dotted)]
"""By dotted key, what one standard error of the source adds to the key's logarithm or log-odds."""

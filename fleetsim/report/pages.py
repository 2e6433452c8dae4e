"""A template and its charts as one HTML page that needs no network."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from fleetsim.report import words
from fleetsim.report.plots import for_the_page
from fleetsim.version import __version__


@cache
def _templates() -> Environment:
    """It keeps each template that it has compiled."""
    return Environment(
        loader=PackageLoader("fleetsim.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, figures: Mapping[str, go.Figure | None], **context: Any) -> str:
    return (
        _templates()
        .get_template(template)
        .render(
            figures={name: for_the_page(figure) for name, figure in figures.items() if figure is not None},
            plotly_js=get_plotlyjs(),
            version=__version__,
            words=words,
            **context,
        )
    )

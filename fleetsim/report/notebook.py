"""A screen as HTML, for a notebook to show with its own fonts and colors."""

from html import escape

from rich.console import Group
from rich.table import Table
from rich.text import Text

_CSS = {
    "bold": "font-weight: 600",
    "dim": "opacity: 0.7",
    "green": "color: #2e8b6b",
    "red": "color: #d1492e",
    "yellow": "color: #b07800",
}


def as_html(part: object) -> str:
    if isinstance(part, Group):
        return "\n".join(filter(None, map(as_html, part.renderables)))
    if not isinstance(part, Table):
        return _tag("p", part, "margin: 4px 0") if str(part) else ""
    aligns = [f"text-align: {column.justify}; white-space: pre-line" for column in part.columns]
    headers = "".join(
        _tag("th", column.header, align) for column, align in zip(part.columns, aligns, strict=True)
    )
    rows = (
        "".join(_tag("td", cell, align) for cell, align in zip(cells, aligns, strict=True))
        for cells in zip(*(column.cells for column in part.columns), strict=True)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table style="margin: 8px 0"><thead><tr>{headers}</tr></thead><tbody>{body}</tbody></table>'


def _tag(name: str, content: object, css: str) -> str:
    """The classes keep MathJax from reading dollars as formulas."""
    own = _CSS.get(str(content.style), "") if isinstance(content, Text) else ""
    text = escape(str(content)).replace("$", "<span>$</span>")
    return f'<{name} class="tex2jax_ignore mathjax_ignore" style="{css}; {own}">{text}</{name}>'

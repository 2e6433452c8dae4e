"""A screen as HTML, for a notebook to show with its own fonts and colors."""

from collections.abc import Iterable
from html import escape

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

_MOST_ROWS = 30
"""A longer table scrolls under its header."""
_LONGEST_UNBROKEN = 32
"""Figures and intervals stay on one line. A longer cell wraps."""


def _tint(color: str) -> str:
    """Mixed with the color of the text, it is darker on a light theme and lighter on a dark one."""
    return f"color: {color}; color: color-mix(in srgb, {color} 70%, currentColor)"


_CSS = {
    "bold": "font-weight: 600",
    "dim": "opacity: 0.7",
    "green": _tint("#1f9d6b"),
    "red": _tint("#e5492d"),
    "yellow": _tint("#c08400"),
}
_PINNED = (
    "position: sticky; top: 0; z-index: 1; "
    "background: var(--jp-layout-color0, var(--vscode-editor-background, Canvas))"
)


def as_html(screen: object) -> str:
    """The classes keep MathJax from reading dollars and backslashes as formulas."""
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap: break-word">{_block(screen)}</div>'
    )


def _block(part: object) -> str:
    if isinstance(part, Group):
        return "\n".join(filter(None, map(_block, part.renderables)))
    if isinstance(part, Table):
        return _table(part)
    return f'<p style="margin: 4px 0">{_inline(part)}</p>' if str(part) else ""


def _table(table: Table) -> str:
    columns, is_long = table.columns, table.row_count > _MOST_ROWS
    header = "".join(_cell("th", column, column.header) for column in columns)
    rows = (
        "".join(
            _cell("td", column, cell, column.style, row.style)
            for column, cell in zip(columns, cells, strict=True)
        )
        for row, *cells in zip(table.rows, *(column.cells for column in columns), strict=True)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div style="overflow: auto; margin: 8px 0 16px{"; max-height: 40em" if is_long else ""}">'
        f'<table style="margin: 0; font-variant-numeric: tabular-nums">'
        f'<thead style="{_PINNED if is_long else ""}"><tr>{header}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _cell(tag: str, column: Column, content: object, *styles: object) -> str:
    is_short = all(len(line) <= _LONGEST_UNBROKEN for line in str(content).splitlines())
    css = f"text-align: {column.justify}; white-space: {'pre' if is_short else 'pre-line'}"
    return f'<{tag} style="{css}; padding: 0.3em 0.7em">{_styled(_inline(content), styles)}</{tag}>'


def _inline(content: object) -> str:
    if not isinstance(content, Text):
        return _escaped(str(content))
    pieces = content.divide(sorted({edge for span in content.spans for edge in (span.start, span.end)}))
    html = "".join(_styled(_escaped(each.plain), (span.style for span in each.spans)) for each in pieces)
    return _styled(html, [content.style])


def _styled(html: str, styles: Iterable[object]) -> str:
    css = "; ".join(_CSS[word] for style in styles for word in str(style).split() if word in _CSS)
    return f'<span style="{css}">{html}</span>' if css and html else html


def _escaped(text: str) -> str:
    """A dollar in an element of its own begins no formula, even where the classes are not heeded."""
    return escape(text).replace("$", "<span>$</span>")

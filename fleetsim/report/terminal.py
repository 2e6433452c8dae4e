"""The pieces that screens are made of. Users' words go in as Text, so that none is read as markup."""

import io
import re
from collections.abc import Sequence

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text


def as_text(screen: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=100, force_jupyter=False, color_system=None).print(screen)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def plain_text(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)


def new_table(*columns: Column) -> Table:
    return Table(*columns, box=None, pad_edge=False, header_style="bold")


def warning_lines(warnings: Sequence[str]) -> list[Text]:
    return (
        [Text(), *(plain_text(f"Warning: {warning}", "yellow") for warning in warnings)] if warnings else []
    )

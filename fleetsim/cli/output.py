"""Results go to stdout. Progress goes to stderr, on a terminal only."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from fleetsim.results.documents import to_json


@contextmanager
def progress_bar() -> Iterator[Progress]:
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    if not sys.stderr.isatty():
        yield progress
        return
    with progress:
        yield progress


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """What a launcher or a policy prints must not end up in the JSON, even from another process."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)


def print_json(document: Mapping[str, Any]) -> None:
    print(to_json(document), end="")


def print_screen(screen: RenderableType, places: Mapping[str, Path]) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
    console.print(screen)
    console.print()
    for what, path in places.items():
        console.print(Text(f"{what + ':':9}{path}"), soft_wrap=True)

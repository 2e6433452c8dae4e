"""The command: check the data, run every case, and only then write the page."""

import argparse
import os
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.validation import allreduce, fabric_energy, llama3, meta, tpu_goodput, trace
from benchmarks.validation.case import Block, Case
from benchmarks.validation.page import COMMAND, render
from benchmarks.validation.public_data import HOW_TO_GET, DataFile
from benchmarks.validation.runs import Runner
from fleetsim import InputError
from fleetsim.results.atomic import check_writable, write_file

CASES = (trace.CASE, llama3.CASE, meta.CASE, tpu_goodput.CASE, fabric_energy.CASE, allreduce.CASE)
PAGE = Path(__file__).parents[2] / "docs" / "validation.md"


def main(words: Sequence[str] | None = None, cases: Sequence[Case] = CASES) -> int:
    files = list(dict.fromkeys(file for case in cases for file in case.files))
    parser = argparse.ArgumentParser(
        prog=COMMAND,
        description="Run fleetsim against published figures, and write the validation page.",
        epilog=f"DATA holds these files.\n{_directions(files)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder of public data")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, default=PAGE, help="in place of docs/validation.md"
    )
    options = parser.parse_args(words)
    data, out = (Path(os.path.expanduser(path)) for path in (options.data, options.out))
    try:
        _check(data, files, out)
        write_file(out, render(_sections(cases, data), files))
    except (InputError, OSError) as error:
        print(f"{error}\nThe page was not written.", file=sys.stderr)
        return 2
    print(f"Wrote {out}")
    return 0


def _check(data: Path, files: Iterable[DataFile], out: Path) -> None:
    if missing := [file for file in files if not os.path.isfile(file.under(data))]:
        problem = "lacks" if os.path.isdir(data) else "is not a folder. It should be one with"
        raise InputError(f"{data} {problem} these files.\n{_directions(missing)}")
    if os.path.exists(out) and not os.path.isfile(out):
        raise InputError(f"--out: {out} is not a file.")
    check_writable(out.parent, "--out")


def _sections(cases: Sequence[Case], data: Path) -> dict[str, Sequence[Block]]:
    """In the order of `cases`. Those with the most files run first, so that a broken file is met early."""
    sections = {}
    for case in sorted(cases, key=lambda case: -len(case.files)):
        started_s = time.monotonic()
        sections[case.title] = case.run(Runner(), data)
        print(f"{case.title}: {time.monotonic() - started_s:.0f} s", file=sys.stderr)
    return {case.title: sections[case.title] for case in cases}


def _directions(files: Iterable[DataFile]) -> str:
    places = (f"  {file.name}\n    {file.repository} at {file.commit}, {file.upstream}" for file in files)
    return "\n".join([HOW_TO_GET, *places])

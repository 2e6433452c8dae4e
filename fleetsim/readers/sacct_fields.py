"""The fields of Slurm's `sacct` that are read, and the delimiter between them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from fleetsim.errors import InputError
from fleetsim.readers.job_titles import find_columns
from fleetsim.readers.table import Header, top_lines

COMMAND = "sacct -a -X -D -P -S 2024-01-01 -o JobID,State,Submit,Start,End,Elapsed,AllocCPUS,AllocTRES"

# The sacct fields that can play each role, best first.
_ROLES = {
    "id": ("JobID", "JobIDRaw"),
    "submit": ("Submit",),
    "start": ("Start",),
    "end": ("End",),
    "elapsed": ("ElapsedRaw", "Elapsed"),
    "state": ("State",),
    "tres": ("AllocTRES", "ReqTRES"),
    "cpus": ("AllocCPUS", "NCPUS", "ReqCPUS"),
    "cluster": ("Cluster",),
}
_KNOWN = {field.lower() for fields in _ROLES.values() for field in fields}
_ANY_KNOWN = re.compile("|".join(sorted({*_KNOWN, "jobname", "user"}, key=lambda n: (-len(n), n))), re.I)
_TELLING = {"jobid", "jobidraw", "alloctres", "reqtres", "alloccpus", "elapsedraw"}
_MARKS = re.compile(r"[^A-Za-z0-9]+")
_LONGEST_DELIMITER = 16
_MOST_CHARACTERS = 5000

_MOMENT = re.compile(r"None|Unknown|[\w ,./:+-]{0,12}\d{4}[\w ,./:+-]{0,30}")
SHAPES = {
    "id": re.compile(r"(?P<job>\d+(?:_\d+|_\[[^\]]*\]?|\+\d+)?)(?P<step>\.[\w+]+)?"),
    "submit": _MOMENT,
    "start": _MOMENT,
    "end": _MOMENT,
    "elapsed": re.compile(r"\d[\d:.-]*"),
    "state": re.compile(r"[A-Z_]+\+?(?: by \S+)?"),
    "tres": re.compile(r"(?:[^=,\s]+=[^=,\s]*(?:,|$))*"),
    # Not 2.000, which a spreadsheet may write for 2000.
    "cpus": re.compile(r"(?!\d+\.\d{3}$)(?P<number>\d+(?:\.\d+)?(?:[eE]\+?\d+)?)(?P<suffix>[KMG]?)"),
}
"""What each role's cells look like."""


def find_fields(titles: Sequence[str]) -> dict[str, int]:
    """The place of the field that plays each role."""
    names = [title.lower() for title in titles]
    places: dict[str, int] = {}
    for role, fields in _ROLES.items():
        for field in fields:
            if field.lower() in names:
                places.setdefault(role, names.index(field.lower()))
    return places


def are_sacct_fields(titles: Sequence[str]) -> bool:
    """A title such as `gpus` or `duration`, which sacct never writes, makes it a plain table."""
    columns = find_columns(titles)
    own = (c for role in ("submission", "duration", "gpus", "processors") for c in columns.get(role, ()))
    telling = "NCPUS" in titles or any(title.lower() in _TELLING for title in titles)
    return telling and all(column.title.lower() in _KNOWN for column in own)


def lacking_fields(titles: Sequence[str]) -> list[str]:
    roles = find_fields(titles).keys()
    needs = {
        "JobID": "id" in roles,
        "Submit": "submit" in roles,
        "Elapsed (or Start and End)": "elapsed" in roles or {"start", "end"} <= roles,
        "AllocTRES (or AllocCPUS)": "tres" in roles or "cpus" in roles,
    }
    return [need for need, met in needs.items() if not met]


def as_sacct_header(number: int, line: str) -> Header | None:
    """The delimiter may be any text, so it is the one that lays bare the most known fields."""
    line = line[:_MOST_CHARACTERS]
    known = list(_ANY_KNOWN.finditer(line))
    if len(known) < 2:
        return None
    gaps = [line[left.end() : right.start()] for left, right in pairwise(known)]
    delimiters = {gap.strip(' "') or " " for gap in (*gaps, *_MARKS.findall(line)) if gap}
    headers = (
        Header(number, delimiter, [title.strip().strip('"') for title in line.split(delimiter)])
        for delimiter in sorted(delimiters, key=lambda delimiter: (len(delimiter), delimiter))
    )
    best = max(headers, key=lambda header: len(find_fields(header.titles)), default=None)
    if best is None or not are_sacct_fields(best.titles):
        return None
    # A title or a command line above the header may name fields too.
    words = best.titles if best.separator == " " else [t for t in best.titles if t.lower() in _KNOWN]
    return best if all(word.isalnum() for word in words if word) else None


def sacct_header_from(columns: Sequence[str], text: str, source: str, key: str = "queue.columns") -> Header:
    """The header of `sacct -n` output whose leading fields are `columns`, which the user gave as `key`."""
    if lacking := lacking_fields(columns):
        raise InputError(
            f"{source}: {key} lacks {', '.join(lacking)}. `{COMMAND}` writes all that is needed."
        )
    top = [(n, line[:_MOST_CHARACTERS]) for n, line in top_lines(text) if line.strip() and line[0] != "#"]
    sample = [line for _, line in top[:5]]
    shapes = {place: SHAPES[role] for role, place in find_fields(columns).items() if role in SHAPES}

    def fits(delimiter: str) -> int:
        rows = [cells for line in sample if len(cells := line.split(delimiter)) >= len(columns)]
        return sum(bool(shapes[n].fullmatch(cells[n].strip(' "'))) for cells in rows for n in shapes)

    marks = {run for line in sample for run in _MARKS.findall(line)}
    starts = {
        run[start:end] for run in marks for start in (0, 1) for end in range(start + 1, _LONGEST_DELIMITER)
    }
    delimiter = max(sorted(starts - {""}, key=lambda start: (len(start), start)), key=fits, default="")
    if not delimiter or not fits(delimiter):
        raise InputError(
            f"{source}, line {top[0][0] if top else 1}: does not start with the {len(columns)} fields of "
            f"{key}. Check them, or write the file with `{COMMAND}`."
        )
    widths = Counter(len(split_fields(line, delimiter)) for _, line in top_lines(text))
    width = max(sorted(w for w in widths if w >= len(columns)), key=widths.__getitem__, default=len(columns))
    return Header(0, delimiter, [*columns, *["?"] * (width - len(columns))])


def split_fields(line: str, delimiter: str) -> list[str]:
    """sacct quotes nothing, so with commas between fields a list like `cpu=8,node=1` must be rejoined."""
    cells = line.split(delimiter)
    if delimiter != "," or "=" not in line:
        return cells
    joined: list[str] = []
    keys: set[str] = set()
    for cell in cells:
        key, is_pair, _ = cell.partition("=")
        if is_pair and keys and key not in keys:
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
            keys.clear()
        if is_pair and " " not in key:
            keys.add(key)
    return joined

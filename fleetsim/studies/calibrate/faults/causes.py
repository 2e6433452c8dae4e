"""A log's causes as the faults of a scenario."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fleetsim.models.outage_history import Outages, Places

_MOST_CAUSES, _LEAST_OUTAGES, _LEAST_SHARE = 8, 10, 0.02
_LONGEST_NAME = 32


@dataclass(frozen=True, eq=False)
class Cause:
    name: str
    """One that an override can spell."""
    label: str
    """In the log's own words."""
    outages: Places


def causes_of(outages: Outages, labels: Sequence[str]) -> list[Cause]:
    """The commonest first. Those that are too rare to fit are one cause, which comes last."""
    begun = np.flatnonzero(outages.begun)
    codes = outages.causes[begun]
    counts = np.bincount(codes)
    least = max(_LEAST_OUTAGES, _LEAST_SHARE * len(begun))
    ranked = sorted(np.flatnonzero(counts).tolist(), key=lambda code: (-counts[code], labels[code]))
    own = [code for code in ranked if labels[code] and counts[code] >= least][:_MOST_CAUSES]
    causes: list[Cause] = []
    for code in own:
        causes.append(Cause(_free_name(_slug(labels[code]), causes), labels[code], begun[codes == code]))
    if rest := [labels[code] or "no cause" for code in ranked if code not in own]:
        label = ", ".join(rest[:3]) + (f" and {len(rest) - 3:,} more" if rest[3:] else "")
        is_named = len(rest) == 1 and labels[next(code for code in ranked if code not in own)]
        name = _free_name(_slug(label) if is_named else "other" if own else "outage", causes)
        causes.append(Cause(name, label, begun[~np.isin(codes, own)]))
    return causes


def _slug(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    slug = "_".join(re.findall("[a-z0-9]+", letters))
    if not slug[:1].isalpha() or slug in ("y", "n", "yes", "no", "on", "off", "true", "false", "null"):
        slug = f"cause_{slug}"
    return slug[:_LONGEST_NAME].rstrip("_")


def _free_name(name: str, causes: Sequence[Cause]) -> str:
    taken = {cause.name for cause in causes}
    return next(
        each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken
    )

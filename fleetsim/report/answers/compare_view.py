"""What the terminal and the page say of a comparison."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fleetsim.report import words
from fleetsim.report.answers import difference_words
from fleetsim.report.sweep import sweep_view
from fleetsim.results.contrasts import varied_keys
from fleetsim.results.differences import BETTER, CANNOT_TELL, HIGHER, LOWER, WORSE

_ALWAYS = ("goodput", "worst_week_goodput", "availability", "step_p99_s", "energy_mwh", "cost_usd")
_SENTENCES = {
    BETTER: "{other} is better than {first} in {metric}.",
    WORSE: "{other} is worse than {first} in {metric}.",
    HIGHER: "{other} is higher than {first} in {metric}.",
    LOWER: "{other} is lower than {first} in {metric}.",
    CANNOT_TELL: "{other} against {first}: cannot tell yet in {metric}.",
}


class Line(NamedTuple):
    label: str
    first: str
    other: str
    change: str
    interval: str
    verdict: str


class Contrast(NamedTuple):
    name: str
    sentence: str
    lines: list[Line]


def metrics_of(document: Mapping[str, Any]) -> list[str]:
    rows = document["points"]
    ranking = [difference["ranked_by"] for difference in document["differences"]]
    asked = [name for name in document["precision"] if name in rows[0]["metrics"]]
    cost = sweep_view.cost_metric(rows)
    names = [*sweep_view.screen_metrics(rows)[:4], *_ALWAYS, *([cost] if cost else [])]
    return list(dict.fromkeys([*ranking, *asked, *words.telling([row["metrics"] for row in rows], names)]))


def contrasts(document: Mapping[str, Any]) -> list[Contrast]:
    first, *others = rows = document["points"]
    keys, names, found = varied_keys(rows), metrics_of(document), []
    for row, difference in zip(others, document["differences"], strict=True):
        lines = []
        for name in names:
            entry, (label, unit, _) = difference["metrics"][name], words.METRICS[name]
            before, after = (words.amount(each["metrics"][name]["mean"], unit) for each in (first, row))
            texts = difference_words.change(entry["mean"], unit), difference_words.interval(entry, unit)
            lines.append(Line(label, before, after, *texts, difference_words.verdict(entry)))
        other, baseline = (difference_words.settings(each["overrides"], keys) for each in (row, first))
        sentence = _SENTENCES[difference["verdict"]].format(
            other=other, first=baseline, metric=difference["ranked_by"]
        )
        found.append(Contrast(other, sentence, lines))
    return found


def notes(document: Mapping[str, Any]) -> list[str]:
    leading = [(each["ranked_by"], each["metrics"][each["ranked_by"]]) for each in document["differences"]]
    found = [f"Differences are paired over {difference_words.scope(document)}."]
    if gains := [entry["pairing_gain"] for _, entry in leading if (entry["pairing_gain"] or 0) > 1.5]:
        ends = dict.fromkeys(f"{float(f'{gain:.2g}'):,g}" for gain in (min(gains), max(gains)))
        found.append(f"Unpaired runs would need about {' to '.join(ends)} times as many.")
    if unclear := [name for name, entry in leading if entry["verdict"] == CANNOT_TELL]:
        found.append(f"To tell more, raise run.replicates, or set a margin as run.precision.{unclear[0]}.")
    return found

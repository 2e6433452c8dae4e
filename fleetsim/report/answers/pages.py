"""The answers of `compare`, `explain` and `plan` as HTML pages."""

from collections.abc import Mapping
from typing import Any

from fleetsim.report.answers import compare_view, difference_words, explain_view, plan_charts, plan_view
from fleetsim.report.answers.difference_charts import differences, losses
from fleetsim.report.pages import render
from fleetsim.report.sweep.heat_map import heat_map
from fleetsim.report.sweep.parts import sweep_parts
from fleetsim.results.contrasts import varied_keys

_MOST_CHARTS, _MOST_BARS = 4, 25


def compare_page(document: Mapping[str, Any]) -> str:
    rows, contrasts = document["points"], compare_view.contrasts(document)
    names = compare_view.metrics_of(document)
    sweep = sweep_parts(rows, names[:1])
    charted = [
        name
        for name in dict.fromkeys([names[0], *difference_words.tail_and_cost(rows[0]["metrics"]), *names])
        if any(each["metrics"][name]["mean"] for each in document["differences"])
    ][:_MOST_CHARTS]
    labels = [contrast.name for contrast in contrasts]
    figures = {
        f"change_{name}": differences(
            labels, [each["metrics"][name] for each in document["differences"]], name
        )
        for name in charted
    }
    return render(
        "compare.html",
        {**sweep.figures, **figures},
        title=f"A comparison of {', '.join(varied_keys(rows))}",
        warnings=document["warnings"],
        notes=compare_view.notes(document),
        contrasts=contrasts,
        charted=charted,
        sweep=sweep,
    )


def explain_page(document: Mapping[str, Any]) -> str:
    names, levers = explain_view.metrics_of(document), document["levers"]
    entries = {name: [explain_view.entry_of(document, lever, name) for lever in levers] for name in names}
    labels = [lever["label"] for lever in levers]
    figures = {
        f"change_{number}": differences(labels[:_MOST_BARS], entries[name][:_MOST_BARS], name)
        for number, name in enumerate(names)
    }
    return render(
        "explain.html",
        {"losses": losses(explain_view.losses(document)), **figures},
        title="What to fix first",
        warnings=document["warnings"],
        document=document,
        view=explain_view,
        differences=difference_words,
        entries=entries,
        most_bars=_MOST_BARS,
    )


def plan_page(document: Mapping[str, Any]) -> str:
    keys = list(document["tried"][0]["overrides"])
    heat_maps = {
        name: found._replace(note=f"{note} {found.note}")
        for name, (rows, note) in plan_view.mapped(document).items()
        if (found := heat_map(rows, [[key] for key in keys], name))
    }
    return render(
        "plan.html",
        {
            **plan_charts.figures(document),
            **{f"heat_{name}": each.figure for name, each in heat_maps.items()},
        },
        title=f"A plan for {', '.join(keys)}",
        warnings=document["warnings"],
        document=document,
        view=plan_view,
        differences=difference_words,
        keys=keys,
        extra=plan_view.extra_of(document),
        maps={"heat_maps": heat_maps},
    )


def page_of(kind: str, document: Mapping[str, Any]) -> str:
    return {"compare": compare_page, "explain": explain_page, "plan": plan_page}[kind](document)

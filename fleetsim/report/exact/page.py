"""The result of `exact` as one HTML page."""

from fleetsim.report import colors, words
from fleetsim.report.exact import exact_words
from fleetsim.report.pages import render
from fleetsim.report.plots import new_figure
from fleetsim.results.exact_folder import ExactRecord


def exact_page(record: ExactRecord) -> str:
    transient, steady = record.summary["transient"], record.summary["metrics"]["availability"]["mean"]
    figure = new_figure(320, x="day", y="host availability")
    figure.add_scatter(
        x=transient["day"],
        y=transient["availability"],
        name="transient",
        mode="lines",
        line_color=colors.MAIN,
    )
    figure.add_scatter(
        x=[0, record.scenario.run.days],
        y=[steady, steady],
        name="steady state",
        mode="lines",
        line={"color": colors.OTHER, "dash": "dash"},
    )
    return render(
        "exact.html",
        {"transient": figure.update_layout(yaxis_tickformat=".3%")},
        title=words.title(record.scenario) or "An exact solution",
        warnings=record.summary["warnings"],
        scope=exact_words.scope(record),
        metrics=exact_words.metrics(record),
        states=exact_words.states(record),
    )

"""A metric against a sweep's last axis, with a curve for each setting of the others."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.plots import add_band, error_bars, named_ticks, new_figure, plain, spread_out
from fleetsim.report.sweep.axes import Axis, entry_of, setting_of, settings_of
from fleetsim.results.sweep_rows import Row

_MOST_CURVES, _MOST_IN_A_LEGEND = 20, 12
_MOST_TICKS, _MOST_MARKERS = 8, 40
_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = ("circle", "square-open", "diamond", "x")


class Curves:
    """Of the other axes, the last sets a line's style and the rest its color."""

    def __init__(self, rows: Sequence[Row], axes: Sequence[Axis]) -> None:
        *self._others, self._along = axes or [[]]
        along = self._along
        settings = settings_of(rows, along)
        numbers = {setting_of(row, along): row["overrides"][along[0]] for row in rows if along}
        numeric = all(type(x) in (int, float) for x in numbers.values())
        self._numeric = numeric and len(set(numbers.values())) == len(settings)
        self._place = numbers if self._numeric else {setting: x for x, setting in enumerate(settings)}
        series: dict[tuple[str, ...], list[Row]] = {}
        for row in rows:
            series.setdefault(tuple(setting_of(row, axis) for axis in self._others), []).append(row)
        names = list(series)
        drawn = names if len(names) <= _MOST_CURVES else spread_out(names, len(colors.SERIES))
        self._series = {
            name: sorted(series[name], key=lambda row: self._place[setting_of(row, along)]) for name in drawn
        }
        self.note = (
            f"{len(drawn)} of the {len(names):,} curves are drawn, taken evenly. The table has every point."
            if len(drawn) < len(names)
            else ""
        )

    def chart(self, metric: str, *, large: bool) -> go.Figure:
        figure = new_figure(
            480 if large else 320 + 30 * len(self._others),
            x=plain(", ".join(self._along[:1] if self._numeric else self._along)),
            y=words.with_unit(words.METRICS[metric]),
        )
        notes = _availabilities(self._series) if large and metric != "availability" else {}
        for number, (name, look) in enumerate(_looks(list(self._series)).items()):
            self._add_curve(figure, metric, number, name, *look)
            figure.data[-1].name = plain(", ".join(name)) + notes.get(name, "")
        if not self._numeric:
            figure.update_xaxes(named_ticks(list(self._place)))
        elif _suits_a_log_axis(xs := sorted(self._place.values())):
            ticks = {"tickvals": xs, "ticktext": [f"{x:,.10g}" for x in xs]}
            figure.update_xaxes(type="log", **(ticks if len(xs) <= _MOST_TICKS else {}))
        if large:
            figure.update_layout(legend={"orientation": "v", "yanchor": "top", "y": 1, "itemwidth": 40})
        keys = "<br>".join(plain(key) for axis in self._others for key in axis)
        return figure.update_layout(
            yaxis_tickformat=".2~%" if words.METRICS[metric].unit == "%" else None,
            legend_title={"text": keys, "side": "top"},
            hoverlabel_namelength=-1,
            showlegend=len(self._series) > 1 and (large or len(self._series) <= _MOST_IN_A_LEGEND),
        )

    def _add_curve(
        self, figure: go.Figure, metric: str, number: int, name: tuple[str, ...], color: str, style: int
    ) -> None:
        known = [(row, entry) for row in self._series[name] if (entry := entry_of(row, metric))]
        texts, entries = [setting_of(row, self._along) for row, _ in known], [entry for _, entry in known]
        # Plotly's own grouping would start the y axis at zero, where 99.8% and 99.9% look alike.
        aside = 0 if self._numeric else 0.5 * ((number + 0.5) / len(self._series) - 0.5)
        xs = [self._place[text] + aside for text in texts]
        if self._numeric:
            shade = "rgba({}, {}, {}, 0.15)".format(*bytes.fromhex(color[1:]))
            lows, highs = [entry["low"] for entry in entries], [entry["high"] for entry in entries]
            add_band(figure, xs, lows, highs, shade, legendgroup=str(number))
        dense = self._numeric and len(xs) > _MOST_MARKERS
        figure.add_scatter(
            x=xs,
            y=[entry["mean"] for entry in entries],
            error_y=None if dense else error_bars(entries),
            legendgroup=str(number),
            mode="lines" if dense else "lines+markers" if self._numeric else "markers",
            line={"color": color, "dash": _DASHES[style]},
            marker={"symbol": _SYMBOLS[style], "size": 7},
            text=list(map(plain, texts)),
            hovertemplate="%{text}: %{y}",
        )


def _suits_a_log_axis(ordered: Sequence[float]) -> bool:
    """Whether positive values span a factor of ten and lie more evenly on one."""
    if len(ordered) < 3 or ordered[0] <= 0 or ordered[-1] < 10 * ordered[0]:
        return False

    def narrowest_gap(xs: Sequence[float]) -> float:
        return min(b - a for a, b in pairwise(xs)) / (xs[-1] - xs[0])

    return narrowest_gap(list(map(math.log, ordered))) > narrowest_gap(ordered)


def _looks(names: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, int]]:
    """A color and the number of a style for each series."""
    styles = list(dict.fromkeys(name[-1:] for name in names))
    hues = list(dict.fromkeys(name[:-1] for name in names))
    if 1 < len(hues) <= len(colors.SERIES) and len(styles) <= len(_DASHES):
        return {name: (colors.SERIES[hues.index(name[:-1])], styles.index(name[-1:])) for name in names}
    return {
        name: (colors.SERIES[n % len(colors.SERIES)], n // len(colors.SERIES) % len(_DASHES))
        for n, name in enumerate(names)
    }


def _availabilities(series: Mapping[tuple[str, ...], Sequence[Row]]) -> dict[tuple[str, ...], str]:
    """For the legend, if each series has one host availability and they differ: no key sets it directly."""
    levels = {
        name: {f"{row['metrics']['availability']['mean']:.1%}" for row in rows if row["metrics"]}
        for name, rows in series.items()
    }
    if any(len(level) != 1 for level in levels.values()) or len(set().union(*levels.values())) < 2:
        return {}
    return {name: f" (hosts up {level})" for name, (level,) in levels.items()}

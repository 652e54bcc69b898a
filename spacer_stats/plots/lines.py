"""Curves: a chance or a mean against score, helper count or difficulty."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import capitalised, listed, spoken
from ..chance.metrics import AVERAGE, CHANCE, DIFFICULTY, POINTS, SETTING, Metric
from ..questions import reading
from ..questions.table import BESIDE, metrics_in
from . import frame, layout, panels
from .layout import LegendItem
from .look import LOOK
from .style import (
    DEGREE_COLOURS,
    MARKERS,
    ink,
    percent_axis,
    points_axis,
    series_colours,
    whole_axis,
)
from .ticks import value_ticks

MOST_LINES = 30
MOST_TIPS = 200
DASHES = ("-", "--", ":", "-.")
UNITS = {
    CHANCE: "Chance",
    POINTS: "Change in chance, in points",
    AVERAGE: "Average",
    DIFFICULTY: "Difficulty",
}
ONLY_SAMPLED = (
    "Points are sampled: the true figure is on a point's bar, which may be too short "
    "to see, 19 times in 20."
)
SAMPLED = f"{ONLY_SAMPLED} Lines are exact."
CUT_OFF = "At a cross, the attempts were cut off: the true figure is at least that."


class _Series(NamedTuple):
    """A line of the legend. `value` is one of the column `by`, or a metric's name."""

    value: panels.Cell
    label: str
    style: dict[str, Any]


class _CurvePanel(NamedTuple):
    subtitle: str
    rows: pd.DataFrame
    metrics: list[str]


class _Points(NamedTuple):
    """One line in one panel. `sampled` is the columns of BESIDE, if it has them."""

    xs: NDArray[np.float64]
    ys: NDArray[np.float64]
    is_cut_off: NDArray[np.bool_]
    sampled: list[NDArray[np.float64]]

    @property
    def exact(self) -> NDArray[np.float64]:
        """NaN where there is only a sampled figure."""
        if not self.sampled:
            return self.ys
        low, _, exact = self.sampled
        # Exact rows joined to a sampled table have no interval, and nothing in _exact.
        return np.where(np.isnan(low), self.ys, exact)


@frame.styled
def curves(
    table: pd.DataFrame,
    x: str = "score",
    by: str | None = None,
    metric: str | Iterable[str] = "success",
    *,
    ax: frame.AxesLike = None,
) -> frame.Chart:
    """Draw how a chance, or another figure, changes along one column of a table.

    A sampled table shows its points over the exact lines.

    Args:
        table: A table from `sweep` or `sweep_scene`, or any other of ours, such as
            those of `break_even`, `together_or_apart` and `level_path`.
        x: The column to run along the bottom. For a sweep of a scene, it is by default
            the first setting.
        by: A column that gets a line for each of its values, such as "helper_count".
        metric: The column to draw, or several. They share a panel if they are of one
            kind, such as chances, and there is no `by`.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes. If something else in the table varies, an array of them, with
        a panel for each of its values.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.sweep("strength", helper_count=[0, 1], difficulty=15)
        >>> ss.plots.curves(table, by="helper_count")
        <Axes: ...>
    """
    names = inputs.some(metric, "metric", frame.MOST_PANELS)
    x = _x_column(table, x)
    table = panels.chartable(table, x, by, *names)
    _require_numbers(table, [x, *names])
    keys = [x, by] if by and by != x else [x]
    known = {name: panels.metric_of(table, name) for name in names}
    is_mixed = len({each.unit for each in known.values()}) > 1
    parts = _panels(table, keys, names, one_metric_each=bool(by) or is_mixed)
    series = _series_by(table, by) if by else _series_of_metrics(table, names)

    axes = frame.axes_for(len(parts), ax)
    for panel, part in zip(axes, parts, strict=True):
        rows = part.rows.sort_values(x)
        metrics = {name: known[name] for name in part.metrics}
        _draw_panel(panel, rows, x, by, metrics, series)
        first = known[part.metrics[0]]
        _set_scale(panel, table[part.metrics], is_chance=first.is_percentage)
        if first.unit == POINTS:
            points_axis(panel.yaxis)
        frame.label(panel, value_ticks(panel.xaxis, rows, x), UNITS.get(first.unit, ""))

    legend = []
    if len(series) > 1:
        for each in series:
            mark = Line2D([], [], markersize=4, **each.style)
            legend.append(LegendItem(mark, each.label))
    subject = capitalised(listed(map(_within_a_line, known.values())))
    title = panels.title(table, subject, [*keys, *names])
    subtitles = [part.subtitle for part in parts]
    caption = _caption(table, known)
    return layout.finish(axes, title, caption, legend, subtitles=subtitles)


def _within_a_line(metric: Metric) -> str:
    """A character's name keeps its capital."""
    plain = spoken(metric.name)
    return plain if metric.title == capitalised(plain) else metric.title.lower()


def _x_column(table: object, x: str) -> str:
    """A scene's sweep has no scores, and a setting is the obvious axis."""
    if isinstance(table, pd.DataFrame) and x == "score" and x not in table:
        for name, metric in metrics_in(table).items():
            if metric.unit == SETTING:
                return name
    return x


def _require_numbers(table: pd.DataFrame, columns: list[str]) -> None:
    for name in columns:
        column = table[name]
        if not pd.api.types.is_numeric_dtype(column) or column.isna().all():
            raise SpacerError(
                f"The column {name!r} has no numbers to draw a curve with."
            )


def _panels(
    table: pd.DataFrame, keys: list[str], metrics: list[str], *, one_metric_each: bool
) -> list[_CurvePanel]:
    parts = panels.split(table, keys, metrics)
    if len(metrics) == 1 or not one_metric_each:
        return [_CurvePanel(part.subtitle, part.rows, metrics) for part in parts]
    found = []
    for name in metrics:
        title = panels.metric_of(table, name).title
        for part in parts:
            subtitle = f"{title}, {part.subtitle}" if part.subtitle else title
            found.append(_CurvePanel(subtitle, part.rows, [name]))
    return found


def _line_style(place: int, colour: ColorType) -> dict[str, Any]:
    dashes = DASHES[place % len(DASHES)] if LOOK.get().grey else "-"
    marker = MARKERS[place % len(MARKERS)]
    return {"color": colour, "marker": marker, "linestyle": dashes}


def _series_by(table: pd.DataFrame, by: str) -> list[_Series]:
    values = list(table[by].unique())
    if len(values) > MOST_LINES:
        raise SpacerError(
            f"{by} has {len(values)} values, and a chart can tell {MOST_LINES} lines "
            "apart. Try heat_map."
        )
    is_ordered = pd.api.types.is_numeric_dtype(table[by])
    colours = series_colours(len(values), ordered=is_ordered)
    return [
        _Series(value, panels.words(by, value), _line_style(place, colours[place]))
        for place, value in enumerate(values)
    ]


def _series_of_metrics(table: pd.DataFrame, names: list[str]) -> list[_Series]:
    colours = series_colours(len(names), ordered=False)
    series = []
    for place, name in enumerate(names):
        colour = DEGREE_COLOURS.get(name, colours[place])
        label = panels.metric_of(table, name).title
        series.append(_Series(name, label, _line_style(place, colour)))
    return series


def _draw_panel(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    by: str | None,
    metrics: dict[str, Metric],
    series: list[_Series],
) -> None:
    whole = {name: _points(table, x, metric) for name, metric in metrics.items()}
    tips: dict[float, list[str]] = {}
    for each in series:
        if by:
            (name,) = metrics
            chosen = _has_value(table, by, each.value)
        elif each.value in metrics:
            name = each.value
            chosen = table[x].notna()
        else:
            continue  # this metric has a panel of its own
        points = _only(whole[name], chosen.to_numpy(bool, na_value=False))
        _draw_line(ax, points, each.style)
        for place, words in _values_in_words(points, metrics[name]):
            lines = tips.setdefault(place, [panels.words(x, place)])
            lines.append(f"{each.label}: {words}")
    frame.tips_along(ax, tips)


def _has_value(
    table: pd.DataFrame, column: str, value: panels.Cell
) -> "pd.Series[bool]":
    if pd.isna(value):
        return table[column].isna()
    return table[column].isin([value])


def _points(table: pd.DataFrame, x: str, metric: Metric) -> _Points:
    def numbers(column: str) -> NDArray[np.float64]:
        return table[column].to_numpy(float, na_value=np.nan)

    beside = [metric.name + ending for ending in BESIDE]
    is_sampled = all(column in table for column in beside)
    return _Points(
        xs=numbers(x),
        ys=numbers(metric.name),
        is_cut_off=reading.cut_off_rows(table, metric).to_numpy(),
        sampled=[numbers(column) for column in beside] if is_sampled else [],
    )


def _only(points: _Points, chosen: NDArray[np.bool_]) -> _Points:
    return _Points(
        xs=points.xs[chosen],
        ys=points.ys[chosen],
        is_cut_off=points.is_cut_off[chosen],
        sampled=[column[chosen] for column in points.sampled],
    )


def _draw_line(ax: Axes, points: _Points, style: dict[str, Any]) -> None:
    xs, ys, is_cut_off, sampled = points
    marks = {"markersize": 3.4, "clip_on": False, **style}
    if sampled:
        low, high, _ = sampled
        colour = style["color"]
        ax.plot(
            xs, points.exact, color=colour, linewidth=1.4, linestyle=style["linestyle"]
        )
        ax.vlines(xs, low, high, color=colour, linewidth=1)
        (dots,) = ax.plot(xs, ys, **marks)
        dots.set_linestyle("none")
    else:
        ax.plot(xs, ys, linewidth=1.4, markevery=max(1, len(xs) // 40), **marks)
    if is_cut_off.any():
        cut = _only(points, is_cut_off)
        ax.plot(cut.xs, cut.ys, "x", color=ink(), markersize=7, clip_on=False)


def _values_in_words(points: _Points, metric: Metric) -> list[tuple[float, str]]:
    """Each x, and the value there. It is the exact one wherever that is known."""
    if len(points.xs) > MOST_TIPS:
        return []
    found = []
    for x, y, exact, is_cut_off in zip(
        points.xs.tolist(),
        points.ys.tolist(),
        points.exact.tolist(),
        points.is_cut_off,
        strict=True,
    ):
        if np.isnan(x) or np.isnan(y):
            continue
        if np.isnan(exact):
            words = f"{metric.show(y, is_cut_off=is_cut_off)} (sampled)"
        else:
            words = metric.show(exact, is_cut_off=is_cut_off)
        found.append((x, words))
    return found


def _set_scale(ax: Axes, values: pd.DataFrame, *, is_chance: bool) -> None:
    """One scale for every panel of a metric, so that they can be compared by eye."""
    low = min(0.0, float(values.min().min()))
    high = max(0.0, float(values.max().max()))
    if is_chance:
        percent_axis(ax.yaxis)
    elif high >= 4:
        whole_axis(ax.yaxis)

    if is_chance and high > 0.6:
        top = 1.0
    elif high > 0:
        top = 1.15 * high
    else:
        top = 0.05 if is_chance else 1.0
    ax.set_ylim(1.1 * low, top)
    if low < 0:
        ax.axhline(0, color=ink(), linewidth=0.8)


def _caption(table: pd.DataFrame, metrics: dict[str, Metric]) -> str:
    exact_columns = [f"{name}_exact" for name in metrics]
    is_only_sampled = all(
        column in table and table[column].isna().all() for column in exact_columns
    )
    how = ONLY_SAMPLED if is_only_sampled else SAMPLED
    caption = reading.caption(table, list(metrics), how)
    if any(reading.cut_off_rows(table, each).any() for each in metrics.values()):
        caption += f" {CUT_OFF}"
    return caption

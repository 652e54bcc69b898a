"""Bars and bands: the four degrees, rankings, teams, findings and comparisons."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ..advice.compare.comparison import Comparison
from ..base import inputs
from ..base.words import apart, percent, size_in_points, spoken
from ..chance.degrees import DEGREES, OR_BETTER, OR_WORSE
from ..chance.metrics import CHANCES, NAMED
from ..chance.titles import figure_words, question_words
from ..questions import reading
from ..questions.table import metrics_in
from . import frame, layout, panels, rows
from .layout import LegendItem
from .style import (
    DEGREE_COLOURS,
    OTHER_COLOURS,
    drop_ticks_past_certainty,
    ink,
    metric_colour,
    percent_axis,
    whole_axis,
)
from .ticks import value_ticks

BEST_FIRST = DEGREES[::-1]


@frame.styled
def bands(
    table: pd.DataFrame, x: str = "score", *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw how rolls turn out: the four degrees stacked to 100%, the best lowest.

    Args:
        table: A table from `sweep`.
        x: The column to run along the bottom.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes. If something else in the table varies, an array of them, with
        a panel for each of its values.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.bands(ss.sweep("strength", difficulty=15))
        <Axes: ...>
    """
    chances = [metric.name for metric in CHANCES]
    table = panels.chartable(table, x, *chances)
    parts = panels.split(table, [x], chances)
    rolled = [degree for degree in BEST_FIRST if table[degree].any()]
    names = {degree: _band_name(table, degree) for degree in rolled}
    axes = frame.axes_for(len(parts), ax)
    for panel, part in zip(axes, parts, strict=True):
        _draw_bands(panel, part.rows, x, names)

    legend = [
        LegendItem(Patch(color=DEGREE_COLOURS[degree]), name)
        for degree, name in names.items()
    ]
    has_all = len(rolled) == len(DEGREES)
    subject = "The four degrees" if has_all else "How rolls turn out"
    title = panels.title(table, subject, [x])
    caption = reading.caption(table)
    subtitles = [part.subtitle for part in parts]
    return layout.finish(axes, title, caption, legend, subtitles=subtitles)


def _band_name(table: pd.DataFrame, degree: str) -> str:
    """A band is one degree alone, though its column may count a critical too."""
    known = metrics_in(table, [degree]).get(degree)
    heading = known.heading if known else ""
    return heading.removesuffix(OR_BETTER).removesuffix(OR_WORSE) or spoken(degree)


def _band_edges(table: pd.DataFrame, *, prefer_exact: bool) -> NDArray[np.float64]:
    """Five rows, from 0 up to 1. The four bands lie between them."""

    def chances(name: str) -> NDArray[np.float64]:
        column = table[name]
        if prefer_exact and f"{name}_exact" in table:
            column = table[f"{name}_exact"].fillna(column)
        return column.to_numpy(float)

    return np.array(
        [
            np.zeros(len(table)),
            chances("critical_success"),
            chances("success"),
            1 - chances("critical_failure"),
            np.ones(len(table)),
        ]
    )


def _draw_bands(ax: Axes, table: pd.DataFrame, x: str, names: dict[str, str]) -> None:
    """`names` has the degrees to draw."""
    is_to_scale = False
    if pd.api.types.is_numeric_dtype(table[x]) and table[x].notna().all():
        table = table.sort_values(x)
        is_to_scale = bool((table[x].diff().dropna() == 1).all())
    places = table[x].to_numpy(float) if is_to_scale else np.arange(len(table))
    sides = np.append(places - 0.5, places[-1] + 0.5)

    edges = _band_edges(table, prefer_exact=False)
    for degree, bottom, top in zip(BEST_FIRST, edges[:-1], edges[1:], strict=True):
        if degree in names:
            colour = DEGREE_COLOURS[degree]
            ax.stairs(
                top, sides, baseline=bottom, fill=True, color=colour, label=degree
            )

    heights = np.diff(_band_edges(table, prefer_exact=True), axis=0)
    # Subtraction leaves specks, which would read as a tiny chance.
    heights = np.maximum(heights, 0).round(13)
    for place, value, column in zip(places.tolist(), table[x], heights.T, strict=True):
        shares = dict(zip(BEST_FIRST, column, strict=True))
        lines = [f"{name}: {percent(shares[degree])}" for degree, name in names.items()]
        frame.tip(ax, [panels.words(x, value), *lines], x=frame.around(place))

    ax.set(xlim=(sides[0], sides[-1]), ylim=(0, 1))
    percent_axis(ax.yaxis)
    across = value_ticks(ax.xaxis, table, x, None if is_to_scale else list(table[x]))
    frame.label(ax, across, "Share of rolls", grid=None)


class _Ranked(NamedTuple):
    subject: str
    metric: str
    labels: list[str]


def _ranked_teams(table: pd.DataFrame) -> _Ranked:
    panels.require_columns(table, "ranked_by", "helpers")
    metric = table["ranked_by"][0]
    panels.require_columns(table, metric)
    labels = []
    for lead, team in zip(table["primary"], table["helpers"].fillna(""), strict=True):
        # Read back from a file, a team is text.
        helpers = ", ".join(map(str, team)) if isinstance(team, tuple) else team
        helpers = helpers.strip("(,)")
        labels.append(f"{lead} with {helpers}" if helpers else f"{lead} alone")
    return _Ranked(f"{panels.metric_of(table, metric).title}, by team", metric, labels)


def _ranked_checks(table: pd.DataFrame) -> _Ranked:
    panels.require_columns(table, "best", "success")
    pairs = table[["check", "best"]].to_numpy()
    labels = [f"{spoken(check)}: {best}" for check, best in pairs]
    return _Ranked("The party's best at each check", "success", labels)


def _ranked_builds(table: pd.DataFrame) -> _Ranked:
    panels.require_columns(table, "rating")
    columns = list(table.columns)
    statistics = columns[: columns.index("rating")]
    labels = []
    for _, build in table.iterrows():
        scores = [f"{name[:3].upper()} {build[name]}" for name in statistics]
        labels.append(", ".join(scores))
    return _Ranked("Builds by rating", "rating", labels)


@frame.styled
def ranking(
    table: pd.DataFrame, top: int = 8, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw a bar for each of the first rows of a ranking.

    Args:
        table: A table from `best_team`, `builds` or `coverage`.
        top: How many rows to draw, up to 100.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> crew = ss.load_party("reports/crew.csv")
        >>> ss.plots.ranking(ss.coverage(crew))
        <Axes: ...>
    """
    table, first_of = panels.top_rows(panels.chartable(table), top)
    if "primary" in table:
        ranked = _ranked_teams(table)
    elif "check" in table:
        ranked = _ranked_checks(table)
    else:
        ranked = _ranked_builds(table)

    metric = panels.metric_of(table, ranked.metric)
    values = table[ranked.metric]
    cut_offs = reading.cut_off_rows(table, metric)
    texts = [
        metric.show(value, is_cut_off=is_cut_off)
        for value, is_cut_off in zip(values, cut_offs, strict=True)
    ]
    axes = rows.bars(ax, ranked.labels, values, texts, metric_colour(ranked.metric))
    if metric.is_percentage:
        percent_axis(axes.xaxis)
        drop_ticks_past_certainty(axes)
    frame.label(axes, metric.title, grid=None)
    title = panels.title(table, ranked.subject, ["helper_count", "score"])
    caption = first_of + reading.caption(table, [ranked.metric])
    return rows.finish_bars(axes, len(table), title, caption)


@frame.styled
def findings(table: pd.DataFrame, *, ax: frame.AxesLike = None) -> frame.Chart:
    """Draw a bar for each balance problem, as long as the chance that is at stake.

    Args:
        table: A table from `ss.findings`.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.findings(ss.findings("deadstar"))
        <Axes: ...>
    """
    # To find nothing is a good answer, so this chart takes an empty table.
    is_empty = isinstance(table, pd.DataFrame) and table.empty
    if not is_empty:
        table = panels.chartable(table)
    panels.require_columns(table, "kind", "size", "subject", "severity")
    pairs = table[["kind", "subject"]].to_numpy()
    labels = [f"{kind}: {spoken(subject)}" for kind, subject in pairs]
    texts = [
        f"{severity}, {size_in_points(size, 1)}" if size else severity
        for severity, size in zip(table["severity"], table["size"], strict=True)
    ]
    axes = rows.bars(ax, labels, 100 * table["size"], texts, OTHER_COLOURS[1])
    frame.label(axes, "Percentage points at stake", grid=None)
    title = "No findings" if is_empty else "Findings, most serious first"
    return rows.finish_bars(axes, len(table), title, reading.caption(table))


@frame.styled
def comparison(
    result: Comparison, top: int = 10, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw the chances that move most. What is better for the players goes right.

    Args:
        result: What `compare` returns.
        top: How many shifts to draw, up to 100.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> house = ss.load_rules("deadstar", {"base_die": "2d10"})
        >>> ss.plots.comparison(ss.compare("deadstar", house), top=5)
        <Axes: ...>
    """
    panels.require_result(result, Comparison, of="compare")
    shifts = result.largest(inputs.whole(top, "top", 1, 100), only_chances=True)
    pairs = shifts[["metric", "scenario"]].to_numpy()
    titles = result.new.chance_titles
    labels = [
        f"{titles.get(metric, figure_words(metric))}: {question_words(scenario)}"
        for metric, scenario in pairs
    ]
    texts = []
    for old, new, is_cut_off in shifts[["old", "new", "cut_off"]].to_numpy():
        text = " to ".join(apart(old, new))
        texts.append(f"{text} so far" if is_cut_off else text)
    signs = [1 if result.is_welcome(metric) else -1 for metric in shifts["metric"]]
    axes = rows.gains_and_losses(ax, labels, 100 * shifts["change"] * signs, texts)
    frame.label(axes, "Worse or better for the players, in points", grid=None)
    title = "The largest shifts" if labels else _no_shifts_title(result)
    caption = result.caption_for(shifts["metric"])
    if not shifts["metric"].isin(NAMED).all():
        caption += " An effect counts as bad unless the rules call it good."
    return rows.finish_bars(axes, len(shifts), title, caption)


def _no_shifts_title(result: Comparison) -> str:
    """An empty chart must not suggest that nothing at all has changed."""
    if result.scene is not None and result.scene.table["has_moved"].any():
        return (
            "No action's chance has moved, but see the comparison's text for the scene"
        )
    if len(result.shifts) or len(result.permissions):
        return "No chance has moved, but see the comparison's text"
    return "No chance has moved"


@frame.styled
def teams(
    table: pd.DataFrame, metric: str = "success", *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw a dot for each mix of helpers, and a dashed line for going alone.

    Args:
        table: A table from `all_teams`.
        metric: The column to draw.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes. If something else in the table varies, an array of them, with
        a panel for each of its values.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.all_teams("strength", score=14, difficulty=15, max_helpers=2)
        >>> ss.plots.teams(table)
        <Axes: ...>
    """
    table = panels.chartable(table, "helper_count", "helpers", metric)
    parts = panels.split(table, ["helper_count", "helpers"], [metric])
    known = panels.metric_of(table, metric)
    axes = frame.axes_for(len(parts), ax)
    for panel, part in zip(axes, parts, strict=True):
        _draw_teams(panel, part.rows, metric)
        if known.is_percentage:
            panel.set_ylim(0, 1)
            percent_axis(panel.yaxis)
        whole_axis(panel.xaxis)
        frame.label(panel, "Helpers", "Chance" if known.is_percentage else "")

    colour = metric_colour(metric)
    dot = Line2D([], [], color=colour, marker="o", markersize=3, linestyle="none")
    dashes = Line2D([], [], color=ink(), linestyle="--", linewidth=0.9)
    legend = [LegendItem(dot, "one mix of helpers"), LegendItem(dashes, "alone")]
    title = panels.title(table, f"{known.title} of every team", ["helper_count"])
    caption = reading.caption(table, [metric])
    subtitles = [part.subtitle for part in parts]
    return layout.finish(axes, title, caption, legend, subtitles=subtitles)


def _draw_teams(ax: Axes, table: pd.DataFrame, metric: str) -> None:
    # The teams of one size fan out around it, from the lowest figure to the highest.
    by_size = table.groupby("helper_count")[metric]
    share_below = (by_size.rank(method="first") - 0.5) / by_size.transform("size")
    places = table["helper_count"] + 0.8 * (share_below - 0.5)
    colour = metric_colour(metric)
    ax.plot(places, table[metric], "o", color=colour, markersize=2.5, clip_on=False)
    for alone in table[metric][table["helper_count"] == 0]:
        ax.axhline(alone, color=ink(), linewidth=0.9, linestyle="--")

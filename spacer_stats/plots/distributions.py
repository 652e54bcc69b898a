"""Charts of one answer: a distribution, and the chance to be done by each attempt."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ..base.errors import SpacerError, shown
from ..base.words import percent, spoken
from ..chance.distribution import Distribution
from ..questions.dice import DiceDistribution
from ..questions.odds import Odds
from ..questions.play_out import PlayOut
from . import frame, layout, panels
from .layout import LegendItem
from .style import DEGREE_COLOURS, OTHER_COLOURS, ink, percent_axis, whole_axis

# A tail with less chance than this would be invisible, and only stretch the axis.
UNSEEN = 1e-4
MOST_BARS = 120
MOST_TIPS = 1200
DONE = "done, one way or another"
SUCCEEDED = "has succeeded"


@frame.styled
def distribution(
    result: Odds | Distribution, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw a bar for each value that can come up, as tall as its chance.

    Args:
        result: What `odds` returns, for its total with the difficulty marked. Or a
            `Distribution`, such as `dice` returns, with its average marked.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.distribution(ss.odds("strength", 14, difficulty=15))
        <Axes: ...>
    """
    if isinstance(result, Odds):
        return _total_chart(result, ax)
    if isinstance(result, Distribution):
        return _values_chart(result, ax)
    raise SpacerError(
        "Give odds(...), dice(...), an effect or attempts, "
        f"not {shown(type(result).__name__)}."
    )


def _total_chart(odds: Odds, ax: frame.AxesLike) -> frame.Chart:
    total = odds.total
    (axes,) = frame.axes_for(1, ax)
    seen = _seen(total)
    reaches = total.values >= odds.needed
    _bars(axes, total, seen & ~reaches, DEGREE_COLOURS["failure"])
    _bars(axes, total, seen & reaches, DEGREE_COLOURS["success"])
    mark = _mark_values(axes, total, seen, line_at=odds.needed - 0.5)

    chance = percent(total.at_least(odds.needed))
    legend = [
        LegendItem(mark, f"needs {odds.needed}"),
        LegendItem(Patch(color=DEGREE_COLOURS["success"]), f"reaches it: {chance}"),
    ]
    success = "Success, after any naturals" if odds.has_naturals else "Success"
    caption = f"{odds.footnote} {success}: {percent(odds.success)}."
    return layout.finish([axes], odds.title, caption, legend)


def _values_chart(values: Distribution, ax: frame.AxesLike) -> frame.Chart:
    (axes,) = frame.axes_for(1, ax)
    seen = _seen(values)
    _bars(axes, values, seen, OTHER_COLOURS[0])
    mark = _mark_values(axes, values, seen, line_at=values.mean)

    title = f"The distribution of {spoken(values.name)}"
    if values.cut_off:
        title += ", with the attempts cut off"
    legend = [LegendItem(mark, values.mean_words)]
    return layout.finish([axes], title, values.caption, legend)


def _seen(values: Distribution) -> NDArray[np.bool_]:
    """Which of the values to draw."""
    lowest = values.quantile(UNSEEN)
    highest = values.quantile(1 - UNSEEN)
    return (values.values >= lowest) & (values.values <= highest)


def _bars(
    ax: Axes, values: Distribution, chosen: NDArray[np.bool_], colour: str
) -> None:
    xs = values.values[chosen]
    chances = values.chances[chosen]
    if len(xs) > MOST_BARS:
        ax.vlines(xs, 0, chances, color=colour, rasterized=True)
    else:
        ax.bar(xs, chances, width=0.85, color=colour)


def _mark_values(
    ax: Axes, values: Distribution, seen: NDArray[np.bool_], line_at: float
) -> Line2D:
    """Add the tips, the axes and a dashed line. Return its mark for a legend."""
    if seen.sum() <= MOST_BARS:
        tips = {}
        for value in values.values[seen].tolist():
            tips[value] = [
                f"{value}: {percent(values.probability(value))}",
                f"at least: {percent(values.at_least(value))}",
            ]
        frame.tips_along(ax, tips)
    ax.axvline(line_at, color=ink(), linewidth=1.2, linestyle="--")
    ax.set_ylim(bottom=0)
    whole_axis(ax.xaxis)
    percent_axis(ax.yaxis)
    is_dice = isinstance(values, DiceDistribution)
    frame.label(ax, "Total" if is_dice else spoken(values.name).capitalize(), "Chance")
    return Line2D([], [], color=ink(), linestyle="--")


def mark_done_by(ax: Axes, table: pd.DataFrame, column: str, label: str) -> None:
    """The axes and tips for the chance to be done by each attempt, or each frame."""
    rows = table[[column, "done", "succeeded"]].head(MOST_TIPS).to_numpy()
    tips = {}
    for x, done, succeeded in rows:
        tips[x] = [
            f"{column} {x:g}",
            f"done: {percent(done)}",
            f"succeeded: {percent(succeeded)}",
        ]
    frame.tips_along(ax, tips)
    ax.set_ylim(0, 1)
    whole_axis(ax.xaxis)
    percent_axis(ax.yaxis)
    frame.label(ax, label, "Chance")


@frame.styled
def attempts(result: PlayOut, *, ax: frame.AxesLike = None) -> frame.Chart:
    """Draw the chance that an action is done, and has succeeded, by each attempt.

    Args:
        result: What `play_out` returns.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.attempts(ss.play_out("pull_up", 12, difficulty=15))
        <Axes: ...>
    """
    panels.require_result(result, PlayOut, of="play_out")
    table = result.by_attempt()
    (axes,) = frame.axes_for(1, ax)
    if not result.cut_off:
        still_rising = int(np.count_nonzero(table["done"] < 0.999))
        table = table.head(max(3, still_rising + 1))

    def draw(column: str, colour: str, marker: str, size: float) -> Line2D:
        (line,) = axes.plot(
            table["attempt"],
            table[column],
            color=colour,
            marker=marker,
            markersize=size,
            markevery=max(1, len(table) // 25),
            clip_on=False,
        )
        return line

    done = draw("done", ink(), marker="o", size=5.5)
    succeeded = draw("succeeded", DEGREE_COLOURS["success"], marker="s", size=3.5)
    mark_done_by(axes, table, "attempt", "By attempt")
    legend = [LegendItem(done, DONE), LegendItem(succeeded, SUCCEEDED)]
    caption = " ".join([*result.warnings, result.footnote])
    return layout.finish([axes], result.title, caption, legend)

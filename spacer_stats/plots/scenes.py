"""Charts of a scene: where its runs end, and how long they take."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..advice.matters import told_from_nothing
from ..base.errors import SpacerError
from ..base.words import percent, points, spoken, text_width
from ..questions import reading
from ..questions.scene_figures import BEFORE_PLAY, NO_ENDING
from ..questions.scene_result import SceneResult
from . import frame, layout, panels, rows
from .distributions import DONE, SUCCEEDED, mark_done_by
from .layout import LegendItem
from .style import (
    DEGREE_COLOURS,
    drop_ticks_past_certainty,
    ink,
    name_ticks,
    percent_axis,
    short,
)

GOOD = (
    DEGREE_COLOURS["critical_success"],
    DEGREE_COLOURS["success"],
    "#009E73",
    "#332288",
)
BAD = (
    DEGREE_COLOURS["critical_failure"],
    DEGREE_COLOURS["failure"],
    "#882255",
    "#CC79A7",
    "#555555",
)
# Stripes tell the bad endings from the good, and from each other, in grey too.
HATCHES = ("////", "....", "xxxx", "\\\\\\\\", "++++")


@frame.styled
def endings(result: SceneResult, *, ax: frame.AxesLike = None) -> frame.Chart:
    """Draw a bar for each step: the chance that the scene ends there, split by ending.

    Args:
        result: What `play_scene` returns.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.endings(ss.play_scene("reports/scenes/escape.toml"))
        <Axes: ...>
    """
    panels.require_result(result, SceneResult, of="play_scene")
    (axes,) = frame.axes_for(1, ax)
    steps = list(result.scene.script.steps)
    if result.ending_at_once:
        steps.insert(0, BEFORE_PLAY)
    places = np.arange(len(steps))
    chances = result.endings | {NO_ENDING: result.unresolved}

    legend = []
    totals = np.zeros(len(steps))
    for ending, style in _ending_styles(chances, result.scene.endings).items():
        widths = np.array([result.ends_at(step, ending) for step in steps])
        axes.barh(places, widths, height=0.7, left=totals, **style)
        totals = totals + widths
        name = f"{_ending_name(ending)}: {percent(chances[ending], 1)}"
        legend.append(LegendItem(Patch(**style), name))
    for place, step in enumerate(steps):
        here = {ending: result.ends_at(step, ending) for ending in chances}
        _mark_step(axes, place, step, totals[place], here)

    labels = [short(_step_name(step), 18) for step in steps]
    name_ticks(axes.yaxis, places, labels)
    longest = min(1.0, totals.max())
    axes.set(xlim=(0, longest * 1.25 or 1), ylim=(len(steps) - 0.4, -0.6))
    drop_ticks_past_certainty(axes)
    percent_axis(axes.xaxis)
    frame.label(axes, "Chance that the scene ends at this step", grid="x")
    room = layout.Room(
        left=0.3 + 0.075 * max(map(text_width, labels)),
        height=max(1.2, 0.36 * len(steps)),
    )
    title = f"Where it ends: {result.scene.name}"
    return layout.finish([axes], title, result.footnote, legend, room=room)


def _step_name(step: str) -> str:
    return spoken(step) or "the start"


def _ending_name(ending: str) -> str:
    return spoken(ending) or "unresolved"


def _ending_styles(
    chances: dict[str, float], is_good: Mapping[str, bool]
) -> dict[str, dict[str, Any]]:
    """How to draw each ending that can happen, the good ones first."""
    possible = [ending for ending, chance in chances.items() if chance]
    good = [ending for ending in possible if is_good.get(ending)]
    bad = [ending for ending in possible if not is_good.get(ending)]
    no_edge = {"edgecolor": "white", "linewidth": 0}
    styles = {}
    for ending, colour in zip(good, cycle(GOOD)):
        styles[ending] = {"facecolor": colour, **no_edge}
    for ending, colour, hatch in zip(bad, cycle(BAD), cycle(HATCHES)):
        styles[ending] = {"facecolor": colour, "hatch": hatch, **no_edge}
    return styles


def _mark_step(
    ax: Axes, place: int, step: str, total: float, chances: dict[str, float]
) -> None:
    """A bar's tip, and the figure at its end."""
    lines = [f"ends at {_step_name(step)}: {percent(total)}"]
    for ending, chance in chances.items():
        if chance:
            lines.append(f"{_ending_name(ending)}: {percent(chance)}")
    frame.tip(ax, lines, y=frame.around(place))
    ax.annotate(
        percent(total, 1),
        xy=(total, place),
        xytext=(3, 0),
        textcoords="offset points",
        va="center",
        size=8.8,
        color=ink(),
    )


@frame.styled
def frames(result: SceneResult, *, ax: frame.AxesLike = None) -> frame.Chart:
    """Draw the chance that a scene is done, and has succeeded, within so many frames.

    Args:
        result: What `play_scene` returns, for a scene whose steps take frames.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.frames(ss.play_scene("reports/scenes/escape.toml"))
        <Axes: ...>
    """
    panels.require_result(result, SceneResult, of="play_scene")
    table = result.by_frame()
    if not table["frames"].any():
        raise SpacerError(
            "This scene takes no frames. Give its steps some, as in frames = 1."
        )
    (axes,) = frame.axes_for(1, ax)
    in_the_end = table["done"].iloc[-1]
    still_rising = int(np.count_nonzero(table["done"] < in_the_end - 0.001))
    table = table.head(still_rising + 2)

    def draw(column: str, **style: Any) -> Line2D:
        # From 0, a frame earlier, so that the first rise shows.
        xs = [table["frames"][0] - 1, *table["frames"]]
        ys = [0, *table[column]]
        (line,) = axes.step(xs, ys, where="post", clip_on=False, **style)
        return line

    done = draw("done", color=ink(), linestyle="--")
    succeeded = draw("succeeded", color=GOOD[0])
    mark_done_by(axes, table, "frames", "Within so many frames")
    legend = [LegendItem(done, DONE), LegendItem(succeeded, SUCCEEDED)]
    title = f"How long it takes: {result.scene.name}"
    return layout.finish([axes], title, result.footnote, legend)


@frame.styled
def what_matters(
    table: pd.DataFrame, top: int = 12, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw what each small change to a scene does to its chance of success.

    Args:
        table: A table from `ss.what_matters`.
        top: How many changes to draw, the largest first, up to 100.
        ax: Your own matplotlib axes to draw on.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.what_matters(ss.what_matters("reports/scenes/death_saves.toml"))
        <Axes: ...>
    """
    whole = panels.chartable(table, "change", "gain")
    table, first_of = panels.top_rows(told_from_nothing(whole), top)
    whiskers = None
    sampled = ""
    if "gain_low" in table:
        whiskers = rows.Whiskers(100 * table["gain_low"], 100 * table["gain_high"])
        sampled = "The true change is on a bar's thin line 19 times in 20."
    labels = list(table["change"])
    texts = [points(gain, 1) for gain in table["gain"]]
    axes = rows.gains_and_losses(ax, labels, 100 * table["gain"], texts, whiskers)
    frame.label(axes, "Change in success, in percentage points", grid=None)

    scenes = reading.distinct(whole, "scene")
    title = f"What matters: {scenes[0]}" if scenes else "What matters"
    caption = first_of + reading.caption(whole, sampled=sampled)
    return rows.finish_bars(axes, len(table), title, caption)

"""Charts of a played scene's characters and fights."""

from collections.abc import Mapping

import pandas as pd

from ..base.errors import SpacerError
from ..base.words import spoken
from ..questions import reading
from ..questions.scene_result import SceneResult
from ..questions.scene_tables import DEALT, LOST
from . import frame, layout, panels, rows
from .style import GAIN, LOSS


@frame.styled
def characters(
    result: SceneResult | pd.DataFrame, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw how often each character acts, the harm they deal and take, and who is out.

    Args:
        result: What `play_scene` returns, or its `characters`.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes: an array of them if there are several panels.

    Example:
        >>> import spacer_stats as ss
        >>> len(ss.plots.characters(ss.play_scene("reports/scenes/escape.toml")))
        3
    """
    table = _table_of(result, "characters", "character")
    good = {"acts": "Times that each acts in a run"}
    bad = {}
    dealt = [name for name in map(str, table) if name.endswith(DEALT)]
    for name in dealt[:1]:
        good[name] = f"{_track(name, DEALT)} that each takes off others"
    # The first track is the one that a scene is about, as hit points are.
    lost = [name for name in map(str, table) if name.endswith(LOST)]
    for name in lost[:1]:
        bad[name] = f"{_track(name, LOST)} that each loses"
    if table["out"].any():
        bad["out"] = "Chance to be out at the end"
    return _side_by_side(result, table, "character", "Who does what", good, bad, ax)


@frame.styled
def fights(
    result: SceneResult | pd.DataFrame, *, ax: frame.AxesLike = None
) -> frame.Chart:
    """Draw how often each fight is won, how long it takes, and how many go out in it.

    Args:
        result: What `play_scene` returns, or its `fights`.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        An array of matplotlib axes.

    Example:
        >>> import spacer_stats as ss
        >>> len(ss.plots.fights(ss.play_scene("reports/ambush.toml", trials=100)))
        4
    """
    table = _table_of(result, "fights", "fight")
    good = {"reached": "Chance to come to it", "won": "Chance to win it, once there"}
    bad = {"rounds": "Rounds, on average", "out": "Times that a character goes out"}
    return _side_by_side(result, table, "fight", "The fights", good, bad, ax)


def _table_of(result: object, name: str, first_column: str) -> pd.DataFrame:
    if isinstance(result, SceneResult):
        result = getattr(result, name)
        if result.empty:
            raise SpacerError(f"This scene has no {name} to draw.")
    return panels.chartable(result, first_column)


def _track(column: str, ending: str) -> str:
    name = spoken(column.removesuffix(ending))
    return name[0].upper() + name[1:]


def _side_by_side(
    result: object,
    table: pd.DataFrame,
    names: str,
    title: str,
    good: Mapping[str, str],
    bad: Mapping[str, str],
    ax: frame.AxesLike,
) -> frame.Chart:
    """A panel for each column of `good` and `bad`, under its subtitle."""
    subtitles = {**good, **bad}
    panels.require_columns(table, *subtitles)
    axes = frame.axes_for(len(subtitles), ax)
    labels = [spoken(name) for name in table[names]]
    for panel, column in zip(axes, subtitles, strict=True):
        metric = panels.metric_of(table, column)
        texts = [
            "never fought" if pd.isna(value) else metric.show(value, decimals=1)
            for value in table[column]
        ]
        colour = GAIN if column in good else LOSS
        rows.bars([panel], labels, table[column].fillna(0), texts, colour)
        if metric.is_percentage:
            panel.set_xlim(0, 1.25)
        panel.set_xticks([])
        panel.spines["bottom"].set_visible(False)
    caption = reading.caption(table)
    if isinstance(result, SceneResult):
        title += f": {result.scene.name}"
        caption = result.footnote
    room = rows.room_for(len(labels))
    return layout.finish(
        axes, title, caption, subtitles=[*subtitles.values()], room=room
    )

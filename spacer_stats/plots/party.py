"""Charts of a played scene's characters and fights."""

from collections.abc import Mapping

import pandas as pd

from ..base import inputs
from ..base.errors import SpacerError
from ..base.words import capitalised, spoken
from ..questions import reading
from ..questions.scene_result import SceneResult
from ..questions.scene_tables import DEALT, LOST
from . import frame, layout, panels, rows
from .style import GAIN, LOSS

OF_CHARACTERS = {
    "acts": "Times that each acts in a run",
    "rolls": "Rolls in a run",
    "successes": "Successes in a run",
    "helps": "Times that each helps in a run",
    "out": "Chance to be out at the end",
}
OF_A_TRACK = {DEALT: "that each takes off others", LOST: "that each loses"}
OF_FIGHTS = {
    "reached": "Chance to come to it",
    "won": "Chance to win it, once there",
    "ends_well": "Chance of a good ending in mid-fight",
    "runs_out": "Chance that its rounds run out",
    "rounds": "Rounds, on average",
    "out": "Times that a character goes out, on average",
}


@frame.styled
def characters(
    result: SceneResult | pd.DataFrame,
    metric: object = None,
    *,
    ax: frame.AxesLike = None,
) -> frame.Chart:
    """Draw how often each character acts, the harm they deal and take, and who is out.

    Args:
        result: What `play_scene` returns, or its `characters`.
        metric: The column or columns to draw, such as "helps". By default they are
            "acts", what is dealt and lost of the first track that falls, and "out" if
            anyone can be.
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
    subtitles = dict(OF_CHARACTERS)
    usual = ["acts"]
    for ending, words in OF_A_TRACK.items():
        columns = [name for name in map(str, table) if name.endswith(ending)]
        subtitles |= {name: f"{_track(name, ending)} {words}" for name in columns}
        # The first track is the one that a scene is about, as hit points are.
        usual += columns[:1]
    if metric is None:
        panels.require_columns(table, "out")
        metric = [*usual, "out"] if table["out"].any() else usual
    shown = _picked(subtitles, metric)
    return _side_by_side(result, table, "character", "Who does what", shown, ax)


@frame.styled
def fights(
    result: SceneResult | pd.DataFrame,
    metric: object = None,
    *,
    ax: frame.AxesLike = None,
) -> frame.Chart:
    """Draw how often each fight is won, how long it takes, and how many go out in it.

    Args:
        result: What `play_scene` returns, or its `fights`.
        metric: The column or columns to draw, such as "won". By default, all of them.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes: an array of them if there are several panels.

    Example:
        >>> import spacer_stats as ss
        >>> len(ss.plots.fights(ss.play_scene("reports/ambush.toml", trials=100)))
        4
    """
    table = _table_of(result, "fights", "fight")
    usual = [name for name in OF_FIGHTS if name in table]
    shown = _picked(OF_FIGHTS, usual if metric is None else metric)
    return _side_by_side(result, table, "fight", "The fights", shown, ax)


def _picked(subtitles: Mapping[str, str], metric: object) -> dict[str, str]:
    given = inputs.some(metric, "metric")
    names = [inputs.named(each, subtitles, "figure") for each in given]
    return {name: subtitles[name] for name in names}


def _table_of(result: object, name: str, first_column: str) -> pd.DataFrame:
    if isinstance(result, SceneResult):
        result = getattr(result, name)
        if result.empty:
            raise SpacerError(f"This scene has no {name} to draw.")
    return panels.chartable(result, first_column)


def _track(column: str, ending: str) -> str:
    return capitalised(spoken(column.removesuffix(ending)))


def _side_by_side(
    result: object,
    table: pd.DataFrame,
    names: str,
    title: str,
    subtitles: Mapping[str, str],
    ax: frame.AxesLike,
) -> frame.Chart:
    """A panel for each column of `subtitles`."""
    panels.require_columns(table, *subtitles)
    axes = frame.axes_for(len(subtitles), ax)
    labels = [spoken(name) for name in table[names]]
    for panel, column in zip(axes, subtitles, strict=True):
        metric = panels.metric_of(table, column)
        texts = [
            "never fought" if pd.isna(value) else metric.show(value, decimals=1)
            for value in table[column]
        ]
        colour = LOSS if column == "out" or column.endswith(LOST) else GAIN
        rows.bars([panel], labels, table[column].fillna(0), texts, colour)
        if metric.is_percentage:
            panel.set_xlim(0, 1.25)
        panel.set_xticks([])
        panel.spines["bottom"].set_visible(False)
    caption = reading.caption(table)
    if isinstance(result, SceneResult):
        title += f": {result.scene.name}"
        caption = result.footnote
    room = rows.room_for(len(labels), *axes)
    return layout.finish(
        axes, title, caption, subtitles=[*subtitles.values()], room=room
    )

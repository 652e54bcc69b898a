"""Heat maps."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.image import AxesImage
from matplotlib.ticker import FuncFormatter

from ..base.errors import SpacerError
from ..base.words import number, percent, rounded, whole_percent
from ..chance import metrics
from ..questions import reading
from ..questions.table import metrics_in
from . import frame, layout, look, panels
from .style import GAIN, INK, LOSS, name_ticks, percent_axis
from .ticks import value_ticks

DIVERGING = LinearSegmentedColormap.from_list("loss_to_gain", [LOSS, "#FFFFFF", GAIN])
PALE = LinearSegmentedColormap.from_list("easy_to_hard", ["#FFFFFF", "#8FD0BE"])
MOST_LABELLED_CELLS = 120
MOST_TIPS = 2000
# The left margin, in inches, for labels such as "14 (+d4)".
ROOM_FOR_SCORES = 1.05
CUT_OFF = "In some cells the attempts were cut off: the true figure is at least that."

InWords = Callable[[float], str]


@frame.styled
def heat_map(
    table: pd.DataFrame,
    x: str = "difficulty",
    y: str | None = None,
    metric: str | None = None,
    *,
    ax: frame.AxesLike = None,
) -> frame.Chart:
    """Draw one figure over two columns of a table, as a grid of coloured cells.

    Args:
        table: A table from `sweep` or `help_value`.
        x: The column to run along the bottom.
        y: The column to run up the side. By default "score", or "helper_score" for a
            table from `help_value`.
        metric: The column that colours the cells. By default "success", or "gain" for
            a table from `help_value`.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes. If something else in the table varies, an array of them, with
        a panel for each of its values.

    Example:
        >>> import spacer_stats as ss
        >>> table = ss.sweep("strength", score=[8, 12, 16], difficulty=[10, 15, 20])
        >>> ss.plots.heat_map(table)
        <Axes: ...>
    """
    table = panels.chartable(table)
    is_help = metrics_in(table).get("gain") == metrics.GAIN
    y = y or ("helper_score" if is_help else "score")
    metric = metric or ("gain" if is_help else "success")
    panels.require_columns(table, x, y, metric)
    if x == y or not all(reading.distinct(table, name) for name in (x, y, metric)):
        raise SpacerError(
            "A heat map needs values in two different columns, "
            f"and was given {x!r} and {y!r}."
        )
    parts = panels.split(table, [x, y], [metric])
    known = panels.metric_of(table, metric)
    colours, scale = _colouring(table[metric], known.unit)
    is_cut_off = bool(reading.cut_off_rows(table, known).any())

    axes = frame.axes_for(len(parts), ax)
    for panel, part in zip(axes, parts, strict=True):
        placed = part.rows.dropna(subset=[x, y])
        cells = placed.pivot(index=y, columns=x, values=metric).astype(float)
        mesh = _draw_cells(panel, cells, colours, scale, _cell_words(known.unit))
        _add_tips(panel, cells, x, y, partial(known.show, is_cut_off=is_cut_off))
        if not panel.texts:
            _mark_losses(panel, cells)
        _add_colour_bar(panel, mesh, known.unit)
        across = value_ticks(panel.xaxis, part.rows, x, list(cells.columns))
        up = value_ticks(panel.yaxis, part.rows, y, list(cells.index))
        frame.label(panel, across, up, grid=None)

    caption = reading.caption(table, [metric])
    if is_cut_off:
        caption += f" {CUT_OFF}"
    if any(panel.lines for panel in axes):
        caption += " A dash marks a loss."
    title = panels.title(table, known.title, [x, y, metric])
    subtitles = [part.subtitle for part in parts]
    left = frame.LEFT if y in ("helper_count", "difficulty") else ROOM_FOR_SCORES
    room = layout.Room(left, right=0.8, height=3.0, least_height=_least_height(axes))
    return layout.finish(axes, title, caption, subtitles=subtitles, room=room)


@frame.styled
def ladder(table: pd.DataFrame, *, ax: frame.AxesLike = None) -> frame.Chart:
    """Draw the difficulty for a GM to set, for each score and each wanted chance.

    Args:
        table: A table from `ss.ladder`.
        ax: Your own matplotlib axes to draw on, one for each panel.
        title, size, grey, footer: Your own title; a width or (width, height) in
            inches; True for no colour; False for no note below the chart.

    Returns:
        Matplotlib axes. If something else in the table varies, an array of them, with
        a panel for each of its values.

    Example:
        >>> import spacer_stats as ss
        >>> ss.plots.ladder(ss.ladder("strength", score=[8, 12, 16]))
        <Axes: ...>
    """
    table = panels.chartable(table, "score", "wanted", "difficulty")
    parts = panels.split(table, ["score", "wanted"], ["difficulty"])
    axes = frame.axes_for(len(parts), ax)
    for panel, part in zip(axes, parts, strict=True):
        _draw_ladder(panel, part.rows)
    title = panels.title(table, "The difficulty to set", ["score", "difficulty"])
    caption = reading.caption(table)
    subtitles = [part.subtitle for part in parts]
    room = layout.Room(ROOM_FOR_SCORES, height=3.0, least_height=_least_height(axes))
    return layout.finish(axes, title, caption, subtitles=subtitles, room=room)


def _draw_ladder(ax: Axes, table: pd.DataFrame) -> None:
    cells = table.pivot(index="score", columns="wanted", values="difficulty")
    cells = cells.astype(float).iloc[:, ::-1]  # the likeliest first
    _draw_cells(ax, cells, PALE, Normalize(), number, most_labelled=250)
    _add_tips(ax, cells, "wanted", "score", lambda value: f"difficulty {number(value)}")
    chances = [percent(float(wanted)) for wanted in cells.columns]
    name_ticks(ax.xaxis, range(len(chances)), chances)
    scores = value_ticks(ax.yaxis, table, "score", list(cells.index))
    frame.label(ax, "Chance of success, at least", scores, grid=None)


def _least_height(axes: list[Axes]) -> float:
    """The height at which the rows' labels just fit."""
    return 0.125 * len(axes[0].get_yticks())


def _colouring(
    values: "pd.Series[float]", unit: str
) -> tuple[Colormap | str, Normalize]:
    """The colours, and the values that their two ends stand for."""
    largest = float(values.abs().max()) or 1
    if unit == metrics.POINTS or values.min() < 0:
        return DIVERGING, Normalize(-largest, largest)
    if unit == metrics.CHANCE and largest > 0.5:
        return "cividis", Normalize(0, 1)
    return "cividis", Normalize(0, largest)


def _cell_words(unit: str) -> InWords:
    if unit == metrics.POINTS:
        return _gain
    if unit == metrics.CHANCE:
        return whole_percent
    return number


def _gain(change: float) -> str:
    """In percentage points, with its sign."""
    if abs(change) <= metrics.ROUNDING:
        return "0"
    decimals = 0 if abs(change) >= 0.01 else 1
    return f"{rounded(100 * change, decimals):+f}"


def _draw_cells(
    ax: Axes,
    cells: pd.DataFrame,
    colours: Colormap | str,
    scale: Normalize,
    in_words: InWords,
    most_labelled: int = MOST_LABELLED_CELLS,
) -> AxesImage:
    """Each cell shows its value too, if there is room."""
    values = cells.to_numpy()
    mesh = ax.imshow(
        values,
        cmap=look.colour_map(colours),
        norm=scale,
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    rows, columns = values.shape
    if values.size > most_labelled or columns > 10 or rows > 22:
        return mesh
    lightness = mesh.to_rgba(values)[..., :3] @ look.LIGHTNESS
    for row, column in np.argwhere(~np.isnan(values)):
        text = in_words(values[row, column])
        colour = INK if lightness[row, column] > 0.52 else "white"
        ax.text(column, row, text, ha="center", va="center", fontsize=8.8, color=colour)
    return mesh


def _add_tips(ax: Axes, cells: pd.DataFrame, x: str, y: str, in_words: InWords) -> None:
    values = cells.to_numpy()
    if values.size > MOST_TIPS:
        return
    column_names = [panels.words(x, value) for value in cells.columns]
    row_names = [panels.words(y, value) for value in cells.index]
    for row, column in np.argwhere(~np.isnan(values)).tolist():
        where = f"{row_names[row]}, {column_names[column]}"
        lines = [where, in_words(values[row, column])]
        frame.tip(ax, lines, x=frame.around(column), y=frame.around(row))


def _mark_losses(ax: Axes, cells: pd.DataFrame) -> None:
    """In grey, a small loss and a small gain are alike."""
    rows, columns = np.nonzero(cells.to_numpy() < 0)
    if len(rows):
        size = min(4, 150 / len(cells.columns))
        ax.plot(columns, rows, "_", color=INK, markersize=size, markeredgewidth=0.8)


def _add_colour_bar(ax: Axes, mesh: AxesImage, unit: str) -> None:
    bar = ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, 0.035, 1)))
    bar.ax.tick_params(labelsize=8.8, length=2)
    if unit == metrics.POINTS:
        bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _gain(value)))
        bar.set_label("Percentage points", fontsize=8.8)
    elif unit == metrics.CHANCE:
        percent_axis(bar.ax.yaxis)

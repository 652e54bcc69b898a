"""Charts with a labelled bar in each row."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..base.words import text_width, wrapped
from . import frame, layout
from .style import FAINT, GAIN, LOSS, as_text, ink, short

# In inches: a row whose label has one line, and what each further line adds.
ROW = 0.36
LINE = 0.17
MOST_LINES = 4


class Whiskers(NamedTuple):
    """The ends of each bar's interval."""

    lows: ArrayLike
    highs: ArrayLike


def bars(
    ax: frame.AxesLike,
    labels: list[str],
    values: ArrayLike,
    texts: Sequence[str],
    colours: str | list[str],
    whiskers: Whiskers | None = None,
) -> Axes:
    """From the top down, each under its label and ending in its text."""
    (axes,) = frame.axes_for(1, ax)
    places = np.arange(len(labels))
    lengths = np.asarray(values, float)
    inches = frame.panel_width(axes) + 0.4
    folded = [_folded(label, int(15 * inches)) for label in labels]
    # Taller rows leave the bars as thick as they were.
    scale = ROW / _row_height(folded)
    axes.barh(places, lengths, height=0.36 * scale, color=colours)
    if whiskers is None:
        lows = highs = lengths
    else:
        lows = np.asarray(whiskers.lows, float)
        highs = np.asarray(whiskers.highs, float)
        axes.hlines(places, lows, highs, color="white", linewidth=3)
        axes.hlines(places, lows, highs, color=ink(), linewidth=1)

    lowest = lows.min(initial=0)
    highest = highs.max(initial=0)
    span = (highest - lowest) or 1
    left_margin = 0.03 * span if lowest < 0 else 0
    right_margin = span * _room_for(texts, inches)
    axes.set_ylim(len(labels) - 1 + 0.4 * scale if labels else 1, 0.1 * scale - 1)
    axes.set_xlim(lowest - left_margin, highest + right_margin)

    for place, (label, end, text) in enumerate(zip(labels, highs, texts, strict=True)):
        axes.text(
            0.005,
            place - 0.24 * scale,
            folded[place],
            transform=axes.get_yaxis_transform(),  # so that x is from the left edge
            fontsize=8.8,
            **as_text(label),
        )
        past_the_end = max(end, 0) + 0.015 * span
        axes.text(
            past_the_end, place, text, va="center", fontsize=8.8, color=ink(FAINT)
        )
        foot = place + 0.4 * scale
        frame.tip(axes, [label, text], y=(foot - 1, foot))
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    return axes


def _folded(label: str, letters: int) -> str:
    """A long label goes on to more lines, since its end is what tells it apart."""
    if text_width(label) <= letters:
        return short(label, letters)
    lines = wrapped(label, letters)
    if len(lines) > MOST_LINES:
        last = MOST_LINES - 1
        lines = [*lines[:last], " ".join(lines[last:])]
    return "\n".join(short(line, letters) for line in lines)


def _row_height(labels: Iterable[str]) -> float:
    return ROW + LINE * max((label.count("\n") for label in labels), default=0)


def _height_in(*axes: Axes) -> float:
    """Of a row of the bars that were drawn there."""
    return _row_height(text.get_text() for each in axes for text in each.texts)


def _room_for(texts: Sequence[str], inches: float) -> float:
    """For the texts at the bars' ends, as a share of the bars' own span."""
    needed = 0.075 * max(map(text_width, texts), default=1)
    return needed / max(inches - needed, 0.5)


def gains_and_losses(
    ax: frame.AxesLike,
    labels: list[str],
    values: ArrayLike,
    texts: Sequence[str],
    whiskers: Whiskers | None = None,
) -> Axes:
    """A rise goes right and is dark, and a fall goes left and is pale."""
    colours = [GAIN if value > 0 else LOSS for value in np.asarray(values)]
    # Matplotlib wants a colour even for no bars.
    axes = bars(ax, labels, values, texts, colours or GAIN, whiskers)
    places = np.arange(len(labels))
    reach = 0.22 * ROW / _height_in(axes)
    axes.vlines(np.zeros(len(labels)), places - reach, places + reach, ink(), lw=0.8)
    return axes


def finish_bars(ax: Axes, count: int, title: str, caption: str) -> frame.Chart:
    return layout.finish([ax], title, caption, room=room_for(count, ax))


def room_for(count: int, *axes: Axes) -> layout.Room:
    row = _height_in(*axes)
    height = 0.2 + row * max(count, 1)
    return layout.Room(left=0.25, height=height, least_height=(row - 0.06) * count)

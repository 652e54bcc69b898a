"""Charts with a labelled bar in each row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..base.words import text_width
from . import frame, layout
from .style import FAINT, GAIN, LOSS, as_text, ink, short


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
    axes.barh(places, lengths, height=0.36, color=colours)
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
    inches = frame.panel_width(axes) + 0.4
    left_margin = 0.03 * span if lowest < 0 else 0
    right_margin = span * _room_for(texts, inches)
    axes.set_ylim(len(labels) - 0.6 if labels else 1, -0.9)
    axes.set_xlim(lowest - left_margin, highest + right_margin)

    for place, (label, end, text) in enumerate(zip(labels, highs, texts, strict=True)):
        axes.text(
            0.005,
            place - 0.24,
            short(label, int(16 * inches)),
            transform=axes.get_yaxis_transform(),  # so that x is from the left edge
            fontsize=8.8,
            **as_text(label),
        )
        past_the_end = max(end, 0) + 0.015 * span
        axes.text(
            past_the_end, place, text, va="center", fontsize=8.8, color=ink(FAINT)
        )
        frame.tip(axes, [label, text], y=(place - 0.6, place + 0.4))
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    return axes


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
    axes.vlines(np.zeros(len(labels)), places - 0.2, places + 0.24, ink(), lw=0.8)
    return axes


def finish_bars(ax: Axes, count: int, title: str, caption: str) -> frame.Chart:
    return layout.finish([ax], title, caption, room=room_for(count))


def room_for(count: int) -> layout.Room:
    height = 0.2 + 0.36 * max(count, 1)
    return layout.Room(left=0.25, height=height, least_height=0.3 * count)

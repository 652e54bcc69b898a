"""Colours, fonts and axis formats that every chart shares."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import colormaps, font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontEntry
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.typing import ColorType

from ..base.words import printable, shortened

# Warm and pale for failure, cool and dark for success, and darker for a critical.
# So all four differ in grey.
DEGREE_COLOURS = {
    "critical_failure": "#D9730D",
    "failure": "#F0BE62",
    "success": "#2479B5",
    "critical_success": "#0A2F57",
}
OTHER_COLOURS = (
    "#007A5A",
    "#DD8FBB",
    "#222222",
    "#888888",
    "#882255",
    "#999933",
    "#332288",
)
MARKERS = "os^DvPX<>"
INK = "#222222"
LOSS = "#F0A43C"
GAIN = "#12507F"
FONT = "DejaVu Sans"
# How the names begin of those settings of matplotlib that change how a chart looks.
THEMED = (
    "axes.", "figure.", "font.", "grid.", "image.", "legend.", "lines.", "markers.",
    "patch", "path.", "savefig.", "text.", "xtick.", "ytick.",
)  # fmt: skip
STYLE: dict[str, object] = {
    key: value
    for key, value in matplotlib.rcParamsDefault.items()
    if key.startswith(THEMED)
}
STYLE |= {"text.color": INK, "svg.hashsalt": "spacer"}
# Strengths of ink.
FAINT = 0.77
GRID = 0.12
# Matplotlib's settings are global, so only one thread may draw at a time.
DRAWING = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Matplotlib's own defaults, so that a notebook's theme cannot change a chart."""
    settings: Any = matplotlib.rcParams
    with DRAWING:
        # Setting only what differs is ten times quicker than matplotlib's context.
        theirs = {key: settings[key] for key in STYLE if settings[key] != STYLE[key]}
        settings.update({key: STYLE[key] for key in theirs})
        try:
            yield
        finally:
            settings.update(theirs)


def ink(strength: float = 1) -> str:
    """The colour of text, faded towards the background.

    On the caller's own axes, it follows their theme.
    """
    text = np.array(to_rgb(matplotlib.rcParams["text.color"]))
    paper = np.array(to_rgb(matplotlib.rcParams["axes.facecolor"]))
    return to_hex(tuple(strength * text + (1 - strength) * paper))


def metric_colour(metric: str) -> str:
    return DEGREE_COLOURS.get(metric, OTHER_COLOURS[0])


def series_colours(count: int, *, ordered: bool) -> list[ColorType]:
    """None of them is a degree's colour."""
    needs_a_scale = count > len(OTHER_COLOURS) or (ordered and count > 1)
    if not needs_a_scale:
        return list(OTHER_COLOURS[:count])
    scale = colormaps["viridis"]
    return [scale(0.88 * place / (count - 1)) for place in range(count)]


def _characters_in(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


@cache
def _usual_characters() -> frozenset[int]:
    return _characters_in(font_manager.findfont(FONT))


def _is_plain(font: FontEntry) -> bool:
    # "Last Resort" claims every character, and draws each as a box.
    is_real = "Last Resort" not in font.name
    return is_real and font.style == "normal" and font.weight == 400


@lru_cache(maxsize=64)
def _fonts_for(missing: frozenset[int]) -> list[str]:
    """Our font, and then installed ones with characters that it lacks, as Chinese."""
    installed = list(filter(_is_plain, font_manager.fontManager.ttflist))
    installed.sort(key=lambda font: ("Sans" not in font.name, font.name))
    fonts = [FONT]
    for font in installed:
        if not missing:
            break
        found = missing & _characters_in(font.fname)
        if found:
            fonts.append(font.name)
            missing -= found
    return fonts


def as_text(*texts: object) -> dict[str, Any]:
    """Text properties under which users' words show as typed.

    A $ starts no formula, and any script draws.
    """
    letters = "".join(map(str, texts)).replace("\n", "")
    missing = frozenset(map(ord, letters)) - _usual_characters()
    fonts = _fonts_for(missing) if missing else [FONT]
    return {"parse_math": False, "fontfamily": [*fonts, "sans-serif"]}


def short(text: object, length: int = 40) -> str:
    line = " ".join(printable(str(text)).split())
    return shortened(line, length, "…")


def percent_axis(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}%"))


def points_axis(axis: Axis) -> None:
    """For a change in a chance, which is not a percentage of anything."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}"))


def drop_ticks_past_certainty(ax: Axes) -> None:
    """The room for a label at the end of a bar may reach past 100%."""
    _, right = ax.get_xlim()
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1, right)])


def whole_axis(axis: Axis) -> None:
    locator = MaxNLocator(9, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    axis.set_major_locator(locator)


def name_ticks(axis: Axis, places: Iterable[float], labels: list[str]) -> None:
    texts = [printable(label) for label in labels]
    axis.set_ticks(list(places), texts, **as_text(*labels))

"""Colours, fonts and axis formats that every chart shares."""

from functools import cache, lru_cache
from typing import Any

from matplotlib import colormaps, font_manager
from matplotlib.axis import Axis
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..words import printable

# Okabe and Ito's colour-blind-safe palette: warm for failure, cool for success, dark for criticals.
DEGREE_COLOURS = {
    "critical_failure": "#D55E00",
    "failure": "#E69F00",
    "success": "#56B4E9",
    "critical_success": "#0072B2",
}
OTHER_COLOURS = ("#009E73", "#CC79A7", "#222222", "#999999", "#882255", "#999933", "#332288")
MARKERS = "os^DvPX<>"
INK, FAINT, GRID = "#222222", "#555555", "#E4E4E4"
LOSS, GAIN = DEGREE_COLOURS["critical_failure"], DEGREE_COLOURS["critical_success"]
FONT = "DejaVu Sans"


def series_colours(count: int, ordered: bool) -> list[Any]:
    """None of them is a degree's colour."""
    if count <= (1 if ordered else len(OTHER_COLOURS)):
        return list(OTHER_COLOURS[:count])
    return [colormaps["viridis"](0.88 * place / (count - 1)) for place in range(count)]


def _characters_in(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


@cache
def _usual_characters() -> frozenset[int]:
    return _characters_in(font_manager.findfont(FONT))


@lru_cache(maxsize=64)
def _fonts_for(wanted: frozenset[int]) -> list[str]:
    """Installed fonts that have the characters, such as Chinese ones, that matplotlib's own font lacks."""
    fonts = [FONT]
    upright = (
        font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400
    )
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, font.name)):
        if wanted and "Last Resort" not in font.name and (found := wanted & _characters_in(font.fname)):
            fonts.append(font.name)
            wanted -= found
    return fonts


def as_text(*texts: object) -> dict[str, Any]:
    """Text properties under which users' words show as typed: a $ starts no formula, and any script draws."""
    wanted = frozenset(map(ord, "".join(map(str, texts)).replace("\n", ""))) - _usual_characters()
    return {"parse_math": False, "fontfamily": [*(_fonts_for(wanted) if wanted else [FONT]), "sans-serif"]}


def short(text: object, length: int = 40) -> str:
    line = " ".join(printable(str(text)).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def percent_axis(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}%"))


def whole_axis(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(9, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def name_ticks(axis: Axis, places: Any, labels: list[str]) -> None:
    axis.set_ticks(list(places), [printable(label) for label in labels], **as_text(*labels))

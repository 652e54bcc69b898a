"""Numbers and lists as a reader wants them."""

import html
import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import TypeVar

Item = TypeVar("Item")
# A way to write a figure with so many decimals: number, percent or points.
Show = Callable[[float, int], str]

ALMOST_NOTHING = "almost 0"
# What a result says of the ranges beside its sampled figures.
IN_BRACKETS = "A true figure is within its brackets 19 times in 20."
# The first word of such a key only says where in a file its name stands.
NAMED_PARTS = ("actions", "characters", "counters", "foes", "moves", "steps", "tracks")

CONTROL_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def rounded(value: float, decimals: int = 0) -> Decimal:
    """Halves go up, as at school."""
    # Rounding error goes first, or 57.5 would be taken for 57.4999...
    digits = max(12, decimals + 4)
    clean = Decimal(f"{value:.{digits}g}")
    step = Decimal(10) ** -decimals
    result = clean.quantize(step, ROUND_HALF_UP, Context(prec=400))
    return result + 0  # which turns -0 into 0


def number(value: float, decimals: int = 2) -> str:
    """So many decimals at most, but a small value keeps two significant digits."""
    if not math.isfinite(value):
        return str(value)
    if 0 < abs(value) < 10 ** -max(decimals, 6):
        return ALMOST_NOTHING
    if value:
        place_of_first_digit = -math.floor(math.log10(abs(value)))
        decimals = max(decimals, place_of_first_digit + 1)
    text = f"{rounded(value, decimals):,f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(chance: float, decimals: int = 2) -> str:
    """Only the impossible shows as 0%, and only the certain as 100%."""
    if 0 < chance < 1e-6:
        return "<0.0001%"
    highest = 100 - Decimal(10) ** -decimals
    without_rounding_error = Decimal(f"{chance:.12g}")
    if highest / 100 < without_rounding_error < 1:
        return f">{highest}%"
    return f"{number(100 * chance, decimals)}%"


def whole_percent(chance: float) -> str:
    if 0 < chance < 0.01:
        return "<1%"
    if 0.99 < chance < 1:
        return ">99%"
    return f"{rounded(100 * chance):f}%"


def rough_percent(chance: float) -> str:
    """For a sampled chance: it has no digit that luck could change by much."""
    text = whole_percent(chance)
    return text if text[0] in "<>" else f"about {text}"


def apart(
    first: float, second: float, show: Show = percent, decimals: int = 2
) -> tuple[str, str]:
    """Two figures that a sentence contrasts, with enough digits to differ."""
    for places in range(decimals, 11):
        if show(first, places) != show(second, places):
            return show(first, places), show(second, places)
    return show(first, decimals), show(second, decimals)


def points(change: float, decimals: int = 2) -> str:
    """A change in a chance, in percentage points."""
    return f"{signed(100 * change, decimals)} points"


def size_in_points(size: float, decimals: int = 2) -> str:
    """How far a chance moves, whichever way."""
    return f"{number(100 * size, decimals)} points"


def signed(change: float, decimals: int = 2) -> str:
    text = number(change, decimals)
    return f"+{text}" if change > 0 and text != ALMOST_NOTHING else text


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, items)
    if not others:
        return final
    return f"{', '.join(others)} {last} {final}"


def first_few(items: Sequence[object], most: int = 20) -> str:
    if len(items) <= most:
        return listed(items)
    return listed([*items[:most], f"{len(items) - most} more"])


def spoken(name: str) -> str:
    return name.replace("_", " ")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the capitals of names alone."""
    return text[:1].upper() + text[1:]


def spoken_setting(key: str | Sequence[str]) -> str:
    """Such as "difficulty at door", for "steps.door.difficulty" or for its parts."""
    parts = key.split(".") if isinstance(key, str) else key
    match [spoken(part.strip()) for part in parts]:
        case ["only"]:
            return "fight"
        case ["counters", name]:
            return f"{name} at the start"
        case ["characters" | "foes", name, *rest] if rest:
            return f"{name}'s {' '.join(rest)}"
        case ["steps", step, "fight", kind]:
            return f"{kind} count at {step}"
        case ["steps", step, name]:
            return f"{name} at {step}"
        case ["difficulties", name]:
            return f"difficulty {name}"
        case ["modifiers", score]:
            return f"modifier at score {score}"
        case ["assistance", name] if "helper" in name:
            return name
        case [part, *rest] if rest and part in NAMED_PARTS:
            return _after_the_first(rest)
        case words:
            return _after_the_first(words)


def _after_the_first(words: list[str]) -> str:
    """Such as "lift: failure again", with a colon after the first of several words."""
    if len(words) < 2:
        return " ".join(words)
    first, *rest = words
    return f"{first}: {' '.join(rest)}"


def setting_title(key: str | Sequence[str]) -> str:
    """A dotted key as the title of a column, an axis or a slider."""
    return capitalised(spoken_setting(key))


def value_words(value: object) -> str:
    """A setting's value, without the quotes and brackets of a file."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) and value:
        return listed(
            f"{spoken(key)} {value_words(each)}" for key, each in value.items()
        )
    if isinstance(value, list | tuple) and value:
        return listed(map(value_words, value))
    if value in (None, "", [], (), {}):
        return "none"
    return str(value)


def printable(text: str) -> str:
    """Text from a user's file, without the characters that would steer a terminal."""
    return CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)


def text_width(text: str) -> int:
    """How many columns a text takes: two for a Chinese letter, none for an accent."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # loading it would slow every quick command

    return cell_len(text)


def shortened(text: str, most: int, ending: str = "...") -> str:
    """At most so many columns wide, with the ending if some was cut."""
    if text_width(text) <= most:
        return text
    from rich.cells import set_cell_size

    return set_cell_size(text, most - text_width(ending)).rstrip() + ending


def wrapped(
    text: str, most: int, first_indent: str = "", later_indent: str = ""
) -> list[str]:
    """Lines of at most so many columns, broken at spaces where there are any."""
    from rich.cells import chop_cells

    room = most - max(len(first_indent), len(later_indent))
    lines: list[str] = []
    for spaces, word in re.findall(r"(\s*)(\S+)", text):
        gap = " " * len(spaces)
        if lines and text_width(lines[-1] + gap + word) <= most:
            lines[-1] += gap + word
            continue
        for piece in chop_cells(word, room):
            indent = later_indent if lines else first_indent
            lines.append(indent + piece)
    return lines


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    # What cannot be printed is replaced first, since its replacement takes room.
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = map(_padded, row, widths)
        lines.append("  " + "  ".join(cells).rstrip())
    return lines


def _padded(text: str, width: int) -> str:
    return text + " " * (width - text_width(text))


def in_groups(
    columns: Sequence[Item], room: float, width: Callable[[Item], float], most: int
) -> list[list[Item]]:
    """A wide table's columns, in groups of at most so many that each fit the room."""
    groups = [list(columns[:1])]
    for column in columns[1:]:
        longer = [*groups[-1], column]
        if len(longer) <= most and sum(map(width, longer)) <= room:
            groups[-1] = longer
        else:
            groups.append([column])
    return groups


def markdown(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    one_line = " ".join(printable(str(text)).split())
    escaped = re.sub(r"[\\`*_\[\]|#~$!]", r"\\\g<0>", one_line)
    return html.escape(escaped, quote=False)


def markdown_table(
    header: Sequence[object], rows: Iterable[Sequence[object]]
) -> list[str]:
    rule = ["---"] * len(header)
    lines = []
    for row in (header, rule, *rows):
        cells = " | ".join(map(markdown, row))
        lines.append(f"| {cells} |")
    return lines


def preformatted(text: object) -> str:
    """Outside <pre>, JupyterLab breaks lines inside numbers, and typesets $...$."""
    style = "line-height: 1.35; white-space: pre-wrap; word-break: normal"
    return f'<pre style="{style}">{html.escape(str(text))}</pre>'


class Readable:
    """A result that shows its own text at a prompt and as a notebook cell."""

    def lines(self) -> list[str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return printable("\n".join(self.lines()))

    def _repr_html_(self) -> str:
        return preformatted(repr(self))

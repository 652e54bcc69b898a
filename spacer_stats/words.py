"""Numbers and lists as a reader wants them."""

import math
import re
from collections.abc import Iterable, Sequence

CONTROL_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def number(value: float, decimals: int = 2) -> str:
    """So many decimals at most, but two significant digits for a small value, so it never reads as 0."""
    if 0 < abs(value) < 1e-4:
        return f"{value:.1e}"
    if value:
        decimals = max(decimals, 1 - math.floor(math.log10(abs(value))))
    return f"{value + 0.0:,.{decimals}f}".rstrip("0").rstrip(".")


def percent(chance: float, decimals: int = 2) -> str:
    """Only the impossible shows as 0%, and only the certain, rounding error aside, as 100%."""
    if 0 < chance < 1e-6:
        return "<0.0001%"
    if 0.9999 < chance < 1 - 1e-12:
        return ">99.99%"
    return f"{number(100 * chance, decimals)}%"


def points(change: float) -> str:
    """A change in a chance, in percentage points."""
    return f"{'+' if change > 0 else ''}{number(100 * change)} points"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = (str(item) for item in items)
    return f"{', '.join(others)} {last} {final}" if others else final


def spoken(name: str) -> str:
    return name.replace("_", " ")


def printable(text: str) -> str:
    """Text from a user's file, without the characters that would steer a terminal."""
    return CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


class Readable:
    """A result that shows its own text at a prompt and as a notebook cell."""

    def lines(self) -> list[str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return printable("\n".join(self.lines()))

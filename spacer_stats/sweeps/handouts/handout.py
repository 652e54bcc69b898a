"""What a rulebook prints of a table: a title, labelled axes, cells and a caption."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ...base.words import in_groups, printable, text_width
from ...questions.table import FOR_PRINT, NOTE

# What a letter and the space between columns take, in ems of a wide font.
LETTER = 0.68
GAP = 0.6
WIDE_GAP = 1.2
# The size of a heading's second line, as a share of its first.
SMALL = 0.8
# The ems across A4 or Letter paper, and across a phone.
PAPER = 46
PHONE = 27.5


class Heading(NamedTuple):
    """Such as "15", with "red" below it."""

    text: str
    below: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.below})" if self.below else self.text


class Layout(NamedTuple):
    """How to print a DataFrame.

    `side` has the headings of the columns that say what a row is, and `top` those of
    the figures, both by the DataFrame's names. `across` says what the top is.
    """

    title: str
    subtitle: str
    side: dict[str, str]
    across: str
    top: dict[str, Heading]
    caption: str

    @property
    def note(self) -> str:
        """All of its words, for a DataFrame's column."""
        return " ".join(filter(None, [f"{self.title}.", self.subtitle, self.caption]))


class Column(NamedTuple):
    heading: Heading
    cells: list[str]


class Handout(NamedTuple):
    """A table as it is printed. Everything in it is text."""

    title: str
    subtitle: str
    side: list[Column]
    across: str
    figures: list[Column]
    caption: str

    @property
    def columns(self) -> list[Column]:
        return [*self.side, *self.figures]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(each.cells for each in self.columns), strict=True))

    @property
    def headings_on_one_line(self) -> list[str]:
        """For a form in which no heading can span the others."""
        side = [str(each.heading) for each in self.side]
        return side + [f"{self.across}: {each.heading}" for each in self.figures]

    def parts(self, room: float, width: Callable[[Column], float]) -> list["Handout"]:
        """As few as fit the room, and about equal. Each repeats the side."""
        left = room - sum(map(width, self.side))
        count = len(in_groups(self.figures, left, width, most=len(self.figures)))
        most = math.ceil(len(self.figures) / count)
        while len(in_groups(self.figures, left, width, most)) > count:
            most += 1
        groups = in_groups(self.figures, left, width, most)
        return [self._replace(figures=group) for group in groups]


def ems_on_a_phone(column: Column) -> float:
    """A heading may break between its words, but a cell stays on one line."""
    text, below = column.heading
    letters: list[float] = [text_width(each) for each in [*text.split(), *column.cells]]
    letters += [SMALL * text_width(word) for word in below.split()]
    return LETTER * max(letters, default=0) + GAP


def ems_on_paper(column: Column) -> float:
    return ems_on_a_phone(column) - GAP + WIDE_GAP


def handout_of(table: pd.DataFrame) -> Handout | None:
    """None, unless it is a table for a rulebook, or some rows of one."""
    layout, names = table.attrs.get(FOR_PRINT, (None, []))
    if not isinstance(layout, Layout):
        return None
    # Its title would not be true of what pandas has since made of it.
    if list(table.columns) != names or table[NOTE].unique().tolist() != [layout.note]:
        return None

    def column(name: str, heading: Heading) -> Column:
        heading = Heading(*map(_on_one_line, heading))
        return Column(heading, [_cell(each) for each in table[name]])

    return Handout(
        title=_on_one_line(layout.title),
        subtitle=_on_one_line(layout.subtitle),
        side=[column(name, Heading(text)) for name, text in layout.side.items()],
        across=_on_one_line(layout.across),
        figures=[column(name, heading) for name, heading in layout.top.items()],
        caption=_on_one_line(layout.caption),
    )


def _on_one_line(text: str) -> str:
    return " ".join(printable(text).split())


def without_the_kind_of_file(text: str) -> str:
    """A rulebook may name a party by its sheet."""
    return re.sub(r"(?i)\.(csv|xlsx|ods)$", "", text)


def _cell(value: object) -> str:
    text = _on_one_line(without_the_kind_of_file(str(value))).replace("_", " ")
    # A printer sets a range with a dash, and a spreadsheet takes 12-13 for a date.
    return re.sub(r"^(\d+)-(\d+)$", r"\1–\2", text)

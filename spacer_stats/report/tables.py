"""A table as a page shows it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from ..base import inputs
from ..base.errors import unknown
from ..base.words import in_groups, text_width
from ..questions.reading import caption, rows_of, shown_columns, titles_of

ROWS_SHOWN = 40
# Across A4 and across a phone, at the sizes that page.css gives a table.
LETTERS_ON_PAPER = 92
LETTERS_ON_A_PHONE = 46
# A longer word may be broken anywhere.
LONGEST_WORD = 13
GAP = 2
# The columns that each part of a wide table repeats may take so much of it.
SHARE_FOR_LABELS = 0.6


class _ColumnHead(NamedTuple):
    name: str
    is_number: bool


def _longest_word(head: _ColumnHead, cells: list[str]) -> int:
    """Text may be wrapped, but a figure may not."""
    unbroken = cells if head.is_number else " ".join(cells).split()
    return max(map(text_width, head.name.split() + unbroken), default=0)


def _labels(widths: list[int], rows: list[tuple[str, ...]], room: int) -> list[int]:
    """The places of the first columns, as many as it takes to tell the rows apart."""
    count = 1
    while count < len(widths) and sum(widths[: count + 1]) <= room * SHARE_FOR_LABELS:
        if len({row[:count] for row in rows}) == len(rows):
            break
        count += 1
    return list(range(min(count, len(widths))))


def _parts(
    widths: list[int], rows: list[tuple[str, ...]], room: int
) -> list[list[int]]:
    """The places of the columns, in groups that each start with the labels.

    A wide table goes on below itself, so that none of it is cut off.
    """
    labels = _labels(widths, rows, room)
    left = room - sum(widths[place] for place in labels)
    others = range(len(labels), len(widths))
    groups = in_groups(others, left, lambda place: widths[place], most=len(others))
    return [labels + group for group in groups]


def table_block(
    table: pd.DataFrame, columns: Iterable[str] | None, chances: Iterable[str]
) -> dict[str, Any]:
    """The parts that templates/table.html takes."""
    if columns is None:
        names = shown_columns(table)
    else:
        names = inputs.several(columns, "columns")
    percents = inputs.several(chances, "chances")
    for column in (*names, *percents):
        if column not in table:
            raise unknown("column", column, map(str, table.columns))

    header = [
        _ColumnHead(title, _is_numbers(table[name]))
        for name, title in zip(names, titles_of(table, names), strict=True)
    ]
    rows = rows_of(table, names, ROWS_SHOWN, percents)
    longest = [
        _longest_word(head, [row[place] for row in rows])
        for place, head in enumerate(header)
    ]
    widths = [min(each, LONGEST_WORD) + GAP for each in longest]
    note = caption(table, names)
    if len(table) > ROWS_SHOWN:
        note = f"The first {ROWS_SHOWN} of {len(table):,} rows. {note}"
    return {
        "header": header,
        "rows": rows,
        "parts": _parts(widths, rows, LETTERS_ON_PAPER),
        "phone_parts": _parts(widths, rows, LETTERS_ON_A_PHONE),
        "has_long_word": [each > LONGEST_WORD for each in longest],
        "note": note,
    }


def _is_numbers(column: "pd.Series[Any]") -> bool:
    """True and False are shown as words."""
    return pd.api.types.is_numeric_dtype(column) and column.dtype.kind != "b"

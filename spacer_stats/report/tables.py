"""A table as a page shows it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from ..base import inputs
from ..base.errors import unknown
from ..base.words import spoken, text_width
from ..chance.curves import ON_CURVE
from ..questions.reading import caption, rows_of, shown_columns
from ..questions.table import metrics_in

ROWS_SHOWN = 40


class _ColumnHead(NamedTuple):
    name: str
    is_number: bool


def _header(table: pd.DataFrame, columns: list[str]) -> list[_ColumnHead]:
    metrics = metrics_in(table)
    header = []
    for column in columns:
        name = spoken(str(column))
        # A rule set may have its own name for a degree.
        if column in ON_CURVE and column in metrics:
            name = metrics[column].heading or name
        header.append(_ColumnHead(name, pd.api.types.is_numeric_dtype(table[column])))
    return header


def _narrowest(header: list[_ColumnHead], rows: list[tuple[str, ...]]) -> int:
    """How many letters wide a table is with its text wrapped, but not its figures."""
    width = 0
    for place, head in enumerate(header):
        cells = [row[place] for row in rows]
        unbroken = cells if head.is_number else " ".join(cells).split()
        widest = max(map(text_width, head.name.split() + unbroken), default=0)
        width += widest + 2
    return width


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

    header = _header(table, names)
    rows = rows_of(table, names, ROWS_SHOWN, percents)
    note = caption(table, names)
    if len(table) > ROWS_SHOWN:
        note = f"The first {ROWS_SHOWN} of {len(table):,} rows. {note}"
    width = _narrowest(header, rows)
    return {"header": header, "rows": rows, "note": note, "width": width}

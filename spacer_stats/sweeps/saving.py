"""Tables as the files that their endings promise. No cell ever runs as a formula."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base import limits
from ..base.inputs import looks_like_number
from ..base.outputs import OUR_MARK, require_ending
from ..base.words import markdown, markdown_table
from ..rules.loading import settings_words

if TYPE_CHECKING:
    import pandas as pd

WORKBOOK_ROWS = 2**20 - 1


def table_bytes(table: "pd.DataFrame", path: Path) -> bytes:
    ending = require_ending(path, (".csv", ".xlsx", ".md", ".txt"), "a table")
    return {".xlsx": _workbook, ".md": _markdown}.get(ending, csv_bytes)(table)


def csv_bytes(table: "pd.DataFrame") -> bytes:
    safe = _with_texts(table, safe_cell).set_axis(list(map(safe_cell, table.columns)), axis=1)
    return spreadsheet_bytes(safe.to_csv(index=False, lineterminator="\n"))


def spreadsheet_bytes(text: str) -> bytes:
    """Excel needs a BOM to show accents, and other programs are happier without one."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def safe_cell(value: object) -> str:
    text = _text(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not looks_like_number(text)
    return ("'" if is_formula else "") + text.replace("\r", " ")


def _text(value: object) -> str:
    if isinstance(value, dict):
        return settings_words(value)
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _with_texts(table: "pd.DataFrame", write: Callable[[object], str]) -> "pd.DataFrame":
    table = table.copy(deep=False)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind not in "iufb":
            table.isetitem(place, table.iloc[:, place].astype(object).map(write, na_action="ignore").array)
    return table


def _workbook(table: "pd.DataFrame") -> bytes:
    import pandas as pd

    limits.require(len(table), WORKBOOK_ROWS, "rows for a workbook", "Write it as .csv.")
    table, buffer = _with_texts(table, _text), io.BytesIO()
    if "seed" in table:
        # A workbook's numbers keep only 15 digits.
        table = table.astype({"seed": str})
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        book: Any = writer.book
        sheet = book.add_worksheet("table")
        # Left to itself, XlsxWriter takes text such as "=1+1" or "{=A1}" for a formula.
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell) if cell[2] else 0)
        table.to_excel(writer, sheet_name="table", index=False, freeze_panes=(1, 0))
    with zipfile.ZipFile(buffer, "a") as workbook:
        workbook.comment = OUR_MARK
    return buffer.getvalue()


def _markdown(table: "pd.DataFrame") -> bytes:
    from .reading import caption, rows_of, shown_columns

    names = shown_columns(table)
    rows = rows_of(table, names, len(table))
    return "\n".join([*markdown_table(names, rows), "", markdown(caption(table, names)), ""]).encode()
